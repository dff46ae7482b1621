/* roots.h: the references from outside the heap, other than the immovable objects'. For use in a pause. */
#pragma once

#include "heap/object_slots.h"

typedef enum : uint8_t {
    ROOTS_ALL,
    ROOTS_BUT_CODE,    /* marking takes what code holds to be weak, unless it has a frame */
    ROOTS_MAYBE_YOUNG, /* may leave out tables' entries that are known to be old */
} RootSet;

void roots_each_strong(RootSet set, SlotAction action);

/* The same in parts. A thread's innermost frames come before its outer ones. */
void roots_each_of_thread(Thread *thread, SlotAction action);
void roots_each_global(RootSet set, SlotAction action);

/* The action nulls a slot whose object is dead. */
void roots_each_weak(RootSet set, SlotAction action);

/* The arrays that native code holds by address. They are alive, and may come more than once. */
void roots_each_pinned(void (*action)(Object *array));
