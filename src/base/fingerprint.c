#include "base/fingerprint.h"

#include <link.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Fingerprint fingerprint_of(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length);
}

Fingerprint fingerprint_more(Fingerprint so_far, const void *bytes, size_t length)
{
    Fingerprint parts[] = { so_far, fingerprint_of(bytes, length) };
    return XXH3_64bits(parts, sizeof parts);
}

Fingerprint fingerprint_text(Fingerprint so_far, const char *text)
{
    return fingerprint_more(so_far, text, strlen(text));
}

/* The linker defines it, and puts the build's id in a note. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

Fingerprint fingerprint_of_build(void)
{
    const uint8_t *start = (const uint8_t *)&own_header;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(start + own_header.e_phoff);
    Fingerprint notes = 0;
    for (uint32_t i = 0; i < own_header.e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE)
            notes = fingerprint_more(notes, start + segments[i].p_offset, segments[i].p_filesz);
    }
    return notes;
}
