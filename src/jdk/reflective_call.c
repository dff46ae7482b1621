/* reflective_call.c: Method.invoke and Constructor.newInstance, where method handles cannot do them. */
#include "classfile/descriptor.h"
#include "jdk/boxing.h"
#include "jdk/reflection.h"
#include "jdk/support.h"

static bool convert_argument(Thread *thread, const Class *type, const Object *given, Value *value)
{
    if (class_is_primitive(type))
        return value_widen(value, value_unbox(given, value), class_kind(type));
    value->handle = handle_new(thread, given);
    return !given || object_is_instance(given, type);
}

static bool convert_arguments(Thread *thread, const Object *types, const Object *given, Value *values)
{
    int32_t count = given ? array_length(given) : 0;
    if (count != array_length(types)) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "wrong number of arguments: %d expected: %d", count,
                  array_length(types));
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        if (!convert_argument(thread, mirror_class(array_load(types, i)), array_load(given, i), &values[i])) {
            throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "argument type mismatch");
            return false;
        }
    }
    return true;
}

static bool wrap_if_thrown(Thread *thread)
{
    static KnownClass wrapper = KNOWN_CLASS("java/lang/reflect/InvocationTargetException");
    if (!thread_has_exception(thread))
        return false;
    throw_wrapping(thread, &wrapper);
    return true;
}

static bool check_receiver(Thread *thread, const Object *receiver, const Class *holder)
{
    if (require_object(thread, receiver) && !object_is_instance(receiver, holder)) {
        SCRATCH_ARENA(arena);
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "object of type %s is not an instance of %s",
                  class_external_name(&arena, object_class(receiver)), class_external_name(&arena, holder));
    }
    return !thread_has_exception(thread);
}

static Slot invoke(Thread *thread, Arguments arguments)
{
    Method *method = reflected_method(argument_object(arguments, 0));
    bool has_receiver = !method_is_static(method);
    if (!class_initialize(thread, method->holder) ||
        (has_receiver && !check_receiver(thread, argument_object(arguments, 1), method->holder)))
        return RESULT_VOID;
    Value values[ARGUMENT_LIMIT];
    values[0].handle = argument_handle(arguments, 1);
    const Object *types = object_load(argument_object(arguments, 0),
                                      FIELD_OFFSET("java/lang/reflect/Method", "parameterTypes"));
    if (!convert_arguments(thread, types, argument_object(arguments, 2), values + has_receiver))
        return RESULT_VOID;
    Value result =
        has_receiver ? java_call_virtual(thread, method, values) : java_call(thread, method, values);
    if (wrap_if_thrown(thread) || method->result == KIND_VOID)
        return RESULT_VOID;
    return result_object(method->result == KIND_REFERENCE ? handle_get(result.handle)
                                                          : value_box(thread, method->result, result));
}

static Slot construct(Thread *thread, Arguments arguments)
{
    Method *constructor = reflected_method(argument_object(arguments, 0));
    Value values[ARGUMENT_LIMIT];
    Handle instance = handle_new(thread, reflect_allocate(thread, constructor->holder));
    values[0].handle = instance;
    const Object *types = object_load(argument_object(arguments, 0),
                                      FIELD_OFFSET("java/lang/reflect/Constructor", "parameterTypes"));
    if (!instance.slot || !convert_arguments(thread, types, argument_object(arguments, 1), values + 1))
        return RESULT_VOID;
    java_call(thread, constructor, values);
    return wrap_if_thrown(thread) ? RESULT_VOID : result_object(handle_get(instance));
}

BUILTINS(invoke_builtins, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor",
         { "invoke0", nullptr, invoke });
BUILTINS(construct_builtins, "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor",
         { "newInstance0", nullptr, construct });
