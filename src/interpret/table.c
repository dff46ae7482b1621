/* table.c: the handlers by opcode, and what code from LLVM calls (layout/interpreter_layout.h). */
#include "heap/heap.h"
#include "interpret/machine.h"
#include "sync/monitor.h"

#include <math.h>

static_assert(offsetof(Method, body) == METHOD_BODY_OFFSET);
static_assert(offsetof(MethodBody, instructions) == offsetof(BodyHead, instructions));
static_assert(offsetof(MethodBody, enter) == offsetof(BodyHead, enter));
static_assert(offsetof(MethodBody, resume) == offsetof(BodyHead, resume));

uint32_t routine_TRY_ARRAY_COPY(Reference source, int32_t source_index, Reference target,
                                int32_t target_index, int32_t count);

static HANDLER(interpret)
{
    DISPATCH();
}

static HANDLER(learn)
{
    MethodBody *compiled = method_widen(thread->head.callee)->body;
    SAVE();
    jit_note_unresolved_exit(thread, compiled);
    DISPATCH();
}

static uint32_t is_subtype(NarrowClass class, NarrowClass super)
{
    return class_is_subtype(class_widen(class), class_widen(super));
}

static uint32_t lock(Thread *thread, Reference object)
{
    return monitor_try_enter(thread, reference_decode(object), LOCK_PLAIN);
}

static uint32_t unlock(Thread *thread, Reference object)
{
    return thread->head.lock_top[-1].object.bits == object.bits && monitor_try_exit_newest(thread);
}

static double remainder_of(double dividend, double divisor)
{
    return fmod(dividend, divisor);
}

#define SERVICE(name, function) [SERVICE_##name] = (CodeAddress)(function)

HandlerTable handler_table = {
    {
#define OPCODE(name, mnemonic, length, effect, flow) [OP_##name] = handle_##name,
#include "classfile/opcodes.def"
#undef OPCODE
#define X(name) [QUICK_##name] = handle_##name,
        QUICK_OPCODES(X)
#undef X
    },
    { SERVICE(INTERPRET, handle_interpret), SERVICE(LEARN, handle_learn), SERVICE(CALL, handle_call_in_place),
      SERVICE(START, handle_start), SERVICE(RETURN_ADDRESS, stub_return_to_interpreter),
      SERVICE(ALLOCATE, heap_take_without_collecting), SERVICE(LOG_STORE, heap_log_store),
      SERVICE(IS_SUBTYPE, is_subtype), SERVICE(LOCK, lock), SERVICE(UNLOCK, unlock),
      SERVICE(COPY, routine_TRY_ARRAY_COPY), SERVICE(REMAINDER, remainder_of) },
};
