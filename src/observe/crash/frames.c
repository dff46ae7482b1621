/* frames.c: the crashed thread's two stacks, as one list of calls. */
#include "base/registers.h"
#include "code/code_cache.h"
#include "observe/crash/java_frames.h"
#include "observe/crash/native_symbols.h"
#include "observe/crash/sections.h"

#include <unwind.h>

constexpr uint32_t RUN_LIMIT = 100;
constexpr uint32_t NESTING_LIMIT = 20;

void unwind_from_java_entry(const uint8_t *c_stack_pointer, _Unwind_Trace_Fn trace, void *argument);

/* Of C frames, between two runs of Java frames. */
typedef struct {
    FILE *output;
    CodeAddress first_pc; /* the frames before it are the report's own; null for just one */
    uint32_t seen;
    uint32_t printed;
} NativeRun;

/* These outlive a section that is cut short. */
static JavaFrames java_frames;
static const uint8_t *c_stack_pointer;
static bool has_older_frames;

static void print_foreign_frame(CodeAddress pc, FILE *output)
{
    if (code_cache_contains(pc))
        fprintf(output, "v  ~stub %p\n", (const void *)pc);
    else
        native_symbol_print(pc, output);
}

void crash_print_problematic_frame(const Crash *crash)
{
    CodeAddress pc = (CodeAddress)crash->registers[REGISTER_PC];
    const InstalledCode *code = code_find(pc);
    if (code) {
        java_frames_print_code(code, pc, false, "# ", crash->output);
        return;
    }
    fputs("# ", crash->output);
    print_foreign_frame(pc, crash->output);
}

static _Unwind_Reason_Code print_native_frame(struct _Unwind_Context *context, void *argument)
{
    NativeRun *run = argument;
    CodeAddress pc = (CodeAddress)_Unwind_GetIP(context);
    if (run->printed == 0 && (run->first_pc ? pc != run->first_pc : run->seen++ == 0))
        return _URC_NO_REASON;
    if (!pc || code_find(pc))
        return _URC_END_OF_STACK;
    if (run->printed++ == RUN_LIMIT) {
        fputs("...<more frames>...\n", run->output);
        return _URC_END_OF_STACK;
    }
    print_foreign_frame(pc, run->output);
    return _URC_NO_REASON;
}

static void print_newest_native_run(const Crash *crash)
{
    NativeRun run = { .output = crash->output, .first_pc = (CodeAddress)crash->registers[REGISTER_PC] };
    _Unwind_Backtrace(print_native_frame, &run);
}

static void print_older_native_run(const Crash *crash)
{
    const uint8_t *entry = c_stack_pointer;
    c_stack_pointer = nullptr;
    c_stack_pointer = *(const uint8_t *const *)entry;
    unwind_from_java_entry(entry, print_native_frame, &(NativeRun){ .output = crash->output });
}

static void start_java_frames(const Crash *crash)
{
    java_frames = java_frames_saved(current_thread);
    java_frames_recover(&java_frames, current_thread, crash->registers);
}

static void print_java_run(const Crash *crash)
{
    has_older_frames = false;
    has_older_frames = java_frames_print_run(&java_frames, crash->output);
}

void crash_print_mixed_frames(const Crash *crash)
{
    fputs("Native frames: (J=compiled Java code, j=interpreted, Vv=VM code, C=native code)\n", crash->output);
    crash_run_section(crash, print_newest_native_run);
    if (!current_thread)
        return;
    crash_run_section(crash, start_java_frames);
    c_stack_pointer = current_thread->head.c_stack_pointer;
    for (uint32_t i = 0; i < NESTING_LIMIT && c_stack_pointer; i++) {
        crash_run_section(crash, print_java_run);
        if (!has_older_frames)
            return;
        crash_run_section(crash, print_older_native_run);
    }
}

void crash_print_java_frames(const Crash *crash)
{
    if (!current_thread || !current_thread->head.c_stack_pointer)
        return;
    fputs("Java frames: (J=compiled Java code, j=interpreted)\n", crash->output);
    start_java_frames(crash);
    while (java_frames_print_run(&java_frames, crash->output)) {
    }
}
