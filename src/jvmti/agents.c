#include "jvmti/agents.h"

#include "jdk/settings.h"
#include "jvmti/agent_threads.h"
#include "jvmti/notices.h"

#include <dlfcn.h>

typedef jint (*AgentEntry)(JavaVM *vm, char *options, void *reserved);

typedef struct Agent {
    struct Agent *_Atomic next;
    const char *name;
    char *options;
    void *library;
    bool is_path;
} Agent;

static Agent *_Atomic first_agent;

static Agent *add(const char *name, bool is_path, const char *options)
{
    static Mutex lock;
    HOLD(&lock);
    Agent *_Atomic *end = &first_agent;
    while (*end)
        end = &(*end)->next;
    Agent *agent = memory_allocate(MEMORY_OTHER, sizeof *agent);
    *agent = (Agent){ .name = name, .options = options ? strdup(options) : nullptr, .is_path = is_path };
    return *end = agent;
}

void agents_add(const char *name, bool is_path, const char *options)
{
    add(name, is_path, options);
}

/* The JDK's own libraries come before the system's. */
static const char *start(Arena *arena, Agent *agent, const char *entry_name, jint *status)
{
    const char *file = agent->is_path ? agent->name : arena_format(arena, "lib%s.so", agent->name);
    if (!agent->is_path)
        agent->library = dlopen(arena_format(arena, "%s/lib/%s", vm_home, file), RTLD_LAZY);
    if (!agent->library)
        agent->library = dlopen(file, RTLD_LAZY);
    if (!agent->library)
        return arena_format(arena, "Could not find agent library %s %s, with error: %s", agent->name,
                            agent->is_path ? "in absolute path" : "on the library path", dlerror());
    AgentEntry entry = (AgentEntry)dlsym(agent->library, entry_name);
    if (!entry)
        return arena_format(arena, "Could not find %s function in the agent library: %s", entry_name,
                            agent->name);
    *status = entry(&the_java_vm, agent->options, nullptr);
    return nullptr;
}

const char *agents_load(Arena *arena)
{
    for (Agent *agent = first_agent; agent; agent = agent->next) {
        jint status = JNI_OK;
        const char *complaint = start(arena, agent, "Agent_OnLoad", &status);
        if (complaint || status != JNI_OK)
            return complaint ? complaint
                             : arena_format(arena, "agent library failed Agent_OnLoad: %s", agent->name);
    }
    agent_phase = JVMTI_PHASE_PRIMORDIAL;
    return nullptr;
}

const char *agent_attach(Thread *thread, Arena *arena, const char *name, bool is_path, const char *options,
                         jint *status)
{
    static KnownMethod load =
        KNOWN_METHOD("jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
    HANDLE_SCOPE(thread);
    if (strcmp(name, "instrument") == 0 &&
        agent_call(thread, &load,
                   VALUES({ .handle = handle_new(thread, string_from_text(thread, "java.instrument")) }),
                   nullptr))
        return "The module java.instrument could not be loaded";
    thread_become_safe(thread);
    const char *complaint = start(arena, add(strdup(name), is_path, options), "Agent_OnAttach", status);
    thread_become_running(thread);
    thread_take_exception(thread);
    return complaint;
}

NativeFunction agents_find_function(const char *name)
{
    NativeFunction function = nullptr;
    for (const Agent *agent = first_agent; agent && !function; agent = agent->next)
        function = agent->library ? (NativeFunction)dlsym(agent->library, name) : nullptr;
    return function;
}

void agents_note_start(Thread *thread)
{
    agent_phase = JVMTI_PHASE_START;
    if (AGENT_WANTS(VM_START))
        POST(thread, VM_START, VMStart);
}

void agents_note_initialized(Thread *thread)
{
    agent_phase = JVMTI_PHASE_LIVE;
    if (!agents_exist)
        return;
    HANDLE_SCOPE(thread);
    agent_threads_refresh(thread);
    jthread self = agent_current_thread(thread);
    POST(thread, VM_INIT, VMInit, self);
    agents_note_thread_start(thread);
}

void agents_request_dump(Thread *thread)
{
    if (!AGENT_WANTS(DATA_DUMP_REQUEST))
        return;
    thread_become_safe(thread);
    POST_PLAINLY(DATA_DUMP_REQUEST, DataDumpRequest);
    thread_become_running(thread);
}

void agents_note_death(Thread *thread)
{
    static atomic_flag has_died = ATOMIC_FLAG_INIT;
    if (!first_agent && !agents_exist)
        return;
    if (atomic_flag_test_and_set(&has_died))
        return;
    notices_finish(thread);
    POST(thread, VM_DEATH, VMDeath);
    agent_phase = JVMTI_PHASE_DEAD;
    agent_events = 0;
    thread_become_safe(thread);
    for (const Agent *agent = first_agent; agent; agent = agent->next) {
        void (*unload)(JavaVM *) =
            agent->library ? (void (*)(JavaVM *))dlsym(agent->library, "Agent_OnUnload") : nullptr;
        if (unload)
            unload(&the_java_vm);
    }
    thread_become_running(thread);
}
