#include "jvmti/agent_threads.h"

#include "interpret/watching.h"
#include "jdk/thread_object.h"
#include "jdk/threads.h"
#include "jit/retirement.h"
#include "jvmti/notices.h"
#include "sync/thread_sync.h"
#include "sync/virtual_thread.h"

constexpr EventSet WATCH_EVENTS = EVENT_BIT(FIELD_ACCESS) | EVENT_BIT(FIELD_MODIFICATION);

bool virtual_threads_are_suspended;

static void release_state(AgentThread *state)
{
    VECTOR_RELEASE(MEMORY_THREADS, &state->frame_pops);
    global_handle_release(state->ordered_object);
    global_handle_release(state->reported_exception);
    memory_release(MEMORY_THREADS, state, sizeof *state);
}

static bool release_dead_state(const ObjectTable *, int64_t state)
{
    release_state((AgentThread *)state);
    return true;
}

static ObjectTable states = { .forgets_dead = release_dead_state };

/* Keeps a state from being freed while another thread uses it outside a pause. */
static Mutex ending_lock;

/* These two as of the last refresh. */
static EventSet general_events;
static bool has_virtual_states;

AgentThread *agent_thread_of(Thread *thread, Object *java_thread, bool creates)
{
    static Mutex lock;
    AgentThread *state = (AgentThread *)object_table_get(&states, java_thread);
    if (state || !creates)
        return state;
    HOLD(&lock);
    state = (AgentThread *)object_table_get(&states, java_thread);
    if (!state) {
        state = memory_allocate(MEMORY_THREADS, sizeof *state);
        object_table_put(thread, &states, java_thread, (intptr_t)state);
    }
    return state;
}

const void *agent_thread_storage(Object *java_thread, const Environment *environment)
{
    HOLD(&ending_lock);
    const AgentThread *state = agent_thread_of(nullptr, java_thread, false);
    return state ? state->storage[environment - environments] : nullptr;
}

void agent_thread_store(Thread *thread, Object *java_thread, const Environment *environment, const void *data)
{
    HOLD(&ending_lock);
    AgentThread *state = agent_thread_of(thread, java_thread, data);
    if (state)
        state->storage[environment - environments] = data;
}

static bool agent_thread_is_suspended(const AgentThread *state, const Object *java_thread)
{
    if (state && state->suspended != SUSPENSION_USUAL)
        return state->suspended == SUSPENSION_ON;
    return virtual_threads_are_suspended && is_virtual_thread(java_thread);
}

static Handle identity_handle(const Thread *thread)
{
    const ContinuationEntry *entry = virtual_thread_entry(thread);
    return entry ? entry->virtual_thread : (Handle){ (Reference *)&thread->head.carrier_thread };
}

Object *agent_identity(const Thread *thread)
{
    return handle_get(identity_handle(thread));
}

jthread agent_current_thread(Thread *thread)
{
    return object_to_jni(thread, agent_identity(thread));
}

jvmtiError agent_find_thread(Thread *thread, jthread given, Handle *java_thread)
{
    *java_thread = given ? handle_of_jni(given) : identity_handle(thread);
    REQUIRE(object_is_instance(handle_get(*java_thread), core.thread), INVALID_THREAD);
    return JVMTI_ERROR_NONE;
}

/* ---- Following the states ---- */

static EventSet own_events(const AgentThread *state)
{
    EventSet events = 0;
    for (uint32_t i = 0; state && i < ENVIRONMENT_LIMIT; i++)
        events |= state->events[i];
    return events;
}

static bool needs_interpreter(const AgentThread *state)
{
    EventSet events = general_events | own_events(state);
    return (events & (EVENT_BIT(SINGLE_STEP) | EVENT_BIT(METHOD_ENTRY) | EVENT_BIT(METHOD_EXIT))) ||
           ((events & WATCH_EVENTS) && field_watches_exist()) ||
           (state && (state->order || (state->frame_pops.count && (events & EVENT_BIT(FRAME_POP)))));
}

static void follow(Thread *follower)
{
    Object *java_thread = agent_identity(follower);
    follower->agent = has_virtual_states || !is_virtual_thread(java_thread)
                          ? agent_thread_of(nullptr, java_thread, false)
                          : nullptr;
    follower->is_suspended = agent_thread_is_suspended(follower->agent, java_thread);
    follower->interprets_only = java_thread && needs_interpreter(follower->agent);
}

typedef struct {
    EntryVisitor visitor;
    EventSet events;
    bool needs_interpreter;
} Survey;

static int64_t survey_state(EntryVisitor *visitor, Object *java_thread, int64_t value)
{
    Survey *survey = (Survey *)visitor;
    AgentThread *state = (AgentThread *)value;
    if (!java_thread) {
        release_state(state);
        return 0;
    }
    survey->events |= own_events(state);
    survey->needs_interpreter |= needs_interpreter(state);
    has_virtual_states |= is_virtual_thread(java_thread);
    return value;
}

