#include "jdk/member_names.h"

#include "code/stack_walker.h"
#include "jdk/given_names.h"
#include "jdk/reflection.h"
#include "jdk/support.h"
#include "link/access.h"
#include "link/constraints.h"
#include "link/method_handles.h"
#include "link/resolve.h"

#define MEMBER_OFFSET(name) FIELD_OFFSET("java/lang/invoke/MemberName", name)

int32_t member_flags_of(const Method *method)
{
    return method->access | (method->name->text[0] == '<' ? MEMBER_CONSTRUCTOR : MEMBER_METHOD) |
           (method->annotations & ANNOTATION_CALLER_SENSITIVE ? MEMBER_CALLER_SENSITIVE : 0) |
           (method_is_hidden(method) ? MEMBER_HIDDEN : 0);
}

Object *resolved_method_new(Thread *thread, const Method *method)
{
    static KnownClass class = KNOWN_CLASS("java/lang/invoke/ResolvedMethodName");
    Object *resolved = handle_get(new_known_instance(thread, &class));
    if (!resolved)
        return nullptr;
    OBJECT_FIELD(uint32_t, resolved, injected.resolved_method) = low_address(method);
    heap_store(thread, resolved, FIELD_OFFSET("java/lang/invoke/ResolvedMethodName", "vmholder"),
               class_mirror(method->holder));
    return resolved;
}

Method *resolved_method_of(const Object *resolved)
{
    return FROM_LOW_ADDRESS(Method, OBJECT_FIELD(uint32_t, resolved, injected.resolved_method));
}

/* `named` is the class through which a dispatching call reached the method, or null for a direct call. */
static bool set_method(Thread *thread, Handle member, const Method *method, const Class *named)
{
    const Class *class = method->holder;
    ReferenceKind kind = method_is_static(method) ? REFERENCE_INVOKE_STATIC : REFERENCE_INVOKE_SPECIAL;
    if (named && method->dispatch_index != NO_DISPATCH_INDEX && !method_is_final(method)) {
        kind = class_is_interface(class) && class_is_interface(named) ? REFERENCE_INVOKE_INTERFACE
                                                                      : REFERENCE_INVOKE_VIRTUAL;
        class = class_is_interface(class) && !class_is_interface(named) ? named : class;
    }
    const Object *resolved = resolved_method_new(thread, method);
    if (!resolved)
        return false;
    store_field(thread, member, MEMBER_OFFSET("method"), resolved);
    store_field(thread, member, MEMBER_OFFSET("clazz"), class_mirror(class));
    OBJECT_FIELD(int32_t, handle_get(member), MEMBER_OFFSET("flags")) =
        member_flags_of(method) | kind << MEMBER_KIND_SHIFT;
    return true;
}

static void set_field(Thread *thread, Handle member, const Field *field, bool is_setter)
{
    int32_t kind = REFERENCE_GET_FIELD + (field->access & ACCESS_STATIC ? 1 : 0) + (is_setter ? 2 : 0);
    store_field(thread, member, MEMBER_OFFSET("clazz"), class_mirror(field->holder));
    OBJECT_FIELD(uint32_t, handle_get(member), injected.member_field) = low_address(field);
    OBJECT_FIELD(int32_t, handle_get(member), MEMBER_OFFSET("flags")) =
        field->access | MEMBER_FIELD | (field_is_trusted_final(field) ? MEMBER_TRUSTED_FINAL : 0) |
        kind << MEMBER_KIND_SHIFT;
}

static const Field *field_of(const Object *member)
{
    return FROM_LOW_ADDRESS(const Field, OBJECT_FIELD(uint32_t, member, injected.member_field));
}

static Slot initialize_from_reflection(Thread *thread, Arguments arguments)
{
    const Object *target = argument_object(arguments, 1);
    if (symbol_is(object_class(target)->name, "java/lang/reflect/Field")) {
        set_field(thread, argument_handle(arguments, 0), reflected_field(target), false);
        return RESULT_VOID;
    }

    /* The library makes its own handles for these, when it finds the name unresolved. */
    const Method *method = reflected_method(target);
    if (!method_needs_adapter(method))
        set_method(thread, argument_handle(arguments, 0), method, method->holder);
    return RESULT_VOID;
}

static const char *class_descriptor(Arena *arena, const Object *mirror)
{
    const Class *class = mirror_class(mirror);
    if (class_is_primitive(class))
        return arena_format(arena, "%c", kind_letter(class_kind(class)));
    return class_is_array(class) ? class->name->text : arena_format(arena, "L%s;", class->name->text);
}

