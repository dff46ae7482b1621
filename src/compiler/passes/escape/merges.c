/*
 * merges.c: virtual objects where paths meet.
 *
 * An object that is virtual on every path stays so, with phis for its fields. A phi of different objects
 * becomes a new virtual object if nothing else refers to them any more, since their identity is then of no
 * consequence.
 */
#include "compiler/passes/escape/escape.h"

/* An object that was merged into a new one, coming from this predecessor. */
typedef struct {
    Node *object;
    uint32_t predecessor;
} Absorbed;

typedef struct {
    Escape *escape;
    uint32_t count; /* of the predecessors that have been walked */
    VECTOR(Absorbed) absorbed;
} Merger;

static const Objects *arriving(const Merger *merger, uint32_t predecessor)
{
    const Escape *escape = merger->escape;
    return &escape->plans[escape->block->predecessors.items[predecessor]->id].exit;
}

static Node *add_phi(Escape *escape, Type type, Node *const *inputs)
{
    Node *phi = node_create(escape->graph, IR_PHI, type, escape->block->predecessors.count, inputs);
    phi->block = escape->block;
    VECTOR_PUSH(escape->arena, &escape->plans[escape->block->id].phis, phi);
    return phi;
}

static Node *real_or_pin(Escape *escape, const Objects *objects, Node *value)
{
    value = objects_resolve(objects, value);
    return value->op == IR_VIRTUAL ? escape_pin(escape, value) : value;
}

static bool absorb(Merger *merger, Node *object, uint32_t predecessor)
{
    VECTOR_FOR_EACH (absorbed, &merger->absorbed) {
        if (absorbed->object == object && absorbed->predecessor == predecessor)
            return false;
    }
    VECTOR_PUSH(merger->escape->arena, &merger->absorbed, { object, predecessor });
    return true;
}

static void pin_absorbed_survivors(Merger *merger)
{
    VECTOR_FOR_EACH (absorbed, &merger->absorbed) {
        if (objects_find(&merger->escape->objects, absorbed->object))
            escape_pin(merger->escape, absorbed->object);
    }
}

static void pin_locked(Escape *escape, const ElidedLock *lock)
{
    for (; lock; lock = lock->older)
        escape_pin(escape, lock->object);
}

static bool require_same_locks(Escape *escape, const ElidedLock *first, const ElidedLock *second)
{
    while (first && second && first->object == second->object && first->flags == second->flags) {
        first = first->older;
        second = second->older;
    }
    pin_locked(escape, first);
    pin_locked(escape, second);
    return !first && !second;
}

static void for_each_live_object(Merger *merger, const ElidedLock *locks,
                                 void (*visit)(Merger *merger, Node *object))
{
    Escape *escape = merger->escape;
    BitSet live = escape->live_in[escape->block->id];
    escape->objects = (Objects){ .locks = locks };
    for (uint32_t i = bit_set_next(live, 0); i != BIT_SET_END; i = bit_set_next(live, i + 1)) {
        Node *value = escape_alias(escape, escape->tracked.items[i]);
        if (value->op == IR_VIRTUAL)
            visit(merger, value);
    }
    for (const ElidedLock *lock = escape->objects.locks; lock; lock = lock->older)
        visit(merger, lock->object);
}

/* ---- Forward merges ---- */

static Node *merge_values(Merger *merger, Node **values, Node *phi);

static Node **new_values(const Merger *merger)
{
    return ARENA_ARRAY(merger->escape->arena, Node *, merger->count);
}

/* `objects` has one for each predecessor, all virtual and of one shape. */
static void merge_fields(Merger *merger, Node *const *objects, Contents *merged)
{
    Escape *escape = merger->escape;
    const Shape *shape = escape_shape(escape, objects[0]);
    Node **values = new_values(merger);
    for (uint32_t slot = 0; slot < shape->slot_count; slot++) {
        for (uint32_t i = 0; i < merger->count; i++)
            values[i] = escape_slot_value(escape, objects_find(arriving(merger, i), objects[i]), shape, slot);
        Node *value = merge_values(merger, values, nullptr);
        merged->values[slot] = node_equals(value, 0) && !node_is_box(shape->allocation) ? nullptr : value;
    }
}

