/* calls.c: finds out what an invoke can reach, and calls or inlines each target. */
#include "classfile/descriptor.h"
#include "compiler/translate/translator.h"

/* At a site with many receivers, a class with less than this share is left to the virtual call. */
constexpr float RECEIVER_SHARE = 0.3F;

constexpr float WORTH_A_PROFILE = 0.1F; /* as a frequency */

static void translate_call(Translator *translator, Call call);

ObjectType translate_declared_type(Translator *translator, MethodId method, uint32_t position)
{
    ClassId class = { ORACLE_ASK(translator->oracle, Number, DECLARED_CLASS, method.index, position)->value };
    return object_type_declared(translator->graph, class);
}

static void emit_call(Translator *translator, const Call *call)
{
    Node *node = node_create(translator->graph, IR_CALL, type_of_kind(call->result), call->argument_count,
                             call->arguments);
    node->constant = call->method.index;
    node->kind = call->result;
    node->dispatch = call->dispatch;
    node->dispatch_index = call->dispatch_index;
    if (call->result == KIND_REFERENCE)
        node->object = translate_declared_type(translator, call->method, RESULT_POSITION);
    translate_call_node(translator, node, RESUME_AFTER_CALL);
    translate_add_outcome(translator, call->outcomes, call->result == KIND_VOID ? nullptr : node);
}

static void trace_decision(const Translator *translator, MethodId callee, InliningDecision decision)
{
    const Compilation *compilation = translator->graph->compilation;
    const Activation *caller = translator->activation;
    if (!compilation_traces_inlining(compilation))
        return;
    const char *reason = arena_format(compilation->arena, "%s (frequency %.3g)", decision.reason,
                                      translator->builder.block->frequency);
    compilation_trace_inlining(compilation, (InliningRemark){ caller->method, callee, caller->bci,
                                                              caller->nesting, decision.inlines, reason });
}

/* With a constant handle or member, invokeBasic and the linkers are calls of what that stands for. */
static bool call_through_handle(Translator *translator, Call call, Intrinsic intrinsic)
{
    const Node *handle = call.arguments[intrinsic == INTRINSIC_INVOKE_BASIC ? 0 : call.argument_count - 1];
    if (!node_is_constant(handle) || !handle->constant)
        return false;
    const CallInfo *target =
        ORACLE_ASK(translator->oracle, CallInfo, HANDLE_TARGET, node_object(handle).index);
    if (target->dispatch == DISPATCH_UNRESOLVED)
        return false;
    const MethodInfo *info = oracle_method(translator->oracle, target->method);
    Kind result = kind_of_letter(*descriptor_result(info->descriptor));
    if (kind_on_stack(result) != kind_on_stack(call.result) ||
        (target->dispatch == DISPATCH_STATIC && !oracle_is_initialized(translator->oracle, info->holder)))
        return false;
    call.method = target->method;
    call.named_class = target->named_class;
    call.dispatch = intrinsic == INTRINSIC_LINK_TO_SPECIAL ? DISPATCH_DIRECT : target->dispatch;
    call.dispatch_index = target->dispatch_index;
    call.argument_count -= intrinsic != INTRINSIC_INVOKE_BASIC;
    call.result = result;
    call.checks_named_class = false;
    call.has_profile = false;
    translate_call(translator, call);
    return true;
}

static void call_known_target(Translator *translator, Call call, MethodId target)
{
    if (!translator_is_live(translator))
        return;
    call.method = target;
    if (call.dispatch != DISPATCH_STATIC)
        call.dispatch = DISPATCH_DIRECT;
    const MethodInfo *info = oracle_method(translator->oracle, target);
    if (info->command == COMMAND_BLACKHOLE && call.result == KIND_VOID) {
        builder_add(&translator->builder,
                    node_create(translator->graph, IR_KEEP, TYPE_VOID, call.argument_count, call.arguments));
        translate_add_outcome(translator, call.outcomes, nullptr);
        return;
    }
    if (info->intrinsic >= INTRINSIC_INVOKE_BASIC && info->intrinsic <= INTRINSIC_LINK_TO_INTERFACE &&
        call_through_handle(translator, call, info->intrinsic))
        return;
    if (info->intrinsic && intrinsic_expand(translator, &call, info->intrinsic)) {
        translate_join(translator, &call.slow_paths);
        if (translator_is_live(translator))
            emit_call(translator, &call);
        return;
    }
    InliningDecision decision = inlining_decide(translator, &call, translator->builder.block->frequency);
    trace_decision(translator, call.method, decision);
    if (decision.inlines)
        translate_inlined(translator, &call, decision.is_forced);
    else
        emit_call(translator, &call);
}

static MethodId select_target(Translator *translator, const Call *call, ClassId receiver)
{
    Oracle *oracle = translator->oracle;
    if (!receiver.index || !oracle_is_subtype(oracle, receiver, call->named_class))
        return (MethodId){};
    return oracle_select(oracle, receiver, call->method);
}

