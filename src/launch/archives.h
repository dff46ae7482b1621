/* archives.h: what the options ask of archives: which to start from, and which to make. */
#pragma once

#include "base/arena.h"

/* Before the first class is loaded. Exits if the options only ask for an archive to be made. Returns a
 * complaint, or null. */
const char *archives_start(void);

/* Whether these options leave the archived boot layer as the library would make it. */
bool archives_modules_apply(void);
