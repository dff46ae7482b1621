/* values.c: instructions that only move values: constants, locals and the operand stack. */
#include "interpret/machine.h"
#include "link/resolve.h"

HANDLER(NOP)
{
    NEXT(1);
}

#define PUSH(name, slots, length, value) \
    HANDLER(name)                        \
    {                                    \
        sp[-1] = value;                  \
        sp -= (slots);                   \
        NEXT(length);                    \
    }

PUSH(ACONST_NULL, 1, 1, slot_of_int(0))
PUSH(ICONST_M1, 1, 1, slot_of_int(-1))
PUSH(ICONST_0, 1, 1, slot_of_int(0))
PUSH(ICONST_1, 1, 1, slot_of_int(1))
PUSH(ICONST_2, 1, 1, slot_of_int(2))
PUSH(ICONST_3, 1, 1, slot_of_int(3))
PUSH(ICONST_4, 1, 1, slot_of_int(4))
PUSH(ICONST_5, 1, 1, slot_of_int(5))
PUSH(LCONST_0, 2, 1, slot_of_long(0))
PUSH(LCONST_1, 2, 1, slot_of_long(1))
PUSH(FCONST_0, 1, 1, slot_of_float(0))
PUSH(FCONST_1, 1, 1, slot_of_float(1))
PUSH(FCONST_2, 1, 1, slot_of_float(2))
PUSH(DCONST_0, 2, 1, slot_of_double(0))
PUSH(DCONST_1, 2, 1, slot_of_double(1))
PUSH(BIPUSH, 1, 2, slot_of_int((int8_t)ip[1]))
PUSH(SIPUSH, 1, 3, slot_of_int((int16_t)read_u2(ip + 1)))
PUSH(LOAD_ROOT, 1, 2, slot_of_int(*FROM_LOW_ADDRESS(int32_t, body->resolved[ip[1]])))
PUSH(LOAD_ROOT_WIDE, 1, 3, slot_of_int(*FROM_LOW_ADDRESS(int32_t, body->resolved[read_u2(ip + 1)])))

static HANDLER(load_constant)
{
    Class *user = body->method->holder;
    bool is_short = body->code.bytes[machine_bci(body, ip)] == OP_LDC;
    uint16_t index = is_short ? ip[1] : read_u2(ip + 1);
    Kind kind = resolved_constant(user, index, &sp[-1]);
    if (kind == KIND_VOID) {
        SAVE();
        resolve_object_constant(thread, user, index);
        GO_TO(resume);
    }
    if (kind == KIND_REFERENCE && constant_tag(&user->file, index) != TAG_CLASS)
        rewrite_opcode(ip, is_short ? QUICK_LOAD_ROOT : QUICK_LOAD_ROOT_WIDE);
    sp -= kind_slots(kind);
    NEXT(is_short ? 2 : 3);
}

#define LOAD_CONSTANT(name, index, length, slots, integer_tag, floating_tag) \
    HANDLER(name)                                                            \
    {                                                                        \
        const ClassFile *file = &body->method->holder->file;                 \
        uint8_t tag = constant_operands(file, index)[-1];                    \
        if (tag != (integer_tag) && tag != (floating_tag))                   \
            GO_TO(load_constant);                                            \
        sp[-1].bits = constant_bits(file, index);                            \
        sp -= (slots);                                                       \
        NEXT(length);                                                        \
    }

LOAD_CONSTANT(LDC, ip[1], 2, 1, TAG_INTEGER, TAG_FLOAT)
LOAD_CONSTANT(LDC_W, read_u2(ip + 1), 3, 1, TAG_INTEGER, TAG_FLOAT)
LOAD_CONSTANT(LDC2_W, read_u2(ip + 1), 3, 2, TAG_LONG, TAG_DOUBLE)

#define STORE(name, slots, length, index)   \
    HANDLER(name)                           \
    {                                       \
        sp += (slots);                      \
        *machine_local(fp, index) = sp[-1]; \
        NEXT(length);                       \
    }

#define LOCAL_AT(letter, slots, index)                              \
    PUSH(letter##LOAD_##index, slots, 1, *machine_local(fp, index)) \
    STORE(letter##STORE_##index, slots, 1, index)

#define LOCALS(letter, slots)                               \
    PUSH(letter##LOAD, slots, 2, *machine_local(fp, ip[1])) \
    STORE(letter##STORE, slots, 2, ip[1])                   \
    LOCAL_AT(letter, slots, 0)                              \
    LOCAL_AT(letter, slots, 1)                              \
    LOCAL_AT(letter, slots, 2)                              \
    LOCAL_AT(letter, slots, 3)

LOCALS(I, 1)
LOCALS(L, 2)
LOCALS(F, 1)
LOCALS(D, 2)
LOCALS(A, 1)

HANDLER(IINC)
{
    Slot *local = machine_local(fp, ip[1]);
    *local = slot_of_int(local->i + (int8_t)ip[2]);
    NEXT(3);
}

HANDLER(WIDE)
{
    LocalAccess access = bytecode_local_access(ip, 0);
    Slot *local = machine_local(fp, access.index);
    if (access.action == LOCAL_INCREMENT) {
        *local = slot_of_int(local->i + access.increment);
        NEXT(6);
    }
    if (access.action == LOCAL_LOAD) {
        sp = machine_push(sp, access.kind, *local);
    } else {
        sp += kind_slots(access.kind);
        *local = sp[-1];
    }
    NEXT(4);
}

HANDLER(POP)
{
    sp += 1;
    NEXT(1);
}

HANDLER(POP2)
{
    sp += 2;
    NEXT(1);
}

/* Copies the top `count` slots beneath `depth` more. Volatile keeps the moves one slot wide. */
#define DUPLICATE(name, count, depth)                       \
    HANDLER(name)                                           \
    {                                                       \
        sp -= (count);                                      \
        volatile uint64_t *slots = &sp->bits;               \
        for (size_t i = 0; i < (count) + (depth); i++)      \
            slots[i] = slots[i + (count)];                  \
        for (size_t i = 0; (depth) > 0 && i < (count); i++) \
            slots[(count) + (depth) + i] = slots[i];        \
        NEXT(1);                                            \
    }

DUPLICATE(DUP, 1, 0)
DUPLICATE(DUP_X1, 1, 1)
DUPLICATE(DUP_X2, 1, 2)
DUPLICATE(DUP2, 2, 0)
DUPLICATE(DUP2_X1, 2, 1)
DUPLICATE(DUP2_X2, 2, 2)

HANDLER(SWAP)
{
    Slot top = sp[0];
    sp[0] = sp[1];
    sp[1] = top;
    NEXT(1);
}