static bool call_sole_target(Translator *translator, const Call *call, ClassId known)
{
    Oracle *oracle = translator->oracle;
    bool is_narrower = known.index && !oracle_class(oracle, known)->is_secondary &&
                       oracle_is_subtype(oracle, known, call->named_class);
    if (call->dispatch == DISPATCH_INTERFACE && !is_narrower)
        return false;
    ClassId class = is_narrower ? known : call->named_class;
    if (oracle_class(oracle, class)->is_secondary)
        return false;
    MethodId target = oracle_sole_target(oracle, class, call->method);
    if (!target.index)
        return false;
    VECTOR_PUSH(
        translator->arena, &translator->graph->compilation->code.assumptions,
        (Assumption){ .kind = ASSUME_SOLE_TARGET, .class = class, .method = call->method, .target = target });
    call_known_target(translator, *call, target);
    return true;
}

static bool is_worth_testing_for(Translator *translator, Call call, MethodId target, float share)
{
    call.method = target;
    return share >= RECEIVER_SHARE &&
           (oracle_method(translator->oracle, target)->intrinsic ||
            inlining_decide(translator, &call, translator->builder.block->frequency * share).inlines);
}

/* Leaves the builder where the receiver is none of the classes that were dealt with, if it can be. */
static void call_profiled_targets(Translator *translator, const Call *call)
{
    const Activation *activation = translator->activation;
    const TypeProfile *profile = oracle_type_profile(translator->oracle, activation->method, activation->bci);
    float total = (float)profile->counts[0] + (float)profile->counts[1] + (float)profile->other_count;
    bool is_complete = profile->other_count == 0 && translator_may_speculate(translator, TRAP_RECEIVER_TYPE);
    float remaining = total;
    if (!activation->profile->is_profiled && activation->caller &&
        translator->builder.block->frequency > WORTH_A_PROFILE)
        VECTOR_PUSH(translator->arena, &translator->graph->compilation->unprofiled, activation->method);
    for (uint32_t i = 0;
         i < COUNT_OF(profile->classes) && profile->counts[i] && translator_is_live(translator); i++) {
        MethodId target = select_target(translator, call, profile->classes[i]);
        float count = (float)profile->counts[i];
        if (!target.index ||
            (!is_complete && !is_worth_testing_for(translator, *call, target, count / remaining)))
            return;
        Test matches = { WHEN_EQUAL, translate_class_of(translator, call->arguments[0]),
                         graph_class(translator->graph, profile->classes[i]) };
        bool is_last = i == 1 || profile->counts[1] == 0;
        if (is_complete && is_last &&
            knowledge_decide(translator->graph, translator->builder.block, matches) != VERDICT_FALSE) {
            translate_guard(translator, matches, TRAP_RECEIVER_TYPE);
            call_known_target(translator, *call, target);
            return;
        }
        Block *matched = translate_fork(translator, matches, __builtin_fminf(count / remaining, 0.99F));
        Block *rest = translate_leave(translator);
        if (translate_resume(translator, matched))
            call_known_target(translator, *call, target);
        translate_resume(translator, rest);
        remaining -= count;
    }
}

static bool check_named_class(Translator *translator, const Call *call)
{
    return !call->checks_named_class ||
           translate_interface_check(translator, call->arguments[0], call->named_class);
}

static void call_virtually(Translator *translator, const Call *call)
{
    ObjectType type = translator_type_of(translator, call->arguments[0]);
    if (type.is_exact) {
        MethodId target = select_target(translator, call, type.class);
        if (target.index) {
            call_known_target(translator, *call, target);
            return;
        }
    } else if (call_sole_target(translator, call, type.class)) {
        return;
    } else if (call->has_profile) {
        call_profiled_targets(translator, call);
    }
    if (translator_is_live(translator) && check_named_class(translator, call))
        emit_call(translator, call);
}

static void translate_call(Translator *translator, Call call)
{
    if (call.dispatch == DISPATCH_STATIC) {
        if (translate_initialization_check(translator,
                                           oracle_method(translator->oracle, call.method)->holder))
            call_known_target(translator, call, call.method);
    } else if (translate_null_check(translator, call.arguments[0])) {
        if (call.dispatch != DISPATCH_DIRECT)
            call_virtually(translator, &call);
        else if (check_named_class(translator, &call))
            call_known_target(translator, call, call.method);
    }
}

void translate_invoke(Translator *translator)
{
    const Activation *activation = translator->activation;
    const CallInfo *info = oracle_call(translator->oracle, activation->method, activation->bci);
    if (info->dispatch == DISPATCH_UNRESOLVED) {
        translate_trap(translator, TRAP_UNRESOLVED);
        return;
    }
    const char *type = oracle_method(translator->oracle, info->method)->descriptor + 1;
    uint32_t count = info->dispatch != DISPATCH_STATIC;
    for (; *type != ')'; type = descriptor_skip_type(type))
        count++;
    OutcomeVector outcomes = {};
    Call call = {
        .method = info->method,
        .dispatch = info->dispatch,
        .dispatch_index = info->dispatch_index,
        .named_class = info->named_class,
        .arguments = ARENA_ARRAY(translator->arena, Node *, count),
        .argument_count = count,
        .result = kind_of_letter(type[1]),
        .checks_named_class = info->checks_named_class,
        .has_profile = true,
        .outcomes = &outcomes,
    };
    if (info->appendix.index)
        call.arguments[--count] = graph_constant(translator->graph, TYPE_REFERENCE, info->appendix.index);
    while (count > 0)
        call.arguments[--count] = operand_pop(translator);
    translate_call(translator, call);
    translate_finish(translator, &outcomes);
}
