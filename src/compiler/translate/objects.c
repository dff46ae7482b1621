/* objects.c: fields, arrays, allocation and monitors. */
#include "compiler/translate/translator.h"

Node *access_create(Translator *translator, Node *base, Node *index, Node *value, Kind kind, Alias alias)
{
    Graph *graph = translator->graph;
    Node *access = value ? NODE(graph, IR_STORE, TYPE_VOID, base, index, value)
                         : NODE(graph, IR_LOAD, type_of_kind(kind), base, index);
    access->kind = kind;
    access->alias = alias;
    if (value && kind == KIND_REFERENCE)
        access->flags = NODE_BARRIER;
    return access;
}

Node *access_create_field(Translator *translator, Node *object, const FieldInfo *field, Node *value)
{
    Node *access = access_create(translator, object, graph_int(translator->graph, 0), value, field->kind,
                                 alias_of_field(field->holder, field->offset));
    access->constant = field->offset;
    if (field->kind == KIND_INT && !field->is_final &&
        strcmp(oracle_class(translator->oracle, field->holder)->name,
               "jdk/internal/foreign/MemorySessionImpl") == 0) {
        access->alias = ALIAS_SESSION;
        translator->graph->reads_session = true;
    }
    if (field->is_volatile)
        access->flags |= value ? NODE_PINNED : NODE_ACQUIRES;
    else if (field->is_weak)
        access->flags |= NODE_PINNED;
    else if (field->is_constant && field->is_final && !field->is_static && !value)
        access->flags |= NODE_IMMUTABLE;
    if (access->type == TYPE_REFERENCE)
        access->object = object_type_declared(translator->graph, field->type);
    return access;
}

Node *access_create_element(Translator *translator, Node *array, Node *index, Node *value, Kind kind)
{
    Node *access = access_create(translator, array, index, value, kind, alias_of_array(kind));
    access->constant = array_base_offset(kind);
    access->shift = (uint8_t)__builtin_ctz(kind_size(kind));
    return access;
}

void translate_fence(Translator *translator, Fence fence)
{
    Node *node = node_create(translator->graph, IR_FENCE, TYPE_VOID, 0, nullptr);
    node->constant = fence;
    builder_add(&translator->builder, node);
}

/* A static method runs only where its class may be used. */
static bool is_known_initialized(const Translator *translator, ClassId class)
{
    for (const Activation *activation = translator->activation; activation; activation = activation->caller) {
        if (activation->info->holder.index == class.index && (activation->info->access & ACCESS_STATIC))
            return true;
    }
    return false;
}

bool translate_initialization_check(Translator *translator, ClassId class)
{
    if (oracle_is_initialized(translator->oracle, class) || is_known_initialized(translator, class))
        return true;
    if (!translator_has_trapped(translator, TRAP_UNINITIALIZED)) {
        translate_trap(translator, TRAP_UNINITIALIZED);
        return false;
    }
    Graph *graph = translator->graph;
    Node *state = access_create(translator, graph_class(graph, class), graph_int(graph, 0), nullptr,
                                KIND_BYTE, ALIAS_ANY);
    state->constant = offsetof(ClassHead, state);
    state->flags = NODE_ACQUIRES;
    Test is_ready = { WHEN_EQUAL, builder_add(&translator->builder, state),
                      graph_int(graph, CLASS_INITIALIZED) };
    OutcomeVector outcomes = {};
    translate_add_outcome_at(translator, &outcomes, translate_fork(translator, is_ready, 0.9F), nullptr);
    translate_routine(translator, ROUTINE_INITIALIZE_CLASS, KIND_VOID, NODE_LIST(graph_class(graph, class)));
    translate_add_outcome(translator, &outcomes, nullptr);
    translate_join(translator, &outcomes);
    return translator_is_live(translator);
}

/* ---- Fields ---- */

static Node *stable_constant(Translator *translator, Constant constant, uint32_t depth)
{
    Node *node = graph_constant(translator->graph, type_of_kind(constant.kind), constant.bits);
    if (constant.kind == KIND_REFERENCE && constant.bits && depth > node->stable_depth)
        node->stable_depth = depth;
    return node;
}

