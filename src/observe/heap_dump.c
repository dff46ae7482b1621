/* An object's identifier is its address, a class's that of its mirror, and a name's that of its symbol. */
#include "observe/heap_dump.h"

#include "base/atomic_file.h"
#include "heap/roots.h"
#include "object/known.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

typedef enum : uint8_t {
    RECORD_NAME = 0x01,
    RECORD_LOAD_CLASS = 0x02,
    RECORD_STACK_TRACE = 0x05,
    RECORD_SEGMENT = 0x1C,
    RECORD_END = 0x2C,
    ITEM_ROOT_CLASS = 0x05,
    ITEM_ROOT_THREAD = 0x08,
    ITEM_CLASS = 0x20,
    ITEM_INSTANCE = 0x21,
    ITEM_OBJECT_ARRAY = 0x22,
    ITEM_PRIMITIVE_ARRAY = 0x23,
    ITEM_ROOT = 0xFF,
} HprofTag;

constexpr uint32_t IDENTIFIER_BYTES = 8;
constexpr uint32_t EMPTY_TRACE = 1;
constexpr uint8_t OBJECT_TYPE = 2;
constexpr size_t VISITED_BYTES = (HEAP_ADDRESS_LIMIT >> REFERENCE_SHIFT) / 8;

/* A segment's length has 32 bits. One ends after the item that takes it past the first of these, and an
 * array is cut short at the second. */
constexpr size_t SEGMENT_BYTES = 64 * MEGABYTE;
constexpr size_t ARRAY_BYTES_LIMIT = 4 * GIGABYTE - 2 * SEGMENT_BYTES;

/* Used in a pause, so by one thread at a time. */
static struct {
    FILE *stream;
    size_t position;
    size_t segment_start;
    uint8_t *visited; /* a bit for each reference */
    ObjectVector pending;
} dump;

static void put(uint64_t value, uint32_t size)
{
    uint64_t big_endian = __builtin_bswap64(value << (64 - 8 * size));
    dump.position += fwrite_unlocked(&big_endian, 1, size, dump.stream);
}

static void put_identifier(const void *address)
{
    put((uintptr_t)address, IDENTIFIER_BYTES);
}

static void begin_record(HprofTag tag, uint32_t length)
{
    put(tag, 1);
    put(0, 4);
    put(length, 4);
}

static void end_segment(void)
{
    size_t end = dump.position;
    (void)fseek(dump.stream, (long)dump.segment_start - 4, SEEK_SET);
    put(end - dump.segment_start, 4);
    (void)fseek(dump.stream, (long)end, SEEK_SET);
    dump.position = end;
}

static void begin_item(HprofTag tag, const Object *subject)
{
    if (!dump.segment_start || dump.position - dump.segment_start > SEGMENT_BYTES) {
        if (dump.segment_start)
            end_segment();
        begin_record(RECORD_SEGMENT, 0);
        dump.segment_start = dump.position;
    }
    put(tag, 1);
    put_identifier(subject);
}

static void visit(Reference *slot)
{
    uint8_t bit = (uint8_t)(1U << slot->bits % 8);
    if (!slot->bits || (dump.visited[slot->bits / 8] & bit))
        return;
    dump.visited[slot->bits / 8] |= bit;
    VECTOR_APPEND(MEMORY_OTHER, &dump.pending, reference_decode(*slot));
}

static uint32_t value_size(Kind kind)
{
    return kind == KIND_REFERENCE ? IDENTIFIER_BYTES : kind_size(kind);
}

static void put_type(Kind kind)
{
    put(kind == KIND_REFERENCE ? OBJECT_TYPE : kind + 4, 1);
}

static void put_value(const Object *object, size_t offset, Kind kind)
{
    uint64_t bits = 0;
    memcpy(&bits, object_slot(object, offset), kind_size(kind));
    if (kind == KIND_REFERENCE) {
        visit(object_slot(object, offset));
        bits <<= REFERENCE_SHIFT;
    }
    put(bits, value_size(kind));
}

static void put_name(const Symbol *name)
{
    begin_record(RECORD_NAME, IDENTIFIER_BYTES + name->length);
    put_identifier(name);
    dump.position += fwrite_unlocked(name->text, 1, name->length, dump.stream);
}

static void put_class_names(const Class *class, uint32_t serial)
{
    put_name(class->name);
    for (uint32_t i = 0; i < class->field_count; i++)
        put_name(class->fields[i].name);
    begin_record(RECORD_LOAD_CLASS, 8 + 2 * IDENTIFIER_BYTES);
    put(serial, 4);
    put_identifier(class_mirror(class));
    put(EMPTY_TRACE, 4);
    put_identifier(class->name);
}

static uint32_t instance_bytes(const Class *class)
{
    uint32_t bytes = 0;
    for (; class; class = class->super) {
        for (uint32_t i = 0; i < class->field_count; i++)
            bytes += class->fields[i].access & ACCESS_STATIC ? 0 : value_size(class->fields[i].kind);
    }
    return bytes;
}

