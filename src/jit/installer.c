#include "jit/installer.h"

#include "code/code_cache.h"
#include "heap/heap.h"
#include "jit/assumptions.h"
#include "jit/retirement.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"
#include "object/agent_events.h"

static_assert(offsetof(MethodBody, loops_until_hot) - offsetof(MethodBody, calls_until_hot) ==
              offsetof(Countdowns, loops));

typedef struct {
    Arena *arena;
    const CompiledCode *compiled;
    const LiveOracle *live;
    VECTOR(uint8_t) stream;
    uint32_t *scope_positions;
    uint32_t *object_indexes;  /* by ObjectId: its place among those that the code keeps, or 0 */
    VECTOR(Reference) objects; /* the first is null */
    VECTOR(EmbeddedObject) embedded_objects;
    VECTOR(InstalledSite) sites;
    VECTOR(InstalledAssumption) assumptions;
    VECTOR(uint32_t) virtual_objects;
} Installer;

static uint32_t keep_object(Installer *installer, uint32_t id)
{
    if (id && !installer->object_indexes[id]) {
        if (installer->objects.count == 0)
            VECTOR_PUSH(installer->arena, &installer->objects, {});
        installer->object_indexes[id] = installer->objects.count;
        VECTOR_PUSH(installer->arena, &installer->objects, installer->live->objects.items[id]);
    }
    return installer->object_indexes[id];
}

/* ---- Frame states: see code_record.h ---- */

static void write_number(Installer *installer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        VECTOR_PUSH(installer->arena, &installer->stream, (uint8_t)(value | 0x80));
    VECTOR_PUSH(installer->arena, &installer->stream, (uint8_t)value);
}

