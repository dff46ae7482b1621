/* support.h: small things that most builtins need. */
#pragma once

#include "heap/heap.h"
#include "heap/java_string.h"
#include "jdk/natives.h"
#include "link/loader.h"

/* The offset of a field of a loaded JDK class, looked up once. No safepoint. */
#define FIELD_OFFSET(class, name)                                 \
    ({                                                            \
        static KnownField known_field = KNOWN_FIELD(class, name); \
        known_offset(&known_field);                               \
    })

static inline Class *argument_class(Arguments arguments, int32_t slot)
{
    return mirror_class(argument_object(arguments, slot));
}

static inline Slot result_class(const Class *class)
{
    return result_object(class ? class_mirror(class) : nullptr);
}

/* Throws NullPointerException for null. */
static inline bool require_object(Thread *thread, const Object *object)
{
    if (!object)
        throw_new(thread, EXCEPTION_NULL_POINTER, nullptr);
    return object;
}

/* Bodies for builtins whose answer never varies. Zero is also false, null and void. */
Slot builtin_zero(Thread *thread, Arguments arguments);
Slot builtin_true(Thread *thread, Arguments arguments);

/* Each of these returns null, with an exception, if it fails. The constructor is not run. */
Handle new_known_instance(Thread *thread, KnownClass *known);
Handle new_object_array(Thread *thread, Class *component, int32_t length);
Object *new_string_array(Thread *thread, const char *const *texts, uint32_t count);
Object *new_class_array(Thread *thread, Class *const *classes, uint32_t count);

/* These two also give null, with no exception, for an absent attribute and for constant 0. */
Object *attribute_bytes(Thread *thread, const Class *class, uint32_t attributes, const char *name);
Object *constant_string(Thread *thread, const Class *class, uint16_t utf8_index);

/* Absent for arrays, primitive types and members that the VM made. */
Attribute find_attribute(const Class *class, uint32_t attributes, const char *name);

/* The constant that an attribute such as Signature consists of, or 0. */
uint16_t attribute_constant(const Class *class, uint32_t attributes, const char *name);

/* An attribute that is a count and then rows of two-byte columns. Rows that it is too short for are
 * left out. */
typedef struct {
    const uint8_t *rows;
    uint32_t count;
    uint32_t columns;
} AttributeTable;

AttributeTable attribute_table(Attribute attribute, uint32_t columns);

static inline uint16_t table_cell(AttributeTable table, uint32_t row, uint32_t column)
{
    return read_u2(table.rows + ((size_t)row * table.columns + column) * 2);
}

/* `value` is evaluated before the call, so it may be the result of an allocation. */
void store_field(Thread *thread, Handle object, uint32_t offset, const Object *value);
void store_element(Thread *thread, Handle array, int32_t index, const Object *value);
