#include "object/known.h"

#include "classfile/descriptor.h"
#include "object/member_index.h"

Class *_Atomic newest_class;
ClassCounts class_counts;
_Atomic uint64_t hidden_class_count;
CoreClasses core;
Loader *boot_loader;
InjectedOffsets injected;

static Method *indexed_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    const MemberIndex *index = class->method_index;
    for (uint32_t link = *member_chain(index, name); link; link = index->next[link - 1]) {
        Method *method = &class->methods[link - 1];
        if (method->name == name && (method->descriptor == descriptor || !descriptor))
            return method;
    }
    return nullptr;
}

Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    if (UNLIKELY(class->method_index))
        return indexed_method(class, name, descriptor);
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        if (method->name == name && (method->descriptor == descriptor || !descriptor))
            return method;
    }
    return nullptr;
}

static Field *indexed_field(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    const MemberIndex *index = class->field_index;
    for (uint32_t link = *member_chain(index, name); link; link = index->next[link - 1]) {
        Field *field = &class->fields[link - 1];
        if (field->name == name && (field->descriptor == descriptor || !descriptor))
            return field;
    }
    return nullptr;
}

Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    if (UNLIKELY(class->field_index))
        return indexed_field(class, name, descriptor);
    for (uint32_t i = 0; i < class->field_count; i++) {
        Field *field = &class->fields[i];
        if (field->name == name && (field->descriptor == descriptor || !descriptor))
            return field;
    }
    return nullptr;
}

const Symbol *class_symbol(const Class *class, uint16_t index)
{
    uint32_t known = atomic_load_explicit(&class->resolved[index], memory_order_acquire);
    if (known)
        return FROM_LOW_ADDRESS(const Symbol, known);
    const Symbol *symbol = symbol_intern(constant_utf8(&class->file, index));
    atomic_store_explicit(&class->resolved[index], low_address(symbol), memory_order_release);
    return symbol;
}

const Symbol *class_constant_name(const Class *class, uint16_t index)
{
    return class_symbol(class, constant_first(&class->file, index));
}

const char *class_external_name(Arena *arena, const Class *class)
{
    char *name = symbol_dotted(arena, class->name);
    while (class_is_array(class))
        class = class_component(class);
    if (class->is_hidden)
        *strrchr(name, '+') = '/';
    return name;
}

const char *type_external_name(Arena *arena, const char *descriptor)
{
    if (*descriptor == '[')
        return arena_format(arena, "%s[]", type_external_name(arena, descriptor + 1));
    if (*descriptor != 'L')
        return kind_keyword(kind_of_letter(*descriptor));
    char *name =
        arena_copy_text(arena, descriptor + 1, (size_t)(descriptor_skip_type(descriptor) - descriptor) - 2);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    return name;
}

const char *parameters_external_name(Arena *arena, const char *descriptor)
{
    const char *text = "";
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip_type(type))
        text = arena_format(arena, "%s%s%s", text, *text ? ", " : "", type_external_name(arena, type));
    return text;
}

const char *method_external_name(Arena *arena, const Class *holder, const Symbol *name,
                                 const Symbol *descriptor)
{
    return arena_format(
        arena, "'%s %s.%s(%s)'", type_external_name(arena, descriptor_result(descriptor->text)),
        class_external_name(arena, holder), name->text, parameters_external_name(arena, descriptor->text));
}

int32_t method_line_number(const Method *method, uint32_t bci)
{
    if (method->access & ACCESS_NATIVE)
        return -2;
    const MethodBody *body = method->body;
    if (!body || !body->code_attributes)
        return -1;
    uint32_t original = body->original_indexes ? body->original_indexes[bci] : bci;
    return class_file_line_number(&method->holder->file, body->code_attributes, original);
}

bool field_is_trusted_final(const Field *field)
{
    const Class *holder = field->holder;
    return (field->access & ACCESS_FINAL) &&
           ((field->access & ACCESS_STATIC) || holder->is_hidden || holder->is_record);
}

LinkedCall *body_linked_call(const MethodBody *body, uint32_t bci)
{
    uint32_t low = 0;
    uint32_t high = body->linked_call_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (body->linked_calls[middle].bci == bci)
            return &body->linked_calls[middle];
        if (body->linked_calls[middle].bci < bci)
            low = middle + 1;
        else
            high = middle;
    }
    return nullptr;
}
