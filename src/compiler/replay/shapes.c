#include "compiler/replay/shapes.h"

static const char *const kind_names[] = {
#define X(name, keyword, letter, size) keyword,
    KINDS(X)
#undef X
        nullptr
};

static const char *const intrinsic_names[] = { "NONE",
#define INTRINSIC(name, class, method, descriptor) #name,
#include "compiler/intrinsics.def"
#undef INTRINSIC
                                               nullptr };

static const char *const dispatch_names[] = { "unresolved", "static",    "direct",
                                              "virtual",    "interface", nullptr };
static const char *const command_names[] = { "none", "inline", "dontinline", "blackhole", nullptr };
static const char *const outcome_names[] = { "unfinished", "compiled", "declined", "crashed", nullptr };

/* These describe a member of the type that is called Subject where they are used. */
#define FIELD_OF(member) (((Subject *)nullptr)->member)
#define PLACE(member) .name = #member, .offset = offsetof(Subject, member)
#define VALUE(member)                                 \
    { PLACE(member), .size = sizeof FIELD_OF(member), \
      .form = _Generic(FIELD_OF(member),              \
          bool: FORM_FLAG,                            \
          int32_t: FORM_SIGNED,                       \
          int64_t: FORM_SIGNED,                       \
          uint64_t: FORM_HASH,                        \
          default: FORM_UNSIGNED) }
#define TEXT(member) { PLACE(member), .size = sizeof(char *), .form = FORM_TEXT }
#define NAMED(member, table) \
    { PLACE(member), .size = sizeof FIELD_OF(member), .names = (table), .form = FORM_NAMED }
#define SET(member, table) \
    { PLACE(member), .size = sizeof FIELD_OF(member), .names = (table), .form = FORM_SET }
#define ARRAY(member, count)                      \
    { PLACE(member),                              \
      .size = sizeof *FIELD_OF(member),           \
      .count_offset = offsetof(Subject, count),   \
      .count_size = sizeof FIELD_OF(count),       \
      .unit = alignof(typeof(*FIELD_OF(member))), \
      .form = sizeof *FIELD_OF(member) == 1 ? FORM_BYTES : FORM_NUMBERS }

#define RETURN_SHAPE(name, Type, ...)                           \
    do {                                                        \
        typedef Type Subject;                                   \
        static const Member members[] = { __VA_ARGS__ };        \
        return (LineShape){ name, members, COUNT_OF(members) }; \
    } while (0)

LineShape shape_of_answer(QuestionKind kind)
{
#define QUESTION(NAME, name, Answer, ...) \
    if (kind == ASK_##NAME)               \
        RETURN_SHAPE(#name, Answer, __VA_ARGS__);
#include "compiler/questions.def"
#undef QUESTION
    FATAL("there is no question %u", kind);
}

LineShape shape_of_request(void)
{
    RETURN_SHAPE("request", CompileRequest, VALUE(method), VALUE(entry_bci), VALUE(level),
                 SET(cpu_features, cpu_feature_names), SET(disabled_passes, optimizer_pass_names),
                 VALUE(memory_limit), VALUE(verify), VALUE(avoids_inlining), VALUE(is_sabotaged),
                 NAMED(injected_fault, injected_fault_names), NAMED(llvm_target, llvm_target_names),
                 VALUE(wants_call_free_loops));
}

LineShape shape_of_result(void)
{
    RETURN_SHAPE("result", ReplayResult, TEXT(vm), VALUE(id), NAMED(outcome, outcome_names), TEXT(failure));
}

LineShape shape_of_digest(void)
{
#define X(name, ...) VALUE(name),
    RETURN_SHAPE("code", CodeDigest, VALUE(size), VALUE(frame_size), VALUE(hash),
                 DIGESTED_TABLES(X) VALUE(block_count), ARRAY(blocks, block_count));
#undef X
}

const char *replay_escape(Arena *arena, const char *text)
{
    char *escaped = arena_allocate_uninitialized(arena, strlen(text) * 4 + 1);
    char *next = escaped;
    for (const uint8_t *byte = (const uint8_t *)text; *byte; byte++) {
        if (*byte == ' ')
            next = stpcpy(next, "\\_");
        else if (*byte < ' ' || *byte > '~' || *byte == '\\')
            next += sprintf(next, "\\x%02x", *byte);
        else
            *next++ = (char)*byte;
    }
    *next = '\0';
    return escaped;
}
