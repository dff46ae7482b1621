#include "observe/recorder/control.h"

#include "base/flags.h"
#include "base/log.h"
#include "jdk/boxing.h"
#include "jdk/support.h"

#include <ctype.h>

#define COMMANDS "jdk/jfr/internal/dcmd/"

const char *recorder_crash_folder;

/* An application in modules may not have asked for it. */
static bool load_module(Thread *thread)
{
    static KnownMethod load =
        KNOWN_METHOD("jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;");
    Handle name = handle_new(thread, string_from_text(thread, "jdk.jfr"));
    if (name.slot)
        java_call(thread, known_method(thread, &load), VALUES({ .handle = name }));
    return !thread_has_exception(thread);
}

static Handle new_command(Thread *thread, const char *name)
{
    SCRATCH_ARENA(arena);
    const char *class = arena_format(&arena, COMMANDS "DCmd%c%s", toupper(*name), name + 1);
    Method *constructor = load_module(thread)
                              ? known_method(thread, &(KnownMethod)KNOWN_METHOD(class, "<init>", "()V"))
                              : nullptr;
    return constructor ? java_construct(thread, constructor, nullptr) : (Handle){};
}

/* With no output, they go to the log. */
static void print_lines(Handle lines, FILE *output)
{
    SCRATCH_ARENA(arena);
    for (int32_t i = 0; lines.slot && i < array_length(handle_get(lines)); i++) {
        const char *line = string_to_text(&arena, array_load(handle_get(lines), i));
        if (output)
            fprintf(output, "%s\n", line);
        else
            LOG(JFR_STARTUP, INFO, "%s", line);
    }
}

static void execute(Thread *thread, const char *name, const char *arguments, FILE *output)
{
    static KnownMethod method = KNOWN_METHOD(COMMANDS "AbstractDCmd", "execute",
                                             "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;");
    Handle command = new_command(thread, name);
    Handle source =
        handle_new(thread, command.slot ? string_from_text(thread, output ? "attach" : "internal") : nullptr);
    Handle text = handle_new(thread, source.slot ? string_from_text(thread, arguments) : nullptr);
    if (text.slot)
        print_lines(java_call(thread, known_method(thread, &method),
                              VALUES({ .handle = command }, { .handle = source }, { .handle = text },
                                     { .i = output ? ' ' : ',' }))
                        .handle,
                    output);
}

/* ---- JFR.configure, whose arguments the VM must parse ---- */

static const struct {
    const char *flag_name;
    const char *command_name;
    Kind kind;
} settings[] = {
    { "repository", "repositorypath", KIND_REFERENCE },
    { "dumppath", "dumppath", KIND_REFERENCE },
    { "stackdepth", "stackdepth", KIND_INT },
    { "numglobalbuffers", "globalbuffercount", KIND_LONG },
    { "globalbuffersize", "globalbuffersize", KIND_LONG },
    { "threadbuffersize", "thread_buffer_size", KIND_LONG },
    { "memorysize", "memorysize", KIND_LONG },
    { "maxchunksize", "maxchunksize", KIND_LONG },
    { "preserve-repository", "preserve-repository", KIND_BOOLEAN },
};

static const Object *parse_setting(Thread *thread, Kind kind, const char *name, const char *text)
{
    size_t number = strcmp(text, "true") == 0;
    if (kind == KIND_REFERENCE)
        return string_from_text(thread, text);
    if (kind == KIND_BOOLEAN
            ? number || strcmp(text, "false") == 0
            : flags_parse_size(text, &number) && number <= (kind == KIND_INT ? INT32_MAX : INT64_MAX))
        return value_box(thread, kind, (Value){ .j = (int64_t)number });
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "'%s' is no value for the recorder's option '%s'", text,
              name);
    return nullptr;
}

static void read_setting(Thread *thread, char *text, Value *values)
{
    const char *name = strsep(&text, "=");
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (strcmp(name, settings[i].flag_name) == 0 || strcmp(name, settings[i].command_name) == 0) {
            values[i].handle =
                handle_new(thread, parse_setting(thread, settings[i].kind, name, text ? text : "true"));
            return;
        }
    }
    if (strcmp(name, "retransform") != 0 && strcmp(name, "samplethreads") != 0 &&
        strcmp(name, "old-object-queue-size") != 0)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "The recorder has no option '%s'", name);
}

static void configure(Thread *thread, const char *arguments, FILE *output)
{
    static KnownMethod method =
        KNOWN_METHOD(COMMANDS "DCmdConfigure", "execute",
                     "(ZLjava/lang/String;Ljava/lang/String;Ljava/lang/Integer;Ljava/lang/Long;Ljava/lang/"
                     "Long;Ljava/lang/Long;"
                     "Ljava/lang/Long;Ljava/lang/Long;Ljava/lang/Boolean;)[Ljava/lang/String;");
    SCRATCH_ARENA(arena);
    Value values[2 + COUNT_OF(settings)] = { { .handle = new_command(thread, "configure") },
                                             { .i = output != nullptr } };
    char *rest = arena_format(&arena, "%s", arguments);
    for (char *word; !thread_has_exception(thread) && (word = strtok_r(rest, output ? " " : ",\n", &rest));)
        read_setting(thread, word, values + 2);
    if (!thread_has_exception(thread))
        print_lines(java_call(thread, known_method(thread, &method), values).handle, output);
}

void recorder_run_command(Thread *thread, const char *name, const char *arguments, FILE *output)
{
    HANDLE_SCOPE(thread);
    if (strcmp(name, "configure") == 0)
        configure(thread, arguments, output);
    else
        execute(thread, name, arguments, output);
}

void recorder_print_command_help(Thread *thread, const char *name, FILE *output)
{
    static KnownMethod help = KNOWN_METHOD(COMMANDS "AbstractDCmd", "getHelp", "()[Ljava/lang/String;");
    HANDLE_SCOPE(thread);
    Handle command = new_command(thread, name);
    if (command.slot)
        print_lines(
            java_call_virtual(thread, known_method(thread, &help), VALUES({ .handle = command })).handle,
            output);
}

/* ---- Start-up ---- */

/* A mistake in the options ends the VM, but a disk that will not do must not keep the program
 * from running. */
static bool forgive_bad_disk(Thread *thread)
{
    static const char *const signs[] = { "not able to write", "epository", "chunk" };
    SCRATCH_ARENA(arena);
    const char *complaint = exception_description(&arena, reference_decode(thread->head.exception));
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(complaint, signs[i])) {
            LOG(JFR, ERROR, "%s. There is no recording; the program goes on.", strstr(complaint, ": ") + 2);
            return thread_take_exception(thread);
        }
    }
    return false;
}

bool recorder_start_from_flags(Thread *thread)
{
    SCRATCH_ARENA(arena);
    if (flags.FlightRecorderOptions)
        recorder_run_command(thread, "configure", flags.FlightRecorderOptions, nullptr);
    char *rest =
        flags.StartFlightRecording ? arena_format(&arena, "%s", flags.StartFlightRecording) : nullptr;
    while (rest && !thread_has_exception(thread))
        recorder_run_command(thread, "start", strsep(&rest, "\n"), nullptr);
    return !thread_has_exception(thread) || forgive_bad_disk(thread);
}
