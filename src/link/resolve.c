/* resolve.c: references to classes, fields and methods. */
#include "link/resolve.h"

#include "link/access.h"
#include "link/constraints.h"
#include "link/failures.h"
#include "link/loader.h"
#include "link/method_handles.h"
#include "link/versions.h"

Class *resolve_class(Thread *thread, Class *user, uint16_t index)
{
    Class *class = RESOLVED(Class, user, index);
    if (class)
        return class;
    user = class_pin_version(user);
    if (resolution_repeat_failure(thread, user, index))
        return nullptr;
    class = loader_load(thread, user->loader, class_constant_name(user, index));
    if (!class || !access_check_class(thread, user, class)) {
        resolution_note_failure(thread, user, index);
        return nullptr;
    }
    atomic_store_explicit(&user->resolved[index], low_address(class), memory_order_release);
    return class;
}

static bool interface_has_field(const Class *interface, const Symbol *name, const Symbol *descriptor)
{
    for (uint32_t i = interface->secondary_count; i-- > 0;) {
        if (class_declared_field(interface->secondaries[i], name, descriptor))
            return true;
    }
    return false;
}

/* It enters only an interface that leads to the field: the paths through all of them may be past counting. */
Field *class_find_field(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    while (class) {
        Field *field = class_declared_field(class, name, descriptor);
        if (field)
            return field;
        uint32_t i = 0;
        while (i < class->interface_count && !interface_has_field(class->interfaces[i], name, descriptor))
            i++;
        class = i < class->interface_count ? class->interfaces[i] : class->super;
    }
    return nullptr;
}

Method *class_find_method(const Class *class, const Symbol *name, const Symbol *descriptor)
{
    Method *method = class_declared_method(class, name, descriptor);
    if (method || name->text[0] == '<')
        return method;
    for (const Class *super = class->super; super; super = super->super) {
        method = class_declared_method(super, name, descriptor);
        if (method && (!class_is_interface(class) || (method->access & ACCESS_PUBLIC)))
            return method;
    }
    return class_choose_interface_method(class, name, descriptor).method;
}

Field *class_require_field(Thread *thread, const Class *class, const Symbol *name, const Symbol *descriptor)
{
    Field *field = class_find_field(class, name, descriptor);
    if (field)
        return field;
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_NO_SUCH_FIELD, "Class %s does not have member field '%s %s'",
              class_external_name(&scratch, class), type_external_name(&scratch, descriptor->text),
              name->text);
    return nullptr;
}

Method *class_require_method(Thread *thread, const Class *class, const Symbol *name, const Symbol *descriptor)
{
    Method *method = polymorphic_method(class, name, descriptor);
    if (!method)
        method = class_find_method(class, name, descriptor);
    if (method)
        return method;
    SCRATCH_ARENA(scratch);
    throw_new(thread, EXCEPTION_NO_SUCH_METHOD, "%s",
              method_external_name(&scratch, class, name, descriptor));
    return nullptr;
}

static const Symbol *member_name(const Class *user, uint16_t index)
{
    return class_symbol(user, constant_first(&user->file, constant_second(&user->file, index)));
}

static const Symbol *member_descriptor(const Class *user, uint16_t index)
{
    return class_symbol(user, constant_second(&user->file, constant_second(&user->file, index)));
}

NameAndType constant_name_and_type(const Class *user, uint16_t index)
{
    return (NameAndType){ member_name(user, index), member_descriptor(user, index) };
}

Field *resolve_field(Thread *thread, Class *user, uint16_t index)
{
    Field *field = RESOLVED(Field, user, index);
    if (field)
        return field;
    user = class_pin_version(user);
    const Class *named = resolve_class(thread, user, constant_first(&user->file, index));
    if (!named)
        return nullptr;
    field = class_require_field(thread, named, member_name(user, index), member_descriptor(user, index));
    if (!field || !access_check_field(thread, user, named, field) ||
        !constraints_impose(thread, user, field->holder, field->name, field->descriptor))
        return nullptr;
    atomic_store_explicit(&user->resolved[index], low_address(field), memory_order_release);
    return field;
}

