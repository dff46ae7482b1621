/* footprint.h: the memory of the whole process. */
#pragma once

#include "base/arena.h"

/* One line that says where it went. */
const char *footprint_describe(Arena *arena);
