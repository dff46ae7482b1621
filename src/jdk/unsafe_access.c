/*
 * unsafe_access.c: Unsafe's loads, stores and bulk operations. A place is a base and an offset, in slots 1
 * and 2; a null base is address zero, so the sum serves for raw memory too.
 */
#include "jdk/unsafe_access.h"

#include "heap/footprint.h"
#include "jdk/support.h"

#include <malloc.h>
#include <stdlib.h>

constexpr int32_t VALUE_SLOT = 4;

static uint8_t *place_at(Arguments arguments, int32_t slot)
{
    return (uint8_t *)((uintptr_t)argument_object(arguments, slot) + argument(arguments, slot + 1).bits);
}

static uint8_t *place(Arguments arguments)
{
    return place_at(arguments, 1);
}

static void before_reference_store(Thread *thread, Arguments arguments)
{
    Object *base = argument_object(arguments, 1);
    if (base)
        heap_before_store(thread, base, (Reference *)place(arguments));
}

/* Plain accesses may be unaligned. Volatile loads are the same instruction, with an ordering fence. */
#define ACCESSORS(name, Type, result, barrier)                                       \
    static Slot get_##name(Thread *, Arguments arguments)                            \
    {                                                                                \
        Type value;                                                                  \
        memcpy(&value, place(arguments), sizeof value);                              \
        return result;                                                               \
    }                                                                                \
    static Slot get_volatile_##name(Thread *, Arguments arguments)                   \
    {                                                                                \
        Type value = *(_Atomic Type *)place(arguments);                              \
        return result;                                                               \
    }                                                                                \
    static Slot put_##name(Thread *thread, Arguments arguments)                      \
    {                                                                                \
        if (barrier)                                                                 \
            before_reference_store(thread, arguments);                               \
        Type value = (Type)argument(arguments, VALUE_SLOT).j;                        \
        memcpy(place(arguments), &value, sizeof value);                              \
        return RESULT_VOID;                                                          \
    }                                                                                \
    static Slot put_volatile_##name(Thread *thread, Arguments arguments)             \
    {                                                                                \
        if (barrier)                                                                 \
            before_reference_store(thread, arguments);                               \
        *(_Atomic Type *)place(arguments) = (Type)argument(arguments, VALUE_SLOT).j; \
        return RESULT_VOID;                                                          \
    }

ACCESSORS(boolean, uint8_t, result_int(value != 0), false)
ACCESSORS(byte, int8_t, result_int(value), false)
ACCESSORS(short, int16_t, result_int(value), false)
ACCESSORS(char, uint16_t, result_int(value), false)
ACCESSORS(int, int32_t, result_int(value), false)
ACCESSORS(long, int64_t, result_long(value), false)
ACCESSORS(reference, int32_t, result_int(value), true)

static Slot exchange_int(Thread *, Arguments arguments)
{
    int32_t seen = argument(arguments, VALUE_SLOT).i;
    atomic_compare_exchange_strong((_Atomic int32_t *)place(arguments), &seen,
                                   argument(arguments, VALUE_SLOT + 1).i);
    return result_int(seen);
}

static Slot exchange_long(Thread *, Arguments arguments)
{
    int64_t seen = argument(arguments, VALUE_SLOT).j;
    atomic_compare_exchange_strong((_Atomic int64_t *)place(arguments), &seen,
                                   argument(arguments, VALUE_SLOT + 2).j);
    return result_long(seen);
}

static Slot exchange_reference(Thread *thread, Arguments arguments)
{
    before_reference_store(thread, arguments);
    return exchange_int(thread, arguments);
}

static Slot swap_int(Thread *thread, Arguments arguments)
{
    return result_int(exchange_int(thread, arguments).i == argument(arguments, VALUE_SLOT).i);
}

static Slot swap_long(Thread *thread, Arguments arguments)
{
    return result_int(exchange_long(thread, arguments).j == argument(arguments, VALUE_SLOT).j);
}

static Slot swap_reference(Thread *thread, Arguments arguments)
{
    return result_int(exchange_reference(thread, arguments).i == argument(arguments, VALUE_SLOT).i);
}

static Slot full_fence(Thread *, Arguments)
{
    atomic_thread_fence(memory_order_seq_cst);
    return RESULT_VOID;
}

