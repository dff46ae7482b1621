/* checks.c: which part of each answer compiled code depends on. */
#include "archive/stored_code.h"

#define CLASS ID_CLASS
#define METHOD ID_METHOD
#define OBJECT ID_OBJECT

static const QuestionShape shapes[] = {
    [ASK_CLASS] = { { CLASS }, { CLASS, CLASS }, false },
    [ASK_IS_INITIALIZED] = { { CLASS }, {}, false },
    [ASK_METHOD] = { { METHOD }, { CLASS }, false },
    [ASK_BYTECODE] = { { METHOD }, {}, false },
    [ASK_FIELD] = { { METHOD }, { CLASS, CLASS }, false },
    [ASK_CLASS_REFERENCE] = { { METHOD }, { CLASS }, false },
    [ASK_CONSTANT] = { { METHOD }, { OBJECT }, false },
    [ASK_CALL] = { { METHOD }, { METHOD, CLASS, OBJECT }, false },
    [ASK_IS_SUBTYPE] = { { CLASS, CLASS }, {}, false },
    [ASK_ARRAY_CLASS] = { { CLASS }, { CLASS }, false },
    [ASK_PRIMITIVE_ARRAY_CLASS] = { {}, { CLASS }, false },
    [ASK_SELECT] = { { CLASS, METHOD }, { METHOD }, false },
    [ASK_MIRROR] = { { CLASS }, { OBJECT }, false },
    [ASK_OBJECT] = { { OBJECT }, { CLASS, CLASS }, false },
    [ASK_MIRROR_CLASS_OFFSET] = {},
    [ASK_FIELD_VALUE] = { { METHOD, ID_NONE, OBJECT }, { OBJECT }, false },
    [ASK_METHOD_PROFILE] = { .is_hint = true },
    [ASK_BRANCH_PROFILE] = { .is_hint = true },
    [ASK_SWITCH_PROFILE] = { .is_hint = true },
    [ASK_TYPE_PROFILE] = { .is_hint = true },
    [ASK_TRAPS] = { .is_hint = true },
    [ASK_SOLE_TARGET] = { { CLASS, METHOD }, { METHOD }, false },
    [ASK_SOLE_CONCRETE_SUBTYPE] = { { CLASS }, { CLASS }, false },
    [ASK_DECLARED_CLASS] = { { METHOD }, { CLASS }, false },
    [ASK_ELEMENT_VALUE] = { { OBJECT }, { OBJECT }, false },
    [ASK_FIELD_AT] = { { CLASS }, { CLASS, CLASS }, false },
    [ASK_HANDLE_TARGET] = { { OBJECT }, { METHOD, CLASS, OBJECT }, false },
    [ASK_CALL_SITE_TARGET] = { { OBJECT }, { OBJECT }, false },
    [ASK_BOX] = { { CLASS }, { OBJECT }, false },
    [ASK_REFERENT_OFFSET] = {},
    [ASK_IS_PLAINLY_CLONEABLE] = { { CLASS }, {}, false },
    [ASK_REPORTS_THROWS] = {},
};

#define QUESTION(NAME, name, Answer, ...) static_assert(sizeof(Answer) <= ANSWER_WORDS * sizeof(uint64_t));
#include "compiler/questions.def"
#undef QUESTION

static_assert(QUESTION_COUNT == 32, "a new question needs a shape, and a case in gist_of_answer");

Fingerprint stored_code_key(Fingerprint method_key, uint32_t version)
{
    return fingerprint_more(method_key, &version, sizeof version);
}

const QuestionShape *question_shape(QuestionKind kind)
{
    return &shapes[kind];
}

#define HASH(seed, ...) \
    fingerprint_more(seed, (const uint32_t[]){ __VA_ARGS__ }, sizeof((const uint32_t[]){ __VA_ARGS__ }))

/* A hidden class's number differs from run to run. */
static Gist gist_of_class(const ClassInfo *class)
{
    const char *number = strstr(class->name, "+0x");
    Fingerprint name =
        fingerprint_of(class->name, number ? (size_t)(number - class->name) : strlen(class->name));
    return (Gist){ { class->super.index, class->component.index },
                   HASH(name, class->instance_size, class->depth, class->access, class->shape,
                        class->element_kind, class->is_secondary, class->is_exact, class->has_finalizer),
                   true };
}

