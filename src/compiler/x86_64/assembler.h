/*
 * assembler.h: encodes x86-64 instructions into a compilation's code.
 *
 * Operands are in Intel's order, the destination first. Nothing here changes the flags or a register
 * unless the instruction that it is named for does.
 */
#pragma once

#include "compiler/compilation.h"

/* The low four bits are the hardware's number. */
typedef enum : uint8_t {
    /* clang-format off */
    RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
    XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15,
    /* clang-format on */
    REGISTER_COUNT,
    NO_REGISTER = REGISTER_COUNT,
    THREAD_REGISTER = R15,
} Register;

static inline bool register_is_vector(Register reg)
{
    return reg >= XMM0;
}

/* In bytes. */
typedef enum : uint8_t {
    WIDTH_8 = 1,
    WIDTH_16 = 2,
    WIDTH_32 = 4,
    WIDTH_64 = 8,
} Width;

/* Of a value in a register or a frame slot. */
static inline Width width_of(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE ? WIDTH_64 : WIDTH_32;
}

typedef enum : uint8_t {
    IF_OVERFLOW,
    IF_NO_OVERFLOW,
    IF_BELOW,
    IF_ABOVE_OR_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_OR_EQUAL,
    IF_ABOVE,
    IF_NEGATIVE,
    IF_NOT_NEGATIVE,
    IF_PARITY,
    IF_NO_PARITY,
    IF_LESS,
    IF_GREATER_OR_EQUAL,
    IF_LESS_OR_EQUAL,
    IF_GREATER,
    ALWAYS, /* only for jumps */
} Condition;

static inline Condition condition_negate(Condition condition)
{
    return (Condition)(condition ^ 1);
}

/* 0 means none. */
typedef struct {
    uint32_t index;
} Label;

/* ---- Operands ---- */

typedef enum : uint8_t {
    OPERAND_REGISTER,
    OPERAND_MEMORY,
    OPERAND_RELOCATED, /* memory whose displacement has a relocation */
    OPERAND_LABEL,     /* memory at the label `subject`, plus the displacement */
} OperandForm;

typedef struct {
    OperandForm form;
    Register base;
    Register index;
    uint8_t shift;
    int32_t displacement;
    uint32_t subject;
    RelocationKind relocation;
} Operand;

static inline Operand in_register(Register reg)
{
    return (Operand){ .form = OPERAND_REGISTER, .base = reg, .index = NO_REGISTER };
}

/* [base + (index << shift) + displacement]. Either register may be NO_REGISTER. */
static inline Operand at_indexed(Register base, Register index, uint32_t shift, int32_t displacement)
{
    return (Operand){ OPERAND_MEMORY, base, index, (uint8_t)shift, displacement, 0, 0 };
}

static inline Operand at(Register base, int32_t displacement)
{
    return at_indexed(base, NO_REGISTER, 0, displacement);
}

/* Inside the object that a register holds a reference to. */
static inline Operand at_object(Register reference, int32_t offset)
{
    return at_indexed(NO_REGISTER, reference, REFERENCE_SHIFT, offset);
}

static inline Operand at_relocated(RelocationKind kind, uint32_t subject, int32_t offset)
{
    return (Operand){ OPERAND_RELOCATED, NO_REGISTER, NO_REGISTER, 0, offset, subject, kind };
}

static inline Operand at_label(Label label)
{
    return (Operand){ OPERAND_LABEL, NO_REGISTER, NO_REGISTER, 0, 0, label.index, 0 };
}

#define AT_THREAD(field) at(THREAD_REGISTER, (int32_t)offsetof(ThreadHead, field))

/* ---- The assembler ---- */

typedef enum : uint8_t {
    FIXUP_SHORT,    /* one byte, from its end */
    FIXUP_RELATIVE, /* four bytes, from their end; adds to what is there */
    FIXUP_OFFSET,   /* four bytes, from the start of the code */
} FixupKind;

