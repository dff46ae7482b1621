/*
 * chunks.c: a chunk is a header, and then events. Among them are the metadata, and the checkpoints that hold
 * constants, which are chained backwards. The header says how much of the file is valid, so it is written
 * last.
 */
#include "observe/recorder/chunks.h"

#include "base/log.h"
#include "observe/recorder/storage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include <sys/sendfile.h>
#include <unistd.h>

constexpr uint32_t METADATA_EVENT = 0;
constexpr uint32_t CHECKPOINT_EVENT = 1;
constexpr size_t HEADER_BYTES = 68;
constexpr off_t STATE_POSITION = 64;
constexpr size_t WORTH_WRITING = 512 * KILOBYTE;

enum : uint8_t {
    STATE_FINISHED = 0,
    STATE_UPDATING = 255,
    HAS_SHORT_NUMBERS = 1,
    IS_FINAL_CHUNK = 2,
    CHECKPOINT_ENDS_FLUSH = 1,
    CHECKPOINT_HAS_HEADER = 2,
};

_Atomic size_t chunk_size_limit = 12 * MEGABYTE;
_Atomic size_t recorder_memory_limit = 10 * MEGABYTE;

/* Taken before storage_lock. */
static Mutex lock;
static _Atomic bool is_recording;
static Buffer path; /* terminated, or empty */
static Buffer metadata;
static uint64_t metadata_id;
static Batch *remembered; /* in memory: the epoch before this one */
static bool is_final;
static _Atomic int64_t start_ticks;
static _Atomic int64_t clock_offset;

static struct {
    int file; /* 0 if there is none; it is kept above the standard streams */
    _Atomic size_t size;
    size_t checkpoint;
    size_t metadata;
    uint64_t metadata_id;
    uint8_t generation;
} chunk;

/* ---- Time ---- */

/* A chunk must start just where the last one ended, so the wall clock is read only between recordings. */
static void set_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    start_ticks = system_nanoseconds_since_start();
    clock_offset = now.tv_sec * 1000000000 + now.tv_nsec - start_ticks;
}

int64_t chunks_now(void)
{
    if (!clock_offset)
        set_clock();
    return clock_offset + system_nanoseconds_since_start();
}

int64_t chunks_start_time(void)
{
    return clock_offset + start_ticks;
}

/* ---- The file ---- */

static void close_file(void)
{
    if (chunk.file)
        close(chunk.file);
    chunk = (typeof(chunk)){};
}

static void give_up(void)
{
    LOG(JFR, ERROR, "Cannot write %s: %s. The recording has stopped; the program goes on.",
        (const char *)path.items, strerror(errno));
    close_file();
    HOLD(&storage_lock);
    storage_close();
}

static void write_at(size_t position, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; chunk.file && done < size;) {
        ssize_t count = pwrite(chunk.file, bytes + done, size - done, (off_t)(position + done));
        if (count <= 0 && errno != EINTR)
            give_up();
        done += count > 0 ? (size_t)count : 0;
    }
}

static void append(Buffer *buffer)
{
    write_at(chunk.size, buffer->items, buffer->count);
    chunk.size += buffer->count;
    buffer_release(buffer);
}

static void put_header(Buffer *header, size_t size, int64_t now, uint8_t state)
{
    const uint64_t numbers[] = { size,
                                 chunk.checkpoint,
                                 chunk.metadata,
                                 (uint64_t)chunks_start_time(),
                                 (uint64_t)(now - start_ticks),
                                 (uint64_t)start_ticks,
                                 1000000000 };
    put_bytes(header, "FLR\0\0\2\0\1", 8);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_big_endian(header, numbers[i], sizeof *numbers);
    put_bytes(header, (uint8_t[]){ state, 0, 0, HAS_SHORT_NUMBERS | (is_final ? IS_FINAL_CHUNK : 0) }, 4);
}

/* A reader trusts what it read between two equal states. */
static void write_header(int64_t now, uint8_t state)
{
    Buffer header = {};
    put_header(&header, chunk.size, now, STATE_UPDATING);
    if (chunk.checkpoint)
        write_at(STATE_POSITION, header.items + STATE_POSITION, 1);
    else
        header.items[STATE_POSITION] = state;
    write_at(0, header.items, header.count);
    write_at(STATE_POSITION, &state, 1);
    buffer_release(&header);
}

