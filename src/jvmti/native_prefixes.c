/*
 * native_prefixes.c: an agent wraps a native method by renaming it with a prefix, and giving the old name to
 * a method that calls it. The library knows only the old name.
 */
#include "jvmti/environment.h"

static Mutex lock;

static jvmtiError set_prefixes(jvmtiEnv *env, jint count, char **prefixes)
{
    REQUIRE_CAPABILITY(env, can_set_native_method_prefix);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    for (jint i = 0; i < count; i++)
        REQUIRE(prefixes && prefixes[i], NULL_POINTER);
    HOLD(&lock);
    Environment *environment = environment_of(env);
    VECTOR_FOR_EACH (prefix, &environment->prefixes)
        free(*prefix);
    environment->prefixes.count = 0;
    for (jint i = 0; i < count; i++) {
        char *copy = strdup(prefixes[i]);
        REQUIRE(copy, OUT_OF_MEMORY);
        VECTOR_APPEND(MEMORY_OTHER, &environment->prefixes, copy);
    }
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_prefix(jvmtiEnv *env, const char *prefix)
{
    return set_prefixes(env, prefix != nullptr, (char **)&prefix);
}

static const Method *wrapper_of(const Method *method)
{
    for (const Environment *environment = nullptr; (environment = environment_after(environment));) {
        VECTOR_FOR_EACH (prefix, &environment->prefixes) {
            size_t length = strlen(*prefix);
            if (!length || strncmp(method->name->text, *prefix, length) != 0)
                continue;
            const Method *wrapper = class_declared_method(
                method->holder, symbol_of(method->name->text + length), method->descriptor);
            if (wrapper && !(wrapper->access & ACCESS_NATIVE))
                return wrapper;
        }
    }
    return nullptr;
}

const Method *agents_outermost_wrapper(const Method *method)
{
    if (!agents_exist)
        return method;
    HOLD(&lock);
    for (const Method *wrapper; (wrapper = wrapper_of(method));)
        method = wrapper;
    return method;
}

void native_prefixes_fill(jvmtiInterface_1 *table)
{
    table->SetNativeMethodPrefix = set_prefix;
    table->SetNativeMethodPrefixes = set_prefixes;
}
