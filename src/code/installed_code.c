#include "code/code_record.h"
#include "code/stack_walker.h"

Mutex code_lock;
CodeVector all_code;
CodeVector code_with_young_objects;
void (*code_visit_compilations)(RootVisitor *visitor);

/* Sites and implicit checks both start with their offset, by which they are sorted. */
static const void *find_by_offset(const void *rows, uint32_t count, size_t row_size, uint32_t offset)
{
    const uint8_t *row = rows;
    for (; count > 1; count -= count / 2) {
        const uint8_t *middle = row + count / 2 * row_size;
        row = *(const uint32_t *)middle <= offset ? middle : row;
    }
    return count && *(const uint32_t *)row == offset ? row : nullptr;
}

/* Stacks are walked through the same few sites again and again. A hint is checked, so any may be wrong. */
const InstalledSite *code_site(const InstalledCode *code, CodeAddress pc)
{
    static _Atomic uint16_t hints[2048];
    _Atomic uint16_t *hint = &hints[(uintptr_t)pc % COUNT_OF(hints)];
    uint32_t offset = (uint32_t)(pc - code->start);
    uint16_t index = atomic_load_explicit(hint, memory_order_relaxed);
    if (index < code->sites.count && code->sites.items[index].offset == offset)
        return &code->sites.items[index];
    const InstalledSite *site = find_by_offset(code->sites.items, code->sites.count, sizeof *site, offset);
    if (site)
        atomic_store_explicit(hint, (uint16_t)(site - code->sites.items), memory_order_relaxed);
    return site;
}

CodeAddress code_null_check_target(CodeAddress pc)
{
    const InstalledCode *code = code_find(pc);
    if (!code)
        return nullptr;
    const ImplicitCheck *check = find_by_offset(code->implicit_checks.items, code->implicit_checks.count,
                                                sizeof *check, (uint32_t)(pc - code->start));
    return check ? code->start + check->target : nullptr;
}

Method *code_method(const InstalledCode *code)
{
    return code->body->method;
}

/* ---- Frame states ---- */

Location stream_read_location(StreamReader *reader)
{
    uint32_t tag = stream_read(reader);
    Location location = { .where = (LocationKind)(tag >> 4), .kind = (Kind)(tag & 15) };
    if (location.where != LOCATION_DEAD)
        location.value = stream_read_signed(reader);
    return location;
}

static inline CodePosition read_position(StreamReader *reader)
{
    CodePosition position = { .method = stream_read_method(reader) };
    position.caller = stream_read(reader);
    position.bci = stream_read(reader);
    return position;
}

InstalledScope code_scope(const InstalledCode *code, uint32_t position)
{
    InstalledScope scope = { .locations = stream_at(code, position) };
    scope.position = read_position(&scope.locations);
    scope.stack_depth = stream_read(&scope.locations);
    return scope;
}

InstalledVirtual code_virtual_object(const InstalledCode *code, uint32_t index)
{
    InstalledVirtual object = { .fields = stream_at(code, code->virtual_objects.items[index]) };
    object.class = FROM_LOW_ADDRESS(const Class, stream_read(&object.fields));
    object.length = (int32_t)stream_read(&object.fields);
    object.field_count = stream_read(&object.fields);
    return object;
}

VirtualField stream_read_field(StreamReader *reader)
{
    VirtualField field = { .offset = stream_read(reader) };
    field.kind = (Kind)stream_read(reader);
    field.value = stream_read_location(reader);
    return field;
}

SiteDetails code_site_details(const InstalledCode *code, const InstalledSite *site)
{
    SiteDetails details = { .roots = stream_at(code, site->details) };
    details.scope = stream_read(&details.roots);
    details.landing_pad = stream_read(&details.roots);
    details.lock_list = stream_read(&details.roots);
    details.root_count = stream_read(&details.roots);
    return details;
}

CodePosition code_position(const InstalledCode *code, CodeAddress pc)
{
    const InstalledSite *site = code_site(code, pc);
    if (!site)
        return (CodePosition){};
    if (!code_is_optimized(code))
        return (CodePosition){ .method = code_method(code), .bci = site->bci };
    StreamReader details = stream_at(code, site->details);
    StreamReader scope = stream_at(code, stream_read(&details));
    return read_position(&scope);
}

bool code_caller_position(const InstalledCode *code, CodePosition *position)
{
    if (!position->caller)
        return false;
    StreamReader scope = stream_at(code, position->caller);
    *position = read_position(&scope);
    return true;
}