static EventSet gather_general_events(void)
{
    EventSet events = 0;
    for (const Environment *environment = nullptr; (environment = environment_after(environment));)
        events |= environment->events;
    return events;
}

/* An agent may have enabled one meanwhile, which needs no pause, and the store must not undo that. */
static void publish_events(EventSet events)
{
    bool is_dead = agent_phase == JVMTI_PHASE_DEAD;
    agent_events = is_dead ? 0 : events;
    if (!is_dead)
        agent_events |= gather_general_events();
}

/* Parked frames cannot be listed, so when all threads must interpret, all code goes. */
void agent_threads_refresh_and_go_on(Thread *thread)
{
    static bool did_all_interpret;
    general_events = gather_general_events();
    has_virtual_states = false;
    Survey survey = { { survey_state }, general_events, needs_interpreter(nullptr) };
    bool drops_all_code = survey.needs_interpreter && !did_all_interpret;
    did_all_interpret = survey.needs_interpreter;
    object_table_visit(&states, &survey.visitor);
    publish_events(survey.events);
    for (Thread *other = first_thread; other; other = other->next) {
        bool did_interpret = other->interprets_only;
        follow(other);
        if (other->interprets_only && !did_interpret)
            jit_forget_running_code(&other->head.top);
    }
    interpreter_watch_instructions(survey.needs_interpreter || breakpoints_exist());
    pause_end(thread);
    if (drops_all_code)
        code_invalidate_all(thread, "debugged");
    notices_start_if_wanted();
    thread_poll(thread);
}

void agent_threads_refresh(Thread *thread)
{
    pause_begin(thread);
    agent_threads_refresh_and_go_on(thread);
}

void agents_note_mount(Thread *thread)
{
    follow(thread);
    thread_update_own_limit(thread);
    thread_poll(thread);
}

void agents_note_thread_start(Thread *thread)
{
    HANDLE_SCOPE(thread);
    agents_note_mount(thread);
    jthread self = agent_current_thread(thread);
    if (is_virtual_thread(object_of_jni(self)))
        POST(thread, VIRTUAL_THREAD_START, VirtualThreadStart, self);
    else
        POST(thread, THREAD_START, ThreadStart, self);
}

/* From here on it has no state, so nothing holds it up. */
void agents_note_thread_end(Thread *thread)
{
    HANDLE_SCOPE(thread);
    jthread self = agent_current_thread(thread);
    if (is_virtual_thread(object_of_jni(self)))
        POST(thread, VIRTUAL_THREAD_END, VirtualThreadEnd, self);
    else
        POST(thread, THREAD_END, ThreadEnd, self);
    AgentThread *state = agent_thread_of(thread, object_of_jni(self), false);
    if (!state)
        return;
    HOLD(&ending_lock);
    object_table_put(thread, &states, object_of_jni(self), 0);
    thread->agent = nullptr;
    release_state(state);
}

bool agents_run_thread(Thread *thread)
{
    const AgentThread *state = thread->agent;
    if (!state || !state->function)
        return false;
    thread_become_safe(thread);
    state->function(state->env, thread_jni(thread), (void *)state->argument);
    thread_become_running(thread);
    return true;
}

static int64_t reset_if_virtual(EntryVisitor *, Object *java_thread, int64_t value)
{
    if (is_virtual_thread(java_thread))
        ((AgentThread *)value)->suspended = SUSPENSION_USUAL;
    return value;
}

void agent_threads_reset_virtual(void)
{
    object_table_visit(&states, &(EntryVisitor){ reset_if_virtual });
}

/* ---- Events ---- */

static jvmtiError switch_thread_events(const Environment *environment, jthread given, EventSet events,
                                       bool is_on)
{
    ENTER_WITH_SUBJECT(given, true);
    EventSet *own = &subject_state(&subject)->events[environment - environments];
    *own = is_on ? *own | events : *own & ~events;
    return JVMTI_ERROR_NONE;
}

/* Threads hear of these through agent_events alone, so they can be switched from anywhere, even in
 * a pause. */
constexpr EventSet PLAIN_EVENTS = ~(EVENT_BIT(SINGLE_STEP) | EVENT_BIT(METHOD_ENTRY) |
                                    EVENT_BIT(METHOD_EXIT) | EVENT_BIT(FRAME_POP) | WATCH_EVENTS);

jvmtiError agent_threads_switch_events(Environment *environment, jthread subject, EventSet events, bool is_on)
{
    if (subject)
        return switch_thread_events(environment, subject, events, is_on);
    if (is_on) {
        environment->events |= events;
        agent_events |= events;
    } else {
        environment->events &= ~events;
    }
    if (agent_phase != JVMTI_PHASE_LIVE || !current_thread || (is_on && !(events & ~PLAIN_EVENTS))) {
        notices_start_if_wanted();
        return JVMTI_ERROR_NONE;
    }
    ENTER_FOR_AGENT();
    agent_threads_refresh(thread);
    return JVMTI_ERROR_NONE;
}

