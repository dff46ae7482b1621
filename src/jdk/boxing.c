#include "jdk/boxing.h"

#include "jdk/support.h"

#define BOX(name) { KNOWN_CLASS("java/lang/" name), KNOWN_FIELD("java/lang/" name, "value") }

static struct {
    KnownClass class;
    KnownField value;
} boxes[KIND_REFERENCE] = {
    [KIND_BOOLEAN] = BOX("Boolean"), [KIND_CHAR] = BOX("Character"), [KIND_FLOAT] = BOX("Float"),
    [KIND_DOUBLE] = BOX("Double"),   [KIND_BYTE] = BOX("Byte"),      [KIND_SHORT] = BOX("Short"),
    [KIND_INT] = BOX("Integer"),     [KIND_LONG] = BOX("Long"),
};

Value value_load(Kind kind, const void *address)
{
    switch (kind) {
    case KIND_BOOLEAN:
        return (Value){ .i = *(const uint8_t *)address != 0 };
    case KIND_BYTE:
        return (Value){ .i = *(const int8_t *)address };
    case KIND_CHAR:
        return (Value){ .i = *(const uint16_t *)address };
    case KIND_SHORT:
        return (Value){ .i = *(const int16_t *)address };
    case KIND_INT:
    case KIND_FLOAT:
        return (Value){ .i = *(const int32_t *)address };
    default:
        return (Value){ .j = *(const int64_t *)address };
    }
}

void value_store(Kind kind, void *address, Value value)
{
    switch (kind_size(kind)) {
    case 1:
        *(int8_t *)address = (int8_t)value.i;
        break;
    case 2:
        *(int16_t *)address = (int16_t)value.i;
        break;
    case 4:
        *(int32_t *)address = value.i;
        break;
    default:
        *(int64_t *)address = value.j;
    }
}

Object *value_box(Thread *thread, Kind kind, Value value)
{
    const Class *class = known_class(thread, &boxes[kind].class);
    Object *box = class ? heap_new_instance(thread, class) : nullptr;
    if (box)
        value_store(kind, (uint8_t *)box + known_offset(&boxes[kind].value), value);
    return box;
}

Kind value_unbox(const Object *box, Value *value)
{
    for (Kind kind = 0; box && kind < KIND_REFERENCE; kind++) {
        if (object_class(box) == known_class_if_loaded(&boxes[kind].class)) {
            *value = value_load(kind, (const uint8_t *)box + known_offset(&boxes[kind].value));
            return kind;
        }
    }
    return KIND_VOID;
}

bool value_widen(Value *value, Kind from, Kind to)
{
    static const uint8_t ranks[KIND_COUNT] = {
        [KIND_BYTE] = 1, [KIND_SHORT] = 2, [KIND_CHAR] = 2,   [KIND_INT] = 3,
        [KIND_LONG] = 4, [KIND_FLOAT] = 5, [KIND_DOUBLE] = 6,
    };
    if (from == to)
        return true;
    if (!ranks[from] || ranks[from] >= ranks[to] || to == KIND_CHAR)
        return false;
    int64_t integer = from == KIND_LONG ? value->j : value->i;
    if (to == KIND_DOUBLE)
        value->d = from == KIND_FLOAT ? value->f : (double)integer;
    else if (to == KIND_FLOAT)
        value->f = (float)integer;
    else if (to == KIND_LONG)
        value->j = integer;
    return true;
}
