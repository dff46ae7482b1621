#include "observe/recorder/types.h"

#include "classfile/bytecode.h"
#include "link/image.h"

const RecordedType *named_types[NAMED_TYPE_COUNT];
RecordedType *event_types[RECORDED_EVENT_COUNT];

static Arena arena = { .account = MEMORY_RECORDER };
static RecordedType *types;
static uint32_t type_count;

/* The file is what a DataOutputStream wrote. */
static const uint8_t *take(ByteReader *reader, size_t size)
{
    CHECK((size_t)(reader->end - reader->next) >= size);
    reader->next += size;
    return reader->next - size;
}

static Utf8 take_text(ByteReader *reader)
{
    uint32_t length = read_u2(take(reader, 2));
    return (Utf8){ (const char *)take(reader, length), length };
}

static const char *take_name(ByteReader *reader)
{
    Utf8 name = take_text(reader);
    return arena_copy_text(&arena, name.text, name.length);
}

static void skip_texts(ByteReader *reader, uint32_t count)
{
    while (count-- > 0)
        take_text(reader);
}

static RecordedField read_field(ByteReader *reader)
{
    skip_texts(reader, 1);
    RecordedField field = { .type_name = take_name(reader) };
    skip_texts(reader, 2);
    field.is_constant = take(reader, 3)[0];
    skip_texts(reader, 3);
    take(reader, 1);
    return field;
}

static void read_type(ByteReader *reader, RecordedType *type)
{
    type->field_count = read_u4(take(reader, 4));
    type->fields = ARENA_ARRAY(&arena, RecordedField, type->field_count);
    for (uint32_t i = 0; i < type->field_count; i++)
        type->fields[i] = read_field(reader);
    type->name = take_name(reader);
    skip_texts(reader, 3);
    const uint8_t *traits = take(reader, 3);
    bool is_periodic = take_text(reader).length > 0;
    type->has_thread = traits[0];
    type->has_stack = traits[1] && !is_periodic;
    type->has_duration = traits[2] && !is_periodic;
    take(reader, 2);
    skip_texts(reader, 1);
    take(reader, 2);
    type->id = read_u4(take(reader, 8) + 4);
    take(reader, 2);
}

static RecordedType *find(const char *name)
{
    for (uint32_t i = 0; i < type_count; i++) {
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    }
    return nullptr;
}

const RecordedType *recorded_type_named(const char *name)
{
    return find(name);
}

static RecordedType *require(const char *name)
{
    RecordedType *type = find(name);
    if (!type)
        FATAL("the JDK's flight recorder has no type %s", name);
    for (RecordedField *field = type->fields; field != type->fields + type->field_count; field++) {
        if (!field->type && (field->type = find(field->type_name)) && !field->is_constant)
            require(field->type_name);
        CHECK(field->type);
    }
    return type;
}

static void load(void)
{
    Resource file = image_find("/jdk.jfr/jdk/jfr/internal/types/metadata.bin");
    CHECK(file.bytes);
    ByteReader reader = reader_of((Bytes){ file.bytes, file.length });
    type_count = read_u4(take(&reader, 4));
    types = ARENA_ARRAY(&arena, RecordedType, type_count);
    for (uint32_t i = 0; i < type_count; i++)
        read_type(&reader, &types[i]);
#define X(name, text) named_types[RECORDED_##name] = require(text);
    NAMED_TYPES(X)
#undef X
    static const char *const event_names[] = {
#define EVENT(name) "jdk." #name,
#include "object/recorded_events.def"
#undef EVENT
    };
    for (size_t i = 0; i < RECORDED_EVENT_COUNT; i++)
        event_types[i] = require(event_names[i]);
}

void types_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
}

RecordedEvent event_with_id(int64_t id)
{
    RecordedEvent event = 0;
    while (event < RECORDED_EVENT_COUNT && event_types[event]->id != id)
        event++;
    return event;
}
