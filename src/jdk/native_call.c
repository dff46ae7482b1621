/* native_call.c: finding what implements a native method, and calling it. */
#include "base/flags.h"
#include "base/log.h"
#include "classfile/descriptor.h"
#include "code/stack_walker.h"
#include "jdk/jni_invoke.h"
#include "jdk/support.h"
#include "jdk/threads.h"
#include "link/jdk_library.h"
#include "object/agent_events.h"

#include <ctype.h>
#include <dlfcn.h>

/* The linker defines these. */
extern const BuiltinTable first_builtin_table[] __asm__("__start_builtin_tables");
extern const BuiltinTable end_of_builtin_tables[] __asm__("__stop_builtin_tables");

static BuiltinFunction find_builtin(const Method *method)
{
    bool has_table = false;
    for (const BuiltinTable *table = first_builtin_table; table != end_of_builtin_tables; table++) {
        if (!symbol_is(method->holder->name, table->class))
            continue;
        has_table = true;
        for (const Builtin *builtin = table->builtins; builtin != table->builtins + table->count; builtin++) {
            if ((!builtin->name || symbol_is(method->name, builtin->name)) &&
                (!builtin->descriptor || symbol_is(method->descriptor, builtin->descriptor)))
                return builtin->function;
        }
    }
    return has_table && symbol_is(method->name, "registerNatives") ? builtin_zero : nullptr;
}

static const char *mangle(Arena *arena, Utf8 text)
{
    Characters characters = characters_decode(arena, text);
    char *mangled = arena_allocate(arena, (size_t)characters.length * sizeof "_01234" + 1);
    char *end = mangled;
    for (int32_t i = 0; i < characters.length; i++) {
        uint16_t character = characters_at(characters, i);
        const char *escaped = "_;[";
        const char *escape = character && character < 128 ? strchr(escaped, character) : nullptr;
        if (escape)
            end += sprintf(end, "_%td", escape - escaped + 1);
        else if (character < 128 && (isalnum(character) || character == '/'))
            *end++ = (char)(character == '/' ? '_' : character);
        else
            end += sprintf(end, "_0%04x", character);
    }
    return mangled;
}

static NativeFunction find_exported(Thread *thread, const Method *method, const char *name)
{
    static KnownMethod find =
        KNOWN_METHOD("java/lang/ClassLoader", "findNative",
                     "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J");
    const Class *holder = method->holder;
    NativeFunction function =
        holder->loader == boot_loader ? (NativeFunction)dlsym(jdk_library("java"), name) : nullptr;
    if (function)
        return function;
    Handle entry_name = handle_new(thread, string_from_text(thread, name));
    Handle java_name =
        handle_new(thread, entry_name.slot ? string_from_text(thread, method->name->text) : nullptr);
    if (!java_name.slot)
        return nullptr;
    function = (NativeFunction)java_call(thread, known_method(thread, &find),
                                         VALUES({ .handle = loader_handle(holder->loader) },
                                                { .handle = class_mirror_handle(holder) },
                                                { .handle = entry_name }, { .handle = java_name }))
                   .j;
    return function || thread_has_exception(thread) ? function : agents_find_function(name);
}

static NativeFunction find_by_name(Thread *thread, const Method *method)
{
    SCRATCH_ARENA(scratch);
    const Symbol *class = method->holder->name;
    const char *descriptor = method->descriptor->text;
    const char *name =
        arena_format(&scratch, "Java_%s_%s", mangle(&scratch, (Utf8){ class->text, class->length }),
                     mangle(&scratch, (Utf8){ method->name->text, method->name->length }));
    NativeFunction function = find_exported(thread, method, name);
    if (!function && !thread_has_exception(thread)) {
        Utf8 parameters = { descriptor + 1, (uint32_t)(descriptor_result(descriptor) - descriptor) - 2 };
        function = find_exported(thread, method,
                                 arena_format(&scratch, "%s__%s", name, mangle(&scratch, parameters)));
    }
    return function;
}

