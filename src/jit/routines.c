/* routines.c: what compiled code calls for its slow paths. routines.def says what each takes and gives. */
#include "base/remainder.h"
#include "code/stack_walker.h"
#include "heap/heap.h"
#include "jit/routine_stubs.h"
#include "link/loader.h"
#include "sync/monitor.h"

static Slot argument(const Thread *thread, uint32_t index)
{
    return thread->head.runtime_arguments[index];
}

static Object *object_argument(const Thread *thread, uint32_t index)
{
    return reference_decode(argument(thread, index).reference);
}

static Class *class_argument(const Thread *thread, uint32_t index)
{
    return FROM_LOW_ADDRESS(Class, (uint32_t)argument(thread, index).i);
}

static void give_object(Thread *thread, const Object *object)
{
    thread->head.result.bits = reference_encode(object).bits;
}

void routine_POLL(Thread *thread)
{
    thread_poll(thread);
    if (UNLIKELY(thread->has_memory_fault))
        thread_throw_memory_fault(thread);
}

/* ---- Throwing ---- */

static void note_failed_check(const Thread *thread, TrapReason reason)
{
    CodeAddress pc = thread->head.top.pc;
    CodePosition position = code_position(code_find(pc), pc);
    jit_note_trap(position.method->body, position.bci, reason);
}

void routine_THROW_NULL_POINTER(Thread *thread)
{
    note_failed_check(thread, TRAP_NULL_CHECK);
    throw_new(thread, EXCEPTION_NULL_POINTER, nullptr);
}

void routine_THROW(Thread *thread)
{
    if (object_argument(thread, 0))
        thread_throw(thread, object_argument(thread, 0));
    else
        routine_THROW_NULL_POINTER(thread);
}

void routine_THROW_INDEX(Thread *thread)
{
    note_failed_check(thread, TRAP_RANGE_CHECK);
    throw_index_out_of_bounds(thread, argument(thread, 0).i, argument(thread, 1).i);
}

void routine_THROW_ARRAY_INDEX(Thread *thread)
{
    thread->head.runtime_arguments[1].i = array_length(object_argument(thread, 1));
    routine_THROW_INDEX(thread);
}

void routine_THROW_DIVIDE_BY_ZERO(Thread *thread)
{
    note_failed_check(thread, TRAP_DIVIDE_BY_ZERO);
    throw_new(thread, EXCEPTION_ARITHMETIC, "/ by zero");
}

void routine_THROW_CLASS_CAST(Thread *thread)
{
    note_failed_check(thread, TRAP_CLASS_CAST);
    throw_class_cast(thread, object_class(object_argument(thread, 0)), class_argument(thread, 1));
}

void routine_THROW_ARRAY_STORE(Thread *thread)
{
    note_failed_check(thread, TRAP_ARRAY_STORE);
    throw_array_store(thread, object_class(object_argument(thread, 0)));
}

void routine_THROW_NOT_IMPLEMENTING(Thread *thread)
{
    throw_not_implementing(thread, object_class(object_argument(thread, 0)), class_argument(thread, 1));
}

/* ---- Classes and allocation ---- */

void routine_INITIALIZE_CLASS(Thread *thread)
{
    class_initialize(thread, class_argument(thread, 0));
}

void routine_NEW_INSTANCE(Thread *thread)
{
    Class *class = class_argument(thread, 0);
    if (class_initialize(thread, class))
        give_object(thread, heap_new_instance(thread, class));
}

void routine_NEW_ARRAY(Thread *thread)
{
    give_object(thread, heap_new_array(thread, class_argument(thread, 0), argument(thread, 1).i));
}

void routine_NEW_MULTI_ARRAY(Thread *thread)
{
    int32_t lengths[UINT8_MAX];
    uint32_t dimensions = (uint32_t)argument(thread, 1).i;
    for (uint32_t i = 0; i < dimensions; i++)
        lengths[i] = thread->head.integer_arguments[i].i;
    give_object(thread, heap_new_multi_array(thread, class_argument(thread, 0), dimensions, lengths));
}

/* ---- Monitors ---- */

void routine_MONITOR_ENTER(Thread *thread)
{
    HANDLE_SCOPE(thread);
    monitor_enter_from_java(thread, handle_new(thread, object_argument(thread, 0)),
                            (LockFlags)argument(thread, 1).i);
}

void routine_MONITOR_EXIT(Thread *thread)
{
    if (object_argument(thread, 0))
        monitor_exit(thread, object_argument(thread, 0));
    else
        monitor_exit_method(thread);
}

void routine_UNLOCK_METHOD(Thread *thread)
{
    monitor_exit_method(thread);
}

/* ---- The heap ---- */

void routine_LOG_STORE(Thread *thread)
{
    heap_log_store(thread, object_argument(thread, 0), (Reference *)(uintptr_t)argument(thread, 1).bits);
}

/* ---- Leaves ---- */

float routine_FLOAT_REMAINDER(float dividend, float divisor)
{
    return float_remainder(dividend, divisor);
}

double routine_DOUBLE_REMAINDER(double dividend, double divisor)
{
    return floating_remainder(dividend, divisor);
}
