/* events.h: the VM's events, beyond recorder_commit. */
#pragma once

#include "observe/recorder/constants.h"

/* Under storage_lock. `thread` and `stack` are constants' ids, for an event that has them. */
void event_append(RecordedEvent event, int64_t start, int64_t end, uint64_t thread, uint64_t stack,
                  const Datum *data, uint32_t count);

/* The library leaves its own threads out of a recording. */
bool thread_is_excluded(const Object *java_thread);
void thread_set_excluded(Object *java_thread, bool is_excluded);

/* Rises each time that sampling starts, so that a first sample does not weigh what came before. */
extern _Atomic uint32_t allocation_sampling_start;

/* `size` samples a period; a negative size is no limit. */
void allocation_samples_throttle(int64_t size, int64_t milliseconds);

/* For the recorder's thread, each so many milliseconds. */
constexpr int64_t THROTTLING_WINDOW = 100;
void allocation_samples_review(void);

/* periodic.c. A safepoint. False if the VM has no such event. */
bool periodic_event_emit(Thread *thread, RecordedEvent event, int64_t time);

/* The stack's constant. It takes storage_lock unless the thread has seen the stack lately. */
uint64_t recorder_stack_id(Thread *thread, const CapturedStack *stack);
