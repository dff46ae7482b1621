/* boot_path.h: where the boot loader's classes are: patches, the JDK's image, then the appended path. */
#pragma once

#include "link/image.h"
#include "object/class.h"

typedef struct {
    Resource resource;
    const char *source;
    bool is_from_image; /* otherwise the bytes are in the caller's arena */
} BootClassFile;

/* `module` is that of the class's package, and may be unnamed. */
BootClassFile boot_path_find(Arena *arena, const Module *module, const Symbol *class_name);

/* By -Xbootclasspath/a, or an agent. */
bool boot_path_is_extended(void);

/* No bytes unless it is a regular file that can be read. */
Resource boot_path_read_file(Arena *arena, const char *path);
