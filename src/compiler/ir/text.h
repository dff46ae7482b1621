/*
 * text.h: the words that the printer and the parser share. The text of a graph looks like this:
 *
 *     b1 <- b0 b2 probability=0.9
 *       v4 = phi int int:0 v7
 *       v7 = add int v4 int:1
 *       guard below v4 v3 reason=range_check state(1@5 v4 _ | v2)
 *       jump -> b2
 *
 * A constant is written in place, as its type and bits. A state is its method and bci, its locals, and after
 * the bar its operands; its caller's follows it.
 */
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
    const char *text;
    uint32_t value;
} Word;

/* Each table ends with a null text. */
extern const Word type_words[];
extern const Word relation_words[];
extern const Word kind_words[];
extern const Word reason_words[];
extern const Word flag_words[];
