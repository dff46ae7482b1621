/*
 * heap_dump.c: HPROF 1.0.2 with eight-byte ids. An object's id is its address, and a name's is its Symbol's.
 * A class's serial number is its narrow address.
 */
#include "observe/heap_dump.h"

#include "base/atomic_file.h"
#include "code/stack_walker.h"
#include "heap/walk.h"
#include "object/known.h"
#include "observe/hprof_file.h"
#include "thread/handles.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum : uint8_t {
    ITEM_GLOBAL_ROOT = 0x01,
    ITEM_FRAME_ROOT = 0x03,
    ITEM_STICKY_CLASS = 0x05,
    ITEM_THREAD_ROOT = 0x08,
    ITEM_CLASS = 0x20,
    ITEM_INSTANCE = 0x21,
    ITEM_REFERENCE_ARRAY = 0x22,
    ITEM_PRIMITIVE_ARRAY = 0x23,
} ItemTag;

constexpr uint32_t ID_BYTES = 8;
constexpr uint32_t EMPTY_TRACE = 1;

/* A segment's length has 32 bits, so a longer array is cut short. */
constexpr size_t LONGEST_ARRAY_BYTES = 4 * GIGABYTE - KILOBYTE;

typedef struct {
    HeapVisitor visitor;
    HprofFile file;
    uint64_t frames_so_far;
} Dump;

typedef struct {
    RootVisitor visitor;
    Dump *dump;
    uint32_t thread_serial; /* zero for global roots */
    uint32_t frame_number;
} RootWriter;

static void put(Dump *dump, uint32_t size, uint64_t value)
{
    hprof_put_number(&dump->file, size, value);
}

static void put_id(Dump *dump, const void *address)
{
    put(dump, ID_BYTES, (uintptr_t)address);
}

/* `length` is of what follows the id. */
static void begin_item(Dump *dump, ItemTag tag, const Object *object, size_t length)
{
    hprof_begin_item(&dump->file, (uint32_t)(1 + ID_BYTES + length));
    put(dump, 1, tag);
    put_id(dump, object);
}

/* ---- Names, classes and stacks ---- */

static void put_name(Dump *dump, const Symbol *name)
{
    hprof_begin_record(&dump->file, RECORD_NAME, ID_BYTES + name->length);
    put_id(dump, name);
    hprof_put_bytes(&dump->file, name->text, name->length);
}

static const Field *fields_end(const Class *class)
{
    return class->fields + class->field_count + class->injected_field_count;
}

static void declare_class(HeapVisitor *visitor, Object *object)
{
    Dump *dump = (Dump *)visitor;
    const Class *class = object_class(object) == core.class ? mirror_class(object) : nullptr;
    if (!class || class_is_primitive(class))
        return;
    put_name(dump, class->name);
    for (const Field *field = class->fields; field != fields_end(class); field++)
        put_name(dump, field->name);
    hprof_begin_record(&dump->file, RECORD_LOADED_CLASS, 2 * ID_BYTES + 8);
    put(dump, 4, low_address(class));
    put_id(dump, object);
    put(dump, 4, EMPTY_TRACE);
    put_id(dump, class->name);
}

static void put_frame(Dump *dump, CodePosition position)
{
    constexpr int32_t native_line = -3;
    const Method *method = position.method;
    const ClassFile *file = &method->holder->file;
    Attribute attribute = class_file_attribute(file, file->attributes, "SourceFile");
    const Symbol *source = attribute.length == 2 ? class_symbol(method->holder, read_u2(attribute.bytes))
                                                 : symbol_of("Unknown Source");
    put_name(dump, method->name);
    put_name(dump, method->descriptor);
    put_name(dump, source);
    hprof_begin_record(&dump->file, RECORD_FRAME, 4 * ID_BYTES + 8);
    put(dump, ID_BYTES, ++dump->frames_so_far);
    put_id(dump, method->name);
    put_id(dump, method->descriptor);
    put_id(dump, source);
    put(dump, 4, low_address(class_current(method->holder)));
    put(dump, 4,
        (uint32_t)(method->access & ACCESS_NATIVE ? native_line : method_line_number(method, position.bci)));
}

/* A thread's trace has the same serial number as the thread. */
static void put_trace(Dump *dump, const FrameAnchor *top, uint32_t serial)
{
    uint64_t first = dump->frames_so_far;
    for (StackWalker walker = walker_start(top); walker_next_method(&walker);)
        put_frame(dump, walker.position);
    uint32_t count = (uint32_t)(dump->frames_so_far - first);
    hprof_begin_record(&dump->file, RECORD_TRACE, 12 + count * ID_BYTES);
    put(dump, 4, serial);
    put(dump, 4, serial == EMPTY_TRACE ? 0 : serial);
    put(dump, 4, count);
    for (uint32_t i = 1; i <= count; i++)
        put(dump, ID_BYTES, first + i);
}

