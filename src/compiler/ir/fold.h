/* fold.h: what the files of rewrite rules share. */
#pragma once

#include "compiler/ir/builder.h"

static inline double floating_value(const Node *node)
{
    Slot slot = { .j = node->constant };
    return node->type == TYPE_FLOAT ? slot.f : slot.d;
}

static inline bool is_power_of_two(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

static inline bool has_constant_right(const Node *node, Operation op)
{
    return node->op == op && node_is_constant(node->inputs[1]);
}

/* Of an IR_TEST or an IR_SELECT. */
Node *fold_choice(Builder *builder, Node *node);
