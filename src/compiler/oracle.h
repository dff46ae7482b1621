/*
 * oracle.h: the compilers' only view of the running VM.
 *
 * Every fact that a compilation relies on is asked for here and logged, so the log alone reproduces the
 * machine code, with no VM present. Within one compilation a question has one answer, even if the VM
 * moves on meanwhile. The oracle never loads a class or runs Java: what the interpreter has not resolved
 * is unresolved, and compiled code leaves for the interpreter there.
 *
 * An Oracle belongs to one thread, and its answers live as long as the compilation's arena.
 */
#pragma once

#include "classfile/access.h"
#include "classfile/bytecode.h"
#include "compiler/ids.h"
#include "compiler/intrinsics.h"
#include "layout/class_layout.h"

typedef struct Oracle Oracle;

/* ---- Facts ---- */

typedef struct {
    const char *name; /* in internal form */
    ClassId super;
    ClassId component;
    uint32_t instance_size;
    uint32_t depth;
    AccessFlags access;
    ClassShape shape;
    Kind element_kind;
    bool is_secondary;
    bool is_exact;      /* can have no subtype: a final class, or an array of such or of primitives */
    bool has_finalizer; /* must be allocated by ROUTINE_NEW_INSTANCE */
} ClassInfo;

/* What the user has asked for, where this compilation meets a call of the method. */
typedef enum : uint8_t {
    COMMAND_NONE,
    COMMAND_INLINE,
    COMMAND_DONT_INLINE,
    COMMAND_BLACKHOLE, /* not inlined either, so that its arguments stay alive */
} InlineCommand;

typedef struct {
    const char *name;
    const char *descriptor;
    ClassId holder;
    uint32_t code_length; /* 0 if native or abstract */
    AccessFlags access;
    VmAnnotations annotations;
    Intrinsic intrinsic;
    InlineCommand command;
    bool has_run;         /* so its code can be asked for */
    bool is_leaf_routine; /* its entry is tuned C code, which beats inlining the bytecode */
} MethodInfo;

typedef struct {
    ClassId holder;
    ClassId type; /* the declared class of a reference, if that is loaded */
    uint32_t offset;
    Kind kind;
    bool is_resolved;
    bool is_static;
    bool is_volatile;
    bool is_final;
    bool is_constant; /* a final that can be trusted, or @Stable: worth asking oracle_field_value */
    bool is_stable;   /* so are its elements, as deep as its declared type has dimensions */
    bool is_weak;     /* Reference.referent, which can change at any safepoint */
} FieldInfo;

typedef enum : uint8_t {
    DISPATCH_UNRESOLVED,
    DISPATCH_STATIC,    /* no receiver; the holder must be initialized */
    DISPATCH_DIRECT,    /* a receiver, and one possible target */
    DISPATCH_VIRTUAL,   /* through the virtual table */
    DISPATCH_INTERFACE, /* through the secondary slot of the method's holder; a miss must throw */
} Dispatch;

/*
 * The arguments are those of `method`, whatever the instruction names. So invokedynamic and the
 * signature-polymorphic methods are static calls of an adapter, with the appendix, if any, pushed last.
 */
typedef struct {
    MethodId method;
    ClassId named_class; /* the receiver's static type; verified code only guarantees it for a class */
    ObjectId appendix;
    uint32_t dispatch_index;
    Dispatch dispatch;
    bool
        checks_named_class; /* it is an interface, and the dispatch does not prove that the receiver has it */
} CallInfo;

typedef struct {
    int64_t bits; /* an int sign-extended; a float's or double's bits; a reference's ObjectId */
    Kind kind;    /* as on the operand stack, or KIND_VOID if there is no constant */
} Constant;

typedef struct {
    ClassId class;
    ClassId mirrored;     /* if it is a java.lang.Class, the class it stands for */
    int32_t array_length; /* if it is an array */
} ObjectInfo;

const ClassInfo *oracle_class(Oracle *oracle, ClassId class);

/* Ask only where the code depends on it: archived code waits until it is true again. */
bool oracle_is_initialized(Oracle *oracle, ClassId class);
const MethodInfo *oracle_method(Oracle *oracle, MethodId method);

/* Never contains jsr or ret. */
const Bytecode *oracle_bytecode(Oracle *oracle, MethodId method);

/* These take an index into the constant pool of `user`'s class. */
const FieldInfo *oracle_field(Oracle *oracle, MethodId user, uint16_t index);
ClassId oracle_class_reference(Oracle *oracle, MethodId user, uint16_t index);
Constant oracle_constant(Oracle *oracle, MethodId user, uint16_t index);

/* For any of the five invoke instructions. */
const CallInfo *oracle_call(Oracle *oracle, MethodId user, uint32_t bci);

bool oracle_is_subtype(Oracle *oracle, ClassId class, ClassId super);
ClassId oracle_array_class(Oracle *oracle, ClassId component); /* none if it has not been made yet */
ClassId oracle_primitive_array_class(Oracle *oracle, Kind element);

/* What a virtual or interface call of `method` reaches in exactly this class; none if it would throw. */
MethodId oracle_select(Oracle *oracle, ClassId receiver, MethodId method);

ObjectId oracle_mirror(Oracle *oracle, ClassId class);
const ObjectInfo *oracle_object(Oracle *oracle, ObjectId object);

/* The offset in a mirror of the NarrowClass that it stands for. */
uint32_t oracle_mirror_class_offset(Oracle *oracle);

/* The field's value if it can never change again. `object` is ignored for a static field. */
Constant oracle_field_value(Oracle *oracle, MethodId user, uint16_t index, ObjectId object);

/* ---- Hints, from level-3 code. Counts may be racy, and are all zero for a method never profiled. ---- */

typedef struct {
    uint32_t invocations; /* counted over the same period as the profiles below */
    uint32_t backedges;
    uint32_t optimized_size; /* bytes of the method's current level-4 code, or 0 */
    uint32_t recompilations; /* how often its level-4 code was thrown away */
    bool is_profiled;
} MethodProfile;

typedef struct {
    uint32_t taken;
    uint32_t not_taken;
} BranchProfile;

/* At a virtual or interface call (the receiver), checkcast, instanceof and aastore (the value). */
typedef struct {
    ClassId classes[2]; /* the more frequent first */
    uint32_t counts[2];
    uint32_t other_count;
    bool null_seen;
} TypeProfile;

const MethodProfile *oracle_method_profile(Oracle *oracle, MethodId method);
BranchProfile oracle_branch_profile(Oracle *oracle, MethodId method, uint32_t bci);

/* One count for each case, and then the default's. */
const uint32_t *oracle_switch_profile(Oracle *oracle, MethodId method, uint32_t bci);
const TypeProfile *oracle_type_profile(Oracle *oracle, MethodId method, uint32_t bci);

/*
 * Whether code has given up at this bytecode for this reason, under any caller. A site is charged to its
 * innermost scope. Exceptions thrown at lower levels count too: as the check that failed, and as
 * TRAP_EXCEPTION at each bytecode that an exception was raised at or passed through.
 */
bool oracle_has_trapped(Oracle *oracle, MethodId method, uint32_t bci, TrapReason reason);

/* ---- Assumptions. A compiler that relies on an answer adds the matching Assumption to its code. ---- */

/* The only method that a call of `method` on a subtype of `receiver` can reach, or none. */
MethodId oracle_sole_target(Oracle *oracle, ClassId receiver, MethodId method);
ClassId oracle_sole_concrete_subtype(Oracle *oracle, ClassId class);
