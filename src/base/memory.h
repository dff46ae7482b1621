/*
 * memory.h: the VM's own memory. Every byte is charged to a named account, so that the process can say
 * where its memory went.
 */
#pragma once

#include "base/check.h"

#define MEMORY_ACCOUNTS(X)      \
    X(HEAP, "Java heap")        \
    X(COLLECTOR, "collector")   \
    X(METADATA, "metadata")     \
    X(SYMBOLS, "symbols")       \
    X(CODE, "code")             \
    X(PROFILES, "profiles")     \
    X(COMPILER, "compiler")     \
    X(THREADS, "threads")       \
    X(RECORDER, "recorder")     \
    X(NATIVE, "direct buffers") \
    X(OTHER, "other")

typedef enum : uint8_t {
#define X(name, title) MEMORY_##name,
    MEMORY_ACCOUNTS(X)
#undef X
    MEMORY_ACCOUNT_COUNT
} MemoryAccount;

/* Zeroed memory from the C heap. A refusal draws on the reserve. The size is given again on release. */
void *memory_allocate(MemoryAccount account, size_t size);
void *memory_resize(MemoryAccount account, void *block, size_t old_size, size_t new_size);
void memory_release(MemoryAccount account, void *block, size_t size);

/* Records memory that its owner maps for itself. */
void memory_charge(MemoryAccount account, ptrdiff_t bytes);
size_t memory_in_use(MemoryAccount account);
const char *memory_account_title(MemoryAccount account);

typedef enum : uint8_t {
    PAGES_INACCESSIBLE,
    PAGES_WRITABLE,
    PAGES_EXECUTABLE, /* and writable */
} PageAccess;

constexpr size_t PAGE_BYTES = 4096;

/* Address space that takes memory only where it is touched. Returns null if there is none. */
uint8_t *pages_reserve(size_t size, PageAccess access);

/* Writable, and never null: a refusal draws on the reserve. It charges nothing. */
uint8_t *pages_require(MemoryAccount account, size_t size);

/* Like pages_reserve, at the first free 2 MB boundary that keeps the whole range within [lowest, highest). */
uint8_t *pages_reserve_between(uintptr_t lowest, uintptr_t highest, size_t size, PageAccess access);

/* Of a large reservation, core files hold only the start, as far as this has been told that it is used. */
void pages_note_growth(const uint8_t *old_end, const uint8_t *new_end);
void pages_protect(uint8_t *start, size_t size, PageAccess access);

/* False if the process has as many mappings as it may. */
bool pages_try_protect(uint8_t *start, size_t size, PageAccess access);

/* Gives the memory back and keeps the addresses. The pages read as zero afterwards. */
void pages_discard(uint8_t *start, size_t size);
void pages_release(uint8_t *start, size_t size);
