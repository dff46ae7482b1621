/* mirror.c: a class's java.lang.Class, whose fields the library reads directly. */
#include "heap/heap.h"
#include "link/building.h"

static KnownField loader_field = KNOWN_FIELD("java/lang/Class", "classLoader");
static KnownField module_field = KNOWN_FIELD("java/lang/Class", "module");
static KnownField component_field = KNOWN_FIELD("java/lang/Class", "componentType");
static KnownField modifiers_field = KNOWN_FIELD("java/lang/Class", "modifiers");
static KnownField primitive_field = KNOWN_FIELD("java/lang/Class", "primitive");
static KnownField domain_field = KNOWN_FIELD("java/lang/Class", "protectionDomain");
static KnownField data_field = KNOWN_FIELD("java/lang/Class", "classData");

/* A nested class's own row of InnerClasses has the flags that the source gave it. */
static AccessFlags declared_access(const Class *class)
{
    Attribute inner = class_file_attribute(&class->file, class->file.attributes, "InnerClasses");
    for (uint32_t at = 2; at + 8 <= inner.length; at += 8) {
        uint16_t index = read_u2(inner.bytes + at);
        if (constant_tag(&class->file, index) == TAG_CLASS &&
            constant_first(&class->file, index) == constant_first(&class->file, class->this_index))
            return access_with_implied(read_u2(inner.bytes + at + 6) & ACCESS_OF_NESTED_CLASSES,
                                       class->file.major_version);
    }
    return class->access;
}

AccessFlags class_modifiers(const Class *class)
{
    if (class_is_array(class))
        return (class_modifiers(class_component(class)) & ACCESS_VISIBILITY) | ACCESS_ABSTRACT | ACCESS_FINAL;
    if (class_is_primitive(class))
        return class->access;
    return declared_access(class) & (AccessFlags)~ACCESS_SUPER;
}

void mirror_create(Thread *thread, Class *class)
{
    if (!core.class)
        return;
    fields_lay_out_statics(class);
    Object *mirror = heap_new_immovable(class->group, core.class, class->mirror_size);
    OBJECT_FIELD(uint32_t, mirror, injected.mirror_class) = low_address(class);
    class->head.mirror = reference_encode(mirror);
    OBJECT_FIELD(uint16_t, mirror, known_offset(&modifiers_field)) = class_modifiers(class);
    OBJECT_FIELD(bool, mirror, known_offset(&primitive_field)) = class_is_primitive(class);
    heap_store(thread, mirror, known_offset(&loader_field), handle_get(loader_handle(class->loader)));
    mirror_update_module(thread, class);
    if (class_is_array(class)) {
        const Object *component = class_mirror(class_component(class));
        heap_store(thread, mirror, known_offset(&component_field), component);
        heap_store(thread, mirror, known_offset(&domain_field),
                   object_load(component, known_offset(&domain_field)));
    }
}

void mirror_update_module(Thread *thread, const Class *class)
{
    Handle module = { class->package->module->object };
    heap_store(thread, class_mirror(class), known_offset(&module_field), handle_get(module));
}

void mirror_set_definition(Thread *thread, const Class *class, const Definition *definition)
{
    if (definition->protection_domain.slot)
        heap_store(thread, class_mirror(class), known_offset(&domain_field),
                   handle_get(definition->protection_domain));
    if (definition->class_data.slot)
        heap_store(thread, class_mirror(class), known_offset(&data_field),
                   handle_get(definition->class_data));
}
