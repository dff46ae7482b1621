/*
 * escape.h: partial escape analysis. It keeps an object's fields in values, and allocates the object only on
 * the paths where it escapes.
 *
 * One walk over the blocks tracks what each virtual object holds. An object is made real just before the
 * instruction that lets it escape, using the state of the checkpoint there. Where that cannot be done, or
 * where paths meet that disagree about it, the object is pinned to its original allocation and the walk
 * starts again. So a walk changes nothing, and only lists its edits.
 */
#pragma once

#include "base/bit_set.h"
#include "compiler/ir/ir.h"

constexpr uint32_t SLOT_LIMIT = 20;
constexpr uint32_t VIRTUAL_LIMIT = 512;

typedef struct {
    uint32_t offset;
    Kind kind;
    Alias alias;
    bool varies; /* some loop changes it */
} ShapeSlot;

/* What the objects of one class, or the arrays of one class and length, have in common. */
typedef struct {
    const Node *allocation;
    uint32_t slot_count; /* grows as fields are first touched */
    ShapeSlot slots[SLOT_LIMIT];
} Shape;

typedef struct {
    Node *real;               /* once it has been allocated; then `values` mean nothing */
    const Block *owner;       /* which may change it in place */
    Node *values[SLOT_LIMIT]; /* null for zero */
} Contents;

typedef struct {
    Node *node; /* the IR_VIRTUAL, whose `dispatch_index` is this one's number during the analysis */
    Shape *shape;
    Node *origin;       /* the allocation or phi that it stands for, if any */
    NodeVector sources; /* the virtual objects that were merged into it */
} Virtual;

/* The locks that are not taken, newest first. No real lock is ever newer than one of these. */
typedef struct ElidedLock {
    const struct ElidedLock *older;
    Node *object;
    LockFlags flags;
} ElidedLock;

typedef struct {
    Contents **contents; /* by number; null for an object that is dead */
    uint32_t count;
    bool is_shared; /* `contents` must be copied before it is changed */
    const ElidedLock *locks;
} Objects;

typedef struct {
    Objects entry; /* of a loop's header */
    Objects exit;
    NodeVector nodes;
    NodeVector phis;
    FrameState *entry_state;
} BlockPlan;

typedef struct {
    Node *user;
    Node *value;
    FrameState *state; /* instead of `value` */
    uint32_t input;
} Edit;

/* If `from` is pinned, `to` may as well be. */
typedef struct {
    const Node *from;
    const Node *to;
} PinEdge;

typedef struct {
    Graph *graph;
    Arena *arena;
    uint32_t node_count; /* before the analysis; the arrays by node id are this long */

    /* The allocations, and the phis and loads that may yield them. */
    NodeVector tracked;
    uint32_t *tracked_index; /* by node id, plus one */
    bool *is_pinned;         /* by node id */
    VECTOR(PinEdge) pin_edges;
    BitSet *live_in; /* by block id: of the tracked values, without the block's phis */
    VECTOR(Shape *) shapes;
    Node *lock_list;

    /* One walk's. */
    bool has_failed;
    VECTOR(Virtual) virtuals;
    Node **aliases;   /* by node id: what a removed node stands for, which may be a virtual object */
    BlockPlan *plans; /* by block id */
    VECTOR(Edit) edits;
    Block *block;
    Objects objects;
    FrameState *checkpoint; /* good for the next effect, or null */
} Escape;

static inline Node *escape_alias(const Escape *escape, Node *node)
{
    Node *alias = node->id < escape->node_count ? escape->aliases[node->id] : nullptr;
    return alias ? alias : node;
}

static inline Contents *objects_find(const Objects *objects, const Node *virtual)
{
    return virtual->dispatch_index < objects->count ? objects->contents[virtual->dispatch_index] : nullptr;
}

/* An IR_VIRTUAL only if the object is still virtual there. */
static inline Node *objects_resolve(const Objects *objects, Node *value)
{
    const Contents *contents = value->op == IR_VIRTUAL ? objects_find(objects, value) : nullptr;
    return contents && contents->real ? contents->real : value;
}

static inline Shape *escape_shape(const Escape *escape, const Node *virtual)
{
    return escape->virtuals.items[virtual->dispatch_index].shape;
}

static inline Node *escape_slot_value(const Escape *escape, const Contents *contents, const Shape *shape,
                                      uint32_t slot)
{
    return contents->values[slot] ? contents->values[slot]
                                  : graph_constant(escape->graph, type_of_kind(shape->slots[slot].kind), 0);
}

/* ---- candidates.c ---- */

/* Finds the tracked values and pins the hopeless ones. Returns whether any allocation is left. */
bool escape_find_candidates(Escape *escape);

/* Likewise, after a walk has pinned some more. */
bool escape_spread_pins(Escape *escape);
void escape_find_liveness(Escape *escape);

/* ---- objects.c ---- */

/* With all fields zero. */
Node *escape_new_virtual(Escape *escape, Shape *shape, Node *origin);
void escape_set_contents(Escape *escape, const Node *virtual, Contents *contents);
Contents *escape_writable(Escape *escape, const Node *virtual);

/* Fails the walk. Returns a value that lets it go on, so as to find more to pin. */
Node *escape_pin(Escape *escape, const Node *virtual);

/* Allocates the value here, if it is virtual. */
Node *escape_make_real(Escape *escape, Node *value);
Node *escape_emit(Escape *escape, Node *node);
void escape_edit_input(Escape *escape, Node *user, uint32_t input, Node *value);

/* A copy with the objects as they are now, or the state itself if it names none. */
FrameState *escape_rewrite_state(Escape *escape, FrameState *state);

/* ---- merges.c ---- */

void escape_enter_merge(Escape *escape);
void escape_enter_loop(Escape *escape);

/* At the end of its latch. */
void escape_close_loop(Escape *escape, Block *header);
