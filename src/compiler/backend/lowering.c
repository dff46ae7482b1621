/* lowering.c: the last rewrites before selection, each towards something that the processor does at once. */
#include "compiler/answer_log.h"
#include "compiler/backend/machine.h"
#include "compiler/ir/builder.h"
#include "compiler/passes/passes.h"

/* How far past a null check the access that makes it implicit may be. */
constexpr uint32_t NULL_CHECK_REACH = 4;

/* ---- Division by a constant ---- */

typedef struct {
    Graph *graph;
    Block *block;
    uint32_t *use_counts;
    uint32_t counted_nodes;
    Node **decoded; /* by node id: the address of an array, made for some loop */
    Block *
        *indexed_in; /* by node id: where it was an index, and has therefore been seen not to be negative */
} Lowerer;

static Node *add_binary(const Lowerer *lowerer, Operation op, Node *left, Node *right)
{
    return block_append(lowerer->graph, lowerer->block, NODE(lowerer->graph, op, left->type, left, right));
}

static Node *add_shift(const Lowerer *lowerer, Operation op, Node *value, uint32_t count)
{
    return count ? add_binary(lowerer, op, value, graph_int(lowerer->graph, (int32_t)count)) : value;
}

static Node *add_conversion(const Lowerer *lowerer, Type type, Node *value)
{
    return block_append(lowerer->graph, lowerer->block, NODE(lowerer->graph, IR_CONVERT, type, value));
}

static Node *divide_by_power_of_two(const Lowerer *lowerer, Node *dividend, uint32_t exponent)
{
    uint32_t bits = type_bits(dividend->type);
    Node *sign = add_shift(lowerer, IR_SHIFT_RIGHT, dividend, exponent > 1 ? bits - 1 : 0);
    Node *bias = add_shift(lowerer, IR_SHIFT_RIGHT_UNSIGNED, sign, bits - exponent);
    return add_shift(lowerer, IR_SHIFT_RIGHT, add_binary(lowerer, IR_ADD, dividend, bias), exponent);
}

/* Multiplies by 2^n / divisor, rounded up, with n large enough that the error never reaches the quotient. */
static Node *divide_by_reciprocal(const Lowerer *lowerer, Node *dividend, uint64_t divisor)
{
    Graph *graph = lowerer->graph;
    uint32_t bits = type_bits(dividend->type);
    uint32_t shift = bits;
    unsigned __int128 factor = 0;
    for (;; shift++) {
        unsigned __int128 power = (unsigned __int128)1 << shift;
        factor = power / divisor + 1;
        if (factor * divisor - power <= power >> (bits - 1))
            break;
    }
    Node *multiplier = graph_constant(graph, TYPE_LONG, (int64_t)factor);
    Node *floor = nullptr;
    if (bits == 32) {
        Node *product =
            add_binary(lowerer, IR_MULTIPLY, add_conversion(lowerer, TYPE_LONG, dividend), multiplier);
        floor = add_conversion(lowerer, TYPE_INT, add_shift(lowerer, IR_SHIFT_RIGHT, product, shift));
    } else {
        Node *high = add_binary(lowerer, IR_MULTIPLY_HIGH, dividend, multiplier);
        if (multiplier->constant < 0)
            high = add_binary(lowerer, IR_ADD, high, dividend);
        floor = add_shift(lowerer, IR_SHIFT_RIGHT, high, shift - bits);
    }
    if (dividend->range.low >= 0)
        return floor;
    return add_binary(lowerer, IR_SUBTRACT, floor, add_shift(lowerer, IR_SHIFT_RIGHT, dividend, bits - 1));
}

static Node *lower_division(const Lowerer *lowerer, const Node *node)
{
    Graph *graph = lowerer->graph;
    Node *dividend = node->inputs[0];
    int64_t divisor = node->inputs[1]->constant;
    if (!type_is_integer(node->type) || !node_is_constant(node->inputs[1]) ||
        (divisor >= -1 && divisor <= 1) || divisor == range_of_type(node->type).low)
        return nullptr;
    uint64_t magnitude = (uint64_t)(divisor < 0 ? -divisor : divisor);
    uint32_t exponent = (uint32_t)__builtin_ctzll(magnitude);
    bool is_power = magnitude >> exponent == 1;
    Node *quotient = is_power ? divide_by_power_of_two(lowerer, dividend, exponent)
                              : divide_by_reciprocal(lowerer, dividend, magnitude);
    if (node->op == IR_DIVIDE)
        return divisor > 0
                   ? quotient
                   : block_append(graph, lowerer->block, NODE(graph, IR_NEGATE, node->type, quotient));
    Node *multiple = is_power ? add_shift(lowerer, IR_SHIFT_LEFT, quotient, exponent)
                              : add_binary(lowerer, IR_MULTIPLY, quotient,
                                           graph_constant(graph, node->type, (int64_t)magnitude));
    return add_binary(lowerer, IR_SUBTRACT, dividend, multiple);
}