static void write_signed(Installer *installer, int64_t value)
{
    write_number(installer, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static void write_location(Installer *installer, Location location)
{
    write_number(installer, (uint32_t)location.where << 4 | location.kind);
    if (location.where == LOCATION_CONSTANT && location.kind == KIND_REFERENCE)
        location.value = keep_object(installer, (uint32_t)location.value);
    if (location.where != LOCATION_DEAD)
        write_signed(installer, location.value);
}

static uint32_t write_scope(Installer *installer, uint32_t index)
{
    if (index == NO_SCOPE)
        return 0;
    if (installer->scope_positions[index])
        return installer->scope_positions[index];
    const Scope *scope = &installer->compiled->scopes.items[index];
    const Method *method = live_method(installer->live, scope->method.index);
    uint32_t caller = write_scope(installer, scope->caller);
    installer->scope_positions[index] = installer->stream.count;
    for (uint32_t i = 0; i < STREAM_METHOD_BYTES; i++)
        write_number(installer, 0);
    stream_write_method(installer->stream.items + installer->scope_positions[index], method);
    write_number(installer, caller);
    write_number(installer, scope->bci);
    write_number(installer, scope->stack_depth);
    for (uint32_t i = 0, count = method->body->code.max_locals + scope->stack_depth; i < count; i++)
        write_location(installer, installer->compiled->locations.items[scope->first_location + i]);
    return installer->scope_positions[index];
}

static uint32_t write_site_details(Installer *installer, const CodeSite *site)
{
    uint32_t scope = write_scope(installer, site->scope);
    uint32_t position = installer->stream.count;
    write_number(installer, scope);
    write_number(installer, site->landing_pad);
    write_number(installer, site->lock_list);
    write_number(installer, site->root_count);
    for (uint32_t i = 0; i < site->root_count; i++) {
        const RootLocation *root = &installer->compiled->roots.items[site->first_root + i];
        write_signed(installer,
                     (int64_t)root->value * 4 + (root->where == LOCATION_GENERAL ? 2 : 0) + root->is_address);
    }
    return position;
}

static void write_virtual_objects(Installer *installer)
{
    VECTOR_FOR_EACH (object, &installer->compiled->virtual_objects) {
        VECTOR_PUSH(installer->arena, &installer->virtual_objects, installer->stream.count);
        write_number(installer, low_address(live_class(installer->live, object->class.index)));
        write_number(installer, (uint32_t)object->length);
        write_number(installer, object->field_count);
        for (uint32_t i = 0; i < object->field_count; i++) {
            const VirtualField *field = &installer->compiled->virtual_fields.items[object->first_field + i];
            write_number(installer, field->offset);
            write_number(installer, field->kind);
            write_location(installer, field->value);
        }
    }
}

static void pack_sites(Installer *installer, bool is_optimized)
{
    const CompiledCode *compiled = installer->compiled;
    if (is_optimized) {
        write_number(installer, 0); /* so that no scope is at position 0 */
        installer->scope_positions = ARENA_ARRAY(installer->arena, uint32_t, compiled->scopes.count);
        write_virtual_objects(installer);
    }
    installer->sites.items =
        arena_allocate_uninitialized(installer->arena, compiled->sites.count * sizeof(InstalledSite));
    uint32_t earliest = 0;
    VECTOR_FOR_EACH (site, &compiled->sites) {
        CHECK(site->offset >= earliest);
        earliest = site->offset + CALL_INSTRUCTION_BYTES;
        InstalledSite *packed = &installer->sites.items[installer->sites.count++];
        *packed = (InstalledSite){ .offset = site->offset,
                                   .resumption = site->resumption,
                                   .result = site->result,
                                   .reason = site->reason };
        if (is_optimized) {
            packed->details = write_site_details(installer, site);
        } else {
            packed->bci = compiled->scopes.items[site->scope].bci;
            packed->stack_depth = compiled->scopes.items[site->scope].stack_depth;
        }
    }
    CHECK(earliest <= compiled->instruction_size);
}

/* ---- Room on the stack ---- */

/* Deoptimization and on-stack replacement exchange frames without looking at the stack's limit, so a frame
 * may grow only into the spare room below it, and must leave some for leaf routines and signal handlers. */
constexpr size_t FRAME_GROWTH_LIMIT = SPARE_STACK / 2;

static size_t interpreted_size(const Installer *installer, const Scope *scope)
{
    size_t size = live_method(installer->live, scope->method.index)->body->frame_size;
    if (scope->caller == NO_SCOPE)
        return size;
    return size + sizeof(FrameLink) +
           interpreted_size(installer, &installer->compiled->scopes.items[scope->caller]);
}

static bool grows_too_much(const Installer *installer, const CompileRequest *request)
{
    const CompiledCode *compiled = installer->compiled;
    VECTOR_FOR_EACH (scope, &compiled->scopes) {
        if (interpreted_size(installer, scope) > compiled->frame_size + FRAME_GROWTH_LIMIT)
            return true;
    }
    const MethodBody *root = live_method(installer->live, request->method.index)->body;
    return request->entry_bci != NORMAL_ENTRY && compiled->frame_size > root->frame_size + FRAME_GROWTH_LIMIT;
}

/* ---- The record ---- */

static void keep_group(Installer *installer, const ClassGroup *group)
{
    if (!group->keeper.bits)
        return;
    VECTOR_FOR_EACH (object, &installer->objects) {
        if (object->bits == group->keeper.bits)
            return;
    }
    if (installer->objects.count == 0)
        VECTOR_PUSH(installer->arena, &installer->objects, {});
    VECTOR_PUSH(installer->arena, &installer->objects, group->keeper);
}

static void pack_references(Installer *installer)
{
    const LiveOracle *live = installer->live;
    for (uint32_t id = 1; id < live->classes.addresses.count; id++)
        keep_group(installer, live_class(live, id)->group);
    for (uint32_t id = 1; id < live->methods.addresses.count; id++)
        keep_group(installer, live_method(live, id)->holder->group);
    VECTOR_FOR_EACH (source, &live->sources)
        keep_group(installer, method_widen(*source)->body->group);
    VECTOR_FOR_EACH (relocation, &installer->compiled->relocations) {
        if (relocation->kind == RELOCATION_OBJECT && relocation->subject)
            VECTOR_PUSH(installer->arena, &installer->embedded_objects,
                        { relocation->offset, keep_object(installer, relocation->subject) });
    }
    VECTOR_FOR_EACH (assumption, &installer->compiled->assumptions) {
        InstalledAssumption packed = {
            .kind = assumption->kind,
            .class = live_class(live, assumption->class.index),
            .method = live_method(live, assumption->method.index),
            .target = live_method(live, assumption->target.index),
            .object = keep_object(installer, assumption->object.index),
        };
        VECTOR_PUSH(installer->arena, &installer->assumptions, packed);
    }
}

/* X(the record's table, where its rows are), most strictly aligned first. */
#define RECORD_TABLES(X)                                     \
    X(assumptions, installer->assumptions)                   \
    X(sites, installer->sites)                               \
    X(implicit_checks, installer->compiled->implicit_checks) \
    X(landmarks, installer->compiled->landmarks)             \
    X(sources, installer->live->sources)                     \
    X(entries, installer->compiled->entries)                 \
    X(objects, installer->objects)                           \
    X(embedded_objects, installer->embedded_objects)         \
    X(virtual_objects, installer->virtual_objects)           \
    X(stream, installer->stream)

static void *append_rows(uint8_t **next, const void *rows, size_t size)
{
    *next += size;
    return size ? memcpy(*next - size, rows, size) : *next;
}

static InstalledCode *make_record(const Installer *installer)
{
    size_t size = sizeof(InstalledCode);
#define X(table, rows) size += (rows).count * VECTOR_ITEM_SIZE(&(rows));
    RECORD_TABLES(X)
#undef X
    InstalledCode *code = memory_allocate(MEMORY_CODE, size);
    code->record_size = (uint32_t)size;
    uint8_t *next = (uint8_t *)(code + 1);
#define X(table, rows)                \
    code->table.count = (rows).count; \
    code->table.items = append_rows(&next, (rows).items, (rows).count * VECTOR_ITEM_SIZE(&(rows)));
    RECORD_TABLES(X)
#undef X
    VECTOR_FOR_EACH (landmark, &code->landmarks)
        landmark->method = low_address(live_method(installer->live, landmark->method));
    return code;
}

/* ---- The code ---- */

static uint32_t relocated_value(const LiveOracle *live, const uint8_t *start, const Relocation *relocation,
                                uint32_t addend)
{
    uint32_t subject = relocation->subject;
    switch (relocation->kind) {
    case RELOCATION_CLASS:
        return addend + low_address(live_class(live, subject));
    case RELOCATION_METHOD:
        return addend + low_address(live_method(live, subject));
    case RELOCATION_OBJECT:
        return live->objects.items[subject].bits;
    case RELOCATION_STATICS:
        return addend + low_address(class_mirror(live_class(live, subject)));
    case RELOCATION_PROFILE:
        return addend + low_address(tiering_profile(live_method(live, subject)->body));
    case RELOCATION_COUNTDOWNS:
        return addend + low_address(&live_method(live, subject)->body->calls_until_hot);
    case RELOCATION_CODE:
        return addend + low_address(start);
    case RELOCATION_ROUTINE:
        return low_address(routine_address((Routine)subject)) - (low_address(start) + relocation->offset + 4);
    }
    FATAL("unknown relocation %d", relocation->kind);
}

static void copy_and_relocate(const Installer *installer, uint8_t *start)
{
    memcpy(start, installer->compiled->bytes.items, installer->compiled->bytes.count);
    VECTOR_FOR_EACH (relocation, &installer->compiled->relocations) {
        uint32_t value;
        memcpy(&value, installer->compiled->bytes.items + relocation->offset, sizeof value);
        value = relocated_value(installer->live, start, relocation, value);
        memcpy(start + relocation->offset, &value, sizeof value);
    }
}

static void publish(InstalledCode *code)
{
    VECTOR_APPEND(MEMORY_CODE, &all_code, code);
    if (code->objects.count)
        VECTOR_APPEND(MEMORY_CODE, &code_with_young_objects, code);
    assumptions_watch(code);
    if (AGENT_WANTS(COMPILED_METHOD_LOAD))
        agents_note_code(code_method(code), code->start, code->size);

    MethodTiering *tiering = tiering_of(code->body);
    if (code_is_optimized(code) && code->entry_bci != NORMAL_ENTRY) {
        code->next_loop_version = tiering->loop_versions;
        tiering->loop_versions = code;
        if (code->is_handler && code->next_loop_version)
            code_retire(code->next_loop_version, "not used");
        tiering_update_entry(code->body);
        return;
    }
    InstalledCode *replaced =
        atomic_exchange(code_is_optimized(code) ? &tiering->optimized : &tiering->baseline, code);
    tiering_update_entry(code->body);
    if (replaced)
        code_retire(replaced, "not used");
    if (code_is_optimized(code) && tiering->baseline)
        code_note_superseded(tiering->baseline);
}

InstallVerdict install_code(const Compilation *compilation, const LiveOracle *live, uint32_t compile_id,
                            InstalledCode **installed)
{
    const CompiledCode *compiled = &compilation->code;
    if (compiled->bytes.count > CODE_SIZE_LIMIT)
        return INSTALL_TOO_LARGE;
    Installer installer = { .arena = compilation->arena, .compiled = compiled, .live = live };
    bool is_optimized = compilation->request.level == OPTIMIZED_LEVEL;
    if (is_optimized && grows_too_much(&installer, &compilation->request))
        return INSTALL_FRAME_TOO_WIDE;
    installer.object_indexes = ARENA_ARRAY(installer.arena, uint32_t, live->objects.count);
    pack_sites(&installer, is_optimized);
    pack_references(&installer);

    HOLD(&code_lock);
    VECTOR_FOR_EACH (assumption, &compiled->assumptions) {
        if (!assumption_holds(live, assumption))
            return INSTALL_STALE;
    }
    if (!compiled->is_handler)
        routine_stubs_prepare();
    InstalledCode *code = make_record(&installer);
    code->body = live_method(live, compilation->request.method.index)->body;
    code->is_handler = compiled->is_handler;
    code->size = compiled->bytes.count;
    code->frame_size = compiled->frame_size;
    code->compile_id = compile_id;
    code->entry_bci = compilation->request.entry_bci;
    code->level = compilation->request.level;
    code->start = code_cache_allocate(code->size, code);
    if (!code->start) {
        memory_release(MEMORY_CODE, code, code->record_size);
        return INSTALL_NO_ROOM;
    }
    code->keeper = heap_new_code_keeper(code->start);
    copy_and_relocate(&installer, code->start);
    __builtin___clear_cache((char *)code->start, (char *)code->start + code->size);
    publish(code);
    *installed = code;
    return INSTALL_DONE;
}
