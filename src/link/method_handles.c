#include "link/method_handles.h"

#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "heap/java_string.h"
#include "link/access.h"
#include "link/failures.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "link/snapshot.h"
#include "link/spin/spin.h"
#include "link/versions.h"

#define NATIVES "java/lang/invoke/MethodHandleNatives"

static const struct {
    const char *name;
    Intrinsic intrinsic;
} primitives[] = {
    { "invokeBasic", INTRINSIC_INVOKE_BASIC },          { "linkToStatic", INTRINSIC_LINK_TO_STATIC },
    { "linkToSpecial", INTRINSIC_LINK_TO_SPECIAL },     { "linkToVirtual", INTRINSIC_LINK_TO_VIRTUAL },
    { "linkToInterface", INTRINSIC_LINK_TO_INTERFACE }, { "linkToNative", INTRINSIC_NONE },
};

/* Guards the making of erased methods, and the publishing of linked calls. */
static Mutex lock;

/* For each primitive, by descriptor. */
static SymbolMap erased_methods[COUNT_OF(primitives)];

bool class_name_has_polymorphic_methods(Utf8 name)
{
    return utf8_is(name, "java/lang/invoke/MethodHandle") || utf8_is(name, "java/lang/invoke/VarHandle");
}

bool method_needs_adapter(const Method *method)
{
    constexpr AccessFlags POLYMORPHIC = ACCESS_NATIVE | ACCESS_VARARGS;
    const Class *holder = method->holder;
    return (method->access & POLYMORPHIC) == POLYMORPHIC && holder->loader == boot_loader &&
           class_name_has_polymorphic_methods((Utf8){ holder->name->text, holder->name->length });
}

static char *append_erased(char *end, const char *type)
{
    Kind kind = kind_on_stack(kind_of_letter(*type));
    if (kind == KIND_REFERENCE)
        return stpcpy(end, "Ljava/lang/Object;");
    *end = kind_letter(kind);
    return end + 1;
}

static const Symbol *erase(const Symbol *descriptor)
{
    SCRATCH_ARENA(scratch);
    char *text = arena_allocate(&scratch, descriptor->length * sizeof "Ljava/lang/Object;");
    char *end = stpcpy(text, "(");
    const char *type = descriptor->text + 1;
    for (; *type != ')'; type = descriptor_skip_type(type))
        end = append_erased(end, type);
    append_erased(stpcpy(end, ")"), type + 1);
    return symbol_of(text);
}

static Method *erased_method(const Method *declared, size_t primitive, const Symbol *descriptor)
{
    HOLD(&lock);
    Method *method = FROM_LOW_ADDRESS(Method, symbol_map_get(&erased_methods[primitive], descriptor));
    if (method)
        return method;
    method = METADATA_NEW(&boot_loader->group->metadata, Method);
    method->name = declared->name;
    method->descriptor = descriptor;
    method->holder = declared->holder;
    method->access = (declared->access & ACCESS_STATIC) | ACCESS_NATIVE | ACCESS_FINAL | ACCESS_SYNTHETIC;
    method->annotations = ANNOTATION_HIDDEN;
    method->intrinsic = primitives[primitive].intrinsic;
    method_complete(method);
    jit_classify_method(method);
    symbol_map_put(&erased_methods[primitive], descriptor, low_address(method));
    return method;
}

Method *polymorphic_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    if (!class_name_has_polymorphic_methods((Utf8){ class->name->text, class->name->length }))
        return nullptr;
    Method *declared = class_declared_method(class, name, nullptr);
    if (!declared || !method_needs_adapter(declared))
        return nullptr;
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (symbol_is(name, primitives[i].name))
            return erased_method(declared, i, erase(descriptor));
    }
    return declared;
}

Method *member_name_method(const Object *member_name)
{
    static KnownField method = KNOWN_FIELD("java/lang/invoke/MemberName", "method");
    const Object *resolved = object_load(member_name, known_offset(&method));
    return FROM_LOW_ADDRESS(Method, OBJECT_FIELD(uint32_t, resolved, injected.resolved_method));
}

Method *method_handle_target(const Object *method_handle)
{
    static KnownField form = KNOWN_FIELD("java/lang/invoke/MethodHandle", "form");
    static KnownField entry = KNOWN_FIELD("java/lang/invoke/LambdaForm", "vmentry");
    return member_name_method(
        object_load(object_load(method_handle, known_offset(&form)), known_offset(&entry)));
}

Class *accessible_type(Thread *thread, const Class *user, const char *descriptor)
{
    Class *class = loader_load_type(thread, user->loader, descriptor);
    return class && access_check_class(thread, user, class) ? class : nullptr;
}

