/* classes.c: the snapshot's classes. They are linked, with no method decoded. */
#include "dump/snapshot.h"
#include "link/image.h"
#include "link/loader.h"
#include "link/modules.h"
#include "link/resolve.h"

#define CLASS(member) MEMBER(Class, member)

STRUCT_LAYOUT(class_layout, "Class", Class, CLASS(head.display), CLASS(head.secondary_multiplier),
              CLASS(head.secondary_mask), CLASS(head.secondary_table), CLASS(head.ancestors),
              CLASS(head.depth), CLASS(head.check_offset), CLASS(head.component), CLASS(head.array),
              CLASS(head.mirror), CLASS(head.instance_size), CLASS(head.state), CLASS(head.shape),
              CLASS(head.element_kind), CLASS(head.element_shift), CLASS(reference_runs),
              CLASS(reference_run_count), CLASS(strength), CLASS(has_finalizer), CLASS(is_secondary),
              CLASS(is_hidden), CLASS(group), CLASS(static_references), CLASS(mirror_size), CLASS(fields_end),
              CLASS(name), CLASS(super), CLASS(loader), CLASS(package), CLASS(interfaces), CLASS(secondaries),
              CLASS(fields), CLASS(methods), CLASS(secondary_count), CLASS(virtual_count),
              CLASS(interface_count), CLASS(field_count), CLASS(injected_field_count), CLASS(method_count),
              CLASS(interface_method_count), CLASS(this_index), CLASS(access), CLASS(is_record),
              CLASS(is_type_checked), CLASS(is_trusted), CLASS(is_in_hierarchy), CLASS(file.bytes),
              CLASS(file.constant_offsets), CLASS(file.length), CLASS(file.attributes),
              CLASS(file.constant_count), CLASS(file.major_version), CLASS(file.minor_version),
              CLASS(resolved), CLASS(archived_calls), CLASS(nest_host), CLASS(next_loaded),
              CLASS(first_subclass), CLASS(next_sibling), CLASS(sole_implementor), CLASS(implementor_count));
STRUCT_LAYOUT(method_layout, "Methods", Method, MEMBER(Method, head.entry), MEMBER(Method, name),
              MEMBER(Method, descriptor), MEMBER(Method, holder), MEMBER(Method, attributes),
              MEMBER(Method, code_length), MEMBER(Method, access), MEMBER(Method, annotations),
              MEMBER(Method, intrinsic), MEMBER(Method, dispatch_index), MEMBER(Method, argument_slots),
              { "result", offsetof(Method, argument_slots) + 1, 1, false });
STRUCT_LAYOUT(field_layout, "Fields", Field, MEMBER(Field, name), MEMBER(Field, descriptor),
              MEMBER(Field, holder), MEMBER(Field, offset), MEMBER(Field, attributes), MEMBER(Field, access),
              MEMBER(Field, annotations), MEMBER(Field, kind));
STRUCT_LAYOUT(secondary_layout, "SecondaryTable", SecondarySlot, MEMBER(SecondarySlot, type),
              MEMBER(SecondarySlot, methods));
STRUCT_LAYOUT(run_layout, "ReferenceRuns", ReferenceRun, MEMBER(ReferenceRun, offset),
              MEMBER(ReferenceRun, count));
STRUCT_LAYOUT(call_layout, "LinkedCalls", ArchivedCall, MEMBER(ArchivedCall, caller),
              MEMBER(ArchivedCall, adapter), MEMBER(ArchivedCall, appendix), MEMBER(ArchivedCall, bci));
ARRAY_LAYOUT(virtual_table_layout, "VirtualTable", NarrowMethod);
ARRAY_LAYOUT(interface_table_layout, "InterfaceTable", NarrowMethod);
ARRAY_LAYOUT(interfaces_layout, "Interfaces", Class *);
ARRAY_LAYOUT(secondaries_layout, "Secondaries", Class *);
ARRAY_LAYOUT(ancestors_layout, "Ancestors", NarrowClass);
ARRAY_LAYOUT(offsets_layout, "ConstantOffsets", uint32_t);
ARRAY_LAYOUT(resolved_layout, "ResolvedConstants", uint32_t);
ARRAY_LAYOUT(bytes_layout, "ClassFile", uint8_t);

