/* exceptions.c: the exceptions that the VM itself throws. */
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/loader.h"
#include "link/modules.h"
#include "object/agent_events.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Constructing an exception can throw another. Past this depth, it is taken to be endless. */
constexpr uint32_t THROWING_DEPTH_LIMIT = 16;

static KnownClass exception_classes[] = {
#define X(name, class) [EXCEPTION_##name] = KNOWN_CLASS(class),
    EXCEPTIONS(X)
#undef X
};

static KnownField message_field = KNOWN_FIELD("java/lang/Throwable", "detailMessage");
static KnownField cause_field = KNOWN_FIELD("java/lang/Throwable", "cause");
static KnownField backtrace_field = KNOWN_FIELD("java/lang/Throwable", "backtrace");
static KnownField depth_field = KNOWN_FIELD("java/lang/Throwable", "depth");

/* Thrown when there is no room even for an error. It has no stack trace, so it can be shared. */
static Reference *spare_out_of_memory;
static thread_local bool is_out_of_memory;

/* An instance whose constructor has not run, which Throwable allows for. */
static Handle make_unconstructed(Thread *thread, ExceptionKind kind, const char *message)
{
    Handle error = handle_new(thread, heap_new_instance(thread, exception_classes[kind].class));
    const Object *text = error.slot && message ? string_from_text(thread, message) : nullptr;
    if (thread_has_exception(thread))
        return (Handle){};
    heap_store(thread, handle_get(error), known_offset(&message_field), text);
    return error;
}

static void throw_unconstructed(Thread *thread, ExceptionKind kind, const char *message)
{
    HANDLE_SCOPE(thread);
    thread_take_exception(thread);
    Handle error = make_unconstructed(thread, kind, message);
    if (!error.slot)
        return;
    throwable_fill_in_stack_trace(thread, error);
    thread_throw(thread, handle_get(error));
}

bool exceptions_prepare(Thread *thread)
{
    HANDLE_SCOPE(thread);
    if (!known_class(thread, &exception_classes[EXCEPTION_OUT_OF_MEMORY]) ||
        !known_class(thread, &exception_classes[EXCEPTION_STACK_OVERFLOW]))
        return false;
    Handle error = make_unconstructed(thread, EXCEPTION_OUT_OF_MEMORY, "Java heap space");
    if (error.slot)
        spare_out_of_memory = heap_new_root(thread, boot_loader->group, handle_get(error));
    return error.slot != nullptr;
}

static void require_boot(ExceptionKind kind, const char *message)
{
    if (spare_out_of_memory)
        return;
    printf("Error occurred during initialization of VM\n%s: %s\n", exception_classes[kind].name,
           message ? message : "");
    exit(1);
}

void throw_out_of_memory(Thread *thread, const char *message)
{
    require_boot(EXCEPTION_OUT_OF_MEMORY, message);
    if (is_out_of_memory) {
        thread->head.exception = *spare_out_of_memory;
        return;
    }
    is_out_of_memory = true;
    out_of_memory_note(thread, message);
    if (AGENT_WANTS(RESOURCE_EXHAUSTED))
        agents_note_exhaustion(thread, message);
    throw_unconstructed(thread, EXCEPTION_OUT_OF_MEMORY, message);
    is_out_of_memory = false;
}

void throw_stack_overflow(Thread *thread)
{
    require_boot(EXCEPTION_STACK_OVERFLOW, nullptr);

    /* The library may be halfway through updating this cache. */
    thread->head.scoped_value_cache = (Reference){};
    throw_unconstructed(thread, EXCEPTION_STACK_OVERFLOW, nullptr);
}

static void construct_and_throw(Thread *thread, const Class *class, const char *descriptor, Handle argument)
{
    Method *constructor = class_declared_method(class, symbol_of("<init>"), symbol_of(descriptor));
    if (!constructor) {
        throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "%s.<init>%s", class->name->text, descriptor);
        return;
    }
    if (thread->throwing_depth == THROWING_DEPTH_LIMIT) {
        throw_stack_overflow(thread);
        return;
    }
    thread->throwing_depth++;
    Handle exception = java_construct(thread, constructor, VALUES({ .handle = argument }));
    thread->throwing_depth--;
    if (exception.slot)
        thread_throw(thread, handle_get(exception));
}

void throw_instance_of(Thread *thread, Class *class, const char *message)
{
    HANDLE_SCOPE(thread);
    thread_take_exception(thread);
    Handle text = handle_new(thread, message ? string_from_text(thread, message) : nullptr);
    if (!thread_has_exception(thread))
        construct_and_throw(thread, class, message ? "(Ljava/lang/String;)V" : "()V", text);
}

void throw_new(Thread *thread, ExceptionKind kind, const char *format, ...)
{
    char *message = nullptr;
    va_list arguments;
    va_start(arguments, format);
    if (format && vasprintf(&message, format, arguments) < 0)
        message = nullptr;
    va_end(arguments);
    require_boot(kind, message);
    thread_take_exception(thread);
    Class *class = known_class(thread, &exception_classes[kind]);
    if (class)
        throw_instance_of(thread, class, message);
    free(message);
}

void throw_wrapping(Thread *thread, KnownClass *class)
{
    HANDLE_SCOPE(thread);
    Handle cause = handle_new(thread, thread_take_exception(thread));
    const Class *wrapper = known_class(thread, class);
    if (wrapper)
        construct_and_throw(thread, wrapper, "(Ljava/lang/Throwable;)V", cause);
}

bool exception_pending_is(Thread *thread, ExceptionKind kind)
{
    const Class *class = known_class_if_loaded(&exception_classes[kind]);
    return class && object_is_instance(reference_decode(thread->head.exception), class);
}

void exception_set_cause(Thread *thread, ExceptionKind kind, Handle cause)
{
    if (cause.slot && exception_pending_is(thread, kind))
        heap_store(thread, reference_decode(thread->head.exception), known_offset(&cause_field),
                   handle_get(cause));
}

void exception_copy_stack_trace(Thread *thread, Handle original)
{
    Object *exception = reference_decode(thread->head.exception);
    if (exception == reference_decode(*spare_out_of_memory))
        return;
    const Object *from = handle_get(original);
    heap_store(thread, exception, known_offset(&backtrace_field),
               object_load(from, known_offset(&backtrace_field)));
    OBJECT_FIELD(int32_t, exception, known_offset(&depth_field)) =
        OBJECT_FIELD(int32_t, from, known_offset(&depth_field));
}

const char *exception_description(Arena *arena, const Object *exception)
{
    const char *name = class_external_name(arena, object_class(exception));
    const Object *message = object_load(exception, known_offset(&message_field));
    return message ? arena_format(arena, "%s: %s", name, string_to_text(arena, message)) : name;
}

void throw_index_out_of_bounds(Thread *thread, int32_t index, int32_t length)
{
    throw_new(thread, EXCEPTION_ARRAY_INDEX, "Index %d out of bounds for length %d", index, length);
}

void throw_class_cast(Thread *thread, const Class *class, const Class *target)
{
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_CLASS_CAST, "class %s cannot be cast to class %s (%s)",
              class_external_name(&scratch, class), class_external_name(&scratch, target),
              classes_whereabouts(&scratch, class, target));
}

void throw_array_store(Thread *thread, const Class *class)
{
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_ARRAY_STORE, "%s", class_external_name(&scratch, class));
}

void throw_not_implementing(Thread *thread, const Class *class, const Class *interface)
{
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
              "Class %s does not implement the requested interface %s", class_external_name(&scratch, class),
              class_external_name(&scratch, interface));
}
