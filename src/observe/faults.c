/*
 * faults.c: a fault is a null check in compiled code, an access to a mapped file that has been cut short,
 * the business of a handler that the program has, or else a crash.
 *
 * The program's handler is the one that was installed before the VM started. If libjsig is preloaded, it
 * keeps that one for us, and also those that are installed later.
 */
#include "observe/faults.h"

#include "base/flags.h"
#include "base/registers.h"
#include "code/stack_walker.h"
#include "jdk/unsafe_access.h"
#include "jit/task.h"
#include "observe/crash.h"
#include "observe/instruction_length.h"
#include "thread/thread.h"

#include <jni.h>

__attribute__((weak, visibility("default"))) void JVM_begin_signal_setting(void);
__attribute__((weak, visibility("default"))) void JVM_end_signal_setting(void);
__attribute__((weak, visibility("default"))) struct sigaction *JVM_get_signal_action(int number);

thread_local sigjmp_buf *expected_fault_escape;
static struct sigaction displaced[NSIG];

static bool pass_on(int number, siginfo_t *information, void *context)
{
    struct sigaction *kept = JVM_get_signal_action ? JVM_get_signal_action(number) : nullptr;
    kept = kept ? kept : &displaced[number];
    struct sigaction action = *kept;
    if (!flags.UseSignalChaining || action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return false;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        kept->sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&action.sa_mask, number);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, &mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, information, context);
    else
        action.sa_handler(number);
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
    return true;
}

/* In compiled code, a leaf routine or a builtin: nothing else of the VM's reads a program's mappings. */
static bool is_accessing_for_java(const Thread *thread, const mcontext_t *machine)
{
    if (!thread || thread->state != THREAD_RUNNING)
        return false;
    const FrameAnchor *top = &thread->head.top;
    return thread_java_stack_contains(thread, (uintptr_t)MACHINE_REGISTERS(machine)[REGISTER_STACK]) ||
           (top->pc == stub_return_to_interpreter && frame_body(top->frame) &&
            symbol_is(frame_body(top->frame)->method->holder->name, "jdk/internal/misc/Unsafe"));
}

static bool recover(int number, const siginfo_t *information, mcontext_t *machine)
{
    CodeAddress pc = (CodeAddress)MACHINE_REGISTERS(machine)[REGISTER_PC];
    CodeAddress next = nullptr;
    if (information->si_code <= 0)
        return false;
    if (number == SIGSEGV && (uintptr_t)information->si_addr < NULL_GUARD_BYTES) {
        next = code_null_check_target(pc);
    } else if (number == SIGBUS && is_accessing_for_java(current_thread, machine)) {
        thread_note_memory_fault(current_thread);
        if (mapped_file_escape)
            _longjmp(*mapped_file_escape, 1);
        next = instruction_after_access(pc);
    }
    if (next)
        MACHINE_REGISTERS(machine)[REGISTER_PC] = (greg_t)next;
    return next;
}

/* For a program whose own handler comes first, and asks whether the signal is the VM's. */
JNIEXPORT int JVM_handle_linux_signal(int number, siginfo_t *information, void *context, int aborts)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    if (number == SIGPIPE || number == SIGXFSZ) {
        pass_on(number, information, context);
        return true;
    }
    if (expected_fault_escape)
        siglongjmp(*expected_fault_escape, 1);
    if (recover(number, information, machine))
        return true;
    if (task_handle_signal(number, information, (CodeAddress)MACHINE_REGISTERS(machine)[REGISTER_PC]))
        return true;
    if (pass_on(number, information, context))
        return true;
    if (aborts)
        crash_report(number, information, machine);
    return false;
}

static void handle_fault(int number, siginfo_t *information, void *context)
{
    JVM_handle_linux_signal(number, information, context, true);
}

/* A write to a closed pipe or past a size limit must fail, not kill. A handler, unlike SIG_IGN, is not
 * inherited by child processes. */
void faults_install_handlers(void)
{
    static const int numbers[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPIPE, SIGXFSZ };
    struct sigaction action = { .sa_sigaction = handle_fault,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART };
    crash_prepare();
    if (JVM_begin_signal_setting)
        JVM_begin_signal_setting();
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, &displaced[numbers[i]]);
    if (JVM_end_signal_setting)
        JVM_end_signal_setting();
}
