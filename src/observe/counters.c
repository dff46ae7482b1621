/*
 * counters.c: the names are HotSpot's, since jstat's columns are defined in terms of them. There is one
 * survivor space, shown as the first of two. The values change at each collection.
 */
#include "observe/counters.h"

#include "base/flags.h"
#include "jdk/natives.h"
#include "jdk/settings.h"
#include "jit/report.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t FILE_BYTES = 32 * KILOBYTE;
constexpr size_t LONGEST_TEXT = KILOBYTE;
constexpr uint32_t CAUSE_BYTES = 80;

typedef struct {
    uint8_t magic[4];
    uint8_t is_little_endian;
    uint8_t major_version;
    uint8_t minor_version;
    volatile uint8_t is_ready;
    int32_t used;
    int32_t overflow;
    int64_t modified_at;
    int32_t first_entry;
    int32_t entry_count;
} Prologue;

typedef enum : uint8_t {
    IN_NO_UNIT = 1,
    IN_BYTES,
    IN_TICKS,
    IN_EVENTS,
    IN_TEXT,
    IN_HERTZ,
} Unit;

typedef struct {
    int32_t length;
    int32_t name_offset;
    int32_t vector_length;
    char type;
    uint8_t is_supported;
    Unit unit;
    uint8_t variability;
    int32_t data_offset;
} Entry;

static Mutex lock;
static Prologue *file;
static char path[128];
static bool is_over;
static const char *_Atomic last_cause = "No GC";

/* ---- Entries ---- */

/* The first pass over the counters adds them, and each later one finds them in the same order. */
typedef struct {
    Entry *next;
} Cursor;

static void *place_of(Cursor *cursor, const char *name, Unit unit, size_t text_bytes)
{
    constexpr uint8_t varies = 3;
    Entry *entry = cursor->next;
    if (!file->is_ready) {
        size_t data_offset = align_up(sizeof *entry + strlen(name) + 1, sizeof(int64_t));
        size_t length = align_up(data_offset + (text_bytes ? text_bytes : sizeof(int64_t)), sizeof(int64_t));
        *entry = (Entry){ (int32_t)length,
                          sizeof *entry,
                          (int32_t)text_bytes,
                          text_bytes ? 'B' : 'J',
                          strncmp(name, "java.", 5) == 0,
                          unit,
                          varies,
                          (int32_t)data_offset };
        memcpy(entry + 1, name, strlen(name));
        file->used += entry->length;
        file->entry_count++;
    }
    cursor->next = (Entry *)((uint8_t *)entry + entry->length);
    return (uint8_t *)entry + entry->data_offset;
}

static void set_number(Cursor *cursor, const char *name, Unit unit, uint64_t value)
{
    *(volatile uint64_t *)place_of(cursor, name, unit, 0) = value;
}

static void set_text(Cursor *cursor, const char *name, const char *text, size_t room)
{
    snprintf(place_of(cursor, name, IN_TEXT, room), room, "%s", text);
}

static void add_text(Cursor *cursor, const char *name, const char *text)
{
    text = text ? text : "";
    set_text(cursor, name, text, strlen(text) < LONGEST_TEXT ? strlen(text) + 1 : LONGEST_TEXT);
}

#define SET_SPACE(cursor, name, used, capacity, most)                       \
    do {                                                                    \
        set_number(cursor, "sun.gc." name ".used", IN_BYTES, used);         \
        set_number(cursor, "sun.gc." name ".capacity", IN_BYTES, capacity); \
        set_number(cursor, "sun.gc." name ".minCapacity", IN_BYTES, 0);     \
        set_number(cursor, "sun.gc." name ".maxCapacity", IN_BYTES, most);  \
    } while (0)

static void set_heap(Cursor *cursor, HeapUsage usage)
{
    size_t young_capacity = usage.young + usage.young_room;
    size_t old = usage.used - usage.young;
    size_t old_capacity = usage.capacity > young_capacity + old ? usage.capacity - young_capacity : old;
    size_t metadata = memory_in_use(MEMORY_METADATA);
    SET_SPACE(cursor, "generation.0", usage.young, young_capacity, usage.limit);
    SET_SPACE(cursor, "generation.0.space.0", usage.young - usage.survivors, young_capacity - usage.survivors,
              usage.limit);
    SET_SPACE(cursor, "generation.0.space.1", usage.survivors, usage.survivors, usage.limit);
    SET_SPACE(cursor, "generation.0.space.2", 0, 0, 0);
    SET_SPACE(cursor, "generation.1", old, old_capacity, usage.limit);
    SET_SPACE(cursor, "generation.1.space.0", old, old_capacity, usage.limit);
    SET_SPACE(cursor, "metaspace", metadata, metadata, GIGABYTE);
}

