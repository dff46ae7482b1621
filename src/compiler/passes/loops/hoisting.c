/*
 * hoisting.c: moves what does not change out of loops, and keeps in a register what one iteration stores and
 * the next loads.
 *
 * A guard that moves fails before the loop rather than in it, and perhaps when it would not have failed at
 * all. That is remembered at the loop's header, for each sort of guard, and the next compilation leaves that
 * sort in place.
 */
#include "compiler/passes/loops/hoister.h"
#include "compiler/passes/passes.h"

constexpr uint32_t UNSWITCH_LIMIT = 4; /* loops in one round */
constexpr uint32_t UNSWITCH_ROUNDS = 2;

bool may_predicate(const Hoister *hoister, TrapReason reason)
{
    const FrameState *state = hoister->preheader->entry_state;
    return state && hoister->graph->speculates &&
           !oracle_has_trapped(hoister->graph->oracle, state->method, state->bci, reason);
}

bool predicate(Hoister *hoister, Test test, TrapReason reason)
{
    test = fold_test(&hoister->builder, test);
    Verdict verdict = knowledge_decide(hoister->graph, hoister->preheader, test);
    if (verdict != VERDICT_UNKNOWN)
        return verdict == VERDICT_TRUE;
    if (!may_predicate(hoister, reason))
        return false;
    build_guard(&hoister->builder, test, reason, hoister->preheader->entry_state);
    return true;
}

bool runs_every_iteration(const Hoister *hoister, const Block *block)
{
    return block_dominates(block, loop_latch(hoister->loop));
}

bool is_worth_leaving(const Hoister *hoister, const Block *block)
{
    return block->loop == hoister->loop &&
           (!hoister->invariant_branch || runs_every_iteration(hoister, block)) &&
           block->frequency > hoister->preheader->frequency * 0.95F;
}

/* ---- Invariants ---- */

/* The reference whose class the value is, or is read from. Any other value stands for itself. */
static Node *subject_of(Node *value)
{
    while (value->type == TYPE_INT && (value->op == IR_CLASS_OF || value->op == IR_LOAD) &&
           value->alias == ALIAS_NONE)
        value = value->inputs[0];
    return value;
}

static bool is_class_of_instance(const Hoister *hoister, const Block *block, const Node *value)
{
    if (value->op != IR_CLASS_OF)
        return false;
    ClassId class = knowledge_type(hoister->graph, block, value->inputs[0]).class;
    const ClassInfo *info = class.index ? oracle_class(hoister->graph->oracle, class) : nullptr;
    return info && info->shape == SHAPE_INSTANCE && !info->is_secondary && info->super.index;
}

/* The class of an array that the code itself makes may be any value, not only an IR_CLASS_OF. */
static bool may_test_invariant_array(const Hoister *hoister, const Block *block, Test test)
{
    bool is_left_invariant = loop_is_invariant(hoister->loop, subject_of(test.left));
    if (test.right->op == IR_CLASS)
        return is_left_invariant &&
               oracle_class(hoister->graph->oracle, node_class(test.right))->shape == SHAPE_REFERENCE_ARRAY;
    return !relation_is_subtype_test(test.relation) &&
           (test.left->op == IR_CLASS_OF || test.right->op == IR_CLASS_OF) &&
           (is_left_invariant || loop_is_invariant(hoister->loop, subject_of(test.right))) &&
           !is_class_of_instance(hoister, block, test.left) &&
           !is_class_of_instance(hoister, block, test.right);
}

static void note_test(Hoister *hoister, const Node *test)
{
    for (uint32_t i = 0; i < 2; i++) {
        Node *subject = subject_of(test->inputs[i]);
        if (subject->type == TYPE_REFERENCE)
            subject->mark = hoister->tested;
    }
    if (may_test_invariant_array(hoister, test->block, test_of_node(test)))
        VECTOR_PUSH(hoister->graph->arena, &hoister->array_tests, test->block);
}

/* An array's class vouches for its elements, and any earlier value may have taken the place of their loads.
 */
