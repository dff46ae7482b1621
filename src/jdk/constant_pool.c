/* constant_pool.c: jdk.internal.reflect.ConstantPool. Each builtin takes the class's mirror and an index. */
#include "jdk/reflection.h"
#include "jdk/support.h"
#include "link/resolve.h"

#define POOL "jdk/internal/reflect/ConstantPool"

typedef struct {
    Class *class; /* null if the request was refused */
    uint16_t index;
} Entry;

static Slot get_pool(Thread *thread, Arguments arguments)
{
    static KnownClass pool_class = KNOWN_CLASS(POOL);
    Handle pool =
        argument_class(arguments, 0)->file.bytes ? new_known_instance(thread, &pool_class) : (Handle){};
    if (pool.slot)
        store_field(thread, pool, FIELD_OFFSET(POOL, "constantPoolOop"), argument_object(arguments, 0));
    return result_object(handle_get(pool));
}

/* Its tag must lie in the range. */
static Entry entry_of(Thread *thread, Arguments arguments, ConstantTag lowest, ConstantTag highest)
{
    Class *class = argument_class(arguments, 1);
    int32_t index = argument(arguments, 2).i;
    ConstantTag tag = constant_tag(&class->file, (uint32_t)index);
    if (index <= 0 || index >= class->file.constant_count)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
    else if (tag < lowest || tag > highest)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
    else
        return (Entry){ class, (uint16_t)index };
    return (Entry){};
}

static Slot size(Thread *, Arguments arguments)
{
    return result_int(argument_class(arguments, 1)->file.constant_count);
}

static Slot tag_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_UNUSABLE, TAG_INVOKE_DYNAMIC);
    return result_int(entry.class ? constant_tag(&entry.class->file, entry.index) : 0);
}

static Slot number_at(Thread *thread, Arguments arguments, ConstantTag tag)
{
    Entry entry = entry_of(thread, arguments, tag, tag);
    return (Slot){ .bits = entry.class ? constant_bits(&entry.class->file, entry.index) : 0 };
}

static Slot int_at(Thread *thread, Arguments arguments)
{
    return number_at(thread, arguments, TAG_INTEGER);
}

static Slot long_at(Thread *thread, Arguments arguments)
{
    return number_at(thread, arguments, TAG_LONG);
}

static Slot float_at(Thread *thread, Arguments arguments)
{
    return number_at(thread, arguments, TAG_FLOAT);
}

static Slot double_at(Thread *thread, Arguments arguments)
{
    return number_at(thread, arguments, TAG_DOUBLE);
}

static Slot utf8_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_UTF8, TAG_UTF8);
    return result_object(
        entry.class ? string_from_utf8(thread, constant_utf8(&entry.class->file, entry.index)) : nullptr);
}

static Slot string_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_STRING, TAG_STRING);
    return result_object(entry.class ? resolve_object_constant(thread, entry.class, entry.index) : nullptr);
}

static Slot class_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_CLASS, TAG_CLASS);
    return result_class(entry.class ? resolve_class(thread, entry.class, entry.index) : nullptr);
}

static Class *loaded_class(const Class *user, uint16_t index)
{
    return loader_find_loaded(user->loader, class_constant_name(user, index));
}

static Slot class_at_if_loaded(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_CLASS, TAG_CLASS);
    return result_class(entry.class ? loaded_class(entry.class, entry.index) : nullptr);
}

static Slot method_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_METHOD, TAG_INTERFACE_METHOD);
    Method *method = entry.class ? resolve_method(thread, entry.class, entry.index) : nullptr;
    return result_object(method ? reflect_method(thread, method) : nullptr);
}

static Slot field_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_FIELD, TAG_FIELD);
    Field *field = entry.class ? resolve_field(thread, entry.class, entry.index) : nullptr;
    return result_object(field ? reflect_field(thread, field) : nullptr);
}

