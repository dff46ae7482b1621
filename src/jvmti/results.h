/*
 * results.h: the references that a function gives to an agent. An agent's thread may call it without end from
 * one native frame, and can delete only what it was given, so no other local reference may be left behind.
 */
#pragma once

#include "thread/handles.h"

#include <jvmti.h>

typedef struct {
    jobject *place;
    Handle handle;
} Result;

/* As a HANDLE_SCOPE, except that it sets the places that it was given to new references as it ends. */
typedef struct {
    Thread *thread;
    Reference *first;
    VECTOR(Result) given;
} Results;

static inline Results results_begin(Thread *thread)
{
    return (Results){ .thread = thread, .first = thread->handle_top };
}

/* Neither is a safepoint. */
void results_give(Results *results, jobject *place, Handle handle);
void results_end(Results *results);

/* Declares `results`. */
#define RESULT_SCOPE(thread) __attribute__((cleanup(results_end))) Results results = results_begin(thread)

/* Hands over the local handles from `first` on, as an array. For a function that has made no others. */
jvmtiError agent_give_handles(const Thread *thread, Reference *first, jint *count, jobject **objects);

/* The same, within a scope. */
jvmtiError results_give_handles(Results *results, Reference *first, jint *count, jobject **objects);
