#include "compiler/answer_log.h"

constexpr uint32_t FIRST_BUCKET_COUNT = 64;

static const uint16_t answer_sizes[QUESTION_COUNT] = {
#define QUESTION(NAME, name, Answer, ...) sizeof(Answer),
#include "compiler/questions.def"
#undef QUESTION
};

void oracle_start(Oracle *oracle, Arena *arena, AnswerSource *source)
{
    *oracle = (Oracle){ .arena = arena, .source = source, .bucket_count = FIRST_BUCKET_COUNT };
    oracle->buckets = ARENA_ARRAY(arena, LoggedAnswer *, FIRST_BUCKET_COUNT);
}

static LoggedAnswer **bucket_of(const Oracle *oracle, Question question)
{
    uint32_t mixed = question.kind + question.arguments[0] * 61 + question.arguments[1] * 4099 +
                     question.arguments[2] * 262147;
    return &oracle->buckets[(uint64_t)(mixed * 0x9e3779b1U) * oracle->bucket_count >> 32];
}

static void index_answer(Oracle *oracle, LoggedAnswer *entry)
{
    LoggedAnswer **bucket = bucket_of(oracle, entry->question);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

LoggedAnswer *answer_log_find(const Oracle *oracle, Question question)
{
    LoggedAnswer *entry = *bucket_of(oracle, question);
    while (entry && memcmp(&entry->question, &question, sizeof question) != 0)
        entry = entry->next_in_bucket;
    return entry;
}

LoggedAnswer *answer_log_add(Oracle *oracle, Question question)
{
    if (++oracle->count > oracle->bucket_count) {
        oracle->bucket_count *= 4;
        oracle->buckets = ARENA_ARRAY(oracle->arena, LoggedAnswer *, oracle->bucket_count);
        for (LoggedAnswer *old = oracle->first; old; old = old->next)
            index_answer(oracle, old);
    }
    LoggedAnswer *entry = arena_allocate(oracle->arena, sizeof *entry + answer_sizes[question.kind]);
    entry->question = question;
    index_answer(oracle, entry);
    *(oracle->last ? &oracle->last->next : &oracle->first) = entry;
    oracle->last = entry;
    return entry;
}

const void *oracle_ask(Oracle *oracle, Question question)
{
    LoggedAnswer *entry = answer_log_find(oracle, question);
    if (entry)
        return entry->answer;
    oracle->is_asking = true;
    entry = answer_log_add(oracle, question);
    if (oracle->source)
        oracle->source(oracle, &entry->question, entry->answer);
    else if (!oracle->first_unrecorded)
        oracle->first_unrecorded = entry;
    oracle->is_asking = false;
    return entry->answer;
}
