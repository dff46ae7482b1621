#include "link/verification.h"

#include "archive/archive.h"
#include "base/flags.h"
#include "base/number_map.h"
#include "classfile/verify/verifier.h"
#include "link/loader.h"
#include "link/resolve.h"

/* Stack maps are optional in this version, and absent before it. */
constexpr uint16_t FIRST_STACK_MAP_VERSION = 50;

/* A VerifierLog has, for each question, this number, the reply, and the constant or the names asked about.
 * Training profiles store it, so the numbers stay. */
typedef enum : uint8_t {
    LOGGED_IS_INTERFACE,
    LOGGED_IS_SUBCLASS,
    LOGGED_INHERITS_PROTECTED,
} LoggedQuestion;

typedef struct {
    ClassQuestions questions;
    Thread *thread;
    Class *class;
    ByteWriter log; /* has no arena unless one is being kept */
    NumberMap logged;
} Subject;

static Reply note_reply(Subject *subject, LoggedQuestion question, Reply reply, uint16_t constant, Utf8 name,
                        Utf8 super)
{
    ByteWriter *log = &subject->log;
    uint32_t start = log->bytes.count;
    if (!log->arena)
        return reply;
    writer_number(log, question);
    writer_number(log, reply);
    writer_number(log, constant);
    writer_run(log, (Bytes){ (const uint8_t *)name.text, name.length });
    writer_run(log, (Bytes){ (const uint8_t *)super.text, super.length });
    Fingerprint entry = fingerprint_of(log->bytes.items + start, log->bytes.count - start);
    if (number_map_get(&subject->logged, entry))
        log->bytes.count = start;
    number_map_put(log->arena, &subject->logged, entry, true);
    return reply;
}

static const Class *load(const Subject *subject, Utf8 name)
{
    const Class *class = subject->class;
    const Symbol *symbol = symbol_intern(name);
    if (symbol == class_constant_name(class, class->this_index))
        return class_current(class);
    return loader_load(subject->thread, class->loader, symbol);
}

static Reply is_interface(ClassQuestions *self, Utf8 name)
{
    const Class *class = load((Subject *)self, name);
    if (!class)
        return REPLY_FAILED;
    return note_reply((Subject *)self, LOGGED_IS_INTERFACE, class_is_interface(class) ? REPLY_YES : REPLY_NO,
                      0, name, (Utf8){});
}

static Reply is_subclass(ClassQuestions *self, Utf8 name, Utf8 super_name)
{
    const Class *super = load((Subject *)self, super_name);
    const Class *class = super ? load((Subject *)self, name) : nullptr;
    if (!class)
        return REPLY_FAILED;
    return note_reply((Subject *)self, LOGGED_IS_SUBCLASS,
                      class_is_subtype(class, super) ? REPLY_YES : REPLY_NO, 0, name, super_name);
}

static bool has_direct_supertype(ClassQuestions *self, Utf8 name)
{
    const Class *class = ((Subject *)self)->class;
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (utf8_is(name, class->interfaces[i]->name->text))
            return true;
    }
    return class->super && utf8_is(name, class->super->name->text);
}

static bool declares_field(ClassQuestions *self, uint16_t constant)
{
    const Class *class = ((Subject *)self)->class;
    NameAndType member = constant_name_and_type(class, constant);
    return class_declared_field(class, member.name, member.descriptor) != nullptr;
}

static bool is_protected_in_superclass(const Class *class, uint16_t constant)
{
    const ClassFile *file = &class->file;
    Utf8 name = constant_utf8(file, constant_first(file, constant_first(file, constant)));
    const Class *named = class->super;
    while (named && (named->name->length != name.length || !utf8_is(name, named->name->text)))
        named = named->super;
    if (!named)
        return false;
    NameAndType member = constant_name_and_type(class, constant);
    if (constant_tag(file, constant) == TAG_FIELD) {
        const Field *field = class_find_field(named, member.name, member.descriptor);
        return field && (field->access & ACCESS_PROTECTED) && field->holder->package != class->package;
    }
    const Method *method = class_find_method(named, member.name, member.descriptor);
    return method && (method->access & ACCESS_PROTECTED) && method->holder->package != class->package;
}

static bool inherits_protected(ClassQuestions *self, uint16_t constant)
{
    Reply reply = is_protected_in_superclass(((Subject *)self)->class, constant) ? REPLY_YES : REPLY_NO;
    return note_reply((Subject *)self, LOGGED_INHERITS_PROTECTED, reply, constant, (Utf8){}, (Utf8){}) ==
           REPLY_YES;
}

static Utf8 read_name(ByteReader *reader)
{
    Bytes run = reader_run(reader);
    return (Utf8){ (const char *)run.data, (uint32_t)run.length };
}

