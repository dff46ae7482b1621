/* sanitizer.h: what differs in a build with AddressSanitizer; see cmake/Sanitize.cmake. */
#pragma once

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
constexpr bool IS_SANITIZED = true;
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
constexpr bool IS_SANITIZED = false;
#endif
