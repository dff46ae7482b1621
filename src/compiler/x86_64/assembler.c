#include "compiler/x86_64/assembler.h"

/* An instruction has at most 15 bytes. Some writes run a little past their own. */
constexpr uint32_t INSTRUCTION_ROOM = 32;

/* ---- The buffer ---- */

static void resize(Assembler *assembler, size_t size)
{
    uint32_t used = assembler_offset(assembler);
    uint8_t *buffer = arena_allocate_uninitialized(assembler->compilation->arena, size + INSTRUCTION_ROOM);
    if (used)
        memcpy(buffer, assembler->start, used);
    assembler->start = buffer;
    assembler->next = buffer + used;
    assembler->limit = buffer + size;
}

static inline uint8_t *make_room(Assembler *assembler)
{
    if (UNLIKELY(assembler->next >= assembler->limit))
        resize(assembler, (size_t)assembler_offset(assembler) * 2);
    return assembler->next;
}

static inline uint8_t *put_32(uint8_t *next, int32_t value)
{
    memcpy(next, &value, sizeof value);
    return next + sizeof value;
}

static void emit_byte(Assembler *assembler, uint32_t byte)
{
    make_room(assembler);
    *assembler->next++ = (uint8_t)byte;
}

static inline bool fits_byte(int64_t value)
{
    return value == (int8_t)value;
}

static void add_relocation(Assembler *assembler, const uint8_t *place, RelocationKind kind, uint32_t subject)
{
    Compilation *compilation = assembler->compilation;
    VECTOR_PUSH(compilation->arena, &compilation->code.relocations,
                { (uint32_t)(place - assembler->start), subject, kind });
}

static void add_fixup(Assembler *assembler, const uint8_t *place, Label label, FixupKind kind)
{
    VECTOR_PUSH(assembler->compilation->arena, &assembler->fixups,
                { (uint32_t)(place - assembler->start), label, kind });
}

static void emit_relocated(Assembler *assembler, RelocationKind kind, uint32_t subject)
{
    add_relocation(assembler, assembler->next, kind, subject);
    assembler->next = put_32(assembler->next, 0);
}

void assembler_start(Assembler *assembler, Compilation *compilation, uint32_t expected_size)
{
    *assembler =
        (Assembler){ .compilation = compilation, .has_avx = compilation_cpu_has(compilation, CPU_AVX) };
    resize(assembler, expected_size + INSTRUCTION_ROOM);
    label_new(assembler);
}

void assembler_end_instructions(Assembler *assembler)
{
    for (uint32_t i = 0; i < CALL_INSTRUCTION_BYTES; i++)
        emit_breakpoint(assembler);
    assembler->compilation->code.instruction_size = assembler_offset(assembler);
}

static void apply_fixup(Assembler *assembler, const Fixup *fixup)
{
    uint32_t target = label_offset(assembler, fixup->label);
    CHECK(target != UNBOUND);
    uint8_t *place = assembler->start + fixup->offset;
    if (fixup->kind == FIXUP_SHORT) {
        int32_t distance = (int32_t)(target - fixup->offset - 1);
        CHECK(fits_byte(distance));
        *place = (uint8_t)distance;
        return;
    }
    uint32_t addend;
    memcpy(&addend, place, sizeof addend);
    put_32(place, (int32_t)(addend + target - (fixup->kind == FIXUP_RELATIVE ? fixup->offset + 4 : 0)));
}

void assembler_finish(Assembler *assembler)
{
    CompiledCode *code = &assembler->compilation->code;
    if (!code->instruction_size)
        assembler_end_instructions(assembler);
    VECTOR_FOR_EACH (fixup, &assembler->fixups)
        apply_fixup(assembler, fixup);
    code->bytes.items = assembler->start;
    code->bytes.count = assembler_offset(assembler);
    code->bytes.capacity = code->bytes.count;
}

Label label_new(Assembler *assembler)
{
    VECTOR_PUSH(assembler->compilation->arena, &assembler->label_offsets, UNBOUND);
    return (Label){ assembler->label_offsets.count - 1 };
}

/* ---- Data ---- */

void emit_bytes(Assembler *assembler, const void *bytes, uint32_t count)
{
    if (assembler->next + count > assembler->limit)
        resize(assembler, ((size_t)assembler_offset(assembler) + count) * 2);
    memcpy(assembler->next, bytes, count);
    assembler->next += count;
}

