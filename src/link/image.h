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
