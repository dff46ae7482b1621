/* spinner.h: writing one hidden class. Its code is not verified, and its constants are
 * resolved beforehand. */
#pragma once

#include "base/bytes.h"
#include "link/loader.h"
#include "link/resolve.h"

constexpr uint32_t SPUN_PARAMETER_LIMIT = 200;

typedef struct {
    uint32_t address; /* of a Class, Method or Field */
    uint16_t index;
} KnownConstant;

typedef struct {
    Thread *thread;
    Arena *arena;

    /* The call site. */
    Class *user;
    NameAndType site;
    const uint8_t *arguments; /* the bootstrap method's: constant indexes, two bytes each */
    uint16_t argument_count;
    Handle appendix;
    bool has_failed_initializer; /* of an interface, which will not run again for the library */

    ByteWriter constants;
    ByteWriter fields;
    ByteWriter methods;
    ByteWriter code; /* of the method being written */
    VECTOR(KnownConstant) known;
    VECTOR(Class *) interfaces;
    const char *name;
    uint16_t constant_count;
    uint16_t this_index;
    uint16_t field_count;
    uint16_t method_count;
} Spinner;

/* A method descriptor's classes. The receiver is not among them unless a caller puts it there. */
typedef struct {
    Class *parameters[SPUN_PARAMETER_LIMIT + 1];
    Class *result;
    uint32_t count;
    uint32_t slots;
} Signature;

/* As `viewer`'s loader sees them. False, perhaps with an exception, if one is absent or inaccessible, or
 * there are too many. */
bool signature_load(Thread *thread, const Class *viewer, const Symbol *descriptor, Signature *signature);

/* The index of a static argument, or 0 if there is none there with this tag. */
uint16_t spinner_argument(const Spinner *spinner, uint32_t position, ConstantTag tag);

void spinner_start(Spinner *spinner, const char *name);

/* Starts a class that is named after the user, in its package. */
void spinner_start_beside_user(Spinner *spinner, const char *suffix);

uint16_t spin_class_constant(Spinner *spinner, const Class *class);
uint16_t spin_string_constant(Spinner *spinner, Utf8 text);
uint16_t spin_long_constant(Spinner *spinner, int64_t value);

/* Of the class being written. */
uint16_t spin_own_member(Spinner *spinner, ConstantTag tag, const char *name, const char *descriptor);

void spin_instruction(Spinner *spinner, Opcode opcode);
void spin_with_operand(Spinner *spinner, Opcode opcode, uint16_t operand);
void spin_load(Spinner *spinner, Kind kind, uint32_t slot);
void spin_store(Spinner *spinner, Kind kind, uint32_t slot);
void spin_return(Spinner *spinner, Kind kind);
void spin_text(Spinner *spinner, const char *text);
void spin_get_field(Spinner *spinner, const Field *field);

/* Dispatches as the method needs. */
void spin_call(Spinner *spinner, const Class *named, const Method *method);
void spin_library_call(Spinner *spinner, const char *class, const char *name, const char *descriptor);

/* A forward branch, which goes to wherever the code has got to when it is bound. */
typedef struct {
    uint32_t bci;
} Branch;

Branch spin_branch(Spinner *spinner, Opcode opcode);
void spin_bind(Spinner *spinner, Branch branch);

void spin_field(Spinner *spinner, AccessFlags access, const char *name, const char *descriptor);

/* Makes a method of the code so far. */
typedef struct {
    AccessFlags access;
    const char *name;
    const char *descriptor;
    uint32_t max_locals;
    uint32_t max_stack;
} SpunMethod;

void spin_method(Spinner *spinner, SpunMethod method);

/* In the user's loader and nest, or else in the boot loader. Null with an exception. */
Class *spinner_define(Spinner *spinner, bool is_beside_user);

/* The box of a primitive kind. */
Class *spinner_box(Spinner *spinner, Kind kind);

/* Each gives the site's adapter, or null, perhaps with an exception. */
Method *spin_lambda(Spinner *spinner);
Method *spin_lambda_with_options(Spinner *spinner);
Method *spin_concatenation(Spinner *spinner);
Method *spin_record_method(Spinner *spinner);
Method *spin_type_switch(Spinner *spinner);
