/*
 * answer_log.h: the oracle's mechanism. Each question is put to the VM once, and the log of its answers is
 * both the compilation's cache and all that a replay needs.
 */
#pragma once

#include "base/vector.h"
#include "compiler/optimizer_answers.h"

typedef struct {
    uint32_t value;
} Number;

typedef struct {
    const uint32_t *values;
    uint32_t count;
} Numbers;

typedef enum : uint32_t {
#define QUESTION(NAME, ...) ASK_##NAME,
#include "compiler/questions.def"
#undef QUESTION
    QUESTION_COUNT
} QuestionKind;

constexpr uint32_t QUESTION_ARGUMENTS = 3;

typedef struct {
    QuestionKind kind;
    uint32_t arguments[QUESTION_ARGUMENTS];
} Question;

typedef struct LoggedAnswer {
    Question question;
    struct LoggedAnswer *next; /* in the order of asking */
    struct LoggedAnswer *next_in_bucket;
    uint64_t answer[]; /* the struct that questions.def names */
} LoggedAnswer;

typedef void AnswerSource(Oracle *oracle, const Question *question, void *answer);

constexpr uint32_t SHORTCUT_IDS = 48;

struct Oracle {
    Arena *arena;
    AnswerSource *source; /* null in a replay */
    LoggedAnswer *first;
    LoggedAnswer *last;
    LoggedAnswer **buckets;
    uint32_t bucket_count;
    uint32_t count;
    volatile bool is_asking;              /* the source is giving the last answer */
    const LoggedAnswer *first_unrecorded; /* in a replay: what the recorded compilation never asked */

    /* By id: the answers that are asked for most. */
    const ClassInfo *classes[SHORTCUT_IDS];
    const MethodInfo *methods[SHORTCUT_IDS];
};

void oracle_start(Oracle *oracle, Arena *arena, AnswerSource *source);
const void *oracle_ask(Oracle *oracle, Question question);

/* ORACLE_ASK(oracle, ClassInfo, CLASS, class.index) */
#define ORACLE_ASK(oracle, Answer, NAME, ...) \
    ((const Answer *)oracle_ask(oracle, (Question){ ASK_##NAME, { __VA_ARGS__ } }))

/* Null if it has not been asked. */
LoggedAnswer *answer_log_find(const Oracle *oracle, Question question);

/* With a zeroed answer. */
LoggedAnswer *answer_log_add(Oracle *oracle, Question question);