static Slot resize_memory(Thread *thread, uint8_t *block, size_t size)
{
    if (!footprint_admit(thread, size, PURPOSE_NATIVE_MEMORY))
        return RESULT_VOID;
    size_t old_size = malloc_usable_size(block);
    uint8_t *resized = realloc(block, size);
    if (resized)
        memory_charge(MEMORY_NATIVE, (ptrdiff_t)(malloc_usable_size(resized) - old_size));
    return result_long((intptr_t)resized);
}

static Slot allocate_memory(Thread *thread, Arguments arguments)
{
    return resize_memory(thread, nullptr, argument(arguments, 1).bits);
}

static Slot reallocate_memory(Thread *thread, Arguments arguments)
{
    return resize_memory(thread, (uint8_t *)argument(arguments, 1).bits, argument(arguments, 3).bits);
}

static Slot free_memory(Thread *, Arguments arguments)
{
    uint8_t *block = (uint8_t *)argument(arguments, 1).bits;
    memory_release(MEMORY_NATIVE, block, malloc_usable_size(block));
    return RESULT_VOID;
}

static void set_bytes(Arguments arguments)
{
    memset(place(arguments), argument(arguments, 6).i, argument(arguments, 4).bits);
}

static void copy_bytes(Arguments arguments)
{
    memmove(place_at(arguments, 4), place_at(arguments, 1), argument(arguments, 7).bits);
}

#define SWAP_EACH(bits, start, end)                                  \
    for (uint8_t *unit = start; unit != (end); unit += (bits) / 8) { \
        uint##bits##_t value;                                        \
        memcpy(&value, unit, sizeof value);                          \
        value = __builtin_bswap##bits(value);                        \
        memcpy(unit, &value, sizeof value);                          \
    }

static void copy_and_swap_bytes(Arguments arguments)
{
    copy_bytes(arguments);
    uint8_t *start = place_at(arguments, 4);
    const uint8_t *end = start + argument(arguments, 7).bits;
    int64_t unit_size = argument(arguments, 9).j;
    if (unit_size == 2) {
        SWAP_EACH(16, start, end)
    } else if (unit_size == 4) {
        SWAP_EACH(32, start, end)
    } else {
        SWAP_EACH(64, start, end)
    }
}

thread_local jmp_buf *mapped_file_escape;

/* Skipping each access past the end of a file would take too long. */
static Slot run_until_fault(void (*operation)(Arguments arguments), Arguments arguments)
{
    jmp_buf escape;
    mapped_file_escape = &escape;
    if (_setjmp(escape) == 0)
        operation(arguments);
    mapped_file_escape = nullptr;
    return RESULT_VOID;
}

static Slot set_memory(Thread *, Arguments arguments)
{
    return run_until_fault(set_bytes, arguments);
}

static Slot copy_memory(Thread *, Arguments arguments)
{
    return run_until_fault(copy_bytes, arguments);
}

static Slot copy_swapping(Thread *, Arguments arguments)
{
    return run_until_fault(copy_and_swap_bytes, arguments);
}

// clang-format off
#define ENTRIES(Name, name)                                  \
    { "get" #Name, nullptr, get_##name },                    \
    { "put" #Name, nullptr, put_##name },                    \
    { "get" #Name "Volatile", nullptr, get_volatile_##name }, \
    { "put" #Name "Volatile", nullptr, put_volatile_##name }

BUILTINS(unsafe_access_builtins, "jdk/internal/misc/Unsafe",
    ENTRIES(Reference, reference), ENTRIES(Int, int), ENTRIES(Long, long), ENTRIES(Boolean, boolean),
    ENTRIES(Byte, byte), ENTRIES(Short, short), ENTRIES(Char, char), ENTRIES(Float, int), ENTRIES(Double, long),
    { "compareAndSetInt", nullptr, swap_int },
    { "compareAndSetLong", nullptr, swap_long },
    { "compareAndSetReference", nullptr, swap_reference },
    { "compareAndExchangeInt", nullptr, exchange_int },
    { "compareAndExchangeLong", nullptr, exchange_long },
    { "compareAndExchangeReference", nullptr, exchange_reference },
    { "fullFence", nullptr, full_fence },
    { "allocateMemory0", nullptr, allocate_memory },
    { "reallocateMemory0", nullptr, reallocate_memory },
    { "freeMemory0", nullptr, free_memory },
    { "setMemory0", nullptr, set_memory },
    { "copyMemory0", nullptr, copy_memory },
    { "copySwapMemory0", nullptr, copy_swapping });
// clang-format on
