/* command_bean.c: the DiagnosticCommand bean, which offers some of jcmd's commands through JMX. */
#include "base/text_stream.h"
#include "jdk/support.h"
#include "observe/jcmd/commands.h"

#include <stdlib.h>

#define COMMAND_INFO "com/sun/management/internal/DiagnosticCommandInfo"
#define ARGUMENT_INFO "com/sun/management/internal/DiagnosticCommandArgumentInfo"

/* What dumps to a file, loads code or opens a port is for the machine's own user. */
static bool is_for_bean(const Command *command)
{
    return !command_needs_operand(command) && command->run != command_load_agent &&
           !strstr(command->name, "ManagementAgent");
}

static Slot command_names(Thread *thread, Arguments)
{
    SCRATCH_ARENA(scratch);
    const char **names = ARENA_ARRAY(&scratch, const char *, diagnostic_command_count);
    uint32_t count = 0;
    for (size_t i = 0; i < diagnostic_command_count; i++) {
        if (is_for_bean(&diagnostic_commands[i]))
            names[count++] = diagnostic_commands[i].name;
    }
    return result_object(new_string_array(thread, names, count));
}

static Handle new_text(Thread *thread, const char *text)
{
    return handle_new(thread, thread_has_exception(thread) ? nullptr : string_from_text(thread, text));
}

static Handle new_option_info(Thread *thread, const CommandOption *option)
{
    static KnownMethod constructor =
        KNOWN_METHOD(ARGUMENT_INFO, "<init>",
                     "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZZZI)V");
    Handle name = new_text(thread, option->name);
    Handle initial = new_text(thread, option->value ? "" : "false");
    Handle type = new_text(thread, option->value ? "STRING" : "BOOLEAN");
    if (!type.slot)
        return type;
    return java_construct(thread, known_method(thread, &constructor),
                          VALUES({ .handle = name }, { .handle = name }, { .handle = type },
                                 { .handle = initial }, { .i = false }, { .i = true }, { .i = false },
                                 { .i = -1 }));
}

static Handle new_argument_list(Thread *thread, const Command *command)
{
    static KnownMethod as_list =
        KNOWN_METHOD("java/util/Arrays", "asList", "([Ljava/lang/Object;)Ljava/util/List;");
    int32_t count = 0;
    while (command->options && command->options[count].name)
        count++;
    Handle infos = new_object_array(thread, core.object, count);
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++)
        store_element(thread, infos, i, handle_get(new_option_info(thread, &command->options[i])));
    if (thread_has_exception(thread))
        return (Handle){};
    return java_call(thread, known_method(thread, &as_list), VALUES({ .handle = infos })).handle;
}

static Handle new_command_info(Thread *thread, const Command *command)
{
    static KnownMethod constructor = KNOWN_METHOD(
        COMMAND_INFO, "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ZLjava/util/List;)V");
    Handle list = new_argument_list(thread, command);
    Handle name = new_text(thread, command->name);
    Handle description = new_text(thread, command->description);
    Handle impact = new_text(thread, "Unspecified");
    if (!impact.slot)
        return impact;
    return java_construct(thread, known_method(thread, &constructor),
                          VALUES({ .handle = name }, { .handle = description }, { .handle = impact },
                                 { .i = true }, { .handle = list }));
}

static Slot command_infos(Thread *thread, Arguments arguments)
{
    static KnownClass info_class = KNOWN_CLASS(COMMAND_INFO);
    SCRATCH_ARENA(arena);
    int32_t count = array_length(argument_object(arguments, 1));
    Class *class = known_class(thread, &info_class);
    Handle infos = class ? new_object_array(thread, class, count) : (Handle){};
    for (int32_t i = 0; i < count && !thread_has_exception(thread); i++) {
        const Command *command =
            command_find(thread, string_to_text(&arena, array_load(argument_object(arguments, 1), i)));
        if (command)
            store_element(thread, infos, i, handle_get(new_command_info(thread, command)));
    }
    return result_object(handle_get(infos));
}

static Slot execute(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    char *text = nullptr;
    size_t length = 0;
    FILE *output = text_stream_open(&text, &length);
    command_execute(thread, string_to_text(&arena, argument_object(arguments, 1)), output);
    fclose(output);
    Handle result = new_text(thread, text);
    free(text);
    return result_object(handle_get(result));
}

/* The list never changes, so there is never anything to notify of. */
BUILTINS(command_builtins, "com/sun/management/internal/DiagnosticCommandImpl",
         { "getDiagnosticCommands", nullptr, command_names },
         { "getDiagnosticCommandInfo", nullptr, command_infos },
         { "executeDiagnosticCommand", nullptr, execute },
         { "setNotificationEnabled", nullptr, builtin_zero });
