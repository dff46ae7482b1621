/* object_intrinsics.c: expanders for classes, identity and arrays. */
#include "compiler/translate/translator.h"

bool intrinsic_require_non_null(Translator *translator, Call *call, Node *object)
{
    return intrinsic_require(translator, call, test_negate(translator_is_null(translator, object)));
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

Node *translate_leaf_call(Translator *translator, Routine routine, Type type, Alias alias, uint32_t count,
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
    if (!intrinsic_require_non_null(translator, call, call->arguments[1]))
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

Node *translate_status(Translator *translator, Node *object)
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
    Node *hash = build_with_constant(builder, IR_SHIFT_RIGHT_UNSIGNED, translate_status(translator, object),
                                     STATUS_HASH_SHIFT);
    translate_add_outcome_at(translator, call->outcomes,
                             translate_fork(translator, (Test){ WHEN_NOT_EQUAL, hash, zero }, 0.99F), hash);
    return intrinsic_return(
        translator, call,
        translate_leaf_call(translator, ROUTINE_ASSIGN_HASH, TYPE_INT, ALIAS_NONE, NODE_LIST(object)));
}

static Node *load_referent(Translator *translator, Node *reference)
{
    Node *load = access_create(translator, reference, graph_int(translator->graph, 0), nullptr,
                               KIND_REFERENCE, ALIAS_ANY);
    load->constant = ORACLE_ASK(translator->oracle, Number, REFERENT_OFFSET, 0)->value;
    load->flags = NODE_PINNED;
    return builder_add(&translator->builder, load);
}

bool expand_referent(Translator *translator, Call *call, uint32_t)
{
    return intrinsic_return(translator, call, load_referent(translator, call->arguments[0]));
}

bool expand_refers_to(Translator *translator, Call *call, uint32_t)
{
    Test test = { WHEN_EQUAL, load_referent(translator, call->arguments[0]), call->arguments[1] };
    return intrinsic_return(translator, call, build_test(&translator->builder, test));
}

/* ---- Arrays ---- */

bool expand_new_array(Translator *translator, Call *call, uint32_t)
{
    Graph *graph = translator->graph;
    Node *length = call->arguments[1];
    if (!intrinsic_require_non_null(translator, call, call->arguments[0]) ||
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
    if (!intrinsic_require_non_null(translator, call, array))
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
    if (!intrinsic_require_non_null(translator, call, call->arguments[0]))
        return true;
    Node *value = argument == IR_STORE ? call->arguments[2] : nullptr;
    Node *access =
        access_create_element(translator, call->arguments[0], call->arguments[1], value, KIND_CHAR);
    access->alias = alias_of_array(KIND_BYTE);
    access->flags = NODE_PINNED;
    builder_add(&translator->builder, access);
    return intrinsic_return(translator, call, value ? nullptr : access);
}
