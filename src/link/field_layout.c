/*
 * field_layout.c: where fields lie. Each class adds its primitives, largest first, and then its references
 * in one run. Smaller fields fill the gap that alignment leaves after the superclass's.
 *
 * Primitives come first because some libraries find AccessibleObject.override from a look-alike class.
 */
#include "link/building.h"

/* Keeps a @Contended field off its neighbours' cache lines, and off those that are fetched with them. */
constexpr uint32_t CONTENDED_PADDING = 128;

typedef struct {
    const char *name;
    const char *class;
    const char *descriptor;
    uint32_t *offset;
} InjectedField;

static const InjectedField injected_fields[] = {
#define X(name, class, descriptor) { #name, class, descriptor, &injected.name },
    INJECTED_FIELDS(X)
#undef X
};

static bool is_injected_into(const InjectedField *field, const Class *class)
{
    return class->loader == boot_loader && symbol_is(class->name, field->class);
}

static void make_fields(Class *class, const ParsedClass *parsed)
{
    for (size_t i = 0; i < COUNT_OF(injected_fields); i++)
        class->injected_field_count += is_injected_into(&injected_fields[i], class);
    class->field_count = parsed->field_count;
    class->fields =
        METADATA_ARRAY(&class->group->metadata, Field, class->field_count + class->injected_field_count);
    for (uint32_t i = 0; i < class->field_count; i++) {
        const ParsedMember *member = &parsed->fields[i];
        const Symbol *descriptor = class_symbol(class, member->descriptor_index);
        class->fields[i] = (Field){ .name = class_symbol(class, member->name_index),
                                    .descriptor = descriptor,
                                    .holder = class,
                                    .attributes = member->attributes,
                                    .access = member->access,
                                    .annotations = member->annotations,
                                    .kind = kind_of_letter(descriptor->text[0]) };
    }
    Field *next = class->fields + class->field_count;
    for (size_t i = 0; class->injected_field_count && i < COUNT_OF(injected_fields); i++) {
        const InjectedField *field = &injected_fields[i];
        if (is_injected_into(field, class))
            *next++ = (Field){ .name = symbol_of(field->name),
                               .descriptor = symbol_of(field->descriptor),
                               .holder = class,
                               .access = ACCESS_PRIVATE,
                               .kind = kind_of_letter(field->descriptor[0]) };
    }
}

static void publish_injected_offsets(const Class *class)
{
    const Field *next = class->fields + class->field_count;
    for (size_t i = 0; class->injected_field_count && i < COUNT_OF(injected_fields); i++) {
        if (is_injected_into(&injected_fields[i], class))
            *injected_fields[i].offset = next++->offset;
    }
}

typedef struct {
    Field *first;
    Field *end;
    AccessFlags staticness;
    VmAnnotations contention;
    uint32_t offset;
} Placement;

static bool is_waiting(const Placement *placement, const Field *field)
{
    return !field->offset && (field->access & ACCESS_STATIC) == placement->staticness &&
           (placement->staticness || (field->annotations & ANNOTATION_CONTENDED) == placement->contention);
}

/* Places the primitives of one size, as far as they fit below `limit`. */
static void place_primitives(Placement *placement, uint32_t size, uint32_t limit)
{
    for (Field *field = placement->first; field != placement->end; field++) {
        uint32_t offset = (uint32_t)align_up(placement->offset, size);
        if (field->kind == KIND_REFERENCE || kind_size(field->kind) != size ||
            !is_waiting(placement, field) || offset + size > limit)
            continue;
        field->offset = offset;
        placement->offset = offset + size;
    }
}

static ReferenceRun place_all(Placement *placement)
{
    for (uint32_t size = 4; size > 0 && placement->offset % 8; size /= 2)
        place_primitives(placement, size, (uint32_t)align_up(placement->offset, 8));
    for (uint32_t size = 8; size > 0; size /= 2)
        place_primitives(placement, size, UINT32_MAX);

    ReferenceRun run = { .offset = (uint32_t)align_up(placement->offset, sizeof(Reference)) };
    for (Field *field = placement->first; field != placement->end; field++) {
        if (field->kind == KIND_REFERENCE && is_waiting(placement, field)) {
            field->offset = run.offset + run.count++ * (uint32_t)sizeof(Reference);
            placement->offset = field->offset + sizeof(Reference);
        }
    }
    return run;
}

static Placement start_placement(const Class *class, AccessFlags staticness, uint32_t offset)
{
    return (Placement){ .first = class->fields,
                        .end = class->fields + class->field_count + class->injected_field_count,
                        .staticness = staticness,
                        .offset = offset };
}

static bool has_contended_field(const Class *class)
{
    for (uint32_t i = 0; i < class->field_count; i++) {
        if (class->fields[i].annotations & ANNOTATION_CONTENDED)
            return true;
    }
    return false;
}

static void add_run(ReferenceRun *runs, uint32_t *count, ReferenceRun run)
{
    if (run.count == 0)
        return;
    if (*count && runs[*count - 1].offset + runs[*count - 1].count * sizeof(Reference) == run.offset)
        runs[*count - 1].count += run.count;
    else
        runs[(*count)++] = run;
}

static void set_runs(Arena *scratch, Class *class, ReferenceRun plain, ReferenceRun contended)
{
    if (class->super) {
        class->reference_runs = class->super->reference_runs;
        class->reference_run_count = class->super->reference_run_count;
    }
    if (plain.count + contended.count == 0)
        return;
    uint32_t count = class->reference_run_count;
    ReferenceRun *runs = ARENA_ARRAY(scratch, ReferenceRun, count + 2);
    for (uint32_t i = 0; i < count; i++)
        runs[i] = class->reference_runs[i];
    add_run(runs, &count, plain);
    add_run(runs, &count, contended);
    class->reference_runs = metadata_copy(&class->group->metadata, runs, count * sizeof *runs);
    class->reference_run_count = count;
}

void fields_lay_out_instance(Arena *scratch, Class *class, const ParsedClass *parsed)
{
    make_fields(class, parsed);
    Placement placement = start_placement(class, 0, class->super ? class->super->fields_end : sizeof(Object));
    if (class->loader == boot_loader && symbol_is(class->name, "java/lang/ref/Reference")) {
        class_declared_field(class, symbol_of("referent"), nullptr)->offset = placement.offset;
        placement.offset += sizeof(Reference);
    }
    uint32_t class_padding = parsed->annotations & ANNOTATION_CONTENDED ? CONTENDED_PADDING : 0;
    placement.offset += class_padding;
    ReferenceRun plain = place_all(&placement);
    ReferenceRun contended = {};
    if (has_contended_field(class)) {
        placement.contention = ANNOTATION_CONTENDED;
        placement.offset += CONTENDED_PADDING;
        contended = place_all(&placement);
        placement.offset += CONTENDED_PADDING;
    } else {
        placement.offset += class_padding;
    }
    class->fields_end = placement.offset;
    class->head.instance_size = (uint32_t)align_up(placement.offset, OBJECT_ALIGNMENT);
    set_runs(scratch, class, plain, contended);
    publish_injected_offsets(class);
}

void fields_lay_out_statics(Class *class)
{
    Placement placement = start_placement(class, ACCESS_STATIC, core.class->head.instance_size);
    class->static_references = place_all(&placement);
    class->mirror_size = (uint32_t)align_up(placement.offset, OBJECT_ALIGNMENT);
}
