/*
 * jni_table.h: the JNI function table. A jobject is a handle's slot, a jmethodID a Method and a jfieldID a
 * Field. Each jni_*.c file fills in its own subject's entries when the library is loaded.
 */
#pragma once

#include "jdk/natives.h"

extern struct JNINativeInterface_ jni_functions;

#define JNI_ENTRIES __attribute__((constructor)) static void fill_entries(void)

/* X(Name, C type, kind, the Value member that holds it) */
#define JNI_PRIMITIVES(X)                 \
    X(Boolean, jboolean, KIND_BOOLEAN, i) \
    X(Byte, jbyte, KIND_BYTE, i)          \
    X(Char, jchar, KIND_CHAR, i)          \
    X(Short, jshort, KIND_SHORT, i)       \
    X(Int, jint, KIND_INT, i)             \
    X(Long, jlong, KIND_LONG, j)          \
    X(Float, jfloat, KIND_FLOAT, f)       \
    X(Double, jdouble, KIND_DOUBLE, d)

bool jni_supports_version(jint version);

/* The result of a JNI function. Unlike object_to_jni's, it may take the slot of a deleted reference. */
jobject jni_new_local(Thread *thread, const Object *object);

/* A ByteBuffer over native memory. */
Object *new_direct_buffer(Thread *thread, const void *address, int64_t capacity);

/* The table for -Xcheck:jni. */
const struct JNINativeInterface_ *jni_checking_functions(void);
