/* array_natives.c: java.lang.reflect.Array. */
#include "jdk/boxing.h"
#include "jdk/support.h"

constexpr int32_t DIMENSION_LIMIT = 255;

static bool require_array(Thread *thread, const Object *object)
{
    if (require_object(thread, object) && !class_is_array(object_class(object)))
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Argument is not an array");
    return !thread_has_exception(thread);
}

/* The element that the first two arguments name, or null with an exception. */
static uint8_t *element_address(Thread *thread, Arguments arguments, bool must_be_primitive, Kind *kind)
{
    Object *array = argument_object(arguments, 0);
    int32_t index = argument(arguments, 1).i;
    if (!require_array(thread, array))
        return nullptr;
    const ClassHead *class = &object_class(array)->head;
    *kind = class->element_kind;
    if (must_be_primitive && *kind == KIND_REFERENCE)
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    else if (index < 0 || index >= array_length(array))
        throw_new(thread, EXCEPTION_ARRAY_INDEX, nullptr);
    else
        return (uint8_t *)array + class->instance_size + ((size_t)index << class->element_shift);
    return nullptr;
}

static bool widen(Thread *thread, Value *value, Kind from, Kind to)
{
    if (value_widen(value, from, to))
        return true;
    throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "argument type mismatch");
    return false;
}

static Slot get_length(Thread *thread, Arguments arguments)
{
    const Object *array = argument_object(arguments, 0);
    return result_int(require_array(thread, array) ? array_length(array) : 0);
}

static Slot get(Thread *thread, Arguments arguments)
{
    Kind kind = KIND_VOID;
    const uint8_t *element = element_address(thread, arguments, false, &kind);
    if (!element)
        return RESULT_VOID;
    if (kind == KIND_REFERENCE)
        return result_object(reference_decode(*(const Reference *)element));
    return result_object(value_box(thread, kind, value_load(kind, element)));
}

static Slot set(Thread *thread, Arguments arguments)
{
    Kind kind = KIND_VOID;
    uint8_t *element = element_address(thread, arguments, false, &kind);
    if (!element)
        return RESULT_VOID;
    Object *array = argument_object(arguments, 0);
    const Object *object = argument_object(arguments, 2);
    Value value = {};
    if (kind != KIND_REFERENCE) {
        if (widen(thread, &value, value_unbox(object, &value), kind))
            value_store(kind, element, value);
    } else if (!object || object_is_instance(object, class_component(object_class(array)))) {
        heap_store_element(thread, array, argument(arguments, 1).i, object);
    } else {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "array element type mismatch");
    }
    return RESULT_VOID;
}

static Slot get_primitive(Thread *thread, Arguments arguments, Kind wanted)
{
    Kind kind = KIND_VOID;
    const uint8_t *element = element_address(thread, arguments, true, &kind);
    if (!element)
        return RESULT_VOID;
    Value value = value_load(kind, element);
    widen(thread, &value, kind, wanted);
    return kind_slots(wanted) == 2 ? result_long(value.j) : result_int(value.i);
}

static Slot set_primitive(Thread *thread, Arguments arguments, Kind given)
{
    Kind kind = KIND_VOID;
    uint8_t *element = element_address(thread, arguments, true, &kind);
    Value value = { .j = argument(arguments, 2).j };
    if (element && widen(thread, &value, given, kind))
        value_store(kind, element, value);
    return RESULT_VOID;
}

#define PRIMITIVES(X)   \
    X(Boolean, BOOLEAN) \
    X(Byte, BYTE) X(Char, CHAR) X(Short, SHORT) X(Int, INT) X(Long, LONG) X(Float, FLOAT) X(Double, DOUBLE)

#define X(Name, NAME)                                           \
    static Slot get_##NAME(Thread *thread, Arguments arguments) \
    {                                                           \
        return get_primitive(thread, arguments, KIND_##NAME);   \
    }                                                           \
    static Slot set_##NAME(Thread *thread, Arguments arguments) \
    {                                                           \
        return set_primitive(thread, arguments, KIND_##NAME);   \
    }
PRIMITIVES(X)
#undef X

/* Null with an exception if there can be no such array. */
static Class *array_class(Thread *thread, Class *element, int32_t dimensions)
{
    if (element == core.primitive[KIND_VOID]) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, nullptr);
        return nullptr;
    }
    if (dimensions < 1 || (int32_t)strspn(element->name->text, "[") + dimensions > DIMENSION_LIMIT) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "Wrong number of dimensions");
        return nullptr;
    }
    while (dimensions-- > 0)
        element = class_array_of(thread, element);
    return element;
}

static Slot new_array(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 0)))
        return RESULT_VOID;
    Class *element = argument_class(arguments, 0);
    const Class *class =
        element->head.array.bits ? class_widen(element->head.array) : array_class(thread, element, 1);
    return result_object(class ? heap_new_array(thread, class, argument(arguments, 1).i) : nullptr);
}

static Slot new_multi_array(Thread *thread, Arguments arguments)
{
    if (!require_object(thread, argument_object(arguments, 0)) ||
        !require_object(thread, argument_object(arguments, 1)))
        return RESULT_VOID;
    int32_t dimensions = array_length(argument_object(arguments, 1));
    const Class *class = array_class(thread, argument_class(arguments, 0), dimensions);
    if (!class)
        return RESULT_VOID;
    int32_t lengths[DIMENSION_LIMIT];
    memcpy(lengths, ARRAY_ELEMENTS(int32_t, argument_object(arguments, 1)),
           (size_t)dimensions * sizeof(int32_t));
    return result_object(heap_new_multi_array(thread, class, (uint32_t)dimensions, lengths));
}

// clang-format off
#define ACCESSORS(Name, NAME) { "get" #Name, nullptr, get_##NAME }, { "set" #Name, nullptr, set_##NAME },

BUILTINS(array_builtins, "java/lang/reflect/Array",
    PRIMITIVES(ACCESSORS)
    { "getLength", nullptr, get_length },
    { "get", nullptr, get },
    { "set", nullptr, set },
    { "newArray", nullptr, new_array },
    { "multiNewArray", nullptr, new_multi_array });
// clang-format on