static void merge_object(Merger *merger, Node *object)
{
    Escape *escape = merger->escape;
    if (objects_find(&escape->objects, object))
        return;
    Contents *first = objects_find(arriving(merger, 0), object);
    bool is_same = true;
    bool is_virtual = true;
    for (uint32_t i = 0; i < merger->count; i++) {
        const Contents *contents = objects_find(arriving(merger, i), object);
        is_same &= contents == first;
        is_virtual &= !contents->real;
    }
    Contents *merged = is_same ? first : ARENA_NEW(escape->arena, Contents);
    escape_set_contents(escape, object, merged);
    for (uint32_t slot = 0; is_same && is_virtual && slot < escape_shape(escape, object)->slot_count;
         slot++) {
        if (first->values[slot] && first->values[slot]->op == IR_VIRTUAL)
            merge_object(merger, first->values[slot]);
    }
    if (is_same)
        return;
    Node **values = new_values(merger);
    for (uint32_t i = 0; i < merger->count; i++)
        values[i] = is_virtual ? object : real_or_pin(escape, arriving(merger, i), object);
    if (is_virtual)
        merge_fields(merger, values, merged);
    else
        merged->real = add_phi(escape, TYPE_REFERENCE, values);
}

static bool can_absorb_all(Merger *merger, Node *const *values)
{
    for (uint32_t i = 0; i < merger->count; i++) {
        if (objects_resolve(arriving(merger, i), values[i])->op != IR_VIRTUAL ||
            escape_shape(merger->escape, values[i]) != escape_shape(merger->escape, values[0]) ||
            !absorb(merger, values[i], i))
            return false;
    }
    return merger->escape->virtuals.count < VIRTUAL_LIMIT;
}

/* `phi` is the one that merges them so far, if any. Changes `values`. */
static Node *merge_values(Merger *merger, Node **values, Node *phi)
{
    Escape *escape = merger->escape;
    bool is_same = true;
    for (uint32_t i = 1; i < merger->count; i++)
        is_same &= values[i] == values[0];
    if (is_same && values[0]->op == IR_VIRTUAL)
        merge_object(merger, values[0]);
    if (is_same)
        return values[0];
    if ((!phi || !escape->is_pinned[phi->id]) && can_absorb_all(merger, values)) {
        Node *object = escape_new_virtual(escape, escape_shape(escape, values[0]), phi);
        VECTOR_LAST(&escape->virtuals).sources =
            (NodeVector){ arena_copy(escape->arena, (void *)values, merger->count * sizeof(Node *)),
                          merger->count, merger->count };
        merge_fields(merger, values, objects_find(&escape->objects, object));
        return object;
    }
    for (uint32_t i = 0; i < merger->count; i++) {
        values[i] = real_or_pin(escape, arriving(merger, i), values[i]);
        if (phi)
            escape_edit_input(escape, phi, i, values[i]);
    }
    return phi ? phi : add_phi(escape, values[0]->type, values);
}

void escape_enter_merge(Escape *escape)
{
    Merger merger = { escape, escape->block->predecessors.count, {} };
    bool locks_agree = true;
    for (uint32_t i = 1; i < merger.count; i++)
        locks_agree &= require_same_locks(escape, arriving(&merger, 0)->locks, arriving(&merger, i)->locks);
    for_each_live_object(&merger, locks_agree ? arriving(&merger, 0)->locks : nullptr, merge_object);
    VECTOR_FOR_EACH (entry, &escape->block->phis) {
        Node *phi = *entry;
        if (escape->tracked_index[phi->id]) {
            Node **values = new_values(&merger);
            for (uint32_t i = 0; i < merger.count; i++)
                values[i] = escape_alias(escape, phi->inputs[i]);
            Node *value = merge_values(&merger, values, phi);
            escape->aliases[phi->id] = value == phi ? nullptr : value;
        }
        if (!escape->aliases[phi->id])
            VECTOR_PUSH(escape->arena, &escape->plans[escape->block->id].phis, phi);
    }
    pin_absorbed_survivors(&merger);
}

/* ---- Loops. The header guesses which fields change, and the latch checks the guess. ---- */

static void carry_object(Merger *merger, Node *object);

static void open_fields(Merger *merger, const Node *source, Contents *opened, AliasSet stored)
{
    Escape *escape = merger->escape;
    const Shape *shape = escape_shape(escape, source);
    const Contents *initial = objects_find(arriving(merger, 0), source);
    for (uint32_t slot = 0; slot < shape->slot_count; slot++) {
        Node *value = initial->values[slot];
        if (shape->slots[slot].varies && (alias_set(shape->slots[slot].alias) & stored)) {
            value = real_or_pin(escape, arriving(merger, 0), escape_slot_value(escape, initial, shape, slot));
            value = add_phi(escape, value->type, (Node *[]){ value, nullptr });
        } else if (value && value->op == IR_VIRTUAL) {
            carry_object(merger, value);
        }
        opened->values[slot] = value;
    }
}

