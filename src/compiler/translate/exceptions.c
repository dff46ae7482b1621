/*
 * exceptions.c: checks, throws and handlers.
 *
 * A check that has never failed is a guard, and a call that has never thrown has no edge to a handler: if
 * it does happen, the frame is deoptimized, and the next compilation knows better.
 */
#include "compiler/translate/translator.h"

constexpr float THROW_PROBABILITY = 0.01F;

static bool covers(const ExceptionHandler *row, const Activation *activation)
{
    return activation->bci >= row->start && activation->bci < row->end;
}

static bool has_handler(const Activation *activation)
{
    for (uint32_t i = 0; i < activation->code->handler_count; i++) {
        if (covers(&activation->code->handlers[i], activation))
            return true;
    }
    return false;
}

static const Activation *first_catcher(const Translator *translator)
{
    const Activation *catcher = translator->activation;
    while (catcher && !has_handler(catcher))
        catcher = catcher->caller;
    return catcher;
}

static bool must_throw_through_vm(Translator *translator)
{
    return first_catcher(translator) && ORACLE_ASK(translator->oracle, Number, REPORTS_THROWS, 0)->value;
}

/* Whether an exception has been seen to get from here to a method that may catch it. */
static bool expects_exception(const Translator *translator, bool is_sure_to_throw)
{
    const Activation *catcher = first_catcher(translator);
    if (!catcher)
        return false;
    return is_sure_to_throw || !translator->graph->speculates ||
           (translator_has_trapped(translator, TRAP_EXCEPTION) &&
            oracle_has_trapped(translator->oracle, catcher->method, catcher->bci, TRAP_EXCEPTION));
}

static Node *create_routine_call(Translator *translator, Routine routine, Kind result, uint32_t count,
                                 Node *const *arguments)
{
    Node *call = node_create(translator->graph, IR_CALL_RUNTIME, type_of_kind(result), count, arguments);
    call->constant = routine;
    call->kind = result;
    return call;
}

static void end_unreachable(Translator *translator)
{
    builder_end(&translator->builder, node_create(translator->graph, IR_UNREACHABLE, TYPE_VOID, 0, nullptr));
}

static void enter_handler(Translator *translator, Activation *catcher, uint32_t bci, Node *exception)
{
    for (const Activation *left = translator->activation; left != catcher; left = left->caller)
        translate_unlock_method(translator, left);
    uint32_t top = catcher->top;
    Node **bottom = &catcher->values[catcher->code->max_locals];
    Node *operand = *bottom;
    *bottom = exception;
    catcher->top = catcher->code->max_locals + 1U;
    translate_jump(translator, catcher, bci);
    catcher->top = top;
    *bottom = operand;
}

/* Returns false where the search must be left to the VM. */
static bool try_handlers(Translator *translator, Activation *catcher, Node *exception)
{
    const Bytecode *code = catcher->code;
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        if (!covers(row, catcher) || !translator_is_live(translator))
            continue;
        if (row->class_index == 0) {
            enter_handler(translator, catcher, row->handler, exception);
            continue;
        }
        ClassId class = oracle_class_reference(translator->oracle, catcher->method, row->class_index);
        if (!class.index)
            return false;
        Test matches = { WHEN_SUBTYPE, translate_class_of(translator, exception),
                         graph_class(translator->graph, class) };
        Block *caught = translate_fork(translator, matches, 0.9F);
        Block *rest = translate_leave(translator);
        if (translate_resume(translator, caught))
            enter_handler(translator, catcher, row->handler, exception);
        translate_resume(translator, rest);
    }
    return true;
}

static void dispatch_exception(Translator *translator, Node *exception)
{
    Activation *catcher = translator->activation;
    while (catcher && try_handlers(translator, catcher, exception))
        catcher = catcher->caller;
    if (!translator_is_live(translator))
        return;
    Node *call = create_routine_call(translator, ROUTINE_THROW, KIND_VOID, NODE_LIST(exception));
    call->state = translate_state(translator, translator->activation->code->max_locals, RESUME_AFTER_ROUTINE);
    builder_add(&translator->builder, call);
    end_unreachable(translator);
}

static Node *add_call(Translator *translator, Node *call, Resumption resumption, bool is_sure_to_throw)
{
    Builder *builder = &translator->builder;
    call->state = resumption == RESUME_REEXECUTE
                      ? translate_state_before(translator)
                      : translate_state(translator, translator->activation->top, resumption);
    translate_checkpoint(translator, call->input_count, call->inputs);
    builder_add(builder, call);
    if (!expects_exception(translator, is_sure_to_throw))
        return call;

    Block *from = builder->block;
    float probability = is_sure_to_throw ? 1 - RARELY : THROW_PROBABILITY;
    builder_end(builder, node_create(translator->graph, IR_CATCH, TYPE_VOID, 0, nullptr));
    translate_enter_successor(translator, from, 1 - probability);
    Block *normal = builder_leave(builder);
    translate_enter_successor(translator, from, probability);
    Node *exception = node_create(translator->graph, IR_EXCEPTION, TYPE_REFERENCE, 0, nullptr);
    exception->object.is_non_null = true;
    dispatch_exception(translator, builder_add(builder, exception));
    translate_resume(translator, normal);
    return call;
}

