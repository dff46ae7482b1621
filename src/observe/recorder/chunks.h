/*
 * chunks.h: the files of a recording. The library names each and says when to go on to the next. With no
 * file, the newest data stay in memory, until there is one.
 *
 * All of these may wait for the disk, so they are called SAFE.
 */
#pragma once

#include "base/bytes.h"

void chunks_begin(void);
void chunks_end(void);
bool chunks_are_recording(void);

/* Null is memory. */
void chunks_set_output(const char *path);

/* Makes what has been recorded readable, for streams and in case the process is killed. */
void chunks_flush(void);

/* Often: writes what has piled up. */
void chunks_keep_up(void);

void chunks_set_metadata(Bytes description);
void chunks_mark_final(void);
bool chunks_want_rotation(void);

/* On the wall clock, in nanoseconds. */
int64_t chunks_now(void);
int64_t chunks_start_time(void);

extern _Atomic size_t chunk_size_limit;
extern _Atomic size_t recorder_memory_limit;

/* After a crash: finishes the chunk, and writes it to the file after the others in its folder. */
bool chunks_salvage(int file);
