#include "jdk/threads.h"

#include "base/flags.h"
#include "heap/footprint.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "sync/monitor.h"
#include "sync/virtual_thread.h"

#include <sys/prctl.h>
#include <unistd.h>

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"

/* Lists a thread from Thread.start on, which is sooner than it attaches. */
static struct {
    Mutex lock;
    pthread_cond_t thread_ended;
    ThreadLibrary *newest;
    uint32_t holding_vm_open;
    ThreadCounts counts;
} registry;

static Handle system_group;
static Handle main_group;

Thread *library_thread_of(const Object *java_thread)
{
    if (is_virtual_thread(java_thread)) {
        const Object *carrier =
            object_load(java_thread, FIELD_OFFSET("java/lang/VirtualThread", "carrierThread"));
        Thread *thread = carrier ? library_thread_of(carrier) : nullptr;
        return thread && reference_decode(thread->head.current_thread) == java_thread ? thread : nullptr;
    }
    const ThreadSync *sync = sync_of(java_thread);
    return sync ? sync->thread : nullptr;
}

Handle library_system_group(void)
{
    return system_group;
}

static Object *holder_of(const Object *java_thread)
{
    return object_load(java_thread, FIELD_OFFSET(THREAD, "holder"));
}

static bool *daemon_field(const Object *java_thread)
{
    return &OBJECT_FIELD(bool, holder_of(java_thread), FIELD_OFFSET(THREAD "$FieldHolder", "daemon"));
}

static Thread *new_thread(size_t stack_size)
{
    Thread *thread = thread_create(stack_size);
    if (!thread)
        return nullptr;
    thread->jni = flags.CheckJNICalls ? jni_checking_functions() : &jni_functions;
    thread->library = memory_allocate(MEMORY_THREADS, sizeof(ThreadLibrary));
    sync_prepare_thread(thread);
    return thread;
}

static void release_parts(Thread *thread)
{
    sync_detach_thread(thread);
    if (thread->library->event_writer.slot)
        global_handle_release(thread->library->event_writer);
    VECTOR_RELEASE(MEMORY_THREADS, &thread->library->local_frames);
    memory_release(MEMORY_THREADS, thread->library, sizeof(ThreadLibrary));
    thread->library = nullptr;
}

static void attach(Thread *thread)
{
    sync_attach_thread(thread);
    thread_attach(thread);
    heap_attach_thread(thread);
    thread->library->system_id = gettid();
}

static void enlist(Thread *thread, Object *java_thread)
{
    ThreadLibrary *entry = thread->library;
    thread->is_daemon = *daemon_field(java_thread);
    entry->holds_vm_open = !thread->is_daemon;
    entry->object = global_handle_new(GLOBAL_STRONG, java_thread);
    activity_set(java_thread, ACTIVITY_RUNNABLE);
    sync_bind(java_thread, thread->sync);

    HOLD(&registry.lock);
    entry->next = registry.newest;
    if (entry->next)
        entry->next->previous = entry;
    registry.newest = entry;
    registry.holding_vm_open += entry->holds_vm_open;
    registry.counts.daemons += thread->is_daemon;
    registry.counts.started++;
    if (++registry.counts.live > registry.counts.peak)
        registry.counts.peak = registry.counts.live;
}

static void delist(Thread *thread)
{
    ThreadLibrary *entry = thread->library;
    HOLD(&registry.lock);
    *(entry->previous ? &entry->previous->next : &registry.newest) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    registry.counts.live--;
    registry.counts.daemons -= thread->is_daemon;
    registry.holding_vm_open -= entry->holds_vm_open;
    if (entry->holds_vm_open)
        pthread_cond_broadcast(&registry.thread_ended);
    global_handle_release(entry->object);
}

static void become(Thread *thread, const Object *java_thread)
{
    thread->head.current_thread = reference_encode(java_thread);
    thread->head.carrier_thread = thread->head.current_thread;
}

