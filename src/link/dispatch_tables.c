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

/* Methods whose signatures hash alike are chained, last first. A link is a method's number plus one. */
typedef struct {
    Method **methods;
    Signature *signatures;
    uint32_t *last;
    uint32_t *previous;
    uint32_t mask;
} SignatureIndex;

static uint32_t *signature_chain(const SignatureIndex *index, Signature signature)
{
    return &index->last[(signature * UINT64_C(0x9E3779B97F4A7C15) >> 40) & index->mask];
}

static SignatureIndex index_signatures(Arena *scratch, Method **methods, uint32_t count)
{
    SignatureIndex index = { .methods = methods, .mask = UINT32_MAX >> __builtin_clz(count | 1) };
    index.signatures = arena_allocate_uninitialized(scratch, count * sizeof(Signature));
    index.previous = arena_allocate_uninitialized(scratch, count * sizeof(uint32_t));
    index.last = ARENA_ARRAY(scratch, uint32_t, index.mask + 1);
    for (uint32_t i = 0; i < count; i++) {
        index.signatures[i] = signature_of(methods[i]);
        uint32_t *chain = signature_chain(&index, index.signatures[i]);
        index.previous[i] = *chain;
        *chain = i + 1;
    }
    return index;
}

/* The link to the next method of that signature, after the one at `link`; or, given zero, to the first. */
static uint32_t find_signature(const SignatureIndex *index, Signature signature, uint32_t link)
{
    link = link ? index->previous[link - 1] : *signature_chain(index, signature);
    while (link && index->signatures[link - 1] != signature)
        link = index->previous[link - 1];
    return link;
}

/* With room for `more` methods after those of the virtual table. */
static SignatureIndex index_virtual_table(Arena *scratch, const Class *class, uint32_t more)
{
    uint32_t count = class ? class->virtual_count : 0;
    Method **methods = ARENA_ARRAY(scratch, Method *, count + more);
    for (uint32_t i = 0; i < count; i++)
        methods[i] = virtual_method(class, i);
    return index_signatures(scratch, methods, count);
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
    SignatureIndex inherited = index_virtual_table(scratch, super, method_count);
    VirtualTable table = { .methods = inherited.methods, .count = super ? super->virtual_count : 0 };
    for (Method *method = methods; method != methods + method_count; method++) {
        if (!is_dispatched(method))
            continue;
        for (uint32_t link = 0; (link = find_signature(&inherited, signature_of(method), link));) {
            uint32_t i = link - 1;
            if (!can_override(super, i, package))
                continue;
            if (table.methods[i]->access & ACCESS_FINAL)
                table.overridden_final = table.methods[i];
            table.methods[i] = method;
            if (method->dispatch_index == NO_DISPATCH_INDEX)
                method->dispatch_index = (uint16_t)i;
        }
        if (method->dispatch_index == NO_DISPATCH_INDEX) {
            method->dispatch_index = (uint16_t)table.count;
            table.methods[table.count++] = method;
        }
    }
    return table;
}

static uint32_t class_block_size(const VirtualTable *table)
{
    return (uint32_t)(align_up(table->count * sizeof(NarrowMethod), alignof(Class)) + sizeof(Class));
}

static Class *place_class(uint8_t *block, ClassGroup *group, const VirtualTable *table)
{
    Class *class = (Class *)(block + class_block_size(table)) - 1;
    class->group = group;
    class->keeper = group->keeper;
    class->virtual_count = table->count;
    for (uint32_t i = 0; i < table->count; i++)
        *class_virtual_slot(class, i) = method_narrow(table->methods[i]);
    return class;
}

Class *class_allocate(ClassGroup *group, const VirtualTable *table)
{
    return place_class(metadata_allocate(&group->metadata, class_block_size(table)), group, table);
}

/* A perfect hash of n scattered addresses needs about n * n slots. If they are evenly spaced in a few runs,
 * it needs a small multiple of n. */
Class *secondary_allocate(ClassGroup *group, const VirtualTable *table)
{
    constexpr uint32_t TAKEN_SINGLY = 8;
    constexpr uint32_t LONGEST_RUN = 512;
    ClassRun *run = table->count ? &group->secondary_arrays : &group->interfaces;
    uint32_t size = class_block_size(table);
    HOLD(&group->metadata.lock);
    if (!run->left) {
        run->left = run->taken < TAKEN_SINGLY ? 1 : run->taken < LONGEST_RUN ? run->taken : LONGEST_RUN;
        run->next = low_address(metadata_allocate_unlocked(&group->metadata, (size_t)run->left * size));
    }
    run->left--;
    run->taken++;
    run->next += size;
    return place_class(FROM_LOW_ADDRESS(uint8_t, run->next - size), group, table);
}

