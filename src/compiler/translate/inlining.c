/* inlining.c: which calls to inline. A callee may be larger the more often its site runs. */
#include "compiler/translate/translator.h"

/* In bytes of the bytecode that has been seen to run. */
constexpr uint32_t TRIVIAL_SIZE = 12;
constexpr float SMALL_SIZE = 35;
constexpr float WARM_SIZE = 70;
constexpr float HOT_SIZE = 200;
constexpr float LOOP_SIZE = 600;
constexpr float TOTAL_SIZE = 2500;

/* In runs of the site for each entry of the compiled method. */
constexpr float COLD_FREQUENCY = 0.002F;
constexpr float WARM_FREQUENCY = 0.05F;
constexpr float HOT_FREQUENCY = 0.2F;
constexpr float LOOP_FREQUENCY = 4;
constexpr float KNOWN_OBJECT_BONUS = 5;

constexpr float COMPILED_SIZE_LIMIT = 1600; /* bytes of machine code */
constexpr uint32_t DEPTH_LIMIT = 15;
constexpr uint32_t NESTING_LIMIT = 80;
constexpr uint32_t RECURSION_LIMIT = 1;
constexpr uint32_t FORCED_NODE_LIMIT = 40000;

static InliningDecision refuse(const char *reason)
{
    return (InliningDecision){ .reason = reason };
}

static InliningDecision accept_because(const char *reason, bool is_forced)
{
    return (InliningDecision){ reason, true, is_forced };
}

static uint32_t count_recursion(const Translator *translator, MethodId method)
{
    uint32_t count = 0;
    for (const Activation *activation = translator->activation; activation; activation = activation->caller)
        count += activation->method.index == method.index;
    return count;
}

/* The callee's own code cannot keep such an argument out of the heap, or fold the calls on it. */
static bool passes_known_object(Translator *translator, const Call *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const Node *argument = call->arguments[i];
        if (argument->op == IR_NEW || argument->op == IR_BOX)
            return true;
        if (argument->type == TYPE_REFERENCE && node_is_constant(argument) && argument->constant &&
            !oracle_object(translator->oracle, node_object(argument))->mirrored.index &&
            strcmp(oracle_class(translator->oracle, argument->object.class)->name, "java/lang/String") != 0)
            return true;
    }
    return false;
}

static float size_limit(float worth)
{
    if (worth < COLD_FREQUENCY)
        return TRIVIAL_SIZE;
    if (worth < WARM_FREQUENCY)
        return SMALL_SIZE;
    return worth < HOT_FREQUENCY ? WARM_SIZE : worth < LOOP_FREQUENCY ? HOT_SIZE : LOOP_SIZE;
}

/* What is left of a budget for a site: the more it is worth, the longer it may go on taking. */
static float share_of_budget(float worth)
{
    return worth < HOT_FREQUENCY ? 0.4F : worth < LOOP_FREQUENCY ? 1 : 3;
}

static bool is_exception_constructor(Translator *translator, const MethodInfo *callee)
{
    if (callee->name[0] != '<')
        return false;
    for (ClassId class = callee->holder; class.index;
         class = oracle_class(translator->oracle, class)->super) {
        if (strcmp(oracle_class(translator->oracle, class)->name, "java/lang/Throwable") == 0)
            return true;
    }
    return false;
}

InliningDecision inlining_decide(Translator *translator, const Call *call, float frequency)
{
    const MethodInfo *callee = oracle_method(translator->oracle, call->method);
    const Activation *caller = translator->activation;
    if (callee->code_length == 0 || callee->is_leaf_routine)
        return refuse("not bytecode");
    if (!callee->has_run)
        return refuse("never run");
    if (translator->graph->compilation->request.avoids_inlining)
        return refuse("inlining is off");
    if (callee->command >= COMMAND_DONT_INLINE)
        return refuse("disallowed by CompileCommand");
    if (callee->annotations & ANNOTATION_DONT_INLINE)
        return refuse("annotated");
    if ((callee->annotations & ANNOTATION_CHANGES_CURRENT_THREAD) && !translator->changes_current_thread)
        return refuse("changes the current thread");
    if (caller->nesting >= NESTING_LIMIT || translator->graph->node_count > FORCED_NODE_LIMIT)
        return refuse("out of room");
    if (callee->annotations & (ANNOTATION_FORCE_INLINE | ANNOTATION_LAMBDA_FORM))
        return accept_because("annotated", true);
    if (count_recursion(translator, call->method) > RECURSION_LIMIT)
        return refuse("recursive");
    if (callee->command == COMMAND_INLINE)
        return accept_because("force inline by CompileCommand", true);
    if (is_exception_constructor(translator, callee))
        return refuse("makes an exception");
    if (callee->code_length <= TRIVIAL_SIZE)
        return accept_because("trivial", true);
    if (caller->depth >= DEPTH_LIMIT)
        return refuse("too deep");
    float worth = frequency * (passes_known_object(translator, call) ? KNOWN_OBJECT_BONUS : 1);
    if ((float)callee->code_length > size_limit(worth) * 4)
        return refuse("too large for its frequency");
    float size = (float)translate_live_size(translator, call->method);
    if (size > size_limit(worth))
        return refuse("too large for its frequency");
    if ((float)translator->live_bytes + size > TOTAL_SIZE * share_of_budget(worth))
        return refuse("the caller is large enough");
    uint32_t compiled_size = oracle_method_profile(translator->oracle, call->method)->optimized_size;
    if ((float)compiled_size > COMPILED_SIZE_LIMIT * share_of_budget(worth))
        return refuse("already compiled into large code");
    return accept_because("frequent", false);
}
