/* emit_memory.c: loads, stores, atomic updates and fences. */
#include "compiler/backend/emitter.h"

static bool has_barrier(const Node *access)
{
    return (access->flags & NODE_BARRIER) && !node_equals(access->inputs[0], 0);
}

/* Returns the address to write to. The barrier's test is the null check, if there is one. */
static Operand prepare_write(Emitter *emitter, const Node *access)
{
    Operand slot = emitter_address(emitter, access);
    emitter_check_null(emitter, access);
    if (!has_barrier(access))
        return slot;
    const Node *base = access->inputs[0];
    ClassId holder = machine_statics_of(emitter->machine, base);
    Register object = emitter_register(emitter, base);
    SlowPath *path = emitter_slow_path(emitter, ROUTINE_LOG_STORE);
    path->slot = slot;
    path->arguments[0].from = in_register(object);
    sequence_write_barrier(
        emitter->assembler,
        holder.index ? at_relocated(RELOCATION_STATICS, holder.index, 0) : at_object(object, 0), path->entry);
    label_bind(emitter->assembler, path->resume);
    return slot;
}

static void emit_store_node(Emitter *emitter, const Node *store)
{
    const Node *value = store->inputs[2];
    Operand slot = prepare_write(emitter, store);
    Register source = emitter_register(emitter, value);
    if (value->type == TYPE_VECTOR)
        emit_vector_access(emitter, store, source, slot);
    else if (source == NO_REGISTER && kind_size(store->kind) >= WIDTH_32)
        emitter_move(emitter, emitter_move_of(emitter, slot, value));
    else if (source == NO_REGISTER)
        emit_store_immediate(emitter->assembler, (Width)kind_size(store->kind), slot,
                             (int32_t)value->constant);
    else
        emit_store(emitter->assembler, store->kind, slot, source);
}

static void emit_atomic(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Width width = width_of(node->kind);
    Register value = emitter_register(emitter, node->inputs[2]);
    Operand slot = prepare_write(emitter, node);
    if (node->op == IR_EXCHANGE || node->op == IR_FETCH_AND_ADD) {
        emit_copy(assembler, width, result, value);
        emit_binary(assembler, node->op == IR_EXCHANGE ? X86_EXCHANGE : X86_EXCHANGE_ADD, width, result,
                    slot);
        return;
    }
    emitter_load(emitter, RAX, node->inputs[3]);
    emit_binary(assembler, X86_COMPARE_EXCHANGE, width, value, slot);
    if (node->op == IR_COMPARE_AND_SET)
        emit_set_if(assembler, IF_EQUAL, result);
    else
        emit_copy(assembler, width, result, RAX);
}

static void emit_fence_node(Assembler *assembler, Fence fence)
{
    static const uint8_t pause[] = { 0xf3, 0x90 };
    if (fence == FENCE_FULL)
        emit_fence(assembler);
    else if (fence == FENCE_SPIN_WAIT)
        emit_bytes(assembler, pause, sizeof pause);
}

static void emit_load_node(Emitter *emitter, const Node *node, Register result)
{
    Operand address = emitter_address(emitter, node);
    emitter_check_null(emitter, node);
    if (node->type == TYPE_VECTOR)
        emit_vector_access(emitter, node, result, address);
    else
        emit_load(emitter->assembler, node->op == IR_LOAD ? node->kind : KIND_INT, result, address);
}

void emit_memory_node(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    switch (node->op) {
    case IR_STORE:
        emit_store_node(emitter, node);
        break;
    case IR_COMPARE_AND_SET ... IR_FETCH_AND_ADD:
        emit_atomic(emitter, node, result);
        break;
    case IR_LOAD_MASKED ... IR_STORE_MASKED:
        emit_masked_access(emitter, node, result);
        break;
    case IR_ADDRESS:
        emit_load_address(assembler, WIDTH_64, result, emitter_address(emitter, node));
        break;
    case IR_DECODE:
        emit_copy(assembler, WIDTH_32, result, emitter_register(emitter, node->inputs[0]));
        emit_shift_immediate(assembler, SHIFT_LEFT, WIDTH_64, in_register(result), REFERENCE_SHIFT);
        break;
    case IR_FENCE:
        emit_fence_node(assembler, (Fence)node->constant);
        break;
    case IR_KEEP:
        break;
    case IR_END_VECTORS:
        emit_zero_upper_lanes(assembler);
        break;
    default:
        emit_load_node(emitter, node, result);
    }
}