/* ---- Objects ---- */

static uint8_t type_code(Kind kind)
{
    static const uint8_t codes[KIND_COUNT] = {
        [KIND_REFERENCE] = 2, [KIND_BOOLEAN] = 4, [KIND_CHAR] = 5, [KIND_FLOAT] = 6, [KIND_DOUBLE] = 7,
        [KIND_BYTE] = 8,      [KIND_SHORT] = 9,   [KIND_INT] = 10, [KIND_LONG] = 11,
    };
    return codes[kind];
}

static uint32_t dumped_size(Kind kind)
{
    return kind == KIND_REFERENCE ? ID_BYTES : kind_size(kind);
}

static void put_value(Dump *dump, Kind kind, const Object *object, size_t offset)
{
    uint64_t value = 0;
    memcpy(&value, (const uint8_t *)object + offset, kind_size(kind));
    put(dump, dumped_size(kind), kind == KIND_REFERENCE ? value << REFERENCE_SHIFT : value);
}

static bool is_static(const Field *field)
{
    return field->access & ACCESS_STATIC;
}

static uint32_t instance_bytes(const Class *class)
{
    uint32_t bytes = 0;
    for (; class; class = class->super) {
        for (const Field *field = class->fields; field != fields_end(class); field++)
            bytes += is_static(field) ? 0 : dumped_size(field->kind);
    }
    return bytes;
}

static void put_field_list(Dump *dump, const Class *class, bool of_statics)
{
    uint32_t count = 0;
    for (const Field *field = class->fields; field != fields_end(class); field++)
        count += is_static(field) == of_statics;
    put(dump, 2, count);
    for (const Field *field = class->fields; field != fields_end(class); field++) {
        if (is_static(field) != of_statics)
            continue;
        put_id(dump, field->name);
        put(dump, 1, type_code(field->kind));
        if (of_statics)
            put_value(dump, field->kind, class_mirror(class), field->offset);
    }
}

static size_t field_lists_bytes(const Class *class)
{
    size_t bytes = 2 + 2;
    for (const Field *field = class->fields; field != fields_end(class); field++)
        bytes += ID_BYTES + 1 + (is_static(field) ? dumped_size(field->kind) : 0);
    return bytes;
}

static void put_class(Dump *dump, const Class *class)
{
    constexpr uint32_t unused_ids = 4;
    if (class->loader == boot_loader)
        begin_item(dump, ITEM_STICKY_CLASS, class_mirror(class), 0);
    begin_item(dump, ITEM_CLASS, class_mirror(class),
               4 + (2 + unused_ids) * ID_BYTES + 4 + 2 + field_lists_bytes(class));
    put(dump, 4, EMPTY_TRACE);
    put_id(dump, class->super ? class_mirror(class->super) : nullptr);
    put_id(dump, handle_get((Handle){ class->loader->object }));
    for (uint32_t i = 0; i < unused_ids; i++)
        put_id(dump, nullptr);
    put(dump, 4, instance_bytes(class));
    put(dump, 2, 0);
    put_field_list(dump, class, true);
    put_field_list(dump, class, false);
}

static void put_instance(Dump *dump, const Object *object)
{
    uint32_t bytes = instance_bytes(object_class(object));
    begin_item(dump, ITEM_INSTANCE, object, 4 + ID_BYTES + 4 + (size_t)bytes);
    put(dump, 4, EMPTY_TRACE);
    put_id(dump, class_mirror(object_class(object)));
    put(dump, 4, bytes);
    for (const Class *class = object_class(object); class; class = class->super) {
        for (const Field *field = class->fields; field != fields_end(class); field++) {
            if (!is_static(field))
                put_value(dump, field->kind, object, field->offset);
        }
    }
}

static void put_array(Dump *dump, const Object *array)
{
    Kind kind = class_kind(class_component(object_class(array)));
    size_t length = (size_t)array_length(array);
    if (length > LONGEST_ARRAY_BYTES / dumped_size(kind))
        length = LONGEST_ARRAY_BYTES / dumped_size(kind);
    begin_item(dump, kind == KIND_REFERENCE ? ITEM_REFERENCE_ARRAY : ITEM_PRIMITIVE_ARRAY, array,
               4 + 4 + (kind == KIND_REFERENCE ? ID_BYTES : 1) + length * dumped_size(kind));
    put(dump, 4, EMPTY_TRACE);
    put(dump, 4, length);
    if (kind == KIND_REFERENCE)
        put_id(dump, class_mirror(object_class(array)));
    else
        put(dump, 1, type_code(kind));
    if (kind_size(kind) == 1) {
        hprof_put_bytes(&dump->file, ARRAY_ELEMENTS(uint8_t, array), length);
        return;
    }
    for (size_t i = 0; i < length; i++)
        put_value(dump, kind, array, array_base_offset(kind) + i * kind_size(kind));
}

