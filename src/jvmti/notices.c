#include "jvmti/notices.h"

#include "code/code_record.h"
#include "jdk/threads.h"
#include "jvmti/agent_threads.h"

#include <semaphore.h>

constexpr int32_t DEFAULT_SAMPLING_INTERVAL = 512 * KILOBYTE;

typedef struct {
    jmethodID method;
    const uint8_t *start;
    uint32_t size;
    Handle mirror; /* global: keeps the class of loaded code */
} CodeNotice;

typedef VECTOR(CodeNotice) CodeNotices;

int32_t agents_sampling_interval = DEFAULT_SAMPLING_INTERVAL;
static sem_t wakeups;
static _Atomic bool has_thread;
static _Atomic bool has_collected;
static Mutex lock;
static CodeNotices code_notices;

static void wake(void)
{
    int unheard = 0;
    if (has_thread && sem_getvalue(&wakeups, &unheard) == 0 && !unheard)
        sem_post(&wakeups);
}

static CodeNotice notice_of(const Method *method, const uint8_t *start, uint32_t size)
{
    return (CodeNotice){ (jmethodID)method, start, size,
                         size ? global_handle_new(GLOBAL_STRONG, class_mirror(method->holder)) : (Handle){} };
}

void agents_note_code(Method *method, const uint8_t *start, uint32_t size)
{
    HOLD(&lock);
    VECTOR_APPEND(MEMORY_OTHER, &code_notices, notice_of(method, start, size));
    wake();
}

static CodeNotices take_code_notices(void)
{
    HOLD(&lock);
    CodeNotices taken = code_notices;
    code_notices = (CodeNotices){};
    return taken;
}

static void post_code_notices(Thread *thread, CodeNotices notices)
{
    thread_become_safe(thread);
    VECTOR_FOR_EACH (notice, &notices) {
        if (notice->size) {
            POST_PLAINLY(COMPILED_METHOD_LOAD, CompiledMethodLoad, notice->method, (jint)notice->size,
                         notice->start, 0, nullptr, nullptr);
        } else {
            POST_PLAINLY(COMPILED_METHOD_UNLOAD, CompiledMethodUnload, notice->method, notice->start);
        }
    }
    thread_become_running(thread);
    VECTOR_FOR_EACH (notice, &notices)
        global_handle_release(notice->mirror);
    VECTOR_RELEASE(MEMORY_OTHER, &notices);
}

typedef struct {
    EntryVisitor visitor;
    VECTOR(jlong) tags;
} FreedTags;

static int64_t take_if_dead(EntryVisitor *visitor, Object *object, int64_t tag)
{
    if (!object)
        VECTOR_APPEND(MEMORY_OTHER, &((FreedTags *)visitor)->tags, tag);
    return object ? tag : 0;
}

static void post_freed_tags_of(Thread *thread, Environment *environment)
{
    FreedTags freed = { .visitor = { take_if_dead } };
    object_table_visit(&environment->tags, &freed.visitor);
    thread_become_safe(thread);
    VECTOR_FOR_EACH (tag, &freed.tags) {
        if ((environment->events & EVENT_BIT(OBJECT_FREE)) && environment->callbacks.ObjectFree &&
            agent_phase == JVMTI_PHASE_LIVE)
            environment->callbacks.ObjectFree(&environment->functions, *tag);
    }
    thread_become_running(thread);
    VECTOR_RELEASE(MEMORY_OTHER, &freed.tags);
}

/* One thread at a time, so that the end of the VM waits for a batch that is under way. */
static void post_freed_tags(Thread *thread)
{
    static Mutex batch_lock;
    thread_become_safe(thread);
    HOLD(&batch_lock);
    thread_become_running(thread);
    if (!atomic_exchange(&has_collected, false))
        return;
    for (Environment *environment = nullptr; (environment = environment_after(environment));)
        post_freed_tags_of(thread, environment);
}

