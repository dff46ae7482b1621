/*
 * verifier.h: the type checker for code with stack maps (class-file version 50 and later).
 *
 * It sees other classes only through ClassQuestions, and asks no more than the specification's rules
 * need, because a question may load a class.
 */
#pragma once

#include "classfile/class_file.h"

typedef enum : uint8_t {
    REPLY_NO,
    REPLY_YES,
    REPLY_FAILED, /* a class could not be loaded; verification ends */
} Reply;

/* Embed one as the first member of a struct to give it state. Names are of classes, never arrays. */
typedef struct ClassQuestions {
    Reply (*is_interface)(struct ClassQuestions *self, Utf8 name);
    Reply (*is_subclass)(struct ClassQuestions *self, Utf8 name, Utf8 super);

    /* These are about the class being verified, and load nothing. The last takes a field or method
     * constant: whether it names a superclass, and finds a protected member of another package. */
    bool (*has_direct_supertype)(struct ClassQuestions *self, Utf8 name);
    bool (*declares_field)(struct ClassQuestions *self, uint16_t constant);
    bool (*inherits_protected)(struct ClassQuestions *self, uint16_t constant);
} ClassQuestions;

typedef struct {
    Utf8 name;
    Utf8 descriptor;
    uint32_t attributes;
    bool is_static;
} VerifiedMethod;

typedef enum : uint8_t {
    VERIFY_ACCEPTED,
    VERIFY_REJECTED,
    VERIFY_MALFORMED, /* the StackMapTable cannot be read */
    VERIFY_ABANDONED, /* after REPLY_FAILED */
} VerifyVerdict;

typedef struct {
    VerifyVerdict verdict;
    uint32_t bci;
    const char *complaint;
    const char *reason; /* more detail, or null */
} VerifyResult;

typedef struct Verifier Verifier;

/* One serves all the methods of a class. `super_name` is empty for Object. */
Verifier *verifier_create(Arena *arena, const ClassFile *file, uint16_t this_index, Utf8 super_name,
                          ClassQuestions *questions);

/* The method has code. */
VerifyResult verifier_check(Verifier *verifier, VerifiedMethod method);
