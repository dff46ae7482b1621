#include "observe/jcmd/commands.h"

#include "base/flags.h"
#include "heap/footprint.h"
#include "jdk/settings.h"
#include "jdk/support.h"
#include "jdk/threads.h"
#include "jit/control/directives.h"
#include "jit/queue.h"
#include "jit/report.h"
#include "jvmti/agents.h"
#include "observe/jcmd/heap_histogram.h"
#include "observe/recorder/control.h"

/* As an operand's name: the command gets the rest of the line as it is. */
static const char any_arguments[] = "[arguments]";

static void print_threads(Invocation invocation)
{
    library_print_threads(invocation.thread, invocation_has(&invocation, "-l"), invocation.output);
}

static void collect(Invocation invocation)
{
    heap_collect(invocation.thread);
}

static void run_finalization(Invocation invocation)
{
    static KnownMethod run = KNOWN_METHOD("java/lang/System", "runFinalization", "()V");
    java_call(invocation.thread, known_method(invocation.thread, &run), nullptr);
}

static void print_histogram(Invocation invocation)
{
    if (!invocation_has(&invocation, "-all"))
        heap_collect(invocation.thread);
    heap_print_histogram(invocation.thread, invocation.output);
}

static void request_agent_dumps(Invocation invocation)
{
    agents_request_dump(invocation.thread);
}

static void print_heap(Invocation invocation)
{
    HeapUsage usage = heap_usage();
    fprintf(invocation.output, "heap total reserved %zuK, committed %zuK, used %zuK, of which young %zuK\n",
            usage.limit / KILOBYTE, usage.capacity / KILOBYTE, usage.used / KILOBYTE, usage.young / KILOBYTE);
}

static void print_memory(Invocation invocation)
{
    SCRATCH_ARENA(arena);
    fprintf(invocation.output, "%s\n", footprint_describe(&arena));
}

static void print_given_flags(Invocation invocation)
{
    flags_print_given(invocation.output);
}

static void print_flags(Invocation invocation)
{
    if (invocation_has(&invocation, "-all"))
        flags_print(invocation.output);
    else
        print_given_flags(invocation);
}

static void print_uptime(Invocation invocation)
{
    fprintf(invocation.output, "%.3f s\n", (double)system_nanoseconds_since_start() / 1e9);
}

static void print_version(Invocation invocation)
{
    fprintf(invocation.output, "%s version %s\n", property_get("java.vm.name"),
            property_get("java.vm.version"));
}

static void print_command_line(Invocation invocation)
{
    fputs("VM Arguments:\njvm_args:", invocation.output);
    for (uint32_t i = 0; i < vm_argument_count; i++)
        fprintf(invocation.output, " %s", vm_arguments[i]);
    const char *command = property_get("sun.java.command");
    fprintf(invocation.output, "\njava_command: %s\n", command ? command : "<unknown>");
}

void command_print_bytes_from(Thread *thread, KnownMethod *source, FILE *output)
{
    const Object *text = handle_get(java_call(thread, known_method(thread, source), nullptr).handle);
    if (text)
        fwrite(ARRAY_ELEMENTS(uint8_t, text), 1, (size_t)array_length(text), output);
}

static void print_properties(Invocation invocation)
{
    static KnownMethod serialize =
        KNOWN_METHOD("jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B");
    command_print_bytes_from(invocation.thread, &serialize, invocation.output);
}

static void print_code_cache(Invocation invocation)
{
    report_code_cache(invocation.output);
}

static void print_code_list(Invocation invocation)
{
    report_code_list(invocation.output);
}

static void print_compile_queue(Invocation invocation)
{
    queue_print(invocation.output);
}

static void write_perf_map(Invocation invocation)
{
    int error = report_perf_map(invocation.operand);
    if (error)
        throw_new(invocation.thread, EXCEPTION_ILLEGAL_ARGUMENT, "Cannot write the map: %s", strerror(error));
}

static void add_directives(Invocation invocation)
{
    if (directives_add_file(invocation.operand, invocation.output) < 0)
        throw_new(invocation.thread, EXCEPTION_ILLEGAL_ARGUMENT, "Could not load file: %s",
                  invocation.operand);
}

static void remove_directive(Invocation)
{
    directives_remove(1);
}