Method *resolve_method(Thread *thread, Class *user, uint16_t index)
{
    Method *method = RESOLVED(Method, user, index);
    if (method)
        return method;
    user = class_pin_version(user);
    const Class *named = resolve_class(thread, user, constant_first(&user->file, index));
    if (!named)
        return nullptr;
    if (class_is_interface(named) != (constant_tag(&user->file, index) == TAG_INTERFACE_METHOD)) {
        SCRATCH_ARENA(scratch);
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Found %s %s, but %s was expected",
                  class_is_interface(named) ? "interface" : "class", class_external_name(&scratch, named),
                  class_is_interface(named) ? "class" : "interface");
        return nullptr;
    }
    method = class_require_method(thread, named, member_name(user, index), member_descriptor(user, index));
    if (!method || !access_check_method(thread, user, named, method) ||
        (method->attributes &&
         !constraints_impose(thread, user, method->holder, method->name, method->descriptor)))
        return nullptr;
    atomic_store_explicit(&user->resolved[index], low_address(method), memory_order_release);
    return method;
}

static bool is_static_access(Opcode opcode)
{
    return opcode == OP_GETSTATIC || opcode == OP_PUTSTATIC;
}

/* Old classes may set a final field from any of their methods. */
static bool may_access(const Method *user, Opcode opcode, const Field *field)
{
    if (!(field->access & ACCESS_FINAL) || opcode == OP_GETSTATIC || opcode == OP_GETFIELD)
        return true;
    if (class_current(user->holder) != field->holder)
        return false;
    return user->holder->file.major_version < 53 ||
           symbol_is(user->name, opcode == OP_PUTSTATIC ? "<clinit>" : "<init>");
}

Field *resolved_field_access(const MethodBody *body, uint32_t bci)
{
    Opcode opcode = body->code.bytes[bci];
    Field *field = RESOLVED(Field, body->method->holder, read_u2(body->code.bytes + bci + 1));
    if (!field || is_static_access(opcode) != ((field->access & ACCESS_STATIC) != 0))
        return nullptr;
    return may_access(body->method, opcode, field) ? field : nullptr;
}

Field *resolve_field_access(Thread *thread, MethodBody *body, uint32_t bci)
{
    Field *field = resolve_field(thread, body->method->holder, read_u2(body->code.bytes + bci + 1));
    if (!field || resolved_field_access(body, bci))
        return field;
    SCRATCH_ARENA(scratch);
    bool wants_static = is_static_access(body->code.bytes[bci]);
    const char *described = arena_format(&scratch, "field %s.%s",
                                         class_external_name(&scratch, field->holder), field->name->text);
    const char *sort = wants_static ? "static" : "non-static";
    if (wants_static != ((field->access & ACCESS_STATIC) != 0))
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "Expected %s %s", sort, described);
    else
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS,
                  "Update to %s final %s attempted from %s.%s, which is not its initializer", sort, described,
                  class_external_name(&scratch, body->method->holder), body->method->name->text);
    return nullptr;
}

int32_t resolve_handler(Thread *thread, MethodBody *body, uint32_t bci, const Class *thrown)
{
    for (int32_t i = 0; i < body->code.handler_count; i++) {
        const ExceptionHandler *handler = &body->code.handlers[i];
        if (bci < handler->start || bci >= handler->end)
            continue;
        /* A handler that does not lie ahead can close a loop that has no backward branch. */
        if (handler->handler <= bci)
            thread_poll(thread);
        if (!handler->class_index)
            return i;
        const Class *caught = resolve_class(thread, body->method->holder, handler->class_index);
        if (!caught || class_is_subtype(thrown, caught))
            return i;
    }
    return -1;
}