static void carry_object(Merger *merger, Node *object)
{
    Escape *escape = merger->escape;
    if (objects_find(&escape->objects, object))
        return;
    Contents *initial = objects_find(arriving(merger, 0), object);
    Contents *opened = initial->real ? initial : ARENA_NEW(escape->arena, Contents);
    escape_set_contents(escape, object, opened);
    if (!initial->real)
        open_fields(merger, object, opened, escape->block->loop->stored);
}

static void open_phi(Merger *merger, Node *phi)
{
    Escape *escape = merger->escape;
    Node *initial = escape_alias(escape, phi->inputs[0]);
    if (initial->op == IR_VIRTUAL && !escape->is_pinned[phi->id] && can_absorb_all(merger, &initial)) {
        Node *object = escape->aliases[phi->id] =
            escape_new_virtual(escape, escape_shape(escape, initial), phi);
        VECTOR_PUSH(escape->arena, &VECTOR_LAST(&escape->virtuals).sources, initial);
        Contents *opened = objects_find(&escape->objects, object);
        opened->owner = nullptr;
        open_fields(merger, initial, opened, alias_set(ALIAS_ANY));
        return;
    }
    escape_edit_input(escape, phi, 0, real_or_pin(escape, arriving(merger, 0), initial));
    VECTOR_PUSH(escape->arena, &escape->plans[escape->block->id].phis, phi);
}

void escape_enter_loop(Escape *escape)
{
    Merger merger = { escape, 1, {} };
    for_each_live_object(&merger, arriving(&merger, 0)->locks, carry_object);
    VECTOR_FOR_EACH (phi, &escape->block->phis)
        open_phi(&merger, *phi);
    pin_absorbed_survivors(&merger);
    escape->objects.is_shared = true;
    escape->plans[escape->block->id].entry = escape->objects;
}

/* `successor` is the object that takes the place of `object` in the next iteration. */
static void close_fields(Escape *escape, const Block *header, const Node *object, const Node *successor)
{
    Shape *shape = escape_shape(escape, object);
    const Contents *opened = objects_find(&escape->plans[header->id].entry, object);
    const Contents *final = objects_find(&escape->objects, successor);
    if (!final || opened->real)
        return;
    if (final->real) {
        escape_pin(escape, object);
        return;
    }
    for (uint32_t slot = 0; slot < shape->slot_count; slot++) {
        Node *guess = escape_slot_value(escape, opened, shape, slot);
        Node *value = escape_slot_value(escape, final, shape, slot);
        if (guess->op == IR_PHI && guess->block == header && !guess->inputs[1])
            guess->inputs[1] = real_or_pin(escape, &escape->objects, value);
        else if (guess != value)
            escape->has_failed = shape->slots[slot].varies = true;
    }
}

static bool is_made_by_phi(const Escape *escape, const Block *header, const Node *object)
{
    const Node *origin = escape->virtuals.items[object->dispatch_index].origin;
    return origin && origin->block == header && origin->op == IR_PHI;
}

static void close_phi(Merger *merger, const Block *header, Node *phi)
{
    Escape *escape = merger->escape;
    const Node *object = escape->aliases[phi->id];
    Node *next = objects_resolve(&escape->objects, escape_alias(escape, phi->inputs[1]));
    if (!object) {
        escape_edit_input(escape, phi, 1, real_or_pin(escape, &escape->objects, next));
    } else if (next->op != IR_VIRTUAL || escape_shape(escape, next) != escape_shape(escape, object) ||
               !absorb(merger, next, 1) ||
               (objects_find(&escape->plans[header->id].entry, next) &&
                !is_made_by_phi(escape, header, next))) {
        escape_pin(escape, object);
    } else {
        close_fields(escape, header, object, next);
    }
}

void escape_close_loop(Escape *escape, Block *header)
{
    Merger merger = { escape, 1, {} };
    const BlockPlan *plan = &escape->plans[header->id];
    require_same_locks(escape, plan->entry.locks, escape->objects.locks);
    for (uint32_t i = 0; i < plan->entry.count; i++) {
        const Node *object = plan->entry.contents[i] ? escape->virtuals.items[i].node : nullptr;
        if (object && !is_made_by_phi(escape, header, object))
            close_fields(escape, header, object, object);
    }
    VECTOR_FOR_EACH (phi, &header->phis)
        close_phi(&merger, header, *phi);

    /* The phis of an object that the loop loses track of are used in the first iteration only. */
    VECTOR_FOR_EACH (phi, &plan->phis) {
        if (!(*phi)->inputs[1])
            (*phi)->inputs[1] = *phi;
    }
}