static bool holder_is_loaded(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_FIELD, TAG_INTERFACE_METHOD);
    return entry.class && loaded_class(entry.class, constant_first(&entry.class->file, entry.index));
}

static Slot method_at_if_loaded(Thread *thread, Arguments arguments)
{
    return holder_is_loaded(thread, arguments) ? method_at(thread, arguments) : RESULT_VOID;
}

static Slot field_at_if_loaded(Thread *thread, Arguments arguments)
{
    return holder_is_loaded(thread, arguments) ? field_at(thread, arguments) : RESULT_VOID;
}

static Slot class_index_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_FIELD, TAG_INTERFACE_METHOD);
    return result_int(entry.class ? constant_first(&entry.class->file, entry.index) : 0);
}

static Slot name_and_type_index_at(Thread *thread, Arguments arguments)
{
    bool is_dynamic =
        constant_tag(&argument_class(arguments, 1)->file, (uint32_t)argument(arguments, 2).i) >= TAG_DYNAMIC;
    Entry entry =
        entry_of(thread, arguments, TAG_FIELD, is_dynamic ? TAG_INVOKE_DYNAMIC : TAG_INTERFACE_METHOD);
    return result_int(entry.class ? constant_second(&entry.class->file, entry.index) : 0);
}

/* An array that ends in the name and the type, with `leading` elements before them. */
static Handle name_and_type_strings(Thread *thread, const Class *class, uint16_t index, int32_t leading)
{
    Handle array = new_object_array(thread, core.string, leading + 2);
    if (array.slot) {
        store_element(thread, array, leading,
                      constant_string(thread, class, constant_first(&class->file, index)));
        store_element(thread, array, leading + 1,
                      constant_string(thread, class, constant_second(&class->file, index)));
    }
    return array;
}

static Slot name_and_type_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_NAME_AND_TYPE, TAG_NAME_AND_TYPE);
    return result_object(entry.class ? handle_get(name_and_type_strings(thread, entry.class, entry.index, 0))
                                     : nullptr);
}

static Slot member_at(Thread *thread, Arguments arguments)
{
    Entry entry = entry_of(thread, arguments, TAG_FIELD, TAG_INTERFACE_METHOD);
    if (!entry.class)
        return RESULT_VOID;
    const ClassFile *file = &entry.class->file;
    Handle array = name_and_type_strings(thread, entry.class, constant_second(file, entry.index), 1);
    if (array.slot)
        store_element(
            thread, array, 0,
            constant_string(thread, entry.class, constant_first(file, constant_first(file, entry.index))));
    return result_object(handle_get(array));
}

// clang-format off
BUILTINS(pool_source_builtins, "java/lang/Class", { "getConstantPool", nullptr, get_pool });

BUILTINS(pool_builtins, POOL,
    { "getSize0", nullptr, size },
    { "getTagAt0", nullptr, tag_at },
    { "getIntAt0", nullptr, int_at },
    { "getLongAt0", nullptr, long_at },
    { "getFloatAt0", nullptr, float_at },
    { "getDoubleAt0", nullptr, double_at },
    { "getUTF8At0", nullptr, utf8_at },
    { "getStringAt0", nullptr, string_at },
    { "getClassAt0", nullptr, class_at },
    { "getClassAtIfLoaded0", nullptr, class_at_if_loaded },
    { "getMethodAt0", nullptr, method_at },
    { "getMethodAtIfLoaded0", nullptr, method_at_if_loaded },
    { "getFieldAt0", nullptr, field_at },
    { "getFieldAtIfLoaded0", nullptr, field_at_if_loaded },
    { "getClassRefIndexAt0", nullptr, class_index_at },
    { "getNameAndTypeRefIndexAt0", nullptr, name_and_type_index_at },
    { "getNameAndTypeRefInfoAt0", nullptr, name_and_type_at },
    { "getMemberRefInfoAt0", nullptr, member_at });
// clang-format on