static void end_java_thread(Thread *thread, Handle self)
{
    static KnownMethod dispatch =
        KNOWN_METHOD(THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
    static KnownMethod leave = KNOWN_METHOD(THREAD, "exit", "()V");
    Handle uncaught = handle_new(thread, thread_take_exception(thread));
    if (uncaught.slot)
        java_call(thread, known_method(thread, &dispatch),
                  VALUES({ .handle = self }, { .handle = uncaught }));
    const Object *second = thread_take_exception(thread);
    if (second) {
        SCRATCH_ARENA(arena);
        fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_external_name(&arena, object_class(second)),
                string_to_text(&arena, object_load(handle_get(self), FIELD_OFFSET(THREAD, "name"))));
    }
    if (agents_exist)
        agents_note_thread_end(thread);
    RECORD(ThreadEnd, of_thread(handle_get(self)));
    java_call(thread, known_method(thread, &leave), VALUES({ .handle = self }));
    thread_take_exception(thread);
    monitor_exit_all(thread);

    monitor_enter(thread, self, LOCK_PLAIN);
    delist(thread);
    activity_set(handle_get(self), ACTIVITY_TERMINATED);
    sync_bind(handle_get(self), nullptr);
    monitor_notify_all(thread, handle_get(self));
    monitor_exit(thread, handle_get(self));
}

void library_end_thread(Thread *thread)
{
    if (thread->library->object.slot)
        end_java_thread(thread, handle_new(thread, handle_get(thread->library->object)));
    heap_detach_thread(thread);
    release_parts(thread);
    thread_detach(thread);
}

static void *run_thread(void *argument)
{
    static KnownMethod run = KNOWN_METHOD(THREAD, "run", "()V");
    Thread *thread = argument;
    attach(thread);
    Handle self = thread->library->object;
    become(thread, handle_get(self));
    {
        SCRATCH_ARENA(arena);
        prctl(PR_SET_NAME,
              string_to_text(&arena, object_load(handle_get(self), FIELD_OFFSET(THREAD, "name"))));
    }
    if (agents_exist)
        agents_note_thread_start(thread);
    if (!agents_exist || !agents_run_thread(thread))
        java_call_virtual(thread, known_method(thread, &run), VALUES({ .handle = self }));
    library_end_thread(thread);
    return nullptr;
}

static bool start_system_thread(Thread *thread, Thread *started)
{
    thread_become_safe(thread);
    bool has_started = system_start_thread(run_thread, started, thread_c_stack_size(started));
    thread_become_running(thread);
    return has_started;
}

