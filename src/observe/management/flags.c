/* flags.c: the flags as HotSpotDiagnosticMXBean reads and sets them. */
#include "base/flags.h"
#include "jdk/boxing.h"
#include "jdk/support.h"

#include <inttypes.h>
#include <stdlib.h>

static Object *new_flag_value(Thread *thread, const FlagView *flag)
{
    switch (flag->type) {
    case FLAG_TYPE_BOOLEAN:
        return value_box(thread, KIND_BOOLEAN, (Value){ .i = strcmp(flag->value, "true") == 0 });
    case FLAG_TYPE_INTEGER:
    case FLAG_TYPE_SIZE:
        return value_box(thread, KIND_LONG, (Value){ .j = (int64_t)strtoull(flag->value, nullptr, 10) });
    case FLAG_TYPE_REAL:
        return value_box(thread, KIND_DOUBLE, (Value){ .d = strtod(flag->value, nullptr) });
    default:
        return string_from_text(thread, flag->value);
    }
}

static Handle origin_of(Thread *thread, const Class *user, const FlagView *flag)
{
    static const char *const names[] = {
        [FLAG_BY_DEFAULT] = "DEFAULT", [FLAG_AT_LAUNCH] = "VM_CREATION", [FLAG_BY_MANAGEMENT] = "MANAGEMENT"
    };
    Class *origins = loader_load(thread, user->loader, symbol_of("com/sun/management/VMOption$Origin"));
    if (!origins || !class_initialize(thread, origins))
        return (Handle){};
    const Field *field = class_declared_field(origins, symbol_of(names[flag->origin]), nullptr);
    return handle_new(thread, object_load(class_mirror(origins), field->offset));
}

static bool store_flag(Thread *thread, Handle array, int32_t index, const FlagView *flag)
{
    HANDLE_SCOPE(thread);
    const Class *class = class_component(object_class(handle_get(array)));
    Handle origin = origin_of(thread, class, flag);
    Handle name = handle_new(thread, origin.slot ? string_from_text(thread, flag->name) : nullptr);
    Handle value = handle_new(thread, name.slot ? new_flag_value(thread, flag) : nullptr);
    if (!value.slot)
        return false;
    Handle made = java_construct(thread, class_declared_method(class, symbol_of("<init>"), nullptr),
                                 VALUES({ .handle = name }, { .handle = value }, { .i = flag->is_manageable },
                                        { .i = flag->is_manageable }, { .handle = origin }));
    store_element(thread, array, index, handle_get(made));
    return made.slot != nullptr;
}

static FlagViews find_flags(Arena *arena, const Object *names)
{
    FlagViews found = { ARENA_ARRAY(arena, FlagView, (size_t)array_length(names)), 0 };
    for (int32_t i = 0; i < array_length(names); i++)
        found.count +=
            flags_find(arena, string_to_text(arena, array_load(names, i)), &found.items[found.count]);
    return found;
}

static Slot get_flags(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    const Object *names = argument_object(arguments, 0);
    FlagViews found = names ? find_flags(&scratch, names) : flags_list(&scratch);
    int32_t count = 0;
    while (count < (int32_t)found.count && count < argument(arguments, 2).i &&
           store_flag(thread, argument_handle(arguments, 1), count, &found.items[count]))
        count++;
    return result_int(count);
}

static Slot count_flags(Thread *, Arguments)
{
    SCRATCH_ARENA(scratch);
    return result_int((int32_t)flags_list(&scratch).count);
}

static Slot all_flag_names(Thread *thread, Arguments)
{
    SCRATCH_ARENA(scratch);
    FlagViews all = flags_list(&scratch);
    const char **names = ARENA_ARRAY(&scratch, const char *, all.count);
    for (uint32_t i = 0; i < all.count; i++)
        names[i] = all.items[i].name;
    return result_object(new_string_array(thread, names, all.count));
}

static Slot set_flag(Thread *thread, Arguments arguments, const char *value)
{
    SCRATCH_ARENA(scratch);
    const char *name = string_to_text(&scratch, argument_object(arguments, 0));
    if (!flags_manage(name, value))
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "%s cannot be set to %s", name, value);
    return RESULT_VOID;
}

static Slot set_long_flag(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    return set_flag(thread, arguments, arena_format(&scratch, "%" PRId64, argument(arguments, 1).j));
}

static Slot set_real_flag(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    return set_flag(thread, arguments, arena_format(&scratch, "%.17g", argument(arguments, 1).d));
}

static Slot set_boolean_flag(Thread *thread, Arguments arguments)
{
    return set_flag(thread, arguments, argument(arguments, 1).i ? "true" : "false");
}

static Slot set_text_flag(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(scratch);
    return set_flag(thread, arguments, string_to_text(&scratch, argument_object(arguments, 1)));
}

// clang-format off
BUILTINS(flag_builtins, "com/sun/management/internal/Flag",
    { "initialize", nullptr, builtin_zero },
    { "getInternalFlagCount", nullptr, count_flags },
    { "getFlags", nullptr, get_flags },
    { "getAllFlagNames", nullptr, all_flag_names },
    { "setDoubleValue", nullptr, set_real_flag },
    { "setLongValue", nullptr, set_long_flag },
    { "setBooleanValue", nullptr, set_boolean_flag },
    { "setStringValue", nullptr, set_text_flag });
// clang-format on