/* The declared type decides: an array that is held as a mere Object is the program's to change. */
static uint32_t stable_depth_of(Translator *translator, const FieldInfo *field)
{
    if (!field->is_stable || !field->type.index)
        return 0;
    return (uint32_t)strspn(oracle_class(translator->oracle, field->type)->name, "[");
}

static Node *fold_call_site_target(Translator *translator, const Node *object, const FieldInfo *field)
{
    ObjectId target = { ORACLE_ASK(translator->oracle, Number, CALL_SITE_TARGET, node_object(object).index,
                                   field->offset)
                            ->value };
    if (!target.index || !translator->graph->speculates)
        return nullptr;
    VECTOR_PUSH(
        translator->arena, &translator->graph->compilation->code.assumptions,
        (Assumption){ .kind = ASSUME_CALL_SITE_TARGET, .object = node_object(object), .value = target });
    return graph_constant(translator->graph, TYPE_REFERENCE, target.index);
}

static Node *fold_field(Translator *translator, const Node *object, const FieldInfo *field)
{
    if (!node_is_constant(object))
        return nullptr;
    if (!field->is_static && !oracle_is_subtype(translator->oracle, object->object.class, field->holder))
        return nullptr;
    if (field->is_constant) {
        Constant value = oracle_field_value(translator->oracle, translator->activation->method,
                                            translator_index(translator),
                                            field->is_static ? (ObjectId){} : node_object(object));
        if (value.kind != KIND_VOID)
            return stable_constant(translator, value, stable_depth_of(translator, field));
    }
    return field->kind == KIND_REFERENCE && !field->is_static
               ? fold_call_site_target(translator, object, field)
               : nullptr;
}

void translate_field(Translator *translator, Opcode opcode)
{
    Builder *builder = &translator->builder;
    const FieldInfo *field =
        oracle_field(translator->oracle, translator->activation->method, translator_index(translator));
    if (!field->is_resolved || field->is_static != (opcode <= OP_PUTSTATIC)) {
        translate_trap(translator, TRAP_UNRESOLVED);
        return;
    }
    Node *value = opcode == OP_PUTSTATIC || opcode == OP_PUTFIELD ? operand_pop(translator) : nullptr;
    Node *object = field->is_static ? graph_constant(translator->graph, TYPE_REFERENCE,
                                                     oracle_mirror(translator->oracle, field->holder).index)
                                    : operand_pop(translator);
    if (field->is_static ? !translate_initialization_check(translator, field->holder)
                         : !translate_null_check(translator, object))
        return;
    if (!value) {
        Node *constant = fold_field(translator, object, field);
        operand_push(translator, constant ? constant
                                          : builder_add(builder, access_create_field(translator, object,
                                                                                     field, nullptr)));
        return;
    }
    if (field->kind == KIND_BOOLEAN)
        value = build_narrow(builder, value, KIND_BOOLEAN);
    translate_checkpoint(translator, 1, &value);
    builder_add(builder, access_create_field(translator, object, field, value));
    if (field->is_volatile)
        translate_fence(translator, FENCE_FULL);
}

/* ---- Arrays ---- */

static bool check_element(Translator *translator, Node *array, Node *index)
{
    if (!translate_null_check(translator, array))
        return false;
    Node *length = build_unary(&translator->builder, IR_LENGTH, TYPE_INT, array);
    return translate_check(translator, (Test){ WHEN_BELOW, index, length }, TRAP_RANGE_CHECK,
                           ROUTINE_THROW_INDEX, NODE_LIST(index, length));
}

static Node *fold_element(Translator *translator, const Node *array, const Node *index, Kind kind)
{
    if (!node_is_constant(array) || array->stable_depth == 0 || !node_is_constant(index))
        return nullptr;
    Constant value = *ORACLE_ASK(translator->oracle, Constant, ELEMENT_VALUE, node_object(array).index,
                                 (uint32_t)index->constant);
    return value.kind == kind_on_stack(kind) && value.bits
               ? stable_constant(translator, value, array->stable_depth - 1)
               : nullptr;
}

