/*
 * class_layout.h: the parts of a class and of a method that compiled code reads. A NarrowClass is the
 * address of a ClassHead, and a NarrowMethod that of a MethodHead.
 *
 * Type checks take constant time and write nothing. A supertype is either primary (a class, or an array
 * of a primary or primitive type) or secondary (an interface, or an array of a secondary type).
 *
 *   primary, depth < DISPLAY_SIZE   class->display[target's depth] == target
 *   primary, deeper                 class->depth >= target's depth && class->ancestors[that depth] == target
 *   secondary                       secondary_slot(class, target)->type == target
 *
 * Each class's table of secondary types is a perfect hash, so there is one probe. It includes the class
 * itself if that is secondary. The slot also leads to the interface's method table.
 */
#pragma once

#include "layout/object_layout.h"

constexpr uint32_t DISPLAY_SIZE = 8;
constexpr uint32_t SECONDARY_HASH_SHIFT = 12;

typedef enum : uint8_t {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_FAILED,
    CLASS_INITIALIZED,
} ClassState;

typedef enum : uint8_t {
    SHAPE_INSTANCE,
    SHAPE_WEAK_INSTANCE, /* a java.lang.ref.Reference */
    SHAPE_MIRROR,        /* a java.lang.Class, whose size varies with its static fields */
    SHAPE_PRIMITIVE,     /* has no instances */
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_REFERENCE_ARRAY,
} ClassShape;

typedef struct {
    NarrowClass type;
    uint32_t methods; /* address of NarrowMethod[], indexed by the interface method's dispatch index */
} SecondarySlot;

typedef struct {
    NarrowClass display[DISPLAY_SIZE]; /* zero past the class's own depth */
    NarrowClass never_a_supertype;     /* zero; see check_offset */
    uint32_t secondary_multiplier;
    uint32_t secondary_mask;  /* in bytes: a multiple of sizeof(SecondarySlot) */
    uint32_t secondary_table; /* address of SecondarySlot[] */
    uint32_t ancestors;       /* address of NarrowClass[depth + 1] */
    uint32_t depth;           /* 0 for Object; a secondary type has that of its nearest primary supertype */

    /* For a target known only at run time: if the word at this offset in a class equals this class, it is
     * a subtype. If not, it is none, unless the offset is that of never_a_supertype. */
    uint32_t check_offset;
    NarrowClass component;  /* of an array; for a primitive array, the primitive type's class */
    NarrowClass array;      /* the class of arrays of this class, or zero until one is asked for */
    Reference mirror;       /* never moves */
    uint32_t instance_size; /* bytes, aligned, header included; of an array, the offset of element 0 */
    _Atomic ClassState state;
    ClassShape shape;
    Kind element_kind;     /* of an array; of a primitive type, itself */
    uint8_t element_shift; /* log2 of an array element's size */
} ClassHead;

/* The virtual method table lies just below its class, and holds NarrowMethods. */
static inline int32_t virtual_table_offset(uint32_t dispatch_index)
{
    return -(int32_t)((dispatch_index + 1) * sizeof(NarrowMethod));
}

static inline const SecondarySlot *secondary_slot(const ClassHead *class, NarrowClass target)
{
    uint32_t offset =
        (class->secondary_multiplier * target.bits >> SECONDARY_HASH_SHIFT) & class->secondary_mask;
    return (const SecondarySlot *)(uintptr_t)(class->secondary_table + offset);
}

typedef const uint8_t *CodeAddress;

typedef struct {
    /* Where every call goes: compiled code, a leaf routine, or the stub that enters the interpreter. */
    _Atomic CodeAddress entry;
} MethodHead;
