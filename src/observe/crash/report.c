/* report.c: what happens between a fatal signal and the end of the process. */
#include "base/atomic_file.h"
#include "base/flags.h"
#include "base/registers.h"
#include "compiler/replay/replay.h"
#include "observe/counters.h"
#include "observe/crash.h"
#include "observe/crash/post_mortem.h"
#include "observe/crash/sections.h"
#include "observe/error_commands.h"
#include "observe/faults.h"
#include "observe/recorder/chunks.h"
#include "observe/recorder/control.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>

constexpr unsigned SECTION_SECONDS = 4;

/* Untouched, and so free, until a crash. */
static uint8_t reserve[8 * MEGABYTE];
static char stream_buffer[PAGE_BYTES];

static FILE *stream;
static int destination;
static bool has_write_failed;
static _Atomic pthread_t reporter;
static Crash the_crash;

/* ---- Output that needs no malloc ---- */

/* A parent that does not read our output must not keep the report from its file. We wait for one only once.
 */
static ssize_t write_some(const char *bytes, size_t size)
{
    static int patience_milliseconds = SECTION_SECONDS * 1000 / 2;
    if (poll(&(struct pollfd){ .fd = destination, .events = POLLOUT }, 1, patience_milliseconds) != 0)
        return write(destination, bytes, size < PIPE_BUF ? size : PIPE_BUF);
    patience_milliseconds = 0;
    return -1;
}

static ssize_t write_out(void *, const char *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write_some(bytes + done, size - done);
        has_write_failed |= count <= 0;
        done = count <= 0 ? size : done + (size_t)count;
    }
    return (ssize_t)size;
}

static void print_to(int file)
{
    fflush(stream);
    destination = file;
    has_write_failed = false;
}

/* Another thread may reach the end of the program meanwhile. */
static void wait_for_report(void)
{
    while (reporter && !pthread_equal(reporter, pthread_self()))
        pause();
}

void crash_prepare(void)
{
    stream = fopencookie(nullptr, "w", (cookie_io_functions_t){ .write = write_out });
    CHECK(stream);
    setvbuf(stream, stream_buffer, _IOFBF, sizeof stream_buffer);
    atexit(wait_for_report);
}

void crash_copy_file(const Crash *crash, const char *path)
{
    char bytes[KILOBYTE];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t count; (count = read(file, bytes, sizeof bytes)) > 0;)
        fwrite(bytes, 1, (size_t)count, crash->output);
    close(file);
}

/* ---- Sections ---- */

static void handle_timeout(int number)
{
    if (!pthread_equal(reporter, pthread_self()))
        pthread_kill(reporter, number);
    if (expected_fault_escape)
        siglongjmp(*expected_fault_escape, 1);
}

bool crash_run_section(const Crash *crash, CrashSection *section)
{
    sigjmp_buf escape;
    sigjmp_buf *outer = expected_fault_escape;
    volatile bool is_complete = false;
    if (sigsetjmp(escape, true) == 0) {
        expected_fault_escape = &escape;
        alarm(SECTION_SECONDS);
        section(crash);
        is_complete = true;
    }
    expected_fault_escape = outer;
    alarm(outer ? SECTION_SECONDS : 0);
    if (!is_complete)
        fputs("\n[error occurred during error reporting: the rest of this part cannot be read]\n",
              crash->output);
    fflush(crash->output);
    return is_complete;
}

/* ---- Files ---- */

static const char *absolute_path(Arena *arena, const char *path)
{
    char *folder = arena_allocate(arena, PATH_MAX);
    return *path != '/' && getcwd(folder, PATH_MAX) ? arena_format(arena, "%s/%s", folder, path) : path;
}

/* Null if it fails. */
static const char *save_as(const char *wanted_path, CrashSection *contents)
{
    const char *path = absolute_path(the_crash.arena, wanted_path);
    const char *temporary;
    int file = atomic_file_open(the_crash.arena, path, &temporary);
    if (file < 0)
        return nullptr;
    print_to(file);
    crash_run_section(&the_crash, contents);
    bool is_written = !has_write_failed;
    print_to(STDOUT_FILENO);
    close(file);
    return atomic_file_finish(path, temporary, is_written) ? path : nullptr;
}

