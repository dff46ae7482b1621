/* unsafe_natives.c: Unsafe's questions about layout, its parking, and the closing of shared arenas. */
#include "code/stack_walker.h"
#include "jdk/reflection.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/threads.h"
#include "object/recorder.h"
#include "sync/thread_sync.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

#define CONSTANTS "jdk/internal/misc/UnsafeConstants"

bool library_set_unsafe_constants(Thread *thread)
{
    static KnownClass constants = KNOWN_CLASS(CONSTANTS);
    const Class *class = known_class(thread, &constants);
    if (!class)
        return false;
    Object *statics = class_mirror(class);
    OBJECT_FIELD(int32_t, statics, FIELD_OFFSET(CONSTANTS, "ADDRESS_SIZE0")) = sizeof(void *);
    OBJECT_FIELD(int32_t, statics, FIELD_OFFSET(CONSTANTS, "PAGE_SIZE")) = PAGE_BYTES;
    OBJECT_FIELD(bool, statics, FIELD_OFFSET(CONSTANTS, "UNALIGNED_ACCESS")) = true;
    return true;
}

static const Field *field_argument(Thread *thread, Arguments arguments, bool must_be_static)
{
    const Field *field = reflected_field(argument_object(arguments, 1));
    if (((field->access & ACCESS_STATIC) != 0) == must_be_static)
        return field;
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, nullptr);
    return nullptr;
}

static Slot instance_field_offset(Thread *thread, Arguments arguments)
{
    const Field *field = field_argument(thread, arguments, false);
    return result_long(field ? field->offset : 0);
}

static Slot static_field_offset(Thread *thread, Arguments arguments)
{
    const Field *field = field_argument(thread, arguments, true);
    return result_long(field ? field->offset : 0);
}

static Slot static_field_base(Thread *thread, Arguments arguments)
{
    const Field *field = field_argument(thread, arguments, true);
    return result_class(field ? field->holder : nullptr);
}

static Slot named_field_offset(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *name = string_to_text(&arena, argument_object(arguments, 2));
    const Field *field = class_declared_field(argument_class(arguments, 1), symbol_of(name), nullptr);
    if (!field)
        throw_new(thread, EXCEPTION_INTERNAL, "%s", name);
    return result_long(field ? field->offset : 0);
}

static const ClassHead *array_argument(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 1);
    if (class_is_array(class))
        return &class->head;
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "not an array class");
    return nullptr;
}

static Slot array_base(Thread *thread, Arguments arguments)
{
    const ClassHead *class = array_argument(thread, arguments);
    return result_int(class ? (int32_t)class->instance_size : 0);
}

static Slot array_scale(Thread *thread, Arguments arguments)
{
    const ClassHead *class = array_argument(thread, arguments);
    return result_int(class ? 1 << class->element_shift : 0);
}

static Slot should_be_initialized(Thread *, Arguments arguments)
{
    return result_int(!class_is_initialized(argument_class(arguments, 1)));
}

static Slot ensure_initialized(Thread *thread, Arguments arguments)
{
    class_initialize(thread, argument_class(arguments, 1));
    return RESULT_VOID;
}

static Slot allocate_instance(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 1)))
        return RESULT_VOID;
    return result_object(reflect_allocate(thread, argument_class(arguments, 1)));
}

static Slot throw_exception(Thread *thread, Arguments arguments)
{
    if (require_object(thread, argument_object(arguments, 1)))
        thread_throw(thread, argument_object(arguments, 1));
    return RESULT_VOID;
}

static Slot load_average(Thread *, Arguments arguments)
{
    return result_int(
        getloadavg(ARRAY_ELEMENTS(double, argument_object(arguments, 1)), argument(arguments, 2).i));
}

static const Object *blocker_of(const Thread *thread)
{
    return object_load(reference_decode(thread->head.carrier_thread), THREAD_FIELD("parkBlocker"));
}

