/* types.h: the numbers and fields of the recorder's events and types, which the JDK's metadata.bin fixes. */
#pragma once

#include "object/recorder.h"

typedef struct RecordedType RecordedType;

typedef struct {
    const char *type_name;
    const RecordedType *type;
    bool is_constant; /* written as an id in that type's pool */
} RecordedField;

struct RecordedType {
    const char *name;
    RecordedField *fields;
    uint32_t field_count;
    uint32_t id;
    bool has_duration;
    bool has_thread;
    bool has_stack;

    /* An event's settings. */
    bool wants_stack;
    int64_t threshold;
};

#define NAMED_TYPES(X)                       \
    X(CLASS, "java.lang.Class")              \
    X(THREAD, "java.lang.Thread")            \
    X(STRING, "java.lang.String")            \
    X(THREAD_GROUP, "jdk.types.ThreadGroup") \
    X(LOADER, "jdk.types.ClassLoader")       \
    X(METHOD, "jdk.types.Method")            \
    X(SYMBOL, "jdk.types.Symbol")            \
    X(MODULE, "jdk.types.Module")            \
    X(PACKAGE, "jdk.types.Package")          \
    X(STACK_TRACE, "jdk.types.StackTrace")   \
    X(FRAME_TYPE, "jdk.types.FrameType")     \
    X(CHUNK_HEADER, "jdk.types.ChunkHeader") \
    X(FLOAT, "float")                        \
    X(DOUBLE, "double")                      \
    X(BYTE, "byte")                          \
    X(INT, "int")

typedef enum : uint8_t {
#define X(name, text) RECORDED_##name,
    NAMED_TYPES(X)
#undef X
    NAMED_TYPE_COUNT
} NamedType;

/* The library numbers its own types from here. */
constexpr uint32_t FIRST_LIBRARY_TYPE = 500;

extern const RecordedType *named_types[NAMED_TYPE_COUNT];
extern RecordedType *event_types[RECORDED_EVENT_COUNT];

/* Before anything else here is used; later calls do nothing. */
void types_load(void);

/* Null if there is none. */
const RecordedType *recorded_type_named(const char *name);

/* RECORDED_EVENT_COUNT if the VM never writes it. */
RecordedEvent event_with_id(int64_t id);
