#include "jdk/thread_registry.h"

#include "jdk/thread_object.h"
#include "jdk/threads.h"
#include "sync/thread_sync.h"

static struct {
    Mutex lock;
    pthread_cond_t thread_ended;
    ThreadLibrary *newest;
    const ThreadLibrary *last_found;
    uint32_t holding_vm_open;
    ThreadCounts counts;
} registry;

void thread_registry_add(Thread *thread, Object *java_thread)
{
    ThreadLibrary *entry = thread->library;
    thread->is_daemon = *java_thread_daemon_field(java_thread);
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

void thread_registry_remove(Thread *thread)
{
    ThreadLibrary *entry = thread->library;
    HOLD(&registry.lock);
    *(entry->previous ? &entry->previous->next : &registry.newest) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    registry.last_found = nullptr;
    registry.counts.live--;
    registry.counts.daemons -= thread->is_daemon;
    registry.holding_vm_open -= entry->holds_vm_open;
    if (entry->holds_vm_open)
        pthread_cond_broadcast(&registry.thread_ended);
    global_handle_release(entry->object);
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

/* The low two bits of one of Linux's CPU clocks choose what it counts. */
static int64_t cpu_time(const Thread *subject, bool is_user_only)
{
    clockid_t clock = 0;
    struct timespec time = {};
    if (pthread_getcpuclockid(subject->system_thread, &clock) == 0)
        clock_gettime(is_user_only ? (clock & ~3) | 1 : clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool has_id(const ThreadLibrary *entry, int64_t id)
{
    return entry && java_thread_id(handle_get(entry->object)) == id;
}

/* Monitoring asks about all the threads in turn, so the search spreads out from the last one found. */
static const ThreadLibrary *find_by_id(int64_t id)
{
    const ThreadLibrary *older = registry.last_found ? registry.last_found : registry.newest;
    const ThreadLibrary *newer = older;
    while ((older || newer) && !has_id(older, id) && !has_id(newer, id)) {
        older = older ? older->next : nullptr;
        newer = newer ? newer->previous : nullptr;
    }
    registry.last_found = has_id(older, id) ? older : newer;
    return registry.last_found;
}

int64_t library_thread_usage(int64_t id, UsageKind kind)
{
    HOLD(&registry.lock);
    const ThreadLibrary *entry = find_by_id(id);
    if (!entry || !entry->system_id)
        return entry ? 0 : -1;
    const Thread *subject = sync_of(handle_get(entry->object))->thread;
    return kind == USAGE_ALLOCATION ? (int64_t)heap_allocated_by(subject)
                                    : cpu_time(subject, kind == USAGE_USER_TIME);
}
