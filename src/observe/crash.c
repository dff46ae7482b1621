#include "observe/crash.h"

#include "base/atomic_file.h"
#include "base/flags.h"
#include "code/stack_walker.h"
#include "jdk/natives.h"
#include "observe/error_commands.h"
#include "observe/native_symbols.h"

#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int32_t NATIVE_FRAME_LIMIT = 64;
constexpr unsigned SAVING_SECONDS_LIMIT = 20;
constexpr int32_t JAVA_FRAME_LIMIT = 128;

/* A section of the report reads memory that may be broken. If it faults, the report goes on with the next. */
static thread_local sigjmp_buf *section_escape;

static FILE *output;

static void print_location(CodeAddress pc)
{
    const InstalledCode *code = code_find(pc);
    if (!code) {
        native_symbol_print(pc, output);
        return;
    }
    const Method *method = code_method(code);
    fprintf(output, "%p level %u %s.%s%s\n", (const void *)pc, code_level(code), method->holder->name->text,
            method->name->text, method->descriptor->text);
}

static void print_native_frames(const mcontext_t *machine)
{
    void *frames[NATIVE_FRAME_LIMIT];
    int32_t count = backtrace(frames, NATIVE_FRAME_LIMIT);
    int32_t first = 0;
    while (first < count && (greg_t)frames[first] != machine->gregs[REG_RIP])
        first++;
    fputs("\nC frames:\n", output);
    for (int32_t i = first == count ? 0 : first; i < count; i++) {
        fputc('\t', output);
        print_location(frames[i]);
    }
}

/* Compiled code is not at a site when it faults, so the walk starts at its caller. */
static void print_java_frames(const mcontext_t *machine)
{
    if (!current_thread)
        return;
    fputs("\nJava frames:\n", output);
    FrameAnchor top = current_thread->head.top;
    if (thread_java_stack_contains(current_thread, (uintptr_t)machine->gregs[REG_RSP])) {
        fputc('\t', output);
        print_location((CodeAddress)machine->gregs[REG_RIP]);
        top.frame = (FrameLink *)machine->gregs[REG_RBP];
        frame_pop(&top);
    }
    StackWalker walker = walker_start(&top);
    for (int32_t i = 0; i < JAVA_FRAME_LIMIT && walker_next_method(&walker); i++) {
        const Method *method = walker.position.method;
        fprintf(output, "\t%s.%s%s bci %u line %d level %u\n", method->holder->name->text, method->name->text,
                method->descriptor->text, walker.position.bci,
                method_line_number(method, walker.position.bci), walker.code ? code_level(walker.code) : 0);
    }
}

static void print_registers(const mcontext_t *machine)
{
    static const char *const names[] = { "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                         "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp" };
    fputs("\nRegisters:\n", output);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fprintf(output, "\t%-3s %016llx%s", names[i], machine->gregs[i], i % 4 == 3 ? "\n" : "");
}

static void print_section(void (*print)(const mcontext_t *), const mcontext_t *machine)
{
    sigjmp_buf escape;
    section_escape = &escape;
    if (sigsetjmp(escape, true) == 0)
        print(machine);
    else
        fputs("\t(the rest cannot be read)\n", output);
    section_escape = nullptr;
}

static void print_report(int number, const siginfo_t *information, const mcontext_t *machine)
{
    fprintf(output, "#\n# Reprise " REPRISE_VERSION " has crashed: SIG%s at address %p, in process %d\n# ",
            sigabbrev_np(number), information->si_code > 0 ? information->si_addr : nullptr, getpid());
    print_location((CodeAddress)machine->gregs[REG_RIP]);
    fputs("#\n", output);
    print_section(print_native_frames, machine);
    print_section(print_java_frames, machine);
    print_section(print_registers, machine);
}

static AtomicFile begin_report_file(Arena *arena)
{
    AtomicFile file = {};
    if (flags.ErrorFile)
        file = atomic_file_begin(arena, system_expand_path(arena, flags.ErrorFile));
    return file.stream ? file : atomic_file_begin(arena, system_expand_path(arena, "hs_err_pid%p.log"));
}

/* Standard error comes first, because saving allocates, and the C heap may be what is broken. */
void crash_report(int number, const siginfo_t *information, const mcontext_t *machine)
{
    static atomic_flag is_reporting = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_reporting))
        pause();
    output = stderr;
    print_report(number, information, machine);
    signal(SIGABRT, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    alarm(SAVING_SECONDS_LIMIT);
    SCRATCH_ARENA(scratch);
    AtomicFile file = begin_report_file(&scratch);
    if (file.stream) {
        output = file.stream;
        print_report(number, information, machine);
        if (atomic_file_commit(file) == 0)
            fprintf(stderr, "\n# This report is saved as %s\n", file.path);
    }
    alarm(0);
    error_commands_run(flags.OnError);
    if (system_hooks.abort)
        system_hooks.abort();
    if (!flags.CreateCoredumpOnCrash)
        _exit(1);
    abort();
}

void crash_escape_if_expected(void)
{
    if (section_escape)
        siglongjmp(*section_escape, 1);
}
