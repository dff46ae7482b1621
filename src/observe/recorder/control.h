/* control.h: the recorder's flags and commands, which the library's jdk.jfr.internal.dcmd carries out. */
#pragma once

#include "thread/thread.h"

#include <stdio.h>

/* At the end of start-up: FlightRecorderOptions and StartFlightRecording. False with an exception. */
bool recorder_start_from_flags(Thread *thread);

/* `name` is what follows "JFR.". A failure is an exception. */
void recorder_run_command(Thread *thread, const char *name, const char *arguments, FILE *output);
void recorder_print_command_help(Thread *thread, const char *name, FILE *output);

/* Where a crash leaves the recording; null for the working directory. */
extern const char *recorder_crash_folder;
