#include "classfile/handler_index.h"

constexpr uint32_t FINEST_SHIFT = 6;
constexpr uint32_t WHOLE_METHOD_SHIFT = 16;

/* A short table gets one stretch. So, at last, does one whose rows all cover everything. */
static uint32_t choose_shift(const Bytecode *code)
{
    constexpr uint32_t SHORT_TABLE = 8;
    constexpr uint64_t ENTRY_LIMIT = 1 << 20;
    if (code->handler_count <= SHORT_TABLE)
        return WHOLE_METHOD_SHIFT;
    uint64_t covered = 0;
    for (uint32_t i = 0; i < code->handler_count; i++)
        covered += code->handlers[i].end - code->handlers[i].start;
    uint32_t shift = FINEST_SHIFT;
    while (shift < WHOLE_METHOD_SHIFT && covered >> shift > ENTRY_LIMIT)
        shift++;
    return shift;
}

HandlerIndex handler_index_create(Arena *arena, const Bytecode *code)
{
    uint32_t shift = choose_shift(code);
    uint32_t count = (code->length >> shift) + 1;
    uint32_t *starts = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        for (uint32_t stretch = row->start >> shift; stretch << shift < row->end; stretch++)
            starts[stretch]++;
    }

    /* Each is first the end of its list, and moves back as the list is filled. */
    for (uint32_t stretch = 1; stretch <= count; stretch++)
        starts[stretch] += starts[stretch - 1];
    uint16_t *rows = arena_allocate_uninitialized(arena, starts[count] * sizeof *rows);
    for (uint32_t i = code->handler_count; i-- > 0;) {
        const ExceptionHandler *row = &code->handlers[i];
        for (uint32_t stretch = row->start >> shift; stretch << shift < row->end; stretch++)
            rows[--starts[stretch]] = (uint16_t)i;
    }
    return (HandlerIndex){ starts, rows, shift };
}