void interface_number_methods(Class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++) {
        if (is_dispatched(&interface->methods[i]))
            interface->methods[i].dispatch_index = interface->interface_method_count++;
    }
}

typedef VECTOR(Method *) Methods;

/* Subinterfaces come late in a class's list, so in a long chain of overrides the first try settles it. */
static bool is_maximally_specific(const Methods *candidates, const Method *method)
{
    VECTOR_FOR_EACH (other, candidates) {
        if (*other != method && class_is_subtype((*other)->holder, method->holder))
            return false;
    }
    return true;
}

/* The candidates have one signature, and are in the reverse of their holders' order. */
static InterfaceChoice choose_among(const Methods *candidates)
{
    InterfaceChoice choice = {};
    for (uint32_t i = candidates->count; i-- > 0;) {
        Method *method = candidates->items[i];
        if (!is_maximally_specific(candidates, method))
            continue;
        bool has_default = choice.method && !(choice.method->access & ACCESS_ABSTRACT);
        if (!has_default)
            choice.method = method;
        else if (!(method->access & ACCESS_ABSTRACT))
            choice.is_conflict = true;
    }
    return choice;
}

InterfaceChoice class_choose_interface_method(const Class *class, const Symbol *name,
                                              const Symbol *descriptor)
{
    SCRATCH_ARENA(scratch);
    Methods candidates = {};
    for (uint32_t i = class->secondary_count; i-- > 0;) {
        Method *method = class_declared_method(class->secondaries[i], name, descriptor);
        if (method && is_dispatched(method))
            VECTOR_PUSH(&scratch, &candidates, method);
    }
    return choose_among(&candidates);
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

typedef struct {
    Arena *scratch;
    const Class *class;
    SignatureIndex virtuals;
    SignatureIndex inherited; /* from interfaces; made when it is first needed */
    Methods candidates;
} Selection;

static SignatureIndex index_interface_methods(Arena *scratch, const Class *class)
{
    Methods all = {};
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *interface = class->secondaries[i];
        for (uint32_t j = 0; j < interface->method_count; j++) {
            if (interface->methods[j].dispatch_index != NO_DISPATCH_INDEX)
                VECTOR_PUSH(scratch, &all, &interface->methods[j]);
        }
    }
    return index_signatures(scratch, all.items, all.count);
}

/* Package-private methods can give one signature several slots, in any order. Null if it has none. */
static Method *nearest_declaration(const SignatureIndex *virtuals, Signature signature)
{
    Method *nearest = nullptr;
    for (uint32_t link = 0; (link = find_signature(virtuals, signature, link));) {
        Method *method = virtuals->methods[link - 1];
        if (!nearest || method->holder->head.depth > nearest->holder->head.depth)
            nearest = method;
    }
    return nearest;
}

static Method *select_for_interface(Selection *selection, const Method *method)
{
    Signature signature = signature_of(method);
    Method *found = nearest_declaration(&selection->virtuals, signature);
    if (found)
        return found->access & ACCESS_PUBLIC ? found : method_make_failing(selection->class, found);
    if (!selection->inherited.last)
        selection->inherited = index_interface_methods(selection->scratch, selection->class);
    selection->candidates.count = 0;
    for (uint32_t link = 0; (link = find_signature(&selection->inherited, signature, link));)
        VECTOR_PUSH(selection->scratch, &selection->candidates, selection->inherited.methods[link - 1]);
    InterfaceChoice choice = choose_among(&selection->candidates);
    return choice.is_conflict ? method_make_failing(selection->class, choice.method) : choice.method;
}

void interface_tables_fill(Class *class)
{
    if ((class->access & ACCESS_ABSTRACT) || class->secondary_count == 0)
        return;
    SCRATCH_ARENA(scratch);
    Selection selection = { .scratch = &scratch,
                            .class = class,
                            .virtuals = index_virtual_table(&scratch, class, 0) };
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *interface = class->secondaries[i];
        NarrowMethod *table =
            METADATA_ARRAY(&class->group->metadata, NarrowMethod, interface->interface_method_count);
        for (uint32_t j = 0; j < interface->method_count; j++) {
            const Method *method = &interface->methods[j];
            if (method->dispatch_index != NO_DISPATCH_INDEX)
                table[method->dispatch_index] = method_narrow(select_for_interface(&selection, method));
        }
        ((SecondarySlot *)secondary_slot(&class->head, class_narrow(interface)))->methods =
            low_address(table);
    }
}
