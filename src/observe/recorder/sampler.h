/* sampler.h: the recorder's own thread, which samples the others and sees to the disk. */
#pragma once

#include "observe/recorder/storage.h"

/* Starts the thread if need be, and lets it run while a recording does. */
void sampler_set_running(bool runs);

/* For ExecutionSample or NativeMethodSample. Zero is never. */
void sampler_set_period(RecordedEvent event, int64_t milliseconds);
void sample_release(Sample *sample);
