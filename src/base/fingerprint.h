/* fingerprint.h: identity by content. The values are stored in files, so they never change. */
#pragma once

#include "base/check.h"

typedef uint64_t Fingerprint;

Fingerprint fingerprint_of(const void *bytes, size_t length);

/* Of the bytes that follow those which gave `so_far`. */
Fingerprint fingerprint_more(Fingerprint so_far, const void *bytes, size_t length);
Fingerprint fingerprint_text(Fingerprint so_far, const char *text);

/* Of the library or program that this code is linked into. Two builds of the same source agree. */
Fingerprint fingerprint_of_build(void);
