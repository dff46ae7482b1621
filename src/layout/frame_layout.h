/*
 * frame_layout.h: Java frames and the calling convention of compiled code.
 *
 * The Java stack grows down. Every frame, interpreted or compiled, starts with a FrameLink at a 16-byte
 * boundary, and its frame pointer points there. A frame's kind follows from the address at which it will
 * continue, which its callee's link holds. Arguments are never passed on the stack, so a frame is
 * self-contained and can be replaced in place. Nothing lives below the stack pointer.
 *
 * Interpreted and baseline frames go on, downwards, with an InterpreterState (baseline code leaves it
 * unwritten), the locals and the operand stack, one Slot each. A long or double takes two slots, as in
 * the bytecode, and lies in the one with the lower index. Only a slot's low four bytes mean anything for
 * the other kinds.
 *
 * The convention on x86-64 is C's, as far as it goes, so that a C function can be a method's entry:
 *
 *   r15           the thread; rbp the frame; rsp is 16-byte aligned at a call
 *   eax           the callee's NarrowMethod: a call is `mov eax, method; call [rax + entry]`
 *   rdi, rsi, rdx, rcx, r8, r9    the first integer and reference arguments, the receiver first
 *   xmm0 to xmm7  the first floating arguments
 *   rax, xmm0     the result
 *
 * Later arguments of either sort travel in the thread, at their own index in integer_arguments or
 * floating_arguments, and the callee takes them out before its first safepoint or call. Ints and
 * references are zero-extended in registers. The callee narrows a boolean, byte, char or short result to
 * an int in its range. No other register survives a call.
 *
 * The caller checks the receiver for null and initializes the class. The callee locks, if synchronized.
 * A prologue compares the bottom of its frame with stack_limit; if it is below, it undoes what it did,
 * and jumps with the arguments intact and eax set to ROUTINE_INTERPRET, which polls or throws.
 *
 * An on-stack replacement entry is jumped to, with rbp at an interpreter-layout frame whose operand stack
 * is empty, and rsp undefined but below the locals. It takes the frame over, with any locks it holds.
 */
#pragma once

#include "layout/class_layout.h"

typedef union {
    int32_t i;
    int64_t j;
    float f;
    double d;
    Reference reference;
    uint64_t bits;
} Slot;

typedef struct FrameLink {
    struct FrameLink *caller;
    CodeAddress return_address;
} FrameLink;

typedef struct {
    uint32_t body;        /* address of the MethodBody */
    uint32_t instruction; /* address of the current instruction in the interpreter's copy of the code */
    uint32_t extent;      /* bytes from the frame pointer down to the top operand */
    Kind awaited_result;  /* while compiled code runs on the frame's behalf */
    uint16_t announced;   /* under a debugger: the last bci that it was told of, inverted */
} InterpreterState;

static_assert(sizeof(InterpreterState) == 16);

constexpr uint32_t FRAME_ALIGNMENT = 16;
constexpr uint32_t INTEGER_ARGUMENT_REGISTERS = 6;
constexpr uint32_t FLOATING_ARGUMENT_REGISTERS = 8;
constexpr uint32_t ARGUMENT_LIMIT = 256;

/* From the frame pointer. Operand `n`, counted from the bottom of the stack, is local `max_locals + n`. */
static inline int32_t frame_local_offset(uint32_t index)
{
    return -(int32_t)(sizeof(InterpreterState) + (index + 1) * sizeof(Slot));
}

/* One slot beyond max_stack holds the argument that a linked call site appends. */
static inline uint32_t interpreter_frame_size(uint32_t max_locals, uint32_t max_stack)
{
    return (uint32_t)align_up((size_t)-frame_local_offset(max_locals + max_stack), FRAME_ALIGNMENT);
}

/* What ROUTINE_* runtime calls save below the calling frame, indexed by the hardware's numbers. */
typedef struct {
    Slot general[16];
    struct {
        Slot lanes[4];
    } vector[16];
} SavedRegisters;
