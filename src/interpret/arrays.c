/* arrays.c: making arrays, and their elements. */
#include "heap/heap.h"
#include "interpret/machine.h"
#include "link/loader.h"
#include "link/resolve.h"

/* `sp` is at the index. */
static HANDLER(throw_out_of_bounds)
{
    SAVE();
    jit_note_trap(body, machine_bci(body, ip), TRAP_RANGE_CHECK);
    throw_index_out_of_bounds(thread, sp[0].i, array_length(slot_object(sp[1])));
    GO_TO(resume);
}

static HANDLER(throw_array_store)
{
    SAVE();
    jit_note_trap(body, machine_bci(body, ip), TRAP_ARRAY_STORE);
    throw_array_store(thread, object_class(slot_object(sp[-1])));
    GO_TO(resume);
}

/* Pops any value, and declares `array` and `index`. */
#define CHECK_ELEMENT(value_slots)                        \
    sp += (value_slots);                                  \
    Object *array = slot_object(sp[1]);                   \
    uint32_t index = (uint32_t)sp[0].i;                   \
    REQUIRE_OBJECT(array);                                \
    if (UNLIKELY(index >= (uint32_t)array_length(array))) \
    GO_TO(throw_out_of_bounds)

#define LOAD(name, Type, slots, slot_of)                     \
    HANDLER(name)                                            \
    {                                                        \
        CHECK_ELEMENT(0);                                    \
        sp[1] = slot_of(ARRAY_ELEMENTS(Type, array)[index]); \
        sp += 2 - (slots);                                   \
        NEXT(1);                                             \
    }

LOAD(IALOAD, int32_t, 1, slot_of_int)
LOAD(LALOAD, int64_t, 2, slot_of_long)
LOAD(FALOAD, int32_t, 1, slot_of_int)
LOAD(DALOAD, int64_t, 2, slot_of_long)
LOAD(AALOAD, int32_t, 1, slot_of_int)
LOAD(BALOAD, int8_t, 1, slot_of_int)
LOAD(CALOAD, uint16_t, 1, slot_of_int)
LOAD(SALOAD, int16_t, 1, slot_of_int)

#define STORE(name, Type, slots, value)                     \
    HANDLER(name)                                           \
    {                                                       \
        CHECK_ELEMENT(slots);                               \
        ARRAY_ELEMENTS(Type, array)[index] = (Type)(value); \
        sp += 2;                                            \
        NEXT(1);                                            \
    }

STORE(IASTORE, int32_t, 1, sp[-1].i)
STORE(LASTORE, int64_t, 2, sp[-1].j)
STORE(FASTORE, int32_t, 1, sp[-1].i)
STORE(DASTORE, int64_t, 2, sp[-1].j)
STORE(BASTORE, int8_t, 1, object_class(array) == core.array[KIND_BOOLEAN] ? sp[-1].i & 1 : sp[-1].i)
STORE(CASTORE, int16_t, 1, sp[-1].i)
STORE(SASTORE, int16_t, 1, sp[-1].i)

HANDLER(AASTORE)
{
    CHECK_ELEMENT(1);
    const Object *value = slot_object(sp[-1]);
    if (value && UNLIKELY(!class_is_subtype(object_class(value), class_component(object_class(array)))))
        GO_TO(throw_array_store);
    heap_store_element(thread, array, (int32_t)index, value);
    sp += 2;
    NEXT(1);
}

HANDLER(ARRAYLENGTH)
{
    const Object *array = slot_object(sp[0]);
    REQUIRE_OBJECT(array);
    sp[0] = slot_of_int(array_length(array));
    NEXT(1);
}

HANDLER(NEWARRAY)
{
    SAVE();
    const Object *array = heap_new_array(thread, core.array[kind_of_newarray_operand(ip[1])], sp[0].i);
    if (UNLIKELY(!array))
        GO_TO(resume);
    sp[0] = slot_of_object(array);
    NEXT(2);
}

HANDLER(ANEWARRAY)
{
    SAVE();
    Class *component = resolve_class(thread, body->method->holder, read_u2(ip + 1));
    const Class *class = component ? class_array_of(thread, component) : nullptr;
    const Object *array = class ? heap_new_array(thread, class, sp[0].i) : nullptr;
    if (UNLIKELY(!array))
        GO_TO(resume);
    sp[0] = slot_of_object(array);
    NEXT(3);
}

static Object *new_multi_array(Thread *thread, const Class *class, uint32_t dimensions,
                               const Slot *last_length)
{
    int32_t lengths[UINT8_MAX];
    for (uint32_t i = 0; i < dimensions; i++)
        lengths[i] = last_length[dimensions - 1 - i].i;
    return heap_new_multi_array(thread, class, dimensions, lengths);
}

HANDLER(MULTIANEWARRAY)
{
    SAVE();
    const Class *class = resolve_class(thread, body->method->holder, read_u2(ip + 1));
    const Object *array = class ? new_multi_array(thread, class, ip[3], sp) : nullptr;
    if (!array)
        GO_TO(resume);
    sp += ip[3] - 1;
    sp[0] = slot_of_object(array);
    NEXT(4);
}
