/* sites.c: describes frames for the collector and for deoptimization, and writes the code out of line. */
#include "compiler/backend/emitter.h"

/* ---- Frame states ---- */

static Location locate(const Emitter *emitter, const Node *node)
{
    if (!node)
        return (Location){ 0, LOCATION_DEAD, KIND_VOID };
    Kind kind = kind_of_type(node->type);
    if (node->op == IR_VIRTUAL)
        return (Location){ node->dispatch_index, LOCATION_VIRTUAL, kind };
    if (!node->block)
        return (Location){ node->constant, LOCATION_CONSTANT, kind };
    const Value *value = machine_value(emitter->machine, node);
    if (value->reg == NO_REGISTER || value->is_saved_at_definition)
        return (Location){ value->slot, LOCATION_FRAME, kind };
    if (register_is_vector(value->reg))
        return (Location){ value->reg - XMM0, LOCATION_VECTOR, kind };
    return (Location){ value->reg, LOCATION_GENERAL, kind };
}

static bool same_location(Location first, Location second)
{
    return first.value == second.value && first.where == second.where && first.kind == second.kind;
}

static bool is_described_by(const Emitter *emitter, const FrameState *state, const Scope *scope)
{
    for (uint32_t i = 0; i < state_size(state); i++) {
        if (!same_location(emitter->code->locations.items[scope->first_location + i],
                           locate(emitter, state->values[i])))
            return false;
    }
    return true;
}

/* The last description of a state serves again if nothing in it has moved. */
static uint32_t describe_scope(Emitter *emitter, FrameState *state)
{
    if (!state)
        return NO_SCOPE;
    CompiledCode *code = emitter->code;
    uint32_t caller = describe_scope(emitter, state->caller);
    const Scope *last = state->scope ? &code->scopes.items[state->scope - 1] : nullptr;
    if (last && last->caller == caller && is_described_by(emitter, state, last))
        return state->scope - 1;
    VECTOR_PUSH(emitter->arena, &code->scopes,
                { state->method, caller, code->locations.count, state->bci, state->stack_depth });
    for (uint32_t i = 0; i < state_size(state); i++)
        VECTOR_PUSH(emitter->arena, &code->locations, locate(emitter, state->values[i]));
    state->scope = code->scopes.count;
    return state->scope - 1;
}

static bool is_snapshot_described(const Emitter *emitter, const Snapshot *snapshot)
{
    const CompiledCode *code = emitter->code;
    if (snapshot->object->dispatch_index >= code->virtual_objects.count)
        return false;
    const VirtualObject *object = &code->virtual_objects.items[snapshot->object->dispatch_index];
    if (object->field_count != snapshot->field_count)
        return false;
    for (uint32_t i = 0; i < snapshot->field_count; i++) {
        const VirtualField *field = &code->virtual_fields.items[object->first_field + i];
        if (field->offset != snapshot->fields[i].offset ||
            !same_location(field->value, locate(emitter, snapshot->fields[i].value)))
            return false;
    }
    return true;
}

/* An IR_VIRTUAL's `dispatch_index` is the number of its latest description. */
static void describe_snapshots(Emitter *emitter, const Snapshot *first)
{
    CompiledCode *code = emitter->code;
    const Snapshot *changed = first;
    while (changed && is_snapshot_described(emitter, changed))
        changed = changed->next;
    if (!changed)
        return;
    uint32_t index = code->virtual_objects.count;
    for (const Snapshot *snapshot = first; snapshot; snapshot = snapshot->next)
        snapshot->object->dispatch_index = index++;
    for (const Snapshot *snapshot = first; snapshot; snapshot = snapshot->next) {
        int32_t length = (int32_t)snapshot->object->constant;
        VECTOR_PUSH(
            emitter->arena, &code->virtual_objects,
            { snapshot->object->object.class, length, code->virtual_fields.count, snapshot->field_count });
        for (const SnapshotField *field = snapshot->fields; field != snapshot->fields + snapshot->field_count;
             field++)
            VECTOR_PUSH(emitter->arena, &code->virtual_fields,
                        { field->offset, field->kind, locate(emitter, field->value) });
    }
}

/* ---- Sites ---- */

static void add_roots(Emitter *emitter, const Value *value)
{
    bool is_address = value->node->type == TYPE_ADDRESS;
    if (value->reg != NO_REGISTER)
        VECTOR_PUSH(emitter->arena, &emitter->code->roots, { value->reg, LOCATION_GENERAL, is_address });
    if (value->reg == NO_REGISTER || value->is_saved || value->is_saved_at_definition)
        VECTOR_PUSH(emitter->arena, &emitter->code->roots, { value->slot, LOCATION_FRAME, is_address });
}

