/*
 * thread.c: a thread's life. One mapping holds all its memory, so that an idle thread touches few pages:
 *
 *     guard | signal stack | spare | Java stack, growing down | Thread | local handles, growing up
 */
#include "thread/thread.h"

#include "base/flags.h"
#include "base/reserve.h"
#include "code/stack_walker.h"
#include "object/recorder.h"
#include "object/upcalls.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* With a stack of its own, the crash report can be written when native code has overflowed the C stack. */
constexpr size_t SIGNAL_STACK = 128 * KILOBYTE;
constexpr size_t SPARE_C_STACK = 48 * KILOBYTE;
constexpr size_t SMALLEST_STACK = 128 * KILOBYTE;
constexpr size_t HANDLE_BYTES = 16 * MEGABYTE;

/* Frames here can be larger than HotSpot's compiled ones, and whatever fits there must fit here. */
constexpr size_t STACK_FACTOR = 2;

constexpr uint32_t IDLE_MAPPING_LIMIT = 32;

thread_local Thread *current_thread;
Mutex thread_list_lock;
Thread *first_thread;

/* The mappings of a few ended threads, which spare the next ones their system calls and page faults. */
static Mutex idle_lock;
static Thread *idle_threads;
static uint32_t idle_count;

static uint8_t *mapping_of(const Thread *thread)
{
    return (uint8_t *)thread->handle_end - thread->mapping_size;
}

static uint8_t *take_mapping(size_t size)
{
    {
        HOLD(&idle_lock);
        if (idle_threads && idle_threads->mapping_size == size) {
            Thread *idle = idle_threads;
            idle_threads = idle->next;
            idle_count--;
            return mapping_of(idle);
        }
    }
    uint8_t *mapping = pages_reserve(size, PAGES_WRITABLE);
    if (!mapping || pages_try_protect(mapping, PAGE_BYTES, PAGES_INACCESSIBLE))
        return mapping;
    pages_release(mapping, size);
    return nullptr;
}

Thread *thread_create(size_t stack_size)
{
    size_t wanted = stack_size ? stack_size : flags.ThreadStackSize * KILOBYTE;
    if (wanted > GIGABYTE)
        wanted = GIGABYTE;
    size_t java_stack =
        align_up(wanted < SMALLEST_STACK ? SMALLEST_STACK : wanted, PAGE_BYTES) * STACK_FACTOR;
    size_t stack_part = PAGE_BYTES + SIGNAL_STACK + SPARE_STACK + java_stack;
    uint8_t *mapping = take_mapping(stack_part + HANDLE_BYTES);
    if (!mapping)
        return nullptr;

    /* Its first fields share a page with the oldest frames. */
    Thread *thread = (Thread *)(mapping + stack_part - PAGE_BYTES / 4);
    memset(thread, 0, sizeof *thread);
    thread->mapping_size = stack_part + HANDLE_BYTES;
    thread->handle_base = (Reference *)(thread + 1);
    thread->handle_top = thread->handle_base;
    thread->handle_end = (Reference *)(mapping + thread->mapping_size);
    thread->stack_base = (uint8_t *)thread;
    thread->real_stack_limit = (uintptr_t)mapping + PAGE_BYTES + SIGNAL_STACK + SPARE_STACK;
    thread->head.stack_limit = thread->real_stack_limit;
    thread->head.top.stack_pointer = thread->stack_base;
    memory_charge(MEMORY_THREADS, sizeof *thread);
    return thread;
}

size_t thread_c_stack_size(const Thread *thread)
{
    return align_up(((uintptr_t)thread->stack_base - thread->real_stack_limit) / STACK_FACTOR, PAGE_BYTES) +
           2 * SPARE_C_STACK;
}