void notices_finish(Thread *thread)
{
    if (AGENT_WANTS(OBJECT_FREE))
        post_freed_tags(thread);
}

/* It has no java.lang.Thread, so no debugger can suspend it. */
static void *run(void *)
{
    Thread *thread = library_attach_system_thread(0);
    while (thread && agent_phase == JVMTI_PHASE_LIVE) {
        HANDLE_SCOPE(thread);
        post_code_notices(thread, take_code_notices());
        post_freed_tags(thread);
        thread_become_safe(thread);
        sem_wait(&wakeups);
        thread_become_running(thread);
    }
    if (thread)
        library_end_thread(thread);
    return nullptr;
}

static void start(void)
{
    sem_init(&wakeups, 0, 0);
    has_thread = system_start_thread(run, nullptr, MEGABYTE);
}

void notices_start_if_wanted(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (agent_phase == JVMTI_PHASE_LIVE && (AGENT_WANTS(OBJECT_FREE) || AGENT_WANTS(COMPILED_METHOD_LOAD) ||
                                            AGENT_WANTS(COMPILED_METHOD_UNLOAD)))
        pthread_once(&once, start);
}

void agents_note_collection(bool has_ended)
{
    if (agent_phase != JVMTI_PHASE_LIVE)
        return;
    if (!has_ended) {
        POST_PLAINLY(GARBAGE_COLLECTION_START, GarbageCollectionStart);
        return;
    }
    POST_PLAINLY(GARBAGE_COLLECTION_FINISH, GarbageCollectionFinish);
    has_collected = true;
    wake();
}

void agents_note_allocation(Thread *thread, Handle object)
{
    static thread_local bool is_posting;
    if (is_posting || !agent_identity(thread))
        return;
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    jclass class = class_to_agent(thread, object_class(handle_get(object)));
    jlong size = (jlong)object_size(handle_get(object));
    is_posting = true;
    POST(thread, SAMPLED_OBJECT_ALLOC, SampledObjectAlloc, self, handle_to_jni(object), class, size);
    is_posting = false;
}

void agents_note_exhaustion(Thread *thread, const char *message)
{
    HANDLE_SCOPE(thread);
    jint kind = JVMTI_RESOURCE_EXHAUSTED_OOM_ERROR |
                (strstr(message, "heap space") ? JVMTI_RESOURCE_EXHAUSTED_JAVA_HEAP : 0) |
                (strstr(message, "native thread") ? JVMTI_RESOURCE_EXHAUSTED_THREADS : 0);
    POST(thread, RESOURCE_EXHAUSTED, ResourceExhausted, kind, nullptr, message);
}

static jvmtiError set_sampling_interval(jvmtiEnv *env, jint bytes)
{
    REQUIRE_CAPABILITY(env, can_generate_sampled_object_alloc_events);
    REQUIRE(bytes >= 0, ILLEGAL_ARGUMENT);
    agents_sampling_interval = bytes;
    return JVMTI_ERROR_NONE;
}

static CodeNotices list_all_code(void)
{
    CodeNotices notices = {};
    HOLD(&code_lock);
    VECTOR_FOR_EACH (code, &all_code)
        VECTOR_APPEND(MEMORY_OTHER, &notices, notice_of(code_method(*code), (*code)->start, (*code)->size));
    return notices;
}

static jvmtiError generate_events(jvmtiEnv *, jvmtiEvent event)
{
    REQUIRE(event == JVMTI_EVENT_COMPILED_METHOD_LOAD || event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
            ILLEGAL_ARGUMENT);
    ENTER_FOR_AGENT();
    if (event == JVMTI_EVENT_COMPILED_METHOD_LOAD)
        post_code_notices(thread, list_all_code());
    return JVMTI_ERROR_NONE;
}

void notices_fill(jvmtiInterface_1 *table)
{
    table->SetHeapSamplingInterval = set_sampling_interval;
    table->GenerateEvents = generate_events;
}
