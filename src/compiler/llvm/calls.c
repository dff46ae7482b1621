/*
 * calls.c: calls, returns and inlining. A call builds the callee's frame and jumps there, and the return
 * enters the caller's function again at the next instruction. So a callee is inlined only if it makes no such
 * call.
 */
#include "classfile/descriptor.h"
#include "compiler/llvm/function.h"

constexpr uint32_t INLINED_LENGTH_LIMIT = 100;
constexpr uint32_t INLINED_TOTAL_LIMIT = 1200;
constexpr uint32_t NESTING_LIMIT = 6;

/* Inlined frames lie past the stack's limit, in its spare part. */
constexpr uint32_t INLINED_SLOT_LIMIT = 40;

typedef struct {
    MethodId method; /* none if the receiver must choose */
    Assumption assumption;
    bool is_assumed;
} Target;

static uint32_t argument_slots(const MethodInfo *method)
{
    uint32_t slots = !(method->access & ACCESS_STATIC);
    for (const char *type = method->descriptor + 1; *type != ')'; type = descriptor_skip_type(type))
        slots += kind_slots(kind_of_letter(*type));
    return slots;
}

static Kind result_of(const MethodInfo *method)
{
    return kind_of_letter(*descriptor_result(method->descriptor));
}

/* Verified code may pass anything for an interface, so those calls always look at the receiver. */
static Target find_target(Oracle *oracle, const CallInfo *call)
{
    if (call->dispatch != DISPATCH_VIRTUAL)
        return (Target){ .method = call->dispatch == DISPATCH_INTERFACE ? (MethodId){} : call->method };
    ClassId class = oracle_class(oracle, call->named_class)->is_secondary
                        ? oracle_method(oracle, call->method)->holder
                        : call->named_class;
    MethodId sole = oracle_sole_target(oracle, class, call->method);
    return (Target){ sole,
                     { .kind = ASSUME_SOLE_TARGET, .class = class, .method = call->method, .target = sole },
                     sole.index };
}

/* ---- Inlining ---- */

static bool is_invoke(uint8_t opcode)
{
    return opcode >= OP_INVOKEVIRTUAL && opcode <= OP_INVOKEDYNAMIC;
}

/* Tries it out, on a function whose text is thrown away. */
static bool is_expanded(const Function *function, const MethodInfo *method)
{
    Operand operands[ARGUMENT_LIMIT] = {};
    if (method->intrinsic == INTRINSIC_NONE)
        return false;
    Activation activation = { .stack = operands, .depth = argument_slots(method), .exit = "none" };
    for (uint32_t i = 0; i < activation.depth; i++)
        operands[i].text = "0";
    Function trial = { .compilation = function->compilation,
                       .arena = function->arena,
                       .code.arena = function->arena,
                       .at = &activation };
    trial.output = &trial.code;
    return llvm_intrinsic(&trial, method);
}

/* Whether it is small, has no loop, and can inline every call that it has made so far. */
static bool can_inline(const Function *function, MethodId method, uint32_t nesting, uint32_t *total)
{
    Oracle *oracle = function->oracle;
    const MethodInfo *info = oracle_method(oracle, method);
    if (!info->has_run || !info->code_length || info->code_length > INLINED_LENGTH_LIMIT ||
        nesting > NESTING_LIMIT || (info->access & ACCESS_SYNCHRONIZED) ||
        (info->annotations & ANNOTATION_DONT_INLINE) || info->command > COMMAND_INLINE)
        return false;
    const Bytecode *code = oracle_bytecode(oracle, method);
    *total += code->length;
    bool can = *total <= INLINED_TOTAL_LIMIT && code->max_locals + code->max_stack <= INLINED_SLOT_LIMIT;
    for (uint32_t bci = 0; can && bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        Flow flow = opcode_table[code->bytes[bci]].flow;
        const CallInfo *call = is_invoke(code->bytes[bci]) ? oracle_call(oracle, method, bci) : nullptr;
        if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
            can = bytecode_target(code->bytes, bci) > bci;
        if (!call || call->dispatch == DISPATCH_UNRESOLVED)
            continue;
        MethodId callee = find_target(oracle, call).method;
        can = callee.index && (is_expanded(function, oracle_method(oracle, callee)) ||
                               can_inline(function, callee, nesting + 1, total));
    }
    return can;
}

static bool inline_call(Function *function, MethodId method, const Operand *arguments)
{
    const MethodInfo *info = oracle_method(function->oracle, method);
    Activation *caller = function->at;
    Activation *callee = function->at = llvm_activation_new(function, method);
    function->inlined_bytes += info->code_length;
    for (uint32_t i = 0, count = argument_slots(info); i < count; i++) {
        if (arguments[i].kind != KIND_VOID)
            llvm_set_local(function, i, arguments[i]);
    }
    llvm_translate(function);
    function->at = caller;
    if (!callee->returns)
        return false;
    llvm_line(function, "m%u.return:", callee->number);
    Kind result = kind_on_stack(result_of(info));
    if (result != KIND_VOID)
        llvm_push(function, result,
                  llvm_value(function, "load %s, ptr %s", llvm_type(result),
                             llvm_variable(function, callee, callee->code->max_locals, result)));
    return true;
}

