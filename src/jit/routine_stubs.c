#include "jit/routine_stubs.h"

#include "base/flags.h"
#include "code/code_cache.h"
#include "code/stubs.h"
#include "compiler/profile_layout.h"
#include "jit/optimizer_copy.h"
#include "jit/processor.h"
#include "jit/report.h"
#include "object/upcalls.h"

/* Leaves have signatures of their own. Only their addresses are needed here, under names of our own. */
#define LEAF_RUNTIME(name)
#define LEAF_QUICK(name)
#define LEAF_TINY(name)
#define LEAF_JUMP(name)
#define LEAF_LEAF(name) extern const uint8_t leaf_##name[] __asm__("routine_" #name);
#define ROUTINE(name, convention) LEAF_##convention(name)
#include "compiler/routines.def"
#undef ROUTINE

static CodeAddress stubs;
static uint32_t routine_offsets[ROUTINE_COUNT];
static uint32_t runtime_call_return_offset;

/* ---- Calls of C ---- */

void stub_jump_far(Assembler *assembler, const void *target)
{
    emit_move_immediate(assembler, R11, (intptr_t)target);
    emit_jump_indirect(assembler, in_register(R11));
}

static bool c_preserves(Register reg)
{
    return reg == RBX || reg >= R12;
}

/* Between the registers, apart from r11, and a SavedRegisters at rsp. */
static void transfer_registers(Assembler *assembler, bool is_saving, bool is_complete)
{
    for (Register reg = RAX; reg < THREAD_REGISTER; reg++) {
        if (reg == RSP || reg == RBP || reg == R11 || (!is_complete && c_preserves(reg)))
            continue;
        Operand place = at(RSP, (int32_t)(offsetof(SavedRegisters, general) + reg * sizeof(Slot)));
        emit_binary(assembler, is_saving ? 0x89 : 0x8b, WIDTH_64, reg, place);
    }
    Encoding move = MAP_0F | (is_saving ? 0x11 : 0x10) | (assembler->has_avx ? ENCODE_256 : 0);
    for (uint32_t i = 0; i < 16; i++) {
        Operand place = at(RSP, (int32_t)(offsetof(SavedRegisters, vector) + i * 4 * sizeof(Slot)));
        emit_vector(assembler, move, (Register)(XMM0 + i), NO_REGISTER, place);
    }
    if (is_saving && assembler->has_avx)
        emit_zero_upper_lanes(assembler);
}

static void call_with_thread(Assembler *assembler)
{
    emit_alu_immediate(assembler, ALU_AND, WIDTH_64, in_register(RSP), -(int32_t)FRAME_ALIGNMENT);
    emit_copy(assembler, WIDTH_64, RDI, THREAD_REGISTER);
    emit_call_indirect(assembler, in_register(R11));
}

/* Both of these are entered with the function in r11, and the caller's r11 pushed. */
static void write_runtime_call(Assembler *assembler)
{
    const int32_t size = sizeof(SavedRegisters);
    const Operand saved_r11 = at(RSP, (int32_t)(offsetof(SavedRegisters, general) + R11 * sizeof(Slot)));
    Label resume = label_new(assembler);
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, in_register(RSP), size);
    transfer_registers(assembler, true, true);
    emit_move(assembler, WIDTH_64, RAX, at(RSP, size));
    emit_store(assembler, KIND_LONG, saved_r11, RAX);
    emit_move(assembler, WIDTH_64, RAX, at(RSP, size + 8));
    emit_store(assembler, KIND_LONG, AT_THREAD(top.pc), RAX);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.frame), RBP);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.stack_pointer), RSP);
    emit_store(assembler, KIND_LONG, AT_THREAD(top.registers), RSP);
    emit_move(assembler, WIDTH_64, RSP, AT_THREAD(c_stack_pointer));
    call_with_thread(assembler);

    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, AT_THREAD(exception), 0);
    emit_jump_if(assembler, IF_NOT_EQUAL, resume);
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_64, AT_THREAD(top.registers), 0);
    emit_jump_if(assembler, IF_EQUAL, resume);
    runtime_call_return_offset = assembler_offset(assembler);
    emit_move(assembler, WIDTH_64, RSP, AT_THREAD(top.registers));
    emit_store_immediate(assembler, WIDTH_64, AT_THREAD(top.registers), 0);
    transfer_registers(assembler, false, true);
    emit_move(assembler, WIDTH_64, R11, saved_r11);
    emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, in_register(RSP), size + 8);
    emit_return(assembler);

    label_bind(assembler, resume);
    stub_jump_far(assembler, stub_resume);
}

static void write_quick_call(Assembler *assembler)
{
    emit_push(assembler, RBP);
    emit_copy(assembler, WIDTH_64, RBP, RSP);
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, in_register(RSP), sizeof(SavedRegisters));
    emit_alu_immediate(assembler, ALU_AND, WIDTH_64, in_register(RSP), -32);
    transfer_registers(assembler, true, false);
    call_with_thread(assembler);
    transfer_registers(assembler, false, false);
    emit_leave(assembler);
    emit_pop(assembler, R11);
    emit_return(assembler);
}

static void write_call(Assembler *assembler, void (*function)(Thread *), Label common)
{
    emit_push(assembler, R11);
    emit_move_immediate(assembler, R11, (intptr_t)function);
    emit_jump(assembler, common);
}

/* ---- Routines in machine code ---- */

static void write_INTERPRET(Assembler *assembler)
{
    stub_jump_far(assembler, stub_interpret);
}

