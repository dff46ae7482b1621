#include "compiler/x86_64/disassembler.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <inttypes.h>

constexpr ptrdiff_t BYTES_AROUND = 48;

typedef struct {
    char text[96];
    uint32_t length;
} Instruction;

typedef typeof(ZydisDisassembleIntel) Decoder;

static Decoder *find_decoder(FILE *output)
{
    static Decoder *_Atomic decoder;
    if (!decoder) {
        void *library = dlopen(ZYDIS_LIBRARY, RTLD_NOW);
        decoder = library ? (Decoder *)dlsym(library, "ZydisDisassembleIntel") : nullptr;
    }
    if (!decoder)
        fputs("(" ZYDIS_LIBRARY " cannot be loaded, so the code is shown as bytes)\n", output);
    return decoder;
}

static Instruction decode(Decoder *decoder, const uint8_t *bytes, const uint8_t *end, uintptr_t address)
{
    Instruction instruction = { .length = 1 };
    ZydisDisassembledInstruction decoded;
    if (decoder &&
        ZYAN_SUCCESS(decoder(ZYDIS_MACHINE_MODE_LONG_64, address, bytes, (size_t)(end - bytes), &decoded))) {
        snprintf(instruction.text, sizeof instruction.text, "%s", decoded.text);
        instruction.length = decoded.info.length;
    } else {
        snprintf(instruction.text, sizeof instruction.text, "db 0x%02x", *bytes);
    }
    return instruction;
}

void disassemble_around(FILE *output, const uint8_t *start, const uint8_t *pc, const uint8_t *end)
{
    Decoder *decoder = find_decoder(output);
    for (const uint8_t *next = start; decoder && next < end && next - pc < BYTES_AROUND;) {
        Instruction instruction = decode(decoder, next, end, (uintptr_t)next);
        if (pc - next < BYTES_AROUND)
            fprintf(output, "%s0x%016" PRIxPTR ":   %s\n", next == pc ? "=>" : "  ", (uintptr_t)next,
                    instruction.text);
        bool steps_over_pc = next < pc && next + instruction.length > pc;
        next = steps_over_pc ? pc : next + instruction.length;
    }
}

/* ---- Remarks ---- */

/* A replay file need not hold the name of everything that the code refers to. */
static void print_class(FILE *output, Oracle *oracle, ClassId class)
{
    const char *name = oracle_class(oracle, class)->name;
    if (name)
        fputs(name, output);
    else
        fprintf(output, "class %u", class.index);
}

static void print_method(FILE *output, Oracle *oracle, MethodId method)
{
    const MethodInfo *info = oracle_method(oracle, method);
    if (!info->name) {
        fprintf(output, "method %u", method.index);
        return;
    }
    print_class(output, oracle, info->holder);
    fprintf(output, ".%s", info->name);
}

static void print_relocation(FILE *output, Oracle *oracle, const Relocation *relocation)
{
    static const char *const routines[] = {
#define ROUTINE(name, convention) #name,
#include "compiler/routines.def"
#undef ROUTINE
    };
    RelocationKind kind = relocation->kind;
    fputs("  ; ", output);
    switch (kind) {
    case RELOCATION_CLASS:
    case RELOCATION_STATICS:
        fputs(kind == RELOCATION_STATICS ? "statics of " : "", output);
        print_class(output, oracle, (ClassId){ relocation->subject });
        break;
    case RELOCATION_METHOD:
    case RELOCATION_PROFILE:
    case RELOCATION_COUNTDOWNS:
        fputs(kind == RELOCATION_METHOD ? "" : "counts of ", output);
        print_method(output, oracle, (MethodId){ relocation->subject });
        break;
    case RELOCATION_OBJECT:
        fprintf(output, "object %u", relocation->subject);
        break;
    case RELOCATION_CODE:
        fputs("in this code", output);
        break;
    case RELOCATION_ROUTINE:
        fputs(routines[relocation->subject], output);
    }
}

static void print_site(FILE *output, const Compilation *compilation, const CodeSite *site)
{
#define X(name, text) text,
    static const char *const reasons[] = { TRAP_REASONS(X) };
#undef X
    const Scope *scopes = compilation->code.scopes.items;
    if (site->reason)
        fprintf(output, " (%s)", reasons[site->reason]);
    for (uint32_t index = site->scope; index != NO_SCOPE; index = scopes[index].caller) {
        fputs(index == site->scope ? "  ; at " : " in ", output);
        print_method(output, compilation->oracle, scopes[index].method);
        fprintf(output, "@%u", scopes[index].bci);
    }
}

static void print_remarks(FILE *output, const Compilation *compilation, uint32_t start, uint32_t end)
{
    const CompiledCode *code = &compilation->code;
    VECTOR_FOR_EACH (relocation, &code->relocations) {
        if (relocation->offset >= start && relocation->offset < end)
            print_relocation(output, compilation->oracle, relocation);
    }
    VECTOR_FOR_EACH (site, &code->sites) {
        if (site->offset == end)
            print_site(output, compilation, site);
    }
    VECTOR_FOR_EACH (check, &code->implicit_checks) {
        if (check->offset == start)
            fprintf(output, "  ; null check, to offset 0x%x", check->target);
    }
    VECTOR_FOR_EACH (entry, &code->entries) {
        if (entry->offset == start)
            fprintf(output, "  ; entry of the %s at %u", entry->is_handler ? "handler" : "loop", entry->bci);
    }
}

void disassemble_compilation(FILE *output, const Compilation *compilation, const uint8_t *installed)
{
    const CompiledCode *code = &compilation->code;
    const uint8_t *bytes = installed ? installed : code->bytes.items;
    fputs("[Disassembly] ", output);
    print_method(output, compilation->oracle, compilation->request.method);
    fprintf(output, "%s, level %u, %u bytes, a frame of %u\n",
            oracle_method(compilation->oracle, compilation->request.method)->descriptor,
            compilation->request.level, code->bytes.count, code->frame_size);
    Decoder *decoder = find_decoder(output);
    for (uint32_t offset = 0; offset < code->instruction_size;) {
        uintptr_t address = (uintptr_t)installed + offset;
        Instruction instruction = decode(decoder, bytes + offset, bytes + code->instruction_size, address);
        fprintf(output, "  0x%08" PRIxPTR ":   %s", address, instruction.text);
        print_remarks(output, compilation, offset, offset + instruction.length);
        fputc('\n', output);
        offset += instruction.length;
    }
    fputs("[/Disassembly]\n", output);
}
