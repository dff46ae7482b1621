/*
 * interpreter_layout.h: what code from LLVM knows of the interpreter.
 *
 * Such code is a function with the signature of the interpreter's handlers, and runs on the C stack. Its
 * frames are interpreted ones, and it leaves by tail calls only. It reaches no safepoint: for a poll, an
 * exception or anything rare it brings the frames up to date and lets the interpreter run the instruction. So
 * no pause ever finds it running, and nothing else in the VM has to know its frames.
 */
#pragma once

#include "layout/thread_layout.h"

/* The start of a MethodBody. The last two are handlers. */
typedef struct {
    uint8_t *instructions;
    const uint32_t *resolved;
    uint32_t frame_size;
    uint32_t empty_extent;
    int32_t countdowns[2];
    CodeAddress enter;  /* for a new frame, with a null `ip`; null leaves it to SERVICE_CALL */
    CodeAddress resume; /* goes on at `ip`; null leaves it to the interpreter */
} BodyHead;

/* Of the body, in a Method. */
constexpr uint32_t METHOD_BODY_OFFSET = sizeof(MethodHead);

/* These follow the 256 handlers in the table that every handler is given. */
typedef enum : uint8_t {
    /* Handlers. */
    SERVICE_INTERPRET, /* from `ip` */
    SERVICE_LEARN,     /* the same, at an instruction that was unresolved when thread->callee was compiled */
    SERVICE_CALL,      /* the frame has its link and arguments */
    SERVICE_START,     /* the same, but never enters the method's code before it has polled */

    SERVICE_RETURN_ADDRESS, /* of a frame whose caller is interpreted */

    /* C functions that reach no safepoint. Those with a result return 0 if they did nothing. */
    SERVICE_ALLOCATE,   /* (thread, size): zeroed bytes */
    SERVICE_LOG_STORE,  /* (thread, object, slot) */
    SERVICE_IS_SUBTYPE, /* (class, class) */
    SERVICE_LOCK,       /* (thread, object) */
    SERVICE_UNLOCK,     /* (thread, object) */
    SERVICE_COPY,       /* (source, index, target, index, count) */
    SERVICE_REMAINDER,  /* (double, double) */
    SERVICE_COUNT
} Service;

constexpr uint32_t OPCODE_HANDLERS = 256;

/* In the interpreter's copy of a five-byte invoke, at offset 3. No opcode has this value. */
constexpr uint8_t LONG_INVOKE_MARK = 0xff;