/* ---- Addresses ---- */

static bool has_been_index(const Lowerer *lowerer, const Node *node)
{
    const Block *block = node->id < lowerer->counted_nodes ? lowerer->indexed_in[node->id] : nullptr;
    return block && block_dominates(block, lowerer->block);
}

/* An int index is zero-extended, and is not negative once the constant has been added. */
static void fold_index(const Lowerer *lowerer, Node *access)
{
    constexpr int64_t OFFSET_LIMIT = 1 << 24;
    for (;;) {
        Node *index = access->inputs[1];
        if (index->input_count != 2 || !node_is_constant(index->inputs[1]))
            return;
        int64_t constant = index->inputs[1]->constant;
        bool is_exact = index->type == TYPE_LONG || constant < 0 || index->inputs[0]->range.low >= 0 ||
                        has_been_index(lowerer, index->inputs[0]);
        bool is_absolute = !access->inputs[0]->block && !access->inputs[0]->constant;
        if (index->op == IR_ADD && is_exact && constant > -OFFSET_LIMIT && constant < OFFSET_LIMIT &&
            access->constant < OFFSET_LIMIT && access->constant > -OFFSET_LIMIT)
            access->constant += constant * (1 << access->shift);
        else if (index->op == IR_SHIFT_LEFT && index->type == TYPE_LONG &&
                 access->shift + node_shift_count(index) <= REFERENCE_SHIFT &&
                 (access->op == IR_LOAD || access->op == IR_STORE || is_absolute))
            access->shift += (uint8_t)node_shift_count(index);
        else
            return;
        access->inputs[1] = index->inputs[0];
        if (index->type == TYPE_INT)
            return;
    }
}

/* The outermost loop that the array comes from outside of, unless the access is rarer than that loop's entry.
 */
static Block *place_to_decode(const Node *array, const Block *block)
{
    Block *best = nullptr;
    for (const Loop *loop = block->loop; loop && !loop_contains(loop, array->block) && !loop->is_opaque;
         loop = loop->parent) {
        if (loop_preheader(loop)->frequency * 2 < block->frequency)
            best = loop_preheader(loop);
    }
    return best;
}

static void decode_outside_loop(Lowerer *lowerer, Node *access)
{
    Node *array = access->inputs[0];
    if (array->type != TYPE_REFERENCE || array->id >= lowerer->counted_nodes || node_equals(array, 0) ||
        (access->flags & NODE_BARRIER) || node_equals(access->inputs[1], 0) ||
        (access->shift == 0 && array->block))
        return;
    Block *place = place_to_decode(array, lowerer->block);
    if (!place)
        return;
    Node **decoded = &lowerer->decoded[array->id];
    if (!*decoded || !block_dominates((*decoded)->block, place))
        *decoded = block_insert_before_end(lowerer->graph, place,
                                           NODE(lowerer->graph, IR_DECODE, TYPE_ADDRESS, array));
    access->inputs[0] = *decoded;
}

/* A byte that is only masked is loaded as a boolean is, with zeros above it. */
static Node *fold_unsigned_load(const Lowerer *lowerer, const Node *mask)
{
    Node *load = mask->inputs[0];
    if (mask->type != TYPE_INT || load->op != IR_LOAD || lowerer->use_counts[load->id] != 1 ||
        !node_equals(mask->inputs[1], load->kind == KIND_BYTE ? UINT8_MAX : UINT16_MAX) ||
        (load->kind != KIND_BYTE && load->kind != KIND_SHORT))
        return nullptr;
    load->kind = load->kind == KIND_BYTE ? KIND_BOOLEAN : KIND_CHAR;
    load->range = mask->range;
    return load;
}

/* A store keeps only the low bits anyway. */
static void drop_narrowing(Node *store)
{
    for (uint32_t size = kind_size(store->kind); size < sizeof(int32_t);) {
        const Node *value = store->inputs[2];
        if (!(value->op == IR_NARROW && kind_size(value->kind) >= size) &&
            !(value->op == IR_AND && node_equals(value->inputs[1], (INT64_C(1) << size * 8) - 1)))
            return;
        store->inputs[2] = value->inputs[0];
    }
}