/* If neither the flag's path nor the working directory will do, /tmp may. */
static const char *save(const char *wanted_path, const char *usual_name, CrashSection *contents)
{
    const char *name = system_expand_path(the_crash.arena, usual_name);
    const char *path = wanted_path ? save_as(wanted_path, contents) : nullptr;
    path = path ? path : save_as(name, contents);
    return path ? path : save_as(arena_format(the_crash.arena, "/tmp/%s", name), contents);
}

static const KeptReplay *replay_of_faulting_code(const Crash *crash)
{
    const InstalledCode *code = code_find((CodeAddress)crash->registers[REGISTER_PC]);
    return code ? code->replay : nullptr;
}

static void print_replay(const Crash *crash)
{
    const KeptReplay *kept = replay_of_faulting_code(crash);
    if (kept)
        fwrite(kept->text, 1, kept->size, crash->output);
    else
        replay_write(crash->output, crash->arena, current_task->compilation, current_task->id);
}

static void save_replay(const Crash *crash)
{
    bool is_wanted =
        flags.DumpReplayDataOnError || (current_task && current_task->id == flags.CrashAfterCompileId);
    if (is_wanted && (current_task || replay_of_faulting_code(crash)))
        the_crash.replay_path = save(replay_data_error_path(crash->arena), "replay_pid%p.log", print_replay);
}

static void save_report(const Crash *crash)
{
    const char *wanted = flags.ErrorFile ? system_expand_path(crash->arena, flags.ErrorFile) : nullptr;
    if (!flags.ErrorFileToStdout && !flags.ErrorFileToStderr)
        the_crash.report_path = save(wanted, "hs_err_pid%p.log", crash_print_body);
    if (crash->report_path)
        return;
    print_to(flags.ErrorFileToStderr ? STDERR_FILENO : STDOUT_FILENO);
    crash_print_body(crash);
}

static void print_recording(const Crash *)
{
    has_write_failed = !chunks_salvage(destination);
}

static void save_recording(const Crash *crash)
{
    if (!chunks_are_recording())
        return;
    const char *wanted = recorder_crash_folder ? arena_format(crash->arena, "%s/hs_err_pid%d.jfr",
                                                              recorder_crash_folder, getpid())
                                               : nullptr;
    const char *path = save(wanted, "hs_err_pid%p.jfr", print_recording);
    if (path)
        fprintf(stream, "# The flight recording is saved as:\n# %s\n#\n", path);
}

/* ---- The whole ---- */

static void remove_counters(const Crash *)
{
    counters_remove();
}

static void run_error_commands(const Crash *crash)
{
    alarm(0);
    error_commands_run(crash->arena, flags.OnError, crash->output);
}

static void take_over_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = handle_timeout, .sa_flags = SA_ONSTACK }, nullptr);
    fatal_interceptor = nullptr;
}

static void report(const Crash *crash)
{
    print_to(STDOUT_FILENO);
    crash_run_section(crash, crash_print_banner);
    crash_run_section(crash, save_replay);
    crash_run_section(crash, save_report);
    print_to(STDOUT_FILENO);
    if (crash->report_path)
        fprintf(stream, "# An error report file with more information is saved as:\n# %s\n#\n",
                crash->report_path);
    crash_run_section(crash, save_recording);
    crash_run_section(crash, crash_print_advice);
    print_to(STDERR_FILENO);
    crash_run_section(crash, crash_print_mixed_frames);
    print_to(STDOUT_FILENO);
}

void crash_report(int number, const siginfo_t *information, const mcontext_t *machine)
{
    static Arena arena = { .next = reserve, .end = reserve + sizeof reserve, .account = MEMORY_OTHER };
    if (!atomic_compare_exchange_strong(&reporter, &(pthread_t){}, pthread_self())) {
        wait_for_report();
        _exit(1);
    }
    take_over_signals();
    post_mortem.crashed_thread = current_thread;
    post_mortem.crash_registers = MACHINE_REGISTERS(machine);
    the_crash = (Crash){ .output = stream,
                         .arena = &arena,
                         .information = information,
                         .registers = MACHINE_REGISTERS(machine),
                         .message = number == SIGABRT ? arena_format(&arena, "%s", fatal_message) : "",
                         .number = number };
    if (!flags.SuppressFatalErrorMessage)
        report(&the_crash);
    crash_run_section(&the_crash, run_error_commands);
    crash_run_section(&the_crash, remove_counters);
    signal(SIGABRT, SIG_DFL);
    if (system_hooks.abort)
        system_hooks.abort();
    if (!flags.CreateCoredumpOnCrash)
        _exit(1);
    abort();
}
