/* member_names.h: the VM's half of java.lang.invoke.MemberName. */
#pragma once

#include "thread/handles.h"

/* MemberName.flags holds these beside the member's modifiers. */
enum : int32_t {
    MEMBER_METHOD = 0x10000,
    MEMBER_CONSTRUCTOR = 0x20000,
    MEMBER_FIELD = 0x40000,
    MEMBER_CALLER_SENSITIVE = 0x100000,
    MEMBER_TRUSTED_FINAL = 0x200000,
    MEMBER_HIDDEN = 0x400000,
    MEMBER_KIND_SHIFT = 24,
};

/* Whether stack traces leave it out. */
static inline bool method_is_hidden(const Method *method)
{
    return (method->annotations & ANNOTATION_HIDDEN) || method->holder->is_hidden;
}

/* All but the reference kind. */
int32_t member_flags_of(const Method *method);

/* A new ResolvedMethodName, and the method that one stands for. */
Object *resolved_method_new(Thread *thread, const Method *method);
Method *resolved_method_of(const Object *resolved);
