/*
 * metadata.h: the space that holds classes, methods and profiles. It lies in the first 2 GB, so four
 * bytes hold any address in it. Each class group allocates from chunks of its own.
 */
#pragma once

#include "base/system.h"

typedef struct MetadataChunk MetadataChunk;

typedef struct {
    Mutex lock;
    uint8_t *next;
    uint8_t *end;
    size_t size;
    MetadataChunk *chunks; /* if it is releasable */
    bool is_releasable;
} MetadataArena;

/* The first 2 GB are shared out like this. Each owner reserves within its range. */
constexpr uintptr_t METADATA_LOWEST = 0x10000000;
constexpr uintptr_t CODE_CACHE_LOWEST = 0x50000000;
constexpr uintptr_t IMMOVABLE_LOWEST = 0x68000000;

constexpr size_t METADATA_BYTES = 768 * MEGABYTE;

void metadata_initialize(void);

/* Whether all of it lies in the space, and so can be read, even if it has been released. */
bool metadata_space_contains(const void *start, size_t size);

/* Zeroed and eight-byte aligned. Safe from any thread. */
void *metadata_allocate(MetadataArena *arena, size_t size);

/* For an arena that some other lock guards. */
void *metadata_allocate_unlocked(MetadataArena *arena, size_t size);
void *metadata_copy(MetadataArena *arena, const void *source, size_t size);

/* The arena may lie in its own memory. */
void metadata_release(const MetadataArena *arena);
size_t metadata_releasable_bytes(void);

/* Whether to stop defining classes, and leave the rest of the space to those that there are. */
bool metadata_is_nearly_exhausted(void);

#define METADATA_ARRAY(arena, Type, count) ((Type *)metadata_allocate(arena, sizeof(Type) * (size_t)(count)))
#define METADATA_NEW(arena, Type) METADATA_ARRAY(arena, Type, 1)

static inline uint32_t low_address(const void *pointer)
{
    return (uint32_t)(uintptr_t)pointer;
}

#define FROM_LOW_ADDRESS(Type, address) ((Type *)(uintptr_t)(address))
