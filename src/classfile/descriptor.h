/* descriptor.h: reading field and method descriptors that the parser has found well formed. */
#pragma once

#include "classfile/kind.h"

#include <string.h>

/* Returns the position after the type that starts at `type`. */
static inline const char *descriptor_skip_type(const char *type)
{
    while (*type == '[')
        type++;
    return *type == 'L' ? (const char *)rawmemchr(type, ';') + 1 : type + 1;
}

/* For `for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip_type(type))`. */
static inline const char *descriptor_result(const char *descriptor)
{
    const char *type = descriptor + 1;
    while (*type != ')')
        type = descriptor_skip_type(type);
    return type + 1;
}

/* Not counting a receiver. */
static inline uint32_t descriptor_parameter_slots(const char *descriptor)
{
    uint32_t slots = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip_type(type))
        slots += kind_slots(kind_of_letter(*type));
    return slots;
}