static void clear_directives(Invocation)
{
    directives_remove(UINT32_MAX);
}

static void print_directives(Invocation invocation)
{
    directives_print(invocation.output);
}

static void print_everything(Invocation invocation)
{
    static void (*const parts[])(Invocation) = { print_version,   print_command_line, print_given_flags,
                                                 print_uptime,    print_heap,         print_memory,
                                                 print_code_cache };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i](invocation);
        fputc('\n', invocation.output);
    }
}

static void run_recorder_command(Invocation invocation)
{
    recorder_run_command(invocation.thread, invocation.name + strlen("JFR."), invocation.operand,
                         invocation.output);
}

static void print_help(Invocation invocation);

// clang-format off
/* -parallel and -e are taken because scripts pass them. They change nothing here. */
static const CommandOption histogram_options[] = { { "-all", nullptr }, { "-parallel", "N" }, {} };
static const CommandOption heap_dump_options[] = { { "-all", nullptr }, { "-overwrite", nullptr }, { "-gz", "LEVEL" }, { "-parallel", "N" }, {} };
static const CommandOption thread_dump_options[] = { { "-overwrite", nullptr }, { "-format", "plain|json" }, {} };
static const CommandOption thread_print_options[] = { { "-l", nullptr }, { "-e", nullptr }, {} };
static const CommandOption flags_options[] = { { "-all", nullptr }, {} };
static const CommandOption memory_options[] = { { "summary", nullptr }, {} };
static_assert(COUNT_OF(heap_dump_options) - 1 == MOST_COMMAND_OPTIONS);

const Command diagnostic_commands[] = {
    { "Compiler.codecache", print_code_cache, nullptr, nullptr, "Print the code cache's size" },
    { "Compiler.codelist", print_code_list, nullptr, nullptr, "List all compiled code" },
    { "Compiler.directives_add", add_directives, nullptr, "filename", "Put a file's directives on top" },
    { "Compiler.directives_clear", clear_directives, nullptr, nullptr, "Remove all directives" },
    { "Compiler.directives_print", print_directives, nullptr, nullptr, "Print the directives" },
    { "Compiler.directives_remove", remove_directive, nullptr, nullptr, "Remove the topmost directive" },
    { "Compiler.perfmap", write_perf_map, nullptr, "[filename]", "Write a map of compiled code for perf" },
    { "Compiler.queue", print_compile_queue, nullptr, nullptr, "List the methods that wait for the optimizer" },
    { "GC.class_histogram", print_histogram, histogram_options, nullptr, "Count each class's objects; -all does not collect first" },
    { "GC.heap_dump", command_dump_heap, heap_dump_options, "filename", "Write the heap as HPROF; -all does not collect first" },
    { "GC.heap_info", print_heap, nullptr, nullptr, "Print the heap's size" },
    { "GC.run", collect, nullptr, nullptr, "Collect the whole heap" },
    { "GC.run_finalization", run_finalization, nullptr, nullptr, "Run pending finalizers" },
    { "JFR.check", run_recorder_command, nullptr, any_arguments, "List the recordings" },
    { "JFR.configure", run_recorder_command, nullptr, any_arguments, "Show or set the options of FlightRecorderOptions" },
    { "JFR.dump", run_recorder_command, nullptr, any_arguments, "Write a recording to a file" },
    { "JFR.start", run_recorder_command, nullptr, any_arguments, "Start a recording" },
    { "JFR.stop", run_recorder_command, nullptr, any_arguments, "Stop a recording" },
    { "JFR.view", run_recorder_command, nullptr, any_arguments, "Print a table of what has been recorded" },
    { "JVMTI.agent_load", command_load_agent, nullptr, any_arguments, "Load an agent: its path, and options" },
    { "JVMTI.data_dump", request_agent_dumps, nullptr, nullptr, "Ask the agents to print their data" },
    { "ManagementAgent.start", command_start_remote_agent, nullptr, any_arguments, "Start remote JMX: jmxremote.port=N and so on" },
    { "ManagementAgent.start_local", command_start_local_agent, nullptr, nullptr, "Start JMX for this machine's tools" },
    { "ManagementAgent.status", command_print_agent_status, nullptr, nullptr, "Print how JMX can be reached" },
    { "ManagementAgent.stop", command_stop_remote_agent, nullptr, nullptr, "Stop remote JMX" },
    { "Thread.dump_to_file", command_dump_threads, thread_dump_options, "filepath", "Write all threads, virtual too" },
    { "Thread.print", print_threads, thread_print_options, nullptr, "Print every thread's stack; -l adds java.util.concurrent's locks" },
    { "VM.command_line", print_command_line, nullptr, nullptr, "Print how the VM was started" },
    { "VM.flags", print_flags, flags_options, nullptr, "Print the flags that were given; -all prints every flag" },
    { "VM.info", print_everything, nullptr, nullptr, "Print the version, flags and memory together" },
    { "VM.log", command_configure_log, nullptr, any_arguments, "As -Xlog: what=, output=, decorators=, output_options=; disable; list" },
    { "VM.native_memory", print_memory, memory_options, nullptr, "Print where the process's memory went" },
    { "VM.set_flag", command_set_flag, nullptr, any_arguments, "Set a manageable flag: its name, and a value" },
    { "VM.system_properties", print_properties, nullptr, nullptr, "Print the system properties" },
    { "VM.uptime", print_uptime, nullptr, nullptr, "Print how long the VM has run" },
    { "VM.version", print_version, nullptr, nullptr, "Print the VM's version" },
    { "help", print_help, nullptr, "[command]", "List the commands, or describe one" },
};
// clang-format on

