/* copy_intrinsics.c: expanders for System.arraycopy and Object.clone. */
#include "compiler/translate/translator.h"

constexpr float FREQUENT_COPY = 0.2F;
constexpr uint64_t FEW_ELEMENTS = 6;

/* Null if it is not known. */
static const ClassInfo *known_class_info(Translator *translator, const Node *object)
{
    ClassId class = translator_type_of(translator, object).class;
    return class.index ? oracle_class(translator->oracle, class) : nullptr;
}

static Node *element_address(Translator *translator, Node *array, Node *index, Kind kind)
{
    Node *address = access_create_element(translator, array, index, nullptr, kind);
    address->op = IR_ADDRESS;
    address->type = TYPE_LONG;
    address->range = range_of_type(TYPE_LONG);
    return builder_add(&translator->builder, address);
}

typedef struct {
    Node *source;
    Node *source_index;
    Node *target;
    Node *target_index;
    Node *count;
} Copy;

static void copy_one_by_one(Translator *translator, Copy copy, Kind kind)
{
    Builder *builder = &translator->builder;
    Node *values[FEW_ELEMENTS] = {};
    kind = kind == KIND_BOOLEAN ? KIND_BYTE : kind;
    for (int64_t i = 0; i < copy.count->constant; i++) {
        Node *index = build_with_constant(builder, IR_ADD, copy.source_index, i);
        values[i] =
            builder_add(builder, access_create_element(translator, copy.source, index, nullptr, kind));
    }
    for (int64_t i = 0; i < copy.count->constant; i++) {
        Node *index = build_with_constant(builder, IR_ADD, copy.target_index, i);
        builder_add(builder, access_create_element(translator, copy.target, index, values[i], kind));
    }
}

/* Without the barrier, so references may go only into an array that has just been made. */
static void copy_elements(Translator *translator, Copy copy, Kind kind)
{
    Builder *builder = &translator->builder;
    if (node_is_constant(copy.count) && (uint64_t)copy.count->constant <= FEW_ELEMENTS) {
        copy_one_by_one(translator, copy, kind);
        return;
    }
    Node *size = build_with_constant(
        builder, IR_MULTIPLY, build_unary(builder, IR_ZERO_EXTEND, TYPE_LONG, copy.count), kind_size(kind));
    Node *to = element_address(translator, copy.target, copy.target_index, kind);
    Node *from = element_address(translator, copy.source, copy.source_index, kind);
    translate_leaf_call(translator, ROUTINE_COPY_SPARINGLY, TYPE_VOID, alias_of_array(kind),
                        NODE_LIST(to, from, size));
}

static Node *clone_instance(Translator *translator, Node *original, ClassId class)
{
    Builder *builder = &translator->builder;
    Node *copy = translate_new_instance(translator, class);
    for (uint32_t offset = sizeof(Object); offset < copy->constant; offset++) {
        const FieldInfo *field = ORACLE_ASK(translator->oracle, FieldInfo, FIELD_AT, class.index, offset);
        if (!field->is_resolved)
            continue;
        Node *value = builder_add(builder, access_create_field(translator, original, field, nullptr));
        builder_add(builder, access_create_field(translator, copy, field, value));
        offset += kind_size(field->kind) - 1;
    }
    return copy;
}

bool expand_clone(Translator *translator, Call *call, uint32_t)
{
    constexpr uint32_t INSTANCE_SIZE_LIMIT = 160;
    Node *original = call->arguments[0];
    ObjectType type = translator_type_of(translator, original);
    const ClassInfo *info = known_class_info(translator, original);
    if (info && info->shape >= SHAPE_PRIMITIVE_ARRAY) {
        Node *length = build_unary(&translator->builder, IR_LENGTH, TYPE_INT, original);
        Node *copy = translate_new_array(translator, translate_class_of(translator, original),
                                         info->element_kind, length);
        Node *zero = graph_int(translator->graph, 0);
        copy->object = (ObjectType){ type.class, type.is_exact, true };
        copy_elements(translator, (Copy){ original, zero, copy, zero, length }, info->element_kind);
        return intrinsic_return(translator, call, copy);
    }
    if (!info || info->instance_size > INSTANCE_SIZE_LIMIT ||
        !ORACLE_ASK(translator->oracle, Number, IS_PLAINLY_CLONEABLE, type.class.index)->value)
        return false;
    if (!type.is_exact &&
        oracle_sole_concrete_subtype(translator->oracle, type.class).index != type.class.index)
        return false;
    Test is_as_known = { WHEN_EQUAL, translate_class_of(translator, original),
                         graph_class(translator->graph, type.class) };
    return !intrinsic_require(translator, call, is_as_known) ||
           intrinsic_return(translator, call, clone_instance(translator, original, type.class));
}