static void put_field_list(const Class *class, AccessFlags wanted)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++)
        count += (class->fields[i].access & ACCESS_STATIC) == wanted;
    put(count, 2);
    for (const Field *field = class->fields; field != class->fields + class->field_count; field++) {
        if ((field->access & ACCESS_STATIC) != wanted)
            continue;
        put_identifier(field->name);
        put_type(field->kind);
        if (wanted)
            put_value(class_mirror(class), field->offset, field->kind);
    }
}

static void put_class(const Class *class)
{
    constexpr uint32_t UNUSED_IDENTIFIERS = 4;
    if (class->loader == boot_loader)
        begin_item(ITEM_ROOT_CLASS, class_mirror(class));
    begin_item(ITEM_CLASS, class_mirror(class));
    put(EMPTY_TRACE, 4);
    put_identifier(class->super ? class_mirror(class->super) : nullptr);
    put_identifier(handle_get((Handle){ class->loader->object }));
    for (uint32_t i = 0; i < UNUSED_IDENTIFIERS; i++)
        put_identifier(nullptr);
    put(instance_bytes(class), 4);
    put(0, 2);
    put_field_list(class, ACCESS_STATIC);
    put_field_list(class, (AccessFlags){});
}

static void put_instance(const Object *object)
{
    const Class *class = object_class(object);
    begin_item(ITEM_INSTANCE, object);
    put(EMPTY_TRACE, 4);
    put_identifier(class_mirror(class));
    put(instance_bytes(class), 4);
    for (; class; class = class->super) {
        for (const Field *field = class->fields; field != class->fields + class->field_count; field++) {
            if (!(field->access & ACCESS_STATIC))
                put_value(object, field->offset, field->kind);
        }
    }
}

static void put_array(const Object *array)
{
    Kind kind = class_kind(class_component(object_class(array)));
    size_t length = (size_t)array_length(array);
    if (length > ARRAY_BYTES_LIMIT / value_size(kind))
        length = ARRAY_BYTES_LIMIT / value_size(kind);
    begin_item(kind == KIND_REFERENCE ? ITEM_OBJECT_ARRAY : ITEM_PRIMITIVE_ARRAY, array);
    put(EMPTY_TRACE, 4);
    put(length, 4);
    if (kind == KIND_REFERENCE)
        put_identifier(class_mirror(object_class(array)));
    else
        put_type(kind);
    for (size_t i = 0; i < length; i++)
        put_value(array, array_base_offset(kind) + i * kind_size(kind), kind);
}

static void put_object(const Object *object)
{
    const Class *class = object_class(object);
    object_each_slot(object, visit);
    if (class_is_array(class))
        put_array(object);
    else if (class != core.class || class_is_primitive(mirror_class(object)))
        put_instance(object);
}

static void put_root(Reference *slot)
{
    begin_item(ITEM_ROOT, reference_decode(*slot));
    visit(slot);
}

static void put_roots(void)
{
    uint32_t serial = 0;
    for (const Thread *thread = first_thread; thread; thread = thread->next) {
        if (!thread->head.carrier_thread.bits)
            continue;
        begin_item(ITEM_ROOT_THREAD, reference_decode(thread->head.carrier_thread));
        put(++serial, 4);
        put(EMPTY_TRACE, 4);
    }
    roots_each_strong(ROOTS_ALL, put_root);
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        visit((Reference *)&class->head.mirror);
        if (!class_is_primitive(class))
            put_class(class);
    }
}

static void put_file(void)
{
    static const char magic[] = "JAVA PROFILE 1.0.2";
    dump.position = fwrite_unlocked(magic, 1, sizeof magic, dump.stream);
    put(IDENTIFIER_BYTES, 4);
    put((uint64_t)time(nullptr) * 1000, 8);
    uint32_t serial = 0;
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        if (!class_is_primitive(class))
            put_class_names(class, ++serial);
    }
    begin_record(RECORD_STACK_TRACE, 12);
    put(EMPTY_TRACE, 4);
    put(0, 8);
    put_roots();
    while (dump.pending.count)
        put_object(VECTOR_POP(&dump.pending));
    end_segment();
    begin_record(RECORD_END, 0);
}

int heap_dump_write(Thread *thread, const char *path)
{
    SCRATCH_ARENA(scratch);
    if (lstat(path, &(struct stat){}) == 0)
        return EEXIST;
    AtomicFile file = atomic_file_begin(&scratch, path);
    if (!file.stream)
        return errno;

    /* A heap holds secrets. */
    fchmod(fileno(file.stream), S_IRUSR | S_IWUSR);
    pause_begin(thread);
    dump = (typeof(dump)){ .stream = file.stream, .visited = pages_reserve(VISITED_BYTES, PAGES_WRITABLE) };
    CHECK(dump.visited);
    put_file();
    pages_release(dump.visited, VISITED_BYTES);
    VECTOR_RELEASE(MEMORY_OTHER, &dump.pending);
    pause_end(thread);
    return atomic_file_commit(file);
}