static Gist gist_of_method(const MethodInfo *method)
{
    Fingerprint names = fingerprint_text(fingerprint_text(0, method->name), method->descriptor);
    return (Gist){ { method->holder.index },
                   HASH(names, method->code_length, method->access, method->annotations, method->intrinsic,
                        method->command),
                   true };
}

static Gist gist_of_bytecode(const Bytecode *code)
{
    Fingerprint hash = fingerprint_of(code->bytes, code->length);
    hash = fingerprint_more(hash, code->handlers, code->handler_count * sizeof(ExceptionHandler));
    return (Gist){ {}, HASH(hash, code->max_locals, code->max_stack), code->bytes };
}

static Gist gist_of_field(const FieldInfo *field)
{
    uint64_t traits = (uint64_t)field->is_static | field->is_volatile << 1 | field->is_final << 2 |
                      field->is_constant << 3 | field->is_stable << 4 | field->is_weak << 5;
    return (Gist){ { field->holder.index, field->type.index },
                   ((uint64_t)field->offset << 4 | field->kind) << 6 | traits,
                   field->is_resolved };
}

static Gist gist_of_constant(const Constant *constant)
{
    if (constant->kind == KIND_REFERENCE)
        return (Gist){ { (uint32_t)constant->bits }, constant->bits != 0, true };
    return (Gist){ {},
                   fingerprint_more(constant->kind, &constant->bits, sizeof constant->bits),
                   constant->kind != KIND_VOID };
}

static Gist gist_of_call(const CallInfo *call)
{
    return (Gist){ { call->method.index, call->named_class.index, call->appendix.index },
                   ((uint64_t)call->dispatch_index << 4 | call->dispatch) << 1 | (call->appendix.index != 0),
                   call->dispatch != DISPATCH_UNRESOLVED };
}

static Gist gist_of_object(const ObjectInfo *object)
{
    return (Gist){ { object->class.index, object->mirrored.index }, (uint32_t)object->array_length, true };
}

Gist gist_of_answer(QuestionKind kind, const void *answer)
{
    uint32_t number = *(const uint32_t *)answer;
    Gist gist = {};
    switch (kind) {
    case ASK_CLASS:
        return gist_of_class(answer);
    case ASK_METHOD:
        return gist_of_method(answer);
    case ASK_BYTECODE:
        return gist_of_bytecode(answer);
    case ASK_FIELD:
    case ASK_FIELD_AT:
        return gist_of_field(answer);
    case ASK_CONSTANT:
    case ASK_FIELD_VALUE:
        return gist_of_constant(answer);
    case ASK_ELEMENT_VALUE:
        gist = gist_of_constant(answer);
        gist.is_known &= ((const Constant *)answer)->bits != 0;
        return gist;
    case ASK_CALL:
    case ASK_HANDLE_TARGET:
        return gist_of_call(answer);
    case ASK_OBJECT:
        return gist_of_object(answer);
    case ASK_BOX:
        return (Gist){ { number }, ((const BoxInfo *)answer)->value_offset, true };
    case ASK_IS_SUBTYPE:
    case ASK_MIRROR_CLASS_OFFSET:
    case ASK_REFERENT_OFFSET:
    case ASK_REPORTS_THROWS:
        return (Gist){ {}, number, true };
    default:
        return (Gist){ { shapes[kind].ids[0] ? number : 0 }, 0, number && !shapes[kind].is_hint };
    }
}

void check_write(ByteWriter *writer, const Question *question, const Gist *gist)
{
    writer_number(writer, question->kind);
    for (uint32_t i = 0; i < QUESTION_ARGUMENTS; i++)
        writer_number(writer, question->arguments[i]);
    for (uint32_t i = 0; i < CHECK_IDS && shapes[question->kind].ids[i]; i++)
        writer_number(writer, gist->ids[i]);
    writer_number(writer, gist->rest);
}

void check_read(ByteReader *reader, Question *question, Gist *gist)
{
    *gist = (Gist){ .is_known = true };
    question->kind = (QuestionKind)reader_number(reader);
    for (uint32_t i = 0; i < QUESTION_ARGUMENTS; i++)
        question->arguments[i] = (uint32_t)reader_number(reader);
    for (uint32_t i = 0; i < CHECK_IDS && shapes[question->kind].ids[i]; i++)
        gist->ids[i] = (uint32_t)reader_number(reader);
    gist->rest = reader_number(reader);
}