typedef struct {
    uint32_t offset;
    Label label;
    FixupKind kind;
} Fixup;

constexpr uint32_t UNBOUND = UINT32_MAX;

/* Of a call to a routine, such as the one that invalidation writes over each site. */
constexpr uint32_t CALL_INSTRUCTION_BYTES = 5;

typedef struct {
    uint8_t *next;
    uint8_t *limit; /* there is room for one more instruction after it */
    uint8_t *start;
    Compilation *compilation;
    VECTOR(uint32_t) label_offsets;
    VECTOR(Fixup) fixups;
    bool has_avx;
} Assembler;

void assembler_start(Assembler *assembler, Compilation *compilation, uint32_t expected_size);

/* Marks where data begins, and keeps it five bytes from any site. */
void assembler_end_instructions(Assembler *assembler);

/* Resolves the labels, and sets the compilation's bytes. */
void assembler_finish(Assembler *assembler);

static inline uint32_t assembler_offset(const Assembler *assembler)
{
    return (uint32_t)(assembler->next - assembler->start);
}

Label label_new(Assembler *assembler);

static inline void label_bind(Assembler *assembler, Label label)
{
    assembler->label_offsets.items[label.index] = assembler_offset(assembler);
}

/* UNBOUND until it is bound. Code never moves once it is emitted. */
static inline uint32_t label_offset(const Assembler *assembler, Label label)
{
    return assembler->label_offsets.items[label.index];
}

/* ---- Data ---- */

void emit_bytes(Assembler *assembler, const void *bytes, uint32_t count);
void emit_nops(Assembler *assembler, uint32_t count);
void emit_align(Assembler *assembler, uint32_t alignment); /* with nops */

/* Four bytes that will hold the label's address: a row of a jump table. */
void emit_label_address(Assembler *assembler, Label label);

/* ---- Any instruction ---- */

/* An opcode byte, with the parts that come before it. */
typedef enum : uint32_t {
    MAP_0F = 1 << 8,
    MAP_0F38 = 2 << 8,
    MAP_0F3A = 3 << 8,
    PREFIX_66 = 1 << 10,
    PREFIX_F3 = 2 << 10,
    PREFIX_F2 = 3 << 10,
    ENCODE_WIDE = 1 << 12,     /* REX.W or VEX.W */
    ENCODE_256 = 1 << 13,      /* VEX.L */
    ENCODE_BYTE_REG = 1 << 14, /* `reg` is a byte register */
    ENCODE_BYTE_RM = 1 << 15,  /* the operand, if a register, is a byte register */
    ENCODE_16 = 1 << 16,       /* the operand-size prefix */
    ENCODE_LOCKED = 1 << 17,   /* the lock prefix */
} EncodingPart;

typedef uint32_t Encoding; /* an opcode byte or'ed with EncodingParts */

static inline Encoding encoding_of_width(Width width)
{
    return width == WIDTH_64 ? ENCODE_WIDE : width == WIDTH_16 ? ENCODE_16 : 0;
}

/* `reg` is a register or an opcode extension. */
void emit_instruction(Assembler *assembler, Encoding encoding, uint32_t reg, Operand operand);

/* `source` is VEX's extra register, or NO_REGISTER. */
void emit_vex(Assembler *assembler, Encoding encoding, uint32_t reg, Register source, Operand operand);

/* Only straight after an instruction. */
void emit_immediate_byte(Assembler *assembler, uint8_t value);

/* ---- Integers ---- */

typedef enum : uint8_t {
    ALU_ADD,
    ALU_OR,
    ALU_ADD_WITH_CARRY,
    ALU_SUBTRACT_WITH_BORROW,
    ALU_AND,
    ALU_SUBTRACT,
    ALU_XOR,
    ALU_COMPARE,
} AluOperation;

typedef enum : uint8_t {
    SHIFT_ROTATE_LEFT = 0,
    SHIFT_ROTATE_RIGHT = 1,
    SHIFT_LEFT = 4,
    SHIFT_RIGHT_UNSIGNED = 5,
    SHIFT_RIGHT = 7,
} ShiftOperation;

