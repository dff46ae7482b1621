/*
 * foreign.h: what the two directions of java.lang.foreign share. The class library decides where each value
 * goes in the C convention; the VM only moves values between Java's slots and those places.
 */
#pragma once

#include "jdk/support.h"

/* The C convention's registers, by the hardware's numbers. foreign_x86_64.S reads and writes this. */
typedef struct {
    Slot general[10];
    Slot floating[FLOATING_ARGUMENT_REGISTERS];
} ForeignRegisters;

/* As jdk.internal.foreign.abi.VMStorage's `type` numbers them, with one of our own. */
typedef enum : uint8_t {
    PLACE_GENERAL = 0,
    PLACE_FLOATING = 1,
    PLACE_STACK = 3,
    PLACE_SPECIAL = 4,
    PLACE_OFFSET, /* added to the heap object that the previous value is */
} PlaceSort;

typedef enum : uint8_t {
    SPECIAL_TARGET,
    SPECIAL_RESULT_BUFFER,
    SPECIAL_STATE_BUFFER,
    SPECIAL_COUNT,
} SpecialPlace;

typedef struct {
    PlaceSort sort;
    Kind kind;      /* of the Java value */
    uint16_t index; /* a register's number, a stack slot's, or a SpecialPlace */
} Place;

typedef struct {
    ForeignRegisters registers;
    Slot special[SPECIAL_COUNT];
    Slot *stack;
} ForeignValues;

constexpr uint32_t RESULT_REGISTER_LIMIT = 2;

typedef struct {
    uint16_t argument_count;
    uint16_t stack_slots;
    uint8_t result_count;
    Kind result;
    bool captures_errno;
    bool is_critical; /* the thread stays RUNNING, so objects stay in place */
    Place results[RESULT_REGISTER_LIMIT];
    Place arguments[];
} ForeignSignature;

/* From a MethodType and two VMStorage[]. No safepoint. */
ForeignSignature *foreign_signature_new(const Object *type, const Object *arguments, const Object *results);
void foreign_signature_release(ForeignSignature *signature);

static inline Slot *foreign_slot(ForeignValues *values, Place place)
{
    switch (place.sort) {
    case PLACE_GENERAL:
        return &values->registers.general[place.index];
    case PLACE_FLOATING:
        return &values->registers.floating[place.index];
    case PLACE_STACK:
        return &values->stack[place.index];
    default:
        return &values->special[place.index];
    }
}

/* A result in several registers passes through a buffer, in which a floating register takes two slots. */
static inline size_t result_buffer_stride(Place place)
{
    return place.sort == PLACE_FLOATING ? 2 : 1;
}
