/* jdk_library.h: the JDK's own native libraries, each by its short name, such as "zip". */
#pragma once

typedef struct SharedLibrary SharedLibrary;
typedef void (*LibraryFunction)(void);

/* Keeps the pointer. Call it before the others. */
void jdk_library_set_home(const char *java_home);

/* These load the library if need be. It is fatal if it, or the function, is missing. */
SharedLibrary *jdk_library(const char *library);
LibraryFunction jdk_library_function(const char *library, const char *name);

/* Null if this JDK has no such library. */
LibraryFunction jdk_library_function_if_any(const char *library, const char *name);