static void write_IS_SUBTYPE(Assembler *assembler)
{
    Label done = label_new(assembler);
    emit_push(assembler, RAX);
    emit_push(assembler, RCX);
    emit_push(assembler, RDX);
    emit_move(assembler, WIDTH_32, RCX, at_runtime_argument(0));
    emit_move(assembler, WIDTH_32, RDX, at_runtime_argument(1));
    emit_move(assembler, WIDTH_32, RAX, at(RCX, offsetof(ClassHead, secondary_multiplier)));
    emit_binary(assembler, X86_MULTIPLY, WIDTH_32, RAX, in_register(RDX));
    emit_shift_immediate(assembler, SHIFT_RIGHT_UNSIGNED, WIDTH_32, in_register(RAX), SECONDARY_HASH_SHIFT);
    emit_alu(assembler, ALU_AND, WIDTH_32, RAX, at(RCX, offsetof(ClassHead, secondary_mask)));
    emit_alu(assembler, ALU_ADD, WIDTH_32, RAX, at(RCX, offsetof(ClassHead, secondary_table)));
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, RDX, at(RAX, offsetof(SecondarySlot, type)));
    emit_short_jump_if(assembler, IF_EQUAL, done);

    emit_move(assembler, WIDTH_32, RAX, at(RDX, offsetof(ClassHead, depth)));
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, RAX, at(RCX, offsetof(ClassHead, depth)));
    emit_short_jump_if(assembler, IF_ABOVE, done);
    emit_move(assembler, WIDTH_32, RCX, at(RCX, offsetof(ClassHead, ancestors)));
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, RDX, at_indexed(RCX, RAX, 2, 0));

    label_bind(assembler, done);
    emit_set_if(assembler, IF_EQUAL, RAX);
    emit_store(assembler, KIND_LONG, AT_THREAD(result), RAX);
    emit_pop(assembler, RDX);
    emit_pop(assembler, RCX);
    emit_pop(assembler, RAX);
    emit_return(assembler);
}

#define IN_CELL(field) at(R10, offsetof(TypeCell, field))

/* Returns, having counted it, if the cell's `class` is the one in r11 or can become it. */
static void write_profile_row(Assembler *assembler, Operand class, const Operand *count)
{
    Label found = label_new(assembler);
    Label unknown = label_new(assembler);
    Label next = label_new(assembler);
    emit_alu(assembler, ALU_COMPARE, WIDTH_32, R11, class);
    emit_short_jump_if(assembler, IF_NOT_EQUAL, unknown);
    label_bind(assembler, found);
    if (count)
        emit_increment(assembler, WIDTH_32, *count);
    emit_return(assembler);

    label_bind(assembler, unknown);
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_32, class, 0);
    emit_short_jump_if(assembler, IF_NOT_EQUAL, next);
    emit_store(assembler, KIND_INT, class, R11);
    emit_jump(assembler, found);
    label_bind(assembler, next);
}

static void write_PROFILE_TYPE(Assembler *assembler)
{
    const Operand second_count = IN_CELL(second_count);
    Label null = label_new(assembler);
    emit_test(assembler, WIDTH_32, in_register(R11), R11);
    emit_short_jump_if(assembler, IF_EQUAL, null);
    emit_move(assembler, WIDTH_32, R11, at_class_of(R11));
    emit_increment(assembler, WIDTH_32, IN_CELL(total));
    write_profile_row(assembler, IN_CELL(first), nullptr);
    write_profile_row(assembler, IN_CELL(second), &second_count);
    emit_increment(assembler, WIDTH_32, IN_CELL(other_count));
    emit_return(assembler);

    label_bind(assembler, null);
    emit_store_immediate(assembler, WIDTH_32, IN_CELL(null_seen), 1);
    emit_return(assembler);
}

/* ---- All of them ---- */

static void write_routines(Assembler *assembler, uint32_t)
{
    Label runtime_call = label_new(assembler);
    Label quick_call = label_new(assembler);
    label_bind(assembler, runtime_call);
    write_runtime_call(assembler);
    label_bind(assembler, quick_call);
    write_quick_call(assembler);

#define WRITE_RUNTIME(name) write_call(assembler, routine_##name, runtime_call)
#define WRITE_QUICK(name) write_call(assembler, routine_##name, quick_call)
#define WRITE_TINY(name) write_##name(assembler)
#define WRITE_JUMP(name) write_##name(assembler)
#define WRITE_LEAF(name) stub_jump_far(assembler, leaf_##name)
#define ROUTINE(name, convention)                                  \
    emit_align(assembler, 16);                                     \
    routine_offsets[ROUTINE_##name] = assembler_offset(assembler); \
    WRITE_##convention(name);
#include "compiler/routines.def"
#undef ROUTINE
}

CodeAddress stub_install(const char *name, void (*write)(Assembler *assembler, uint32_t argument),
                         uint32_t argument)
{
    SCRATCH_ARENA(arena);
    Compilation compilation = { .arena = &arena, .request.cpu_features = cpu_features_in_use() };
    Assembler assembler;
    assembler_start(&assembler, &compilation, 2 * KILOBYTE);
    write(&assembler, argument);
    assembler_finish(&assembler);
    uint8_t *start = code_cache_allocate(compilation.code.bytes.count, nullptr);
    if (start) {
        memcpy(start, compilation.code.bytes.items, compilation.code.bytes.count);
        report_stub(name, start, compilation.code.bytes.count);
    }
    return start;
}

void routine_stubs_prepare(void)
{
    if (!stubs)
        stubs = stub_install("routine stubs", write_routines, 0);
    CHECK(stubs);
}

CodeAddress jit_runtime_call_return(void)
{
    return stubs + runtime_call_return_offset;
}

CodeAddress routine_address(Routine routine)
{
    return stubs + routine_offsets[routine];
}
