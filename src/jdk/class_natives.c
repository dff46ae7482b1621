/* class_natives.c: what java.lang.Class asks about a class itself. Its members are in reflection.c. */
#include "jdk/support.h"
#include "link/resolve.h"

typedef VECTOR(Class *) ClassVector;

/* The columns of InnerClasses. */
enum : uint32_t {
    INNER_CLASS,
    INNER_OUTER,
    INNER_NAME,
    INNER_ACCESS,
    INNER_COLUMNS,
};

static Slot is_instance(Thread *, Arguments arguments)
{
    return result_int(object_is_instance(argument_object(arguments, 1), argument_class(arguments, 0)));
}

static Slot is_assignable_from(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 1)))
        return RESULT_VOID;
    const Class *super = argument_class(arguments, 0);
    const Class *class = argument_class(arguments, 1);
    if (class_is_primitive(class) || class_is_primitive(super))
        return result_int(class == super);
    return result_int(class_is_subtype(class, super));
}

static Slot initialize_name(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const char *text = class_external_name(&arena, argument_class(arguments, 0));
    Object *name = string_intern_utf8(thread, (Utf8){ text, (uint32_t)strlen(text) });
    heap_store(thread, argument_object(arguments, 0), FIELD_OFFSET("java/lang/Class", "name"), name);
    return result_object(name);
}

static Slot superclass(Thread *, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_class(class_is_interface(class) || class_is_primitive(class) ? nullptr : class->super);
}

static Slot interfaces(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    if (class_is_array(class))
        return result_object(new_class_array(thread, (Class *[]){ core.cloneable, core.serializable }, 2));
    return result_object(new_class_array(thread, class->interfaces, class->interface_count));
}

static Slot is_hidden(Thread *, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_int(class->is_hidden && !class_is_array(class));
}

static Slot is_record(Thread *, Arguments arguments)
{
    return result_int(argument_class(arguments, 0)->is_record);
}

static Slot file_version(Thread *, Arguments arguments)
{
    const ClassFile *file = &argument_class(arguments, 0)->file;
    return result_int(file->bytes ? (int32_t)((uint32_t)file->minor_version << 16 | file->major_version)
                                  : NEWEST_CLASS_VERSION);
}

static Slot access_flags(Thread *, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    if (class_is_primitive(class))
        return result_int(ACCESS_PUBLIC | ACCESS_FINAL | ACCESS_ABSTRACT);
    return result_int(class_is_array(class) ? 0 : class->access);
}

/* ---- Attributes ---- */

static Slot generic_signature(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_object(
        constant_string(thread, class, attribute_constant(class, class->file.attributes, "Signature")));
}

static Slot annotations(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_object(attribute_bytes(thread, class, class->file.attributes, "RuntimeVisibleAnnotations"));
}

static Slot type_annotations(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    return result_object(
        attribute_bytes(thread, class, class->file.attributes, "RuntimeVisibleTypeAnnotations"));
}

static AttributeTable class_table(const Class *class, const char *name, uint32_t columns)
{
    return attribute_table(find_attribute(class, class->file.attributes, name), columns);
}

/* With no access check: a private nested class may be named from anywhere in its attributes. */
static Class *load_named(Thread *thread, const Class *user, uint16_t index)
{
    return loader_load(thread, user->loader, class_constant_name(user, index));
}

/* ---- Nesting ---- */

static bool names(const Class *user, uint16_t index, const Class *class)
{
    return index && class_constant_name(user, index) == class->name;
}

/* The row of `user`'s InnerClasses that describes `inner`; its count is 0 if there is none. */
static AttributeTable inner_class_row(const Class *user, const Class *inner)
{
    AttributeTable table = class_table(user, "InnerClasses", INNER_COLUMNS);
    while (table.count && !names(user, table_cell(table, 0, INNER_CLASS), inner)) {
        table.rows += INNER_COLUMNS * sizeof(uint16_t);
        table.count--;
    }
    return table;
}

static Slot simple_binary_name(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    AttributeTable row = inner_class_row(class, class);
    return result_object(row.count ? constant_string(thread, class, table_cell(row, 0, INNER_NAME))
                                   : nullptr);
}

static Slot declaring_class(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    AttributeTable row = inner_class_row(class, class);
    if (!row.count || !table_cell(row, 0, INNER_OUTER))
        return RESULT_VOID;

    /* The library follows these outwards, and would never reach the end. */
    if (names(class, table_cell(row, 0, INNER_OUTER), class))
        return RESULT_VOID;
    const Class *outer = load_named(thread, class, table_cell(row, 0, INNER_OUTER));
    if (outer && !inner_class_row(outer, class).count) {
        SCRATCH_ARENA(arena);
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "%s and %s disagree on InnerClasses attribute",
                  class_external_name(&arena, outer), class_external_name(&arena, class));
    }
    return result_class(outer);
}

