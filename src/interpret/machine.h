/*
 * machine.h: the interpreter's registers, and what its handlers share.
 *
 * Each instruction is a function that ends by tail-calling the next, so the interpreter's state stays in
 * machine registers and the C stack never grows. `sp` points at the top operand. A slot is always written
 * whole, so that a later load of any width is forwarded from the store.
 *
 * The frame holds the position only after machine_save, which must precede anything that can reach a
 * safepoint or throw.
 *
 * To reach compiled code, a handler returns a Transfer to the stubs, which switch to the Java stack.
 */
#pragma once

#include "code/stack_walker.h"
#include "interpret/transfer.h"
#include "link/quick_opcodes.h"
#include "object/agent_events.h"
#include "object/upcalls.h"
#include "thread/thread.h"

typedef struct HandlerTable HandlerTable;

#define MACHINE_PARAMETERS                                                                    \
    [[maybe_unused]] Thread *thread, [[maybe_unused]] uint8_t *ip, [[maybe_unused]] Slot *sp, \
        [[maybe_unused]] FrameLink *fp, [[maybe_unused]] MethodBody *body,                    \
        [[maybe_unused]] const HandlerTable *table

#if __has_attribute(preserve_none)
#define HANDLER_CONVENTION __attribute__((preserve_none))
#else
#define HANDLER_CONVENTION
#endif

/* clang 19 cannot combine AddressSanitizer with that convention. */
#define HANDLER(name)  \
    HANDLER_CONVENTION \
    __attribute__((noinline, no_sanitize("address"))) Transfer handle_##name(MACHINE_PARAMETERS)

typedef HANDLER_CONVENTION Transfer (*Handler)(MACHINE_PARAMETERS);

struct HandlerTable {
    Handler handlers[OPCODE_HANDLERS];
    CodeAddress services[SERVICE_COUNT];
};

extern HandlerTable handler_table;

/* Another thread may have just rewritten it. Its operand, and what that leads to, were written first. */
static inline uint8_t machine_opcode(const uint8_t *ip)
{
    return PROCESSOR_KEEPS_ORDER ? *ip
                                 : atomic_load_explicit((const _Atomic uint8_t *)ip, memory_order_acquire);
}

#define GO_TO(name) [[clang::musttail]] return handle_##name(thread, ip, sp, fp, body, table)
#define DISPATCH() \
    [[clang::musttail]] return table->handlers[machine_opcode(ip)](thread, ip, sp, fp, body, table)

/* At the start of a method or after a call, where code from LLVM can take over. An agent needs the
 * interpreter, and an entry frame has no body. */
#define GO_ON()                                                                                        \
    do {                                                                                               \
        CodeAddress code = body ? atomic_load_explicit(&body->resume, memory_order_acquire) : nullptr; \
        if (UNLIKELY(code) && !agents_exist) [[clang::musttail]]                                       \
            return ((Handler)code)(thread, ip, sp, fp, body, table);                                   \
        DISPATCH();                                                                                    \
    } while (0)

#define NEXT(length)    \
    do {                \
        ip += (length); \
        DISPATCH();     \
    } while (0)

#define OPCODE(name, mnemonic, length, effect, flow) HANDLER(name);
#include "classfile/opcodes.def"
#undef OPCODE
#define X(name) HANDLER(name);
QUICK_OPCODES(X)
#undef X

/* Goes on from thread->top, and unwinds if an exception is pending. Reads only `thread` and `table`. */
HANDLER(resume);
HANDLER(throw_null_pointer);

/* The frame at `fp` has its link and its arguments. Runs `body` there, or its method's compiled code. */
HANDLER(call_in_place);

/* The same, but always interprets. */
HANDLER(start);

/* Calls thread->callee with the top operands. */
HANDLER(call_slowly);

#define REQUIRE_OBJECT(object)         \
    do {                               \
        if (UNLIKELY(!(object)))       \
            GO_TO(throw_null_pointer); \
    } while (0)

static inline void machine_save_position(FrameLink *fp, const uint8_t *ip, const Slot *sp)
{
    frame_state(fp)->instruction = low_address(ip);
    frame_state(fp)->extent = (uint32_t)((const uint8_t *)fp - (const uint8_t *)sp);
}

static inline void machine_save(Thread *thread, const uint8_t *ip, const Slot *sp, FrameLink *fp,
                                const MethodBody *body)
{
    machine_save_position(fp, ip, sp);
    thread->head.top = frame_interpreted_anchor(fp, body);
}

#define SAVE() machine_save(thread, ip, sp, fp, body)

static inline Slot *machine_stack(const FrameLink *fp, uint32_t extent)
{
    return (Slot *)((const uint8_t *)fp - extent);
}

static inline Slot *machine_local(const FrameLink *fp, size_t index)
{
    return frame_local(fp, 0) - index;
}

static inline uint32_t machine_bci(const MethodBody *body, const uint8_t *ip)
{
    return (uint32_t)(ip - body->instructions);
}

/* The two-byte operand as the class file has it. */
static inline uint16_t original_operand(const MethodBody *body, const uint8_t *ip)
{
    return read_u2(body->code.bytes + machine_bci(body, ip) + 1);
}

static inline uint16_t quick_operand(const uint8_t *ip)
{
    uint16_t operand;
    memcpy(&operand, ip + 1, sizeof operand);
    return operand;
}

#define QUICK_CONSTANT(Type, body, ip) \
    FROM_LOW_ADDRESS(Type, atomic_load_explicit(&(body)->resolved[quick_operand(ip)], memory_order_relaxed))

static inline void rewrite_opcode(uint8_t *ip, uint8_t opcode)
{
    atomic_store_explicit((_Atomic uint8_t *)ip, opcode, memory_order_release);
}

/* Racing threads must write the same operand. */
static inline void quicken(uint8_t *ip, QuickOpcode opcode, uint16_t operand)
{
    memcpy(ip + 1, &operand, sizeof operand);
    rewrite_opcode(ip, opcode);
}

static inline Slot slot_of_int(int32_t value)
{
    return (Slot){ .bits = (uint32_t)value };
}

static inline Slot slot_of_long(int64_t value)
{
    return (Slot){ .j = value };
}

static inline Slot slot_of_float(float value)
{
    return (Slot){ .bits = __builtin_bit_cast(uint32_t, value) };
}

static inline Slot slot_of_double(double value)
{
    return (Slot){ .d = value };
}

static inline Slot slot_of_object(const Object *object)
{
    return (Slot){ .bits = reference_encode(object).bits };
}

static inline Object *slot_object(Slot slot)
{
    return reference_decode(slot.reference);
}

/* Returns the new top. */
static inline Slot *machine_push(Slot *sp, Kind kind, Slot value)
{
    sp[-1] = value;
    return sp - kind_slots(kind);
}

/* Whether this thread may use the class's static members without asking. */
static inline bool class_is_usable(const Thread *thread, const Class *class)
{
    return class_is_initialized(class) || class->initializer == thread;
}
