#include "observe/jcmd/actions.h"

#include "base/flags.h"
#include "base/log.h"
#include "jdk/support.h"
#include "jvmti/agents.h"
#include "observe/heap_dump.h"

#include <unistd.h>

#define REFUSE(invocation, ...) throw_new((invocation).thread, EXCEPTION_ILLEGAL_ARGUMENT, __VA_ARGS__)

const char *invocation_value(const Invocation *invocation, const char *option)
{
    size_t index = 0;
    while (strcmp(invocation->options[index].name, option) != 0)
        index++;
    return invocation->values[index];
}

bool invocation_has(const Invocation *invocation, const char *option)
{
    const char *value = invocation_value(invocation, option);
    return value && strcmp(value, "false") != 0;
}

/* ---- Agents ---- */

void command_load_agent(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    char *rest = arena_format(&arena, "%s", invocation.operand);
    const char *path = command_next_word(&rest);
    const char *options = command_next_word(&rest);
    if (!path || !flags.EnableDynamicAgentLoading) {
        REFUSE(invocation, path ? "Dynamic agent loading is not enabled." : "The agent's path is mandatory.");
        return;
    }
    const char *suffix = strrchr(path, '.');
    bool is_jar = suffix && strcmp(suffix, ".jar") == 0;
    if (is_jar)
        options = options ? arena_format(&arena, "%s=%s", path, options) : path;
    jint status = 0;
    const char *complaint = agent_attach(invocation.thread, &arena, is_jar ? "instrument" : path, !is_jar,
                                         options ? options : "", &status);
    if (complaint)
        REFUSE(invocation, "%s", complaint);
    else
        fprintf(invocation.output, "return code: %d\n", status);
}

static Handle call_management_agent(Thread *thread, const char *name, const char *descriptor,
                                    const char *text)
{
    static KnownMethod load =
        KNOWN_METHOD("jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
    Handle module = handle_new(thread, string_from_text(thread, "jdk.management.agent"));
    if (module.slot)
        java_call(thread, known_method(thread, &load), VALUES({ .handle = module }));
    Method *method =
        thread_has_exception(thread)
            ? nullptr
            : known_method(thread, &(KnownMethod)KNOWN_METHOD("jdk/internal/agent/Agent", name, descriptor));
    Handle argument = handle_new(thread, method ? string_from_text(thread, text) : nullptr);
    return argument.slot ? java_call(thread, method, VALUES({ .handle = argument })).handle : (Handle){};
}

void command_start_remote_agent(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    char *rest = arena_format(&arena, "%s", invocation.operand);
    const char *properties = "";
    for (const char *word; (word = command_next_word(&rest));)
        properties =
            arena_format(&arena, "%s%scom.sun.management.%s", properties, *properties ? "," : "", word);
    call_management_agent(invocation.thread, "startRemoteManagementAgent", "(Ljava/lang/String;)V",
                          properties);
}

void command_start_local_agent(Invocation invocation)
{
    call_management_agent(invocation.thread, "startLocalManagementAgent", "()V", "");
}

void command_stop_remote_agent(Invocation invocation)
{
    call_management_agent(invocation.thread, "stopRemoteManagementAgent", "()V", "");
}

void command_print_agent_status(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    Handle status =
        call_management_agent(invocation.thread, "getManagementAgentStatus", "()Ljava/lang/String;", "");
    if (status.slot)
        fprintf(invocation.output, "%s\n", string_to_text(&arena, handle_get(status)));
}

/* ---- Dumps ---- */

void command_dump_heap(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    const char *level = invocation_value(&invocation, "-gz");
    if (level && (level[0] < '1' || level[0] > '9' || level[1])) {
        REFUSE(invocation, "Compression level out of range (1-9): %s", level);
        return;
    }
    if (!invocation_has(&invocation, "-all"))
        heap_collect(invocation.thread);
    const char *path = system_expand_path(&arena, invocation.operand);
    HeapDumpOptions options = { invocation_has(&invocation, "-overwrite"), level ? level[0] - '0' : 0 };
    int error = heap_dump_write(invocation.thread, path, options);
    if (error)
        REFUSE(invocation, "Unable to create %s: %s", path, strerror(error));
    else
        fprintf(invocation.output, "Dumping heap to %s ...\nHeap dump file created\n", path);
}

/* The library answers with a message either way. */
static void write_thread_dump(Invocation invocation, const char *path, bool is_json, bool overwrites)
{
    static KnownMethod dumpers[] = {
        KNOWN_METHOD("jdk/internal/vm/ThreadDumper", "dumpThreads", "(Ljava/lang/String;Z)[B"),
        KNOWN_METHOD("jdk/internal/vm/ThreadDumper", "dumpThreadsToJson", "(Ljava/lang/String;Z)[B"),
    };
    SCRATCH_ARENA(arena);
    Thread *thread = invocation.thread;
    Handle name = handle_new(thread, string_from_text(thread, path));
    const Object *bytes = name.slot ? handle_get(java_call(thread, known_method(thread, &dumpers[is_json]),
                                                           VALUES({ .handle = name }, { .i = overwrites }))
                                                     .handle)
                                    : nullptr;
    if (!bytes)
        return;
    const char *message = arena_copy_text(&arena, ARRAY_ELEMENTS(char, bytes), (size_t)array_length(bytes));
    if (strncmp(message, "Created", strlen("Created")) == 0)
        fputs(message, invocation.output);
    else
        REFUSE(invocation, "%s", message);
}

void command_dump_threads(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    const char *format = invocation_value(&invocation, "-format");
    bool is_json = format && strcmp(format, "json") == 0;
    if (format && !is_json && strcmp(format, "plain") != 0)
        REFUSE(invocation, "The format is plain or json, not '%s'.", format);
    else
        write_thread_dump(invocation, system_expand_path(&arena, invocation.operand), is_json,
                          invocation_has(&invocation, "-overwrite"));
}

/* ---- Settings ---- */

void command_configure_log(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    if (!*invocation.operand || strcmp(invocation.operand, "list") == 0) {
        log_print_help(invocation.output);
        return;
    }
    const char *option = command_log_option(&arena, arena_format(&arena, "%s", invocation.operand));
    if (!option || !log_configure(option))
        REFUSE(invocation, "Cannot log with '%s'. VM.log list shows the choices.", invocation.operand);
}

void command_set_flag(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    char *rest = arena_format(&arena, "%s", invocation.operand);
    const char *name = command_next_word(&rest);
    const char *value = command_next_word(&rest);
    FlagView view;
    if (!value || !flags_find(&arena, name, &view)) {
        REFUSE(invocation, "A flag's name and a value are mandatory.");
        return;
    }
    if (view.type == FLAG_TYPE_BOOLEAN)
        value = strcmp(value, "1") == 0 ? "true" : strcmp(value, "0") == 0 ? "false" : value;
    pause_begin(invocation.thread);
    bool is_done = flags_manage(name, value);
    pause_end(invocation.thread);
    if (!is_done)
        REFUSE(invocation, "The flag '%s' cannot be changed to '%s' while the VM runs.", name, value);
}
