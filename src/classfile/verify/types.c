/* types.c: the verifier's types, and which may stand for which. */
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "classfile/verify/state.h"

constexpr uint32_t FIRST_NAME_TABLE_SIZE = 128;

static Utf8 name_of(const Verifier *verifier, Type type)
{
    return verifier->names.items[type_detail(type)].text;
}

/* Names in one package differ at their ends. */
static uint32_t hash_name(Utf8 name)
{
    uint64_t tail = 0;
    if (name.length >= sizeof tail)
        memcpy(&tail, name.text + name.length - sizeof tail, sizeof tail);
    else
        memcpy(&tail, name.text, name.length);
    return (uint32_t)((tail + name.length + (uint8_t)name.text[name.length / 2]) * 0x9E3779B97F4A7C15 >> 40);
}

static Type *name_slot(const Verifier *verifier, Utf8 name)
{
    for (uint32_t i = hash_name(name);; i++) {
        Type *slot = &verifier->name_table[i & (verifier->name_table_size - 1)];
        if (!slot->bits)
            return slot;
        Utf8 other = name_of(verifier, *slot);
        if (other.length == name.length && memcmp(other.text, name.text, name.length) == 0)
            return slot;
    }
}

static void grow_name_table(Verifier *verifier)
{
    verifier->name_table_size =
        verifier->name_table_size ? verifier->name_table_size * 4 : FIRST_NAME_TABLE_SIZE;
    verifier->name_table = ARENA_ARRAY(verifier->arena, Type, verifier->name_table_size);
    for (uint32_t i = 0; i < verifier->names.count; i++)
        *name_slot(verifier, verifier->names.items[i].text) = type_make(SORT_NAMED, i);
}

Type type_named(Verifier *verifier, Utf8 name)
{
    if (verifier->names.count * 2 >= verifier->name_table_size)
        grow_name_table(verifier);
    Type *slot = name_slot(verifier, name);
    if (!slot->bits) {
        *slot = type_make(SORT_NAMED, verifier->names.count);
        VECTOR_PUSH(verifier->arena, &verifier->names, (TypeName){ .text = name });
    }
    return *slot;
}

Type type_called(Verifier *verifier, const char *name)
{
    return type_named(verifier, (Utf8){ name, (uint32_t)strlen(name) });
}

Type type_of_class_constant(Verifier *verifier, uint16_t index)
{
    Type *known = &verifier->constant_types[index];
    if (!known->bits)
        *known = type_named(verifier, constant_utf8(verifier->file, constant_first(verifier->file, index)));
    return *known;
}

Type type_of_descriptor(Verifier *verifier, const char *descriptor)
{
    switch (*descriptor) {
    case 'L':
        return type_named(verifier, (Utf8){ descriptor + 1,
                                            (uint32_t)(descriptor_skip_type(descriptor) - descriptor) - 2 });
    case '[':
        return type_named(verifier,
                          (Utf8){ descriptor, (uint32_t)(descriptor_skip_type(descriptor) - descriptor) });
    case 'J':
        return type_plain(SORT_LONG);
    case 'D':
        return type_plain(SORT_DOUBLE);
    case 'F':
        return type_plain(SORT_FLOAT);
    default:
        return type_plain(SORT_INT);
    }
}

Type type_array_of(Verifier *verifier, Type component)
{
    Utf8 name = name_of(verifier, component);
    const char *text =
        arena_format(verifier->arena, *name.text == '[' ? "[%.*s" : "[L%.*s;", (int)name.length, name.text);
    if (strspn(text, "[") > DIMENSION_LIMIT)
        verifier_reject(verifier, "Illegal anewarray instruction, array has more than 255 dimensions");
    return type_called(verifier, text);
}

const char *type_text(Verifier *verifier, Type type)
{
    static const char *const sorts[] = {
        "top",  "integer",           "float", "double",        "long",
        "null", "uninitializedThis", "",      "uninitialized", "second half"
    };
    if (type_sort(type) != SORT_NAMED)
        return sorts[type_sort(type)];
    Utf8 name = name_of(verifier, type);
    return arena_format(verifier->arena, "'%.*s'", (int)name.length, name.text);
}

const char *type_component(const Verifier *verifier, Type type)
{
    if (type_sort(type) != SORT_NAMED || name_of(verifier, type).text[0] != '[')
        return nullptr;
    return name_of(verifier, type).text + 1;
}

static bool is_yes(Verifier *verifier, Reply reply)
{
    if (reply == REPLY_FAILED)
        verifier_stop(verifier, VERIFY_ABANDONED, nullptr);
    return reply == REPLY_YES;
}

/* Any object passes for an interface: invokeinterface checks when it runs. */
static bool named_is_assignable(Verifier *verifier, Type from, Type to)
{
    const char *from_component = type_component(verifier, from);
    const char *to_component = type_component(verifier, to);
    Utf8 target = name_of(verifier, to);
    if (from_component && to_component) {
        return kind_of_letter(*from_component) == KIND_REFERENCE &&
               kind_of_letter(*to_component) == KIND_REFERENCE &&
               type_is_assignable(verifier, type_of_descriptor(verifier, from_component),
                                  type_of_descriptor(verifier, to_component));
    }
    if (from_component || to_component)
        return utf8_is(target, "java/lang/Cloneable") || utf8_is(target, "java/io/Serializable");
    ClassQuestions *questions = verifier->questions;
    return is_yes(verifier, questions->is_interface(questions, target)) ||
           is_yes(verifier, questions->is_subclass(questions, name_of(verifier, from), target));
}

bool type_is_assignable(Verifier *verifier, Type from, Type to)
{
    if (type_equals(from, to) || type_sort(to) == SORT_TOP)
        return true;
    if (type_sort(to) != SORT_NAMED || type_sort(from) != SORT_NAMED)
        return type_sort(to) == SORT_NAMED && type_sort(from) == SORT_NULL;
    if (type_equals(to, verifier->object_type) ||
        type_equals(to, verifier->names.items[type_detail(from)].accepted_supertype))
        return true;
    if (!named_is_assignable(verifier, from, to))
        return false;
    verifier->names.items[type_detail(from)].accepted_supertype = to;
    return true;
}
