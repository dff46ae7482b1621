/* collections.c: the events of a collection. */
#include "heap/heap.h"
#include "object/recorder.h"
#include "observe/counters.h"

static void summarize_heap(uint64_t id, const char *when, int64_t time, HeapUsage usage)
{
    RECORD_AT(GCHeapSummary, time, of_number(id), of_text(when), of_number(0), of_number(usage.capacity),
              of_number(usage.capacity), of_number(usage.limit), of_number(usage.limit),
              of_number(usage.used));
}

void recorder_note_collection(const struct CollectionRecord *record, uint64_t id)
{
    const char *name = record->kind == COLLECTION_FULL ? "Full" : "Young";
    int64_t pause = record->end - record->start;
    counters_note_collection(record);
    summarize_heap(id, "Before GC", record->start, record->before);
    summarize_heap(id, "After GC", record->end, record->after);
    RECORD_BETWEEN(GCPhasePause, record->start, record->end, of_number(id), of_text("GC Pause"));
    RECORD_BETWEEN(GarbageCollection, record->start, record->end, of_number(id), of_text(name),
                   of_text(record->cause), of_number(pause), of_number(pause));
    if (record->kind == COLLECTION_FULL)
        RECORD_BETWEEN(OldGarbageCollection, record->start, record->end, of_number(id));
    else
        RECORD_BETWEEN(YoungGarbageCollection, record->start, record->end, of_number(id), of_number(1));
}
