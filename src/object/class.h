/* class.h: classes, their members, and the loaders and modules they belong to. */
#pragma once

#include "base/vector.h"
#include "compiler/intrinsics.h"
#include "layout/frame_layout.h"
#include "object/class_group.h"
#include "object/symbol.h"

typedef struct Class Class;
typedef struct Method Method;
typedef struct MethodBody MethodBody;
typedef struct Module Module;
typedef struct Thread Thread;
typedef struct Dependents Dependents;       /* compiled code that assumes something about a class */
typedef struct MethodTiering MethodTiering; /* a method's profile and compiled code */
typedef struct ClassHistory ClassHistory;
typedef struct ReferenceMaps ReferenceMaps;
typedef struct ArchivedCall ArchivedCall;
typedef struct MemberIndex MemberIndex;

typedef struct Loader {
    ClassGroup *group;
    Mutex lock;
    SymbolMap classes;     /* those it defined and those it was asked for */
    SymbolMap packages;    /* to Package */
    SymbolMap constraints; /* to Party */
    struct Party *parties;
    Reference *object; /* the ClassLoader's root slot; null for the boot loader */
    Module *unnamed_module;

    bool is_privileged; /* the boot or platform loader */
} Loader;

typedef VECTOR(Module *) ModuleVector;

struct Module {
    const Symbol *name; /* null if unnamed */
    const Symbol *version;
    Reference *object; /* the root slot of the java.lang.Module; null early in boot */
    Loader *loader;
    ModuleVector reads;
    bool is_open;
    bool reads_all_unnamed;
    bool is_transformed; /* by an agent */
};

typedef struct {
    const Symbol *name; /* with slashes; empty for the unnamed package */
    Module *module;
    const char *source; /* of the boot loader's appended path: where its first class was */
    const Class *model; /* its first class that came from a file; see link/shortcuts.h */
    ModuleVector exported_to;
    bool is_exported;
    bool is_exported_to_unnamed;
    bool has_classes;
} Package;

typedef struct {
    const Symbol *name;
    const Symbol *descriptor;
    Class *holder;
    uint32_t offset;     /* in the instance, or in the mirror if static */
    uint32_t attributes; /* for class_file_attribute; 0 if injected */
    AccessFlags access;
    VmAnnotations annotations;
    Kind kind;
} Field;

typedef void (*NativeFunction)(void);

constexpr uint16_t NO_DISPATCH_INDEX = UINT16_MAX;

struct Method {
    MethodHead head;
    MethodBody *_Atomic body; /* null until it first runs */
    const Symbol *name;
    const Symbol *descriptor;
    Class *holder;
    _Atomic NativeFunction native; /* the JNI function, once found or registered */
    uint32_t attributes;           /* for class_file_attribute; 0 if the VM made the method */
    uint16_t code_length;
    AccessFlags access;
    VmAnnotations annotations;
    Intrinsic intrinsic;

    /* Set by linking: in the virtual table, or in the holder's method table if that is an interface. */
    uint16_t dispatch_index;
    uint8_t argument_slots; /* the receiver included */
    Kind result : 6;
    bool has_only_word_arguments : 1; /* none is a long, float or double */
    bool is_leaf_routine : 1;
};

/* A linked invokedynamic or signature-polymorphic call: a static call, with any appendix passed last. */
typedef struct {
    Method *_Atomic adapter; /* null until linked */
    Reference *appendix;     /* a root slot, or null */
    Reference *failure;      /* the root slot of the error that linking ended in */
    uint32_t bci;
} LinkedCall;

/* A method as decoded on its first call. Frames name the body. */
struct MethodBody {
    uint8_t *instructions; /* the interpreter's copy of the code, at the same indexes, which it rewrites */
    _Atomic uint32_t *resolved; /* the holder's */
    uint32_t frame_size;
    uint32_t empty_extent; /* InterpreterState.extent with no operands */