const size_t diagnostic_command_count = COUNT_OF(diagnostic_commands);

bool command_needs_operand(const Command *command)
{
    return command->operand && *command->operand != '[';
}

const Command *command_find(Thread *thread, const char *name)
{
    for (size_t i = 0; name && i < diagnostic_command_count; i++) {
        if (strcmp(diagnostic_commands[i].name, name) == 0)
            return &diagnostic_commands[i];
    }
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Unknown diagnostic command '%s'", name ? name : "");
    return nullptr;
}

static void print_syntax(const Command *command, FILE *output)
{
    fprintf(output, "Syntax: %s", command->name);
    for (const CommandOption *option = command->options; option && option->name; option++)
        fprintf(output, " [%s%s%s]", option->name, option->value ? "=" : "",
                option->value ? option->value : "");
    fprintf(output, "%s%s\n", command->operand ? " " : "", command->operand ? command->operand : "");
}

static void print_help(Invocation invocation)
{
    for (size_t i = 0; i < diagnostic_command_count; i++) {
        if (!invocation.operand || strcmp(invocation.operand, diagnostic_commands[i].name) == 0)
            fprintf(invocation.output, "%-28s%s\n", diagnostic_commands[i].name,
                    diagnostic_commands[i].description);
    }
    const Command *command =
        invocation.operand ? command_find(invocation.thread, invocation.operand) : nullptr;
    if (command && command->run == run_recorder_command && strcmp(command->name, "JFR.configure") != 0)
        recorder_print_command_help(invocation.thread, command->name + strlen("JFR."), invocation.output);
    else if (command)
        print_syntax(command, invocation.output);
}

static bool accept_word(const Command *command, const char *word, Invocation *invocation)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; command->options && command->options[i].name; i++) {
        const CommandOption *option = &command->options[i];
        if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) {
            invocation->values[i] = word[length] ? word + length + 1 : "true";
            return word[length] || !option->value;
        }
    }
    if (!command->operand || invocation->operand || *word == '-')
        return false;
    invocation->operand = word;
    return true;
}

void command_execute(Thread *thread, const char *line, FILE *output)
{
    SCRATCH_ARENA(arena);
    char *rest = arena_format(&arena, "%s", line);
    const Command *command = command_find(thread, command_next_word(&rest));
    if (!command)
        return;
    Invocation invocation = {
        .thread = thread, .output = output, .name = command->name, .options = command->options
    };
    if (command->operand == any_arguments) {
        invocation.operand = rest;
        command->run(invocation);
        return;
    }
    for (const char *word; (word = command_next_word(&rest));) {
        if (!accept_word(command, word, &invocation)) {
            throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Unknown argument '%s' in diagnostic command.",
                      word);
            return;
        }
    }
    if (command_needs_operand(command) && !invocation.operand)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "The argument '%s' is mandatory.", command->operand);
    else
        command->run(invocation);
}