void emit_nops(Assembler *assembler, uint32_t count)
{
    static const uint8_t nops[][8] = {
        { 0x90 },
        { 0x66, 0x90 },
        { 0x0f, 0x1f, 0x00 },
        { 0x0f, 0x1f, 0x40, 0x00 },
        { 0x0f, 0x1f, 0x44, 0x00, 0x00 },
        { 0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00 },
        { 0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00 },
        { 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00 },
    };
    while (count > 0) {
        uint32_t length = count < COUNT_OF(nops) ? count : COUNT_OF(nops);
        emit_bytes(assembler, nops[length - 1], length);
        count -= length;
    }
}

void emit_align(Assembler *assembler, uint32_t alignment)
{
    emit_nops(assembler, -assembler_offset(assembler) & (alignment - 1));
}

void emit_label_address(Assembler *assembler, Label label)
{
    add_fixup(assembler, make_room(assembler), label, FIXUP_OFFSET);
    emit_relocated(assembler, RELOCATION_CODE, 0);
}

/* ---- Any instruction ---- */

/* REX's R, X and B bits. NO_REGISTER has none. */
static inline uint32_t extension_bits(uint32_t reg, Operand operand)
{
    return (reg & 8) >> 1 | (operand.index & 8U) >> 2 | (operand.base & 8U) >> 3;
}

static inline uint8_t *put_memory(Assembler *assembler, uint8_t *next, uint32_t reg_field, Operand operand)
{
    uint32_t index_field =
        (uint32_t)operand.shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7U) << 3;
    uint32_t base = operand.base & 7U;
    bool is_short = operand.form == OPERAND_MEMORY && fits_byte(operand.displacement);
    if (operand.base == NO_REGISTER) {
        *next++ = (uint8_t)(reg_field | RSP);
        *next++ = (uint8_t)(index_field | RBP);
    } else {
        uint32_t mode = !is_short ? 0x80 : operand.displacement != 0 || base == RBP ? 0x40 : 0;
        bool has_index_byte = operand.index != NO_REGISTER || base == RSP;
        *next++ = (uint8_t)(mode | reg_field | (has_index_byte ? RSP : base));
        if (has_index_byte)
            *next++ = (uint8_t)(index_field | base);
        if (is_short) {
            *next = (uint8_t)operand.displacement;
            return next + (mode != 0);
        }
    }
    if (operand.form == OPERAND_RELOCATED)
        add_relocation(assembler, next, operand.relocation, operand.subject);
    return put_32(next, operand.displacement);
}

static inline void finish_instruction(Assembler *assembler, uint8_t *next, Encoding encoding, uint32_t reg,
                                      Operand operand)
{
    *next++ = (uint8_t)encoding;
    uint32_t reg_field = (reg & 7) << 3;
    if (operand.form == OPERAND_REGISTER) {
        *next++ = (uint8_t)(0xc0 | reg_field | (operand.base & 7U));
    } else if (UNLIKELY(operand.form == OPERAND_LABEL)) {
        *next++ = (uint8_t)(reg_field | RBP);
        add_fixup(assembler, next, (Label){ operand.subject }, FIXUP_RELATIVE);
        next = put_32(next, operand.displacement);
    } else {
        next = put_memory(assembler, next, reg_field, operand);
    }
    assembler->next = next;
}

static inline uint32_t prefix_of(Encoding encoding)
{
    return encoding >> 10 & 3;
}

static inline uint32_t map_of(Encoding encoding)
{
    return encoding >> 8 & 3;
}

void emit_instruction(Assembler *assembler, Encoding encoding, uint32_t reg, Operand operand)
{
    static const uint8_t prefixes[] = { 0, 0x66, 0xf3, 0xf2 };
    uint8_t *next = make_room(assembler);
    uint32_t rex = extension_bits(reg, operand) | (encoding & ENCODE_WIDE ? 0x48 : 0);
    if (UNLIKELY(encoding & (ENCODE_LOCKED | ENCODE_16 | PREFIX_F2 | ENCODE_BYTE_REG | ENCODE_BYTE_RM))) {
        if (encoding & ENCODE_LOCKED)
            *next++ = 0xf0;
        if (encoding & ENCODE_16)
            *next++ = 0x66;
        if (prefix_of(encoding))
            *next++ = prefixes[prefix_of(encoding)];
        if ((encoding & ENCODE_BYTE_REG) && reg >= RSP)
            rex |= 0x40;
        if ((encoding & ENCODE_BYTE_RM) && operand.form == OPERAND_REGISTER && operand.base >= RSP)
            rex |= 0x40;
    }
    *next = (uint8_t)(0x40 | rex);
    next += rex != 0;
    if (map_of(encoding)) {
        *next++ = 0x0f;
        if (encoding & MAP_0F38)
            *next++ = encoding & MAP_0F ? 0x3a : 0x38;
    }
    finish_instruction(assembler, next, encoding, reg, operand);
}

