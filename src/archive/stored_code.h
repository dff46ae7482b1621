/*
 * stored_code.h: optimized code in the archive. A method has a record for each version that training made.
 *
 * A record is four StoredRuns: recipes for the classes that only the profile names, the checks, the
 * method's own profile, and the code with its tables. A check is a question that the compiler asked, and the
 * part of the answer that it can have relied on. So the code is right wherever all its checks pass.
 */
#pragma once

#include "base/bytes.h"
#include "base/fingerprint.h"
#include "compiler/answer_log.h"
#include "compiler/compiled_code.h"

constexpr uint32_t STORED_VERSION_LIMIT = 4;

/* Each starts at a multiple of eight. */
typedef struct {
    uint32_t length;
    uint8_t bytes[];
} StoredRun;

/* Version 0 is the oldest. */
Fingerprint stored_code_key(Fingerprint method_key, uint32_t version);

typedef enum : uint8_t {
    ID_NONE, /* a plain number */
    ID_CLASS,
    ID_METHOD,
    ID_OBJECT,
    ID_SORT_COUNT
} IdSort;

constexpr uint32_t CHECK_IDS = 3;
constexpr uint32_t ANSWER_WORDS = 8; /* the most that any answer takes */

typedef struct {
    IdSort arguments[QUESTION_ARGUMENTS];
    IdSort ids[CHECK_IDS]; /* in the answer */
    bool is_hint;
} QuestionShape;

const QuestionShape *question_shape(QuestionKind kind);

typedef struct {
    uint32_t ids[CHECK_IDS]; /* where the stored one is 0, any will do */
    Fingerprint rest;
    bool is_known; /* if not, code makes do without it, so there is nothing to check */
} Gist;

Gist gist_of_answer(QuestionKind kind, const void *answer);

void check_write(ByteWriter *writer, const Question *question, const Gist *gist);
void check_read(ByteReader *reader, Question *question, Gist *gist);

void stored_code_write(ByteWriter *writer, const CompiledCode *code);
CompiledCode stored_code_read(Arena *arena, Bytes bytes);
