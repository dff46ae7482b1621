/*
 * sections.h: the parts of a crash report.
 *
 * The process is broken, so each may fault or hang, and is then cut short. None may count on malloc: they
 * allocate from the crash's arena, and print to a stream whose buffer is static.
 */
#pragma once

#include "base/arena.h"

#include <signal.h>
#include <stdio.h>

typedef struct {
    FILE *output;
    Arena *arena;
    const siginfo_t *information;
    const greg_t *registers;
    const char *message;     /* of an internal error, or empty */
    const char *report_path; /* these two are null until saved */
    const char *replay_path;
    int number;
} Crash;

typedef void CrashSection(const Crash *crash);

/* False if it was cut short. */
bool crash_run_section(const Crash *crash, CrashSection *section);
void crash_copy_file(const Crash *crash, const char *path);

/* frames.c */
CrashSection crash_print_problematic_frame, crash_print_mixed_frames, crash_print_java_frames;

/* sections.c */
CrashSection crash_print_banner, crash_print_advice, crash_print_body;
