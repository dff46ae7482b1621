/*
 * recorder.h: the calls up to the flight recorder.
 *
 *     int64_t start = RECORDER_START(ThreadPark);
 *     ...
 *     RECORD_SPAN(ThreadPark, start, of_class(class), of_number(timeout), ...);
 *
 * The data are the event's own fields, in the order of the JDK's metadata; the time, the thread and the stack
 * are added. On a RUNNING thread, recording is no safepoint. The stack must be fit to walk.
 */
#pragma once

#include "base/bytes.h"
#include "base/system.h"
#include "object/object.h"

typedef enum : uint8_t {
#define EVENT(name) EVENT_##name,
#include "object/recorded_events.def"
#undef EVENT
    RECORDED_EVENT_COUNT
} RecordedEvent;

extern bool recorder_wants[RECORDED_EVENT_COUNT];

#define RECORDS(name) UNLIKELY(recorder_wants[EVENT_##name])

typedef enum : uint8_t {
    DATUM_NUMBER, /* also a boolean, or a constant's id */
    DATUM_REAL,
    DATUM_TEXT, /* also for the types that are a name and nothing more */
    DATUM_CLASS,
    DATUM_METHOD,
    DATUM_LOADER,
    DATUM_THREAD, /* a java.lang.Thread */
} DatumKind;

typedef struct {
    DatumKind kind;
    union {
        int64_t number;
        double real;
        const char *text;
        const Class *class;
        const Method *method;
        const Loader *loader;
        const Object *thread;
    };
} Datum;

#define of_number(value) ((Datum){ DATUM_NUMBER, .number = (int64_t)(value) })
#define of_real(value) ((Datum){ DATUM_REAL, .real = (value) })
#define of_text(value) ((Datum){ DATUM_TEXT, .text = (value) })
#define of_class(value) ((Datum){ DATUM_CLASS, .class = (value) })
#define of_method(value) ((Datum){ DATUM_METHOD, .method = (value) })
#define of_loader(value) ((Datum){ DATUM_LOADER, .loader = (value) })
#define of_thread(value) ((Datum){ DATUM_THREAD, .thread = (value) })

/* What the library shows as "N/A". */
constexpr int64_t NO_VALUE = INT64_MIN;

/* Times are system_nanoseconds_since_start. An event that is shorter than its threshold is dropped. */
void recorder_commit(RecordedEvent event, int64_t start, int64_t end, const Datum *data, uint32_t count);

#define RECORD_BETWEEN(name, start, end, ...)                                                  \
    (RECORDS(name) ? recorder_commit(EVENT_##name, start, end, (const Datum[]){ __VA_ARGS__ }, \
                                     sizeof((const Datum[]){ __VA_ARGS__ }) / sizeof(Datum))   \
                   : (void)0)
#define RECORD_AT(name, time, ...) RECORD_BETWEEN(name, time, 0, __VA_ARGS__)
#define RECORD(name, ...) RECORD_AT(name, system_nanoseconds_since_start(), __VA_ARGS__)

/* Zero if the event is off, and then there is no span. */
#define RECORDER_START(name) (RECORDS(name) ? system_nanoseconds_since_start() : 0)
#define RECORD_SPAN(name, start, ...) \
    ((start) ? RECORD_BETWEEN(name, start, system_nanoseconds_since_start(), __VA_ARGS__) : (void)0)

/* How events name the calling thread, or the virtual thread that it carries. */
int64_t recorder_thread_id(Thread *thread);

/* In the slow path of allocation, once the object has its header. `plot_size` is 0 unless a plot
 * was taken. */
void recorder_note_allocation(Thread *thread, const Class *class, size_t size, size_t plot_size);

static inline bool recorder_wants_allocations(void)
{
    return RECORDS(ObjectAllocationSample) || RECORDS(ObjectAllocationInNewTLAB) ||
           RECORDS(ObjectAllocationOutsideTLAB);
}

/* In its pause. This also keeps jstat's counters. */
struct CollectionRecord;
void recorder_note_collection(const struct CollectionRecord *record, uint64_t id);

/* In a pause, before their memory is freed. */
void recorder_forget_dead_classes(void);

/* When the thread is off the list. */
void recorder_release_thread(Thread *thread);

/* ---- Event classes ---- */

/* From then on, they may be redefined. */
extern _Atomic bool recorder_is_loaded;

static inline bool class_is_event(const Class *class)
{
    const Class *root = class && class->head.depth > 0 ? class_widen(class->head.display[1]) : nullptr;
    return root && symbol_is(root->name, "jdk/internal/event/Event") && root->loader->is_privileged;
}

/* For a class whose superclass is an event: its file with what the library expects in it, or none. */
Bytes recorder_prepare_event_class(Arena *arena, const ParsedClass *parsed, const Loader *loader);

/* For an event class whose file an agent is replacing: the new one, with all that the recorder adds. */
Bytes recorder_adapt_event_version(Thread *thread, Arena *arena, const Class *class, Bytes bytes);

/* Before such a class's initializer runs. May throw. */
void recorder_register_event_class(Thread *thread, Class *class);
