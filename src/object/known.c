#include "object/known.h"

static Class *loaded_boot_class(const char *name)
{
    return FROM_LOW_ADDRESS(Class, symbol_map_get(&boot_loader->classes, symbol_of(name)));
}

Class *known_class_if_loaded(KnownClass *known)
{
    if (!known->class)
        known->class = loaded_boot_class(known->name);
    return known->class;
}

uint32_t known_offset_slowly(KnownField *known)
{
    const Symbol *name = symbol_of(known->name);
    for (const Class *class = loaded_boot_class(known->holder); class; class = class->super) {
        const Field *field = class_declared_field(class, name, nullptr);
        if (field) {
            known->offset = field->offset;
            return field->offset;
        }
    }
    FATAL("the VM needs the field %s.%s, which is missing or not loaded", known->holder, known->name);
}
