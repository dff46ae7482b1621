#include "link/verification.h"

#include "base/flags.h"
#include "base/log.h"
#include "classfile/verify/verifier.h"
#include "link/loader.h"
#include "link/resolve.h"

/* Stack maps are optional in this version, and absent before it. */
constexpr uint16_t FIRST_STACK_MAP_VERSION = 50;

typedef struct {
    ClassQuestions questions;
    Thread *thread;
    Class *class;
} Subject;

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
    return class_is_interface(class) ? REPLY_YES : REPLY_NO;
}

static Reply is_subclass(ClassQuestions *self, Utf8 name, Utf8 super_name)
{
    const Class *super = load((Subject *)self, super_name);
    const Class *class = super ? load((Subject *)self, name) : nullptr;
    if (!class)
        return REPLY_FAILED;
    return class_is_subtype(class, super) ? REPLY_YES : REPLY_NO;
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

static bool inherits_protected(ClassQuestions *self, uint16_t constant)
{
    const Class *class = ((Subject *)self)->class;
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
    Subject subject = { { is_interface, is_subclass, has_direct_supertype, declares_field,
                          inherits_protected },
                        thread,
                        class };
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
    class->is_type_checked = true;
    return true;
}

bool class_verify(Thread *thread, Class *class)
{
    bool is_local = class->is_trusted || class->loader == boot_loader;
    if (!(is_local ? flags.BytecodeVerificationLocal : flags.BytecodeVerificationRemote) ||
        !class->method_count || class->is_type_checked)
        return true;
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
