#include "jit/leaf/digests.h"

#include "jit/processor.h"
#include "jit/routine_stubs.h"

#define STATE(Type, digest, class) \
    ELEMENTS(Type, LEAF_FIELD(Reference, digest, "sun/security/provider/" class, "state"))

static bool has_sha_instructions(void)
{
    return cpu_features_in_use() & FEATURE(SHA);
}

static void update_md5(Reference digest, const uint8_t *blocks, size_t count)
{
    md5_compress(STATE(uint32_t, digest, "MD5"), blocks, count);
}

static void update_sha1(Reference digest, const uint8_t *blocks, size_t count)
{
    (has_sha_instructions() ? sha1_compress_in_hardware : sha1_compress)(STATE(uint32_t, digest, "SHA"),
                                                                         blocks, count);
}

static void update_sha256(Reference digest, const uint8_t *blocks, size_t count)
{
    (has_sha_instructions() ? sha256_compress_in_hardware : sha256_compress)(STATE(uint32_t, digest, "SHA2"),
                                                                             blocks, count);
}

static void update_sha512(Reference digest, const uint8_t *blocks, size_t count)
{
    sha512_compress(STATE(uint64_t, digest, "SHA5"), blocks, count);
}

#define DIGESTS(X) X(md5, "MD5", 64) X(sha1, "SHA", 64) X(sha256, "SHA2", 64) X(sha512, "SHA5", 128)

#define X(name, class, block_size)                                                      \
    LEAF(, LeafResult, name##_block, Reference digest, Reference input, int32_t offset) \
    {                                                                                   \
        if (UNLIKELY(!has_range(input, offset, block_size)))                            \
            DECLINE(name##_block, digest, input, offset);                               \
        update_##name(digest, ELEMENTS(uint8_t, input) + offset, 1);                    \
        return 0;                                                                       \
    }                                                                                   \
    LEAF_ROUTINES(name##_routines, "sun/security/provider/" class, WIDE_FEATURES,       \
                  ROW("implCompress0", "([BI)V", name##_block));
DIGESTS(X)
#undef X

typedef struct {
    const NarrowMethod *method;
    void (*update)(Reference digest, const uint8_t *blocks, size_t count);
    int64_t block_size;
} Digest;

static const Digest digests[] = {
#define X(name, class, block_size) { &name##_block_method, update_##name, block_size },
    DIGESTS(X)
#undef X
};

/* `last` is the greatest offset at which a block may start. */
LEAF(, LeafResult, compress_blocks, Reference object, Reference input, int32_t offset, int32_t last)
{
    for (const Digest *digest = digests; digest != digests + COUNT_OF(digests); digest++) {
        if (!belongs_to(object, *digest->method))
            continue;
        int64_t count = offset > last ? 0 : ((int64_t)last - offset) / digest->block_size + 1;
        if (!has_range(input, offset, count * digest->block_size))
            break;
        digest->update(object, ELEMENTS(uint8_t, input) + offset, (size_t)count);
        return leaf_int(offset + count * digest->block_size);
    }
    DECLINE(compress_blocks, object, input, offset, last);
}

LEAF_ROUTINES(digest_routines, "sun/security/provider/DigestBase", WIDE_FEATURES,
              ROW("implCompressMultiBlock0", "([BII)I", compress_blocks));
