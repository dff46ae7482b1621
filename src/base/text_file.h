/* text_file.h: reading the text files that users write or pass on. */
#pragma once

#include "base/vector.h"

typedef struct {
    const char *text; /* terminated, and without any byte order mark */
    size_t size;
    const char *complaint; /* if it could not be read */
} TextFile;

/* Refuses one with a zero byte, as UTF-16 has. */
TextFile text_file_read(Arena *arena, const char *path, size_t size_limit);

typedef struct {
    char *text;
    uint32_t number;
} TextLine;

typedef VECTOR(TextLine) TextLines;

/* Trims each line, and leaves out those that are blank or start with '#'. Gives a complaint, or null. */
const char *text_split_lines(Arena *arena, const char *text, size_t size, TextLines *lines);
