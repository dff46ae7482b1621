#include "heap/footprint.h"

#include "base/flags.h"
#include "base/reserve.h"
#include "heap/collector.h"
#include "object/upcalls.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr size_t SMALLEST_LIMIT = 48 * MEGABYTE;

/* The kernel can drop mapped files, so only about as much as the VM and the JDK keep in use is counted. */
constexpr size_t COUNTED_FILES = 32 * MEGABYTE;

/* For compilations, a partly used huge page, and throwing the error. */
constexpr size_t FIXED_MARGIN = 8 * MEGABYTE;

/* A collection's bitmaps and lists take up to this part of the heap's size again. */
constexpr size_t TABLES_DIVISOR = 10;

constexpr size_t LEAST_CREDIT = 256 * KILOBYTE;
constexpr size_t TIGHT_ROOM = 12 * MEGABYTE;

/* The heap keeps this much free when the rest of the process asks for more. */
constexpr uint32_t BREATHING_REGIONS = 8;

constexpr int64_t REVIEW_INTERVAL = 10000000;
constexpr useconds_t FIRST_WAIT_FOR_CLEANERS = 1000;
constexpr useconds_t LONGEST_WAIT_FOR_CLEANERS = 256000;

/* Handling an error takes objects and classes, so those are refused last. */
static const struct {
    const char *title;
    ReserveState refused_from;
} purposes[] = {
    [PURPOSE_OBJECT] = { "Java heap space", RESERVE_LOW },
    [PURPOSE_CLASS] = { "Metaspace", RESERVE_LOW },
    [PURPOSE_THREAD] = { "unable to create native thread", RESERVE_DRAWN_ON },
    [PURPOSE_NATIVE_MEMORY] = { "Direct buffer memory", RESERVE_DRAWN_ON },
};

static _Atomic ptrdiff_t credit;
static _Atomic bool is_tight;
static int64_t last_review;

typedef struct {
    size_t total;
    size_t files; /* the part that is mapped from files, which the kernel can drop */
} Residence;

static Residence read_residence(void)
{
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (Residence){};
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    char *rest = length > 0 ? strchrnul(text, ' ') : text;
    size_t total = strtoull(rest, &rest, 10) * PAGE_BYTES;
    return (Residence){ total, strtoull(rest, nullptr, 10) * PAGE_BYTES };
}

static double megabytes(size_t bytes)
{
    return (double)bytes / MEGABYTE;
}

const char *footprint_describe(Arena *arena)
{
    Residence residence = read_residence();
    const char *text = arena_format(arena, "%.1f MB resident:", megabytes(residence.total));
    size_t known = residence.files;
    for (MemoryAccount account = 0; account < MEMORY_ACCOUNT_COUNT; account++) {
        known += memory_in_use(account);
        text = arena_format(arena, "%s %s %.1f,", text, memory_account_title(account),
                            megabytes(memory_in_use(account)));
    }
    return arena_format(arena, "%s mapped files %.1f, stacks and native libraries %.1f", text,
                        megabytes(residence.files),
                        megabytes(residence.total > known ? residence.total - known : 0));
}

const char *footprint_initialize(void)
{
    if (flags_was_given("MaxProcessMemory"))
        return flags.MaxProcessMemory && flags.MaxProcessMemory < SMALLEST_LIMIT
                   ? "MaxProcessMemory must be 48m or more, or 0 for no limit"
                   : nullptr;
    if (system_container_memory() >= SMALLEST_LIMIT)
        flags.MaxProcessMemory = system_container_memory();
    return nullptr;
}

static size_t less(size_t amount, size_t taken)
{
    return amount > taken ? amount - taken : 0;
}

/* What the limit leaves for the heap's regions, once `taken` is. */
static size_t measure_room(size_t taken)
{
    Residence residence = read_residence();
    size_t counted = residence.total - less(residence.files, COUNTED_FILES);
    size_t usable = flags.MaxProcessMemory - flags.MaxProcessMemory / 64 - FIXED_MARGIN;
    size_t room = less(usable, less(counted, (size_t)space.resident * REGION_BYTES) + taken);
    return room - room / TABLES_DIVISOR;
}

/* Shares out the room between the heap and the credit. The allocation lock is held, or there is a pause. */
static void share_room(size_t room)
{
    size_t spare = less(room, (size_t)space.in_use * REGION_BYTES);
    credit = (ptrdiff_t)(LEAST_CREDIT + spare / 16);
    is_tight = spare < TIGHT_ROOM;
    size_t allowed = less(room, (size_t)credit) / REGION_BYTES;
    size_t kept = space.in_use < space.limit ? space.in_use : space.limit;
    allowed = allowed > kept ? allowed : kept;
    space.limit =
        allowed < regions_for(flags.MaxHeapSize) ? (uint32_t)allowed : regions_for(flags.MaxHeapSize);
    if (space.resident > space.limit)
        regions_trim(0, REGION_LIMIT);

    /* Whatever is young may have to be copied. */
    uint32_t most_young = (nursery.used_regions + regions_free()) / 2;
    nursery.budget = nursery.budget < most_young ? nursery.budget : most_young;
}

