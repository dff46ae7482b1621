/* boxing.h: primitive values in memory, in boxes, and on their way from one type to a wider one. */
#pragma once

#include "thread/handles.h"

/* The kinds here are primitive. */
Value value_load(Kind kind, const void *address);
void value_store(Kind kind, void *address, Value value);

/* Null with an exception if the heap is full. */
Object *value_box(Thread *thread, Kind kind, Value value);

/* KIND_VOID if the object is null or no box. No safepoint. */
Kind value_unbox(const Object *box, Value *value);

/* False if Java has no widening conversion between the two. */
bool value_widen(Value *value, Kind from, Kind to);
