/*
 * optimizer_copy.c: ROUTINE_COPY_SPARINGLY. Most array copies are short, and cost less than saving the
 * caller's registers would.
 */
#include "jit/optimizer_copy.h"

constexpr Register TO = RDI;
constexpr Register FROM = RSI;
constexpr Register SIZE = RDX;
constexpr int32_t CHUNK = 16;
constexpr int32_t LOOP_LIMIT = 384;

static void transfer(Assembler *assembler, int32_t width, bool is_load, Register reg, Operand place)
{
    static const Kind kinds[] = { [1] = KIND_BYTE, [2] = KIND_SHORT, [4] = KIND_INT, [8] = KIND_LONG };
    if (width == CHUNK)
        emit_vector(assembler, MAP_0F | (is_load ? 0x10 : 0x11), reg, NO_REGISTER, place);
    else if (is_load)
        emit_load(assembler, kinds[width], reg, place);
    else
        emit_store(assembler, kinds[width], place, reg);
}

static void jump_on_size(Assembler *assembler, Condition condition, int32_t size, Label label)
{
    emit_alu_immediate(assembler, ALU_COMPARE, WIDTH_64, in_register(SIZE), size);
    emit_jump_if(assembler, condition, label);
}

/* From `width` bytes to twice as many, as two pieces that may overlap. */
static void copy_ends(Assembler *assembler, int32_t width)
{
    Register first = width == CHUNK ? XMM14 : RAX;
    Register last = width == CHUNK ? XMM15 : RCX;
    transfer(assembler, width, true, first, at(FROM, 0));
    transfer(assembler, width, true, last, at_indexed(FROM, SIZE, 0, -width));
    transfer(assembler, width, false, first, at(TO, 0));
    transfer(assembler, width, false, last, at_indexed(TO, SIZE, 0, -width));
    emit_return(assembler);
}

static void copy_forwards(Assembler *assembler)
{
    Label next = label_new(assembler);
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, in_register(SIZE), CHUNK);
    transfer(assembler, CHUNK, true, XMM15, at_indexed(FROM, SIZE, 0, 0));
    emit_move_immediate(assembler, RAX, 0);
    label_bind(assembler, next);
    transfer(assembler, CHUNK, true, XMM14, at_indexed(FROM, RAX, 0, 0));
    transfer(assembler, CHUNK, false, XMM14, at_indexed(TO, RAX, 0, 0));
    emit_alu_immediate(assembler, ALU_ADD, WIDTH_64, in_register(RAX), CHUNK);
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, RAX, in_register(SIZE));
    emit_jump_if(assembler, IF_BELOW, next);
    transfer(assembler, CHUNK, false, XMM15, at_indexed(TO, SIZE, 0, 0));
    emit_return(assembler);
}

/* No vector is live across a copy, so eight bytes of each register are enough. */
static void transfer_kept_registers(Assembler *assembler, bool is_load)
{
    int32_t offset = 0;
    for (Register reg = R8; reg < XMM14; reg = reg == R11 ? XMM0 : reg + 1, offset += sizeof(Slot)) {
        Kind kind = register_is_vector(reg) ? KIND_DOUBLE : KIND_LONG;
        if (is_load)
            emit_load(assembler, kind, reg, at(RSP, offset));
        else
            emit_store(assembler, kind, at(RSP, offset), reg);
    }
}

static void call_library(Assembler *assembler)
{
    constexpr int32_t KEPT_BYTES = (R11 - R8 + 1 + XMM14 - XMM0) * sizeof(Slot);
    static_assert(KEPT_BYTES % FRAME_ALIGNMENT == 0);
    emit_push(assembler, RBP);
    emit_copy(assembler, WIDTH_64, RBP, RSP);
    emit_alu_immediate(assembler, ALU_SUBTRACT, WIDTH_64, in_register(RSP), KEPT_BYTES);
    transfer_kept_registers(assembler, false);
    emit_move_immediate(assembler, RAX, (intptr_t)memmove);
    emit_call_indirect(assembler, in_register(RAX));
    transfer_kept_registers(assembler, true);
    emit_leave(assembler);
    emit_return(assembler);
}

void write_COPY_SPARINGLY(Assembler *assembler)
{
    Label large = label_new(assembler);
    Label library = label_new(assembler);
    Label next = label_new(assembler);
    jump_on_size(assembler, IF_ABOVE, CHUNK, large);
    for (int32_t width = CHUNK / 2; width > 0; width /= 2) {
        jump_on_size(assembler, IF_BELOW, width, next);
        copy_ends(assembler, width);
        label_bind(assembler, next);
        next = label_new(assembler);
    }
    emit_return(assembler);

    label_bind(assembler, large);
    jump_on_size(assembler, IF_ABOVE, 2 * CHUNK, next);
    copy_ends(assembler, CHUNK);
    label_bind(assembler, next);
    jump_on_size(assembler, IF_ABOVE, LOOP_LIMIT, library);
    emit_copy(assembler, WIDTH_64, RAX, TO);
    emit_alu(assembler, ALU_SUBTRACT, WIDTH_64, RAX, in_register(FROM));
    emit_alu(assembler, ALU_COMPARE, WIDTH_64, RAX, in_register(SIZE));
    emit_jump_if(assembler, IF_BELOW, library);
    copy_forwards(assembler);
    label_bind(assembler, library);
    call_library(assembler);
}
