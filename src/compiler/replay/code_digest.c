/* code_digest.c: enough about compiled code to tell whether other code is the same, and where it is not. */
#include "base/fingerprint.h"
#include "compiler/replay/replay.h"

CodeDigest code_digest(Arena *arena, const CompiledCode *code)
{
    CodeDigest digest = { .hash =
                              fingerprint_more(code->instruction_size, code->bytes.items, code->bytes.count),
                          .block_count = (code->bytes.count + DIGESTED_BLOCK - 1) / DIGESTED_BLOCK,
                          .size = code->bytes.count,
                          .frame_size = code->frame_size };
    uint8_t *blocks = ARENA_ARRAY(arena, uint8_t, digest.block_count);
    for (uint32_t offset = 0; offset < digest.size; offset += DIGESTED_BLOCK) {
        uint32_t size = digest.size - offset < DIGESTED_BLOCK ? digest.size - offset : DIGESTED_BLOCK;
        blocks[offset / DIGESTED_BLOCK] = (uint8_t)fingerprint_of(code->bytes.items + offset, size);
    }
    digest.blocks = blocks;

    /* Field by field, since padding is arbitrary. */
#define X(name, ...)                                                        \
    VECTOR_FOR_EACH (row, &code->name) {                                    \
        const int64_t fields[] = { __VA_ARGS__ };                           \
        digest.name = fingerprint_more(digest.name, fields, sizeof fields); \
    }
    DIGESTED_TABLES(X)
#undef X
    return digest;
}

const char *code_digest_difference(Arena *arena, const CodeDigest *recorded, const CodeDigest *replayed)
{
    if (recorded->hash != replayed->hash || recorded->size != replayed->size) {
        uint32_t block = 0;
        while (block + 1 < recorded->block_count && block + 1 < replayed->block_count &&
               recorded->blocks[block] == replayed->blocks[block])
            block++;
        return arena_format(arena, "the machine code differs from offset 0x%x on (%u bytes recorded, %u now)",
                            block * DIGESTED_BLOCK, recorded->size, replayed->size);
    }
    if (recorded->frame_size != replayed->frame_size)
        return "the frame's size differs";
#define X(name, ...)                      \
    if (recorded->name != replayed->name) \
        return "the machine code is the same, but its " #name " differ";
    DIGESTED_TABLES(X)
#undef X
    return nullptr;
}
