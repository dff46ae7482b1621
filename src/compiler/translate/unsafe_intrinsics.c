/*
 * unsafe_intrinsics.c: expanders for Unsafe. The arguments are the Unsafe itself, a base, an offset and any
 * values. A null base needs no test, since it stands for address zero.
 */
#include "compiler/translate/translator.h"

/* The alias class of memory outside the heap. */
constexpr Alias ALIAS_NATIVE = KIND_VOID;

static void add_landmark(Translator *translator, Node *access)
{
    Graph *graph = translator->graph;
    if (access->kind == KIND_REFERENCE || translator_type_of(translator, access->inputs[0]).is_non_null)
        return;
    access->landmark = graph->landmarks.count + 1;
    for (const Activation *activation = translator->activation; activation; activation = activation->caller)
        VECTOR_PUSH(graph->arena, &graph->landmarks,
                    { !activation->caller, activation->method.index, (uint16_t)activation->bci });
}

Alias translate_raw_alias(Translator *translator, const Node *base)
{
    ObjectType type = translator_type_of(translator, base);
    const ClassInfo *info =
        type.class.index && type.is_non_null ? oracle_class(translator->oracle, type.class) : nullptr;
    if (info && info->shape >= SHAPE_PRIMITIVE_ARRAY)
        return alias_of_array(info->element_kind);
    return node_equals(base, 0) ? ALIAS_NATIVE : ALIAS_ANY;
}

Node *access_create_raw(Translator *translator, Node *base, Node *offset, Node *value, Kind kind)
{
    Node *access =
        access_create(translator, base, offset, value, kind, translate_raw_alias(translator, base));
    access->flags |= NODE_PINNED;
    add_landmark(translator, access);
    return access;
}

/* An access that is seen to be of an ordinary field becomes one. */
static Node *create_unsafe_access(Translator *translator, const Call *call, Kind kind, Node *value)
{
    Node *base = call->arguments[1];
    Node *offset = call->arguments[2];
    ObjectType type = translator_type_of(translator, base);
    const ClassInfo *info =
        type.class.index && type.is_non_null ? oracle_class(translator->oracle, type.class) : nullptr;
    if (info && info->shape == SHAPE_INSTANCE && node_is_constant(offset) &&
        (uint64_t)offset->constant < info->instance_size) {
        FieldInfo field = *ORACLE_ASK(translator->oracle, FieldInfo, FIELD_AT, type.class.index,
                                      (uint32_t)offset->constant);
        field.is_volatile = false;
        if (field.is_resolved && field.kind == kind)
            return access_create_field(translator, base, &field, value);
    }
    return access_create_raw(translator, base, offset, value, kind);
}

static bool get(Translator *translator, Call *call, Kind kind, NodeFlags flags)
{
    Node *load = create_unsafe_access(translator, call, kind, nullptr);
    bool may_be_any_byte = kind == KIND_BOOLEAN && (load->flags & NODE_PINNED);
    if (may_be_any_byte)
        load->kind = KIND_BYTE;
    load->flags |= flags;
    Node *value = builder_add(&translator->builder, load);
    if (may_be_any_byte)
        value = build_test(&translator->builder,
                           (Test){ WHEN_NOT_EQUAL, value, graph_int(translator->graph, 0) });
    return intrinsic_return(translator, call, value);
}

bool expand_unsafe_get(Translator *translator, Call *call, uint32_t argument)
{
    return get(translator, call, (Kind)argument, NODE_PLAIN);
}

bool expand_unsafe_get_volatile(Translator *translator, Call *call, uint32_t argument)
{
    return get(translator, call, (Kind)argument, NODE_ACQUIRES);
}

static void put(Translator *translator, const Call *call, Kind kind)
{
    Node *value = kind == KIND_BOOLEAN ? build_narrow(&translator->builder, call->arguments[3], kind)
                                       : call->arguments[3];
    translate_checkpoint(translator, 1, &value);
    builder_add(&translator->builder, create_unsafe_access(translator, call, kind, value));
}

bool expand_unsafe_put(Translator *translator, Call *call, uint32_t argument)
{
    put(translator, call, (Kind)argument);
    return intrinsic_return(translator, call, nullptr);
}

/* No pass moves a store, and the processor keeps their order. */
bool expand_unsafe_put_release(Translator *translator, Call *call, uint32_t argument)
{
    put(translator, call, (Kind)argument);
    return expand_fence(translator, call, FENCE_COMPILER);
}

bool expand_unsafe_put_volatile(Translator *translator, Call *call, uint32_t argument)
{
    put(translator, call, (Kind)argument);
    return expand_fence(translator, call, FENCE_FULL);
}

bool expand_unsafe_atomic(Translator *translator, Call *call, uint32_t argument)
{
    Node *const *arguments = call->arguments;
    Operation op = (Operation)argument;
    Type type = type_of_kind(call->result);
    Node *node =
        call->argument_count == 5
            ? NODE(translator->graph, op, type, arguments[1], arguments[2], arguments[4], arguments[3])
            : NODE(translator->graph, op, type, arguments[1], arguments[2], arguments[3]);
    node->kind = kind_of_type(arguments[3]->type);
    node->alias = ALIAS_ANY;
    node->flags = node->kind == KIND_REFERENCE ? NODE_BARRIER : NODE_PLAIN;
    add_landmark(translator, node);
    translate_checkpoint(translator, node->input_count, node->inputs);
    return intrinsic_return(translator, call, builder_add(&translator->builder, node));
}