/* A MemberName's type is a MethodType, a Class or a descriptor. */
static const Symbol *descriptor_of(const Object *type)
{
    SCRATCH_ARENA(scratch);
    if (object_class(type) == core.class)
        return symbol_of(class_descriptor(&scratch, type));
    if (object_class(type) == core.string)
        return symbol_of(string_to_text(&scratch, type));
    const Object *parameters = object_load(type, FIELD_OFFSET("java/lang/invoke/MethodType", "ptypes"));
    const char *text = "(";
    for (int32_t i = 0; i < array_length(parameters); i++)
        text = arena_format(&scratch, "%s%s", text, class_descriptor(&scratch, array_load(parameters, i)));
    const Object *result = object_load(type, FIELD_OFFSET("java/lang/invoke/MethodType", "rtype"));
    return symbol_of(arena_format(&scratch, "%s)%s", text, class_descriptor(&scratch, result)));
}

typedef struct {
    Class *caller; /* null if trusted */
    Class *class;
    const Symbol *name;
    const Symbol *descriptor;
    ReferenceKind kind;
} MemberRequest;

static bool resolve_member_method(Thread *thread, Handle member, const MemberRequest *request)
{
    Method *method = class_require_method(thread, request->class, request->name, request->descriptor);
    if (!method)
        return false;
    bool wants_interface = request->kind == REFERENCE_INVOKE_INTERFACE;
    bool dispatches = wants_interface || request->kind == REFERENCE_INVOKE_VIRTUAL;
    SCRATCH_ARENA(scratch);
    if (method_needs_adapter(method)) {
        throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "%s is signature polymorphic", request->name->text);
        return false;
    }
    if (method_is_static(method) != (request->kind == REFERENCE_INVOKE_STATIC) ||
        (dispatches && wants_interface != class_is_interface(request->class))) {
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "The wrong kind of reference to method %s",
                  method_external_name(&scratch, method->holder, method->name, method->descriptor));
        return false;
    }
    if (request->caller &&
        (!access_check_method(thread, request->caller, request->class, method) ||
         (method->attributes &&
          !constraints_impose(thread, request->caller, method->holder, method->name, method->descriptor))))
        return false;
    if (request->caller && request->kind == REFERENCE_INVOKE_SPECIAL)
        method = method_select_special(request->caller, request->class, method);
    return set_method(thread, member, method, dispatches ? request->class : nullptr);
}

static bool resolve_member(Thread *thread, Handle member, Class *caller)
{
    SCRATCH_ARENA(scratch);
    const Object *object = handle_get(member);
    const Symbol *name =
        symbol_of_given(thread, string_to_text(&scratch, object_load(object, MEMBER_OFFSET("name"))));
    if (!name)
        return false;
    int32_t member_flags = OBJECT_FIELD(int32_t, object, MEMBER_OFFSET("flags"));
    MemberRequest request = { .caller = caller,
                              .class = mirror_class(object_load(object, MEMBER_OFFSET("clazz"))),
                              .name = name,
                              .descriptor = descriptor_of(object_load(object, MEMBER_OFFSET("type"))),
                              .kind = (ReferenceKind)(member_flags >> MEMBER_KIND_SHIFT & 0xF) };
    if (class_is_array(request.class))
        request.class = core.object;
    if (!class_link(thread, request.class))
        return false;
    if (!(member_flags & MEMBER_FIELD))
        return resolve_member_method(thread, member, &request);
    const Field *field = class_require_field(thread, request.class, request.name, request.descriptor);
    if (!field ||
        (caller && !constraints_impose(thread, caller, field->holder, field->name, field->descriptor)))
        return false;
    set_field(thread, member, field, request.kind >= REFERENCE_PUT_FIELD);
    return true;
}

static Slot resolve(Thread *thread, Arguments arguments)
{
    const Object *member = argument_object(arguments, 0);
    if (object_load(member, MEMBER_OFFSET("method")) || field_of(member))
        return result_object(member);
    if (!object_load(member, MEMBER_OFFSET("clazz")) || !object_load(member, MEMBER_OFFSET("name")) ||
        !object_load(member, MEMBER_OFFSET("type"))) {
        throw_new(thread, EXCEPTION_ILLEGAL_ARGUMENT, "nothing to resolve");
        return RESULT_VOID;
    }
    if (resolve_member(thread, argument_handle(arguments, 0),
                       argument_object(arguments, 1) ? argument_class(arguments, 1) : nullptr))
        return result_object(argument_object(arguments, 0));
    if (argument(arguments, 3).i)
        thread_take_exception(thread);
    return RESULT_VOID;
}

