/*
 * builder.h: adds nodes to blocks, optimizing as it goes: folding, value numbering, removing tests whose
 * outcome is known, and forwarding stores to loads. Translation from bytecode goes through it, and the
 * `simplify` pass sends the whole graph through it again.
 *
 * Blocks must be entered after all their predecessors, back edges aside. Whatever is learned is tagged
 * with its block, and used only in the blocks that this dominates.
 */
#pragma once

#include "compiler/ir/ir.h"

/* From somewhere in `block` on, the node that lists this fact stands in `relation` to `other`. */
struct Fact {
    Fact *next;
    Block *block;
    Node *other;
    Relation relation;
    bool is_about_class; /* the node's class does, rather than the node */
};

/* One step in the history of memory along the dominator tree. A merge or a loop is summed up in one. */
struct Effect {
    const Effect *previous;
    Node *node; /* the store or allocation, if it is just one */
    AliasSet stored;
    bool is_opaque;
};

typedef struct {
    Graph *graph;
    Block *block; /* null after a terminator */
    const Effect *memory;
    Node **buckets;
    uint32_t bucket_mask;
    bool is_doomed; /* a guard in this block always fails */
} Builder;

/* A test of two values. */
typedef struct {
    Relation relation;
    Node *left;
    Node *right;
} Test;

typedef enum : uint8_t {
    VERDICT_FALSE,
    VERDICT_TRUE,
    VERDICT_UNKNOWN,
} Verdict;

static inline Test test_of_node(const Node *node)
{
    return (Test){ node->relation, node->inputs[0], node->inputs[1] };
}

static inline Test test_negate(Test test)
{
    return (Test){ relation_negate(test.relation, test.left->type), test.left, test.right };
}

static inline Test test_swap(Test test)
{
    return (Test){ relation_swap(test.relation), test.right, test.left };
}

static inline void node_set_test(Node *node, Test test)
{
    node->relation = test.relation;
    node->inputs[0] = test.left;
    node->inputs[1] = test.right;
}

/* ---- builder.c ---- */

Builder builder_create(Graph *graph, uint32_t expected_nodes);

/* Starts a block whose predecessors are all built. */
void builder_enter(Builder *builder, Block *block);

/* Starts a loop header whose preheader is built, given what the loop may do to memory. */
void builder_enter_loop(Builder *builder, Block *header, AliasSet stored, bool is_opaque);

/* Goes on with a block that was entered and set aside by builder_leave. */
void builder_resume(Builder *builder, Block *block);
Block *builder_leave(Builder *builder);

/* Returns the value that stands for `node`, which is in the block only if nothing simpler would do. */
Node *builder_add(Builder *builder, Node *node);
void builder_end(Builder *builder, Node *terminator);

Node *build_unary(Builder *builder, Operation op, Type type, Node *input);
Node *build_binary(Builder *builder, Operation op, Node *left, Node *right);
Node *build_with_constant(Builder *builder, Operation op, Node *left, int64_t right);
Node *build_narrow(Builder *builder, Node *value, Kind kind);
Node *build_test(Builder *builder, Test test);
Node *build_select(Builder *builder, Test test, Node *if_true, Node *if_false);
Node *build_guard(Builder *builder, Test test, TrapReason reason, FrameState *state);

/* ---- fold.c and fold_tests.c ---- */

/* Returns a simpler value, or null. May rewrite `node` itself into its canonical form. */
Node *fold_node(Builder *builder, Node *node);
Test fold_test(Builder *builder, Test test);

/* ---- knowledge.c: what is known at the current point of `block` ---- */

/* Sets what the node's operation and inputs imply of it. */
void knowledge_infer(Graph *graph, Node *node);
Range range_of_operation(const Node *node);

/* Appends the node to a block that dominates its own, keeping only what its inputs imply of it there. */
void knowledge_move_up(Graph *graph, Block *block, Node *node);

void knowledge_record(Graph *graph, Block *block, Test test);
Verdict knowledge_decide(Graph *graph, const Block *block, Test test);
Range knowledge_range(const Block *block, const Node *node);
ObjectType knowledge_type(Graph *graph, const Block *block, const Node *node);

/* For a value that the verifier believes to be of this class. */
ObjectType object_type_declared(Graph *graph, ClassId class);
ObjectType object_type_merge(Graph *graph, ObjectType first, ObjectType second);

/* ---- memory.c ---- */

/* Returns the value that is sure to be at an access's address, or null. Sets the access's `memory` to the
 * last effect that may have changed it. */
Node *memory_find_value(Builder *builder, Node *access);
bool memory_is_same_place(const Node *access, const Node *store);
void memory_record(Builder *builder, Node *node);
const Effect *memory_summarize(Graph *graph, const Effect *previous, AliasSet stored, bool is_opaque);
const Effect *memory_merge(Graph *graph, const Block *block);
