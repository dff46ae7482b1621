/* environment.c: environments, their capabilities, and the delivery of events. */
#include "jvmti/agent_threads.h"
#include "jvmti/agents.h"
#include "link/resolve.h"
#include "object/upcalls.h"

constexpr uint32_t CAPABILITY_WORDS = sizeof(jvmtiCapabilities) / sizeof(uint32_t);

Environment environments[ENVIRONMENT_LIMIT];
_Atomic jvmtiPhase agent_phase = JVMTI_PHASE_ONLOAD;
_Atomic EventSet agent_events;
_Atomic bool agents_exist;

static jvmtiInterface_1 functions;

typedef union {
    jvmtiCapabilities named;
    uint32_t words[CAPABILITY_WORDS];
} Capabilities;

static Capabilities potential_capabilities(void)
{
    Capabilities all = {};
#define X(name) all.named.can_##name = true;
#include "jvmti/capabilities.def"
#undef X
    all.named.can_access_local_variables = agents_read_locals || agent_phase == JVMTI_PHASE_ONLOAD;
    return all;
}

static jvmtiError get_potential_capabilities(jvmtiEnv *, jvmtiCapabilities *result)
{
    REQUIRE(result, NULL_POINTER);
    *result = potential_capabilities().named;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_capabilities(jvmtiEnv *env, jvmtiCapabilities *result)
{
    REQUIRE(result, NULL_POINTER);
    *result = environment_of(env)->capabilities;
    return JVMTI_ERROR_NONE;
}

static jvmtiError change_capabilities(jvmtiEnv *env, const jvmtiCapabilities *changed, bool adds)
{
    REQUIRE(changed, NULL_POINTER);
    Capabilities held = { environment_of(env)->capabilities };
    Capabilities change = { *changed };
    Capabilities potential = potential_capabilities();
    for (uint32_t i = 0; i < CAPABILITY_WORDS; i++) {
        REQUIRE(!adds || !(change.words[i] & ~potential.words[i]), NOT_AVAILABLE);
        held.words[i] = adds ? held.words[i] | change.words[i] : held.words[i] & ~change.words[i];
    }
    environment_of(env)->capabilities = held.named;
    agents_read_locals |= held.named.can_access_local_variables;
    return JVMTI_ERROR_NONE;
}

static jvmtiError add_capabilities(jvmtiEnv *env, const jvmtiCapabilities *added)
{
    return change_capabilities(env, added, true);
}

static jvmtiError relinquish_capabilities(jvmtiEnv *env, const jvmtiCapabilities *dropped)
{
    return change_capabilities(env, dropped, false);
}

static jvmtiError set_callbacks(jvmtiEnv *env, const jvmtiEventCallbacks *given, jint size)
{
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    jvmtiEventCallbacks callbacks = {};
    if (given)
        memcpy(&callbacks, given, (size_t)size < sizeof callbacks ? (size_t)size : sizeof callbacks);
    environment_of(env)->callbacks = callbacks;
    return JVMTI_ERROR_NONE;
}

static EventSet permitted_events(const jvmtiCapabilities *can)
{
    EventSet events = ~(EventSet)0;
#define NEEDS(capability, needing) events &= can->can_##capability ? ~(EventSet)0 : ~(needing)
    NEEDS(generate_single_step_events, EVENT_BIT(SINGLE_STEP));
    NEEDS(generate_breakpoint_events, EVENT_BIT(BREAKPOINT));
    NEEDS(generate_field_access_events, EVENT_BIT(FIELD_ACCESS));
    NEEDS(generate_field_modification_events, EVENT_BIT(FIELD_MODIFICATION));
    NEEDS(generate_frame_pop_events, EVENT_BIT(FRAME_POP));
    NEEDS(generate_method_entry_events, EVENT_BIT(METHOD_ENTRY));
    NEEDS(generate_method_exit_events, EVENT_BIT(METHOD_EXIT));
    NEEDS(generate_native_method_bind_events, EVENT_BIT(NATIVE_METHOD_BIND));
    NEEDS(generate_exception_events, EVENT_BIT(EXCEPTION) | EVENT_BIT(EXCEPTION_CATCH));
    NEEDS(generate_compiled_method_load_events,
          EVENT_BIT(COMPILED_METHOD_LOAD) | EVENT_BIT(COMPILED_METHOD_UNLOAD));
    NEEDS(generate_monitor_events, EVENT_BIT(MONITOR_WAIT) | EVENT_BIT(MONITOR_WAITED) |
                                       EVENT_BIT(MONITOR_CONTENDED_ENTER) |
                                       EVENT_BIT(MONITOR_CONTENDED_ENTERED));
    NEEDS(generate_vm_object_alloc_events, EVENT_BIT(VM_OBJECT_ALLOC));
    NEEDS(generate_sampled_object_alloc_events, EVENT_BIT(SAMPLED_OBJECT_ALLOC));
    NEEDS(generate_object_free_events, EVENT_BIT(OBJECT_FREE));
    NEEDS(generate_garbage_collection_events,
          EVENT_BIT(GARBAGE_COLLECTION_START) | EVENT_BIT(GARBAGE_COLLECTION_FINISH));
    NEEDS(support_virtual_threads, EVENT_BIT(VIRTUAL_THREAD_START) | EVENT_BIT(VIRTUAL_THREAD_END));
#undef NEEDS
    return events;
}

static jvmtiError reveal_throws(void)
{
    ENTER_FOR_AGENT();
    jit_begin_quiet_pause(thread);
    jit_forget_catching_code();
    pause_end(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_notification_mode(jvmtiEnv *env, jvmtiEventMode mode, jvmtiEvent event, jthread subject,
                                        ...)
{
    REQUIRE(event >= JVMTI_MIN_EVENT_TYPE_VAL && event <= JVMTI_MAX_EVENT_TYPE_VAL, INVALID_EVENT_TYPE);
    Environment *environment = environment_of(env);
    EventSet bit = (EventSet)1 << (event - JVMTI_MIN_EVENT_TYPE_VAL);
    REQUIRE(mode != JVMTI_ENABLE || (bit & permitted_events(&environment->capabilities)),
            MUST_POSSESS_CAPABILITY);
    bool was_hearing_throws = AGENT_WANTS(EXCEPTION);
    TRY(agent_threads_switch_events(environment, subject, bit, mode == JVMTI_ENABLE));
    bool starts_hearing =
        !was_hearing_throws && AGENT_WANTS(EXCEPTION) && current_thread && agent_phase != JVMTI_PHASE_ONLOAD;
    return starts_hearing ? reveal_throws() : JVMTI_ERROR_NONE;
}

static jvmtiError dispose(jvmtiEnv *env)
{
    Environment *environment = environment_of(env);
    TRY(agent_threads_forget_environment(environment));
    functions.SetNativeMethodPrefix(env, nullptr);
    environment->is_in_use = false;
    return JVMTI_ERROR_NONE;
}

static void fill_functions(void)
{
    void (*const subjects[])(jvmtiInterface_1 *) = {
        general_fill,      classes_fill,        members_fill, modules_fill,        redefinition_fill,
        thread_facts_fill, thread_control_fill, frames_fill,  breakpoints_fill,    raw_monitors_fill,
        tags_fill,         heap_walks_fill,     notices_fill, native_prefixes_fill
    };
    for (size_t i = 0; i < COUNT_OF(subjects); i++)
        subjects[i](&functions);
    functions.GetPotentialCapabilities = get_potential_capabilities;
    functions.GetCapabilities = get_capabilities;
    functions.AddCapabilities = add_capabilities;
    functions.RelinquishCapabilities = relinquish_capabilities;
    functions.SetEventCallbacks = set_callbacks;
    functions.SetEventNotificationMode = set_notification_mode;
    functions.DisposeEnvironment = dispose;
}

/* An agent that wants to hear of it gets the tag from the thread that posts notices. */
static bool forgets_dead_tag(const ObjectTable *tags, int64_t)
{
    const Environment *owner = (const Environment *)((const uint8_t *)tags - offsetof(Environment, tags));
    return !(owner->events & EVENT_BIT(OBJECT_FREE));
}

jint agents_new_environment(void **env, jint version)
{
    static Mutex lock;
    static uint32_t count;
    HOLD(&lock);
    if ((version & JVMTI_VERSION_MASK_MAJOR) > (JVMTI_VERSION & JVMTI_VERSION_MASK_MAJOR))
        return JNI_EVERSION;
    if (!count)
        fill_functions();
    for (Environment *environment = environments; environment != environments + ENVIRONMENT_LIMIT;
         environment++) {
        if (environment->is_in_use)
            continue;
        *environment = (Environment){ .functions = &functions, .order = ++count, .tags = environment->tags };
        environment->tags.forgets_dead = forgets_dead_tag;
        environment->is_in_use = true;
        agents_exist = true;
        *env = (void *)&environment->functions;
        return JNI_OK;
    }
    return JNI_ENOMEM;
}

Environment *environment_after(const Environment *environment)
{
    Environment *next = nullptr;
    for (Environment *other = environments; other != environments + ENVIRONMENT_LIMIT && other->order;
         other++) {
        if (other->is_in_use && (!environment || other->order > environment->order) &&
            (!next || other->order < next->order))
            next = other;
    }
    return next;
}

/* ---- Posting ---- */

static bool is_posted_in_phase(jvmtiEvent event)
{
    bool is_early = event == JVMTI_EVENT_VM_START ||
                    (event >= JVMTI_EVENT_THREAD_START && event <= JVMTI_EVENT_CLASS_PREPARE) ||
                    event == JVMTI_EVENT_NATIVE_METHOD_BIND;
    return agent_phase == JVMTI_PHASE_LIVE || (agent_phase == JVMTI_PHASE_START && is_early);
}

static bool wants(const Environment *environment, const Posting *posting)
{
    uint32_t number = posting->event - JVMTI_MIN_EVENT_TYPE_VAL;
    const AgentThread *state = posting->thread->agent;
    EventSet events = environment->events | (state ? state->events[environment - environments] : 0);
    return (events >> number & 1) && ((const NativeFunction *)&environment->callbacks)[number] &&
           is_posted_in_phase(posting->event);
}

Posting posting_begin(Thread *thread, jvmtiEvent event)
{
    Handle exception = handle_new(thread, thread_take_exception(thread));
    return (Posting){ thread, thread->handle_top, exception, nullptr, event };
}

bool posting_next(Posting *posting)
{
    Thread *thread = posting->thread;
    if (posting->environment)
        thread_become_running(thread);
    thread->handle_top = posting->handle_top;
    thread_take_exception(thread);
    do {
        posting->environment = environment_after(posting->environment);
    } while (posting->environment && !wants(posting->environment, posting));
    if (posting->environment)
        thread_become_safe(thread);
    else
        thread_throw(thread, handle_get(posting->exception));
    return posting->environment;
}

/* ---- Calling Java ---- */

static jvmtiError call_method(Thread *thread, Method *method, const Value *arguments, Value *result)
{
    Handle pending = handle_new(thread, thread_take_exception(thread));
    Value value = (method_is_static(method) ? java_call : java_call_virtual)(thread, method, arguments);
    bool has_failed = thread_has_exception(thread);
    thread_throw(thread, handle_get(pending));
    if (result)
        *result = value;
    return has_failed ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_NONE;
}

jvmtiError agent_call(Thread *thread, KnownMethod *method, const Value *arguments, Value *result)
{
    return call_method(thread, known_method(thread, method), arguments, result);
}

jvmtiError agent_call_named(Thread *thread, const char *name, const char *descriptor, const Value *arguments)
{
    Method *method = class_find_method(object_class(handle_get(arguments[0].handle)), symbol_of(name),
                                       symbol_of(descriptor));
    return method && !method_is_static(method) ? call_method(thread, method, arguments, nullptr)
                                               : JVMTI_ERROR_NOT_FOUND;
}
