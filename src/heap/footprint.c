#include "heap/footprint.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    size_t total;
    size_t files; /* the part that is mapped from files, which the kernel can drop */
} Residence;

static Residence read_residence(void)
{
    char text[128] = "";
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (Residence){};
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    char *rest = length > 0 ? strchrnul(text, ' ') : text;
    size_t total = strtoull(rest, &rest, 10) * PAGE_BYTES;
    return (Residence){ total, strtoull(rest, nullptr, 10) * PAGE_BYTES };
}

static double megabytes(size_t bytes)
{
    return (double)bytes / MEGABYTE;
}

const char *footprint_describe(Arena *arena)
{
    Residence residence = read_residence();
    const char *text = arena_format(arena, "%.1f MB resident:", megabytes(residence.total));
    size_t known = residence.files;
    for (MemoryAccount account = 0; account < MEMORY_ACCOUNT_COUNT; account++) {
        known += memory_in_use(account);
        text = arena_format(arena, "%s %s %.1f,", text, memory_account_title(account),
                            megabytes(memory_in_use(account)));
    }
    return arena_format(arena, "%s mapped files %.1f, stacks and native libraries %.1f", text,
                        megabytes(residence.files),
                        megabytes(residence.total > known ? residence.total - known : 0));
}
