/*
 * dispatch_tables.c: virtual and interface method tables.
 *
 * The virtual table holds only methods that classes declare. A call that resolves to an interface's
 * method always goes through that interface's table, even from invokevirtual.
 */
#include "code/stubs.h"
#include "link/building.h"
#include "link/resolve.h"

/* A name and a descriptor in one word, so that searching a table reads no method. */
typedef uint64_t Signature;

static Signature signature_of(const Method *method)
{
    return (Signature)low_address(method->name) << 32 | low_address(method->descriptor);
}

static Method *virtual_method(const Class *class, uint32_t index)
{
    return method_widen(*class_virtual_slot(class, index));
}

static Signature *virtual_signatures(Arena *scratch, const Class *class, uint32_t count)
{
    Signature *signatures = arena_allocate_uninitialized(scratch, count * sizeof *signatures);
    for (uint32_t i = 0; i < count; i++)
        signatures[i] = signature_of(virtual_method(class, i));
    return signatures;
}

static bool is_dispatched(const Method *method)
{
    return !(method->access & (ACCESS_STATIC | ACCESS_PRIVATE)) && method->name->text[0] != '<';
}

/* Overriding is transitive, so it is enough that any method which has had the slot is within reach. */
static bool can_override(const Class *super, uint32_t index, const Package *package)
{
    for (; super && index < super->virtual_count; super = super->super) {
        const Method *method = virtual_method(super, index);
        if ((method->access & (ACCESS_PUBLIC | ACCESS_PROTECTED)) || method->holder->package == package)
            return true;
    }
    return false;
}

VirtualTable virtual_table_plan(Arena *scratch, const Class *super, const Package *package, Method *methods,
                                uint32_t method_count)
{
    uint32_t inherited = super ? super->virtual_count : 0;
    VirtualTable table = { .methods = ARENA_ARRAY(scratch, Method *, inherited + method_count),
                           .count = inherited };
    const Signature *signatures = virtual_signatures(scratch, super, inherited);
    for (uint32_t i = 0; i < inherited; i++)
        table.methods[i] = virtual_method(super, i);

    for (Method *method = methods; method != methods + method_count; method++) {
        if (!is_dispatched(method))
            continue;
        Signature signature = signature_of(method);
        for (uint32_t i = 0; i < inherited; i++) {
            if (signatures[i] != signature || !can_override(super, i, package))
                continue;
            if (table.methods[i]->access & ACCESS_FINAL)
                table.overridden_final = table.methods[i];
            table.methods[i] = method;
            method->dispatch_index = (uint16_t)i;
        }
        if (method->dispatch_index == NO_DISPATCH_INDEX) {
            method->dispatch_index = (uint16_t)table.count;
            table.methods[table.count++] = method;
        }
    }
    return table;
}

Class *class_allocate(ClassGroup *group, const VirtualTable *table)
{
    size_t table_size = align_up(table->count * sizeof(NarrowMethod), alignof(Class));
    uint8_t *block = metadata_allocate(&group->metadata, table_size + sizeof(Class));
    Class *class = (Class *)(block + table_size);
    class->group = group;
    class->keeper = group->keeper;
    class->virtual_count = table->count;
    for (uint32_t i = 0; i < table->count; i++)
        *class_virtual_slot(class, i) = method_narrow(table->methods[i]);
    return class;
}

void interface_number_methods(Class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++) {
        if (is_dispatched(&interface->methods[i]))
            interface->methods[i].dispatch_index = interface->interface_method_count++;
    }
}

static Method *inheritable_method(const Class *interface, const Symbol *name, const Symbol *descriptor)
{
    Method *method = class_declared_method(interface, name, descriptor);
    return method && is_dispatched(method) ? method : nullptr;
}

static bool is_maximally_specific(const Class *class, const Method *method)
{
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *other = class->secondaries[i];
        if (other != method->holder && class_is_subtype(other, method->holder) &&
            inheritable_method(other, method->name, method->descriptor))
            return false;
    }
    return true;
}

InterfaceChoice class_choose_interface_method(const Class *class, const Symbol *name,
                                              const Symbol *descriptor)
{
    InterfaceChoice choice = {};
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        Method *method = inheritable_method(class->secondaries[i], name, descriptor);
        if (!method || !is_maximally_specific(class, method))
            continue;
        bool has_default = choice.method && !(choice.method->access & ACCESS_ABSTRACT);
        if (!has_default)
            choice.method = method;
        else if (!(method->access & ACCESS_ABSTRACT))
            choice.is_conflict = true;
    }
    return choice;
}

Method *method_make_failing(const Class *owner, const Method *model)
{
    Method *copy = metadata_copy(&owner->group->metadata, model, sizeof *model);
    copy->head.entry = stub_interpret;
    copy->body = nullptr;
    copy->attributes = 0;
    copy->code_length = 0;
    copy->intrinsic = INTRINSIC_NONE;
    copy->is_leaf_routine = false;
    copy->access = (model->access & ACCESS_PUBLIC) | ACCESS_ABSTRACT;
    return copy;
}

static Method *select_for_interface(const Class *class, const Signature *signatures, const Method *method)
{
    Signature signature = signature_of(method);
    for (uint32_t i = class->virtual_count; i-- > 0;) {
        if (signatures[i] != signature)
            continue;
        Method *found = virtual_method(class, i);
        return found->access & ACCESS_PUBLIC ? found : method_make_failing(class, found);
    }
    InterfaceChoice choice = class_choose_interface_method(class, method->name, method->descriptor);
    return choice.is_conflict ? method_make_failing(class, choice.method) : choice.method;
}

void interface_tables_fill(Class *class)
{
    if ((class->access & ACCESS_ABSTRACT) || class->secondary_count == 0)
        return;
    SCRATCH_ARENA(scratch);
    const Signature *signatures = virtual_signatures(&scratch, class, class->virtual_count);
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *interface = class->secondaries[i];
        NarrowMethod *table =
            METADATA_ARRAY(&class->group->metadata, NarrowMethod, interface->interface_method_count);
        for (uint32_t j = 0; j < interface->method_count; j++) {
            const Method *method = &interface->methods[j];
            if (method->dispatch_index != NO_DISPATCH_INDEX)
                table[method->dispatch_index] =
                    method_narrow(select_for_interface(class, signatures, method));
        }
        ((SecondarySlot *)secondary_slot(&class->head, class_narrow(interface)))->methods =
            low_address(table);
    }
}