static ObjectType element_type(Translator *translator, const Node *array)
{
    ClassId class = translator_type_of(translator, array).class;
    if (!class.index)
        return (ObjectType){};
    return object_type_declared(translator->graph, oracle_class(translator->oracle, class)->component);
}

void translate_array_load(Translator *translator, Kind kind)
{
    Node *index = operand_pop(translator);
    Node *array = operand_pop(translator);
    if (!check_element(translator, array, index))
        return;
    Node *constant = fold_element(translator, array, index, kind);
    if (constant) {
        operand_push(translator, constant);
        return;
    }
    Node *load = access_create_element(translator, array, index, nullptr, kind);
    if (kind == KIND_REFERENCE)
        load->object = element_type(translator, array);
    operand_push(translator, builder_add(&translator->builder, load));
}

/* bastore serves boolean arrays too, which keep only the lowest bit. */
static Node *mask_for_byte_array(Translator *translator, Node *array, Node *value)
{
    if (value->range.low >= 0 && value->range.high <= 1)
        return value;
    Node *booleans =
        graph_class(translator->graph, oracle_primitive_array_class(translator->oracle, KIND_BOOLEAN));
    Test holds_booleans = { WHEN_EQUAL, translate_class_of(translator, array), booleans };
    Node *mask = build_select(&translator->builder, holds_booleans, graph_int(translator->graph, 1),
                              graph_int(translator->graph, -1));
    return build_binary(&translator->builder, IR_AND, value, mask);
}

void translate_array_store(Translator *translator, Kind kind)
{
    Node *value = operand_pop(translator);
    Node *index = operand_pop(translator);
    Node *array = operand_pop(translator);
    if (!check_element(translator, array, index) ||
        (kind == KIND_REFERENCE && !translate_store_check(translator, array, value)))
        return;
    if (kind == KIND_BYTE)
        value = mask_for_byte_array(translator, array, value);
    translate_checkpoint(translator, 1, &value);
    builder_add(&translator->builder, access_create_element(translator, array, index, value, kind));
}

/* ---- Allocation. A frame that is deoptimized meanwhile drops the object, and allocates again. ---- */

Node *translate_new_instance(Translator *translator, ClassId class)
{
    Node *node = NODE(translator->graph, IR_NEW, TYPE_REFERENCE, graph_class(translator->graph, class));
    node->constant = oracle_class(translator->oracle, class)->instance_size;
    node->state = translate_state_before(translator);
    return builder_add(&translator->builder, node);
}

Node *translate_new_array(Translator *translator, Node *class, Kind element, Node *length)
{
    Node *node = NODE(translator->graph, IR_NEW_ARRAY, TYPE_REFERENCE, class, length);
    node->kind = element;
    node->state = translate_state_before(translator);
    return builder_add(&translator->builder, node);
}

static void push_allocated_by_routine(Translator *translator, Routine routine, uint32_t count,
                                      Node *const *arguments)
{
    Node *object = translate_routine(translator, routine, KIND_REFERENCE, count, arguments);
    object->object = (ObjectType){ node_class(arguments[0]), true, true };
    operand_push(translator, object);
}

static void allocate_instance(Translator *translator, ClassId class)
{
    const ClassInfo *info = oracle_class(translator->oracle, class);
    if (info->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE))
        translate_trap(translator, TRAP_UNRESOLVED);
    else if (info->has_finalizer)
        push_allocated_by_routine(translator, ROUTINE_NEW_INSTANCE,
                                  NODE_LIST(graph_class(translator->graph, class)));
    else if (translate_initialization_check(translator, class))
        operand_push(translator, translate_new_instance(translator, class));
}

static void allocate_array(Translator *translator, ClassId class)
{
    Node *length = operand_pop(translator);
    Node *class_node = graph_class(translator->graph, class);
    Test is_valid = { WHEN_GREATER_EQUAL, length, graph_int(translator->graph, 0) };
    if (translate_check(translator, is_valid, TRAP_RANGE_CHECK, ROUTINE_NEW_ARRAY,
                        NODE_LIST(class_node, length)))
        operand_push(translator,
                     translate_new_array(translator, class_node,
                                         oracle_class(translator->oracle, class)->element_kind, length));
}

