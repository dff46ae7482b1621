/*
 * signals.c: signals that Java code handles. The handler only counts; a thread of its own passes them on,
 * and joins the VM when the first one arrives.
 */
#include "observe/signals.h"

#include "base/flags.h"
#include "base/reserve.h"
#include "base/warning.h"
#include "jdk/support.h"
#include "jdk/threads.h"
#include "jvmti/agents.h"
#include "observe/attach.h"
#include "observe/counters.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

/* What Signal.handle0 passes and returns, besides a native handler's address. */
enum : int64_t {
    HANDLER_REFUSED = -1,
    HANDLER_IGNORE = 1,
    HANDLER_JAVA = 2,
};

static sem_t arrived;
static _Atomic uint32_t pending[NSIG];

__attribute__((constructor)) static void prepare_semaphore(void)
{
    sem_init(&arrived, 0, 0);
}

static void note_signal(int number)
{
    int saved_errno = errno;
    pending[number]++;
    sem_post(&arrived);
    errno = saved_errno;
}

static void dispatch(Thread *thread, int number)
{
    static KnownMethod method = KNOWN_METHOD("jdk/internal/misc/Signal", "dispatch", "(I)V");
    if (number == SIGQUIT && attach_answer_signal())
        return;
    if (number == SIGQUIT) {
        library_print_threads(thread, false, stdout);
        agents_request_dump(thread);
    } else {
        java_call(thread, known_method(thread, &method), VALUES({ .i = number }));
    }
    if (thread_take_exception(thread))
        warn_user("an exception occurred while dispatching SIG%s", sigabbrev_np(number));
}

/* No tool could catch a program that is over at once, so it is spared the work. */
static void publish_counters_soon(void)
{
    constexpr int64_t delay = 50000000;
    int64_t due = system_monotonic_nanoseconds() + delay;
    if (sem_clockwait(&arrived, CLOCK_MONOTONIC, &(struct timespec){ due / 1000000000, due % 1000000000 }) ==
        0)
        sem_post(&arrived);
    counters_publish();
}

static void *run_dispatcher(void *)
{
    publish_counters_soon();
    while (sem_wait(&arrived) != 0)
        continue;
    Thread *thread;
    while (!(thread = library_attach_system_thread(0)))
        reserve_spend(MEMORY_THREADS, sizeof *thread);
    library_adopt_thread(thread, library_system_group(), "Signal Dispatcher", true);
    thread_take_exception(thread);
    for (;;) {
        for (int number = 1; number < NSIG; number++) {
            for (uint32_t count = atomic_exchange(&pending[number], 0); count > 0; count--)
                dispatch(thread, number);
        }
        thread_become_safe(thread);
        sem_wait(&arrived);
        thread_become_running(thread);
    }
}

static bool install(int number, sighandler_t handler, struct sigaction *previous)
{
    struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK };
    return sigaction(number, &action, previous) == 0;
}

void signals_start_dispatcher(void)
{
    if (!flags.ReduceSignalUsage)
        install(SIGQUIT, note_signal, nullptr);
    atexit(counters_remove);
    pthread_t dispatcher;
    CHECK(pthread_create(&dispatcher, nullptr, run_dispatcher, nullptr) == 0);
}

static bool is_shutdown_signal(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

static bool is_reserved(int number)
{
    if (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL || number == SIGQUIT)
        return true;
    return flags.ReduceSignalUsage && is_shutdown_signal(number);
}

static Slot handle_signal(Thread *, Arguments arguments)
{
    int number = argument(arguments, 0).i;
    int64_t wanted = argument(arguments, 1).j;
    struct sigaction previous;
    if (is_reserved(number) || sigaction(number, nullptr, &previous) != 0)
        return result_long(HANDLER_REFUSED);

    /* As under nohup, or in a shell's background job. */
    if (is_shutdown_signal(number) && previous.sa_handler == SIG_IGN)
        return result_long(HANDLER_IGNORE);
    if (!install(number, wanted == HANDLER_JAVA ? note_signal : (sighandler_t)wanted, &previous))
        return result_long(HANDLER_REFUSED);
    return result_long(previous.sa_handler == note_signal ? HANDLER_JAVA : (intptr_t)previous.sa_handler);
}

static Slot find_signal(Thread *, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *name = string_to_text(&arena, argument_object(arguments, 0));
    for (int number = 1; number < NSIG; number++) {
        if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0)
            return result_int(number);
    }
    return result_int(strcmp(name, "IO") == 0 ? SIGIO : -1);
}

static Slot raise_signal(Thread *, Arguments arguments)
{
    raise(argument(arguments, 0).i);
    return RESULT_VOID;
}

// clang-format off
BUILTINS(signal_builtins, "jdk/internal/misc/Signal",
    { "findSignal0", nullptr, find_signal },
    { "handle0", nullptr, handle_signal },
    { "raise0", nullptr, raise_signal });
// clang-format on
