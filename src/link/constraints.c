/* The loaders that must agree on a name each have a Party for it, and those are linked in a ring. */
#include "link/constraints.h"

#include "classfile/descriptor.h"
#include "link/loader.h"
#include "link/modules.h"
#include "link/resolve.h"

typedef struct Party {
    struct Party *next;
    struct Party *previous;
    struct Party *next_of_loader;
    const Class *class; /* the same all round the ring; null until one of the loaders has it */
} Party;

static Mutex lock;

static Party *find_party(const Loader *loader, const Symbol *name)
{
    return FROM_LOW_ADDRESS(Party, symbol_map_get(&loader->constraints, name));
}

static Party *require_party(Loader *loader, const Symbol *name)
{
    Party *party = find_party(loader, name);
    if (party)
        return party;
    party = METADATA_NEW(&loader->group->metadata, Party);
    *party = (Party){ party, party, loader->parties, loader_find_loaded(loader, name) };
    loader->parties = party;
    symbol_map_put(&loader->constraints, name, low_address(party));
    return party;
}

static void settle_ring(Party *party, const Class *class)
{
    for (; party->class != class; party = party->next)
        party->class = class;
}

static bool are_in_one_ring(const Party *first, const Party *second)
{
    const Party *party = first;
    do {
        party = party->next;
    } while (party != first && party != second);
    return party == second;
}

static void join_rings(Party *first, Party *second)
{
    Party *after_first = first->next;
    first->next = second->next;
    first->next->previous = first;
    second->next = after_first;
    after_first->previous = second;
}

static bool make_agree(Loader *first, Loader *second, const Symbol *name)
{
    const Class *loaded = loader_find_loaded(first, name);
    if (loaded && loaded == loader_find_loaded(second, name))
        return true;
    HOLD(&lock);
    Party *of_first = require_party(first, name);
    Party *of_second = require_party(second, name);
    if (of_first->class && of_second->class)
        return of_first->class == of_second->class;
    if (of_first->class == of_second->class && are_in_one_ring(of_first, of_second))
        return true;
    const Class *class = of_first->class ? of_first->class : of_second->class;
    settle_ring(of_first, class);
    settle_ring(of_second, class);
    join_rings(of_first, of_second);
    return true;
}

/* Only the JDK's own loaders may define a class in java.*, so all agree on those. */
static const Symbol *first_disagreement(Loader *first, Loader *second, const Symbol *descriptor)
{
    static const char reserved[] = "Ljava/";
    for (const char *type = descriptor->text; *type;) {
        const char *end = *type == 'L' ? descriptor_skip_type(type) : type + 1;
        if (*type == 'L' && strncmp(type, reserved, sizeof reserved - 1) != 0) {
            const Symbol *name = symbol_intern((Utf8){ type + 1, (uint32_t)(end - type) - 2 });
            if (!make_agree(first, second, name))
                return name;
        }
        type = end;
    }
    return nullptr;
}

bool constraints_impose(Thread *thread, const Class *user, const Class *holder, const Symbol *name,
                        const Symbol *descriptor)
{
    if (user->loader == holder->loader || (user->is_trusted && holder->is_trusted))
        return true;
    const Symbol *disputed = first_disagreement(user->loader, holder->loader, descriptor);
    if (!disputed)
        return true;
    SCRATCH_ARENA(scratch);
    throw_new(
        thread, EXCEPTION_LINKAGE,
        "loader constraint violation: when linking %s.%s%s the class loader %s of the class %s and the class "
        "loader %s of the member's defining class have different Class objects for the type %s",
        class_external_name(&scratch, holder), name->text, descriptor->text,
        loader_description(&scratch, user->loader), class_external_name(&scratch, user),
        loader_description(&scratch, holder->loader), symbol_dotted(&scratch, disputed));
    return false;
}

static bool impose_on_override(Thread *thread, const Method *selected, const Method *overridden)
{
    return constraints_impose(thread, selected->holder, overridden->holder, overridden->name,
                              overridden->descriptor);
}

static bool impose_on_interface(Thread *thread, const Class *class, const Class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++) {
        const Method *method = &interface->methods[i];
        if (method->dispatch_index == NO_DISPATCH_INDEX)
            continue;
        const Method *selected = class_select(class, (Method *)method);
        if (selected && !impose_on_override(thread, selected, method))
            return false;
    }
    return true;
}

bool constraints_impose_on_overrides(Thread *thread, const Class *class)
{
    if (class->is_trusted || class->loader == boot_loader || class_is_interface(class))
        return true;
    for (uint32_t i = 0; i < class->super->virtual_count; i++) {
        const Method *selected = method_widen(*class_virtual_slot(class, i));
        const Method *inherited = method_widen(*class_virtual_slot(class->super, i));
        if (selected != inherited && !impose_on_override(thread, selected, inherited))
            return false;
    }
    for (uint32_t i = 0; !(class->access & ACCESS_ABSTRACT) && i < class->secondary_count; i++) {
        if (!impose_on_interface(thread, class, class->secondaries[i]))
            return false;
    }
    return true;
}

Class *constraints_record_class(Loader *loader, Class *class)
{
    HOLD(&lock);
    Class *earlier = loader_find_loaded(loader, class->name);
    if (earlier)
        return earlier;
    Party *party = find_party(loader, class->name);
    if (party && party->class && party->class != class)
        return nullptr;
    if (party)
        settle_ring(party, class);
    symbol_map_put(&loader->classes, class->name, low_address(class));
    return class;
}

void throw_constraint_violation(Thread *thread, const Loader *loader, const Class *class)
{
    SCRATCH_ARENA(scratch);
    throw_new(
        thread, EXCEPTION_LINKAGE,
        "loader constraint violation: loader %s wants to load class %s. A different class with the same "
        "name was previously loaded by a loader that it must agree with.",
        loader_description(&scratch, loader), class_external_name(&scratch, class));
}

/* A ring can outlive the loader that brought its class into it. */
void constraints_forget_dead(Loader *loader)
{
    for (Party *party = loader->parties; party; party = party->next_of_loader) {
        if (party->class && class_group_is_dead(party->class->group))
            settle_ring(party, nullptr);
    }
    if (!class_group_is_dead(loader->group))
        return;
    for (Party *party = loader->parties; party; party = party->next_of_loader) {
        party->previous->next = party->next;
        party->next->previous = party->previous;
    }
    symbol_map_release(&loader->constraints);
}