/* The launcher gives the main thread no guard page, so an overflow would run on into whatever lies below. */
static void find_c_stack(Thread *thread)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    size_t guard_size;
    for (int error; (error = pthread_getattr_np(pthread_self(), &attributes));) {
        CHECK(error == ENOMEM);
        reserve_spend(MEMORY_THREADS, sizeof attributes);
    }
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_getguardsize(&attributes, &guard_size);
    pthread_attr_destroy(&attributes);
    thread->c_stack_limit = (uintptr_t)bottom + SPARE_C_STACK;
    thread->has_own_guard =
        guard_size == 0 && gettid() != getpid() && mprotect(bottom, PAGE_BYTES, PROT_NONE) == 0;
}

/* A thread that comes from another runtime keeps the signal stack that it has. */
static void give_signal_stack(Thread *thread)
{
    stack_t earlier;
    sigaltstack(&(stack_t){ .ss_sp = mapping_of(thread) + PAGE_BYTES, .ss_size = SIGNAL_STACK }, &earlier);
    thread->has_signal_stack = earlier.ss_flags & SS_DISABLE;
    if (!thread->has_signal_stack)
        sigaltstack(&earlier, nullptr);
}

void thread_attach(Thread *thread)
{
    give_signal_stack(thread);
    current_thread = thread;
    thread->system_thread = pthread_self();
    find_c_stack(thread);
    {
        HOLD(&thread_list_lock);
        thread->next = first_thread;
        if (first_thread)
            first_thread->previous = thread;
        first_thread = thread;
    }
    thread_become_running(thread);
}

void thread_detach(Thread *thread)
{
    thread_become_safe(thread);
    {
        HOLD(&thread_list_lock);
        *(thread->previous ? &thread->previous->next : &first_thread) = thread->next;
        if (thread->next)
            thread->next->previous = thread->previous;
    }
    current_thread = nullptr;
    if (thread->recorder)
        recorder_release_thread(thread);
    if (thread->has_own_guard)
        pages_protect((uint8_t *)(thread->c_stack_limit - SPARE_C_STACK), PAGE_BYTES, PAGES_WRITABLE);
    if (thread->has_signal_stack)
        sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, nullptr);
    thread_destroy(thread);
}

void thread_destroy(Thread *thread)
{
    memory_charge(MEMORY_THREADS, -(ptrdiff_t)sizeof *thread);
    {
        HOLD(&idle_lock);
        if (idle_count < IDLE_MAPPING_LIMIT &&
            (!idle_threads || idle_threads->mapping_size == thread->mapping_size)) {
            thread->next = idle_threads;
            idle_threads = thread;
            idle_count++;
            return;
        }
    }
    pages_release(mapping_of(thread), thread->mapping_size);
}

void thread_release_idle_mappings(void)
{
    HOLD(&idle_lock);
    for (; idle_threads; idle_count--) {
        const Thread *idle = idle_threads;
        idle_threads = idle->next;
        pages_release(mapping_of(idle), idle->mapping_size);
    }
}

void thread_visit_roots(Thread *thread, RootVisitor *visitor)
{
    visitor->visit(visitor, &thread->head.current_thread);
    visitor->visit(visitor, &thread->head.carrier_thread);
    visitor->visit(visitor, &thread->head.scoped_value_cache);
    visitor->visit(visitor, &thread->head.exception);
    for (Reference *slot = thread->handle_base; slot < thread->handle_top; slot++)
        visitor->visit(visitor, slot);
    for (HeldLock *lock = thread->lock_base; lock < thread->head.lock_top; lock++)
        visitor->visit(visitor, &lock->object);
    stack_visit_roots(&thread->head.top, visitor);
}

void thread_update_own_limit(Thread *thread)
{
    uintptr_t limit = thread->head.stack_limit;
    if (limit != STOP_REQUESTED)
        atomic_compare_exchange_strong(&thread->head.stack_limit, &limit, thread_resting_limit(thread));
}

void thread_note_memory_fault(Thread *thread)
{
    thread->has_memory_fault = true;
    thread_update_own_limit(thread);
}

void thread_throw_memory_fault(Thread *thread)
{
    thread->has_memory_fault = false;
    thread_update_own_limit(thread);
    throw_new(thread, EXCEPTION_INTERNAL, "a fault occurred in an unsafe memory access operation");
}