/* ---- Real calls ---- */

static const char *select_method(Function *function, const CallInfo *call, const char *receiver)
{
    const char *class = llvm_class_of(function, receiver);
    if (call->dispatch == DISPATCH_VIRTUAL)
        return llvm_load(function, "i32", llvm_widen(function, class),
                         virtual_table_offset(call->dispatch_index), SPACE_FIXED);
    const char *interface = llvm_constant(function, RELOCATION_CLASS,
                                          oracle_method(function->oracle, call->method)->holder.index);
    const char *slot = llvm_secondary_slot(function, class, interface);
    llvm_require(function, llvm_value(function, "icmp eq i32 %s, %s",
                                      llvm_load(function, "i32", slot, 0, SPACE_FIXED), interface));
    const char *methods =
        llvm_widen(function, llvm_load(function, "i32", slot, offsetof(SecondarySlot, methods), SPACE_FIXED));
    return llvm_load(function, "i32", methods, (int64_t)(call->dispatch_index * sizeof(NarrowMethod)),
                     SPACE_FIXED);
}

static const char *handler_or_service(Function *function, const char *body, size_t member, Service service)
{
    const char *own = llvm_value(function, "load atomic ptr, ptr %s acquire, align 8",
                                 llvm_offset(function, body, (int64_t)member));
    const char *usual = llvm_service(function, service);
    return llvm_value(function, "select i1 %s, ptr %s, ptr %s",
                      llvm_value(function, "icmp eq ptr %s, null", own), usual, own);
}

/* The operands after the call reach their block only from the frame, when the function is entered there. */
void llvm_expect_resumption(Function *function, Kind result)
{
    Activation *at = function->at;
    uint32_t next = at->bci + bytecode_length(at->code->bytes, at->bci);
    if (result != KIND_VOID)
        llvm_push(function, result, nullptr);
    for (uint32_t i = 0; i < at->depth; i++)
        at->stack[i].text = nullptr;
    llvm_edge(function, next);
    VECTOR_PUSH(function->arena, &function->resumptions, next);
}

static void make_call(Function *function, const char *method, const MethodInfo *info,
                      const Operand *arguments)
{
    const char *body = llvm_value(function, "load atomic ptr, ptr %s acquire, align 8",
                                  llvm_offset(function, llvm_widen(function, method), METHOD_BODY_OFFSET));
    llvm_require(function, llvm_value(function, "icmp ne ptr %s, null", body));
    int32_t frame = llvm_save_for_call(function, function->at);
    for (uint32_t i = 0, count = argument_slots(info); i < count; i++)
        llvm_store_slot(function, arguments[i], "%fp", frame + frame_local_offset(i));
    const char *handler = handler_or_service(function, body, offsetof(BodyHead, enter), SERVICE_CALL);
    llvm_tail_call(function, handler, "null", "poison", llvm_offset(function, "%fp", frame), body);
    if (!function->at->caller)
        llvm_expect_resumption(function, result_of(info));
}

static bool is_in_loop(const Activation *activation)
{
    const Bytecode *code = activation->code;
    for (uint32_t bci = activation->bci; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        Flow flow = opcode_table[code->bytes[bci]].flow;
        if ((flow == FLOW_BRANCH || flow == FLOW_JUMP) &&
            bytecode_target(code->bytes, bci) <= activation->bci)
            return true;
    }
    return false;
}

static bool should_inline(Function *function, MethodId method)
{
    Compilation *compilation = function->compilation;
    const Activation *at = function->at;
    uint32_t total = at->caller ? 0 : function->inlined_bytes;
    bool should =
        !compilation->request.avoids_inlining && can_inline(function, method, at->nesting + 1, &total);
    if (compilation->inlining_trace)
        compilation_trace_inlining(
            compilation,
            (InliningRemark){ .callee = method,
                              .bci = at->bci,
                              .nesting = at->nesting,
                              .is_inlined = should,
                              .reason = should ? "makes no call" : "is too large, loops or calls" });
    return should;
}