static const FieldLayout symbol_fields[] = { MEMBER(Symbol, hash), MEMBER(Symbol, length),
                                             MEMBER(Symbol, constant_head) };
static const Layout symbol_layout = { "Symbol", symbol_fields, COUNT_OF(symbol_fields),
                                      offsetof(Symbol, text), 1 };

const Symbol *archived_symbol(Copier *copier, const Symbol *symbol)
{
    if (!symbol || COPY_OF(Symbol, copier, symbol))
        return symbol ? COPY_OF(Symbol, copier, symbol) : nullptr;
    const Symbol *copy =
        draft_copy(copier->draft, ARCHIVE_SYMBOLS, &symbol_layout, "", symbol, symbol_size(symbol->length));
    note_copy(copier, symbol, copy);
    if (symbol_of(symbol->text) == symbol)
        VECTOR_PUSH(copier->arena, &copier->symbols, copy);
    return copy;
}

const char *archived_class_name(Copier *copier, const Class *class)
{
    if (!number_map_get(&copier->names, (uintptr_t)class))
        number_map_put(copier->arena, &copier->names, (uintptr_t)class,
                       (uintptr_t)class_external_name(copier->arena, class));
    return (const char *)(uintptr_t)number_map_get(&copier->names, (uintptr_t)class);
}

#define ADD(copier, region, layout, class, Type, count)                                                  \
    ((Type *)draft_add((copier)->draft, ARCHIVE_##region, &(layout), archived_class_name(copier, class), \
                       (size_t)(count) * sizeof(Type)))

Class *archived_class(Copier *copier, const Class *class)
{
    if (!class || COPY_OF(Class, copier, class))
        return class ? COPY_OF(Class, copier, class) : nullptr;
    if (class->package->module != java_base)
        FATAL("the snapshot reaches %s, which is not in java.base", class->name->text);
    ADD(copier, CLASSES, virtual_table_layout, class, NarrowMethod, class->virtual_count);
    Class *copy = ADD(copier, CLASSES, class_layout, class, Class, 1);
    memcpy(copy, class, sizeof *copy);
    copy->methods = ADD(copier, CLASSES, method_layout, class, Method, class->method_count);
    copy->fields =
        ADD(copier, CONSTANTS, field_layout, class, Field, class->field_count + class->injected_field_count);
    note_copy(copier, class, copy);
    VECTOR_PUSH(copier->arena, &copier->classes, (Class *)class);
    return copy;
}

static void fill_method(Copier *copier, Method *copy, const Method *method)
{
    memcpy(copy, method, sizeof *copy);
    copy->head.entry = (CodeAddress)SNAPSHOT_ENTRY;
    copy->body = nullptr;
    copy->native = nullptr;
    copy->is_leaf_routine = false;
    copy->name = archived_symbol(copier, method->name);
    copy->descriptor = archived_symbol(copier, method->descriptor);
    copy->holder = archived_class(copier, method->holder);
}

static bool is_declared(const Method *method)
{
    return (size_t)(method - method->holder->methods) < method->holder->method_count;
}

Method *archived_method(Copier *copier, const Method *method)
{
    if (!method)
        return nullptr;
    if (is_declared(method))
        return archived_class(copier, method->holder)->methods + (method - method->holder->methods);
    if (!COPY_OF(Method, copier, method)) {
        note_copy(copier, method, ADD(copier, CLASSES, method_layout, method->holder, Method, 1));
        fill_method(copier, COPY_OF(Method, copier, method), method);
    }
    return COPY_OF(Method, copier, method);
}

Field *archived_field(Copier *copier, const Field *field)
{
    return field ? archived_class(copier, field->holder)->fields + (field - field->holder->fields) : nullptr;
}

