/* handler_index.h: finds the exception handlers around an instruction without reading the whole table. */
#pragma once

#include "base/arena.h"
#include "classfile/bytecode.h"

/* The code is cut into stretches of one size. Each lists the rows that overlap it, in the table's order. */
typedef struct {
    const uint32_t *starts; /* of each stretch's list in `rows`, and then the end of the last */
    const uint16_t *rows;
    uint32_t shift; /* from a bci to its stretch */
} HandlerIndex;

HandlerIndex handler_index_create(Arena *arena, const Bytecode *code);

static inline bool handler_covers(const ExceptionHandler *handler, uint32_t bci)
{
    return bci >= handler->start && bci < handler->end;
}

/* `row` points at the number of each row that may cover `bci`. */
#define HANDLERS_NEAR(row, index, bci)                                                   \
    for (const uint16_t *row = (index)->rows + (index)->starts[(bci) >> (index)->shift]; \
         row != (index)->rows + (index)->starts[((bci) >> (index)->shift) + 1]; row++)
