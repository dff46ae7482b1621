/* system.h: clocks, the machine's size, and the lock that guards short sections of VM code. */
#pragma once

#include "base/arena.h"

#include <pthread.h>

int64_t system_monotonic_nanoseconds(void);
int64_t system_nanoseconds_since_start(void);
int64_t system_thread_nanoseconds(void); /* the processor time that the caller has had */
int64_t system_start_milliseconds(void); /* on the wall clock */

/* Zero if no container limits it. */
size_t system_container_memory(void);

/* These two stay within the container's limits. */
int32_t system_processor_count(void);
size_t system_physical_memory(void);
const char *system_host_name(Arena *arena);

/* Replaces %p with the process id, %t with the time, %hn with the host's name, and %% with %. */
const char *system_expand_path(Arena *arena, const char *pattern);

/* The text as one word for a shell, quoted only if it must be. */
const char *system_shell_word(Arena *arena, const char *text);

/* What a program that embeds the VM wants called before the process ends. Either may be null. */
typedef struct {
    void (*exit)(int status);
    void (*abort)(void);
} SystemHooks;

extern SystemHooks system_hooks;

/* A detached thread that the VM does not know of. False if the system has none to give. */
bool system_start_thread(void *(*run)(void *argument), void *argument, size_t stack_size);

/* Whether other processors see one processor's stores, and it makes its loads, in the program's order. */
#ifdef __x86_64__
constexpr bool PROCESSOR_KEEPS_ORDER = true;
#else
constexpr bool PROCESSOR_KEEPS_ORDER = false;
#endif

/* Tells the processor that this is a busy wait. */
static inline void spin_pause(void)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Zeroed is unlocked. A thread must not reach a safepoint, allocate or run Java while it holds one. */
typedef pthread_mutex_t Mutex;

static inline void mutex_unlock_at_exit(Mutex **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds the mutex until the enclosing block ends. */
#define HOLD(mutex)                                                             \
    __attribute__((cleanup(mutex_unlock_at_exit))) Mutex *held_mutex = (mutex); \
    pthread_mutex_lock(held_mutex)
