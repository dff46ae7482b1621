/* main.c: reprise-llvm, which turns IR into machine code for a VM, over its standard input and output. */
#include "compiler/llvm/llvm.h"
#include "linker.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int IDLE_MILLISECONDS = 5000;

/* Every loop has exits and a poll, so the passes that vectorise and unroll would find nothing. */
static const char pipeline[] =
    "function(sroa,early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,jump-threading,"
    "correlated-propagation,loop-mssa(licm),early-cse<memssa>,dse,simplifycfg)";

static void initialize_targets(void)
{
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
}

/* aarch64's tiny model reaches data by distance alone, so that code can lie anywhere in a page. */
static LLVMTargetMachineRef make_machine(const HelperRequest *request, char **complaint)
{
    LLVMTargetRef target = nullptr;
    if (LLVMGetTargetFromTriple(request->triple, &target, complaint))
        return nullptr;
    bool is_arm = strncmp(request->triple, "aarch64", strlen("aarch64")) == 0;
    return LLVMCreateTargetMachine(target, request->triple, "generic", request->features,
                                   LLVMCodeGenLevelLess, LLVMRelocPIC,
                                   is_arm ? LLVMCodeModelTiny : LLVMCodeModelSmall);
}

static LLVMMemoryBufferRef compile(LLVMTargetMachineRef machine, LLVMModuleRef module, char **complaint)
{
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, complaint))
        return nullptr;
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, pipeline, machine, options);
    LLVMDisposePassBuilderOptions(options);
    LLVMMemoryBufferRef object = nullptr;
    if (error)
        *complaint = LLVMGetErrorMessage(error);
    else
        LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, complaint, &object);
    return object;
}

static void serve(LLVMTargetMachineRef machine, const HelperRequest *request, const char *text,
                  char *complaint)
{
    SCRATCH_ARENA(arena);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = nullptr;
    LLVMMemoryBufferRef object = nullptr;
    if (machine && !LLVMParseIRInContext(
                       context, LLVMCreateMemoryBufferWithMemoryRange(text, request->length, "method", true),
                       &module, &complaint)) {
        LLVMSetTarget(module, request->triple);
        object = compile(machine, module, &complaint);
    }
    HelperReply reply = {};
    const uint8_t *bytes = object ? link_object(&arena, (const uint8_t *)LLVMGetBufferStart(object), &reply)
                                  : (const uint8_t *)complaint;
    if (!reply.instruction_size)
        reply.length = (uint32_t)strlen((const char *)bytes);
    fwrite(&reply, sizeof reply, 1, stdout);
    fwrite(bytes, 1, reply.length, stdout);
    fflush(stdout);
    if (object)
        LLVMDisposeMemoryBuffer(object);
    LLVMContextDispose(context);
}

/* A VM asks for one machine, but a replay of many files may ask for several. */
int main(void)
{
    HelperRequest request;
    HelperRequest known = {};
    LLVMTargetMachineRef machine = nullptr;
    initialize_targets();
    while (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, IDLE_MILLISECONDS) > 0 &&
           fread(&request, sizeof request, 1, stdin) == 1) {
        SCRATCH_ARENA(arena);
        char *complaint = nullptr;
        char *text = arena_allocate(&arena, (size_t)request.length + 1);
        if (fread(text, 1, request.length, stdin) != request.length)
            return 1;
        known.length = request.length;
        if (!machine || memcmp(&known, &request, sizeof known) != 0)
            machine = make_machine(&request, &complaint);
        known = request;
        serve(machine, &request, text, complaint);
    }
    return 0;
}
