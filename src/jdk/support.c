#include "jdk/support.h"

Slot builtin_zero(Thread *, Arguments)
{
    return RESULT_VOID;
}

Slot builtin_true(Thread *, Arguments)
{
    return result_int(true);
}

Handle new_known_instance(Thread *thread, KnownClass *known)
{
    const Class *class = known_class(thread, known);
    return handle_new(thread, class ? heap_new_instance(thread, class) : nullptr);
}

Handle new_object_array(Thread *thread, Class *component, int32_t length)
{
    const Class *class = component ? class_array_of(thread, component) : nullptr;
    return handle_new(thread, class ? heap_new_array(thread, class, length) : nullptr);
}

Object *new_string_array(Thread *thread, const char *const *texts, uint32_t count)
{
    Handle array = new_object_array(thread, core.string, (int32_t)count);
    for (uint32_t i = 0; i < count && !thread_has_exception(thread); i++)
        store_element(thread, array, (int32_t)i, string_from_text(thread, texts[i]));
    return thread_has_exception(thread) ? nullptr : handle_get(array);
}

Object *new_class_array(Thread *thread, Class *const *classes, uint32_t count)
{
    Object *array = heap_new_array(thread, class_array_of(thread, core.class), (int32_t)count);
    for (uint32_t i = 0; array && i < count; i++)
        heap_store_element(thread, array, (int32_t)i, class_mirror(classes[i]));
    return array;
}

Attribute find_attribute(const Class *class, uint32_t attributes, const char *name)
{
    return attributes ? class_file_attribute(&class->file, attributes, name) : (Attribute){};
}

Object *attribute_bytes(Thread *thread, const Class *class, uint32_t attributes, const char *name)
{
    Attribute attribute = find_attribute(class, attributes, name);
    if (!attribute.bytes || thread_has_exception(thread))
        return nullptr;
    Object *array = heap_new_array(thread, core.array[KIND_BYTE], (int32_t)attribute.length);
    if (array)
        memcpy(ARRAY_ELEMENTS(uint8_t, array), attribute.bytes, attribute.length);
    return array;
}

Object *constant_string(Thread *thread, const Class *class, uint16_t utf8_index)
{
    if (constant_tag(&class->file, utf8_index) != TAG_UTF8 || thread_has_exception(thread))
        return nullptr;
    return string_intern_utf8(thread, constant_utf8(&class->file, utf8_index));
}

uint16_t attribute_constant(const Class *class, uint32_t attributes, const char *name)
{
    Attribute attribute = find_attribute(class, attributes, name);
    return attribute.length >= 2 ? read_u2(attribute.bytes) : 0;
}

AttributeTable attribute_table(Attribute attribute, uint32_t columns)
{
    if (attribute.length < 2)
        return (AttributeTable){};
    uint32_t count = read_u2(attribute.bytes);
    uint32_t room = (attribute.length - 2) / (2 * columns);
    return (AttributeTable){ attribute.bytes + 2, count < room ? count : room, columns };
}

void store_field(Thread *thread, Handle object, uint32_t offset, const Object *value)
{
    heap_store(thread, handle_get(object), offset, value);
}

void store_element(Thread *thread, Handle array, int32_t index, const Object *value)
{
    heap_store_element(thread, handle_get(array), index, value);
}
