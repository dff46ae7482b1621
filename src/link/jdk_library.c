#include "link/jdk_library.h"

#include "base/arena.h"

#include <dlfcn.h>

static const char *home;

void jdk_library_set_home(const char *java_home)
{
    home = java_home;
}

static SharedLibrary *open_library(const char *library, int binding)
{
    SCRATCH_ARENA(scratch);
    return dlopen(arena_format(&scratch, "%s/lib/lib%s.so", home, library), binding);
}

SharedLibrary *jdk_library(const char *library)
{
    static SharedLibrary *_Atomic libjava;
    bool is_libjava = strcmp(library, "java") == 0;
    if (is_libjava && libjava)
        return libjava;
    SharedLibrary *handle = open_library(library, RTLD_LAZY);
    if (!handle)
        FATAL("%s", dlerror());
    if (is_libjava)
        libjava = handle;
    return handle;
}

LibraryFunction jdk_library_function(const char *library, const char *name)
{
    LibraryFunction function = (LibraryFunction)dlsym(jdk_library(library), name);
    if (!function)
        FATAL("%s", dlerror());
    return function;
}

LibraryFunction jdk_library_function_if_any(const char *library, const char *name)
{
    SharedLibrary *handle = open_library(library, RTLD_NOW);
    return handle ? (LibraryFunction)dlsym(handle, name) : nullptr;
}
