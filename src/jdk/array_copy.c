/* array_copy.c: System.arraycopy, with HotSpot's messages. */
#include "jdk/support.h"

typedef struct {
    Object *array;
    int32_t position;
    const char *role;
} Side;

static const char *element_title(const Object *array)
{
    Kind kind = object_class(array)->head.element_kind;
    return kind == KIND_REFERENCE ? "object array" : kind_keyword(kind);
}

static bool check_is_array(Thread *thread, Side side)
{
    if (class_is_array(object_class(side.array)))
        return true;
    SCRATCH_ARENA(arena);
    throw_new(thread, EXCEPTION_ARRAY_STORE, "arraycopy: %s type %s is not an array", side.role,
              class_external_name(&arena, object_class(side.array)));
    return false;
}

static bool check_kinds(Thread *thread, const Object *source, const Object *target)
{
    if (object_class(source)->head.element_kind == object_class(target)->head.element_kind)
        return true;
    throw_new(thread, EXCEPTION_ARRAY_STORE, "arraycopy: type mismatch: can not copy %s[] into %s[]",
              element_title(source), element_title(target));
    return false;
}

static bool check_start(Thread *thread, Side side)
{
    if (side.position < 0)
        throw_new(thread, EXCEPTION_ARRAY_INDEX, "arraycopy: %s index %d out of bounds for %s[%d]", side.role,
                  side.position, element_title(side.array), array_length(side.array));
    return side.position >= 0;
}

static bool check_count(Thread *thread, int32_t count)
{
    if (count < 0)
        throw_new(thread, EXCEPTION_ARRAY_INDEX, "arraycopy: length %d is negative", count);
    return count >= 0;
}

static bool check_end(Thread *thread, Side side, int32_t count)
{
    uint32_t end = (uint32_t)side.position + (uint32_t)count;
    if (end <= (uint32_t)array_length(side.array))
        return true;
    throw_new(thread, EXCEPTION_ARRAY_INDEX, "arraycopy: last %s index %u out of bounds for %s[%d]",
              side.role, end, element_title(side.array), array_length(side.array));
    return false;
}

static void throw_element_mismatch(Thread *thread, const Class *from, const Class *to)
{
    SCRATCH_ARENA(arena);
    throw_new(thread, EXCEPTION_ARRAY_STORE,
              class_is_subtype(to, from)
                  ? "arraycopy: element type mismatch: can not cast one of the elements of "
                    "%s[] to the type of the destination array, %s"
                  : "arraycopy: type mismatch: can not copy %s[] into %s[]",
              class_external_name(&arena, from), class_external_name(&arena, to));
}

/* The arrays are of different classes, so they do not overlap. */
static void copy_checked(Thread *thread, Side source, Side target, int32_t count)
{
    const Class *wanted = class_component(object_class(target.array));
    for (int32_t i = 0; i < count; i++) {
        const Object *element = array_load(source.array, source.position + i);
        if (element && !object_is_instance(element, wanted)) {
            throw_element_mismatch(thread, class_component(object_class(source.array)), wanted);
            return;
        }
        heap_store_element(thread, target.array, target.position + i, element);
    }
}

static uint8_t *first_element(Side side)
{
    const ClassHead *class = &object_class(side.array)->head;
    return (uint8_t *)side.array + class->instance_size + ((size_t)side.position << class->element_shift);
}

static Slot array_copy(Thread *thread, Arguments arguments)
{
    Side source = { argument_object(arguments, 0), argument(arguments, 1).i, "source" };
    Side target = { argument_object(arguments, 2), argument(arguments, 3).i, "destination" };
    int32_t count = argument(arguments, 4).i;
    if (!require_object(thread, source.array) || !require_object(thread, target.array) ||
        !check_is_array(thread, source) || !check_is_array(thread, target) ||
        !check_kinds(thread, source.array, target.array) || !check_start(thread, source) ||
        !check_start(thread, target) || !check_count(thread, count) || !check_end(thread, source, count) ||
        !check_end(thread, target, count))
        return RESULT_VOID;

    const Class *class = object_class(source.array);
    if (class->head.shape == SHAPE_PRIMITIVE_ARRAY)
        memmove(first_element(target), first_element(source), (size_t)count << class->head.element_shift);
    else if (class_is_subtype(class, object_class(target.array)))
        heap_copy_references(thread, target.array, (Reference *)first_element(target),
                             (const Reference *)first_element(source), (size_t)count);
    else
        copy_checked(thread, source, target, count);
    return RESULT_VOID;
}

BUILTINS(array_copy_builtins, "java/lang/System", { "arraycopy", nullptr, array_copy });