static NativeFunction link_native(Thread *thread, Method *method)
{
    SCRATCH_ARENA(scratch);
    NativeFunction function = find_by_name(thread, method);
    const Method *wrapper = agents_outermost_wrapper(method);
    if (!function && wrapper != method && !thread_has_exception(thread))
        function = find_by_name(thread, wrapper);
    LOG(JNI_RESOLVE, DEBUG, "[Dynamic-linking native method %s.%s ... %s]",
        class_external_name(&scratch, method->holder), method->name->text, function ? "JNI" : "not found");
    if (function && AGENT_WANTS(NATIVE_METHOD_BIND))
        function = agents_bind_native(thread, method, function);
    if (function)
        method->native = function;
    else if (!thread_has_exception(thread))
        throw_new(thread, EXCEPTION_UNSATISFIED_LINK, "%s",
                  method_external_name(&scratch, method->holder, method->name, method->descriptor));
    return function;
}

static void gather_values(Thread *thread, const Method *method, Arguments arguments, Slot *values)
{
    int32_t slot = 0;
    Handle subject = method_is_static(method) ? handle_new(thread, class_mirror(method->holder))
                                              : argument_handle(arguments, slot++);
    values++->bits = (uintptr_t)thread_jni(thread);
    values++->bits = (uintptr_t)subject.slot;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type)) {
        *values = argument(arguments, slot);
        if (*type == 'L' || *type == '[')
            values->bits = (uintptr_t)argument_handle(arguments, slot).slot;
        values++;
        slot += 1 + (*type == 'J' || *type == 'D');
    }
}

static Slot convert_result(const Thread *thread, Kind kind, NativeResult result)
{
    switch (kind) {
    case KIND_BOOLEAN:
        return result_int((uint8_t)result.integer != 0);
    case KIND_BYTE:
        return result_int((int8_t)result.integer);
    case KIND_CHAR:
        return result_int((uint16_t)result.integer);
    case KIND_SHORT:
        return result_int((int16_t)result.integer);
    case KIND_FLOAT:
    case KIND_DOUBLE:
        return (Slot){ .d = result.floating };
    case KIND_REFERENCE:
        return thread_has_exception(thread) ? RESULT_VOID
                                            : result_object(object_of_jni((jobject)result.integer));
    default:
        return (Slot){ .bits = result.integer };
    }
}

static Slot call_through_jni(Thread *thread, Arguments arguments)
{
    Method *method = frame_body(thread->head.top.frame)->method;
    NativeFunction function = method->native;
    if (UNLIKELY(!function))
        function = link_native(thread, method);
    if (UNLIKELY(!function))
        return RESULT_VOID;
    Slot values[JNI_LEADING_VALUES + ARGUMENT_LIMIT];
    gather_values(thread, method, arguments, values);
    const char *outer_unchecked_call = thread->library->unchecked_call;
    thread->library->unchecked_call = nullptr;
    thread_become_safe(thread);
    NativeResult result = jni_invoke(method, function, values);
    thread_become_running(thread);
    thread->library->unchecked_call = outer_unchecked_call;
    return convert_result(thread, method->result, result);
}

bool native_is_foreign(const Method *method)
{
    return method->body->builtin == (NativeFunction)call_through_jni;
}

bool native_is_plain_jni(const Method *method)
{
    return native_is_foreign(method) && !flags.CheckJNICalls;
}

Slot native_call(Thread *thread, Method *method, Slot *first_argument)
{
    HANDLE_SCOPE(thread);
    MethodBody *body = method->body;
    if (UNLIKELY(!body->builtin)) {
        BuiltinFunction builtin =
            method->holder->loader == boot_loader ? find_builtin(agents_outermost_wrapper(method)) : nullptr;
        body->builtin = (NativeFunction)(builtin ? builtin : call_through_jni);
    }
    Slot result = ((BuiltinFunction)body->builtin)(thread, (Arguments){ first_argument });
    if (UNLIKELY(thread->has_memory_fault))
        thread_throw_memory_fault(thread);
    return result;
}
