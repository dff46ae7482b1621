/* absent_exports.c: JVM_* functions that the JDK's libraries need in order to load. A call fails by name. */
#include "base/check.h"

#include <jni.h>

#define ABSENT(name, reason)                              \
    JNIEXPORT __attribute__((weak, cold)) void name(void) \
    {                                                     \
        FATAL("%s %s", #name, reason);                    \
    }

#define UNBUILT(name) ABSENT(name, "is not implemented")
#define SUPERSEDED(name) ABSENT(name, "was called, though a builtin should have taken its place")
#include "jdk/absent_exports.def"
