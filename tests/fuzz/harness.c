/* harness.c: libFuzzer's entry, and stand-ins that keep a target away from the machine's files. The linker
 * sends the calls here; see cmake/Fuzz.cmake. */
#include "fuzz.h"

#include "base/flags.h"
#include "base/log.h"

#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#define WRAPS(name) __asm__("__wrap_" #name)

constexpr time_t SECONDS_PER_INPUT = 10;

static Bytes served;
static jmp_buf exit_point;
static bool is_running;

int run_one_input(const uint8_t *data, size_t size) __asm__("LLVMFuzzerTestOneInput");
FILE *open_stream(const char *path, const char *mode) WRAPS(fopen);
FILE *real_open_stream(const char *path, const char *mode) __asm__("__real_fopen");
int rename_file(const char *from, const char *to) WRAPS(rename);
int real_rename_file(const char *from, const char *to) __asm__("__real_rename");
void leave(int status) WRAPS(exit);
void real_leave(int status) __asm__("__real_exit");
Bytes map_file(const char *path) WRAPS(bytes_map_file);
Bytes map_descriptor(int file) WRAPS(bytes_map_descriptor);

void fuzz_serve_file(Bytes contents)
{
    served = contents;
}

FILE *fuzz_sink(void)
{
    static FILE *sink;
    if (!sink)
        sink = fopencookie(nullptr, "w", (cookie_io_functions_t){});
    return sink;
}

FILE *open_stream(const char *path, const char *mode)
{
    if (!is_running)
        return real_open_stream(path, mode);
    return *mode == 'r' ? fmemopen((void *)served.data, served.length, "r") : fuzz_sink();
}

int rename_file(const char *from, const char *to)
{
    return is_running ? 0 : real_rename_file(from, to);
}

void leave(int status)
{
    if (is_running)
        longjmp(exit_point, 1);
    real_leave(status);
}

/* From the C heap, where the sanitizer sees an overrun. */
Bytes map_file(const char *)
{
    return served;
}

Bytes map_descriptor(int)
{
    return served;
}

static void give_up(int)
{
    abort();
}

/* In processor time. libFuzzer's own limit goes by the clock, and so takes a suspended process for a hang. */
static void limit_time(time_t seconds)
{
    signal(SIGPROF, give_up);
    setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = seconds }, nullptr);
}

int run_one_input(const uint8_t *data, size_t size)
{
    static Arena arena = { .account = MEMORY_OTHER };
    Flags initial = flags;
    limit_time(SECONDS_PER_INPUT);
    is_running = true;
    if (!setjmp(exit_point))
        fuzz(&arena, (Bytes){ data, size });
    is_running = false;
    limit_time(0);
    flags = initial;
    log_configure("disable");
    arena_release(&arena);
    return 0;
}