static bool require_span(Translator *translator, Call *call, Node *array, Node *index, Node *count)
{
    if (!translator_is_live(translator))
        return false;
    Builder *builder = &translator->builder;
    Node *length = build_unary(builder, IR_LENGTH, TYPE_INT, array);
    return intrinsic_require(translator, call, (Test){ WHEN_BELOW_EQUAL, index, length }) &&
           intrinsic_require(
               translator, call,
               (Test){ WHEN_BELOW_EQUAL, count, build_binary(builder, IR_SUBTRACT, length, index) });
}

static void copy_if_in_range(Translator *translator, Call *call, Copy copy, Kind kind)
{
    if (require_span(translator, call, copy.source, copy.source_index, copy.count) &&
        require_span(translator, call, copy.target, copy.target_index, copy.count))
        copy_elements(translator, copy, kind);
    intrinsic_return(translator, call, nullptr);
}

static bool require_class(Translator *translator, Call *call, Node *object, ClassId class)
{
    return intrinsic_require_non_null(translator, call, object) &&
           intrinsic_require(translator, call,
                             (Test){ WHEN_EQUAL, translate_class_of(translator, object),
                                     graph_class(translator->graph, class) });
}

/* Goes on where the arrays differ in class, or the target needs the barrier. */
static void copy_plain_references(Translator *translator, Call *call, Copy copy)
{
    Graph *graph = translator->graph;
    if (!intrinsic_require_non_null(translator, call, copy.source) ||
        !intrinsic_require_non_null(translator, call, copy.target))
        return;
    OutcomeVector others = {};
    Test differ = { WHEN_NOT_EQUAL, translate_class_of(translator, copy.source),
                    translate_class_of(translator, copy.target) };
    translate_add_outcome_at(translator, &others, translate_fork(translator, differ, 0.1F), nullptr);
    if (translator_is_live(translator)) {
        Node *status = translate_status(translator, copy.target);
        Test is_old = { WHEN_NOT_EQUAL,
                        build_with_constant(&translator->builder, IR_AND, status, STATUS_UNLOGGED),
                        graph_int(graph, 0) };
        translate_add_outcome_at(translator, &others, translate_fork(translator, is_old, 0.1F), nullptr);
        copy_if_in_range(translator, call, copy, KIND_REFERENCE);
    }
    translate_join(translator, &others);
}

bool expand_array_copy(Translator *translator, Call *call, uint32_t)
{
    Copy copy = { call->arguments[0], call->arguments[1], call->arguments[2], call->arguments[3],
                  call->arguments[4] };
    const ClassInfo *info = known_class_info(translator, copy.source);
    if (!info || info->shape < SHAPE_PRIMITIVE_ARRAY)
        info = known_class_info(translator, copy.target);
    if (info && info->shape == SHAPE_PRIMITIVE_ARRAY) {
        ClassId class = oracle_primitive_array_class(translator->oracle, info->element_kind);
        if (require_class(translator, call, copy.source, class) &&
            require_class(translator, call, copy.target, class))
            copy_if_in_range(translator, call, copy, info->element_kind);
        return true;
    }
    Alias alias = info && info->shape == SHAPE_REFERENCE_ARRAY ? alias_of_array(KIND_REFERENCE) : ALIAS_ANY;
    if (alias != ALIAS_ANY && translator->builder.block->frequency > FREQUENT_COPY)
        copy_plain_references(translator, call, copy);
    if (!translator_is_live(translator))
        return true;
    Node *has_copied = translate_leaf_call(translator, ROUTINE_TRY_ARRAY_COPY, TYPE_INT, alias,
                                           call->argument_count, call->arguments);
    intrinsic_require(translator, call,
                      (Test){ WHEN_NOT_EQUAL, has_copied, graph_int(translator->graph, 0) });
    return intrinsic_return(translator, call, nullptr);
}
