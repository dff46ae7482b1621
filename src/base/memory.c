#include "base/memory.h"

#include "base/reserve.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static _Atomic size_t bytes_in_use[MEMORY_ACCOUNT_COUNT];

void memory_charge(MemoryAccount account, ptrdiff_t bytes)
{
    atomic_fetch_add_explicit(&bytes_in_use[account], (size_t)bytes, memory_order_relaxed);
}

size_t memory_in_use(MemoryAccount account)
{
    /* A program may free through Unsafe what its native code allocated. */
    ptrdiff_t bytes = (ptrdiff_t)atomic_load_explicit(&bytes_in_use[account], memory_order_relaxed);
    return bytes > 0 ? (size_t)bytes : 0;
}

const char *memory_account_title(MemoryAccount account)
{
    static const char *const titles[] = {
#define X(name, title) title,
        MEMORY_ACCOUNTS(X)
#undef X
    };
    return titles[account];
}

void *memory_allocate(MemoryAccount account, size_t size)
{
    void *block;
    while (!(block = calloc(1, size ? size : 1)))
        reserve_spend(account, size);
    memory_charge(account, (ptrdiff_t)size);
    return block;
}

void *memory_resize(MemoryAccount account, void *block, size_t old_size, size_t new_size)
{
    uint8_t *resized;
    while (!(resized = realloc(block, new_size ? new_size : 1)))
        reserve_spend(account, new_size);
    if (new_size > old_size)
        memset(resized + old_size, 0, new_size - old_size);
    memory_charge(account, (ptrdiff_t)new_size - (ptrdiff_t)old_size);
    return resized;
}

void memory_release(MemoryAccount account, void *block, size_t size)
{
    if (!block)
        return;
    memory_charge(account, -(ptrdiff_t)size);
    free(block);
}

static int protection_of(PageAccess access)
{
    if (access == PAGES_INACCESSIBLE)
        return PROT_NONE;
    return PROT_READ | PROT_WRITE | (access == PAGES_EXECUTABLE ? PROT_EXEC : 0);
}

/* gcore writes out every byte of a reservation, touched or not. */
constexpr size_t LARGEST_DUMPED_RESERVATION = 128 * MEGABYTE;
constexpr size_t DUMPED_STEP = 16 * MEGABYTE;

static void leave_out_of_cores(uint8_t *start, size_t size)
{
    uintptr_t first = align_up((uintptr_t)start + 1, DUMPED_STEP);
    if (start && size > LARGEST_DUMPED_RESERVATION)
        madvise((void *)first, (uintptr_t)start + size - first, MADV_DONTDUMP);
}

void pages_note_growth(const uint8_t *old_end, const uint8_t *new_end)
{
    uintptr_t first = align_up((uintptr_t)old_end, DUMPED_STEP);
    if ((uintptr_t)new_end > first)
        madvise((void *)first, align_up((uintptr_t)new_end, DUMPED_STEP) - first, MADV_DODUMP);
}

static uint8_t *map(uintptr_t wanted, size_t size, PageAccess access)
{
    uint8_t *start =
        mmap((void *)wanted, size, protection_of(access), MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    start = start == MAP_FAILED ? nullptr : start;
    leave_out_of_cores(start, size);
    return start;
}

uint8_t *pages_reserve(size_t size, PageAccess access)
{
    return map(0, size, access);
}

uint8_t *pages_require(MemoryAccount account, size_t size)
{
    uint8_t *start;
    while (!(start = pages_reserve(size, PAGES_WRITABLE)))
        reserve_spend(account, size);
    return start;
}

uint8_t *pages_reserve_between(uintptr_t lowest, uintptr_t highest, size_t size, PageAccess access)
{
    constexpr size_t step = 16 * MEGABYTE;
    for (uintptr_t wanted = align_up(lowest, 2 * MEGABYTE); wanted + size <= highest; wanted += step) {
        uint8_t *start = map(wanted, size, access);
        if (!start || (uintptr_t)start == wanted)
            return start;
        pages_release(start, size);
    }
    return nullptr;
}

bool pages_try_protect(uint8_t *start, size_t size, PageAccess access)
{
    return mprotect(start, size, protection_of(access)) == 0;
}

void pages_protect(uint8_t *start, size_t size, PageAccess access)
{
    while (!pages_try_protect(start, size, access)) {
        CHECK(errno == ENOMEM);
        reserve_spend(MEMORY_OTHER, size);
    }
}

void pages_discard(uint8_t *start, size_t size)
{
    CHECK(madvise(start, size, MADV_DONTNEED) == 0);
}

/* Unmapping part of what the kernel has merged makes one mapping more, which it may refuse. */
void pages_release(uint8_t *start, size_t size)
{
    if (munmap(start, size) != 0) {
        CHECK(errno == ENOMEM);
        pages_discard(start, size);
    }
}
