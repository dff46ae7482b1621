/*
 * event_classes.c: each concrete event class is loaded with three more fields and five empty methods. When
 * its event is first enabled, the library fills the methods in, and the class is redefined.
 */
#include "observe/recorder/event_classes.h"

#include "base/flags.h"
#include "base/log.h"
#include "jdk/support.h"
#include "link/versions.h"
#include "object/packed_file.h"
#include "observe/recorder/constants.h"

typedef struct {
    const char *name;
    const char *descriptor;
    AccessFlags access;
} Addition;

#define OWN_FIELD (ACCESS_PRIVATE | ACCESS_SYNTHETIC | ACCESS_TRANSIENT)
#define OWN_METHOD (ACCESS_PUBLIC | ACCESS_SYNTHETIC)

static const Addition added_fields[] = {
    { "eventConfiguration", "Ljava/lang/Object;", OWN_FIELD | ACCESS_STATIC },
    { "startTime", "J", OWN_FIELD },
    { "duration", "J", OWN_FIELD },
};

static const Addition added_methods[] = {
    { "begin", "()V", OWN_METHOD },        { "end", "()V", OWN_METHOD },
    { "commit", "()V", OWN_METHOD },       { "isEnabled", "()Z", OWN_METHOD },
    { "shouldCommit", "()Z", OWN_METHOD },
};

/* ---- Loading ---- */

/* From a member's start to its attributes. */
constexpr uint32_t MEMBER_HEAD_BYTES = 6;
constexpr uint32_t CONSTANTS_START = 10;

typedef struct {
    const ParsedClass *parsed;
    Buffer constants;
    uint32_t constant_count;
} Extender;

static bool is_same(const ClassFile *file, const ParsedMember *member, const Addition *addition)
{
    return utf8_is(constant_utf8(file, member->name_index), addition->name) &&
           utf8_is(constant_utf8(file, member->descriptor_index), addition->descriptor);
}

static bool declares(const ClassFile *file, const ParsedMember *members, uint32_t count,
                     const Addition *addition)
{
    for (uint32_t i = 0; i < count; i++) {
        if (is_same(file, &members[i], addition))
            return true;
    }
    return false;
}

static void put_new_constant(Extender *extender, Buffer *user, const char *text)
{
    put_big_endian(&extender->constants, TAG_UTF8, 1);
    put_big_endian(&extender->constants, strlen(text), 2);
    put_bytes(&extender->constants, text, strlen(text));
    put_big_endian(user, extender->constant_count++, 2);
}

static void put_empty_code(Extender *extender, Buffer *buffer, bool has_result)
{
    const uint8_t code[] = { OP_ICONST_0, has_result ? OP_IRETURN : OP_RETURN };
    put_new_constant(extender, buffer, "Code");
    put_big_endian(buffer, 13 + has_result, 4);
    put_big_endian(buffer, 1, 2);
    put_big_endian(buffer, 1, 2);
    put_big_endian(buffer, 1 + has_result, 4);
    put_bytes(buffer, code + !has_result, 1 + has_result);
    put_big_endian(buffer, 0, 4);
}

/* Copies the table that starts with its count at `start` and ends at `end`, and adds what it lacks. */
static void extend_table(Extender *extender, Buffer *buffer, uint32_t start, uint32_t end, bool is_methods)
{
    const ParsedClass *parsed = extender->parsed;
    const Addition *additions = is_methods ? added_methods : added_fields;
    uint32_t old_count = is_methods ? parsed->method_count : parsed->field_count;
    uint32_t count = old_count;
    uint32_t count_position = buffer->count;
    put_bytes(buffer, parsed->file.bytes + start, end - start);
    for (size_t i = 0; i < (is_methods ? COUNT_OF(added_methods) : COUNT_OF(added_fields)); i++) {
        if (declares(&parsed->file, is_methods ? parsed->methods : parsed->fields, old_count, &additions[i]))
            continue;
        count++;
        put_big_endian(buffer, additions[i].access, 2);
        put_new_constant(extender, buffer, additions[i].name);
        put_new_constant(extender, buffer, additions[i].descriptor);
        put_big_endian(buffer, is_methods, 2);
        if (is_methods)
            put_empty_code(extender, buffer, additions[i].descriptor[2] != 'V');
    }
    buffer->items[count_position] = (uint8_t)(count >> 8);
    buffer->items[count_position + 1] = (uint8_t)count;
}

