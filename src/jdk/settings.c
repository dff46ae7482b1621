#include "jdk/settings.h"

#include "base/flags.h"
#include "jdk/support.h"
#include "link/jdk_library.h"

#include <ctype.h>

typedef struct {
    const char *key;
    const char *value;
} Property;

const char *vm_home;
const char *const *vm_arguments;
uint32_t vm_argument_count;

static Arena arena = { .account = MEMORY_OTHER };
static VECTOR(Property) properties;

static Property *find_property(const char *key)
{
    VECTOR_FOR_EACH (property, &properties) {
        if (strcmp(property->key, key) == 0)
            return property;
    }
    return nullptr;
}

void property_set(const char *key, const char *value)
{
    Property *property = find_property(key);
    if (property)
        property->value = value;
    else
        VECTOR_PUSH(&arena, &properties, (Property){ key, value });
}

const char *property_get(const char *key)
{
    const Property *property = find_property(key);
    return property ? property->value : nullptr;
}

bool property_has_prefix(const char *key, const char *value)
{
    VECTOR_FOR_EACH (property, &properties) {
        if (strncmp(property->key, key, strlen(key)) == 0 &&
            strncmp(property->value, value, strlen(value)) == 0)
            return true;
    }
    return false;
}

const char *property_key_at(uint32_t index)
{
    return index < properties.count ? properties.items[index].key : nullptr;
}

/* Options and paths are in the locale's encoding. The library has chosen its decoder before it asks. */
static Object *string_from_native_text(Thread *thread, const char *text)
{
    typedef jstring Decoder(JNIEnv * env, const char *text);
    const char *end = text;
    while (*end && isascii(*end))
        end++;
    if (!*end)
        return string_from_text(thread, text);
    HANDLE_SCOPE(thread);
    Decoder *decode = (Decoder *)jdk_library_function("java", "JNU_NewStringPlatform");
    thread_become_safe(thread);
    jstring string = decode(thread_jni(thread), text);
    thread_become_running(thread);
    return object_of_jni(string);
}

/* Keys and values alternate, and two nulls end them. */
static Slot vm_properties(Thread *thread, Arguments)
{
    Handle array = new_object_array(thread, core.string, (int32_t)properties.count * 2 + 2);
    for (int32_t i = 0; i < (int32_t)properties.count * 2 && !thread_has_exception(thread); i++) {
        const Property *property = &properties.items[i / 2];
        store_element(thread, array, i,
                      string_from_native_text(thread, i % 2 ? property->value : property->key));
    }
    return result_object(handle_get(array));
}

const char *vm_arguments_joined(Arena *arena)
{
    size_t size = 1;
    for (uint32_t i = 0; i < vm_argument_count; i++)
        size += strlen(vm_arguments[i]) + 1;
    char *text = arena_allocate(arena, size);
    char *end = text;
    for (uint32_t i = 0; i < vm_argument_count; i++)
        end = stpcpy(stpcpy(end, i ? " " : ""), vm_arguments[i]);
    return text;
}

static Slot runtime_arguments(Thread *thread, Arguments)
{
    Handle array = new_object_array(thread, core.string, (int32_t)vm_argument_count);
    for (uint32_t i = 0; i < vm_argument_count && !thread_has_exception(thread); i++)
        store_element(thread, array, (int32_t)i, string_from_native_text(thread, vm_arguments[i]));
    return result_object(handle_get(array));
}

static Slot is_preview_enabled(Thread *, Arguments)
{
    return result_int(flags.EnablePreview);
}

BUILTINS(property_builtins, "jdk/internal/util/SystemProps$Raw", { "vmProperties", nullptr, vm_properties });
BUILTINS(argument_builtins, "jdk/internal/misc/VM", { "getRuntimeArguments", nullptr, runtime_arguments });
BUILTINS(preview_builtins, "jdk/internal/misc/PreviewFeatures",
         { "isPreviewEnabled", nullptr, is_preview_enabled });
