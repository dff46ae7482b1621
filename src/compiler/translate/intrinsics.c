/* intrinsics.c: the table of expanders, and those for numbers and for hints to the compiler. */
#include "compiler/backend/backend.h"
#include "compiler/translate/translator.h"

static const struct {
    Expander *expand;
    uint32_t argument;
} expanders[INTRINSIC_COUNT] = {
#define EXPANDED(name, class, method, descriptor, expander, argument) \
    [INTRINSIC_##name] = { expand_##expander, argument },
#include "compiler/optimizer_intrinsics.def"
};

bool intrinsic_expand(Translator *translator, Call *call, Intrinsic intrinsic)
{
    return expanders[intrinsic].expand &&
           expanders[intrinsic].expand(translator, call, expanders[intrinsic].argument);
}

bool intrinsic_require(Translator *translator, Call *call, Test test)
{
    if (!translator_is_live(translator))
        return false;
    if (translator_may_speculate(translator, TRAP_INTRINSIC))
        translate_guard(translator, test, TRAP_INTRINSIC);
    else
        translate_add_outcome_at(translator, &call->slow_paths,
                                 translate_fork(translator, test_negate(test), RARELY), nullptr);
    return translator_is_live(translator);
}

bool intrinsic_return(Translator *translator, Call *call, Node *value)
{
    translate_add_outcome(translator, call->outcomes, value);
    return true;
}

bool expand_operation(Translator *translator, Call *call, uint32_t argument)
{
    Operation op = (Operation)argument;
    if (!backend_has_operation(translator->graph->compilation, op))
        return false;
    Node *node =
        node_create(translator->graph, op, type_of_kind(call->result), call->argument_count, call->arguments);
    return intrinsic_return(translator, call, builder_add(&translator->builder, node));
}

/* A running minimum or maximum seldom changes, and a branch then takes it off the critical path. */
bool expand_extreme(Translator *translator, Call *call, uint32_t argument)
{
    for (uint32_t i = 0; i < 2 && kind_is_floating(call->result); i++) {
        Node *running = call->arguments[i];
        if (running->op != IR_PHI || running->input_count != 1)
            continue;
        Test stays = { argument == IR_MINIMUM ? WHEN_LESS : WHEN_GREATER, running, call->arguments[!i] };
        translate_add_outcome_at(translator, call->outcomes, translate_fork(translator, stays, 0.9F),
                                 running);
        break;
    }
    return !translator_is_live(translator) || expand_operation(translator, call, argument);
}

bool expand_multiply_exact(Translator *translator, Call *call, uint32_t)
{
    Builder *builder = &translator->builder;
    Node *product = build_binary(builder, IR_MULTIPLY, call->arguments[0], call->arguments[1]);
    if (call->arguments[0]->range.low < INT32_MIN || call->arguments[0]->range.high > INT32_MAX ||
        call->arguments[1]->range.low < INT32_MIN || call->arguments[1]->range.high > INT32_MAX)
        intrinsic_require(
            translator, call,
            (Test){ WHEN_EQUAL,
                    build_binary(builder, IR_MULTIPLY_HIGH, call->arguments[0], call->arguments[1]),
                    build_with_constant(builder, IR_SHIFT_RIGHT, product, 63) });
    return intrinsic_return(translator, call, product);
}

/* The fraction is exact wherever it is below one half. */
bool expand_round_to_integer(Translator *translator, Call *call, uint32_t)
{
    if (!backend_has_operation(translator->graph->compilation, IR_ROUND))
        return false;
    Builder *builder = &translator->builder;
    Node *value = call->arguments[0];
    Node *floor = NODE(translator->graph, IR_ROUND, value->type, value);
    floor->constant = ROUND_DOWN;
    floor = builder_add(builder, floor);
    Slot half = value->type == TYPE_FLOAT ? (Slot){ .f = 0.5F } : (Slot){ .d = 0.5 };
    Node *carry =
        build_test(builder, (Test){ WHEN_GREATER_EQUAL, build_binary(builder, IR_SUBTRACT, value, floor),
                                    graph_constant(translator->graph, value->type, half.j) });
    Type type = type_of_kind(call->result);
    return intrinsic_return(
        translator, call,
        build_binary(builder, IR_ADD, build_unary(builder, IR_CONVERT, type, floor),
                     type == TYPE_INT ? carry : build_unary(builder, IR_CONVERT, type, carry)));
}

bool expand_round(Translator *translator, Call *call, uint32_t argument)
{
    if (!backend_has_operation(translator->graph->compilation, IR_ROUND))
        return false;
    Node *node = NODE(translator->graph, IR_ROUND, TYPE_DOUBLE, call->arguments[0]);
    node->constant = argument;
    return intrinsic_return(translator, call, builder_add(&translator->builder, node));
}

bool expand_unsigned_division(Translator *translator, Call *call, uint32_t argument)
{
    Node *divisor = call->arguments[1];
    if (!intrinsic_require(
            translator, call,
            (Test){ WHEN_NOT_EQUAL, divisor, graph_constant(translator->graph, divisor->type, 0) }))
        return true;
    return intrinsic_return(
        translator, call,
        build_binary(&translator->builder, (Operation)argument, call->arguments[0], divisor));
}

bool expand_box(Translator *translator, Call *call, uint32_t argument)
{
    Graph *graph = translator->graph;
    ClassId class = oracle_method(translator->oracle, call->method)->holder;
    const BoxInfo *info = ORACLE_ASK(translator->oracle, BoxInfo, BOX, class.index);
    if (!info->cache.index)
        return false;
    Node *cache = graph_constant(graph, TYPE_REFERENCE, info->cache.index);
    Node *box = NODE(graph, IR_BOX, TYPE_REFERENCE, graph_class(graph, class), call->arguments[0], cache);
    box->constant = info->value_offset;
    box->kind = (Kind)argument;
    box->state = translate_state_before(translator);
    return intrinsic_return(translator, call, builder_add(&translator->builder, box));
}

bool expand_check_index(Translator *translator, Call *call, uint32_t)
{
    Node *index = call->arguments[0];
    Node *length = call->arguments[1];
    intrinsic_require(
        translator, call,
        (Test){ WHEN_GREATER_EQUAL, length, graph_constant(translator->graph, length->type, 0) });
    intrinsic_require(translator, call, (Test){ WHEN_BELOW, index, length });
    return intrinsic_return(translator, call, index);
}

bool expand_fence(Translator *translator, Call *call, uint32_t argument)
{
    translate_fence(translator, (Fence)argument);
    return intrinsic_return(translator, call, nullptr);
}

bool expand_is_constant(Translator *translator, Call *call, uint32_t)
{
    return intrinsic_return(translator, call,
                            graph_int(translator->graph, node_is_constant(call->arguments[0])));
}

/* A guarded method handle counts its own outcomes, in an array of two. */
bool expand_profile_boolean(Translator *translator, Call *call, uint32_t)
{
    Graph *graph = translator->graph;
    const Node *counters = call->arguments[1];
    if (!node_is_constant(counters) || !counters->constant)
        return false;
    float no =
        (float)ORACLE_ASK(translator->oracle, Constant, ELEMENT_VALUE, node_object(counters).index, 0)->bits;
    float yes =
        (float)ORACLE_ASK(translator->oracle, Constant, ELEMENT_VALUE, node_object(counters).index, 1)->bits;
    Test is_true = { WHEN_NOT_EQUAL, call->arguments[0], graph_int(graph, 0) };
    if ((no == 0 || yes == 0) && no + yes >= SAMPLE_MINIMUM &&
        translator_may_speculate(translator, TRAP_INTRINSIC)) {
        translate_guard(translator, yes > 0 ? is_true : test_negate(is_true), TRAP_INTRINSIC);
        return intrinsic_return(translator, call, graph_int(graph, yes > 0));
    }
    translate_add_outcome_at(translator, call->outcomes,
                             translate_fork(translator, is_true, (yes + 1) / (yes + no + 2)),
                             graph_int(graph, 1));
    return intrinsic_return(translator, call, graph_int(graph, 0));
}

bool expand_thread_field(Translator *translator, Call *call, uint32_t argument)
{
    Node *load = node_create(translator->graph, IR_LOAD_THREAD, TYPE_REFERENCE, 0, nullptr);
    load->constant = argument;
    load->object = translate_declared_type(translator, call->method, RESULT_POSITION);
    return intrinsic_return(translator, call, builder_add(&translator->builder, load));
}

bool expand_current_thread(Translator *translator, Call *call, uint32_t)
{
    if (translator->changes_current_thread)
        return expand_thread_field(translator, call, offsetof(ThreadHead, current_thread));
    Node *thread = node_create(translator->graph, IR_CURRENT_THREAD, TYPE_REFERENCE, 0, nullptr);
    thread->object =
        (ObjectType){ .class = oracle_method(translator->oracle, call->method)->holder, .is_non_null = true };
    return intrinsic_return(translator, call, builder_add(&translator->builder, thread));
}