typedef struct {
    EntryVisitor visitor;
    ptrdiff_t index;
} Forgetter;

static int64_t forget_in_state(EntryVisitor *visitor, Object *, int64_t value)
{
    ((AgentThread *)value)->events[((Forgetter *)visitor)->index] = 0;
    ((AgentThread *)value)->storage[((Forgetter *)visitor)->index] = nullptr;
    return value;
}

jvmtiError agent_threads_forget_environment(Environment *environment)
{
    environment->events = 0;
    if (agent_phase != JVMTI_PHASE_LIVE)
        return JVMTI_ERROR_NONE;
    ENTER_FOR_AGENT();
    pause_begin(thread);
    Forgetter forgetter = { { forget_in_state }, environment - environments };
    object_table_visit(&states, &forgetter.visitor);
    object_table_clear(&environment->tags);
    breakpoints_forget(environment, nullptr);
    agent_threads_refresh_and_go_on(thread);
    return JVMTI_ERROR_NONE;
}

/* ---- Subjects ---- */

/* In a pause, or for the caller itself: another Thread may unmount, or end and be freed. */
static Thread *find_runner(const Object *java_thread)
{
    if (!is_virtual_thread(java_thread))
        return library_thread_of(java_thread);
    Thread *carrier = library_thread_of(java_thread);
    return carrier && agent_identity(carrier) == java_thread ? carrier : nullptr;
}

static const Object *carrier_of(const Object *virtual_thread)
{
    atomic_thread_fence(memory_order_acquire);
    return object_load(virtual_thread, FIELD_OFFSET("java/lang/VirtualThread", "carrierThread"));
}

/* A mounted virtual thread does what its carrier does. */
static Activity activity_for_agents(const Object *java_thread)
{
    if (!is_virtual_thread(java_thread))
        return activity_of(java_thread);
    const Object *carrier = carrier_of(java_thread);
    Activity carried = carrier ? activity_of(carrier) : ACTIVITY_NEW;
    return carrier && carrier == carrier_of(java_thread) ? carried : virtual_thread_activity(java_thread);
}

jint agent_thread_state(Object *java_thread)
{
    jint state = activity_for_agents(java_thread);
    if (!(state & JVMTI_THREAD_STATE_ALIVE))
        return state;
    HOLD(&ending_lock);
    if (agent_thread_is_suspended(agent_thread_of(nullptr, java_thread, false), java_thread))
        state |= JVMTI_THREAD_STATE_SUSPENDED;
    if (OBJECT_FIELD(bool, java_thread, THREAD_FIELD("interrupted")))
        state |= JVMTI_THREAD_STATE_INTERRUPTED;
    return state;
}

void subject_find_stack(Subject *subject)
{
    const Object *java_thread = handle_get(subject->java_thread);
    subject->runner = find_runner(java_thread);
    subject->walker = (StackWalker){};
    if (is_virtual_thread(java_thread))
        subject->walker =
            continuation_inspect(&subject->arena,
                                 object_load(java_thread, FIELD_OFFSET("java/lang/VirtualThread", "cont")))
                .walker;
    if (subject->walker.at.frame)
        subject->runner = nullptr;
    else if (subject->runner && agent_identity(subject->runner) == java_thread)
        subject->walker = walker_start(&subject->runner->head.top);
    else if (subject->runner)
        subject->walker = walker_start_at_carrier(&subject->runner->head.top);
}

jvmtiError subject_open(Subject *subject, jthread given)
{
    Thread *thread = subject->observer;
    TRY(agent_find_thread(thread, given, &subject->java_thread));
    subject->is_in_pause =
        subject->changes_state || handle_get(subject->java_thread) != agent_identity(thread);
    if (subject->is_in_pause)
        pause_begin(thread);
    REQUIRE(activity_for_agents(handle_get(subject->java_thread)) & JVMTI_THREAD_STATE_ALIVE,
            THREAD_NOT_ALIVE);
    subject_find_stack(subject);
    return JVMTI_ERROR_NONE;
}

AgentThread *subject_state(const Subject *subject)
{
    return agent_thread_of(subject->observer, handle_get(subject->java_thread), true);
}

void subject_close(Subject *subject)
{
    if (subject->changes_state && !subject->runner && subject->walker.at.frame &&
        needs_interpreter(subject_state(subject)))
        jit_forget_running_code(&subject->walker.at);
    arena_release(&subject->arena);
    if (subject->changes_state && subject->is_in_pause)
        agent_threads_refresh_and_go_on(subject->observer);
    else if (subject->is_in_pause)
        pause_end(subject->observer);
    results_end(&subject->results);
}
