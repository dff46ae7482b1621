/* optimizer_answers.c: the live side of optimizer_questions.def, and of optimizer_routines.def. */
#include "jit/optimizer_answers.h"

#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "link/loader.h"
#include "link/resolve.h"
#include "object/agent_events.h"

Class *live_declared_class(const Class *user, const char *descriptor)
{
    if (kind_of_letter(*descriptor) != KIND_REFERENCE)
        return nullptr;
    if (*descriptor == '[') {
        Kind element = kind_of_letter(descriptor[1]);
        const Class *component = live_declared_class(user, descriptor + 1);
        return element != KIND_REFERENCE ? core.array[element]
               : component               ? class_widen(component->head.array)
                                         : nullptr;
    }
    const Symbol *name = symbol_intern(
        (Utf8){ descriptor + 1, (uint32_t)(descriptor_skip_type(descriptor) - descriptor) - 2 });
    return loader_find_loaded(strncmp(name->text, "java/", strlen("java/")) == 0 ? boot_loader : user->loader,
                              name);
}

void answer_declared_class(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    const Method *method = live_method(live, arguments[0]);
    const char *type = method->descriptor->text + 1;
    if (arguments[1] == RESULT_POSITION) {
        type = descriptor_result(method->descriptor->text);
    } else {
        for (uint32_t i = 0; i < arguments[1]; i++)
            type = descriptor_skip_type(type);
    }
    answer->value = live_class_id(live, live_declared_class(method->holder, type)).index;
}

void answer_element_value(LiveOracle *live, const uint32_t *arguments, Constant *answer)
{
    const Object *array = live_object(live, arguments[0]);
    const ClassHead *class = &object_class(array)->head;
    *answer = (Constant){ .kind = KIND_VOID };
    if (class_is_array(object_class(array)) && arguments[1] < (uint32_t)array_length(array)) {
        size_t offset = class->instance_size + ((size_t)arguments[1] << class->element_shift);
        *answer = live_constant_at(live, class->element_kind, (const uint8_t *)array + offset);
    }
}

static const Field *instance_field_at(const Class *class, uint32_t offset)
{
    for (; class; class = class->super) {
        for (const Field *field = class->fields;
             field != class->fields + class->field_count + class->injected_field_count; field++) {
            if (field->offset == offset && !(field->access & ACCESS_STATIC))
                return field;
        }
    }
    return nullptr;
}

void answer_field_at(LiveOracle *live, const uint32_t *arguments, FieldInfo *answer)
{
    const Field *field = instance_field_at(live_class(live, arguments[0]), arguments[1]);
    if (field)
        live_describe_field(live, field, answer);
}

static bool is_boot_class(const Class *class, const char *name)
{
    return class->loader == boot_loader && symbol_is(class->name, name);
}

void answer_handle_target(LiveOracle *live, const uint32_t *arguments, CallInfo *answer)
{
    static KnownClass method_handle = KNOWN_CLASS("java/lang/invoke/MethodHandle");
    const Object *object = live_object(live, arguments[0]);
    const Method *method = nullptr;
    if (is_boot_class(object_class(object), "java/lang/invoke/MemberName"))
        method = member_name_method(object);
    else if (object_is_instance(object, known_class_if_loaded(&method_handle)))
        method = method_handle_target(object);
    if (!method)
        return;
    answer->method = live_method_id(live, method);
    answer->named_class = live_class_id(live, method->holder);
    if (method_is_static(method)) {
        answer->dispatch = DISPATCH_STATIC;
    } else if (method->dispatch_index == NO_DISPATCH_INDEX || method_is_final(method)) {
        answer->dispatch = DISPATCH_DIRECT;
    } else {
        answer->dispatch = class_is_interface(method->holder) ? DISPATCH_INTERFACE : DISPATCH_VIRTUAL;
        answer->dispatch_index = method->dispatch_index;
    }
}

bool field_is_call_site_target(const Field *field)
{
    return is_boot_class(field->holder, "java/lang/invoke/CallSite") && symbol_is(field->name, "target");
}

void answer_call_site_target(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    const Object *object = live_object(live, arguments[0]);
    const Field *field = instance_field_at(object_class(object), arguments[1]);
    if (field && field_is_call_site_target(field))
        answer->value = live_object_id(live, object_load(object, field->offset)).index;
}

static const Object *box_cache(const Class *class)
{
    static KnownClass holders[] = { KNOWN_CLASS("java/lang/Integer$IntegerCache"),
                                    KNOWN_CLASS("java/lang/Long$LongCache") };
    static KnownField caches[] = { KNOWN_FIELD("java/lang/Integer$IntegerCache", "cache"),
                                   KNOWN_FIELD("java/lang/Long$LongCache", "cache") };
    bool is_long = symbol_is(class->name, "java/lang/Long");
    const Class *holder = known_class_if_loaded(&holders[is_long]);
    if (!holder || !class_is_initialized(holder))
        return nullptr;
    return object_load(class_mirror(holder), known_offset(&caches[is_long]));
}

Object *cached_box(const Class *class, int64_t value)
{
    const Object *cache = box_cache(class);
    uint64_t index = (uint64_t)(value - LOWEST_CACHED_BOX);
    return index < (uint64_t)array_length(cache) ? array_load(cache, (int32_t)index) : nullptr;
}

void answer_box(LiveOracle *live, const uint32_t *arguments, BoxInfo *answer)
{
    const Class *class = live_class(live, arguments[0]);
    answer->cache = live_object_id(live, box_cache(class));
    answer->value_offset =
        class_declared_field(class, symbol_intern((Utf8){ "value", strlen("value") }), nullptr)->offset;
}

void answer_referent_offset(LiveOracle *, const uint32_t *, Number *answer)
{
    static KnownField referent = KNOWN_FIELD("java/lang/ref/Reference", "referent");
    answer->value = known_offset(&referent);
}

void answer_reports_throws(LiveOracle *, const uint32_t *, Number *answer)
{
    answer->value = AGENT_WANTS(EXCEPTION);
}

void answer_is_plainly_cloneable(LiveOracle *live, const uint32_t *arguments, Number *answer)
{
    const Class *class = live_class(live, arguments[0]);
    answer->value = class->head.shape == SHAPE_INSTANCE && class_is_initialized(class) &&
                    !class->has_finalizer && class_is_subtype(class, core.cloneable);
}

int32_t routine_ASSIGN_HASH(Reference object)
{
    return heap_identity_hash(current_thread, reference_decode(object));
}