void emit_vex(Assembler *assembler, Encoding encoding, uint32_t reg, Register source, Operand operand)
{
    uint8_t *next = make_room(assembler);
    uint32_t extensions = extension_bits(reg, operand);
    uint32_t last = (~(uint32_t)source & 15) << 3 | (encoding & ENCODE_256 ? 4 : 0) | prefix_of(encoding);
    if ((extensions & 3) == 0 && map_of(encoding) == 1 && !(encoding & ENCODE_WIDE)) {
        *next++ = 0xc5;
        *next++ = (uint8_t)((~extensions & 4) << 5 | last);
    } else {
        *next++ = 0xc4;
        *next++ = (uint8_t)((~extensions & 7) << 5 | map_of(encoding));
        *next++ = (uint8_t)((encoding & ENCODE_WIDE ? 0x80 : 0) | last);
    }
    finish_instruction(assembler, next, encoding, reg, operand);
}

/* For the instructions whose byte form is the even opcode before `opcode`. */
static inline Encoding sized(uint32_t opcode, Width width, Encoding byte_operands)
{
    return width == WIDTH_8 ? (opcode - 1) | byte_operands : opcode | encoding_of_width(width);
}

/* A label's distance counts from the end of the instruction, which an immediate after it moves. */
static void lengthen_label_operand(Assembler *assembler, int32_t size)
{
    int32_t distance;
    const Fixup *last = assembler->fixups.count ? &VECTOR_LAST(&assembler->fixups) : nullptr;
    if (!last || last->kind != FIXUP_RELATIVE ||
        last->offset + sizeof distance != assembler_offset(assembler))
        return;
    memcpy(&distance, assembler->next - sizeof distance, sizeof distance);
    put_32(assembler->next - sizeof distance, distance - size);
}

static void emit_immediate(Assembler *assembler, Width width, int32_t value)
{
    int32_t size = width == WIDTH_64 ? WIDTH_32 : width;
    lengthen_label_operand(assembler, size);
    put_32(assembler->next, value);
    assembler->next += size;
}

void emit_immediate_byte(Assembler *assembler, uint8_t value)
{
    emit_immediate(assembler, WIDTH_8, value);
}

/* For the instructions that hold their register in the opcode's low bits. */
static void emit_compact(Assembler *assembler, Encoding encoding, Register reg)
{
    uint8_t *next = make_room(assembler);
    if (reg >= R8 || (encoding & ENCODE_WIDE))
        *next++ = (uint8_t)((encoding & ENCODE_WIDE ? 0x48 : 0x40) | reg >> 3);
    if (encoding & MAP_0F)
        *next++ = 0x0f;
    *next++ = (uint8_t)(encoding | (reg & 7U));
    assembler->next = next;
}

/* ---- Integers ---- */

void emit_load(Assembler *assembler, Kind kind, Register target, Operand source)
{
    static const Encoding loads[KIND_COUNT] = {
        [KIND_BOOLEAN] = MAP_0F | 0xb6 | ENCODE_BYTE_RM,
        [KIND_BYTE] = MAP_0F | 0xbe | ENCODE_BYTE_RM,
        [KIND_CHAR] = MAP_0F | 0xb7,
        [KIND_SHORT] = MAP_0F | 0xbf,
        [KIND_INT] = 0x8b,
        [KIND_REFERENCE] = 0x8b,
        [KIND_LONG] = 0x8b | ENCODE_WIDE,
    };
    if (!kind_is_floating(kind))
        emit_instruction(assembler, loads[kind], target, source);
    else if (source.form == OPERAND_REGISTER)
        emit_copy(assembler, width_of(kind), target, source.base);
    else
        emit_vector(assembler, floating_scalar(MAP_0F | 0x10, kind), target, NO_REGISTER, source);
}

void emit_store(Assembler *assembler, Kind kind, Operand target, Register source)
{
    if (!kind_is_floating(kind))
        emit_instruction(assembler, sized(0x89, (Width)kind_size(kind), ENCODE_BYTE_REG | ENCODE_BYTE_RM),
                         source, target);
    else if (target.form == OPERAND_REGISTER)
        emit_copy(assembler, width_of(kind), target.base, source);
    else
        emit_vector(assembler, floating_scalar(MAP_0F | 0x11, kind), source, NO_REGISTER, target);
}

