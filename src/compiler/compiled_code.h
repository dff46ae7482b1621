/*
 * compiled_code.h: what a compilation produces. It holds no address: the installer supplies them by
 * applying the relocations, after it has checked the assumptions. Everything lives in the compilation's
 * arena.
 */
#pragma once

#include "base/vector.h"
#include "classfile/kind.h"
#include "compiler/ids.h"

typedef enum : uint16_t {
#define ROUTINE(name, convention) ROUTINE_##name,
#include "compiler/routines.def"
#undef ROUTINE
    ROUTINE_COUNT
} Routine;

/* Each patches four bytes. Unless it says otherwise, it adds its value to what the compiler left there. */
typedef enum : uint8_t {
    RELOCATION_CLASS,      /* ClassId: the NarrowClass, which is the ClassHead's address */
    RELOCATION_METHOD,     /* MethodId: the NarrowMethod */
    RELOCATION_OBJECT,     /* ObjectId: replaced by the Reference, which the collector keeps up to date */
    RELOCATION_STATICS,    /* ClassId: the mirror's address, from which static fields' offsets count */
    RELOCATION_PROFILE,    /* MethodId: the address of the method's profile */
    RELOCATION_COUNTDOWNS, /* MethodId: the address of the method's Countdowns */
    RELOCATION_CODE,       /* the address of this code's first byte, for jump tables and constants */
    RELOCATION_ROUTINE,    /* Routine: replaced by the distance from the end of these four bytes */
} RelocationKind;

typedef struct {
    uint32_t offset;
    uint32_t subject;
    RelocationKind kind;
} Relocation;

typedef enum : uint8_t {
    LOCATION_DEAD,     /* also the second slot of a long or double */
    LOCATION_FRAME,    /* value: offset from the frame pointer */
    LOCATION_GENERAL,  /* value: register number; only at a RUNTIME routine's site */
    LOCATION_VECTOR,   /* likewise */
    LOCATION_CONSTANT, /* value: the bits; of a reference, the ObjectId */
    LOCATION_VIRTUAL,  /* value: index into virtual_objects */
} LocationKind;

typedef struct {
    int64_t value;
    LocationKind where;
    Kind kind; /* as on the operand stack */
} Location;

/* A live reference that the collector must update. */
typedef struct {
    int32_t value; /* as in Location */
    LocationKind where;
    bool is_address; /* eight bytes holding reference * 8, rather than the four-byte reference */
} RootLocation;

typedef struct {
    uint32_t offset; /* in the object */
    Kind kind;       /* of the field or element, which gives its width */
    Location value;
} VirtualField;

/* Marks an Integer or a Long that valueOf would have returned, so that a small one is the cached one. */
constexpr int32_t BOX_LENGTH = -1;

/* Marks an object of the Vector API. Its one VirtualField is the vector, of the kind of its lanes. */
static inline int32_t vector_box_length(uint32_t bytes, bool is_mask)
{
    return -(int32_t)(bytes + is_mask);
}

constexpr int32_t VECTOR_BOX_LENGTHS = -8; /* and below */
constexpr uint32_t VECTOR_PAYLOAD_OFFSET = 8;

/* Marks a list of the locks that were not taken, oldest first: each field's offset holds the LockFlags. */
constexpr int32_t LOCK_LIST_LENGTH = -2;

/* An object whose allocation was removed. Deoptimization makes it, once for all the frames that name it. */
typedef struct {
    ClassId class;
    int32_t length; /* of an array, or BOX_LENGTH */
    uint32_t first_field;
    uint32_t field_count;
} VirtualObject;

constexpr uint32_t NO_SCOPE = UINT32_MAX;

/* As the stack depth of a baseline frame that is about to throw past itself: none of its slots is valid. */
constexpr uint16_t ABANDONED_FRAME = UINT16_MAX;

/*
 * One method activation at one bytecode. Scopes may be shared between sites.
 *
 * Its locations are max_locals locals and then stack_depth operands; baseline code has none, since its
 * frame is the interpreter's. A scope that is some other scope's caller is in the middle of the invoke at
 * `bci`, with the arguments popped. A synchronized method's scope holds its lock.
 */
