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
#include "jit/task.h"
#include "observe/crash.h"
#include "thread/thread.h"

#include <jni.h>

__attribute__((weak, visibility("default"))) void JVM_begin_signal_setting(void);
__attribute__((weak, visibility("default"))) void JVM_end_signal_setting(void);
__attribute__((weak, visibility("default"))) struct sigaction *JVM_get_signal_action(int number);

thread_local jmp_buf *mapped_file_escape;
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

static bool is_among(uint8_t byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

/* `map` is 0 for the one-byte opcodes, and 1, 2 and 3 for those after 0f, 0f 38 and 0f 3a. */
static size_t immediate_size(uint32_t map, uint8_t opcode, uint8_t mode_byte, size_t word_size)
{
    if (map)
        return map == 3 || (map == 1 && is_among(opcode, "\x70\x71\x72\x73\xa4\xac\xba\xc2\xc4\xc5\xc6"));
    bool is_test = (mode_byte >> 3 & 7) < 2;
    if (is_among(opcode, "\x69\x81\xc7") || (opcode == 0xf7 && is_test))
        return word_size;
    return is_among(opcode, "\x6b\x80\x83\xc0\xc1\xc6") || (opcode == 0xf6 && is_test);
}

/* The end of an x86-64 instruction that has an operand in memory. A signal handler cannot load a decoder. */
static CodeAddress after_access(CodeAddress pc)
{
    size_t word_size = 4;
    for (; is_among(*pc, "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3") || *pc >> 4 == 4; pc++)
        word_size = *pc == 0x66 ? 2 : word_size;
    if (is_among(*pc, "\xa4\xa5\xa6\xa7\xaa\xab\xac\xad\xae\xaf"))
        return pc + 1;
    uint32_t map = 0;
    if (*pc == 0x0f) {
        map = pc[1] == 0x38 ? 2 : pc[1] == 0x3a ? 3 : 1;
        pc += map == 1 ? 1 : 2;
    } else if (is_among(*pc, "\xc4\xc5\x62")) {
        map = *pc == 0xc5 ? 1 : pc[1] & 7;
        pc += *pc == 0xc5 ? 2 : *pc == 0xc4 ? 3 : 4;
    }
    uint8_t mode = pc[1] >> 6;
    bool has_index_byte = (pc[1] & 7) == 4;
    bool has_no_base = mode == 0 && (pc[1 + has_index_byte] & 7) == 5;
    return pc + 2 + has_index_byte + (mode == 2 || has_no_base ? 4 : mode) +
           immediate_size(map, pc[0], pc[1], word_size);
}

/* Of an instruction on the other processors. Only RISC-V has short ones. */
static size_t fixed_length(CodeAddress pc)
{
    return strcmp(ARCHITECTURE_NAME, "riscv64") == 0 && (*pc & 3) != 3 ? 2 : 4;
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
        next = strcmp(ARCHITECTURE_NAME, "amd64") == 0 ? after_access(pc) : pc + fixed_length(pc);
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
