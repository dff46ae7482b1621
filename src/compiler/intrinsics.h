/* intrinsics.h: the methods that a compiler may replace with its own code. */
#pragma once

#include <stdint.h>

/* INTRINSIC(name, class, method, descriptor). A null descriptor matches every one. */
typedef enum : uint16_t {
    INTRINSIC_NONE,
#define INTRINSIC(name, class, method, descriptor) INTRINSIC_##name,
#include "compiler/intrinsics.def"
#undef INTRINSIC
    INTRINSIC_COUNT
} Intrinsic;