/* The same replies would lead the verifier to the same verdict, and load the same classes on the way. */
static Reply replies_still_hold(Thread *thread, Class *class)
{
    Subject subject = { .thread = thread, .class = class };
    ByteReader reader = reader_of((Bytes){ class->verifier_log->bytes, class->verifier_log->length });
    while (reader_has_more(&reader)) {
        uint64_t question = reader_number(&reader);
        uint64_t logged = reader_number(&reader);
        uint16_t constant = (uint16_t)reader_number(&reader);
        Utf8 name = read_name(&reader);
        Utf8 super = read_name(&reader);
        ConstantTag tag = constant_tag(&class->file, constant);
        Reply reply = REPLY_NO;
        if (question == LOGGED_IS_INTERFACE)
            reply = is_interface(&subject.questions, name);
        else if (question == LOGGED_IS_SUBCLASS)
            reply = is_subclass(&subject.questions, name, super);
        else if (tag >= TAG_FIELD && tag <= TAG_INTERFACE_METHOD &&
                 is_protected_in_superclass(class, constant))
            reply = REPLY_YES;
        if (reply != logged)
            return reply == REPLY_FAILED ? reply : REPLY_NO;
    }
    return REPLY_YES;
}

static const VerifierLog *keep_log(const Subject *subject)
{
    Bytes bytes = writer_bytes(&subject->log);
    VerifierLog *log = metadata_allocate(&subject->class->group->metadata, sizeof *log + bytes.length);
    log->length = (uint32_t)bytes.length;
    if (bytes.length)
        memcpy(log->bytes, bytes.data, bytes.length);
    return log;
}

static Utf8 utf8_of(const Symbol *symbol)
{
    return symbol ? (Utf8){ symbol->text, symbol->length } : (Utf8){};
}

static void throw_rejection(Thread *thread, const Method *method, VerifyResult result)
{
    throw_new(thread, result.verdict == VERIFY_MALFORMED ? EXCEPTION_CLASS_FORMAT : EXCEPTION_VERIFY,
              "%s\nException Details:\n  Location:\n    %s.%s%s @%u\n  Reason:\n    %s\n", result.complaint,
              method->holder->name->text, method->name->text, method->descriptor->text, result.bci,
              result.reason ? result.reason : result.complaint);
}

static bool check_types(Thread *thread, Class *class)
{
    SCRATCH_ARENA(scratch);
    Subject subject = { .questions = { is_interface, is_subclass, has_direct_supertype, declares_field,
                                       inherits_protected },
                        .thread = thread,
                        .class = class,
                        .log.arena = archive_is_training ? &scratch : nullptr };
    Verifier *verifier =
        verifier_create(&scratch, &class->file, class->this_index,
                        utf8_of(class->super ? class->super->name : nullptr), &subject.questions);
    for (const Method *method = class->methods; method != class->methods + class->method_count; method++) {
        if (!method->code_length)
            continue;
        VerifyResult result =
            verifier_check(verifier, (VerifiedMethod){ utf8_of(method->name), utf8_of(method->descriptor),
                                                       method->attributes, method_is_static(method) });
        if (result.verdict == VERIFY_ACCEPTED)
            continue;
        if (result.verdict == VERIFY_ABANDONED)
            return false;
        if (class->file.major_version == FIRST_STACK_MAP_VERSION)
            return class_verify_by_inference(thread, class);
        throw_rejection(thread, method, result);
        return false;
    }
    class->verifier_log = archive_is_training ? keep_log(&subject) : nullptr;
    class->is_type_checked = true;
    return true;
}

bool class_verify(Thread *thread, Class *class)
{
    bool is_local = class->is_trusted || class->loader == boot_loader;
    if (!(is_local ? flags.BytecodeVerificationLocal : flags.BytecodeVerificationRemote) ||
        !class->method_count || class->is_type_checked)
        return true;
    Reply archived = class->verifier_log ? replies_still_hold(thread, class) : REPLY_NO;
    if (archived != REPLY_NO)
        return class->is_type_checked = archived == REPLY_YES;
    if (thread->is_speculating && class->file.major_version <= FIRST_STACK_MAP_VERSION)
        return false;
    LOG(VERIFICATION, INFO, "Verifying class %s", class->name->text);
    return class->file.major_version < FIRST_STACK_MAP_VERSION ? class_verify_by_inference(thread, class)
                                                               : check_types(thread, class);
}

bool class_verify_draft(Thread *thread, Class *draft)
{
    draft->is_type_checked = false;
    return draft->file.major_version < FIRST_STACK_MAP_VERSION || !flags.BytecodeVerificationRemote ||
           check_types(thread, draft);
}