Handle method_type_for(Thread *thread, Class *user, const Symbol *descriptor)
{
    static KnownMethod find =
        KNOWN_METHOD(NATIVES, "findMethodHandleType",
                     "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
    int32_t count = 0;
    for (const char *type = descriptor->text + 1; *type != ')'; type = descriptor_skip_type(type))
        count++;
    Handle parameters = handle_new(thread, heap_new_array(thread, class_array_of(thread, core.class), count));
    const char *type = descriptor->text + 1;
    for (int32_t i = 0; parameters.slot && i < count; i++, type = descriptor_skip_type(type)) {
        const Class *class = accessible_type(thread, user, type);
        if (!class)
            return (Handle){};
        heap_store_element(thread, handle_get(parameters), i, class_mirror(class));
    }
    const Class *result = parameters.slot ? accessible_type(thread, user, type + 1) : nullptr;
    if (!result)
        return (Handle){};
    return java_call(thread, known_method(thread, &find),
                     VALUES({ .handle = class_mirror_handle(result) }, { .handle = parameters }))
        .handle;
}

static Handle link_dynamic_call(Thread *thread, Class *user, uint16_t index, Handle appendix_box)
{
    static KnownMethod link =
        KNOWN_METHOD(NATIVES, "linkCallSite",
                     "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
                     "Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
    Value values[BOOTSTRAP_VALUE_COUNT + 1] = { [BOOTSTRAP_VALUE_COUNT].handle = appendix_box };
    if (!bootstrap_prepare(thread, user, index, values))
        return (Handle){};
    return java_call(thread, known_method(thread, &link), values).handle;
}

static Handle link_polymorphic_call(Thread *thread, Class *user, uint16_t index, Handle appendix_box)
{
    static KnownMethod link =
        KNOWN_METHOD(NATIVES, "linkMethod",
                     "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;"
                     "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
    NameAndType member = constant_name_and_type(user, index);
    Handle type = method_type_for(thread, user, member.descriptor);
    Utf8 text = { member.name->text, member.name->length };
    Handle name = handle_new(thread, type.slot ? string_intern_utf8(thread, text) : nullptr);
    if (!name.slot)
        return (Handle){};
    return java_call(thread, known_method(thread, &link),
                     VALUES({ .handle = class_mirror_handle(user) }, { .i = REFERENCE_INVOKE_VIRTUAL },
                            { .handle = class_mirror_handle(RESOLVED(Method, user, index)->holder) },
                            { .handle = name }, { .handle = type }, { .handle = appendix_box }))
        .handle;
}

/* Threads may race to link a call. The first outcome stands. */
static void publish(Thread *thread, ClassGroup *group, LinkedCall *call, Method *adapter,
                    const Object *appendix, Reference *failure)
{
    HOLD(&lock);
    if (call->adapter || call->failure)
        return;
    if (adapter) {
        call->appendix = appendix ? heap_new_root(thread, group, appendix) : nullptr;
        heap_keep_class(thread, group, adapter->holder);
        call->adapter = adapter;
    } else {
        call->failure = failure;
    }
}

/* The adapter, or null with an exception. */
static Method *ask_library(Thread *thread, const MethodBody *body, uint32_t bci, Handle *appendix)
{
    Class *user = class_pin_version(body->method->holder);
    Handle box = handle_new(thread, heap_new_array(thread, core.array[KIND_REFERENCE], 1));
    if (!box.slot)
        return nullptr;
    uint16_t index = read_u2(body->code.bytes + bci + 1);
    Handle member = body->code.bytes[bci] == OP_INVOKEDYNAMIC
                        ? link_dynamic_call(thread, user, index, box)
                        : link_polymorphic_call(thread, user, index, box);
    *appendix = handle_new(thread, array_load(handle_get(box), 0));
    return member.slot ? member_name_method(handle_get(member)) : nullptr;
}

static Method *find_adapter(Thread *thread, const MethodBody *body, uint32_t bci, Handle *appendix)
{
    const ArchivedCall *archived = snapshot_linked_call(body->method, bci);
    if (archived) {
        appendix->slot = archived->appendix;
        return archived->adapter;
    }
    const uint8_t *instruction = body->code.bytes + bci;
    Method *spun = *instruction == OP_INVOKEDYNAMIC
                       ? spin_call_site(thread, class_pin_version(body->method->holder),
                                        read_u2(instruction + 1), appendix)
                       : nullptr;
    if (spun || thread->is_speculating || thread_has_exception(thread))
        return spun;
    return ask_library(thread, body, bci, appendix);
}

bool call_site_link(Thread *thread, MethodBody *body, uint32_t bci)
{
    HANDLE_SCOPE(thread);
    LinkedCall *call = body_linked_call(body, bci);
    if (call->failure) {
        failure_throw_again(thread, call->failure);
        return false;
    }
    Handle appendix = {};
    Method *adapter = find_adapter(thread, body, bci, &appendix);
    if (adapter && !class_initialize(thread, adapter->holder))
        adapter = nullptr;
    Reference *failure = adapter ? nullptr : failure_keep(thread, body->group);
    publish(thread, body->group, call, adapter, handle_get(appendix), failure);
    if (call->adapter)
        thread_take_exception(thread);
    else if (call->failure && call->failure != failure)
        failure_throw_again(thread, call->failure);
    return call->adapter != nullptr;
}
