/* digests.h: the compression functions of the message digests, over `count` consecutive blocks. */
#pragma once

#include "jit/leaf/leaf.h"

void md5_compress(uint32_t *state, const uint8_t *blocks, size_t count);
void sha1_compress(uint32_t *state, const uint8_t *blocks, size_t count);
void sha256_compress(uint32_t *state, const uint8_t *blocks, size_t count);
void sha512_compress(uint64_t *state, const uint8_t *blocks, size_t count);

/* These two need CPU_SHA. */
void sha1_compress_in_hardware(uint32_t *state, const uint8_t *blocks, size_t count);
void sha256_compress_in_hardware(uint32_t *state, const uint8_t *blocks, size_t count);