static CodeSite describe_state(Emitter *emitter, const Node *node)
{
    const Snapshot *first = node->state->snapshots;
    describe_snapshots(emitter, first);
    return (CodeSite){
        .lock_list =
            first && first->object->constant == LOCK_LIST_LENGTH ? first->object->dispatch_index + 1 : 0,
        .scope = describe_scope(emitter, node->state),
        .first_root = emitter->code->roots.count,
        .resumption = node->state->resumption,
        .result = node_is(node, IS_CALL) ? kind_of_type(node->type) : KIND_VOID,
        .reason = node->reason,
    };
}

CodeSite emitter_describe(Emitter *emitter)
{
    CodeSite site = describe_state(emitter, emitter->instruction->node);
    VECTOR_FOR_EACH (value, &emitter->instruction->live_references)
        add_roots(emitter, *value);
    site.root_count = emitter->code->roots.count - site.first_root;
    return site;
}

void emitter_add_site(Emitter *emitter, CodeSite site)
{
    site.offset = assembler_offset(emitter->assembler);
    VECTOR_PUSH(emitter->arena, &emitter->code->sites, site);
}

/* ---- Slow paths ---- */

static SlowPath *add_slow_path(Emitter *emitter, Routine routine)
{
    VECTOR_PUSH(
        emitter->arena, &emitter->slow_paths,
        { .entry = label_new(emitter->assembler), .routine = routine, .instruction = emitter->instruction });
    return &VECTOR_LAST(&emitter->slow_paths);
}

SlowPath *emitter_slow_path(Emitter *emitter, Routine routine)
{
    SlowPath *path = add_slow_path(emitter, routine);
    path->resume = label_new(emitter->assembler);
    path->has_site = node_is_safepoint(emitter->instruction->node);
    if (path->has_site)
        path->site = emitter_describe(emitter);
    return path;
}

void slow_path_add_argument(Emitter *emitter, SlowPath *path, const Node *argument)
{
    path->arguments[path->argument_count] =
        emitter_move_of(emitter, at_runtime_argument(path->argument_count), argument);
    path->argument_count++;
}

typedef struct {
    Emitter *emitter;
    uint32_t mark;
} RootSearch;

static void add_state_root(void *context, Node **use)
{
    const RootSearch *search = context;
    if ((*use)->block && (*use)->type == TYPE_REFERENCE && (*use)->mark != search->mark) {
        (*use)->mark = search->mark;
        add_roots(search->emitter, machine_value(search->emitter->machine, *use));
    }
}

/* An exit needs roots only if it allocates, since nothing else there can collect. */
Label emitter_exit(Emitter *emitter, const Node *node)
{
    CodeSite site = describe_state(emitter, node);
    const SlowPath *last = emitter->slow_paths.count ? &VECTOR_LAST(&emitter->slow_paths) : nullptr;
    if (node->state->snapshots) {
        RootSearch search = { emitter, graph_new_mark(emitter->machine->graph) };
        state_visit(node->state, 0, add_state_root, &search);
        site.root_count = emitter->code->roots.count - site.first_root;
    } else if (last && last->routine == ROUTINE_DEOPTIMIZE && last->site.scope == site.scope &&
               last->site.reason == site.reason) {
        return last->entry;
    }
    SlowPath *path = add_slow_path(emitter, ROUTINE_DEOPTIMIZE);
    path->site = site;
    path->has_site = true;
    return path->entry;
}

static void write_logged_store(Emitter *emitter, const SlowPath *path)
{
    const Node *base = path->instruction->node->inputs[0];
    ClassId holder = machine_statics_of(emitter->machine, base);
    sequence_log_store(emitter->assembler, holder.index ? NO_REGISTER : path->arguments[0].from.base, holder,
                       path->slot);
}

static void write_slow_path(Emitter *emitter, const SlowPath *path)
{
    Assembler *assembler = emitter->assembler;
    label_bind(assembler, path->entry);
    if (path->routine == ROUTINE_LOG_STORE) {
        write_logged_store(emitter, path);
        emit_jump(assembler, path->resume);
        return;
    }
    for (uint32_t i = 0; i < path->argument_count; i++)
        emitter_move(emitter, path->arguments[i]);
    emit_call_routine(assembler, path->routine);
    if (path->has_site)
        emitter_add_site(emitter, path->site);
    if (!path->resume.index)
        return;
    if (path->instruction->node->type == TYPE_REFERENCE)
        emit_move(assembler, WIDTH_32, path->instruction->result, AT_THREAD(result));
    emit_jump(assembler, path->resume);
}

void emitter_write_slow_paths(Emitter *emitter)
{
    VECTOR_FOR_EACH (path, &emitter->slow_paths)
        write_slow_path(emitter, path);
    VECTOR_FOR_EACH (check, &emitter->checks)
        VECTOR_PUSH(emitter->arena, &emitter->code->implicit_checks,
                    { check->offset, label_offset(emitter->assembler, check->target) });
}
