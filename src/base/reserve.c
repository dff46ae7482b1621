#include "base/reserve.h"

#include "base/system.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

constexpr uint32_t PIECE_COUNT = 32;
constexpr size_t SMALLEST_PIECE = 4 * MEGABYTE;

/* The collector's bitmap and lists grow with the heap. */
constexpr size_t HEAP_BYTES_FOR_EACH_BYTE = 8;

typedef struct {
    uint8_t *start;
    bool is_mapped; /* or else it is malloc's */
} Piece;

_Atomic ReserveState reserve_state;

static Mutex lock;
static Piece pieces[PIECE_COUNT];
static uint32_t piece_count;
static _Atomic size_t piece_bytes;

/* Neighbours differ in access, so that the kernel counts each as a mapping. What the program has freed may be
 * with malloc, and not with the system. */
static Piece take_piece(void)
{
    uint8_t *start = mmap(nullptr, piece_bytes, piece_count % 2 ? PROT_READ | PROT_WRITE : PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return (Piece){ malloc(piece_bytes), false };
    madvise(start, piece_bytes, MADV_DONTDUMP);
    return (Piece){ start, true };
}

static void note_state(void)
{
    if (piece_count == PIECE_COUNT)
        reserve_state = RESERVE_WHOLE;
    else
        reserve_state = piece_count > PIECE_COUNT / 2 ? RESERVE_DRAWN_ON : RESERVE_LOW;
}

ReserveState reserve_refill(void)
{
    if (reserve_state == RESERVE_WHOLE)
        return RESERVE_WHOLE;
    HOLD(&lock);
    while (piece_count < PIECE_COUNT && (pieces[piece_count] = take_piece()).start)
        piece_count++;
    note_state();
    return reserve_state;
}

void reserve_establish(size_t heap_limit)
{
    if (piece_bytes)
        return;
    piece_bytes =
        SMALLEST_PIECE + align_up(heap_limit / HEAP_BYTES_FOR_EACH_BYTE / PIECE_COUNT, MEGABYTE / 4);
    reserve_state = RESERVE_LOW;
    reserve_refill();
}

static bool release_piece(void)
{
    HOLD(&lock);
    if (!piece_count)
        return false;
    Piece piece = pieces[--piece_count];
    note_state();
    if (piece.is_mapped)
        munmap(piece.start, piece_bytes);
    else
        free(piece.start);
    return true;
}

void reserve_spend(MemoryAccount account, size_t refused_bytes)
{
    if (!release_piece())
        FATAL("out of memory: %zu bytes for %s", refused_bytes, memory_account_title(account));
}

size_t reserve_address_limit(void)
{
    struct rlimit addresses = { RLIM_INFINITY, RLIM_INFINITY };
    struct rlimit data = addresses;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t limit = addresses.rlim_cur < data.rlim_cur ? addresses.rlim_cur : data.rlim_cur;
    return limit == RLIM_INFINITY ? 0 : limit;
}
