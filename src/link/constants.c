/* constants.c: what ldc loads, and the static arguments of bootstrap methods. */
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/failures.h"
#include "link/loader.h"
#include "link/method_handles.h"
#include "link/resolve.h"
#include "link/versions.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"

static Kind number_kind(ConstantTag tag)
{
    static const Kind kinds[] = { KIND_INT, KIND_FLOAT, KIND_LONG, KIND_DOUBLE };
    return tag >= TAG_INTEGER && tag <= TAG_DOUBLE ? kinds[tag - TAG_INTEGER] : KIND_VOID;
}

/* A box's one instance field is its value. */
static uint32_t box_offset(const Class *box)
{
    return class_declared_field(box, symbol_of("value"), nullptr)->offset;
}

static Object *box_number(Thread *thread, Kind kind, uint64_t bits)
{
    static KnownClass boxes[KIND_COUNT] = { [KIND_INT] = KNOWN_CLASS("java/lang/Integer"),
                                            [KIND_FLOAT] = KNOWN_CLASS("java/lang/Float"),
                                            [KIND_LONG] = KNOWN_CLASS("java/lang/Long"),
                                            [KIND_DOUBLE] = KNOWN_CLASS("java/lang/Double") };
    const Class *class = known_class(thread, &boxes[kind]);
    Object *box = class ? heap_new_instance(thread, class) : nullptr;
    if (box)
        memcpy(object_slot(box, box_offset(class)), &bits, kind_size(kind));
    return box;
}

static Handle interned(Thread *thread, const Symbol *symbol)
{
    return handle_new(thread, string_intern_utf8(thread, (Utf8){ symbol->text, symbol->length }));
}

/* A MethodType or a Class, as the descriptor is a method's or a field's. */
static Handle type_object(Thread *thread, Class *user, const Symbol *descriptor)
{
    if (descriptor->text[0] == '(')
        return method_type_for(thread, user, descriptor);
    return class_mirror_handle(accessible_type(thread, user, descriptor->text));
}

static Handle static_argument(Thread *thread, Class *user, uint16_t index)
{
    Kind kind = number_kind(constant_tag(&user->file, index));
    return handle_new(thread, kind == KIND_VOID
                                  ? resolve_object_constant(thread, user, index)
                                  : box_number(thread, kind, constant_bits(&user->file, index)));
}

/* The library takes null for none, a lone object that is no array as itself, and otherwise an Object[]. */
static Handle static_arguments(Thread *thread, Class *user, const uint8_t *indexes, uint16_t count)
{
    if (count == 0)
        return (Handle){};
    Handle array = handle_new(thread, heap_new_array(thread, core.array[KIND_REFERENCE], count));
    for (uint16_t i = 0; array.slot && i < count; i++) {
        Handle argument = static_argument(thread, user, read_u2(indexes + (size_t)i * 2));
        if (thread_has_exception(thread))
            return (Handle){};
        if (count == 1 && argument.slot && !class_is_array(object_class(handle_get(argument))))
            return argument;
        heap_store_element(thread, handle_get(array), i, handle_get(argument));
    }
    return array;
}

const uint8_t *bootstrap_row(const Class *user, uint16_t index)
{
    const uint8_t *row =
        class_file_attribute(&user->file, user->file.attributes, "BootstrapMethods").bytes + 2;
    for (uint32_t i = constant_first(&user->file, index); i > 0; i--)
        row += 4 + (size_t)read_u2(row + 2) * 2;
    return row;
}

bool bootstrap_prepare(Thread *thread, Class *user, uint16_t index, Value values[BOOTSTRAP_VALUE_COUNT])
{
    /* A dynamic constant may name itself among its arguments. */
    if (thread_c_stack_is_short(thread)) {
        throw_stack_overflow(thread);
        return false;
    }
    const uint8_t *row = bootstrap_row(user, index);
    NameAndType member = constant_name_and_type(user, index);
    values[0].handle = class_mirror_handle(user);
    values[1].handle = handle_new(thread, resolve_object_constant(thread, user, read_u2(row)));
    if (!thread_has_exception(thread))
        values[2].handle = interned(thread, member.name);
    if (!thread_has_exception(thread))
        values[3].handle = type_object(thread, user, member.descriptor);
    if (!thread_has_exception(thread))
        values[4].handle = static_arguments(thread, user, row + 4, read_u2(row + 2));
    return !thread_has_exception(thread);
}

