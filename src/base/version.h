/* version.h: which Reprise this is. The build defines REPRISE_VERSION, such as "0.1.0", for every file. */
#pragma once

/* Git's short name for it, or "unknown". It has a generated file to itself, since it changes so often. */
extern const char reprise_commit[];