    /* The interpreter counts these down, racily, and calls the JIT when one goes below zero. */
    int32_t calls_until_hot;
    int32_t loops_until_hot;
    _Atomic CodeAddress enter; /* code from LLVM; see BodyHead */
    _Atomic CodeAddress resume;
    Method *method;
    MethodTiering *_Atomic tiering;
    Bytecode code;            /* of a native method: no bytes, and the arguments as locals */
    uint32_t code_attributes; /* for class_file_line_number */
    uint32_t linked_call_count;
    union {
        LinkedCall *linked_calls; /* one for each such instruction, by bci */
        NativeFunction builtin;   /* of a native method, once called: the BuiltinFunction that runs it */
    };
    const uint16_t *original_indexes; /* if subroutines were inlined, each bci's index in the class file */
    ReferenceMaps *_Atomic reference_maps;
    ClassGroup *group; /* which holds all this: the class's, or that of its version */
    bool has_breakpoints;
};

/* What the verifier asked about other classes when it accepted this one, and what it was told. */
typedef struct {
    uint32_t length;
    uint8_t bytes[];
} VerifierLog;

/* Consecutive reference fields. */
typedef struct {
    uint32_t offset;
    uint32_t count;
} ReferenceRun;

typedef enum : uint8_t {
    STRENGTH_STRONG,
    STRENGTH_SOFT,
    STRENGTH_WEAK,
    STRENGTH_FINAL,
    STRENGTH_PHANTOM,
} ReferenceStrength;

struct Class {
    ClassHead head;

    /* Every reference field of an instance, inherited ones too, in ascending order. A java.lang.ref
     * .Reference's `referent` is left out. A mirror also has its class's static_references. */
    const ReferenceRun *reference_runs;
    uint32_t reference_run_count;
    ReferenceStrength strength;
    bool has_finalizer;
    bool is_secondary;
    bool is_hidden;
    ClassGroup *group;
    Reference keeper; /* the group's */
    ReferenceRun static_references;
    uint32_t mirror_size;
    uint32_t fields_end; /* instance_size before alignment */

    const Symbol *name; /* "java/lang/String", "[I", "int"; a hidden class's ends in "+0x..." */
    Class *super;       /* Object for interfaces and arrays */
    Loader *loader;
    Package *package;    /* an array has its element's; primitive types have java.lang */
    Class **interfaces;  /* direct ones */
    Class **secondaries; /* every secondary supertype, itself included if it is one */
    Field *fields;       /* as declared, then injected_field_count more */
    Method *methods;     /* as declared */
    uint32_t secondary_count;
    uint32_t virtual_count;
    uint16_t interface_count;
    uint16_t field_count;
    uint16_t injected_field_count;
    uint16_t method_count;
    uint16_t interface_method_count;
    uint16_t this_index;
    AccessFlags access; /* from the class file's header; Class.modifiers may differ */
    bool is_record;
    bool is_type_checked; /* by its stack maps */
    bool is_trusted;      /* from the JDK's image, or written by the VM */
    bool is_in_hierarchy;
    bool is_from_shortcut;

    ClassFile file; /* empty for arrays and primitive types */

    /* What each constant resolved to, or 0: the address of a Symbol, Class, Field or Method, or, for
     * strings, handles, method types and dynamic constants, of a root slot. */
    _Atomic uint32_t *resolved;
    const ArchivedCall *archived_calls;
    const VerifierLog *verifier_log; /* from the archive, or kept for one */
    struct ResolutionFailure *_Atomic failures;
    Class *_Atomic nest_host; /* null until asked for */
    Thread *initializer;
    const struct InitializationFailure *initialization_failure;
    Class *next_loaded;
    ClassHistory *_Atomic history; /* null unless there are agents */
    MemberIndex *method_index;     /* these two are null unless there are very many */
    MemberIndex *field_index;

    /* The JIT's view of the hierarchy, kept by jit_class_initializing. */
    Class *first_subclass;
    Class *next_sibling;
    Class *sole_implementor;
    uint32_t implementor_count;
    Dependents *dependents;
};

static inline NarrowClass class_narrow(const Class *class)
{
    return (NarrowClass){ low_address(class) };
}

static inline Class *class_widen(NarrowClass narrow)
{
    return FROM_LOW_ADDRESS(Class, narrow.bits);
}

static inline NarrowMethod method_narrow(const Method *method)
{
    return (NarrowMethod){ low_address(method) };
}

static inline Method *method_widen(NarrowMethod narrow)
{
    return FROM_LOW_ADDRESS(Method, narrow.bits);
}

static inline bool class_is_array(const Class *class)
{
    return class->head.shape >= SHAPE_PRIMITIVE_ARRAY;
}