Slot *frame_place(const FrameAnchor *frame, LocationKind where, int64_t value)
{
    if (where == LOCATION_FRAME)
        return (Slot *)((uint8_t *)frame->frame + value);
    CHECK(frame->registers);
    return where == LOCATION_GENERAL ? &frame->registers->general[value & 15]
                                     : frame->registers->vector[value & 15].lanes;
}

/* ---- Roots ---- */

static void visit_root(const FrameAnchor *frame, int64_t root, RootVisitor *visitor)
{
    Slot *slot = frame_place(frame, root & 2 ? LOCATION_GENERAL : LOCATION_FRAME, root >> 2);
    if (!(root & 1)) {
        visitor->visit(visitor, &slot->reference);
        return;
    }
    Reference reference = { (uint32_t)(slot->bits >> REFERENCE_SHIFT) };
    visitor->visit(visitor, &reference);
    slot->bits = (uint64_t)reference.bits << REFERENCE_SHIFT;
}

void code_visit_frame(InstalledCode *code, const FrameAnchor *frame, RootVisitor *visitor)
{
    visitor->visit(visitor, &(Reference){ code->keeper.bits });
    const InstalledSite *site = code_site(code, frame->pc);
    CHECK(site);
    if (!code_is_optimized(code)) {
        if (site->stack_depth != ABANDONED_FRAME)
            frame_visit_slots(frame->frame, code->body, site->bci, site->stack_depth, visitor);
        return;
    }
    SiteDetails details = code_site_details(code, site);
    for (uint32_t i = 0; i < details.root_count; i++)
        visit_root(frame, stream_read_signed(&details.roots), visitor);
}

typedef struct {
    RootVisitor visitor;
    const FrameLink *frame;
    SiteRoots *roots;
    bool has_failed;
} RootLister;

static void list_offset(RootLister *lister, int64_t offset)
{
    lister->has_failed |= lister->roots->count == COUNT_OF(lister->roots->offsets) || offset < INT16_MIN;
    if (!lister->has_failed)
        lister->roots->offsets[lister->roots->count++] = (int16_t)offset;
}

static void list_slot(RootVisitor *visitor, Reference *slot)
{
    RootLister *lister = (RootLister *)visitor;
    list_offset(lister, (const uint8_t *)slot - (const uint8_t *)lister->frame);
}

void code_list_roots(InstalledCode *code, const FrameAnchor *frame, SiteRoots *roots)
{
    *roots = (SiteRoots){ .keeper = code->keeper };
    RootLister lister = { { list_slot }, frame->frame, roots, false };
    const InstalledSite *site = code_site(code, frame->pc);
    if (code_is_optimized(code)) {
        SiteDetails details = code_site_details(code, site);
        for (uint32_t i = 0; i < details.root_count; i++) {
            int64_t root = stream_read_signed(&details.roots);
            lister.has_failed |= root & 2;
            list_offset(&lister, (root >> 2) + (root & 1));
        }
    } else if (site->stack_depth != ABANDONED_FRAME) {
        frame_visit_slots(frame->frame, code->body, site->bci, site->stack_depth, &lister.visitor);
    }
    roots->pc = lister.has_failed ? nullptr : frame->pc;
}

/* Returns whether any is young. */
static bool visit_objects(InstalledCode *code, RootVisitor *visitor, bool (*is_young)(const Object *))
{
    bool has_young = false;
    bool has_moved = false;
    VECTOR_FOR_EACH (object, &code->objects) {
        uint32_t before = object->bits;
        if (!before)
            continue;
        visitor->visit(visitor, object);
        has_moved |= object->bits != before;
        has_young |= !is_young || is_young(reference_decode(*object));
    }
    if (has_moved && code->state != CODE_INVALID) {
        VECTOR_FOR_EACH (embedded, &code->embedded_objects)
            memcpy(code->start + embedded->offset, &code->objects.items[embedded->object], sizeof(Reference));
    }
    return has_young;
}

void code_visit_roots(RootVisitor *visitor, bool only_young, bool (*is_young)(const Object *))
{
    CodeVector candidates = only_young ? code_with_young_objects : all_code;
    code_with_young_objects.count = 0;
    VECTOR_FOR_EACH (code, &candidates) {
        if (visit_objects(*code, visitor, is_young))
            VECTOR_APPEND(MEMORY_CODE, &code_with_young_objects, *code);
    }
}
