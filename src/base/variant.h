/*
 * variant.h: the two VMs are linked from the same objects, except that one takes the files named *_x86_64 and
 * jit/leaf, and the other those named *_portable. Code that both share asks here.
 */
#pragma once

/* It has no assembly, and generates code only through LLVM. */
extern const bool vm_is_portable;

/* Its folder in the JDK's lib, and so its launcher's option. */
static inline const char *vm_variant_name(void)
{
    return vm_is_portable ? "zero" : "server";
}
