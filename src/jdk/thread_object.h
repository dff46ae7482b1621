/* thread_object.h: the fields of a java.lang.Thread. None of these is a safepoint. */
#pragma once

#include "jdk/support.h"

#define THREAD_FIELD(name) FIELD_OFFSET("java/lang/Thread", name)
#define HOLDER_FIELD(name) FIELD_OFFSET("java/lang/Thread$FieldHolder", name)

static inline int64_t java_thread_id(const Object *java_thread)
{
    return OBJECT_FIELD(int64_t, java_thread, THREAD_FIELD("tid"));
}

/* Null until its constructor has run. */
static inline Object *java_thread_name(const Object *java_thread)
{
    return object_load(java_thread, THREAD_FIELD("name"));
}

/* What only a platform thread has, and so null for a virtual one. The functions below need it. */
static inline Object *java_thread_holder(const Object *java_thread)
{
    return object_load(java_thread, THREAD_FIELD("holder"));
}

static inline Object *java_thread_group(const Object *java_thread)
{
    return object_load(java_thread_holder(java_thread), HOLDER_FIELD("group"));
}

static inline bool *java_thread_daemon_field(const Object *java_thread)
{
    return &OBJECT_FIELD(bool, java_thread_holder(java_thread), HOLDER_FIELD("daemon"));
}

static inline int32_t *java_thread_priority_field(const Object *java_thread)
{
    return &OBJECT_FIELD(int32_t, java_thread_holder(java_thread), HOLDER_FIELD("priority"));
}