void footprint_review(bool is_needed)
{
    if (!flags.MaxProcessMemory)
        return;
    int64_t now = system_monotonic_nanoseconds();
    if (!is_needed && !is_tight && now - last_review < REVIEW_INTERVAL)
        return;
    last_review = now;
    share_room(measure_room(0));
}

static bool try_to_admit(size_t bytes)
{
    HOLD(&nursery.lock);
    size_t room = measure_room(bytes);
    if (room < (size_t)(space.in_use + space.young.count + BREATHING_REGIONS) * REGION_BYTES)
        return false;
    share_room(room);
    return true;
}

/* False once there is no point in waiting longer. */
static bool wait_for_cleaners(Thread *thread, useconds_t wait)
{
    if (wait > LONGEST_WAIT_FOR_CLEANERS || memory_in_use(MEMORY_NATIVE) <= LEAST_CREDIT)
        return false;
    thread_become_safe(thread);
    usleep(wait);
    malloc_trim(0);
    thread_become_running(thread);
    return true;
}

bool footprint_await_room(Thread *thread, size_t bytes)
{
    for (useconds_t wait = FIRST_WAIT_FOR_CLEANERS; wait_for_cleaners(thread, wait); wait *= 2) {
        if (try_to_admit(bytes))
            return true;
    }
    return try_to_admit(bytes);
}

static void make_room_for_error(void)
{
    HOLD(&nursery.lock);
    nursery.overdraft = 1;
}

bool footprint_regain_reserve(Thread *thread, Purpose purpose)
{
    /* Making the error allocates. */
    static thread_local bool is_throwing;
    ReserveState refused_from = purposes[purpose].refused_from;
    if (is_throwing || reserve_refill() < refused_from)
        return true;
    thread_release_idle_mappings();
    collector_collect(thread, EFFORT_LAST_RESORT, CAUSE_FOOTPRINT);
    for (useconds_t wait = FIRST_WAIT_FOR_CLEANERS; reserve_refill() >= refused_from; wait *= 2) {
        if (wait_for_cleaners(thread, wait))
            continue;
        char message[128];
        snprintf(message, sizeof message, "%s: the system refuses the process more memory or mappings",
                 purposes[purpose].title);
        is_throwing = true;
        throw_out_of_memory(thread, message);
        is_throwing = false;
        return false;
    }
    return true;
}

bool footprint_admit(Thread *thread, size_t bytes, Purpose purpose)
{
    if (UNLIKELY(reserve_state != RESERVE_WHOLE) && !footprint_regain_reserve(thread, purpose))
        return false;
    if (!flags.MaxProcessMemory || (bytes <= flags.MaxProcessMemory && (credit -= (ptrdiff_t)bytes) >= 0) ||
        try_to_admit(bytes))
        return true;
    for (CollectionEffort effort = EFFORT_YOUNG;
         effort <= EFFORT_LAST_RESORT && bytes < flags.MaxProcessMemory; effort++) {
        if (effort != EFFORT_YOUNG)
            jit_shed_code(thread);
        collector_collect(thread, effort, CAUSE_FOOTPRINT);
        if (try_to_admit(bytes) || (effort != EFFORT_YOUNG && footprint_await_room(thread, bytes)))
            return true;
    }

    /* Handling the error may well take a few classes, but a program that goes on asking gets no more. */
    static atomic_flag has_refused = ATOMIC_FLAG_INIT;
    credit = atomic_flag_test_and_set(&has_refused) ? 0 : (ptrdiff_t)(FIXED_MARGIN / 4);
    make_room_for_error();
    footprint_throw(thread, purpose);
    return false;
}

bool footprint_is_tight(void)
{
    return is_tight || reserve_state != RESERVE_WHOLE;
}

bool footprint_limits_heap(void)
{
    return space.limit < regions_for(flags.MaxHeapSize);
}

void footprint_throw(Thread *thread, Purpose purpose)
{
    SCRATCH_ARENA(arena);
    throw_out_of_memory(
        thread,
        arena_format(&arena, "%s: the process is at its limit of %.0f MB (MaxProcessMemory), with %s",
                     purposes[purpose].title, megabytes(flags.MaxProcessMemory), footprint_describe(&arena)));
}
