/* fields.c: instance and static fields. */
#include "heap/heap.h"
#include "interpret/machine.h"
#include "link/loader.h"
#include "link/resolve.h"

static inline Slot load_field(const Object *object, uint32_t offset, Kind kind)
{
    switch (kind) {
    case KIND_BOOLEAN:
    case KIND_BYTE:
        return slot_of_int(OBJECT_FIELD(_Atomic int8_t, object, offset));
    case KIND_CHAR:
        return slot_of_int(OBJECT_FIELD(_Atomic uint16_t, object, offset));
    case KIND_SHORT:
        return slot_of_int(OBJECT_FIELD(_Atomic int16_t, object, offset));
    case KIND_LONG:
    case KIND_DOUBLE:
        return slot_of_long(OBJECT_FIELD(_Atomic int64_t, object, offset));
    default:
        return slot_of_int(OBJECT_FIELD(_Atomic int32_t, object, offset));
    }
}

static inline void store_field(Thread *thread, Object *object, uint32_t offset, Kind kind, Slot value)
{
    if (kind == KIND_REFERENCE)
        heap_store(thread, object, offset, slot_object(value));
    else if (kind_size(kind) == 1)
        OBJECT_FIELD(int8_t, object, offset) = (int8_t)(kind == KIND_BOOLEAN ? value.i & 1 : value.i);
    else if (kind_size(kind) == 2)
        OBJECT_FIELD(int16_t, object, offset) = (int16_t)value.i;
    else if (kind_size(kind) == 4)
        OBJECT_FIELD(int32_t, object, offset) = value.i;
    else
        OBJECT_FIELD(int64_t, object, offset) = value.j;
}

static void store_any_field(Thread *thread, Object *object, const Field *field, Slot value)
{
    atomic_thread_fence(memory_order_release);
    store_field(thread, object, field->offset, field->kind, value);
    if (field->access & ACCESS_VOLATILE)
        atomic_thread_fence(memory_order_seq_cst);
}

static void quicken_field(uint8_t *ip, Opcode opcode, const Field *field, uint16_t index)
{
    static const QuickOpcode getters[KIND_COUNT] = {
        [KIND_BOOLEAN] = QUICK_GET_BYTE, [KIND_BYTE] = QUICK_GET_BYTE,      [KIND_CHAR] = QUICK_GET_CHAR,
        [KIND_SHORT] = QUICK_GET_SHORT,  [KIND_INT] = QUICK_GET_WORD,       [KIND_FLOAT] = QUICK_GET_WORD,
        [KIND_LONG] = QUICK_GET_LONG,    [KIND_REFERENCE] = QUICK_GET_WORD, [KIND_DOUBLE] = QUICK_GET_LONG,
    };
    static const QuickOpcode setters[KIND_COUNT] = {
        [KIND_BOOLEAN] = QUICK_PUT_BOOLEAN, [KIND_BYTE] = QUICK_PUT_BYTE,
        [KIND_CHAR] = QUICK_PUT_SHORT,      [KIND_SHORT] = QUICK_PUT_SHORT,
        [KIND_INT] = QUICK_PUT_WORD,        [KIND_FLOAT] = QUICK_PUT_WORD,
        [KIND_LONG] = QUICK_PUT_LONG,       [KIND_REFERENCE] = QUICK_PUT_REFERENCE,
        [KIND_DOUBLE] = QUICK_PUT_LONG,
    };
    bool is_near = field->offset <= UINT16_MAX;
    if (opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC)
        quicken(ip, opcode == OP_GETSTATIC ? QUICK_GET_STATIC_ANY : QUICK_PUT_STATIC_ANY, index);
    else if (opcode == OP_GETFIELD && is_near)
        quicken(ip, getters[field->kind], (uint16_t)field->offset);
    else if (opcode == OP_PUTFIELD && is_near && !(field->access & ACCESS_VOLATILE))
        quicken(ip, setters[field->kind], (uint16_t)field->offset);
    else
        quicken(ip, opcode == OP_GETFIELD ? QUICK_GET_ANY : QUICK_PUT_ANY, index);
}

static HANDLER(resolve_field)
{
    SAVE();
    uint32_t bci = machine_bci(body, ip);
    const Field *field = resolve_field_access(thread, body, bci);
    if (!field || ((field->access & ACCESS_STATIC) && !class_initialize(thread, field->holder)))
        GO_TO(resume);
    quicken_field(ip, body->code.bytes[bci], field, original_operand(body, ip));
    DISPATCH();
}