bool llvm_invoke(Function *function)
{
    Activation *at = function->at;
    Oracle *oracle = function->oracle;
    const CallInfo *call = oracle_call(oracle, at->method, at->bci);
    const MethodInfo *info =
        call->dispatch == DISPATCH_UNRESOLVED ? nullptr : oracle_method(oracle, call->method);
    if (!info || (call->dispatch == DISPATCH_STATIC && !oracle_is_initialized(oracle, info->holder))) {
        llvm_exit_to_learn(function);
        return false;
    }
    if (call->appendix.index)
        llvm_push_constant(function, (Constant){ call->appendix.index, KIND_REFERENCE });
    uint32_t first = at->depth - argument_slots(info);
    if (call->dispatch != DISPATCH_STATIC)
        llvm_require_object(function, at->stack[first].text);
    if (call->checks_named_class)
        llvm_require(function, llvm_is_subtype(function, llvm_class_of(function, at->stack[first].text),
                                               call->named_class));
    Target target = find_target(oracle, call);
    if (target.is_assumed)
        VECTOR_PUSH(function->arena, &function->compilation->code.assumptions, target.assumption);
    if (target.method.index && llvm_intrinsic(function, oracle_method(oracle, target.method)))
        return true;
    const Operand *arguments =
        arena_copy(function->arena, at->stack + first, (at->depth - first + 1) * sizeof(Operand));
    at->depth = first;
    if (target.method.index && should_inline(function, target.method))
        return inline_call(function, target.method, arguments);
    if (function->compilation->request.wants_call_free_loops && (at->caller || is_in_loop(at)))
        compilation_abandon(function->compilation, "a loop makes a call");
    make_call(function,
              target.method.index ? llvm_constant(function, RELOCATION_METHOD, target.method.index)
                                  : select_method(function, call, arguments[0].text),
              info, arguments);
    return false;
}

/* ---- Returns ---- */

static Operand narrow_result(Function *function, Kind kind, Operand value)
{
    if (kind == KIND_BOOLEAN)
        value.text = llvm_value(function, "and i32 %s, 1", value.text);
    else if (kind != kind_on_stack(kind))
        value.text = llvm_value(
            function, "%s %s %s to i32", kind == KIND_CHAR ? "zext" : "sext", llvm_stored_type(kind),
            llvm_value(function, "trunc i32 %s to %s", value.text, llvm_stored_type(kind)));
    return value;
}

static void return_to_frame(Function *function, Operand result)
{
    int64_t state = -(int64_t)sizeof(InterpreterState);
    const char *address = llvm_load(function, "ptr", "%fp", offsetof(FrameLink, return_address), SPACE_FRAME);
    llvm_require(function, llvm_value(function, "icmp eq ptr %s, %s", address,
                                      llvm_service(function, SERVICE_RETURN_ADDRESS)));
    const char *frame = llvm_load(function, "ptr", "%fp", offsetof(FrameLink, caller), SPACE_FRAME);
    const char *body =
        llvm_widen(function, llvm_load(function, "i32", frame,
                                       state + (int64_t)offsetof(InterpreterState, body), SPACE_FRAME));
    llvm_require(function, llvm_value(function, "icmp ne ptr %s, null", body));
    const char *invoke = llvm_widen(
        function, llvm_load(function, "i32", frame, state + (int64_t)offsetof(InterpreterState, instruction),
                            SPACE_FRAME));
    const char *is_long =
        llvm_value(function, "icmp eq i8 %s, %d", llvm_load(function, "i8", invoke, 3, SPACE_FIXED),
                   (int8_t)LONG_INVOKE_MARK);
    const char *ip = llvm_value(function, "getelementptr i8, ptr %s, i64 %s", invoke,
                                llvm_value(function, "select i1 %s, i64 5, i64 3", is_long));
    const char *extent =
        llvm_load(function, "i32", frame, state + (int64_t)offsetof(InterpreterState, extent), SPACE_FRAME);
    const char *sp = llvm_value(function, "getelementptr i8, ptr %s, i32 %s", frame,
                                llvm_value(function, "sub i32 0, %s", extent));
    llvm_store_slot(function, result, sp, -(int64_t)sizeof(Slot));
    const char *handler = handler_or_service(function, body, offsetof(BodyHead, resume), SERVICE_INTERPRET);
    llvm_tail_call(function, handler, ip,
                   llvm_offset(function, sp, -(int64_t)(kind_slots(result.kind) * sizeof(Slot))), frame,
                   body);
}

void llvm_return(Function *function, Kind kind)
{
    Activation *at = function->at;
    const MethodInfo *info = oracle_method(function->oracle, at->method);
    if (info->access & ACCESS_SYNCHRONIZED) {
        llvm_line(function, "br label %%%s", llvm_exit(function));
        return;
    }
    Operand result = kind == KIND_VOID ? (Operand){ nullptr, kind }
                                       : narrow_result(function, result_of(info), llvm_pop(function, kind));
    if (!at->caller) {
        return_to_frame(function, result);
        return;
    }
    if (kind != KIND_VOID)
        llvm_line(function, "store %s %s, ptr %s", llvm_type(kind), result.text,
                  llvm_variable(function, at, at->code->max_locals, kind));
    llvm_line(function, "br label %%m%u.return", at->number);
    at->returns = true;
}
