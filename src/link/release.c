#include "link/release.h"

#include "base/text_file.h"

#include <stdlib.h>

constexpr long SUPPORTED_FEATURE_VERSION = 25;

static char version[32] = "unknown";
static Fingerprint fingerprint;

static const char *complain(const char *java_home, const char *cause)
{
    static Arena arena = { .account = MEMORY_OTHER };
    return arena_format(&arena, "Reprise runs only under JDK %ld, but %s/release %s",
                        SUPPORTED_FEATURE_VERSION, java_home, cause);
}

const char *release_read(const char *java_home)
{
    static const char key[] = "JAVA_VERSION=\"";
    SCRATCH_ARENA(scratch);
    TextFile file = text_file_read(&scratch, arena_format(&scratch, "%s/release", java_home), MEGABYTE);
    if (file.complaint)
        return complain(java_home, arena_format(&scratch, "cannot be read: %s", file.complaint));
    const char *line = strstr(file.text, key);
    if (!line)
        return complain(java_home, "gives no JAVA_VERSION");
    const char *value = line + strlen(key);
    size_t length = strspn(value, "0123456789._");
    *stpncpy(version, value, length < sizeof version ? length : sizeof version - 1) = '\0';
    if (strtol(version, nullptr, 10) != SUPPORTED_FEATURE_VERSION)
        return complain(java_home, arena_format(&scratch, "is that of JDK %s", version));
    fingerprint = fingerprint_of(file.text, file.size);
    return nullptr;
}

const char *release_version(void)
{
    return version;
}

Fingerprint release_fingerprint(void)
{
    return fingerprint;
}
