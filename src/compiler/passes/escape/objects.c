/* objects.c: making virtual objects, making them real, and describing them in frame states. */
#include "compiler/passes/escape/escape.h"

Node *escape_new_virtual(Escape *escape, Shape *shape, Node *origin)
{
    const Node *allocation = shape->allocation;
    Node *node = node_create(escape->graph, IR_VIRTUAL, TYPE_REFERENCE, 0, nullptr);
    node->object = (ObjectType){ node_class(allocation->inputs[0]), true, true };
    node->dispatch_index = escape->virtuals.count;
    if (allocation->op == IR_BOX_VECTOR)
        node->constant = vector_box_length(allocation->vector_bytes, allocation->flags & NODE_MASK);
    else if (allocation->op != IR_NEW)
        node->constant = node_is_box(allocation) ? BOX_LENGTH : allocation->inputs[1]->constant;
    VECTOR_PUSH(escape->arena, &escape->virtuals, { node, shape, origin, {} });
    Contents *contents = ARENA_NEW(escape->arena, Contents);
    contents->owner = escape->block;
    escape_set_contents(escape, node, contents);
    return node;
}

void escape_set_contents(Escape *escape, const Node *virtual, Contents *contents)
{
    constexpr uint32_t SPARE = 8;
    Objects *objects = &escape->objects;
    if (objects->is_shared || virtual->dispatch_index >= objects->count) {
        uint32_t count = escape->virtuals.count + SPARE;
        Contents **copy = ARENA_ARRAY(escape->arena, Contents *, count);
        for (uint32_t i = 0; i < objects->count; i++)
            copy[i] = objects->contents[i];
        *objects = (Objects){ copy, count, false, objects->locks };
    }
    objects->contents[virtual->dispatch_index] = contents;
}

Contents *escape_writable(Escape *escape, const Node *virtual)
{
    Contents *contents = objects_find(&escape->objects, virtual);
    if (contents->owner == escape->block)
        return contents;
    contents = arena_copy(escape->arena, contents, sizeof(Contents));
    contents->owner = escape->block;
    escape_set_contents(escape, virtual, contents);
    return contents;
}

Node *escape_pin(Escape *escape, const Node *virtual)
{
    Virtual *object = &escape->virtuals.items[virtual->dispatch_index];
    NodeVector sources = object->sources;
    object->sources.count = 0;
    escape->has_failed = true;
    if (object->origin)
        escape->is_pinned[object->origin->id] = true;
    VECTOR_FOR_EACH (source, &sources)
        escape_pin(escape, *source);
    return graph_null(escape->graph);
}

Node *escape_emit(Escape *escape, Node *node)
{
    node->block = escape->block;
    VECTOR_PUSH(escape->arena, &escape->plans[escape->block->id].nodes, node);
    return node;
}

void escape_edit_input(Escape *escape, Node *user, uint32_t input, Node *value)
{
    if (user->inputs[input] != value)
        VECTOR_PUSH(escape->arena, &escape->edits, { .user = user, .value = value, .input = input });
}

/* ---- Making real ---- */

static bool is_locked(const Escape *escape, const Node *virtual)
{
    const ElidedLock *lock = escape->objects.locks;
    while (lock && lock->object != virtual)
        lock = lock->older;
    return lock;
}

static void store_fields(Escape *escape, const Shape *shape, const Contents *contents)
{
    Graph *graph = escape->graph;
    for (uint32_t i = 0; i < shape->slot_count; i++) {
        if (contents->values[i])
            escape_make_real(escape, contents->values[i]);
    }
    for (uint32_t i = 0; i < shape->slot_count; i++) {
        if (!contents->values[i])
            continue;
        const ShapeSlot *slot = &shape->slots[i];
        Node *store = NODE(graph, IR_STORE, TYPE_VOID, contents->real, graph_int(graph, 0),
                           objects_resolve(&escape->objects, contents->values[i]));
        store->constant = slot->offset;
        store->kind = slot->kind;
        store->alias = slot->alias;
        store->flags = slot->kind == KIND_REFERENCE ? NODE_BARRIER : NODE_PLAIN;
        escape_emit(escape, store);
    }
}