static void put_object(HeapVisitor *visitor, Object *object)
{
    Dump *dump = (Dump *)visitor;
    if (class_is_array(object_class(object)))
        put_array(dump, object);
    else if (object_class(object) == core.class && !class_is_primitive(mirror_class(object)))
        put_class(dump, mirror_class(object));
    else
        put_instance(dump, object);
}

/* ---- Roots ---- */

static void put_root(RootVisitor *visitor, Reference *slot)
{
    const RootWriter *writer = (RootWriter *)visitor;
    if (!slot->bits)
        return;
    begin_item(writer->dump, writer->thread_serial ? ITEM_FRAME_ROOT : ITEM_GLOBAL_ROOT,
               reference_decode(*slot), ID_BYTES);
    if (writer->thread_serial)
        put(writer->dump, ID_BYTES, (uint64_t)writer->thread_serial << 32 | writer->frame_number);
    else
        put_id(writer->dump, slot);
}

/* The references of a compiled frame are credited to its innermost method. */
static void put_thread_roots(Dump *dump, const Thread *subject, uint32_t serial)
{
    begin_item(dump, ITEM_THREAD_ROOT, reference_decode(subject->head.carrier_thread), 4 + 4);
    put(dump, 4, serial);
    put(dump, 4, serial);
    RootWriter writer = { { put_root }, dump, serial, 0 };
    StackWalker walker = walker_start(&subject->head.top);
    for (const FrameLink *last = nullptr; walker_next_method(&walker); writer.frame_number++) {
        if (walker.at.frame != last)
            walker_visit_roots(&walker, &writer.visitor);
        last = walker.at.frame;
    }
    writer.frame_number = UINT32_MAX;
    while (walker.at.frame && walker_next_frame(&walker))
        walker_visit_roots(&walker, &writer.visitor);
    for (Reference *slot = subject->handle_base; slot < subject->handle_top; slot++)
        put_root(&writer.visitor, slot);
}

static void put_everything(Dump *dump)
{
    static const char format[] = "JAVA PROFILE 1.0.2";
    hprof_put_bytes(&dump->file, format, sizeof format);
    put(dump, 4, ID_BYTES);
    put(dump, 8, (uint64_t)(system_start_milliseconds() + system_nanoseconds_since_start() / 1000000));
    dump->visitor.visit = declare_class;
    heap_walk(&dump->visitor);
    uint32_t serial = EMPTY_TRACE;
    put_trace(dump, &(FrameAnchor){}, serial);
    for (const Thread *subject = first_thread; subject; subject = subject->next) {
        if (subject->head.carrier_thread.bits)
            put_trace(dump, &subject->head.top, ++serial);
    }

    dump->visitor.visit = put_object;
    heap_walk(&dump->visitor);
    serial = EMPTY_TRACE;
    for (const Thread *subject = first_thread; subject; subject = subject->next) {
        if (subject->head.carrier_thread.bits)
            put_thread_roots(dump, subject, ++serial);
    }
    global_handles_visit(GLOBAL_STRONG, &(&(RootWriter){ { put_root }, dump, 0, 0 })->visitor);
    hprof_begin_record(&dump->file, RECORD_END, 0);
}

int heap_dump_write(Thread *thread, const char *path, HeapDumpOptions options)
{
    SCRATCH_ARENA(scratch);
    struct stat status;
    if (lstat(path, &status) == 0 && !(options.overwrites && S_ISREG(status.st_mode)))
        return EEXIST;
    AtomicFile file = atomic_file_begin(&scratch, path);
    if (!file.stream)
        return errno;

    /* A heap holds secrets. */
    fchmod(fileno(file.stream), S_IRUSR | S_IWUSR);
    Dump dump = { .file = hprof_open(&scratch, file.stream, options.gzip_level) };

    /* The file gets its name in the pause, as other threads that are out of memory may end the program at
     * once. */
    pause_begin(thread);
    if (!dump.file.error)
        put_everything(&dump);
    int error = hprof_finish(&dump.file);
    if (error)
        atomic_file_abandon(file);
    else
        error = atomic_file_commit(file);
    pause_end(thread);
    return error;
}