static Handle make_dynamic_constant(Thread *thread, Class *user, uint16_t index)
{
    static KnownMethod link =
        KNOWN_METHOD(NATIVES, "linkDynamicConstant",
                     "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                     "Ljava/lang/Object;)Ljava/lang/Object;");
    Value values[BOOTSTRAP_VALUE_COUNT];
    if (!bootstrap_prepare(thread, user, index, values))
        return (Handle){};
    return java_call(thread, known_method(thread, &link), values).handle;
}

static Handle make_method_handle(Thread *thread, Class *user, uint16_t index)
{
    static KnownMethod link =
        KNOWN_METHOD(NATIVES, "linkMethodHandleConstant",
                     "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)"
                     "Ljava/lang/invoke/MethodHandle;");
    const uint8_t *operands = constant_operands(&user->file, index);
    uint16_t reference = read_u2(operands + 1);
    NameAndType member = constant_name_and_type(user, reference);
    const Class *named = resolve_class(thread, user, constant_first(&user->file, reference));
    Handle type = named ? type_object(thread, user, member.descriptor) : (Handle){};
    Handle name = type.slot ? interned(thread, member.name) : (Handle){};
    if (!name.slot)
        return (Handle){};
    return java_call(thread, known_method(thread, &link),
                     VALUES({ .handle = class_mirror_handle(user) }, { .i = operands[0] },
                            { .handle = class_mirror_handle(named) }, { .handle = name }, { .handle = type }))
        .handle;
}

static Handle make_constant(Thread *thread, Class *user, uint16_t index)
{
    const ClassFile *file = &user->file;
    switch (constant_tag(file, index)) {
    case TAG_STRING:
        return handle_new(thread,
                          string_intern_utf8(thread, constant_utf8(file, constant_first(file, index))));
    case TAG_METHOD_TYPE:
        return method_type_for(thread, user, class_symbol(user, constant_first(file, index)));
    case TAG_METHOD_HANDLE:
        return make_method_handle(thread, user, index);
    default:
        return make_dynamic_constant(thread, user, index);
    }
}

Object *resolve_object_constant(Thread *thread, Class *user, uint16_t index)
{
    if (constant_tag(&user->file, index) == TAG_CLASS) {
        const Class *class = resolve_class(thread, user, index);
        return class ? class_mirror(class) : nullptr;
    }
    if (!RESOLVED(Reference, user, index)) {
        HANDLE_SCOPE(thread);
        user = class_pin_version(user);
        if (resolution_repeat_failure(thread, user, index))
            return nullptr;
        Handle value = make_constant(thread, user, index);
        if (thread_has_exception(thread)) {
            resolution_note_failure(thread, user, index);
            return nullptr;
        }
        uint32_t unresolved = 0;
        atomic_compare_exchange_strong(&user->resolved[index], &unresolved,
                                       low_address(heap_new_root(thread, user->group, handle_get(value))));
    }
    return reference_decode(*RESOLVED(Reference, user, index));
}

static Kind unbox(const Object *box, Kind kind, Slot *value)
{
    memcpy(value, object_slot(box, box_offset(object_class(box))), kind_size(kind));
    if (kind == KIND_BYTE)
        value->bits = (uint32_t)(int8_t)value->i;
    else if (kind == KIND_SHORT)
        value->bits = (uint32_t)(int16_t)value->i;
    return kind_on_stack(kind);
}

Kind resolved_constant(const Class *user, uint16_t index, Slot *value)
{
    ConstantTag tag = constant_tag(&user->file, index);
    *value = (Slot){ .bits = 0 };
    if (number_kind(tag) != KIND_VOID) {
        value->bits = constant_bits(&user->file, index);
        return number_kind(tag);
    }
    if (!user->resolved[index])
        return KIND_VOID;
    Reference object =
        tag == TAG_CLASS ? RESOLVED(Class, user, index)->head.mirror : *RESOLVED(Reference, user, index);
    Kind kind = tag == TAG_DYNAMIC ? kind_of_letter(*constant_member_descriptor(&user->file, index).text)
                                   : KIND_REFERENCE;
    if (kind != KIND_REFERENCE)
        return unbox(reference_decode(object), kind, value);
    value->reference = object;
    return KIND_REFERENCE;
}
