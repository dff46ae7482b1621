/* type_checks.c: checkcast, instanceof, and the checks in aastore and invokeinterface. */
#include "compiler/translate/translator.h"

constexpr float NULL_PROBABILITY = 0.2F;

Node *translate_class_of(Translator *translator, Node *object)
{
    return build_unary(&translator->builder, IR_CLASS_OF, TYPE_INT, object);
}

Node *translate_class_field(Translator *translator, Node *class, uint32_t offset, Kind kind)
{
    Node *load = access_create(translator, class, graph_int(translator->graph, 0), nullptr, kind, ALIAS_NONE);
    load->constant = offset;
    return builder_add(&translator->builder, load);
}

static bool is_known_instance(Translator *translator, const Node *object, const Node *class)
{
    if (node_equals(object, 0))
        return true;
    if (class->op != IR_CLASS)
        return false;
    const ClassInfo *info = oracle_class(translator->oracle, node_class(class));
    ClassId known = translator_type_of(translator, object).class;
    return (info->shape == SHAPE_INSTANCE && !info->super.index) ||
           (known.index && oracle_is_subtype(translator->oracle, known, node_class(class)));
}

/* A lambda form's profile mixes up all the handles that share it. */
static const TypeProfile *mature_profile(const Translator *translator)
{
    const Activation *activation = translator->activation;
    uint8_t opcode = activation->code->bytes[activation->bci];
    if ((opcode != OP_CHECKCAST && opcode != OP_INSTANCEOF && opcode != OP_AASTORE) ||
        (activation->info->annotations & ANNOTATION_LAMBDA_FORM))
        return nullptr;
    const TypeProfile *profile = oracle_type_profile(translator->oracle, activation->method, activation->bci);
    return profile->counts[0] ? profile : nullptr;
}

/* Goes on where the object is not null, and returns the block where it is. */
static Block *split_off_null(Translator *translator, Node *object)
{
    const TypeProfile *profile = mature_profile(translator);
    Test is_null = translator_is_null(translator, object);
    if (!profile || profile->null_seen || node_equals(object, 0) ||
        !translator_may_speculate(translator, TRAP_NULL_CHECK))
        return translate_fork(translator, is_null, NULL_PROBABILITY);
    translate_guard(translator, test_negate(is_null), TRAP_NULL_CHECK);
    return nullptr;
}

/* Where only one class was seen, testing for it is cheaper, and tells later code more. */
static Test test_instance(Translator *translator, Node *object, Node *class)
{
    Graph *graph = translator->graph;
    Test test = fold_test(&translator->builder,
                          (Test){ WHEN_SUBTYPE, translate_class_of(translator, object), class });
    const TypeProfile *profile = mature_profile(translator);
    if (!profile || profile->counts[1] || profile->other_count || test.relation != WHEN_SUBTYPE ||
        class->op != IR_CLASS ||
        !oracle_is_subtype(translator->oracle, profile->classes[0], node_class(class)) ||
        knowledge_decide(graph, translator->builder.block, test) != VERDICT_UNKNOWN)
        return test;
    Test is_expected = { WHEN_EQUAL, test.left, graph_class(graph, profile->classes[0]) };
    bool is_slow = oracle_class(translator->oracle, node_class(class))->is_secondary;
    if (is_slow && knowledge_decide(graph, translator->builder.block, is_expected) == VERDICT_UNKNOWN &&
        translator_may_speculate(translator, TRAP_RECEIVER_TYPE))
        translate_guard(translator, is_expected, TRAP_RECEIVER_TYPE);
    return test;
}

/* Null if the instruction has been dealt with: it passes null, and leaves the rest to the interpreter. */
static Node *named_class(Translator *translator, Node *object, Node *result_for_null)
{
    ClassId class = oracle_class_reference(translator->oracle, translator->activation->method,
                                           translator_index(translator));
    if (class.index)
        return graph_class(translator->graph, class);
    translate_guard(translator, translator_is_null(translator, object), TRAP_UNRESOLVED);
    operand_push(translator, result_for_null);
    return nullptr;
}

void translate_cast(Translator *translator)
{
    Node *object = operand_pop(translator);
    Node *class = named_class(translator, object, graph_null(translator->graph));
    if (!class)
        return;
    if (is_known_instance(translator, object, class)) {
        operand_push(translator, object);
        return;
    }
    OutcomeVector outcomes = {};
    translate_add_outcome_at(translator, &outcomes, split_off_null(translator, object),
                             graph_null(translator->graph));
    if (translator_is_live(translator))
        translate_check(translator, test_instance(translator, object, class), TRAP_CLASS_CAST,
                        ROUTINE_THROW_CLASS_CAST, NODE_LIST(object, class));
    translate_add_outcome(translator, &outcomes, object);
    translate_finish(translator, &outcomes);
}

void translate_instance_test(Translator *translator, Node *object, Node *class, OutcomeVector *outcomes)
{
    Node *no = graph_int(translator->graph, 0);
    translate_add_outcome_at(translator, outcomes, split_off_null(translator, object), no);
    if (translator_is_live(translator) && is_known_instance(translator, object, class)) {
        translate_add_outcome(translator, outcomes, graph_int(translator->graph, 1));
    } else if (translator_is_live(translator)) {
        Block *passes = translate_fork(translator, test_instance(translator, object, class),
                                       translate_probability_of_true(translator));
        translate_add_outcome_at(translator, outcomes, passes, graph_int(translator->graph, 1));
    }
    translate_add_outcome(translator, outcomes, no);
}

void translate_instance_of(Translator *translator)
{
    Node *object = operand_pop(translator);
    Node *class = named_class(translator, object, graph_int(translator->graph, 0));
    if (!class)
        return;
    OutcomeVector outcomes = {};
    translate_instance_test(translator, object, class, &outcomes);
    translate_finish(translator, &outcomes);
}

bool translate_interface_check(Translator *translator, Node *receiver, ClassId interface)
{
    Node *class = graph_class(translator->graph, interface);
    return is_known_instance(translator, receiver, class) ||
           translate_check(translator,
                           (Test){ WHEN_SUBTYPE, translate_class_of(translator, receiver), class },
                           TRAP_CLASS_CAST, ROUTINE_THROW_NOT_IMPLEMENTING, NODE_LIST(receiver, class));
}

bool translate_store_check(Translator *translator, Node *array, Node *value)
{
    if (node_equals(value, 0))
        return true;
    ObjectType type = translator_type_of(translator, array);
    if (type.class.index && !type.is_exact &&
        oracle_class(translator->oracle, type.class)->shape == SHAPE_REFERENCE_ARRAY &&
        translator_may_speculate(translator, TRAP_RECEIVER_TYPE)) {
        Test is_as_declared = { WHEN_EQUAL, translate_class_of(translator, array),
                                graph_class(translator->graph, type.class) };
        translate_guard(translator, is_as_declared, TRAP_RECEIVER_TYPE);
    }
    Node *component = translate_class_field(translator, translate_class_of(translator, array),
                                            offsetof(ClassHead, component), KIND_INT);
    if (is_known_instance(translator, value, component))
        return translator_is_live(translator);
    OutcomeVector outcomes = {};
    translate_add_outcome_at(translator, &outcomes, split_off_null(translator, value), nullptr);
    if (translator_is_live(translator))
        translate_check(translator, (Test){ WHEN_SUBTYPE, translate_class_of(translator, value), component },
                        TRAP_ARRAY_STORE, ROUTINE_THROW_ARRAY_STORE, NODE_LIST(value));
    translate_add_outcome(translator, &outcomes, nullptr);
    translate_join(translator, &outcomes);
    return translator_is_live(translator);
}