static inline bool class_is_primitive(const Class *class)
{
    return class->head.shape == SHAPE_PRIMITIVE;
}

static inline bool class_is_interface(const Class *class)
{
    return class->access & ACCESS_INTERFACE;
}

static inline bool class_is_initialized(const Class *class)
{
    return atomic_load_explicit(&class->head.state, memory_order_acquire) == CLASS_INITIALIZED;
}

static inline Class *class_component(const Class *array)
{
    return class_widen(array->head.component);
}

/* How a value of this type is stored. */
static inline Kind class_kind(const Class *class)
{
    return class_is_primitive(class) ? class->head.element_kind : KIND_REFERENCE;
}

static inline bool class_is_subtype(const Class *class, const Class *super)
{
    uint32_t target = low_address(super);
    if (*(const uint32_t *)((const uint8_t *)class + super->head.check_offset) == target)
        return true;
    if (super->head.check_offset != offsetof(ClassHead, never_a_supertype))
        return false;
    if (super->is_secondary)
        return secondary_slot(&class->head, class_narrow(super))->type.bits == target;
    const NarrowClass *ancestors = FROM_LOW_ADDRESS(const NarrowClass, class->head.ancestors);
    return class->head.depth >= super->head.depth && ancestors[super->head.depth].bits == target;
}

static inline NarrowMethod *class_virtual_slot(const Class *class, uint32_t dispatch_index)
{
    return (NarrowMethod *)((const uint8_t *)class + virtual_table_offset(dispatch_index));
}

static inline bool method_is_static(const Method *method)
{
    return method->access & ACCESS_STATIC;
}

/*
 * What a call of `method` reaches in `receiver`, a linked class that can have instances. Null if it does
 * not implement the method's interface. The result is abstract if the call must throw.
 */
static inline Method *class_select(const Class *receiver, Method *method)
{
    if (method->dispatch_index == NO_DISPATCH_INDEX)
        return method;
    if (!class_is_interface(method->holder))
        return method_widen(*class_virtual_slot(receiver, method->dispatch_index));
    const SecondarySlot *slot = secondary_slot(&receiver->head, class_narrow(method->holder));
    if (slot->type.bits != low_address(method->holder))
        return nullptr;
    return method_widen(FROM_LOW_ADDRESS(const NarrowMethod, slot->methods)[method->dispatch_index]);
}

/* Among the class's own members. A null descriptor matches any. */
Method *class_declared_method(const Class *class, const Symbol *name, const Symbol *descriptor);
Field *class_declared_field(const Class *class, const Symbol *name, const Symbol *descriptor);

/* The symbol of a UTF-8 constant. */
const Symbol *class_symbol(const Class *class, uint16_t index);

/* The name in a class constant. */
const Symbol *class_constant_name(const Class *class, uint16_t index);

/* As Class.getName gives it. */
const char *class_external_name(Arena *arena, const Class *class);

/* As source code writes them: "java.lang.String[]", and "int, long". */
const char *type_external_name(Arena *arena, const char *descriptor);
const char *parameters_external_name(Arena *arena, const char *descriptor);

/* As error messages show it: 'void java.lang.Object.wait(long)'. */
const char *method_external_name(Arena *arena, const Class *holder, const Symbol *name,
                                 const Symbol *descriptor);

/* -1 if unknown, -2 if native. */
int32_t method_line_number(const Method *method, uint32_t bci);

/* Whether an instance final may be treated as a constant: reflection cannot change it. */
bool field_is_trusted_final(const Field *field);

/* Whether it is private or final, or its class is, so that a call needs no dispatch. */
static inline bool method_is_final(const Method *method)
{
    return (method->access & (ACCESS_PRIVATE | ACCESS_FINAL)) || (method->holder->access & ACCESS_FINAL);
}

LinkedCall *body_linked_call(const MethodBody *body, uint32_t bci);

/* Every loaded class, newest first, through next_loaded. */
extern Class *_Atomic newest_class;

/* Arrays and primitive types are not counted. */
typedef struct {
    _Atomic int64_t loaded;
    _Atomic int64_t unloaded;
} ClassCounts;

extern ClassCounts class_counts;

/* Numbers their names. */
extern _Atomic uint64_t hidden_class_count;