/* The last four work on rdx:rax. */
typedef enum : uint8_t {
    UNARY_NOT = 2,
    UNARY_NEGATE,
    UNARY_MULTIPLY_UNSIGNED,
    UNARY_MULTIPLY,
    UNARY_DIVIDE_UNSIGNED,
    UNARY_DIVIDE,
} UnaryOperation;

/* For emit_binary: register = register op operand, or op(operand). */
enum : Encoding {
    X86_MULTIPLY = MAP_0F | 0xaf,
    X86_LOAD_ADDRESS = 0x8d,
    X86_EXCHANGE = 0x87,
    X86_POPULATION_COUNT = PREFIX_F3 | MAP_0F | 0xb8,
    X86_LEADING_ZEROS = PREFIX_F3 | MAP_0F | 0xbd,
    X86_TRAILING_ZEROS = PREFIX_F3 | MAP_0F | 0xbc,
    X86_SIGN_EXTEND_32 = 0x63,                            /* with WIDTH_64 */
    X86_COMPARE_EXCHANGE = ENCODE_LOCKED | MAP_0F | 0xb1, /* expects rax; the register is the new value */
    X86_EXCHANGE_ADD = ENCODE_LOCKED | MAP_0F | 0xc1,
};

static inline void emit_binary(Assembler *assembler, Encoding encoding, Width width, Register reg,
                               Operand operand)
{
    emit_instruction(assembler, encoding | encoding_of_width(width), reg, operand);
}

/* Emits a 32-bit move even from a register to itself, which clears the upper half. */
static inline void emit_move(Assembler *assembler, Width width, Register target, Operand source)
{
    emit_binary(assembler, 0x8b, width, target, source);
}

static inline void emit_load_address(Assembler *assembler, Width width, Register target, Operand address)
{
    emit_binary(assembler, X86_LOAD_ADDRESS, width, target, address);
}

/* Into the second-level cache. */
static inline void emit_prefetch(Assembler *assembler, Operand place)
{
    emit_instruction(assembler, MAP_0F | 0x18, 2, place);
}

static inline void emit_move_if(Assembler *assembler, Condition condition, Width width, Register target,
                                Operand source)
{
    emit_binary(assembler, MAP_0F | (0x40U + condition), width, target, source);
}

/* A field or element of any kind, to or from a register of its sort. Loads extend to 32 bits. The operand
 * may be a register of the same sort. */
void emit_load(Assembler *assembler, Kind kind, Register target, Operand source);
void emit_store(Assembler *assembler, Kind kind, Operand target, Register source);

/* The shortest form that leaves the flags alone. */
void emit_move_immediate(Assembler *assembler, Register target, int64_t value);
void emit_store_immediate(Assembler *assembler, Width width, Operand target, int32_t value);

/* The same with a 32-bit immediate that the installer fills in. */
void emit_move_relocated(Assembler *assembler, Operand target, RelocationKind kind, uint32_t subject);
void emit_compare_relocated(Assembler *assembler, Operand left, RelocationKind kind, uint32_t subject);

void emit_alu(Assembler *assembler, AluOperation operation, Width width, Register target, Operand source);
void emit_alu_to(Assembler *assembler, AluOperation operation, Width width, Operand target, Register source);
void emit_alu_immediate(Assembler *assembler, AluOperation operation, Width width, Operand target,
                        int32_t value);
void emit_test(Assembler *assembler, Width width, Operand left, Register right);
void emit_test_immediate(Assembler *assembler, Width width, Operand left, int32_t value);
void emit_multiply_immediate(Assembler *assembler, Width width, Register target, Operand source,
                             int32_t value);
