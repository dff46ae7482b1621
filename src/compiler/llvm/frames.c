/* frames.c: operands, locals, and bringing the interpreter's frames up to date. */
#include "compiler/llvm/function.h"

void llvm_push(Function *function, Kind kind, const char *text)
{
    Activation *at = function->at;
    at->stack[at->depth++] = (Operand){ text, kind_on_stack(kind) };
    if (kind_slots(kind) == 2)
        at->stack[at->depth++] = (Operand){ nullptr, KIND_VOID };
}

Operand llvm_pop(Function *function, Kind kind)
{
    function->at->depth -= kind_slots(kind);
    return function->at->stack[function->at->depth];
}

/* References share the ints' variables. */
const char *llvm_variable(Function *function, Activation *activation, uint32_t slot, Kind kind)
{
    static_assert(KIND_LONG < 8 && KIND_FLOAT < 8 && KIND_DOUBLE < 8 && KIND_INT < 8);
    kind = kind == KIND_REFERENCE ? KIND_INT : kind;
    const char *name =
        arena_format(function->arena, "%%m%u.%u.%c", activation->number, slot, kind_letter(kind));
    if (!(activation->local_kinds[slot] >> kind & 1)) {
        ByteWriter *output = function->output;
        function->output = &function->variables;
        llvm_line(function, "%s = alloca %s", name, llvm_type(kind));
        function->output = output;
        activation->local_kinds[slot] |= 1 << kind;
    }
    return name;
}

void llvm_set_local(Function *function, uint32_t slot, Operand value)
{
    const char *type = llvm_type(value.kind);
    llvm_line(function, "store %s %s, ptr %s", type, value.text,
              llvm_variable(function, function->at, slot, value.kind));
    llvm_store(function, type, value.text, "%fp", function->at->frame_offset + frame_local_offset(slot),
               SPACE_FRAME);
}

void llvm_store_slot(Function *function, Operand value, const char *frame, int64_t offset)
{
    if (value.kind == KIND_INT || value.kind == KIND_REFERENCE)
        value = (Operand){ llvm_value(function, "zext i32 %s to i64", value.text), KIND_LONG };
    if (value.kind != KIND_VOID)
        llvm_store(function, llvm_type(value.kind), value.text, frame, offset, SPACE_FRAME);
}

/* Returns the frame's extent. */
static uint32_t store_operands(Function *function, const Activation *activation, const Operand *stack,
                               uint32_t depth)
{
    uint32_t first = activation->code->max_locals;
    for (uint32_t i = 0; i < depth; i++)
        llvm_store_slot(function, stack[i], "%fp", activation->frame_offset + frame_local_offset(first + i));
    return (uint32_t)(sizeof(InterpreterState) + (first + depth) * sizeof(Slot));
}

static const char *body_of(Function *function, const Activation *activation)
{
    if (!activation->caller)
        return "%body";
    const char *method =
        llvm_widen(function, llvm_constant(function, RELOCATION_METHOD, activation->method.index));
    return llvm_load(function, "ptr", method, METHOD_BODY_OFFSET, SPACE_FIXED);
}

static void store_state(Function *function, const Activation *activation, size_t member, const char *value)
{
    llvm_store(function, "i32", value, "%fp",
               activation->frame_offset - (int64_t)(sizeof(InterpreterState) - member), SPACE_FRAME);
}

int32_t llvm_callee_frame_offset(const Activation *activation)
{
    uint32_t size = interpreter_frame_size(activation->code->max_locals, activation->code->max_stack);
    return activation->frame_offset - (int32_t)(size + sizeof(FrameLink));
}

