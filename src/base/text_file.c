#include "base/text_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>

static TextFile read_stream(Arena *arena, FILE *stream, size_t size_limit)
{
    size_t capacity = 16 * KILOBYTE;
    size_t size = 0;
    char *text = arena_allocate_uninitialized(arena, capacity + 1);
    while ((size += fread(text + size, 1, capacity - size, stream)) == capacity && size <= size_limit) {
        capacity *= 2;
        text = memcpy(arena_allocate_uninitialized(arena, capacity + 1), text, size);
    }
    if (ferror(stream))
        return (TextFile){ .complaint = strerror(errno) };
    if (size > size_limit)
        return (TextFile){ .complaint =
                               arena_format(arena, "it is larger than %zu MB", size_limit / MEGABYTE) };
    text[size] = '\0';
    if (strlen(text) != size)
        return (TextFile){ .complaint = "there is a zero byte, so this is not UTF-8 text" };
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (TextFile){ text + mark, size - mark, nullptr };
}

TextFile text_file_read(Arena *arena, const char *path, size_t size_limit)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return (TextFile){ .complaint = strerror(errno) };
    TextFile file = read_stream(arena, stream, size_limit);
    fclose(stream);
    return file;
}

const char *text_split_lines(Arena *arena, const char *text, size_t size, TextLines *lines)
{
    *lines = (TextLines){};
    const char *end = text + size;
    for (uint32_t number = 1; text < end; number++) {
        const char *stop = text + strcspn(text, "\r\n");
        if (stop < end && !*stop)
            return arena_format(arena, "line %u: there is a zero byte, so this is not UTF-8 text", number);
        const char *next = stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1);
        while (text < stop && isspace((unsigned char)*text))
            text++;
        while (text < stop && isspace((unsigned char)stop[-1]))
            stop--;
        if (text < stop && *text != '#')
            VECTOR_PUSH(arena, lines, { arena_copy_text(arena, text, (size_t)(stop - text)), number });
        text = next;
    }
    return nullptr;
}