static bool follows_array_test(const Hoister *hoister, const Block *block)
{
    VECTOR_FOR_EACH (tested, &hoister->array_tests) {
        if (block_dominates(*tested, block))
            return true;
    }
    return false;
}

/* Whether the reference may owe its type to a test that stays in the loop. A select owes it to its choices.
 */
static bool may_be_tested(const Hoister *hoister, const Node *reference)
{
    for (uint32_t i = 2; reference->op == IR_SELECT && i < reference->input_count; i++) {
        const Node *choice = reference->inputs[i];
        if (choice->op == IR_SELECT || choice->mark == hoister->tested)
            return true;
    }
    return reference->mark == hoister->tested;
}

static bool is_unchanged(const Loop *loop, const Node *load)
{
    return !(load->flags & (NODE_PINNED | NODE_ACQUIRES)) && !(loop->stored & alias_set(load->alias)) &&
           (!loop->is_opaque || load->alias == ALIAS_NONE || (load->flags & NODE_IMMUTABLE));
}

/* What showed an element's index to be in range may stay behind, so it is checked again. */
static bool predicate_element(Hoister *hoister, const Node *load, Node *index)
{
    if (load->alias >= ALIAS_FIRST_FIELD)
        return true;
    if (node_equals(load->inputs[1], 0))
        index = graph_int(hoister->graph, (int32_t)((load->constant - array_base_offset(load->kind)) /
                                                    kind_size(load->kind)));
    Node *length = build_unary(&hoister->builder, IR_LENGTH, TYPE_INT, load->inputs[0]);
    return predicate(hoister, (Test){ WHEN_BELOW, index, length },
                     runs_every_iteration(hoister, load->block) ? TRAP_LOOP_PREDICATE : TRAP_LOOP_GUESS);
}

/* A class is no safer than its object: that of an object which is not an array has no component. */
static bool has_safe_base(const Hoister *hoister, const Node *node)
{
    Node *base = node->inputs[0];
    if (may_be_tested(hoister, subject_of(base)) || follows_array_test(hoister, node->block))
        return false;
    return base->type != TYPE_REFERENCE ||
           knowledge_type(hoister->graph, hoister->preheader, base).is_non_null;
}

static bool is_safe_before_loop(Hoister *hoister, const Node *node)
{
    if (!node_is(node, IS_GUARDED) || type_is_floating(node->inputs[0]->type))
        return true;
    if (node->op >= IR_DIVIDE && node->op <= IR_UNSIGNED_REMAINDER)
        return knowledge_range(hoister->preheader, node->inputs[1]).low > 0;
    return has_safe_base(hoister, node) &&
           (node->op != IR_LOAD ||
            (is_unchanged(hoister->loop, node) && predicate_element(hoister, node, node->inputs[1])));
}

/* Returns whether the node has left its block. */
static bool hoist(Hoister *hoister, Node *node)
{
    if (!node_is(node, IS_NUMBERED) && node->op != IR_LOAD && node->op != IR_GUARD)
        return false;
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (!loop_is_invariant(hoister->loop, node->inputs[i]))
            return false;
    }
    if (node->op == IR_GUARD)
        return predicate(hoister, test_of_node(node),
                         runs_every_iteration(hoister, node->block) ? TRAP_LOOP_PREDICATE : TRAP_LOOP_GUESS);
    if (!is_safe_before_loop(hoister, node))
        return false;
    knowledge_move_up(hoister->graph, hoister->preheader, node);
    return true;
}

/* ---- Values that go round through memory ---- */

/* What the index will be in the next iteration, if that value exists in this one. */
static Node *next_index(const Loop *loop, Node *index)
{
    if (loop_is_invariant(loop, index))
        return index;
    if (index->op == IR_PHI)
        return index->block == loop->header ? index->inputs[1] : nullptr;
    Node *phi = index->op == IR_ADD ? index->inputs[0] : index;
    bool lags = phi->op == IR_PHI && phi->block == loop->header &&
                node_equals(index->inputs[1], -counter_stride(phi));
    return lags ? phi : nullptr;
}

