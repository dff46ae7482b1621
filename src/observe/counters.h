/* counters.h: the file /tmp/hsperfdata_<user>/<pid>, by which jps finds a VM and jstat watches it. */
#pragma once

#include "heap/heap.h"

/* Any thread may call it, once the VM has started. The first call makes the file. */
void counters_publish(void);
void counters_remove(void);

/* In the pause of each collection. */
void counters_note_collection(const struct CollectionRecord *record);
