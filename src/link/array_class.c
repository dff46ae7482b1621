/* array_class.c: the classes that have no class file: arrays and the primitive types. */
#include "classfile/names.h"
#include "link/building.h"
#include "link/modules.h"

static Mutex lock;

static void finish(Thread *thread, Class *class)
{
    class->head.state = CLASS_INITIALIZED;
    class->nest_host = class;
    class->is_trusted = true;
    mirror_create(thread, class);
    class_add_to_list(class);
}

static Class *primitive_class(Thread *thread, Kind kind)
{
    SCRATCH_ARENA(scratch);
    Class *class = class_allocate(boot_loader->group, &(VirtualTable){});
    class->loader = boot_loader;
    class->name = symbol_of(kind_keyword(kind));
    class->package = core.object->package;
    class->access = ACCESS_PUBLIC | ACCESS_FINAL | ACCESS_ABSTRACT;
    class->head.shape = SHAPE_PRIMITIVE;
    class->head.element_kind = kind;
    supertypes_build(&scratch, class, nullptr, nullptr, 0);
    finish(thread, class);
    return class;
}

void primitive_classes_create(Thread *thread)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        if (kind != KIND_REFERENCE)
            core.primitive[kind] = primitive_class(thread, kind);
        if (kind != KIND_VOID)
            core.array[kind] =
                class_array_of(thread, kind == KIND_REFERENCE ? core.object : core.primitive[kind]);
    }
}

static const Symbol *array_name(Arena *scratch, const Class *component)
{
    if (class_is_primitive(component))
        return symbol_of(arena_format(scratch, "[%c", kind_letter(class_kind(component))));
    return symbol_of(
        arena_format(scratch, class_is_array(component) ? "[%s" : "[L%s;", component->name->text));
}

static Class *new_array_class(Arena *scratch, const Class *component)
{
    VirtualTable table = virtual_table_plan(scratch, core.object, nullptr, nullptr, 0);
    Class *class = (component->is_secondary ? secondary_allocate : class_allocate)(component->group, &table);
    class->loader = component->loader;
    Kind element = class_kind(component);
    class->name = array_name(scratch, component);
    class->super = core.object;
    class->package = component->package;
    class->access = (component->access & ACCESS_PUBLIC) | ACCESS_FINAL | ACCESS_ABSTRACT;
    class->is_secondary = component->is_secondary;
    class->head.component = class_narrow(component);
    class->head.shape = element == KIND_REFERENCE ? SHAPE_REFERENCE_ARRAY : SHAPE_PRIMITIVE_ARRAY;
    class->head.element_kind = element;
    class->head.element_shift = (uint8_t)__builtin_ctz(kind_size(element));
    class->head.instance_size = array_base_offset(element);
    return class;
}

/* Null if there are too many. */
static Class *publish_array_class(Thread *thread, Arena *scratch, Class *component,
                                  const Class *primary_super, Class *const *secondaries, uint32_t count)
{
    HOLD(&lock);
    if (component->head.array.bits)
        return class_widen(component->head.array);
    Class *class = new_array_class(scratch, component);
    if (!supertypes_build(scratch, class, primary_super, secondaries, count))
        return nullptr;
    class->interfaces = class->secondaries;
    class->interface_count = 2;
    finish(thread, class);
    __atomic_store_n(&component->head.array.bits, low_address(class), __ATOMIC_RELEASE);
    return class;
}

/* An array's supertypes are the arrays of its component's, and those of all arrays. They are made from the
 * root down, so that this recurses only as deep as there are dimensions. */
static Class *make_array_class(Thread *thread, Class *component)
{
    SCRATCH_ARENA(scratch);
    const NarrowClass *ancestors = FROM_LOW_ADDRESS(const NarrowClass, component->head.ancestors);
    Class *primary_super = core.object;
    for (uint32_t i = 0; i < component->head.depth + component->is_secondary; i++) {
        primary_super = class_array_of(thread, class_widen(ancestors[i]));
        if (!primary_super)
            return nullptr;
    }
    Class **secondaries = ARENA_ARRAY(&scratch, Class *, component->secondary_count + 2);
    uint32_t count = 0;
    secondaries[count++] = core.cloneable;
    secondaries[count++] = core.serializable;
    for (uint32_t i = 0; i < component->secondary_count; i++) {
        if (component->secondaries[i] == component)
            continue;
        secondaries[count] = class_array_of(thread, component->secondaries[i]);
        if (!secondaries[count++])
            return nullptr;
    }

    /* The JDK's own arrays are few, and it needs some in order to report an error. */
    if (component->loader != boot_loader && metadata_is_nearly_exhausted()) {
        throw_out_of_memory(thread, "Metaspace");
        return nullptr;
    }
    Class *class = publish_array_class(thread, &scratch, component, primary_super, secondaries, count);
    if (!class)
        throw_new(thread, EXCEPTION_LINKAGE, "an array of %s has too many supertypes", component->name->text);
    return class;
}

Class *class_array_of(Thread *thread, Class *component)
{
    NarrowClass known = { __atomic_load_n(&component->head.array.bits, __ATOMIC_ACQUIRE) };
    if (LIKELY(known.bits))
        return class_widen(known);
    if (strspn(component->name->text, "[") >= DIMENSION_LIMIT) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "an array type cannot have more than %u dimensions",
                  DIMENSION_LIMIT);
        return nullptr;
    }
    return make_array_class(thread, component);
}