/* A deoptimization on the way starts the whole instruction again. Filling the buffer serves as a poll. */
static Node *allocate_nested(Translator *translator, ClassId class, Node *const *lengths, uint32_t count)
{
    constexpr float ROW_PROBABILITY = 0.8F;
    Graph *graph = translator->graph;
    Builder *builder = &translator->builder;
    const ClassInfo *info = oracle_class(translator->oracle, class);
    Node *array = translate_new_array(translator, graph_class(graph, class), info->element_kind, lengths[0]);
    if (count == 1)
        return array;
    Block *header = block_create(graph);
    header->frequency = builder->block->frequency;
    block_jump(graph, builder_leave(builder), header);
    builder_enter_loop(builder, header, 0, true);
    Node *index = block_add_phi(graph, header, TYPE_INT, 2);
    index->inputs[0] = graph_int(graph, 0);
    index->input_count = 1;
    Block *done =
        translate_fork(translator, (Test){ WHEN_GREATER_EQUAL, index, lengths[0] }, 1 - ROW_PROBABILITY);
    if (translator_is_live(translator)) {
        Node *row = allocate_nested(translator, info->component, lengths + 1, count - 1);
        builder_add(builder, access_create_element(translator, array, index, row, KIND_REFERENCE));
        index->inputs[index->input_count++] = build_with_constant(builder, IR_ADD, index, 1);
        block_jump(graph, builder_leave(builder), header);
    }
    translate_resume(translator, done);
    return array;
}

static void allocate_dimensions(Translator *translator, ClassId class, uint32_t dimensions)
{
    constexpr uint32_t INLINE_DIMENSIONS = 3;
    Node **arguments = ARENA_ARRAY(translator->arena, Node *, dimensions + 2);
    arguments[0] = graph_class(translator->graph, class);
    arguments[1] = graph_int(translator->graph, (int32_t)dimensions);
    for (uint32_t i = dimensions; i-- > 0;)
        arguments[2 + i] = operand_pop(translator);
    if (dimensions > INLINE_DIMENSIONS || !translator_may_speculate(translator, TRAP_RANGE_CHECK)) {
        push_allocated_by_routine(translator, ROUTINE_NEW_MULTI_ARRAY, dimensions + 2, arguments);
        return;
    }
    for (uint32_t i = 0; i < dimensions; i++)
        translate_guard(translator,
                        (Test){ WHEN_GREATER_EQUAL, arguments[2 + i], graph_int(translator->graph, 0) },
                        TRAP_RANGE_CHECK);
    if (translator_is_live(translator))
        operand_push(translator, allocate_nested(translator, class, arguments + 2, dimensions));
}

void translate_allocation(Translator *translator, Opcode opcode)
{
    Oracle *oracle = translator->oracle;
    const uint8_t *at = translator->activation->code->bytes + translator->activation->bci;
    ClassId class = opcode == OP_NEWARRAY
                        ? oracle_primitive_array_class(oracle, kind_of_newarray_operand(at[1]))
                        : oracle_class_reference(oracle, translator->activation->method, read_u2(at + 1));
    if (opcode == OP_ANEWARRAY && class.index)
        class = oracle_array_class(oracle, class);
    if (!class.index)
        translate_trap(translator, TRAP_UNRESOLVED);
    else if (opcode == OP_NEW)
        allocate_instance(translator, class);
    else if (opcode == OP_MULTIANEWARRAY)
        allocate_dimensions(translator, class, at[3]);
    else
        allocate_array(translator, class);
}

void translate_monitor(Translator *translator, Operation op)
{
    Node *object = operand_pop(translator);
    if (!translate_null_check(translator, object))
        return;
    Node *node = NODE(translator->graph, op, TYPE_VOID, object);
    node->state = translate_state(translator, translator->activation->top, RESUME_AFTER_ROUTINE);
    builder_add(&translator->builder, node);
}