void emit_move_immediate(Assembler *assembler, Register target, int64_t value)
{
    if (value == (uint32_t)value) {
        emit_compact(assembler, 0xb8, target);
        emit_immediate(assembler, WIDTH_32, (int32_t)value);
    } else if (value == (int32_t)value) {
        emit_store_immediate(assembler, WIDTH_64, in_register(target), (int32_t)value);
    } else {
        emit_compact(assembler, 0xb8 | ENCODE_WIDE, target);
        emit_bytes(assembler, &value, sizeof value);
    }
}

void emit_store_immediate(Assembler *assembler, Width width, Operand target, int32_t value)
{
    emit_instruction(assembler, sized(0xc7, width, ENCODE_BYTE_RM), 0, target);
    emit_immediate(assembler, width, value);
}

void emit_move_relocated(Assembler *assembler, Operand target, RelocationKind kind, uint32_t subject)
{
    if (target.form == OPERAND_REGISTER)
        emit_compact(assembler, 0xb8, target.base);
    else
        emit_instruction(assembler, 0xc7, 0, target);
    emit_relocated(assembler, kind, subject);
}

void emit_compare_relocated(Assembler *assembler, Operand left, RelocationKind kind, uint32_t subject)
{
    emit_instruction(assembler, 0x81, ALU_COMPARE, left);
    emit_relocated(assembler, kind, subject);
}

void emit_alu(Assembler *assembler, AluOperation operation, Width width, Register target, Operand source)
{
    emit_instruction(assembler, sized(operation * 8U + 3, width, ENCODE_BYTE_REG | ENCODE_BYTE_RM), target,
                     source);
}

void emit_alu_to(Assembler *assembler, AluOperation operation, Width width, Operand target, Register source)
{
    emit_instruction(assembler, sized(operation * 8U + 1, width, ENCODE_BYTE_REG | ENCODE_BYTE_RM), source,
                     target);
}

void emit_alu_immediate(Assembler *assembler, AluOperation operation, Width width, Operand target,
                        int32_t value)
{
    bool is_short = width != WIDTH_8 && fits_byte(value);
    emit_instruction(assembler, sized(is_short ? 0x83 : 0x81, width, ENCODE_BYTE_RM), operation, target);
    emit_immediate(assembler, is_short ? WIDTH_8 : width, value);
}

void emit_test(Assembler *assembler, Width width, Operand left, Register right)
{
    emit_instruction(assembler, sized(0x85, width, ENCODE_BYTE_REG | ENCODE_BYTE_RM), right, left);
}

void emit_test_immediate(Assembler *assembler, Width width, Operand left, int32_t value)
{
    emit_instruction(assembler, sized(0xf7, width, ENCODE_BYTE_RM), 0, left);
    emit_immediate(assembler, width, value);
}

void emit_multiply_immediate(Assembler *assembler, Width width, Register target, Operand source,
                             int32_t value)
{
    emit_binary(assembler, fits_byte(value) ? 0x6b : 0x69, width, target, source);
    emit_immediate(assembler, fits_byte(value) ? WIDTH_8 : width, value);
}

void emit_unary(Assembler *assembler, UnaryOperation operation, Width width, Operand operand)
{
    emit_instruction(assembler, sized(0xf7, width, ENCODE_BYTE_RM), operation, operand);
}

void emit_increment(Assembler *assembler, Width width, Operand operand)
{
    emit_instruction(assembler, sized(0xff, width, ENCODE_BYTE_RM), 0, operand);
}

void emit_decrement(Assembler *assembler, Width width, Operand operand)
{
    emit_instruction(assembler, sized(0xff, width, ENCODE_BYTE_RM), 1, operand);
}

void emit_shift_immediate(Assembler *assembler, ShiftOperation operation, Width width, Operand target,
                          uint32_t count)
{
    emit_instruction(assembler, sized(0xc1, width, ENCODE_BYTE_RM), operation, target);
    emit_immediate_byte(assembler, (uint8_t)count);
}

void emit_shift_by_cl(Assembler *assembler, ShiftOperation operation, Width width, Operand target)
{
    emit_instruction(assembler, sized(0xd3, width, ENCODE_BYTE_RM), operation, target);
}

void emit_shift_by(Assembler *assembler, ShiftOperation operation, Width width, Register target,
                   Operand source, Register count)
{
    Encoding prefix = operation == SHIFT_LEFT ? PREFIX_66 : operation == SHIFT_RIGHT ? PREFIX_F3 : PREFIX_F2;
    emit_vex(assembler, prefix | MAP_0F38 | 0xf7 | encoding_of_width(width), target, count, source);
}

void emit_sign_extend_rax(Assembler *assembler, Width width)
{
    emit_compact(assembler, 0x99 | encoding_of_width(width), RAX);
}

