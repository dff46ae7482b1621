/* llvm.c: the function's ways in, the module around it, and what comes back from the helper. */
#include "compiler/llvm/llvm.h"

#include "compiler/llvm/function.h"

/* LLVM's time grows faster than a method's length. */
constexpr uint32_t LENGTH_LIMIT = 8000;

const char *const llvm_target_names[] = { "none", "x86_64", "aarch64", nullptr };

static void load_variable(Function *function, uint32_t slot, Kind kind)
{
    const char *value = llvm_load(function, llvm_type(kind), "%fp", frame_local_offset(slot), SPACE_FRAME);
    llvm_line(function, "store %s %s, ptr %s", llvm_type(kind), value,
              llvm_variable(function, function->at, slot, kind));
}

static void write_entry(Function *function, uint32_t bci)
{
    const Activation *root = function->at;
    const Position *position = &root->positions[bci];
    llvm_line(function, "entry%u:", bci);
    for (uint32_t slot = 0; slot < root->code->max_locals; slot++) {
        for (Kind kind = 0; root->local_kinds[slot] >> kind; kind++) {
            if (root->local_kinds[slot] >> kind & 1)
                load_variable(function, slot, kind);
        }
    }
    for (uint32_t i = 0; i < position->depth; i++) {
        if (position->kinds[i] != KIND_VOID)
            load_variable(function, root->code->max_locals + i, position->kinds[i]);
    }
    llvm_line(function, "br label %%%s", llvm_block_label(function, root, bci));
}

/*
 * Entering a loop from the side hinders LLVM, so only the version made for a running loop allows it. A loop
 * that was not translated lies beyond something unresolved, and running it is a reason to compile again.
 */
static void write_entries(Function *function)
{
    const Activation *root = function->at;
    bool is_for_loops = function->compilation->request.entry_bci != NORMAL_ENTRY;
    bool *is_entry = ARENA_ARRAY(function->arena, bool, root->code->length + 1);
    VECTOR_FOR_EACH (bci, &function->resumptions)
        is_entry[*bci] = true;
    for (uint32_t bci = 0; bci < root->code->length; bci++) {
        const Position *position = &root->positions[bci];
        is_entry[bci] |= bci == 0 || (position->is_loop && position->kinds && is_for_loops);
        if (is_entry[bci])
            write_entry(function, bci);
    }
    llvm_place(function, "resume");
    const char *first = llvm_narrow(
        function, llvm_load(function, "ptr", "%body", offsetof(BodyHead, instructions), SPACE_FIXED));
    llvm_line(function, "switch i32 %s, label %%interpret [",
              llvm_value(function, "sub i32 %s, %s", llvm_narrow(function, "%ip"), first));
    for (uint32_t bci = 0; bci < root->code->length; bci++) {
        if (is_entry[bci])
            llvm_line(function, "i32 %u, label %%entry%u", bci, bci);
        else if (is_for_loops && root->positions[bci].is_loop)
            llvm_line(function, "i32 %u, label %%learn", bci);
    }
    llvm_line(function, "]\nlearn:");
    llvm_name_compiled_method(function);
    llvm_tail_call(function, llvm_service(function, SERVICE_LEARN), "%ip", "%sp", "%fp", "%body");
    llvm_line(function, "interpret:");
    llvm_tail_call(function, llvm_service(function, SERVICE_INTERPRET), "%ip", "%sp", "%fp", "%body");
}

/* One compare finds both an overflow and a pause. */
static void write_prologue(Function *function)
{
    const Bytecode *code = function->at->code;
    llvm_line(function, "br i1 %s, label %%fresh, label %%resume\nfresh:",
              llvm_value(function, "icmp eq ptr %%ip, null"));
    llvm_store(function, "i32", llvm_narrow(function, "%body"), "%fp",
               -(int64_t)(sizeof(InterpreterState) - offsetof(InterpreterState, body)), SPACE_FRAME);
    const char *limit = llvm_value(function, "load atomic ptr, ptr %%thread monotonic, align 8");
    const char *end =
        llvm_offset(function, "%fp", -(int64_t)interpreter_frame_size(code->max_locals, code->max_stack));
    llvm_expect(function, llvm_value(function, "icmp uge ptr %s, %s", end, limit), "start");
    llvm_line(function, "br label %%entry0\nstart:");
    llvm_tail_call(function, llvm_service(function, SERVICE_START), "poison", "poison", "%fp", "%body");
    llvm_place(function, "unreached");
}