static void fill_members(Copier *copier, Class *copy, const Class *class)
{
    for (uint32_t i = 0; i < class->method_count; i++)
        fill_method(copier, &copy->methods[i], &class->methods[i]);
    for (uint32_t i = 0; i < (uint32_t)class->field_count + class->injected_field_count; i++) {
        const Field *field = &class->fields[i];
        Field *target = &copy->fields[i];
        target->name = archived_symbol(copier, field->name);
        target->descriptor = archived_symbol(copier, field->descriptor);
        target->holder = copy;
        target->offset = field->offset;
        target->attributes = field->attributes;
        target->access = field->access;
        target->annotations = field->annotations;
        target->kind = field->kind;
    }
    for (uint32_t i = 0; i < class->virtual_count; i++)
        *class_virtual_slot(copy, i) =
            method_narrow(archived_method(copier, method_widen(*class_virtual_slot(class, i))));
    copy->reference_runs =
        draft_copy(copier->draft, ARCHIVE_CONSTANTS, &run_layout, archived_class_name(copier, class),
                   class->reference_runs, class->reference_run_count * sizeof(ReferenceRun));
}

static NarrowClass archived_narrow(Copier *copier, NarrowClass class)
{
    return class_narrow(archived_class(copier, class_widen(class)));
}

static void fill_supertypes(Copier *copier, Class *copy, const Class *class)
{
    copy->super = archived_class(copier, class->super);
    copy->head.component = archived_narrow(copier, class->head.component);
    for (uint32_t i = 0; i < DISPLAY_SIZE; i++)
        copy->head.display[i] = archived_narrow(copier, class->head.display[i]);
    copy->head.ancestors = low_address(copy->head.display);
    if (class->head.depth >= DISPLAY_SIZE) {
        NarrowClass *ancestors =
            ADD(copier, CONSTANTS, ancestors_layout, class, NarrowClass, class->head.depth + 1);
        for (uint32_t i = 0; i <= class->head.depth; i++)
            ancestors[i] =
                archived_narrow(copier, FROM_LOW_ADDRESS(const NarrowClass, class->head.ancestors)[i]);
        copy->head.ancestors = low_address(ancestors);
    }
    copy->interfaces = ADD(copier, CONSTANTS, interfaces_layout, class, Class *, class->interface_count);
    for (uint32_t i = 0; i < class->interface_count; i++)
        copy->interfaces[i] = archived_class(copier, class->interfaces[i]);
    copy->secondaries = ADD(copier, CONSTANTS, secondaries_layout, class, Class *, class->secondary_count);
    for (uint32_t i = 0; i < class->secondary_count; i++)
        copy->secondaries[i] = archived_class(copier, class->secondaries[i]);
}

/* The table hashes addresses, so it is made anew. */
static void fill_secondary_table(Copier *copier, Class *copy, const Class *class)
{
    copy->head.secondary_table = 0;
    CHECK(supertypes_choose_hash(copier->arena, copy));
    copy->head.secondary_table = low_address(ADD(copier, CONSTANTS, secondary_layout, class, SecondarySlot,
                                                 copy->head.secondary_mask / sizeof(SecondarySlot) + 1));
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        const Class *type = class->secondaries[i];
        const NarrowMethod *methods =
            FROM_LOW_ADDRESS(const NarrowMethod, secondary_slot(&class->head, class_narrow(type))->methods);
        uint32_t count = methods ? type->interface_method_count : 0;
        NarrowMethod *table = ADD(copier, CONSTANTS, interface_table_layout, class, NarrowMethod, count);
        for (uint32_t j = 0; j < count; j++)
            table[j] = method_narrow(archived_method(copier, method_widen(methods[j])));
        *(SecondarySlot *)secondary_slot(&copy->head, class_narrow(copy->secondaries[i])) =
            (SecondarySlot){ class_narrow(copy->secondaries[i]), low_address(table) };
    }
}

static void fill_file(Copier *copier, Class *copy, const Class *class)
{
    const ClassFile *file = &class->file;
    const char *name = archived_class_name(copier, class);
    memset(&copy->file, 0, sizeof copy->file);
    copy->file.bytes =
        !file->bytes || image_contains(file->bytes)
            ? file->bytes
            : draft_copy(copier->draft, ARCHIVE_CONSTANTS, &bytes_layout, name, file->bytes, file->length);
    copy->file.constant_offsets = draft_copy(copier->draft, ARCHIVE_CONSTANTS, &offsets_layout, name,
                                             file->constant_offsets, file->constant_count * sizeof(uint32_t));
    copy->file.length = file->length;
    copy->file.attributes = file->attributes;
    copy->file.constant_count = file->constant_count;
    copy->file.major_version = file->major_version;
    copy->file.minor_version = file->minor_version;
    copy->resolved = ADD(copier, CLASSES, resolved_layout, class, _Atomic uint32_t, file->constant_count);
    for (uint32_t i = 1; i < file->constant_count; i++) {
        if (number_map_get(&copier->wanted_strings, (uintptr_t)&class->resolved[i]))
            copy->resolved[i] = low_address(archived_root(copier, RESOLVED(Reference, class, i)));
    }
}