static void set_varying(Cursor *cursor, HeapUsage usage)
{
    CollectionTotals young = heap_collection_totals(COLLECTION_YOUNG);
    CollectionTotals full = heap_collection_totals(COLLECTION_FULL);
    CompilerTotals compilers = report_totals();
    set_heap(cursor, usage);
    set_number(cursor, "sun.gc.collector.0.invocations", IN_EVENTS, (uint64_t)young.count);
    set_number(cursor, "sun.gc.collector.0.time", IN_TICKS, (uint64_t)young.nanoseconds);
    set_number(cursor, "sun.gc.collector.1.invocations", IN_EVENTS, (uint64_t)full.count);
    set_number(cursor, "sun.gc.collector.1.time", IN_TICKS, (uint64_t)full.nanoseconds);
    set_text(cursor, "sun.gc.lastCause", last_cause, CAUSE_BYTES);
    set_number(cursor, "java.cls.loadedClasses", IN_EVENTS, (uint64_t)class_counts.loaded);
    set_number(cursor, "java.cls.unloadedClasses", IN_EVENTS, (uint64_t)class_counts.unloaded);
    set_number(cursor, "sun.ci.totalCompiles", IN_EVENTS, compilers.methods);
    set_number(cursor, "sun.ci.totalBailouts", IN_EVENTS, compilers.failures);
    set_number(cursor, "sun.ci.totalInvalidates", IN_EVENTS, compilers.retirements);
    set_number(cursor, "java.ci.totalTime", IN_TICKS, compilers.nanoseconds);
}

static void add_constants(Cursor *cursor)
{
    SCRATCH_ARENA(arena);
    const char *options = vm_arguments_joined(&arena);
    add_text(cursor, "sun.rt.javaCommand", property_get("sun.java.command"));
    add_text(cursor, "sun.rt.jvmCapabilities", flags.DisableAttachMechanism ? "0" : "1");
    add_text(cursor, "java.rt.vmArgs", options);
    add_text(cursor, "java.rt.vmFlags", "");
    add_text(cursor, "java.property.java.vm.name", property_get("java.vm.name"));
    add_text(cursor, "java.property.java.vm.version", property_get("java.vm.version"));
    add_text(cursor, "java.property.java.home", property_get("java.home"));
    add_text(cursor, "sun.gc.cause", "No GC");
    set_number(cursor, "sun.os.hrt.frequency", IN_HERTZ, 1000000000);
    set_number(cursor, "sun.rt.createVmBeginTime", IN_NO_UNIT, (uint64_t)system_start_milliseconds());
    set_number(cursor, "sun.rt.vmInitDoneTime", IN_NO_UNIT, (uint64_t)system_start_milliseconds());
    set_number(cursor, "java.cls.sharedLoadedClasses", IN_EVENTS, 0);
    set_number(cursor, "java.cls.sharedUnloadedClasses", IN_EVENTS, 0);
}

void counters_note_collection(const struct CollectionRecord *record)
{
    last_cause = record->cause;
    if (file && file->is_ready)
        set_varying(&(Cursor){ (Entry *)(file + 1) }, record->after);
}

/* ---- The file ---- */

/* A VM that was killed leaves its file behind. */
static void remove_stale_files(int folder)
{
    DIR *listing = fdopendir(dup(folder));
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *end;
        long process = strtol(entry->d_name, &end, 10);
        int stale = process > 0 && !*end && kill((pid_t)process, 0) != 0 && errno == ESRCH
                        ? openat(folder, entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)
                        : -1;
        if (stale < 0)
            continue;
        if (flock(stale, LOCK_EX | LOCK_NB) == 0)
            unlinkat(folder, entry->d_name, 0);
        close(stale);
    }
    if (listing)
        closedir(listing);
}

/* -1 unless it is the user's own, and no one else can write in it. */
static int open_folder(void)
{
    struct passwd entry;
    struct passwd *user = nullptr;
    struct stat status;
    char space[KILOBYTE];
    getpwuid_r(geteuid(), &entry, space, sizeof space, &user);
    if (!user)
        return -1;
    snprintf(path, sizeof path, "/tmp/hsperfdata_%.64s", user->pw_name);
    mkdir(path, 0755);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return folder;
    close(folder);
    return -1;
}

/* The lock, which the mapping keeps, tells VMs in other containers with the same /tmp that the file is in
 * use. */
static Prologue *map_file(int folder)
{
    char *name = path + strlen(path) + 1;
    sprintf(name - 1, "/%d", getpid());
    int descriptor = openat(folder, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    bool is_ours = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    Prologue *mapping =
        is_ours && ftruncate(descriptor, 0) == 0 && posix_fallocate(descriptor, 0, FILE_BYTES) == 0
            ? mmap(nullptr, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
            : MAP_FAILED;
    close(descriptor);
    if (mapping == MAP_FAILED && is_ours)
        unlink(path);
    return mapping == MAP_FAILED ? nullptr : mapping;
}

static void create_file(int folder)
{
    HeapUsage usage = heap_usage();
    HOLD(&lock);
    file = is_over ? nullptr : map_file(folder);
    if (!file)
        return;
    *file =
        (Prologue){ { 0xca, 0xfe, 0xc0, 0xc0 }, true, 2, .used = sizeof *file, .first_entry = sizeof *file };
    Cursor cursor = { (Entry *)(file + 1) };
    set_varying(&cursor, usage);
    add_constants(&cursor);
    file->is_ready = true;
}

static void publish(void)
{
    int folder = flags.UsePerfData && !flags.PerfDisableSharedMem ? open_folder() : -1;
    if (folder < 0)
        return;
    create_file(folder);
    remove_stale_files(folder);
    close(folder);
}

void counters_publish(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, publish);
}

void counters_remove(void)
{
    HOLD(&lock);
    is_over = true;
    if (file)
        unlink(path);
}