Node *escape_make_real(Escape *escape, Node *value)
{
    value = objects_resolve(&escape->objects, value);
    if (value->op != IR_VIRTUAL)
        return value;
    const Shape *shape = escape_shape(escape, value);
    Contents *contents = escape_writable(escape, value);
    if (!escape->checkpoint || is_locked(escape, value)) {
        contents->real = escape_pin(escape, value);
        return contents->real;
    }
    contents->real = escape_emit(escape, node_copy(escape->graph, shape->allocation));
    contents->real->state = escape->checkpoint;
    if (node_is_box(contents->real))
        contents->real->inputs[1] = escape_slot_value(escape, contents, shape, 0);
    else
        store_fields(escape, shape, contents);
    return contents->real;
}

/* ---- Frame states ---- */

typedef struct {
    Escape *escape;
    Snapshot *snapshots;
    uint32_t mark;
} Rewriter;

static Snapshot *add_snapshot(Rewriter *rewriter, Node *object, uint32_t field_limit)
{
    Snapshot *snapshot = arena_allocate_uninitialized(rewriter->escape->arena,
                                                      sizeof(Snapshot) + field_limit * sizeof(SnapshotField));
    *snapshot = (Snapshot){ .next = rewriter->snapshots, .object = object };
    rewriter->snapshots = snapshot;
    return snapshot;
}

static Node *describe(Rewriter *rewriter, Node *value)
{
    Escape *escape = rewriter->escape;
    value = objects_resolve(&escape->objects, value);
    if (value->op != IR_VIRTUAL || value->mark == rewriter->mark)
        return value;
    value->mark = rewriter->mark;
    const Shape *shape = escape_shape(escape, value);
    const Contents *contents = objects_find(&escape->objects, value);
    Snapshot *snapshot = add_snapshot(rewriter, value, shape->slot_count);
    for (uint32_t i = 0; i < shape->slot_count; i++) {
        if (contents->values[i])
            snapshot->fields[snapshot->field_count++] =
                (SnapshotField){ shape->slots[i].offset, shape->slots[i].kind,
                                 describe(rewriter, contents->values[i]) };
    }
    return value;
}

/* Outer frames seldom change, so a frame remembers its last copy. */
static FrameState *rewrite_frame(Rewriter *rewriter, FrameState *frame)
{
    if (!frame)
        return nullptr;
    FrameState *caller = rewrite_frame(rewriter, frame->caller);
    FrameState *result = frame->copy ? frame->copy : frame;
    bool is_fresh = false;
    if (result->caller != caller) {
        result = state_copy(rewriter->escape->graph, result);
        result->caller = caller;
        is_fresh = true;
    }
    for (uint32_t i = 0; i < state_size(frame); i++) {
        Node *value = frame->values[i];
        if (value && value->type == TYPE_REFERENCE)
            value = describe(rewriter, escape_alias(rewriter->escape, value));
        if (value == result->values[i])
            continue;
        result = is_fresh ? result : state_copy(rewriter->escape->graph, result);
        result->values[i] = value;
        is_fresh = true;
    }
    if (is_fresh)
        frame->copy = result;
    return result;
}

static void describe_locks(Rewriter *rewriter)
{
    Escape *escape = rewriter->escape;
    uint32_t count = 0;
    for (const ElidedLock *lock = escape->objects.locks; lock; lock = lock->older, count++)
        describe(rewriter, lock->object);
    Snapshot *list = add_snapshot(rewriter, escape->lock_list, count);
    list->field_count = count;
    for (const ElidedLock *lock = escape->objects.locks; lock; lock = lock->older)
        list->fields[--count] = (SnapshotField){ lock->flags, KIND_REFERENCE, lock->object };
}

FrameState *escape_rewrite_state(Escape *escape, FrameState *state)
{
    if (escape->virtuals.count == 0 || escape->has_failed)
        return state;
    Rewriter rewriter = { escape, nullptr, graph_new_mark(escape->graph) };
    FrameState *result = rewrite_frame(&rewriter, state);
    if (result && escape->objects.locks)
        describe_locks(&rewriter);
    if (rewriter.snapshots) {
        result = state_copy(escape->graph, result);
        result->snapshots = rewriter.snapshots;
    }
    return result;
}