static Slot declared_classes(Thread *thread, Arguments arguments)
{
    SCRATCH_ARENA(arena);
    const Class *class = argument_class(arguments, 0);
    AttributeTable table = class_table(class, "InnerClasses", INNER_COLUMNS);
    ClassVector members = {};
    for (uint32_t i = 0; i < table.count; i++) {
        if (!names(class, table_cell(table, i, INNER_OUTER), class))
            continue;
        VECTOR_PUSH(&arena, &members, load_named(thread, class, table_cell(table, i, INNER_CLASS)));
        if (thread_has_exception(thread))
            return RESULT_VOID;
    }
    return result_object(new_class_array(thread, members.items, members.count));
}

static Slot enclosing_method(Thread *thread, Arguments arguments)
{
    const Class *class = argument_class(arguments, 0);
    Attribute attribute = find_attribute(class, class->file.attributes, "EnclosingMethod");
    const Class *outer =
        attribute.length == 4 ? load_named(thread, class, read_u2(attribute.bytes)) : nullptr;
    Handle result = outer ? new_object_array(thread, core.object, 3) : (Handle){};
    if (!result.slot)
        return RESULT_VOID;
    store_element(thread, result, 0, class_mirror(outer));
    uint16_t method = read_u2(attribute.bytes + 2);
    if (method) {
        store_element(thread, result, 1,
                      constant_string(thread, class, constant_first(&class->file, method)));
        store_element(thread, result, 2,
                      constant_string(thread, class, constant_second(&class->file, method)));
    }
    return result_object(handle_get(result));
}

static Class *nest_host_of(Thread *thread, Class *class)
{
    return class->file.bytes ? class_nest_host(thread, class) : class;
}

static Slot nest_host(Thread *thread, Arguments arguments)
{
    return result_class(nest_host_of(thread, argument_class(arguments, 0)));
}

static Slot are_nest_mates(Thread *thread, Arguments arguments)
{
    const Class *host = nest_host_of(thread, argument_class(arguments, 0));
    return result_int(!thread_has_exception(thread) &&
                      host == nest_host_of(thread, argument_class(arguments, 1)));
}

/* Leaves out those that fail to load, or whose host is not `host`, if that is given. */
static Slot listed_classes(Thread *thread, const Class *class, AttributeTable table, Class *host)
{
    SCRATCH_ARENA(arena);
    ClassVector found = {};
    if (host)
        VECTOR_PUSH(&arena, &found, host);
    for (uint32_t i = 0; i < table.count; i++) {
        Class *listed = load_named(thread, class, table_cell(table, i, 0));
        if (listed && (!host || nest_host_of(thread, listed) == host))
            VECTOR_PUSH(&arena, &found, listed);
        if (exception_pending_is(thread, EXCEPTION_OUT_OF_MEMORY) ||
            exception_pending_is(thread, EXCEPTION_STACK_OVERFLOW))
            return RESULT_VOID;
        thread_take_exception(thread);
    }
    return result_object(new_class_array(thread, found.items, found.count));
}

static Slot nest_members(Thread *thread, Arguments arguments)
{
    Class *host = nest_host_of(thread, argument_class(arguments, 0));
    if (thread_has_exception(thread))
        return RESULT_VOID;
    return listed_classes(thread, host,
                          host->is_hidden ? (AttributeTable){} : class_table(host, "NestMembers", 1), host);
}

static Slot permitted_subclasses(Thread *thread, Arguments arguments)
{
    constexpr uint16_t first_version_with_sealing = 61;
    const Class *class = argument_class(arguments, 0);
    AttributeTable table = class_table(class, "PermittedSubclasses", 1);
    if (!table.count || class->file.major_version < first_version_with_sealing)
        return RESULT_VOID;
    return listed_classes(thread, class, table, nullptr);
}

// clang-format off
BUILTINS(class_builtins, "java/lang/Class",
    { "isInstance", nullptr, is_instance },
    { "isAssignableFrom", nullptr, is_assignable_from },
    { "initClassName", nullptr, initialize_name },
    { "getSuperclass", nullptr, superclass },
    { "getInterfaces0", nullptr, interfaces },
    { "isHidden", nullptr, is_hidden },
    { "isRecord0", nullptr, is_record },
    { "getClassFileVersion0", nullptr, file_version },
    { "getClassAccessFlagsRaw0", nullptr, access_flags },
    { "getGenericSignature0", nullptr, generic_signature },
    { "getRawAnnotations", nullptr, annotations },
    { "getRawTypeAnnotations", nullptr, type_annotations },
    { "getSimpleBinaryName0", nullptr, simple_binary_name },
    { "getDeclaringClass0", nullptr, declaring_class },
    { "getDeclaredClasses0", nullptr, declared_classes },
    { "getEnclosingMethod0", nullptr, enclosing_method },
    { "getNestHost0", nullptr, nest_host },
    { "getNestMembers0", nullptr, nest_members },
    { "getPermittedSubclasses0", nullptr, permitted_subclasses });

BUILTINS(reflection_builtins, "jdk/internal/reflect/Reflection",
    { "getClassAccessFlags", nullptr, access_flags },
    { "areNestMates", nullptr, are_nest_mates });
// clang-format on