typedef struct {
    MethodId method;
    uint32_t caller;
    uint32_t first_location;
    uint16_t bci;
    uint16_t stack_depth; /* in slots */
} Scope;

/* How the interpreter goes on with a site's innermost scope. */
typedef enum : uint8_t {
    RESUME_REEXECUTE,     /* the stack is as it was before the instruction, which runs again */
    RESUME_AFTER_CALL,    /* operands are popped: push the `result` kind from rax or xmm0, and go on */
    RESUME_AFTER_ROUTINE, /* the same, but any result is in the thread's `result` */
    RESUME_AT_ENTRY,      /* a synchronized method has just taken its lock: start at bci 0 */
} Resumption;

/*
 * A place where the frame can be seen: the return address of a call to Java or to a RUNTIME routine.
 * Sites are sorted, at least five bytes apart, and five from the end of the instructions, because
 * invalidation writes a call over each.
 *
 * An exception arriving at an optimized site goes to its landing pad, with the frame as it was, no
 * register alive, and the exception in the thread. With no pad, the VM looks at the scopes: if one has a
 * matching handler it deoptimizes (TRAP_EXCEPTION), and otherwise it releases the locks of synchronized
 * scopes and pops the frame. Either way it records TRAP_EXCEPTION for the bytecode of each scope passed.
 */
typedef struct {
    uint32_t offset;
    uint32_t scope;
    uint32_t landing_pad; /* code offset, or 0 */
    uint32_t lock_list;   /* index into virtual_objects plus one, or 0 */
    uint32_t first_root;  /* baseline code lists none: its frames use the interpreter's reference maps */
    uint32_t root_count;
    Resumption resumption;
    Kind result;
    TrapReason reason; /* for ROUTINE_DEOPTIMIZE */
} CodeSite;

/* If the instruction at `offset` faults on null, execution goes on at `target` with registers unchanged. */
typedef struct {
    uint32_t offset;
    uint32_t target;
} ImplicitCheck;

/*
 * Where in the program an instruction is that can crash the VM, being Unsafe's. It has a row for each method
 * that is active there, the innermost first. Only crash reports read these.
 */
typedef struct {
    uint32_t offset;
    uint32_t method; /* a MethodId, and a NarrowMethod once installed */
    uint16_t bci;
} Landmark;

/* Where baseline code can be entered in mid-method: its exception handlers and loop headers. */
typedef struct {
    uint32_t offset;
    uint16_t bci;
    bool is_handler;
} BytecodeEntry;

typedef enum : uint8_t {
    ASSUME_SOLE_TARGET,      /* below `class`, calls of `method` all reach `target` */
    ASSUME_SOLE_CONCRETE,    /* `concrete` is the only instantiable subtype of `class` */
    ASSUME_CALL_SITE_TARGET, /* the CallSite `object` has the target `value` */
} AssumptionKind;

typedef struct {
    AssumptionKind kind;
    ClassId class;
    ClassId concrete;
    MethodId method;
    MethodId target;
    ObjectId object;
    ObjectId value;
} Assumption;

typedef struct {
    VECTOR(uint8_t) bytes;     /* entered at offset 0, and installed at a multiple of 32 */
    uint32_t instruction_size; /* what follows is data */
    uint32_t frame_size;       /* rbp - rsp in the body: a multiple of 16 */
    bool is_handler;           /* from LLVM: see layout/interpreter_layout.h */
    VECTOR(Relocation) relocations;
    VECTOR(CodeSite) sites;
    VECTOR(Scope) scopes;
    VECTOR(Location) locations;
    VECTOR(RootLocation) roots;
    VECTOR(VirtualObject) virtual_objects;
    VECTOR(VirtualField) virtual_fields;
    VECTOR(ImplicitCheck) implicit_checks; /* sorted */
    VECTOR(Landmark) landmarks;            /* sorted */
    VECTOR(BytecodeEntry) entries;
    VECTOR(Assumption) assumptions;
} CompiledCode;