Node *translate_call_node(Translator *translator, Node *call, Resumption resumption)
{
    return add_call(translator, call, resumption, false);
}

Node *translate_routine(Translator *translator, Routine routine, Kind result, uint32_t count,
                        Node *const *arguments)
{
    Resumption resumption = result == KIND_VOID ? RESUME_REEXECUTE : RESUME_AFTER_ROUTINE;
    return add_call(translator, create_routine_call(translator, routine, result, count, arguments),
                    resumption, false);
}

/* ---- Failed checks whose exception nobody looks at ---- */

/* Of what a routine throws, the classes below RuntimeException that it is an instance of. */
static const char *thrown_classes(Routine routine)
{
    switch (routine) {
    case ROUTINE_THROW_NULL_POINTER:
        return " NullPointerException ";
    case ROUTINE_THROW_INDEX:
        return " ArrayIndexOutOfBoundsException IndexOutOfBoundsException ";
    case ROUTINE_THROW_DIVIDE_BY_ZERO:
        return " ArithmeticException ";
    case ROUTINE_THROW_CLASS_CAST:
        return " ClassCastException ";
    case ROUTINE_THROW_ARRAY_STORE:
        return " ArrayStoreException ";
    default:
        return nullptr;
    }
}

static bool catches(Translator *translator, ClassId class, Routine routine)
{
    static const char package[] = "java/lang/";
    const char *name = oracle_class(translator->oracle, class)->name;
    if (strncmp(name, package, strlen(package)) != 0)
        return false;
    const char *word = arena_format(translator->graph->arena, " %s ", name + strlen(package));
    return strstr(thrown_classes(routine), word) || strstr(" RuntimeException Exception Throwable ", word);
}

static bool drops_exception(const Activation *catcher, uint32_t handler)
{
    const uint8_t *bytes = catcher->code->bytes;
    LocalAccess local = bytecode_local_access(bytes, handler);
    return bytes[handler] == OP_POP ||
           (local.action == LOCAL_STORE &&
            !bit_set_has(method_flow_live(catcher->flow, handler + bytecode_length(bytes, handler)),
                         local.index));
}

/* Goes to the handler with no exception at all, if that is in this code and would drop it. */
static bool skip_exception(Translator *translator, Routine routine)
{
    for (Activation *catcher = translator->activation; catcher && thrown_classes(routine);
         catcher = catcher->caller) {
        const Bytecode *code = catcher->code;
        for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count;
             row++) {
            if (!covers(row, catcher))
                continue;
            ClassId class = row->class_index ? oracle_class_reference(translator->oracle, catcher->method,
                                                                      row->class_index)
                                             : (ClassId){};
            if (class.index && !catches(translator, class, routine))
                continue;
            if (!class.index || !drops_exception(catcher, row->handler))
                return false;
            enter_handler(translator, catcher, row->handler,
                          graph_constant(translator->graph, TYPE_REFERENCE, 0));
            return true;
        }
    }
    return false;
}

/* ---- Checks ---- */

bool translate_check(Translator *translator, Test test, TrapReason reason, Routine routine, uint32_t count,
                     Node *const *arguments)
{
    if (!translator_has_trapped(translator, reason)) {
        translate_guard(translator, test, reason);
        return translator_is_live(translator);
    }
    Block *passes = translate_fork(translator, test, 1 - RARELY * 10);
    if (translator_is_live(translator) &&
        (must_throw_through_vm(translator) || !skip_exception(translator, routine))) {
        add_call(translator, create_routine_call(translator, routine, KIND_VOID, count, arguments),
                 RESUME_REEXECUTE, true);
        end_unreachable(translator);
    }
    return translate_resume(translator, passes);
}

bool translate_null_check(Translator *translator, Node *object)
{
    return object->object.is_non_null ||
           translate_check(translator, test_negate(translator_is_null(translator, object)), TRAP_NULL_CHECK,
                           ROUTINE_THROW_NULL_POINTER, 0, nullptr);
}

void translate_throw(Translator *translator, Node *exception)
{
    if (!translate_null_check(translator, exception))
        return;
    if (!must_throw_through_vm(translator)) {
        dispatch_exception(translator, exception);
        return;
    }
    add_call(translator, create_routine_call(translator, ROUTINE_THROW, KIND_VOID, NODE_LIST(exception)),
             RESUME_AFTER_ROUTINE, true);
    end_unreachable(translator);
}
