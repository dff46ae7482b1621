/* operands.c: where values are, addresses, constants and moves. */
#include "compiler/backend/emitter.h"

Operand emitter_pool(Emitter *emitter, int64_t bits, bool fills_vector)
{
    VECTOR_FOR_EACH (constant, &emitter->pool) {
        if (constant->bits == bits && constant->fills_vector == fills_vector)
            return at_label(constant->label);
    }
    VECTOR_PUSH(emitter->arena, &emitter->pool, { label_new(emitter->assembler), bits, fills_vector });
    return at_label(VECTOR_LAST(&emitter->pool).label);
}

static void write_pool(Emitter *emitter, bool fills_vector)
{
    uint32_t size = fills_vector ? VECTOR_BYTES : sizeof(int64_t);
    VECTOR_FOR_EACH (constant, &emitter->pool) {
        if (constant->fills_vector != fills_vector)
            continue;
        emit_align(emitter->assembler, size);
        label_bind(emitter->assembler, constant->label);
        for (uint32_t offset = 0; offset < size; offset += sizeof(int64_t))
            emit_bytes(emitter->assembler, &constant->bits, sizeof(int64_t));
    }
}

void emitter_write_data(Emitter *emitter)
{
    write_pool(emitter, true);
    write_pool(emitter, false);
    VECTOR_FOR_EACH (table, &emitter->tables) {
        emit_align(emitter->assembler, sizeof(uint32_t));
        label_bind(emitter->assembler, table->label);
        VECTOR_FOR_EACH (successor, &table->block->cases)
            emit_label_address(emitter->assembler,
                               emitter_label(emitter, table->block->successors.items[*successor]));
    }
}

/* ---- Addresses ---- */

static void add_landmark(Emitter *emitter, const Node *access)
{
    const Landmark *row = &emitter->machine->graph->landmarks.items[access->landmark - 1];
    do
        VECTOR_PUSH(emitter->arena, &emitter->code->landmarks,
                    { assembler_offset(emitter->assembler), row->method, row->bci });
    while (!row++->offset);
}

void emitter_check_null(Emitter *emitter, const Node *access)
{
    if (access->landmark)
        add_landmark(emitter, access);
    if (access->state)
        VECTOR_PUSH(emitter->arena, &emitter->checks,
                    { assembler_offset(emitter->assembler), emitter_exit(emitter, access) });
}

/* An address has one scale, so an element's is shared with the reference's. */
static Operand element_address(Emitter *emitter, Register array, Register index, uint32_t shift,
                               int32_t offset)
{
    if (shift == 0)
        return at_indexed(index, array, REFERENCE_SHIFT, offset);
    emit_load_address(emitter->assembler, WIDTH_64, SCRATCH,
                      at_indexed(index, array, REFERENCE_SHIFT - shift, 0));
    return at_indexed(NO_REGISTER, SCRATCH, shift, offset);
}

Operand emitter_address(Emitter *emitter, const Node *access)
{
    const Node *base = access->inputs[0];
    bool has_index = node_is(access, IS_ACCESS) && !node_equals(access->inputs[1], 0);
    Register index = has_index ? emitter_register(emitter, access->inputs[1]) : NO_REGISTER;
    uint32_t shift = has_index ? access->shift : 0;
    int32_t offset = access->op == IR_LENGTH     ? (int32_t)offsetof(Array, length)
                     : access->op == IR_CLASS_OF ? (int32_t)offsetof(Object, class)
                                                 : (int32_t)access->constant;
    ClassId holder = machine_statics_of(emitter->machine, base);
    if (base->op == IR_CLASS || holder.index) {
        Operand address = holder.index ? at_relocated(RELOCATION_STATICS, holder.index, offset)
                                       : at_relocated(RELOCATION_CLASS, node_class(base).index, offset);
        address.index = index;
        address.shift = (uint8_t)shift;
        return address;
    }
    if (node_equals(base, 0))
        return shift ? at_indexed(NO_REGISTER, index, shift, offset) : at(index, offset);
    if (base->type != TYPE_REFERENCE)
        return at_indexed(emitter_register(emitter, base), index, shift, offset);
    if (has_index)
        return element_address(emitter, emitter_register(emitter, base), index, shift, offset);
    return at_object(emitter_register(emitter, base), offset);
}

Operand emitter_operand(Emitter *emitter, const Node *node)
{
    if (node == emitter->instruction->folded) {
        Operand address = emitter_address(emitter, node);
        emitter_check_null(emitter, node);
        return address;
    }
    if (emitter_register(emitter, node) != NO_REGISTER)
        return in_register(emitter_register(emitter, node));
    if (node->block)
        return at(RBP, machine_value(emitter->machine, node)->slot);
    if (node->op == IR_CONSTANT && node->type != TYPE_REFERENCE)
        return emitter_pool(emitter, node->constant, false);
    emitter_load(emitter, SCRATCH, node);
    return in_register(SCRATCH);
}

/* The copy comes first, so that a folded load's null check names the instruction that faults. */
void emitter_vector(Emitter *emitter, Encoding encoding, Register target, Register left, const Node *right)
{
    if (!emitter->assembler->has_avx && right == emitter->instruction->folded && left != NO_REGISTER) {
        emit_copy(emitter->assembler, WIDTH_64, target, left);
        left = target;
    }
    emit_vector(emitter->assembler, encoding, target, left, emitter_operand(emitter, right));
}

/* ---- Moves ---- */

