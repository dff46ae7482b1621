/* object_intrinsics.c: expanders for classes, identity, cloning and arrays. */
#include "compiler/translate/translator.h"

constexpr float FREQUENT_COPY = 0.2F;

static bool require_non_null(Translator *translator, Call *call, Node *object)
{
    return intrinsic_require(translator, call, test_negate(translator_is_null(translator, object)));
}

/* Null if it is not known. */
static const ClassInfo *known_class_info(Translator *translator, const Node *object)
{
    ClassId class = translator_type_of(translator, object).class;
    return class.index ? oracle_class(translator->oracle, class) : nullptr;
}

static Node *class_of_mirror(Translator *translator, Node *mirror)
{
    if (node_is_constant(mirror) && mirror->constant) {
        ClassId class = oracle_object(translator->oracle, node_object(mirror))->mirrored;
        if (class.index)
            return graph_class(translator->graph, class);
    }
    if (mirror->op == IR_LOAD && mirror->inputs[0]->type == TYPE_INT)
        return mirror->inputs[0];
    return translate_class_field(translator, mirror, oracle_mirror_class_offset(translator->oracle),
                                 KIND_INT);
}

static Node *call_leaf(Translator *translator, Routine routine, Type type, Alias alias, uint32_t count,
                       Node *const *arguments)
{
    Node *call = node_create(translator->graph, IR_CALL_LEAF, type, count, arguments);
    call->constant = routine;
    call->alias = alias;
    return builder_add(&translator->builder, call);
}

/* ---- Classes ---- */

bool expand_get_class(Translator *translator, Call *call, uint32_t)
{
    Node *class = translate_class_of(translator, call->arguments[0]);
    Node *mirror = translate_class_field(translator, class, offsetof(ClassHead, mirror), KIND_REFERENCE);
    if (!node_is_constant(mirror)) {
        mirror->object = translate_declared_type(translator, call->method, RESULT_POSITION);
        mirror->object.is_non_null = true;
    }
    return intrinsic_return(translator, call, mirror);
}

bool expand_is_instance(Translator *translator, Call *call, uint32_t)
{
    translate_instance_test(translator, call->arguments[1], class_of_mirror(translator, call->arguments[0]),
                            call->outcomes);
    return true;
}

bool expand_is_assignable_from(Translator *translator, Call *call, uint32_t)
{
    if (!require_non_null(translator, call, call->arguments[1]))
        return true;
    Test test = { WHEN_SUBTYPE, class_of_mirror(translator, call->arguments[1]),
                  class_of_mirror(translator, call->arguments[0]) };
    return intrinsic_return(translator, call, build_test(&translator->builder, test));
}

bool expand_cast(Translator *translator, Call *call, uint32_t)
{
    Node *object = call->arguments[1];
    Node *class = class_of_mirror(translator, call->arguments[0]);
    ClassId known = translator_type_of(translator, object).class;
    if (class->op == IR_CLASS && known.index &&
        oracle_is_subtype(translator->oracle, known, node_class(class)))
        return intrinsic_return(translator, call, object);
    Block *is_null = translate_fork(translator, translator_is_null(translator, object), 0.1F);
    translate_add_outcome_at(translator, call->outcomes, is_null, graph_null(translator->graph));
    if (translator_is_live(translator))
        intrinsic_require(translator, call,
                          (Test){ WHEN_SUBTYPE, translate_class_of(translator, object), class });
    return intrinsic_return(translator, call, object);
}