#define UNRESOLVED(name)      \
    HANDLER(name)             \
    {                         \
        GO_TO(resolve_field); \
    }

UNRESOLVED(GETFIELD)
UNRESOLVED(PUTFIELD)
UNRESOLVED(GETSTATIC)
UNRESOLVED(PUTSTATIC)

#define GET(name, offset, kind)                                            \
    HANDLER(name)                                                          \
    {                                                                      \
        const Object *object = slot_object(sp[0]);                         \
        REQUIRE_OBJECT(object);                                            \
        sp = machine_push(sp + 1, kind, load_field(object, offset, kind)); \
        NEXT(3);                                                           \
    }

GET(GET_BYTE, quick_operand(ip), KIND_BYTE)
GET(GET_CHAR, quick_operand(ip), KIND_CHAR)
GET(GET_SHORT, quick_operand(ip), KIND_SHORT)
GET(GET_WORD, quick_operand(ip), KIND_INT)
GET(GET_LONG, quick_operand(ip), KIND_LONG)
GET(GET_ANY, QUICK_CONSTANT(Field, body, ip)->offset, QUICK_CONSTANT(Field, body, ip)->kind)

HANDLER(THIS_BEFORE_FIELD)
{
    if (ip[1] != OP_GETFIELD)
        rewrite_opcode(ip, ip[1] == QUICK_GET_WORD ? (uint8_t)QUICK_THIS_GET_WORD : (uint8_t)OP_ALOAD_0);
    GO_TO(ALOAD_0);
}

HANDLER(THIS_GET_WORD)
{
    const Object *object = slot_object(*machine_local(fp, 0));
    if (UNLIKELY(!object))
        GO_TO(ALOAD_0);
    *--sp = load_field(object, quick_operand(ip + 1), KIND_INT);
    NEXT(4);
}

#define PUT(name, kind)                                               \
    HANDLER(name)                                                     \
    {                                                                 \
        Object *object = slot_object(sp[kind_slots(kind)]);           \
        REQUIRE_OBJECT(object);                                       \
        sp += kind_slots(kind) + 1;                                   \
        store_field(thread, object, quick_operand(ip), kind, sp[-2]); \
        NEXT(3);                                                      \
    }

PUT(PUT_BOOLEAN, KIND_BOOLEAN)
PUT(PUT_BYTE, KIND_BYTE)
PUT(PUT_SHORT, KIND_SHORT)
PUT(PUT_WORD, KIND_INT)
PUT(PUT_LONG, KIND_LONG)
PUT(PUT_REFERENCE, KIND_REFERENCE)

HANDLER(PUT_ANY)
{
    const Field *field = QUICK_CONSTANT(Field, body, ip);
    Object *object = slot_object(sp[kind_slots(field->kind)]);
    REQUIRE_OBJECT(object);
    sp += kind_slots(field->kind) + 1;
    store_any_field(thread, object, field, sp[-2]);
    NEXT(3);
}

#define GET_STATIC(name, kind)                                                                     \
    HANDLER(name)                                                                                  \
    {                                                                                              \
        const Field *field = QUICK_CONSTANT(Field, body, ip);                                      \
        sp = machine_push(sp, kind, load_field(class_mirror(field->holder), field->offset, kind)); \
        NEXT(3);                                                                                   \
    }

GET_STATIC(GET_STATIC_WORD, KIND_INT)
GET_STATIC(GET_STATIC_LONG, KIND_LONG)

HANDLER(GET_STATIC_ANY)
{
    const Field *field = QUICK_CONSTANT(Field, body, ip);
    if (!class_is_usable(thread, field->holder))
        GO_TO(resolve_field);
    if (kind_size(field->kind) >= 4 && class_is_initialized(field->holder))
        rewrite_opcode(ip, kind_size(field->kind) == 4 ? QUICK_GET_STATIC_WORD : QUICK_GET_STATIC_LONG);
    sp = machine_push(sp, field->kind, load_field(class_mirror(field->holder), field->offset, field->kind));
    NEXT(3);
}

HANDLER(PUT_STATIC_ANY)
{
    const Field *field = QUICK_CONSTANT(Field, body, ip);
    if (!class_is_usable(thread, field->holder))
        GO_TO(resolve_field);
    sp += kind_slots(field->kind);
    store_any_field(thread, class_mirror(field->holder), field, sp[-1]);
    NEXT(3);
}