void emit_unary(Assembler *assembler, UnaryOperation operation, Width width, Operand operand);
void emit_increment(Assembler *assembler, Width width, Operand operand);
void emit_decrement(Assembler *assembler, Width width, Operand operand);
void emit_shift_immediate(Assembler *assembler, ShiftOperation operation, Width width, Operand target,
                          uint32_t count);
void emit_shift_by_cl(Assembler *assembler, ShiftOperation operation, Width width, Operand target);

/* Needs BMI2, and does not rotate. */
void emit_shift_by(Assembler *assembler, ShiftOperation operation, Width width, Register target,
                   Operand source, Register count);
void emit_sign_extend_rax(Assembler *assembler, Width width); /* into rdx */
void emit_byte_swap(Assembler *assembler, Width width, Register reg);

/* Sets the whole register to 0 or 1. */
void emit_set_if(Assembler *assembler, Condition condition, Register target);
void emit_push(Assembler *assembler, Register reg);
void emit_pop(Assembler *assembler, Register reg);

/* Orders earlier stores before later loads. Changes the flags. */
void emit_fence(Assembler *assembler);

/* ---- Control ---- */

void emit_jump_if(Assembler *assembler, Condition condition, Label label);

/* For a label that will be bound within 127 bytes. */
void emit_short_jump_if(Assembler *assembler, Condition condition, Label label);

static inline void emit_jump(Assembler *assembler, Label label)
{
    emit_jump_if(assembler, ALWAYS, label);
}

void emit_jump_indirect(Assembler *assembler, Operand target);
void emit_call_indirect(Assembler *assembler, Operand target);
void emit_call_routine(Assembler *assembler, Routine routine);
void emit_jump_to_routine(Assembler *assembler, Routine routine);
void emit_leave(Assembler *assembler);
void emit_return(Assembler *assembler);
void emit_breakpoint(Assembler *assembler);

/* ---- Floating point and vectors ---- */

/* Opcodes that floating_scalar and floating_packed complete. */
enum : Encoding {
    FLOATING_SQUARE_ROOT = MAP_0F | 0x51,
    FLOATING_AND = MAP_0F | 0x54, /* this and the next three are only packed */
    FLOATING_AND_NOT = MAP_0F | 0x55,
    FLOATING_OR = MAP_0F | 0x56,
    FLOATING_XOR = MAP_0F | 0x57,
    FLOATING_ADD = MAP_0F | 0x58,
    FLOATING_MULTIPLY = MAP_0F | 0x59,
    FLOATING_CONVERT = MAP_0F | 0x5a, /* from the given kind to the other */
    FLOATING_SUBTRACT = MAP_0F | 0x5c,
    FLOATING_MINIMUM = MAP_0F | 0x5d,
    FLOATING_DIVIDE = MAP_0F | 0x5e,
    FLOATING_MAXIMUM = MAP_0F | 0x5f,
    FLOATING_FROM_INTEGER = MAP_0F | 0x2a, /* add ENCODE_WIDE for a long */
    FLOATING_TRUNCATE = MAP_0F | 0x2c,     /* likewise; has no `left` */
};

static inline Encoding floating_scalar(Encoding operation, Kind kind)
{
    return operation | (kind == KIND_FLOAT ? PREFIX_F3 : PREFIX_F2);
}

static inline Encoding floating_packed(Encoding operation, Kind kind)
{
    return operation | (kind == KIND_FLOAT ? 0 : PREFIX_66);
}

/*
 * target = left op right, in VEX form if there is AVX. `left` is NO_REGISTER for an instruction with two
 * operands. Without AVX, `left` is first copied to `target`, so `right` must not be `target` unless `left`
 * is too.
 */
void emit_vector(Assembler *assembler, Encoding encoding, Register target, Register left, Operand right);
void emit_floating_compare(Assembler *assembler, Kind kind, Register left, Operand right);

/* Copies bits between two registers of any sort, unless they are the same one. */
void emit_copy(Assembler *assembler, Width width, Register target, Register source);
void emit_zero_upper_lanes(Assembler *assembler);