/* The frames that Reflection.getCallerClass skips all belong to these packages. */
static bool may_be_intermediary(const char *name)
{
    static const char *const prefixes[] = { "java/lang/invoke/", "java/lang/reflect/",
                                            "jdk/internal/reflect/" };
    for (uint32_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

bool expand_caller_class(Translator *translator, Call *call, uint32_t)
{
    const Activation *caller = translator->activation->caller;
    if (!caller || !(translator->activation->info->annotations & ANNOTATION_CALLER_SENSITIVE) ||
        may_be_intermediary(oracle_class(translator->oracle, caller->info->holder)->name))
        return false;
    return intrinsic_return(translator, call,
                            graph_constant(translator->graph, TYPE_REFERENCE,
                                           oracle_mirror(translator->oracle, caller->info->holder).index));
}

bool expand_allocate_instance(Translator *translator, Call *call, uint32_t)
{
    if (!node_is_constant(call->arguments[1]) || !call->arguments[1]->constant)
        return false;
    ClassId class = oracle_object(translator->oracle, node_object(call->arguments[1]))->mirrored;
    if (!class.index)
        return false;
    const ClassInfo *info = oracle_class(translator->oracle, class);
    if (info->shape > SHAPE_WEAK_INSTANCE || !oracle_is_initialized(translator->oracle, class) ||
        info->has_finalizer || (info->access & (ACCESS_ABSTRACT | ACCESS_INTERFACE)))
        return false;
    return intrinsic_return(translator, call, translate_new_instance(translator, class));
}

/* ---- Identity ---- */

static Node *load_status(Translator *translator, Node *object)
{
    Node *status =
        access_create(translator, object, graph_int(translator->graph, 0), nullptr, KIND_INT, ALIAS_ANY);
    status->constant = offsetof(Object, status);
    status->flags = NODE_PINNED;
    return builder_add(&translator->builder, status);
}

bool expand_identity_hash(Translator *translator, Call *call, uint32_t)
{
    Builder *builder = &translator->builder;
    Node *object = call->arguments[0];
    Node *zero = graph_int(translator->graph, 0);
    translate_add_outcome_at(translator, call->outcomes,
                             translate_fork(translator, translator_is_null(translator, object), RARELY),
                             zero);
    if (!translator_is_live(translator))
        return true;
    Node *hash = build_with_constant(builder, IR_SHIFT_RIGHT_UNSIGNED, load_status(translator, object),
                                     STATUS_HASH_SHIFT);
    translate_add_outcome_at(translator, call->outcomes,
                             translate_fork(translator, (Test){ WHEN_NOT_EQUAL, hash, zero }, 0.99F), hash);
    return intrinsic_return(
        translator, call,
        call_leaf(translator, ROUTINE_ASSIGN_HASH, TYPE_INT, ALIAS_NONE, NODE_LIST(object)));
}

bool expand_refers_to(Translator *translator, Call *call, uint32_t)
{
    Node *load = access_create(translator, call->arguments[0], graph_int(translator->graph, 0), nullptr,
                               KIND_REFERENCE, ALIAS_ANY);
    load->constant = ORACLE_ASK(translator->oracle, Number, REFERENT_OFFSET, 0)->value;
    load->flags = NODE_PINNED;
    Test test = { WHEN_EQUAL, builder_add(&translator->builder, load), call->arguments[1] };
    return intrinsic_return(translator, call, build_test(&translator->builder, test));
}

/* ---- Copying ---- */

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

/* Without the barrier, so references may go only into an array that has just been made. */
static void copy_elements(Translator *translator, Copy copy, Kind kind)
{
    Builder *builder = &translator->builder;
    Node *size = build_with_constant(
        builder, IR_MULTIPLY, build_unary(builder, IR_ZERO_EXTEND, TYPE_LONG, copy.count), kind_size(kind));
    Node *to = element_address(translator, copy.target, copy.target_index, kind);
    Node *from = element_address(translator, copy.source, copy.source_index, kind);
    call_leaf(translator, ROUTINE_COPY_SPARINGLY, TYPE_VOID, alias_of_array(kind), NODE_LIST(to, from, size));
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
    return require_non_null(translator, call, object) &&
           intrinsic_require(translator, call,
                             (Test){ WHEN_EQUAL, translate_class_of(translator, object),
                                     graph_class(translator->graph, class) });
}

/* Goes on where the arrays differ in class, or the target needs the barrier. */
static void copy_plain_references(Translator *translator, Call *call, Copy copy)
{
    Graph *graph = translator->graph;
    if (!require_non_null(translator, call, copy.source) || !require_non_null(translator, call, copy.target))
        return;
    OutcomeVector others = {};
    Test differ = { WHEN_NOT_EQUAL, translate_class_of(translator, copy.source),
                    translate_class_of(translator, copy.target) };
    translate_add_outcome_at(translator, &others, translate_fork(translator, differ, 0.1F), nullptr);
    if (translator_is_live(translator)) {
        Node *status = load_status(translator, copy.target);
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
    Node *has_copied =
        call_leaf(translator, ROUTINE_TRY_ARRAY_COPY, TYPE_INT, alias, call->argument_count, call->arguments);
    intrinsic_require(translator, call,
                      (Test){ WHEN_NOT_EQUAL, has_copied, graph_int(translator->graph, 0) });
    return intrinsic_return(translator, call, nullptr);
}

/* ---- Arrays ---- */

bool expand_new_array(Translator *translator, Call *call, uint32_t)
{
    Graph *graph = translator->graph;
    Node *length = call->arguments[1];
    if (!require_non_null(translator, call, call->arguments[0]) ||
        !intrinsic_require(translator, call, (Test){ WHEN_GREATER_EQUAL, length, graph_int(graph, 0) }))
        return true;
    Node *component = class_of_mirror(translator, call->arguments[0]);
    ClassId known = component->op == IR_CLASS ? oracle_array_class(translator->oracle, node_class(component))
                                              : (ClassId){};
    if (known.index) {
        Kind element = oracle_class(translator->oracle, known)->element_kind;
        return intrinsic_return(translator, call,
                                translate_new_array(translator, graph_class(graph, known), element, length));
    }
    Node *class = access_create(translator, component, graph_int(graph, 0), nullptr, KIND_INT, ALIAS_ANY);
    class->constant = offsetof(ClassHead, array);
    class->flags = NODE_PINNED;
    builder_add(&translator->builder, class);
    Node *shape = translate_class_field(translator, component, offsetof(ClassHead, shape), KIND_BYTE);
    Block *is_primitive =
        translate_fork(translator, (Test){ WHEN_EQUAL, shape, graph_int(graph, SHAPE_PRIMITIVE) }, 0.01F);
    translate_add_outcome_at(translator, &call->slow_paths, is_primitive, nullptr);
    Block *is_missing = translate_fork(translator, (Test){ WHEN_EQUAL, class, graph_int(graph, 0) }, RARELY);
    translate_add_outcome_at(translator, &call->slow_paths, is_missing, nullptr);
    if (!translator_is_live(translator))
        return true;
    Node *array = translate_new_array(translator, class, KIND_REFERENCE, length);
    array->object.class = oracle_primitive_array_class(translator->oracle, KIND_REFERENCE);
    return intrinsic_return(translator, call, array);
}

bool expand_get_length(Translator *translator, Call *call, uint32_t)
{
    Node *array = call->arguments[0];
    if (!require_non_null(translator, call, array))
        return true;
    Node *shape = translate_class_field(translator, translate_class_of(translator, array),
                                        offsetof(ClassHead, shape), KIND_BYTE);
    if (!intrinsic_require(
            translator, call,
            (Test){ WHEN_GREATER_EQUAL, shape, graph_int(translator->graph, SHAPE_PRIMITIVE_ARRAY) }))
        return true;
    Node *length =
        access_create(translator, array, graph_int(translator->graph, 0), nullptr, KIND_INT, ALIAS_ANY);
    length->constant = offsetof(Array, length);
    length->flags = NODE_PINNED;
    return intrinsic_return(translator, call, builder_add(&translator->builder, length));
}

/* Its callers have checked the index. */
bool expand_utf16_access(Translator *translator, Call *call, uint32_t argument)
{
    if (!require_non_null(translator, call, call->arguments[0]))
        return true;
    Node *value = argument == IR_STORE ? call->arguments[2] : nullptr;
    Node *access =
        access_create_element(translator, call->arguments[0], call->arguments[1], value, KIND_CHAR);
    access->alias = alias_of_array(KIND_BYTE);
    access->flags = NODE_PINNED;
    builder_add(&translator->builder, access);
    return intrinsic_return(translator, call, value ? nullptr : access);
}