/* The library's locks are the synchronizers of its package for locks. */
static bool is_lock(const Object *blocker)
{
    static KnownClass synchronizer = KNOWN_CLASS("java/util/concurrent/locks/AbstractOwnableSynchronizer");
    const Class *class = known_class_if_loaded(&synchronizer);
    return class && object_is_instance(blocker, class) && object_class(blocker)->package == class->package;
}

static void record_parking(Thread *thread, int64_t start, bool is_absolute, int64_t time)
{
    const Object *blocker = blocker_of(thread);
    RECORD_SPAN(ThreadPark, start, of_class(blocker ? object_class(blocker) : nullptr),
                of_number(is_absolute || !time ? NO_VALUE : time), of_number(is_absolute ? time : NO_VALUE),
                of_number(blocker));
}

static Slot park(Thread *thread, Arguments arguments)
{
    bool is_absolute = argument(arguments, 1).i;
    int64_t time = argument(arguments, 2).j;
    int64_t deadline = NO_DEADLINE;
    if (time < 0) {
        deadline = 0;
    } else if (is_absolute) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        int64_t milliseconds = time - (now.tv_sec * 1000 + now.tv_nsec / 1000000);
        deadline = milliseconds > 0 ? deadline_after(milliseconds, 1000000) : 0;
    } else if (time) {
        deadline = deadline_after(time, 1);
    }
    int64_t start = RECORDER_START(ThreadPark);
    if (deadline)
        sync_watch_briefly(thread, is_lock(blocker_of(thread)));
    sync_park(thread, deadline);
    if (start)
        record_parking(thread, start, is_absolute, time);
    return RESULT_VOID;
}

static Slot unpark(Thread *, Arguments arguments)
{
    const Object *java_thread = argument_object(arguments, 1);
    ThreadSync *sync = java_thread ? sync_of(java_thread) : nullptr;
    if (sync)
        sync_unpark(sync);
    return RESULT_VOID;
}

static bool is_in_scoped_access(const Thread *subject)
{
    constexpr uint32_t deepest_access = 10;
    StackWalker walker = walker_start(&subject->head.top);
    for (uint32_t depth = 0; depth < deepest_access && walker_next_method(&walker); depth++) {
        if (walker.position.method->annotations & ANNOTATION_SCOPED)
            return true;
    }
    return false;
}

/* The session is already marked closed, so only accesses that have passed their check can touch its memory.
 * They are short: wait until each thread has been seen outside one. */
static Slot close_scope(Thread *thread, Arguments)
{
    static _Atomic uint64_t closings;
    uint64_t closing = ++closings;
    for (bool is_clear = false; !is_clear; sched_yield()) {
        is_clear = true;
        pause_begin(thread);
        for (Thread *other = first_thread; other; other = other->next) {
            other->arenas_closed++;
            if (!other->library || other->library->scope_closings_seen >= closing)
                continue;
            if (is_in_scoped_access(other))
                is_clear = false;
            else
                other->library->scope_closings_seen = closing;
        }
        pause_end(thread);
    }
    return RESULT_VOID;
}

// clang-format off
BUILTINS(unsafe_builtins, "jdk/internal/misc/Unsafe",
    { "objectFieldOffset0", nullptr, instance_field_offset },
    { "objectFieldOffset1", nullptr, named_field_offset },
    { "staticFieldOffset0", nullptr, static_field_offset },
    { "staticFieldBase0", nullptr, static_field_base },
    { "arrayBaseOffset0", nullptr, array_base },
    { "arrayIndexScale0", nullptr, array_scale },
    { "shouldBeInitialized0", nullptr, should_be_initialized },
    { "ensureClassInitialized0", nullptr, ensure_initialized },
    { "allocateInstance", nullptr, allocate_instance },
    { "throwException", nullptr, throw_exception },
    { "getLoadAverage0", nullptr, load_average },
    { "park", nullptr, park },
    { "unpark", nullptr, unpark });

BUILTINS(scoped_access_builtins, "jdk/internal/misc/ScopedMemoryAccess", { "closeScope0", nullptr, close_scope });
// clang-format on
