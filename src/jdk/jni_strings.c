/* jni_strings.c: JNI's strings. Native code always gets a copy. */
#include "jdk/jni_table.h"
#include "jdk/support.h"

#include <stdlib.h>

static Characters characters_of(jstring string)
{
    return string_characters(object_of_jni(string));
}

static void widen_into(Characters characters, jchar *buffer)
{
    for (int32_t i = 0; i < characters.length; i++)
        buffer[i] = characters_at(characters, i);
}

static jstring new_string(JNIEnv *env, const jchar *chars, jsize length)
{
    ENTER_VM(env);
    return jni_new_local(thread, string_from_chars(thread, chars, length));
}

static jstring new_string_from_text(JNIEnv *env, const char *text)
{
    ENTER_VM(env);
    return text ? jni_new_local(thread, string_from_text(thread, text)) : nullptr;
}

static jsize get_length(JNIEnv *env, jstring string)
{
    ENTER_VM(env);
    return characters_of(string).length;
}

static jlong get_long_text_length(JNIEnv *env, jstring string)
{
    ENTER_VM(env);
    return (jlong)characters_utf8_length(characters_of(string));
}

static jsize get_text_length(JNIEnv *env, jstring string)
{
    jlong length = get_long_text_length(env, string);
    return length < INT32_MAX ? (jsize)length : INT32_MAX - 1;
}

static const jchar *get_chars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    ENTER_VM(env);
    Characters characters = characters_of(string);
    jchar *copy = calloc((size_t)characters.length + 1, sizeof(jchar));
    if (copy)
        widen_into(characters, copy);
    else
        throw_out_of_memory(thread, "no memory for a copy of the string");
    if (is_copy)
        *is_copy = true;
    return copy;
}

static void release_chars(JNIEnv *, jstring, const jchar *copy)
{
    free((void *)copy);
}

static const char *get_text(JNIEnv *env, jstring string, jboolean *is_copy)
{
    ENTER_VM(env);
    if (!object_of_jni(string))
        return nullptr;
    Characters characters = characters_of(string);
    char *copy = malloc(characters_utf8_length(characters) + 1);
    if (copy)
        characters_encode(characters, copy);
    else
        throw_out_of_memory(thread, "no memory for a copy of the string");
    if (is_copy)
        *is_copy = true;
    return copy;
}

static void release_text(JNIEnv *, jstring, const char *copy)
{
    free((void *)copy);
}

static bool check_region(Thread *thread, jstring string, jsize start, jsize count)
{
    if (start >= 0 && count >= 0 && start <= characters_of(string).length - count)
        return true;
    throw_new(thread, EXCEPTION_STRING_INDEX, nullptr);
    return false;
}

static void get_region(JNIEnv *env, jstring string, jsize start, jsize count, jchar *buffer)
{
    ENTER_VM(env);
    if (check_region(thread, string, start, count))
        widen_into(characters_slice(characters_of(string), start, count), buffer);
}

static void get_text_region(JNIEnv *env, jstring string, jsize start, jsize count, char *buffer)
{
    ENTER_VM(env);
    if (check_region(thread, string, start, count) && buffer)
        characters_encode(characters_slice(characters_of(string), start, count), buffer);
}

JNI_ENTRIES
{
    jni_functions.NewString = new_string;
    jni_functions.NewStringUTF = new_string_from_text;
    jni_functions.GetStringLength = get_length;
    jni_functions.GetStringUTFLength = get_text_length;
    jni_functions.GetStringUTFLengthAsLong = get_long_text_length;
    jni_functions.GetStringChars = get_chars;
    jni_functions.ReleaseStringChars = release_chars;
    jni_functions.GetStringCritical = get_chars;
    jni_functions.ReleaseStringCritical = release_chars;
    jni_functions.GetStringUTFChars = get_text;
    jni_functions.ReleaseStringUTFChars = release_text;
    jni_functions.GetStringRegion = get_region;
    jni_functions.GetStringUTFRegion = get_text_region;
}