static void fill_calls(Copier *copier, Class *copy, const Class *class)
{
    VECTOR(ArchivedCall) calls = {};
    for (const Method *method = class->methods; method != class->methods + class->method_count; method++) {
        const MethodBody *body = method->body;
        for (uint32_t i = 0; body && i < body->linked_call_count; i++) {
            const LinkedCall *call = &body->linked_calls[i];
            if (call->adapter && (class->is_hidden || number_map_get(&copier->wanted_calls, (uintptr_t)call)))
                VECTOR_PUSH(copier->arena, &calls,
                            { (Method *)method, call->adapter, call->appendix, call->bci });
        }
    }
    ArchivedCall *copies =
        ADD(copier, CONSTANTS, call_layout, class, ArchivedCall, calls.count + (calls.count > 0));
    for (uint32_t i = 0; i < calls.count; i++) {
        copies[i].caller = archived_method(copier, calls.items[i].caller);
        copies[i].adapter = archived_method(copier, calls.items[i].adapter);
        copies[i].appendix = archived_root(copier, calls.items[i].appendix);
        copies[i].bci = calls.items[i].bci;
    }
    copy->archived_calls = copies;
}

static void forget_run_time_state(Class *copy)
{
    copy->head.array = (NarrowClass){};
    copy->failures = nullptr;
    copy->initialization_failure = nullptr;
    copy->is_in_hierarchy = false;
    copy->first_subclass = nullptr;
    copy->next_sibling = nullptr;
    copy->sole_implementor = nullptr;
    copy->implementor_count = 0;
    copy->dependents = nullptr;
}

void class_copy_fill(Copier *copier, const Class *class)
{
    Class *copy = COPY_OF(Class, copier, class);
    CHECK(class->head.state >= CLASS_LINKED);
    forget_run_time_state(copy);
    copy->head.state = selection_is_initialized(copier, class) ? CLASS_INITIALIZED : CLASS_LINKED;
    copy->head.mirror = archived_object(copier, class_mirror(class));
    copy->name = archived_symbol(copier, class->name);
    copy->loader = archived_loader(copier, class->loader);
    copy->group = copy->loader->group;
    copy->package = archived_package(copier, class->package);
    copy->package->has_classes = true;
    copy->nest_host =
        class->is_hidden || !class->file.bytes ? archived_class(copier, class->nest_host) : nullptr;
    fill_members(copier, copy, class);
    fill_supertypes(copier, copy, class);
    fill_secondary_table(copier, copy, class);
    fill_file(copier, copy, class);
    fill_calls(copier, copy, class);
}

/* A member's constant is resolved only together with that of the class that it names. */
static uint32_t resolved_copy(Copier *copier, const Class *class, uint16_t index)
{
    ConstantTag tag = constant_tag(&class->file, index);
    if (!class->resolved[index] || (tag != TAG_CLASS && (tag < TAG_FIELD || tag > TAG_INTERFACE_METHOD)))
        return 0;
    if (tag == TAG_CLASS)
        return low_address(COPY_OF(Class, copier, RESOLVED(Class, class, index)));
    if (!resolved_copy(copier, class, constant_first(&class->file, index)))
        return 0;
    return tag == TAG_FIELD ? low_address(archived_field(copier, RESOLVED(Field, class, index)))
                            : low_address(archived_method(copier, RESOLVED(Method, class, index)));
}

void class_copy_finish(Copier *copier, const Class *class)
{
    Class *copy = COPY_OF(Class, copier, class);
    if (class_is_array(copy))
        class_component(copy)->head.array = class_narrow(copy);
    for (uint16_t i = 1; i < class->file.constant_count; i++) {
        if (!copy->resolved[i])
            copy->resolved[i] = resolved_copy(copier, class, i);
    }
}
