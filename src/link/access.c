#include "link/access.h"

#include "link/loader.h"
#include "link/modules.h"
#include "link/resolve.h"

static bool class_is_accessible(const Class *user, const Class *class)
{
    if (user->is_trusted || user->package == class->package)
        return true;
    const Module *module = user->package->module;
    return (class->access & ACCESS_PUBLIC) && module_reads(module, class->package->module) &&
           package_is_exported_to(class->package, module);
}

static const char *module_obstacle(Arena *arena, const Class *user, const Class *class)
{
    const char *from = module_description(arena, user->package->module);
    const char *to = module_description(arena, class->package->module);
    const char *reason = module_reads(user->package->module, class->package->module)
                             ? arena_format(arena, "%s does not export %s to %s", to,
                                            symbol_dotted(arena, class->package->name), from)
                             : arena_format(arena, "%s does not read %s", from, to);
    return arena_format(arena, "class %s (in %s) cannot access class %s (in %s) because %s",
                        class_external_name(arena, user), from, class_external_name(arena, class), to,
                        reason);
}

bool access_check_class(Thread *thread, const Class *user, const Class *class)
{
    while (class_is_array(class))
        class = class_component(class);
    if (class_is_primitive(class) || class_is_accessible(user, class))
        return true;
    SCRATCH_ARENA(scratch);
    if (class->access & ACCESS_PUBLIC)
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "%s", module_obstacle(&scratch, user, class));
    else
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "failed to access class %s from class %s (%s)",
                  class_external_name(&scratch, class), class_external_name(&scratch, user),
                  classes_whereabouts(&scratch, class, user));
    return false;
}

/* Whether an attribute that lists classes has this one. */
static bool lists_class(const Class *owner, Attribute list, const Symbol *name)
{
    for (uint32_t at = 2; at + 2 <= list.length; at += 2) {
        uint16_t index = read_u2(list.bytes + at);
        if (constant_tag(&owner->file, index) == TAG_CLASS && class_constant_name(owner, index) == name)
            return true;
    }
    return false;
}

static Attribute class_attribute(const Class *class, uint16_t first_version, const char *name)
{
    if (class->file.major_version < first_version)
        return (Attribute){};
    return class_file_attribute(&class->file, class->file.attributes, name);
}

Class *class_nest_host(Thread *thread, Class *class)
{
    static KnownClass machine_error = KNOWN_CLASS("java/lang/VirtualMachineError");
    class = class_current(class);
    if (class->nest_host)
        return class->nest_host;
    Attribute claim = class_attribute(class, 55, "NestHost");
    Class *host = nullptr;
    if (claim.length == 2 && !class->is_hidden &&
        constant_tag(&class->file, read_u2(claim.bytes)) == TAG_CLASS)
        host = resolve_class(thread, class, read_u2(claim.bytes));
    if (object_is_instance(reference_decode(thread->head.exception), known_class_if_loaded(&machine_error)))
        return class;
    thread_take_exception(thread);
    if (!host && claim.bytes && thread->is_speculating)
        return class;
    bool is_confirmed = host && host->package == class->package &&
                        lists_class(host, class_attribute(host, 55, "NestMembers"), class->name);
    class->nest_host = is_confirmed ? host : class;
    return class->nest_host;
}

static bool member_is_accessible(Thread *thread, Class *user, const Class *named, Class *holder,
                                 AccessFlags access)
{
    user = class_current(user);
    if ((access & ACCESS_PUBLIC) || user == holder || user->is_trusted)
        return true;
    if (access & ACCESS_PRIVATE) {
        const Class *host = class_nest_host(thread, user);
        return !thread_has_exception(thread) && host == class_nest_host(thread, holder);
    }
    if (user->package == holder->package)
        return true;
    return (access & ACCESS_PROTECTED) && class_is_subtype(user, holder) &&
           ((access & ACCESS_STATIC) || class_is_subtype(named, user) || class_is_subtype(user, named));
}

static void refuse_member(Thread *thread, Arena *scratch, const Class *user, const Class *holder,
                          AccessFlags access, const char *member)
{
    if (thread_has_exception(thread))
        return;
    const char *visibility = access & ACCESS_PRIVATE ? "private " : "";
    throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "class %s tried to access %s%s (%s)",
              class_external_name(scratch, user), access & ACCESS_PROTECTED ? "protected " : visibility,
              member, classes_whereabouts(scratch, user, holder));
}

bool access_check_field(Thread *thread, Class *user, const Class *named, const Field *field)
{
    if (member_is_accessible(thread, user, named, field->holder, field->access))
        return true;
    SCRATCH_ARENA(scratch);
    refuse_member(thread, &scratch, user, field->holder, field->access,
                  arena_format(&scratch, "field %s.%s", class_external_name(&scratch, field->holder),
                               field->name->text));
    return false;
}

bool access_check_method(Thread *thread, Class *user, const Class *named, const Method *method)
{
    if (class_is_array(named) && symbol_is(method->name, "clone"))
        return true;
    if (member_is_accessible(thread, user, named, method->holder, method->access))
        return true;
    SCRATCH_ARENA(scratch);
    refuse_member(
        thread, &scratch, user, method->holder, method->access,
        arena_format(&scratch, "method %s",
                     method_external_name(&scratch, method->holder, method->name, method->descriptor)));
    return false;
}

static bool is_permitted_subclass(const Class *class, const Class *super)
{
    Attribute permitted = class_attribute(super, 61, "PermittedSubclasses");
    if (!permitted.bytes)
        return true;
    return class->package->module == super->package->module &&
           ((class->access & ACCESS_PUBLIC) || class->package == super->package) &&
           lists_class(super, permitted, class->name);
}

static const char *inheritance_obstacle(const Class *class, const Class *super, bool as_interface)
{
    if (as_interface != class_is_interface(super))
        return as_interface ? "cannot implement the class" : "cannot extend the interface";
    if (super->access & ACCESS_FINAL)
        return "cannot inherit from final class";
    if (!is_permitted_subclass(class, super))
        return as_interface ? "cannot implement sealed interface" : "cannot inherit from sealed class";
    return nullptr;
}

bool access_check_supertype(Thread *thread, const Class *class, const Class *super, bool as_interface)
{
    if (class->is_trusted)
        return true;
    SCRATCH_ARENA(scratch);
    const char *obstacle = inheritance_obstacle(class, super, as_interface);
    if (obstacle)
        throw_new(thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE, "class %s %s %s",
                  class_external_name(&scratch, class), obstacle, class_external_name(&scratch, super));
    else if (class_is_accessible(class, super))
        return true;
    else if (super->access & ACCESS_PUBLIC)
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "%s check failed: %s",
                  as_interface ? "superinterface" : "superclass access",
                  module_obstacle(&scratch, class, super));
    else
        throw_new(thread, EXCEPTION_ILLEGAL_ACCESS, "class %s cannot access its %s %s (%s)",
                  class_external_name(&scratch, class), as_interface ? "superinterface" : "superclass",
                  class_external_name(&scratch, super), classes_whereabouts(&scratch, class, super));
    return false;
}