Move emitter_move_of(const Emitter *emitter, Operand to, const Node *node)
{
    Move move = { .to = to, .type = node->type };
    const Value *value = machine_value(emitter->machine, node);
    if (!node->block)
        move.constant = node;
    else
        move.from = value->reg == NO_REGISTER ? at(RBP, value->slot) : in_register(value->reg);
    return move;
}

static void move_constant(Emitter *emitter, Operand to, const Node *constant)
{
    Assembler *assembler = emitter->assembler;
    int64_t bits = constant->constant;
    Width width = width_of_type(constant->type);
    if (constant->op == IR_CLASS) {
        emit_move_relocated(assembler, to, RELOCATION_CLASS, node_class(constant).index);
    } else if (constant->type == TYPE_REFERENCE && bits) {
        emit_move_relocated(assembler, to, RELOCATION_OBJECT, node_object(constant).index);
    } else if (to.form != OPERAND_REGISTER && bits == (int32_t)bits) {
        emit_store_immediate(assembler, width, to, (int32_t)bits);
    } else if (to.form != OPERAND_REGISTER) {
        emit_move_immediate(assembler, SCRATCH, bits);
        emit_store(assembler, KIND_LONG, to, SCRATCH);
    } else if (!register_is_vector(to.base)) {
        emit_move_immediate(assembler, to.base, width == WIDTH_32 ? (uint32_t)bits : bits);
    } else if (bits == 0) {
        emit_vector(assembler, FLOATING_XOR, to.base, to.base, to);
    } else {
        emit_load(assembler, kind_of_type(constant->type), to.base, emitter_pool(emitter, bits, false));
    }
}

static Kind kind_for(Register reg, Type type)
{
    if (register_is_vector(reg))
        return type_bits(type) == 64 ? KIND_DOUBLE : KIND_FLOAT;
    return type_bits(type) == 64 ? KIND_LONG : KIND_INT;
}

/* One of the two is a register. */
static void transfer(Assembler *assembler, Operand to, Operand from, Type type)
{
    bool is_load = to.form == OPERAND_REGISTER;
    if (type == TYPE_VECTOR)
        emit_vector(assembler, MAP_0F | ENCODE_256 | (is_load ? 0x10 : 0x11), is_load ? to.base : from.base,
                    NO_REGISTER, is_load ? from : to);
    else if (is_load && from.form == OPERAND_REGISTER)
        emit_copy(assembler, width_of_type(type), to.base, from.base);
    else if (is_load)
        emit_load(assembler, kind_for(to.base, type), to.base, from);
    else
        emit_store(assembler, kind_for(from.base, type), to, from.base);
}

static Register scratch_for(Type type)
{
    return type == TYPE_VECTOR ? VECTOR_SCRATCH : SCRATCH;
}

static void move_through(Emitter *emitter, Move move, Register scratch)
{
    if (move.constant) {
        move_constant(emitter, move.to, move.constant);
    } else if (move.to.form != OPERAND_REGISTER && move.from.form != OPERAND_REGISTER) {
        transfer(emitter->assembler, in_register(scratch), move.from, move.type);
        transfer(emitter->assembler, move.to, in_register(scratch), move.type);
    } else if (!operand_equals(move.to, move.from)) {
        transfer(emitter->assembler, move.to, move.from, move.type);
    }
}

void emitter_move(Emitter *emitter, Move move)
{
    move_through(emitter, move, scratch_for(move.type));
}

void emitter_load(Emitter *emitter, Register target, const Node *node)
{
    emitter_move(emitter, emitter_move_of(emitter, in_register(target), node));
}

static bool is_still_read(const Move *moves, uint32_t count, const Move *writer)
{
    for (const Move *move = moves; move != moves + count; move++) {
        if (move != writer && !move->constant && operand_equals(move->from, writer->to))
            return true;
    }
    return false;
}

/* Only cycles are left. One value waits in a scratch register until the rest of its cycle is done. */
static Register break_cycle(Emitter *emitter, Move *moves, uint32_t count)
{
    Move *move = moves;
    while (move->constant)
        move++;
    Operand source = move->from;
    Register scratch = scratch_for(move->type);
    transfer(emitter->assembler, in_register(scratch), source, move->type);
    for (; move != moves + count; move++) {
        if (!move->constant && operand_equals(move->from, source))
            move->from = in_register(scratch);
    }
    return scratch;
}

/* Constants go last, since they read nothing and may need the scratch register. */
void emitter_move_all(Emitter *emitter, Move *moves, uint32_t count)
{
    Register busy = NO_REGISTER;
    for (bool has_waiting = true; has_waiting;) {
        uint32_t before = count;
        has_waiting = false;
        for (uint32_t i = count; i-- > 0;) {
            if (moves[i].constant)
                continue;
            if (!operand_equals(moves[i].to, moves[i].from) && is_still_read(moves, count, &moves[i])) {
                has_waiting = true;
                continue;
            }
            if (busy == VECTOR_SCRATCH && moves[i].to.form != OPERAND_REGISTER &&
                moves[i].from.form != OPERAND_REGISTER)
                compilation_abandon(emitter->assembler->compilation, "vectors are exchanged in the frame");
            move_through(emitter, moves[i], busy == SCRATCH ? VECTOR_SCRATCH : scratch_for(moves[i].type));
            moves[i] = moves[--count];
        }
        if (has_waiting && count == before)
            busy = break_cycle(emitter, moves, count);
    }
    for (uint32_t i = 0; i < count; i++)
        emitter_move(emitter, moves[i]);
}