static Bytes extend_class(Arena *arena, const ParsedClass *parsed)
{
    const ClassFile *file = &parsed->file;
    uint32_t interfaces = (uint32_t)(parsed->interfaces - file->bytes);
    uint32_t constants_end = interfaces - 8;
    uint32_t fields = interfaces + 2U * parsed->interface_count;
    uint32_t methods =
        (parsed->method_count ? parsed->methods[0].attributes - MEMBER_HEAD_BYTES : file->attributes) - 2;
    Extender extender = { .parsed = parsed, .constant_count = file->constant_count };
    Buffer rest = {};
    put_bytes(&rest, file->bytes + constants_end, fields - constants_end);
    extend_table(&extender, &rest, fields, methods, false);
    extend_table(&extender, &rest, methods, file->attributes, true);
    put_bytes(&rest, file->bytes + file->attributes, file->length - file->attributes);

    ByteWriter whole = { .arena = arena };
    writer_append(&whole, file->bytes, constants_end);
    whole.bytes.items[CONSTANTS_START - 2] = (uint8_t)(extender.constant_count >> 8);
    whole.bytes.items[CONSTANTS_START - 1] = (uint8_t)extender.constant_count;
    writer_append(&whole, extender.constants.items, extender.constants.count);
    writer_append(&whole, rest.items, rest.count);
    buffer_release(&extender.constants);
    buffer_release(&rest);
    return extender.constant_count <= UINT16_MAX ? writer_bytes(&whole) : (Bytes){};
}

/* jdk.jfr.Event's methods are final, so that only the VM and the library override them. */
static Bytes unseal_methods(Arena *arena, const ParsedClass *parsed)
{
    uint8_t *bytes = arena_copy(arena, parsed->file.bytes, parsed->file.length);
    for (uint32_t i = 0; i < parsed->method_count; i++)
        bytes[parsed->methods[i].attributes - MEMBER_HEAD_BYTES + 1] &= ~ACCESS_FINAL;
    return (Bytes){ bytes, parsed->file.length };
}

Bytes recorder_prepare_event_class(Arena *arena, const ParsedClass *parsed, const Loader *loader)
{
    const ClassFile *file = &parsed->file;
    if (loader == boot_loader &&
        utf8_is(constant_utf8(file, constant_first(file, parsed->this_index)), "jdk/jfr/Event"))
        return unseal_methods(arena, parsed);
    for (size_t i = 0; i < COUNT_OF(added_methods) && loader != boot_loader; i++) {
        if (declares(file, parsed->methods, parsed->method_count, &added_methods[i]))
            return (Bytes){};
    }
    return parsed->access & ACCESS_ABSTRACT ? (Bytes){} : extend_class(arena, parsed);
}

const Field *event_class_configuration(const Class *class)
{
    const Field *field =
        class_declared_field(class, symbol_of(added_fields[0].name), symbol_of(added_fields[0].descriptor));
    return field && (field->access & ACCESS_STATIC) ? field : nullptr;
}

static bool asks_to_be_registered(Thread *thread, const Class *class)
{
    static KnownClass registered = KNOWN_CLASS("jdk/jfr/Registered");
    static KnownMethod value = KNOWN_METHOD("jdk/jfr/Registered", "value", "()Z");
    static KnownMethod find = KNOWN_METHOD("java/lang/Class", "getAnnotation",
                                           "(Ljava/lang/Class;)Ljava/lang/annotation/Annotation;");
    const Class *type = known_class(thread, &registered);
    Handle annotation = type ? java_call(thread, known_method(thread, &find),
                                         VALUES({ .handle = class_mirror_handle(class) },
                                                { .handle = class_mirror_handle(type) }))
                                   .handle
                             : (Handle){};
    bool is_wanted =
        !annotation.slot ||
        java_call_virtual(thread, known_method(thread, &value), VALUES({ .handle = annotation })).i;
    return is_wanted && !thread_has_exception(thread);
}

/* The library registers its own. */
void recorder_register_event_class(Thread *thread, Class *class)
{
    static KnownMethod enter = KNOWN_METHOD("jdk/jfr/FlightRecorder", "register", "(Ljava/lang/Class;)V");
    HANDLE_SCOPE(thread);
    bool is_the_librarys = class->loader == boot_loader && class->package->module->name;
    if (!is_the_librarys && event_class_configuration(class) && asks_to_be_registered(thread, class))
        java_call(thread, known_method(thread, &enter), VALUES({ .handle = class_mirror_handle(class) }));
}

/* ---- Ids ---- */

typedef struct {
    const Class *class;
    int64_t id;
    bool is_instrumented;
} Registration;

static Mutex lock;
static VECTOR(Registration) registrations;
static int64_t next_id = FIRST_LIBRARY_TYPE + 1;
static _Atomic int64_t unloaded_count;