int32_t llvm_save_for_call(Function *function, const Activation *activation)
{
    const char *body = body_of(function, activation);
    if (activation->caller) {
        llvm_save_for_call(function, activation->caller);
        store_state(function, activation, offsetof(InterpreterState, body), llvm_narrow(function, body));
    }
    const char *instructions =
        llvm_load(function, "ptr", body, offsetof(BodyHead, instructions), SPACE_FIXED);
    store_state(function, activation, offsetof(InterpreterState, instruction),
                llvm_narrow(function, llvm_offset(function, instructions, activation->bci)));
    store_state(
        function, activation, offsetof(InterpreterState, extent),
        llvm_number(function, store_operands(function, activation, activation->stack, activation->depth)));
    int32_t callee = llvm_callee_frame_offset(activation);
    llvm_store(function, "ptr", llvm_offset(function, "%fp", activation->frame_offset), "%fp", callee,
               SPACE_FRAME);
    llvm_store(function, "ptr", llvm_service(function, SERVICE_RETURN_ADDRESS), "%fp",
               callee + (int64_t)offsetof(FrameLink, return_address), SPACE_FRAME);
    return callee;
}

void llvm_tail_call(Function *function, const char *handler, const char *ip, const char *sp, const char *fp,
                    const char *body)
{
    llvm_line(
        function, "ret i32 %s",
        llvm_value(
            function,
            "musttail call preserve_nonecc i32 %s(ptr %%thread, ptr %s, ptr %s, ptr %s, ptr %s, ptr %%table)",
            handler, ip, sp, fp, body));
}

/* An activation's exits share their ending, which takes the bci, the extent and the service from one
 * variable. */
static void leave(Function *function, Service service)
{
    Activation *at = function->at;
    uint64_t extent = store_operands(function, at, at->stack_before, at->depth_before);
    llvm_line(function, "store i64 %lu, ptr %%exit", extent << 32 | (uint64_t)service << 16 | at->bci);
    llvm_line(function, "br label %%m%u.exit", at->number);
    at->has_exits = true;
}

const char *llvm_exit(Function *function)
{
    Activation *at = function->at;
    if (at->exit)
        return at->exit;
    at->exit = llvm_label(function);
    function->output = &function->exits;
    llvm_place(function, at->exit);
    leave(function, SERVICE_INTERPRET);
    function->output = &function->code;
    return at->exit;
}

void llvm_require(Function *function, const char *condition)
{
    llvm_expect(function, condition, llvm_exit(function));
}

void llvm_name_compiled_method(Function *function)
{
    llvm_store(function, "i32",
               llvm_constant(function, RELOCATION_METHOD, function->compilation->request.method.index),
               "%thread", offsetof(ThreadHead, callee), SPACE_THREAD);
}

void llvm_exit_to_learn(Function *function)
{
    llvm_name_compiled_method(function);
    leave(function, SERVICE_LEARN);
}

void llvm_finish_exits(Function *function)
{
    const Activation *at = function->at;
    if (!at->has_exits)
        return;
    function->output = &function->exits;
    llvm_line(function, "m%u.exit:", at->number);
    const char *body = body_of(function, at);
    if (at->caller) {
        llvm_save_for_call(function, at->caller);
        store_state(function, at, offsetof(InterpreterState, body), llvm_narrow(function, body));
    }
    const char *packed = llvm_value(function, "load i64, ptr %%exit");
    const char *instructions =
        llvm_load(function, "ptr", body, offsetof(BodyHead, instructions), SPACE_FIXED);
    const char *ip = llvm_value(function, "getelementptr i8, ptr %s, i64 %s", instructions,
                                llvm_value(function, "and i64 %s, 65535", packed));
    const char *frame = llvm_offset(function, "%fp", at->frame_offset);
    const char *below =
        llvm_value(function, "sub i64 0, %s", llvm_value(function, "lshr i64 %s, 32", packed));
    const char *sp = llvm_value(function, "getelementptr i8, ptr %s, i64 %s", frame, below);
    const char *service =
        llvm_value(function, "and i64 %s, 255", llvm_value(function, "lshr i64 %s, 16", packed));
    const char *place = llvm_value(function, "getelementptr ptr, ptr %%table, i64 %s", service);
    llvm_tail_call(function,
                   llvm_load(function, "ptr", place, OPCODE_HANDLERS * sizeof(CodeAddress), SPACE_FIXED), ip,
                   sp, frame, body);
    function->output = &function->code;
}
