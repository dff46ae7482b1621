/* settings.c: whether WhiteBox may be used, and its methods that read flags and the processor's features. */
#include "base/flags.h"
#include "compiler/compilation.h"
#include "jdk/boxing.h"
#include "jdk/white_box/white_box.h"
#include "jit/processor.h"

#include <stdlib.h>

/* The class's initializer calls this, so that without the flag nothing else of it can be reached. */
static Slot register_natives(Thread *thread, Arguments)
{
    if (!flags.WhiteBoxAPI)
        throw_new(thread, EXCEPTION_UNSATISFIED_LINK,
                  "'void jdk.test.whitebox.WhiteBox.registerNatives()' needs -XX:+UnlockDiagnosticVMOptions "
                  "-XX:+WhiteBoxAPI");
    return RESULT_VOID;
}

static Slot get_flag(Thread *thread, Arguments arguments, FlagType type)
{
    SCRATCH_ARENA(arena);
    const char *name = argument_text(thread, &arena, arguments, 1);
    FlagView view;
    if (!name || !flags_find(&arena, name, &view) ||
        (view.type == FLAG_TYPE_LIST ? FLAG_TYPE_TEXT : view.type) != type)
        return RESULT_VOID;
    if (type == FLAG_TYPE_TEXT)
        return result_object(string_from_text(thread, view.value));
    if (type == FLAG_TYPE_BOOLEAN)
        return result_object(value_box(thread, KIND_BOOLEAN, (Value){ .i = *view.value == 't' }));
    if (type == FLAG_TYPE_REAL)
        return result_object(value_box(thread, KIND_DOUBLE, (Value){ .d = strtod(view.value, nullptr) }));
    return result_object(value_box(thread, KIND_LONG, (Value){ .j = strtoll(view.value, nullptr, 10) }));
}

#define FLAG_GETTER(name, TYPE)                               \
    static Slot name(Thread *thread, Arguments arguments)     \
    {                                                         \
        return get_flag(thread, arguments, FLAG_TYPE_##TYPE); \
    }
FLAG_GETTER(get_boolean_flag, BOOLEAN)
FLAG_GETTER(get_integer_flag, INTEGER)
FLAG_GETTER(get_size_flag, SIZE)
FLAG_GETTER(get_real_flag, REAL)
FLAG_GETTER(get_text_flag, TEXT)

static Slot is_default_flag(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *name = argument_text(thread, &arena, arguments, 1);
    return result_int(name && !flags_was_given(name));
}

static Slot cpu_features(Thread *thread, Arguments)
{
    SCRATCH_ARENA(arena);
    const char *text = "sse, sse2";
    for (CpuFeature feature = 0; feature < CPU_FEATURE_COUNT; feature++) {
        if (cpu_features_in_use() >> feature & 1)
            text = arena_format(&arena, "%s, %s", text, cpu_feature_names[feature]);
    }
    return result_object(string_from_text(thread, text));
}

// clang-format off
BUILTINS(white_box_setting_builtins, WHITE_BOX,
    { "registerNatives", nullptr, register_natives },
    { "getBooleanVMFlag", nullptr, get_boolean_flag },
    { "getIntVMFlag", nullptr, get_integer_flag },
    { "getUintVMFlag", nullptr, get_integer_flag },
    { "getIntxVMFlag", nullptr, get_integer_flag },
    { "getUintxVMFlag", nullptr, get_integer_flag },
    { "getUint64VMFlag", nullptr, get_size_flag },
    { "getSizeTVMFlag", nullptr, get_size_flag },
    { "getDoubleVMFlag", nullptr, get_real_flag },
    { "getStringVMFlag", nullptr, get_text_flag },
    { "isDefaultVMFlag", nullptr, is_default_flag },
    { "getCPUFeatures", nullptr, cpu_features });
// clang-format on
