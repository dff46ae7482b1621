/*
 * sequences.h: the fast paths that both compilers emit. They are the machine-code side of what layout/
 * describes.
 *
 * Each may change the flags, its result and the temporaries that it is given, which must all differ from
 * each other and from its inputs. None checks for null. One that jumps to `slow` has changed no memory.
 */
#pragma once

#include "compiler/x86_64/assembler.h"
#include "layout/thread_layout.h"

extern const Register integer_argument_registers[INTEGER_ARGUMENT_REGISTERS];

/* Hands out the places of a call's arguments, in order. Starts zeroed. */
typedef struct {
    uint32_t integers;
    uint32_t floatings;
} ArgumentCursor;

/* A register, or a slot in the thread. */
Operand argument_next(ArgumentCursor *cursor, Kind kind);

static inline Operand at_runtime_argument(uint32_t index)
{
    return at(THREAD_REGISTER, (int32_t)(offsetof(ThreadHead, runtime_arguments) + index * sizeof(Slot)));
}

static inline Operand at_class_of(Register object)
{
    return at_object(object, offsetof(Object, class));
}

static inline Operand at_length_of(Register array)
{
    return at_object(array, offsetof(Array, length));
}

/* ---- Frames ---- */

/* At `overflow`, emit sequence_decline_call. */
void sequence_enter_frame(Assembler *assembler, uint32_t frame_size, Label overflow);

/* Undoes sequence_enter_frame, and has the interpreter take the call. */
void sequence_decline_call(Assembler *assembler, MethodId method);
void sequence_leave_frame(Assembler *assembler); /* and returns */

/* At `slow`, call ROUTINE_POLL. */
void sequence_poll(Assembler *assembler, Label slow);

/* At `slow`, call ROUTINE_INITIALIZE_CLASS. */
void sequence_check_initialized(Assembler *assembler, ClassId class, Label slow);

/* ---- Calls, with the arguments in place. The site is at the offset that follows. ---- */

void sequence_call_method(Assembler *assembler, MethodId method);

/* These two take the receiver's class in eax, which `emit_move(RAX, at_class_of(RDI))` loads. */
void sequence_call_virtual(Assembler *assembler, uint32_t dispatch_index);

/* Changes r10 and r11. At `miss`, the arguments are intact. */
void sequence_call_interface(Assembler *assembler, ClassId interface, uint32_t dispatch_index, Label miss);

/* ---- Allocation. The result is a reference. ---- */

void sequence_new_instance(Assembler *assembler, Register result, ClassId class, uint32_t size,
                           Register temporary, Label slow);
void sequence_new_array(Assembler *assembler, Register result, ClassId class, Kind element, Register length,
                        Register temporary, Label slow);

void sequence_new_array_of_any_class(Assembler *assembler, Register result, Register class, Kind element,
                                     Register length, Register temporary, Label slow);
/* The length is not negative, and the size is below 2 GB. */
void sequence_new_fixed_array(Assembler *assembler, Register result, ClassId class, Kind element,
                              int32_t length, Register temporary, Label slow);

/* ---- The write barrier ---- */

/* `status` is the object's first byte. The test is the first instruction, so it can be a null check. */
void sequence_write_barrier(Assembler *assembler, Operand status, Label slow);

/* The slow path, which changes no register. `object` holds the reference, or is NO_REGISTER for the statics
 * of `holder`. */
void sequence_log_store(Assembler *assembler, Register object, ClassId holder, Operand slot);

/* ---- Monitors. These also change rax, which is none of their operands. ---- */

void sequence_monitor_enter(Assembler *assembler, Register object, LockFlags lock_flags,
                            Register first_temporary, Register second_temporary, Label slow);

/* `object` is NO_REGISTER when leaving a synchronized method. Otherwise null goes to `slow`, too. */
void sequence_monitor_exit(Assembler *assembler, Register object, Register first_temporary,
                           Register second_temporary, Label slow);

/* ---- Type checks. `class` holds a NarrowClass, and is preserved. ---- */

/* Leaves the flags at IF_EQUAL exactly if it is a subtype. Only an interface, an array of one, or a very
 * deep class needs the temporary. */
void sequence_test_subtype(Assembler *assembler, Register class, ClassId target, Register temporary);

/* For a target in a register. IF_EQUAL means a subtype; otherwise sequence_test_subtype_slowly decides. */
void sequence_test_subtype_quickly(Assembler *assembler, Register class, Register target, Register temporary);

/* Leaves the flags at IF_EQUAL exactly if it is a subtype. Changes no register. */
void sequence_test_subtype_slowly(Assembler *assembler, Register class, Register target);

/* ---- Arithmetic ---- */

/* f2i, f2l, d2i and d2l, with Java's results for NaN and for what is out of range. */
void sequence_truncate(Assembler *assembler, Kind to, Register result, Kind from, Register value);