/* Not earlier, since escape analysis can merge a box only with other boxes. */
static Node *find_cached_box(Graph *graph, const Node *box)
{
    ObjectId cache = node_object(box->inputs[2]);
    uint64_t index = (uint64_t)(box->inputs[1]->constant - LOWEST_CACHED_BOX);
    if (!node_is_constant(box->inputs[1]) ||
        index >= (uint64_t)oracle_object(graph->oracle, cache)->array_length)
        return nullptr;
    return graph_constant(
        graph, TYPE_REFERENCE,
        ORACLE_ASK(graph->oracle, Constant, ELEMENT_VALUE, cache.index, (uint32_t)index)->bits);
}

/* ---- Tests ---- */

static void fold_bit_test(const Lowerer *lowerer, Node *test)
{
    Node *left = test->inputs[0];
    if (left->op != IR_AND || !node_equals(test->inputs[1], 0) || left->block != lowerer->block ||
        (test->relation != WHEN_EQUAL && test->relation != WHEN_NOT_EQUAL) ||
        lowerer->use_counts[left->id] != 1)
        return;
    test->flags |= NODE_TESTS_BITS;
    test->inputs[0] = left->inputs[0];
    test->inputs[1] = left->inputs[1];
}

static bool faults_on_null(const Node *node, const Node *object)
{
    if (node->input_count == 0 || node->inputs[0] != object || node->state)
        return false;
    if (node->op == IR_LENGTH || node->op == IR_CLASS_OF)
        return true;
    return (node->op == IR_LOAD || node->op == IR_STORE) && node_equals(node->inputs[1], 0) &&
           (uint64_t)node->constant < NULL_GUARD_BYTES;
}

static void make_null_checks_implicit(Block *block)
{
    Node **nodes = block->nodes.items;
    for (uint32_t i = 0; i < block->nodes.count; i++) {
        const Node *guard = nodes[i];
        if (guard->op != IR_GUARD || guard->inputs[0]->type != TYPE_REFERENCE ||
            guard->relation != WHEN_NOT_EQUAL || !node_equals(guard->inputs[1], 0) ||
            !guard->inputs[0]->block)
            continue;
        uint32_t next = i + 1;
        while (next - i < NULL_CHECK_REACH && node_is(nodes[next], IS_NUMBERED) &&
               !node_is(nodes[next], IS_GUARDED | IS_TEST))
            next++;
        if (!faults_on_null(nodes[next], guard->inputs[0]))
            continue;
        nodes[next]->state = guard->state;
        nodes[next]->reason = guard->reason;
        nodes[i] = nullptr;
    }
    node_vector_compact(&block->nodes);
}

static void lower_block(Lowerer *lowerer, Block *block)
{
    NodeVector nodes = block->nodes;
    lowerer->block = block;
    block->entry_state = nullptr;
    block->nodes = (NodeVector){ ARENA_ARRAY(lowerer->graph->arena, Node *, nodes.count), 0, nodes.count };
    VECTOR_FOR_EACH (entry, &nodes) {
        Node *node = *entry;
        node_resolve_inputs(node);
        if (node->op == IR_DIVIDE || node->op == IR_REMAINDER)
            node->replacement = lower_division(lowerer, node);
        if (node->op == IR_STORE)
            drop_narrowing(node);
        if (node->op == IR_BOX)
            node->replacement = find_cached_box(lowerer->graph, node);
        if (node->op == IR_AND)
            node->replacement = fold_unsigned_load(lowerer, node);
        if (node_is(node, IS_ACCESS)) {
            if (node->op != IR_ADDRESS && node->inputs[1]->id < lowerer->counted_nodes &&
                !has_been_index(lowerer, node->inputs[1]))
                lowerer->indexed_in[node->inputs[1]->id] = block;
            fold_index(lowerer, node);
            decode_outside_loop(lowerer, node);
        }
        if (node_is(node, IS_TEST))
            fold_bit_test(lowerer, node);
        if (!node->replacement)
            block_append(lowerer->graph, block, node);
    }
}

void backend_lower(Graph *graph)
{
    Lowerer lowerer = { graph,
                        nullptr,
                        graph_count_uses(graph),
                        graph->node_count,
                        ARENA_ARRAY(graph->arena, Node *, graph->node_count),
                        ARENA_ARRAY(graph->arena, Block *, graph->node_count) };
    graph_summarize_loops(graph);
    VECTOR_FOR_EACH (block, &graph->blocks)
        lower_block(&lowerer, *block);
    graph_resolve(graph);
    remove_dead_code(graph);
    VECTOR_FOR_EACH (block, &graph->blocks)
        make_null_checks_implicit(*block);
}
