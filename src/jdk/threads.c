#include "jdk/threads.h"

#include "base/flags.h"
#include "heap/footprint.h"
#include "jdk/jni_table.h"
#include "jdk/support.h"
#include "jdk/thread_object.h"
#include "jdk/thread_registry.h"
#include "object/agent_events.h"
#include "object/recorder.h"
#include "sync/monitor.h"
#include "sync/virtual_thread.h"

#include <sys/prctl.h>
#include <unistd.h>

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"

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
    VECTOR_RELEASE(MEMORY_THREADS, &thread->library->vacant_slots);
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
                string_to_text(&arena, java_thread_name(handle_get(self))));
    }
    if (agents_exist)
        agents_note_thread_end(thread);
    RECORD(ThreadEnd, of_thread(handle_get(self)));
    java_call(thread, known_method(thread, &leave), VALUES({ .handle = self }));
    thread_take_exception(thread);
    monitor_exit_all(thread);

    monitor_enter(thread, self, LOCK_PLAIN);
    thread_registry_remove(thread);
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
        prctl(PR_SET_NAME, string_to_text(&arena, java_thread_name(handle_get(self))));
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
    int64_t stack_size =
        OBJECT_FIELD(int64_t, java_thread_holder(handle_get(java_thread)), HOLDER_FIELD("stackSize"));
    Thread *started = new_thread(stack_size > 0 ? (size_t)stack_size : 0);
    if (started) {
        thread_registry_add(started, handle_get(java_thread));
        RECORD(ThreadStart, of_thread(handle_get(java_thread)),
               of_thread(reference_decode(thread->head.current_thread)));
        if (start_system_thread(thread, started))
            return;
        thread_registry_remove(started);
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
    *java_thread_daemon_field(handle_get(self)) = is_daemon;
    thread_registry_add(thread, handle_get(self));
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