void library_start_thread(Thread *thread, Handle java_thread)
{
    constexpr size_t usual_footprint = 64 * KILOBYTE;
    if (!footprint_admit(thread, usual_footprint, PURPOSE_THREAD))
        return;
    int64_t stack_size = OBJECT_FIELD(int64_t, holder_of(handle_get(java_thread)),
                                      FIELD_OFFSET(THREAD "$FieldHolder", "stackSize"));
    Thread *started = new_thread(stack_size > 0 ? (size_t)stack_size : 0);
    if (started) {
        enlist(started, handle_get(java_thread));
        RECORD(ThreadStart, of_thread(handle_get(java_thread)),
               of_thread(reference_decode(thread->head.current_thread)));
        if (start_system_thread(thread, started))
            return;
        delist(started);
        activity_set(handle_get(java_thread), ACTIVITY_NEW);
        sync_bind(handle_get(java_thread), nullptr);
        release_parts(started);
        thread_destroy(started);
    }
    throw_new(thread, EXCEPTION_OUT_OF_MEMORY,
              "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Thread *library_attach_system_thread(size_t stack_size)
{
    Thread *thread = new_thread(stack_size);
    if (thread)
        attach(thread);
    return thread;
}

/* The constructor asks for the current thread, so the object becomes that before it is constructed. */
bool library_adopt_thread(Thread *thread, Handle group, const char *name, bool is_daemon)
{
    static KnownMethod named = KNOWN_METHOD(THREAD, "<init>", "(L" GROUP ";Ljava/lang/String;)V");
    static KnownMethod unnamed = KNOWN_METHOD(THREAD, "<init>", "(L" GROUP ";Ljava/lang/Runnable;)V");
    HANDLE_SCOPE(thread);
    if (!class_initialize(thread, core.thread))
        return false;
    Handle self = handle_new(thread, heap_new_instance(thread, core.thread));
    Handle text = handle_new(thread, self.slot && name ? string_from_text(thread, name) : nullptr);
    if (thread_has_exception(thread))
        return false;
    become(thread, handle_get(self));
    java_call(thread, known_method(thread, name ? &named : &unnamed),
              VALUES({ .handle = self }, { .handle = group.slot ? group : main_group }, { .handle = text }));
    if (thread_has_exception(thread))
        return false;
    *daemon_field(handle_get(self)) = is_daemon;
    enlist(thread, handle_get(self));
    if (agents_exist)
        agents_note_thread_start(thread);
    return true;
}

bool library_create_main_thread(Thread *thread)
{
    static KnownClass system = KNOWN_CLASS("java/lang/System");
    static KnownClass group = KNOWN_CLASS(GROUP);
    static KnownMethod root_constructor = KNOWN_METHOD(GROUP, "<init>", "()V");
    static KnownMethod constructor = KNOWN_METHOD(GROUP, "<init>", "(L" GROUP ";Ljava/lang/String;IZ)V");
    constexpr int32_t highest_priority = 10;
    HANDLE_SCOPE(thread);
    if (!class_initialize(thread, core.string) || !known_class(thread, &system) ||
        !class_initialize(thread, core.class) || !known_class(thread, &group))
        return false;
    Handle root = java_construct(thread, known_method(thread, &root_constructor), nullptr);
    Handle name = handle_new(thread, root.slot ? string_from_text(thread, "main") : nullptr);
    if (!name.slot)
        return false;
    Handle child = java_construct(
        thread, known_method(thread, &constructor),
        VALUES({ .handle = root }, { .handle = name }, { .i = highest_priority }, { .i = false }));
    system_group = global_handle_new(GLOBAL_STRONG, handle_get(root));
    main_group = global_handle_new(GLOBAL_STRONG, handle_get(child));
    return child.slot && library_adopt_thread(thread, main_group, "main", false);
}

void library_await_last_thread(Thread *thread)
{
    thread_become_safe(thread);
    pthread_mutex_lock(&registry.lock);
    while (registry.holding_vm_open > thread->library->holds_vm_open)
        pthread_cond_wait(&registry.thread_ended, &registry.lock);
    pthread_mutex_unlock(&registry.lock);
    thread_become_running(thread);
}

void library_push_platform_threads(Thread *thread)
{

    HOLD(&registry.lock);
    for (const ThreadLibrary *entry = registry.newest; entry; entry = entry->next)
        handle_new(thread, handle_get(entry->object));
}

Object *library_all_threads(Thread *thread)
{
    HANDLE_SCOPE(thread);
    const Reference *first = thread->handle_top;
    library_push_platform_threads(thread);
    int32_t count = (int32_t)(thread->handle_top - first);
    Handle array = new_object_array(thread, core.thread, count);
    for (int32_t i = 0; array.slot && i < count; i++)
        store_element(thread, array, i, reference_decode(first[count - 1 - i]));
    return handle_get(array);
}

ThreadCounts library_thread_counts(void)
{
    HOLD(&registry.lock);
    return registry.counts;
}

void library_reset_peak_thread_count(void)
{
    HOLD(&registry.lock);
    registry.counts.peak = registry.counts.live;
}

int64_t library_thread_id(const Object *java_thread)
{
    return OBJECT_FIELD(int64_t, java_thread, FIELD_OFFSET(THREAD, "tid"));
}

/* The low two bits of one of Linux's CPU clocks choose what it counts. */
static int64_t cpu_time(const Thread *subject, bool is_user_only)
{
    clockid_t clock = 0;
    struct timespec time = {};
    if (pthread_getcpuclockid(subject->system_thread, &clock) == 0)
        clock_gettime(is_user_only ? (clock & ~3) | 1 : clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t library_thread_usage(int64_t id, UsageKind kind)
{
    HOLD(&registry.lock);
    const ThreadLibrary *entry = registry.newest;
    while (entry && library_thread_id(handle_get(entry->object)) != id)
        entry = entry->next;
    if (!entry || !entry->system_id)
        return entry ? 0 : -1;
    const Thread *subject = sync_of(handle_get(entry->object))->thread;
    return kind == USAGE_ALLOCATION ? (int64_t)heap_allocated_by(subject)
                                    : cpu_time(subject, kind == USAGE_USER_TIME);
}

static void *run_service(void *argument)
{
    const Service *service = argument;
    prctl(PR_SET_NAME, service->name);
    Thread *thread = library_attach_system_thread(0);
    if (!thread)
        return nullptr;
    if (library_adopt_thread(thread, system_group, service->name, true))
        service->body(thread);
    library_end_thread(thread);
    return nullptr;
}

bool library_start_service(const Service *service)
{
    pthread_t system_thread;
    return pthread_create(&system_thread, nullptr, run_service, (void *)service) == 0;
}
