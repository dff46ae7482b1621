/* runner.c: compiling again from a replay file, and saying how the result compares. */
#include "base/registers.h"
#include "base/system.h"
#include "compiler/guard.h"
#include "compiler/replay/shapes.h"
#include "compiler/x86_64/disassembler.h"

#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

constexpr uint32_t DEFAULT_SECONDS_LIMIT = 10;
constexpr size_t SIGNAL_STACK_BYTES = 128 * KILOBYTE;

typedef struct {
    Compilation compilation;
    const ReplayOptions *options;
    const char *straying_pass; /* the first to ask what was never recorded */
    int64_t pass_start;
} Rerun;

/* ---- Faults ---- */

static void handle_signal(int number, siginfo_t *, void *context)
{
    if (number == SIGVTALRM) {
        guard_note_overdue(
            (const uint8_t *)MACHINE_REGISTERS(&((ucontext_t *)context)->uc_mcontext)[REGISTER_PC]);
        return;
    }
    guard_note_signal(number);
    signal(number, SIG_DFL);
    raise(number);
}

static void install_handlers(void)
{
    static const int numbers[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGVTALRM };
    static stack_t stack = { .ss_size = SIGNAL_STACK_BYTES };
    if (stack.ss_sp)
        return;
    stack.ss_sp = pages_reserve(SIGNAL_STACK_BYTES, PAGES_WRITABLE);
    sigaltstack(&stack, nullptr);
    struct sigaction action = { .sa_sigaction = handle_signal,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, nullptr);
}