static void write_metadata(Function *function)
{
    constexpr uint32_t COUNT = SPACE_FIELD + FIELD_SPACES;
    constexpr uint32_t FIRST_TYPE = COUNT + 2;
    llvm_line(function, "!0 = !{}\n!%u = !{!\"memory\"}", COUNT + 1);
    for (uint32_t space = 0; space < COUNT; space++) {
        llvm_line(function, "!%u = !{!\"%u\", !%u, i64 0}", FIRST_TYPE + space, space,
                  space == SPACE_ANY ? COUNT + 1 : FIRST_TYPE + SPACE_ANY);
        llvm_line(function, "!%u = !{!%u, !%u, i64 0%s}", space + 1, FIRST_TYPE + space, FIRST_TYPE + space,
                  space == SPACE_FIXED ? ", i64 1" : "");
    }
}

static Bytes write_module(Function *function)
{
    ByteWriter module = { .arena = function->arena };
    function->output = &module;
    llvm_line(function,
              "@table = hidden externally_initialized global [%u x i32] zeroinitializer, section "
              "\"" LLVM_TABLE_SECTION "\", align 8",
              function->constants.count + 1);
    llvm_line(function, "define hidden preserve_nonecc i32 @method(ptr %%thread, ptr %%ip, ptr %%sp, ptr "
                        "%%fp, ptr %%body, ptr %%table) nounwind null_pointer_is_valid \"no-builtins\" {");
    llvm_line(function, "%%exit = alloca i64\n%%address = alloca i64\n%%word = alloca i32");
    const ByteWriter *parts[] = { &function->variables, &function->code, &function->exits };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        writer_append(&module, parts[i]->bytes.items, parts[i]->bytes.count);
    llvm_line(function, "}");
    write_metadata(function);
    return writer_bytes(&module);
}

static HelperRequest request_for(const Compilation *compilation, Bytes text)
{
    HelperRequest request = { .length = (uint32_t)text.length };
    snprintf(request.triple, sizeof request.triple, "%s-linux-gnu",
             llvm_target_names[compilation->request.llvm_target]);
    char *end = request.features;
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        const char *name = feature == CPU_BMI1    ? "bmi"
                           : feature == CPU_CLMUL ? "pclmul"
                                                  : cpu_feature_names[feature];
        if (compilation_cpu_has(compilation, feature) && feature != CPU_AVX512)
            end += sprintf(end, "%s+%s", end == request.features ? "" : ",", name);
    }
    return request;
}

static void take_reply(Function *function, Bytes text)
{
    Compilation *compilation = function->compilation;
    CompiledCode *code = &compilation->code;
    HelperRequest request = request_for(compilation, text);
    HelperReply reply = {};
    const char *complaint = llvm_helper_ask(function->arena, &request, text.data, &reply, &code->bytes.items);
    if (!complaint && reply.table_offset + function->constants.count * sizeof(uint32_t) > reply.length)
        complaint = LLVM_HELPER_FAILURE "sent no table of constants";
    if (complaint)
        compilation_abandon(compilation, complaint);
    code->bytes.count = code->bytes.capacity = reply.length;
    code->instruction_size = reply.instruction_size;
    code->is_handler = true;
    VECTOR_FOR_EACH (constant, &function->constants)
        VECTOR_PUSH(function->arena, &code->relocations,
                    { reply.table_offset + constant->offset, constant->subject, constant->kind });
}

void llvm_compile(Compilation *compilation)
{
    Arena *arena = compilation->arena;
    Function function = { .compilation = compilation,
                          .arena = arena,
                          .oracle = compilation->oracle,
                          .variables.arena = arena,
                          .code.arena = arena,
                          .exits.arena = arena,
                          .keeps_order = compilation->request.llvm_target == LLVM_X86_64 };
    function.output = &function.code;
    compilation_start_next_pass(compilation, "llvm_translate");
    function.at = llvm_activation_new(&function, compilation->request.method);
    if (function.at->code->length > LENGTH_LIMIT)
        compilation_abandon(compilation, "it is too long for LLVM");
    write_prologue(&function);
    llvm_translate(&function);
    write_entries(&function);
    Bytes text = write_module(&function);
    if (compilation->trace)
        fwrite(text.data, 1, text.length, compilation->trace);
    compilation_start_next_pass(compilation, "llvm");
    take_reply(&function, text);
}
