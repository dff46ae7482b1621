/*
 * white_box.h: the JDK test library's WhiteBox. Each file here ends with the methods that it binds. Any other
 * is left unbound, and so throws UnsatisfiedLinkError with its name.
 */
#pragma once

#include "jdk/support.h"

#define WHITE_BOX "jdk/test/whitebox/WhiteBox"

/* Null with an exception. */
static inline const char *argument_text(Thread *thread, Arena *arena, Arguments arguments, int32_t slot)
{
    const Object *string = argument_object(arguments, slot);
    return require_object(thread, string) ? string_to_text(arena, string) : nullptr;
}
