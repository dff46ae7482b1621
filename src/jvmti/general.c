/* general.c: memory, properties, clocks, and the functions that offer nothing here. */
#include "base/log.h"
#include "jdk/jni_table.h"
#include "jdk/settings.h"
#include "jvmti/environment.h"

static jvmtiError allocate(jvmtiEnv *, jlong size, unsigned char **result)
{
    REQUIRE(result, NULL_POINTER);
    REQUIRE(size >= 0, ILLEGAL_ARGUMENT);
    *result = size ? malloc((size_t)size) : nullptr;
    return *result || !size ? JVMTI_ERROR_NONE : JVMTI_ERROR_OUT_OF_MEMORY;
}

static jvmtiError deallocate(jvmtiEnv *, unsigned char *block)
{
    free(block);
    return JVMTI_ERROR_NONE;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define ANSWER(name, Type, ...)                                          \
    static jvmtiError name([[maybe_unused]] jvmtiEnv *env, Type *result) \
    {                                                                    \
        REQUIRE(result, NULL_POINTER);                                   \
        *result = __VA_ARGS__;                                           \
        return JVMTI_ERROR_NONE;                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

ANSWER(get_phase, jvmtiPhase, agent_phase)
ANSWER(get_version, jint, JVMTI_VERSION)
ANSWER(get_location_format, jvmtiJlocationFormat, JVMTI_JLOCATION_JVMBCI)
ANSWER(get_time, jlong, system_monotonic_nanoseconds())
ANSWER(get_timer_info, jvmtiTimerInfo, (jvmtiTimerInfo){ .max_value = -1, .kind = JVMTI_TIMER_ELAPSED })
ANSWER(get_processors, jint, system_processor_count())
ANSWER(get_storage, void *, (void *)environment_of(env)->storage)

static jvmtiError set_storage(jvmtiEnv *env, const void *data)
{
    environment_of(env)->storage = data;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_error_name(jvmtiEnv *, jvmtiError error, char **result)
{
    static const char *const names[] = {
#define X(name) [JVMTI_ERROR_##name] = "JVMTI_ERROR_" #name,
#include "jvmti/errors.def"
#undef X
    };
    REQUIRE(result, NULL_POINTER);
    REQUIRE(error < COUNT_OF(names) && names[error], ILLEGAL_ARGUMENT);
    *result = strdup(names[error]);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_property_names(jvmtiEnv *, jint *count, char ***result)
{
    REQUIRE(count && result, NULL_POINTER);
    for (*count = 0; property_key_at((uint32_t)*count);)
        ++*count;
    *result = AGENT_ARRAY(char *, *count);
    REQUIRE(*result, OUT_OF_MEMORY);
    for (jint i = 0; i < *count; i++)
        (*result)[i] = strdup(property_key_at((uint32_t)i));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_property(jvmtiEnv *, const char *key, char **result)
{
    REQUIRE(key && result, NULL_POINTER);
    REQUIRE(property_get(key), NOT_AVAILABLE);
    *result = strdup(property_get(key));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_property(jvmtiEnv *, const char *key, const char *value)
{
    REQUIRE(key, NULL_POINTER);
    REQUIRE(agent_phase == JVMTI_PHASE_ONLOAD, WRONG_PHASE);
    if (value)
        property_set(strdup(key), strdup(value));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_verbose(jvmtiEnv *, jvmtiVerboseFlag flag, jboolean is_on)
{
    SCRATCH_ARENA(arena);
    const char *tags = flag == JVMTI_VERBOSE_GC      ? "gc"
                       : flag == JVMTI_VERBOSE_CLASS ? "class+load"
                                                     : "jni+resolve";
    if (flag != JVMTI_VERBOSE_OTHER)
        log_configure(arena_format(&arena, "%s=%s", tags, is_on ? "debug" : "off"));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_jni_table(jvmtiEnv *, jniNativeInterface **result)
{
    REQUIRE(result, NULL_POINTER);
    *result = AGENT_ARRAY(jniNativeInterface, 1);
    REQUIRE(*result, OUT_OF_MEMORY);
    **result = jni_functions;
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_jni_table(jvmtiEnv *, const jniNativeInterface *table)
{
    REQUIRE(table, NULL_POINTER);
    ENTER_FOR_AGENT();
    pause_begin(thread);
    jni_functions = *table;
    pause_end(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError list_no_functions(jvmtiEnv *, jint *count, jvmtiExtensionFunctionInfo **result)
{
    REQUIRE(count && result, NULL_POINTER);
    *count = 0;
    *result = nullptr;
    return JVMTI_ERROR_NONE;
}

static jvmtiError list_no_events(jvmtiEnv *env, jint *count, jvmtiExtensionEventInfo **result)
{
    return list_no_functions(env, count, (jvmtiExtensionFunctionInfo **)result);
}

static jvmtiError refuse_extension(jvmtiEnv *, jint, jvmtiExtensionEvent)
{
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

void general_fill(jvmtiInterface_1 *table)
{
    table->Allocate = allocate;
    table->Deallocate = deallocate;
    table->GetPhase = get_phase;
    table->GetVersionNumber = get_version;
    table->GetJLocationFormat = get_location_format;
    table->GetTime = get_time;
    table->GetTimerInfo = get_timer_info;
    table->GetAvailableProcessors = get_processors;
    table->GetEnvironmentLocalStorage = get_storage;
    table->SetEnvironmentLocalStorage = set_storage;
    table->GetErrorName = get_error_name;
    table->GetSystemProperties = get_property_names;
    table->GetSystemProperty = get_property;
    table->SetSystemProperty = set_property;
    table->SetVerboseFlag = set_verbose;
    table->GetJNIFunctionTable = get_jni_table;
    table->SetJNIFunctionTable = set_jni_table;
    table->GetExtensionFunctions = list_no_functions;
    table->GetExtensionEvents = list_no_events;
    table->SetExtensionEventCallback = refuse_extension;
}