void emit_byte_swap(Assembler *assembler, Width width, Register reg)
{
    emit_compact(assembler, MAP_0F | 0xc8 | encoding_of_width(width), reg);
}

void emit_set_if(Assembler *assembler, Condition condition, Register target)
{
    emit_instruction(assembler, MAP_0F | (0x90U + condition) | ENCODE_BYTE_RM, 0, in_register(target));
    emit_load(assembler, KIND_BOOLEAN, target, in_register(target));
}

void emit_push(Assembler *assembler, Register reg)
{
    emit_compact(assembler, 0x50, reg);
}

void emit_pop(Assembler *assembler, Register reg)
{
    emit_compact(assembler, 0x58, reg);
}

/* A locked addition of zero is cheaper than mfence. Below the stack, it delays no load of a local. */
void emit_fence(Assembler *assembler)
{
    emit_instruction(assembler, ENCODE_LOCKED | 0x83, ALU_ADD, at(RSP, -64));
    emit_immediate_byte(assembler, 0);
}

/* ---- Control ---- */

void emit_short_jump_if(Assembler *assembler, Condition condition, Label label)
{
    emit_byte(assembler, condition == ALWAYS ? 0xeb : 0x70U + condition);
    add_fixup(assembler, assembler->next++, label, FIXUP_SHORT);
}

void emit_jump_if(Assembler *assembler, Condition condition, Label label)
{
    uint32_t target = label_offset(assembler, label);
    if (target != UNBOUND && fits_byte((int64_t)target - assembler_offset(assembler) - 2)) {
        emit_short_jump_if(assembler, condition, label);
        return;
    }
    uint8_t *next = make_room(assembler);
    if (condition != ALWAYS)
        *next++ = 0x0f;
    *next++ = condition == ALWAYS ? 0xe9 : 0x80 + condition;
    add_fixup(assembler, next, label, FIXUP_RELATIVE);
    assembler->next = put_32(next, 0);
}

void emit_jump_indirect(Assembler *assembler, Operand target)
{
    emit_instruction(assembler, 0xff, 4, target);
}

void emit_call_indirect(Assembler *assembler, Operand target)
{
    emit_instruction(assembler, 0xff, 2, target);
}

void emit_call_routine(Assembler *assembler, Routine routine)
{
    emit_byte(assembler, 0xe8);
    emit_relocated(assembler, RELOCATION_ROUTINE, routine);
}

void emit_jump_to_routine(Assembler *assembler, Routine routine)
{
    emit_byte(assembler, 0xe9);
    emit_relocated(assembler, RELOCATION_ROUTINE, routine);
}

void emit_leave(Assembler *assembler)
{
    emit_byte(assembler, 0xc9);
}

void emit_return(Assembler *assembler)
{
    emit_byte(assembler, 0xc3);
}

void emit_breakpoint(Assembler *assembler)
{
    emit_byte(assembler, 0xcc);
}

/* ---- Floating point and vectors ---- */

void emit_vector(Assembler *assembler, Encoding encoding, Register target, Register left, Operand right)
{
    if (assembler->has_avx) {
        emit_vex(assembler, encoding, target, left, right);
        return;
    }
    if (left != NO_REGISTER && left != target) {
        CHECK(right.form != OPERAND_REGISTER || right.base != target);
        emit_copy(assembler, WIDTH_64, target, left);
    }
    emit_instruction(assembler, encoding, target, right);
}

void emit_floating_compare(Assembler *assembler, Kind kind, Register left, Operand right)
{
    emit_vector(assembler, floating_packed(MAP_0F | 0x2e, kind), left, NO_REGISTER, right);
}

void emit_copy(Assembler *assembler, Width width, Register target, Register source)
{
    if (target == source)
        return;
    Encoding crossing = PREFIX_66 | MAP_0F | encoding_of_width(width);
    if (!register_is_vector(target) && !register_is_vector(source))
        emit_move(assembler, width, target, in_register(source));
    else if (!register_is_vector(source))
        emit_vector(assembler, crossing | 0x6e, target, NO_REGISTER, in_register(source));
    else if (!register_is_vector(target))
        emit_vector(assembler, crossing | 0x7e, source, NO_REGISTER, in_register(target));
    else
        emit_vector(assembler, MAP_0F | 0x28, target, NO_REGISTER, in_register(source));
}

void emit_zero_upper_lanes(Assembler *assembler)
{
    emit_bytes(assembler, (const uint8_t[]){ 0xc5, 0xf8, 0x77 }, 3);
}
