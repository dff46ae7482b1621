/* emit_objects.c: allocation and monitors. */
#include "compiler/backend/emitter.h"
#include "compiler/optimizer_answers.h"

static void emit_new_instance(Emitter *emitter, const Node *class, uint32_t size, Register result)
{
    SlowPath *path = emitter_slow_path(emitter, ROUTINE_NEW_INSTANCE);
    slow_path_add_argument(emitter, path, class);
    sequence_new_instance(emitter->assembler, result, node_class(class), size, SCRATCH, path->entry);
    label_bind(emitter->assembler, path->resume);
}

static void emit_new_array(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    const Node *class = node->inputs[0];
    const Node *length = node->inputs[1];
    SlowPath *path = emitter_slow_path(emitter, ROUTINE_NEW_ARRAY);
    slow_path_add_argument(emitter, path, class);
    slow_path_add_argument(emitter, path, length);
    if (class->op != IR_CLASS)
        sequence_new_array_of_any_class(assembler, result, emitter_register(emitter, class), node->kind,
                                        emitter_register(emitter, length), SCRATCH, path->entry);
    else if (emitter_register(emitter, length) == NO_REGISTER)
        sequence_new_fixed_array(assembler, result, node_class(class), node->kind, (int32_t)length->constant,
                                 SCRATCH, path->entry);
    else
        sequence_new_array(assembler, result, node_class(class), node->kind,
                           emitter_register(emitter, length), SCRATCH, path->entry);
    label_bind(assembler, path->resume);
}

static void emit_box(Emitter *emitter, const Node *node, Register result)
{
    Assembler *assembler = emitter->assembler;
    Oracle *oracle = emitter->machine->graph->oracle;
    Width width = width_of(node->kind);
    Register value = emitter_register(emitter, node->inputs[1]);
    Label allocate = label_new(assembler);
    Label done = label_new(assembler);
    emit_load_address(assembler, width, SCRATCH, at(value, -LOWEST_CACHED_BOX));
    emit_alu_immediate(assembler, ALU_COMPARE, width, in_register(SCRATCH),
                       oracle_object(oracle, node_object(node->inputs[2]))->array_length);
    emit_short_jump_if(assembler, IF_ABOVE_OR_EQUAL, allocate);
    emitter_load(emitter, result, node->inputs[2]);
    emit_load_address(assembler, WIDTH_64, SCRATCH, at_indexed(SCRATCH, result, 1, 0));
    emit_move(assembler, WIDTH_32, result,
              at_indexed(NO_REGISTER, SCRATCH, 2, (int32_t)array_base_offset(KIND_REFERENCE)));
    emit_short_jump_if(assembler, ALWAYS, done);

    label_bind(assembler, allocate);
    emit_new_instance(emitter, node->inputs[0],
                      oracle_class(oracle, node_class(node->inputs[0]))->instance_size, result);
    emit_store(assembler, node->kind, at_object(result, (int32_t)node->constant), value);
    label_bind(assembler, done);
}

static void emit_monitor(Emitter *emitter, const Node *node)
{
    const Register *temporaries = emitter->instruction->temporaries;
    bool leaves_method = node->op == IR_UNLOCK && node->constant == LOCK_METHOD;
    Register object = leaves_method ? NO_REGISTER : emitter_register(emitter, node->inputs[0]);
    SlowPath *path = emitter_slow_path(emitter, node->op == IR_LOCK ? ROUTINE_MONITOR_ENTER
                                                : leaves_method     ? ROUTINE_UNLOCK_METHOD
                                                                    : ROUTINE_MONITOR_EXIT);
    if (!leaves_method)
        slow_path_add_argument(emitter, path, node->inputs[0]);
    if (node->op == IR_LOCK) {
        path->arguments[path->argument_count++] =
            (Move){ .to = at_runtime_argument(1),
                    .constant = graph_int(emitter->machine->graph, (int32_t)node->constant) };
        sequence_monitor_enter(emitter->assembler, object, (LockFlags)node->constant, temporaries[0],
                               temporaries[1], path->entry);
    } else {
        sequence_monitor_exit(emitter->assembler, object, temporaries[0], temporaries[1], path->entry);
    }
    label_bind(emitter->assembler, path->resume);
}

void emit_object_node(Emitter *emitter, const Node *node, Register result)
{
    if (node->op == IR_NEW)
        emit_new_instance(emitter, node->inputs[0], (uint32_t)node->constant, result);
    else if (node->op == IR_NEW_ARRAY)
        emit_new_array(emitter, node, result);
    else if (node->op == IR_BOX)
        emit_box(emitter, node, result);
    else
        emit_monitor(emitter, node);
}