static void open_file(void)
{
    int file = open((const char *)path.items, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    chunk.file = file < 0 ? 0 : file > 0 ? file : fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (file == 0)
        close(file);
    if (chunk.file <= 0) {
        give_up();
        return;
    }
    chunk.size = HEADER_BYTES;
    chunk.generation = 1;
    write_header(start_ticks, chunk.generation);
}

/* ---- Its contents ---- */

static uint32_t begin_checkpoint(Buffer *event, int64_t now, uint8_t kind, uint32_t pool_count)
{
    uint32_t mark = put_event_start(event, CHECKPOINT_EVENT, now);
    put_number(event, 0);
    put_number(event, chunk.checkpoint ? chunk.checkpoint - chunk.size : 0);
    put_number(event, kind);
    put_number(event, pool_count);
    chunk.checkpoint = chunk.size;
    return mark;
}

static void write_batch(Batch *batch)
{
    if (!batch)
        return;
    append(&batch->events);
    uint32_t pool_count = 0;
    for (size_t id = 0; id < COUNT_OF(batch->pools); id++)
        pool_count += batch->pools[id].count > 0;
    if (pool_count > 0) {
        Buffer event = {};
        uint32_t mark = begin_checkpoint(&event, system_nanoseconds_since_start(), 0, pool_count);
        for (size_t id = 0; id < COUNT_OF(batch->pools); id++) {
            const Pool *pool = &batch->pools[id];
            if (pool->count == 0)
                continue;
            put_number(&event, id);
            put_number(&event, pool->count);
            put_bytes(&event, pool->entries.items, pool->entries.count);
        }
        put_event_end(&event, mark);
        append(&event);
    }
    batch_release(batch);
}

static void write_metadata(int64_t now)
{
    if (chunk.metadata && chunk.metadata_id == metadata_id)
        return;
    Buffer event = {};
    uint32_t mark = put_event_start(&event, METADATA_EVENT, now);
    put_number(&event, 0);
    put_number(&event, metadata_id);
    put_bytes(&event, metadata.items, metadata.count);
    put_event_end(&event, mark);
    chunk.metadata = chunk.size;
    chunk.metadata_id = metadata_id;
    append(&event);
}

/* A remote stream gets only the bytes that were appended, so each flush ends with a copy of the header. */
static void write_flush_mark(int64_t now, uint8_t state)
{
    Buffer event = {};
    uint32_t mark = begin_checkpoint(&event, now, CHECKPOINT_ENDS_FLUSH | CHECKPOINT_HAS_HEADER, 1);
    put_number(&event, named_types[RECORDED_CHUNK_HEADER]->id);
    put_number(&event, 1);
    put_number(&event, 1);
    put_number(&event, HEADER_BYTES);
    put_bytes(&event, (uint8_t[HEADER_BYTES]){}, HEADER_BYTES);
    put_event_end(&event, mark);
    event.count -= HEADER_BYTES;
    put_header(&event, chunk.size + event.count + HEADER_BYTES, now, state);
    append(&event);
}

static Batch *take_batch(bool ends_epoch)
{
    HOLD(&storage_lock);
    return storage_take(ends_epoch);
}

static void publish(bool finishes)
{
    Batch *batch = take_batch(finishes);
    int64_t now = system_nanoseconds_since_start();
    uint8_t state = finishes ? STATE_FINISHED : (uint8_t)(chunk.generation % (STATE_UPDATING - 1) + 1);
    chunk.generation = state;
    write_batch(batch);
    write_metadata(now);
    write_flush_mark(now, state);
    write_header(now, state);
    if (!finishes)
        return;
    close_file();
    start_ticks = now;
    is_final = false;
}

/* ---- The library's requests ---- */

static void open_output(void)
{
    if (path.count == 0)
        return;
    open_file();
    write_batch(remembered);
    remembered = nullptr;
}

static void open_storage(void)
{
    HOLD(&storage_lock);
    if (!pending)
        storage_open();
}

void chunks_begin(void)
{
    HOLD(&lock);
    if (atomic_exchange(&is_recording, true))
        return;
    set_clock();
    open_storage();
    open_output();
}

static void close_storage(void)
{
    HOLD(&storage_lock);
    storage_close();
}

void chunks_end(void)
{
    HOLD(&lock);
    if (chunk.file)
        publish(true);
    is_recording = false;
    batch_release(remembered);
    remembered = nullptr;
    path.count = 0;
    close_storage();
}

bool chunks_are_recording(void)
{
    return is_recording;
}

void chunks_set_output(const char *new_path)
{
    HOLD(&lock);
    if (chunk.file)
        publish(true);
    path.count = 0;
    put_bytes(&path, new_path, new_path ? strlen(new_path) + 1 : 0);
    if (!is_recording)
        return;
    open_storage();
    open_output();
}

void chunks_flush(void)
{
    HOLD(&lock);
    if (chunk.file)
        publish(false);
}

static size_t pending_size(void)
{
    HOLD(&storage_lock);
    return pending ? batch_size(pending) : 0;
}

void chunks_keep_up(void)
{
    static size_t total_lost;
    size_t lost = storage_take_losses();
    total_lost += lost;
    if (lost)
        RECORD(DataLoss, of_number(lost), of_number(total_lost));
    HOLD(&lock);
    if (chunk.file && pending_size() > WORTH_WRITING) {
        write_batch(take_batch(false));
    } else if (!chunk.file && pending_size() > recorder_memory_limit / 2) {
        batch_release(remembered);
        remembered = take_batch(true);
    }
}

void chunks_set_metadata(Bytes description)
{
    HOLD(&lock);
    metadata.count = 0;
    put_bytes(&metadata, description.data, description.length);
    metadata_id++;
}

void chunks_mark_final(void)
{
    HOLD(&lock);
    is_final = true;
}

bool chunks_want_rotation(void)
{
    return chunk.size > chunk_size_limit;
}

/* ---- A crash ---- */

static void copy_file(const char *name, int destination)
{
    int file = open(name, O_RDONLY | O_CLOEXEC);
    while (sendfile(destination, file, nullptr, GIGABYTE) > 0) {
    }
    close(file);
}

bool chunks_salvage(int file)
{
    HOLD(&lock);
    if (!chunk.file) {
        chunk = (typeof(chunk)){ .file = dup(file), .size = HEADER_BYTES };
        put_bytes(&path, "the recording", sizeof "the recording");
        write_batch(remembered);
        publish(true);
        return true;
    }
    publish(true);

    /* The library names its chunks by the time, in a folder of their own. */
    SCRATCH_ARENA(arena);
    char *folder = arena_format(&arena, "%s", (const char *)path.items);
    *strrchr(folder, '/') = '\0';
    struct dirent **entries;
    int count = scandir(folder, &entries, nullptr, versionsort);
    for (int i = 0; i < count; i++)
        copy_file(arena_format(&arena, "%s/%s", folder, entries[i]->d_name), file);
    return count > 0;
}
