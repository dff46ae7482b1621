/* image.h: the JDK's lib/modules file, mapped and read in place. */
#pragma once

#include "base/arena.h"
#include "base/fingerprint.h"

typedef struct {
    const uint8_t *bytes; /* null if there is no such resource */
    size_t length;
} Resource;

/* Returns a complaint, or null. */
const char *image_open(const char *java_home);

/* `path` is "/module/package/Name.class". The bytes last as long as the process. */
Resource image_find(const char *path);

Resource image_mapping(void);
Fingerprint image_fingerprint(void);
const char *image_path(void);
bool image_contains(const uint8_t *bytes);

/* Loads one of the JDK's own libraries, such as "zip", and finds a function. It is fatal if that fails. */
typedef struct SharedLibrary SharedLibrary;
typedef void (*LibraryFunction)(void);
SharedLibrary *image_library(const char *library);
LibraryFunction image_library_function(const char *library, const char *name);

/* Null if this JDK has no such library. */
LibraryFunction image_library_function_if_any(const char *library, const char *name);