static Node *first_index(Hoister *hoister, Node *index)
{
    if (loop_is_invariant(hoister->loop, index))
        return index;
    return index->op == IR_PHI
               ? index->inputs[0]
               : build_binary(&hoister->builder, IR_ADD, index->inputs[0]->inputs[0], index->inputs[1]);
}

static bool carry(Hoister *hoister, Node *load)
{
    Graph *graph = hoister->graph;
    Block *header = hoister->loop->header;
    Block *latch = loop_latch(hoister->loop);
    if (load->op != IR_LOAD || load->memory != header->entry_memory || load->flags ||
        load->block->frequency < header->frequency / 2 ||
        !loop_is_invariant(hoister->loop, load->inputs[0]) || !has_safe_base(hoister, load) ||
        !next_index(hoister->loop, load->inputs[1]))
        return false;
    Node *copy = node_copy(graph, load);
    copy->inputs[1] = next_index(hoister->loop, load->inputs[1]);
    Node *stored = memory_find_value(&(Builder){ .graph = graph, .memory = latch->memory }, copy);
    copy->inputs[1] = stored ? first_index(hoister, load->inputs[1]) : nullptr;
    if (!stored || kind_size(load->kind) < sizeof(int32_t) ||
        !predicate_element(hoister, load, copy->inputs[1]))
        return false;
    Node *phi = load->replacement = block_add_phi(graph, header, load->type, 2);
    phi->inputs[0] = block_append(graph, hoister->preheader, copy);
    phi->inputs[1] = node_resolve(stored);
    if (load->type == TYPE_REFERENCE)
        phi->object = load->object;
    return true;
}

/* ---- The pass ---- */

static void hoist_invariants(Hoister *hoister, Block *block)
{
    bool is_worthwhile = is_worth_leaving(hoister, block);
    VECTOR_FOR_EACH (entry, &block->nodes) {
        Node *node = *entry;
        node_resolve_inputs(node);
        if (is_worthwhile && (hoist(hoister, node) || carry(hoister, node)))
            *entry = nullptr;
        else if (node_is(node, IS_TEST) && !node_equals(node->inputs[1], 0))
            note_test(hoister, node);
    }
    node_vector_compact(&block->nodes);
    if (hoister->may_unswitch && !hoister->invariant_branch &&
        loop_should_unswitch(hoister->graph, hoister->loop, block_terminator(block)))
        hoister->invariant_branch = block_terminator(block);
}

static void optimize_loop(Hoister *hoister, Loop *loop)
{
    Block **blocks = hoister->graph->blocks.items;
    hoister->loop = loop;
    hoister->invariant_branch = nullptr;
    hoister->preheader = loop_preheader(loop);
    hoister->tested = graph_new_mark(hoister->graph);
    hoister->array_tests.count = 0;
    Node *jump = VECTOR_POP(&hoister->preheader->nodes);
    builder_resume(&hoister->builder, hoister->preheader);
    for (uint32_t i = loop->header->id; i <= loop->last->id; i++)
        hoist_invariants(hoister, blocks[i]);
    if (!hoister->invariant_branch)
        remove_counter_checks(hoister);
    builder_end(&hoister->builder, jump);
}

/* Returns whether any loop was unswitched, whose copies then have more to give up. */
static bool optimize_loops(Graph *graph, bool may_unswitch)
{
    graph_summarize_loops(graph);
    Hoister hoister = { .graph = graph, .builder = builder_create(graph, 0) };
    const Node *branches[UNSWITCH_LIMIT];
    uint32_t count = 0;
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        hoister.may_unswitch = may_unswitch && count < UNSWITCH_LIMIT;
        optimize_loop(&hoister, graph->loops.items[i]);
        if (hoister.invariant_branch)
            branches[count++] = hoister.invariant_branch;
    }
    graph_resolve(graph);
    for (uint32_t i = 0; i < count; i++)
        loop_unswitch(graph, branches[i]);
    graph->needs_simplifying = true;
    return count > 0;
}

void hoist_from_loops(Graph *graph)
{
    for (uint32_t round = 0; graph->loops.count > 0 && optimize_loops(graph, round < UNSWITCH_ROUNDS);
         round++)
        simplify(graph);
}