/* Under the lock. */
static Registration *registration_of(const Class *class)
{
    VECTOR_FOR_EACH (registration, &registrations) {
        if (registration->class == class)
            return registration;
    }
    VECTOR_APPEND(MEMORY_RECORDER, &registrations, { class, next_id++, false });
    return &VECTOR_LAST(&registrations);
}

int64_t event_class_id(const Class *class)
{
    HOLD(&lock);
    return registration_of(class)->id;
}

bool event_class_is_instrumented(const Class *class)
{
    HOLD(&lock);
    return registration_of(class)->is_instrumented;
}

int64_t event_classes_unloaded(void)
{
    return unloaded_count;
}

void recorder_forget_dead_classes(void)
{
    constants_note_unloading();
    for (uint32_t i = registrations.count; i-- > 0;) {
        if (class_group_is_dead(registrations.items[i].class->group)) {
            registrations.items[i] = VECTOR_POP(&registrations);
            unloaded_count++;
        }
    }
}

/* ---- Redefining ---- */

static Bytes ask_for_instrumented(Thread *thread, Arena *arena, const Class *class, Bytes file)
{
    static KnownMethod transform =
        KNOWN_METHOD("jdk/jfr/internal/JVMUpcalls", "onRetransform", "(JZZLjava/lang/Class;[B)[B");
    HANDLE_SCOPE(thread);
    Method *method = known_method(thread, &transform);
    Handle old = handle_new(thread, heap_new_array(thread, core.array[KIND_BYTE], (int32_t)file.length));
    if (!old.slot)
        return (Bytes){};
    memcpy(ARRAY_ELEMENTS(uint8_t, handle_get(old)), file.data, file.length);
    const Object *new =
        handle_get(java_call(thread, method,
                             VALUES({ .j = event_class_id(class) }, { .i = false }, { .i = false },
                                    { .handle = class_mirror_handle(class) }, { .handle = old }))
                       .handle);
    if (!new || new == handle_get(old))
        return (Bytes){};
    size_t length = (size_t)array_length(new);
    return (Bytes){ arena_copy(arena, ARRAY_ELEMENTS(uint8_t, new), length), length };
}

static bool is_registered(const Class *class)
{
    const Field *configuration = event_class_configuration(class);
    return configuration && object_load(class_mirror(class), configuration->offset);
}

/* A malformed file is left for the redefinition to refuse. */
Bytes recorder_adapt_event_version(Thread *thread, Arena *arena, const Class *class, Bytes bytes)
{
    ParsedClass parsed;
    ParseOptions options = { .allows_preview = flags.EnablePreview };
    if (class_file_parse(arena, bytes.data, (uint32_t)bytes.length, options, &parsed) != PARSE_ACCEPTED)
        return bytes;
    Bytes prepared = recorder_prepare_event_class(arena, &parsed, class->loader);
    prepared = prepared.data ? prepared : bytes;
    Bytes instrumented =
        is_registered(class) ? ask_for_instrumented(thread, arena, class, prepared) : (Bytes){};
    thread_take_exception(thread);
    return instrumented.data ? instrumented : prepared;
}

/* Null if it is to stay as it is. */
static Class *draft_instrumented(Thread *thread, Arena *arena, Class *class)
{
    Class *draft = nullptr;
    bool is_needed =
        event_class_configuration(class) && !event_class_is_instrumented(class) && class_link(thread, class);
    Bytes bytes = is_needed
                      ? ask_for_instrumented(thread, arena, class, class_file_whole(arena, &class->file))
                      : (Bytes){};
    if (bytes.data && class_check_version(thread, arena, class, bytes, &draft) != JVMTI_ERROR_NONE) {
        LOG(JFR, WARNING, "The event class %s cannot be instrumented", class->name->text);
        draft = nullptr;
    }
    thread_take_exception(thread);
    return draft;
}

void event_classes_instrument(Thread *thread, Handle classes)
{
    SCRATCH_ARENA(arena);
    int32_t count = array_length(handle_get(classes));
    Class **drafts = ARENA_ARRAY(&arena, Class *, count);
    for (int32_t i = 0; i < count; i++)
        drafts[i] = draft_instrumented(thread, &arena, mirror_class(array_load(handle_get(classes), i)));
    jit_begin_quiet_pause(thread);
    for (int32_t i = 0; i < count; i++) {
        Class *class = mirror_class(array_load(handle_get(classes), i));
        if (drafts[i]) {
            class_adopt_version(thread, class, drafts[i]);
            registration_of(class)->is_instrumented = true;
        }
    }
    pause_end(thread);
}