/* The timer repeats, since the compiler cannot be stopped just anywhere. */
static void limit_time(uint32_t seconds)
{
    struct itimerval timer = { .it_value.tv_sec = seconds, .it_interval.tv_usec = 1000 };
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

/* ---- One file ---- */

static void end_pass(Compilation *compilation)
{
    Rerun *rerun = (Rerun *)compilation;
    if (compilation->oracle->first_unrecorded && !rerun->straying_pass)
        rerun->straying_pass = compilation->pass;
    if (!rerun->options->times_passes)
        return;
    int64_t nanoseconds = system_monotonic_nanoseconds() - rerun->pass_start;
    printf("%10.3f ms  %s\n", (double)nanoseconds / 1e6, compilation->pass);
    rerun->pass_start = system_monotonic_nanoseconds();
}

static const char END_OF_THE_LOG[] = "the end of the log";

/* A compilation that was saved in flight can be followed only as far as it had come. */
static void stop_at_end_of_log(Oracle *, const Question *, void *)
{
    compilation_abandon(running_compilation, END_OF_THE_LOG);
}

static const char *describe_straying(const Rerun *rerun)
{
    if (!rerun->straying_pass)
        return "";
    const Question *question = &rerun->compilation.oracle->first_unrecorded->question;
    return arena_format(rerun->compilation.arena,
                        "; the pass '%s' asked '%s %u %u %u', which was never recorded", rerun->straying_pass,
                        shape_of_answer(question->kind).name, question->arguments[0], question->arguments[1],
                        question->arguments[2]);
}

/* Null if there is none. */
static const char *find_difference(const Replay *replay, const Compilation *compilation)
{
    Arena *arena = compilation->arena;
    const ReplayResult *recorded = &replay->result;
    const char *failure = recorded->failure ? recorded->failure : "";
    if (compilation->outcome == COMPILATION_CRASHED)
        return arena_format(arena, "the compiler could not go on (%s)", compilation->failure);
    if (recorded->outcome == COMPILATION_UNFINISHED)
        return nullptr;
    if (compilation->outcome == COMPILATION_DECLINED) {
        bool is_same =
            recorded->outcome == COMPILATION_DECLINED && strcmp(failure, compilation->failure) == 0;
        return is_same ? nullptr : arena_format(arena, "the compiler now declines: %s", compilation->failure);
    }
    if (recorded->outcome == COMPILATION_DONE) {
        CodeDigest digest = code_digest(arena, &compilation->code);
        return code_digest_difference(arena, &replay->digest, &digest);
    }
    return arena_format(arena, "it now compiles, though the recorded compilation %s: %s",
                        recorded->outcome == COMPILATION_CRASHED ? "crashed" : "was declined", failure);
}

static ReplayVerdict judge(const char *heading, const Replay *replay, const Rerun *rerun)
{
    const Compilation *compilation = &rerun->compilation;
    const ReplayResult *recorded = &replay->result;
    if (compilation->outcome == COMPILATION_CRASHED && !rerun->straying_pass) {
        bool is_same = recorded->failure && strcmp(recorded->failure, compilation->failure) == 0;
        printf("%s: crashed%s: %s\n", heading, is_same ? ", as recorded" : "", compilation->failure);
        return REPLAY_CRASHED;
    }
    const char *difference = find_difference(replay, compilation);
    if (difference) {
        printf("%s: diverged: %s%s\n", heading, difference, describe_straying(rerun));
        if (recorded->vm && strcmp(recorded->vm, REPRISE_VERSION) != 0)
            printf("It was recorded by Reprise %s, and this is " REPRISE_VERSION ".\n", recorded->vm);
        return REPLAY_DIVERGED;
    }
    if (rerun->options->is_quiet)
        return REPLAY_IDENTICAL;
    if (recorded->outcome == COMPILATION_UNFINISHED)
        printf("%s: replayed as far as it had come; it was saved in flight, with no code to compare\n",
               heading);
    else if (recorded->outcome == COMPILATION_DECLINED)
        printf("%s: identical: declined, %s\n", heading, compilation->failure);
    else
        printf("%s: identical, %u bytes of code\n", heading, replay->digest.size);
    return REPLAY_IDENTICAL;
}

ReplayVerdict replay_file(const char *path, const ReplayOptions *options)
{
    SCRATCH_ARENA(file_arena);
    SCRATCH_ARENA(arena);
    Replay replay;
    const char *refusal = replay_load(&file_arena, path, options->reading, &replay);
    if (refusal) {
        fflush(stdout);
        fprintf(stderr, "Cannot replay %s: %s\n", path, refusal);
        return REPLAY_REFUSED;
    }
    Rerun rerun = { .options = options,
                    .compilation = { .request = replay.request,
                                     .arena = &arena,
                                     .oracle = &replay.oracle,
                                     .trace = options->ir_after ? stdout : nullptr,
                                     .traced_pass = options->ir_after,
                                     .inlining_trace = options->prints_inlining ? stdout : nullptr,
                                     .pass_ended = end_pass,
                                     .survives_crashes = true } };
    CompileRequest *request = &rerun.compilation.request;
    request->disabled_passes |= options->skipped_passes;
    request->avoids_inlining |= options->skips_inlining;
    request->verify |= options->verifies;

    if (options->prints_compilation)
        printf("%7d %4u %c  b  %u       %s (%u bytes)\n", 0, replay.result.id,
               request->entry_bci == NORMAL_ENTRY ? ' ' : '%', request->level, replay.title,
               oracle_method(&replay.oracle, request->method)->code_length);
    if (replay.result.outcome == COMPILATION_UNFINISHED)
        replay.oracle.source = stop_at_end_of_log;
    install_handlers();
    limit_time(options->seconds_limit ? options->seconds_limit : DEFAULT_SECONDS_LIMIT);
    rerun.pass_start = system_monotonic_nanoseconds();
    bool is_compiled = compilation_run(&rerun.compilation);
    limit_time(0);
    if (is_compiled && options->prints_code)
        disassemble_compilation(stdout, &rerun.compilation, nullptr);
    const char *loop =
        request->entry_bci == NORMAL_ENTRY ? "" : arena_format(&arena, " @ %d", request->entry_bci);
    return judge(arena_format(&arena, "%s: %s%s at level %u", path, replay.title, loop, request->level),
                 &replay, &rerun);
}