static void fill_if_absent(Thread *thread, Handle member, uint32_t offset, const Symbol *text)
{
    if (!thread_has_exception(thread) && !object_load(handle_get(member), offset))
        store_field(thread, member, offset, string_intern_utf8(thread, (Utf8){ text->text, text->length }));
}

static Slot expand(Thread *thread, Arguments arguments)
{
    Handle member = argument_handle(arguments, 0);
    const Field *field = field_of(handle_get(member));
    const Object *resolved = object_load(handle_get(member), MEMBER_OFFSET("method"));
    if (!field && !resolved) {
        throw_new(thread, EXCEPTION_INTERNAL, "nothing to expand");
        return RESULT_VOID;
    }
    const Method *method = field ? nullptr : resolved_method_of(resolved);
    fill_if_absent(thread, member, MEMBER_OFFSET("name"), field ? field->name : method->name);
    fill_if_absent(thread, member, MEMBER_OFFSET("type"), field ? field->descriptor : method->descriptor);
    return RESULT_VOID;
}

static Slot field_offset(Thread *, Arguments arguments)
{
    return result_long(field_of(argument_object(arguments, 0))->offset);
}

static Slot static_field_base(Thread *, Arguments arguments)
{
    return result_class(field_of(argument_object(arguments, 0))->holder);
}

/* Only the library's assertions ask: a Long that is negative for a direct call, and the member's owner. */
static Slot member_vm_info(Thread *thread, Arguments arguments)
{
    static KnownMethod box = KNOWN_METHOD("java/lang/Long", "valueOf", "(J)Ljava/lang/Long;");
    const Object *member = argument_object(arguments, 0);
    const Field *field = field_of(member);
    int32_t kind = OBJECT_FIELD(int32_t, member, MEMBER_OFFSET("flags")) >> MEMBER_KIND_SHIFT & 0xF;
    int64_t index = field ? (int64_t)field->offset : -1;
    if (kind == REFERENCE_INVOKE_VIRTUAL || kind == REFERENCE_INVOKE_INTERFACE)
        index = member_name_method(member)->dispatch_index;
    Handle boxed = java_call(thread, known_method(thread, &box), VALUES({ .j = index })).handle;
    Handle pair = boxed.slot ? new_object_array(thread, core.object, 2) : (Handle){};
    if (!pair.slot)
        return RESULT_VOID;
    store_element(thread, pair, 0, handle_get(boxed));
    store_element(thread, pair, 1, field ? class_mirror(field->holder) : argument_object(arguments, 0));
    return result_object(handle_get(pair));
}

static Slot set_call_site_target(Thread *thread, Arguments arguments)
{
    jit_set_call_site_target(thread, argument_handle(arguments, 0), argument_handle(arguments, 1));
    atomic_thread_fence(memory_order_seq_cst);
    return RESULT_VOID;
}

BUILTINS(method_handle_builtins, "java/lang/invoke/MethodHandleNatives",
         { "init", nullptr, initialize_from_reflection }, { "expand", nullptr, expand },
         { "resolve", nullptr, resolve }, { "objectFieldOffset", nullptr, field_offset },
         { "staticFieldOffset", nullptr, field_offset }, { "staticFieldBase", nullptr, static_field_base },
         { "getMemberVMInfo", nullptr, member_vm_info },
         { "setCallSiteTargetNormal", nullptr, set_call_site_target },
         { "setCallSiteTargetVolatile", nullptr, set_call_site_target },
         { "getNamedCon", nullptr, builtin_zero });

/* Only reflection and JNI reach a signature-polymorphic method as it is declared. */
static Slot refuse_reflective_call(Thread *thread, Arguments)
{
    const Method *method = frame_body(thread->head.top.frame)->method;
    throw_new(thread, EXCEPTION_UNSUPPORTED_OPERATION, "%s.%s cannot be invoked reflectively",
              strrchr(method->holder->name->text, '/') + 1, method->name->text);
    return RESULT_VOID;
}

BUILTINS(access_mode_builtins, "java/lang/invoke/VarHandle", { nullptr, nullptr, refuse_reflective_call });
BUILTINS(polymorphic_builtins, "java/lang/invoke/MethodHandle", { "invoke", nullptr, refuse_reflective_call },
         { "invokeExact", nullptr, refuse_reflective_call });
