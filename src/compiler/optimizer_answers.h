/* optimizer_answers.h: the types of the answers in optimizer_questions.def. */
#pragma once

#include "compiler/oracle.h"

/* In place of a parameter's position. */
constexpr uint32_t RESULT_POSITION = UINT32_MAX;

/* What Integer.valueOf or Long.valueOf works with. */
typedef struct {
    ObjectId cache; /* none until it has been made */
    uint32_t value_offset;
} BoxInfo;

constexpr int32_t LOWEST_CACHED_BOX = -128;
