/*
 * vectors.c: runs a loop's body on vectors.
 *
 * Every store and every reduction has lanes of one size. Smaller elements are widened as they are loaded. In
 * lanes smaller than an int, only operations whose low bits depend on low bits alone are allowed.
 */
#include "compiler/backend/backend.h"
#include "compiler/passes/loops/loops.h"

constexpr uint32_t OVERLAP_CHECK_LIMIT = 8;

typedef enum : uint8_t {
    ROLE_NONE,
    ROLE_ADDRESS, /* a scalar, computed for the first lane */
    ROLE_VECTOR,
    ROLE_REDUCTION, /* the phi, and the operation that updates it */
} Role;

typedef struct {
    Node *earlier;
    Node *later;
} AccessPair;

typedef struct {
    Node *scalar;
    Node *vector;
} Broadcast;

struct VectorPlan {
    Expansion *expansion;
    Graph *graph;
    Role *roles;    /* by node id */
    Node **vectors; /* by node id: in the step that is being built; of a reduction's phi, its value before */
    uint32_t lane_size;
    int64_t direction; /* of every access through memory: 1 or -1 */
    Type converts;     /* what ints are loaded for, if lanes are wider than they are */
    NodeVector accesses;
    VECTOR(AccessPair) suspects;
    VECTOR(Broadcast) broadcasts;
    Block *start; /* where the broadcasts go */
};

static bool is_invariant(const VectorPlan *plan, const Node *node)
{
    return loop_is_invariant(plan->expansion->counted.loop, node);
}

static Kind lane_for(const VectorPlan *plan, Type type)
{
    static const Kind integers[] = { KIND_BYTE, KIND_SHORT, KIND_INT, KIND_LONG };
    return type_is_floating(type) ? kind_of_type(type) : integers[__builtin_ctz(plan->lane_size)];
}

static bool fits_lanes(const VectorPlan *plan, Type type)
{
    return type == TYPE_INT ? plan->lane_size <= sizeof(int32_t)
                            : type != TYPE_REFERENCE && type_bits(type) == plan->lane_size * 8;
}

uint32_t vectors_lane_count(const VectorPlan *plan)
{
    return VECTOR_BYTES / plan->lane_size;
}

/* ---- Planning ---- */

static void plan_address(VectorPlan *plan, const Node *node)
{
    if (is_invariant(plan, node) || node->op == IR_PHI)
        return;
    plan->roles[node->id] = ROLE_ADDRESS;
    for (uint32_t i = 0; i < node->input_count; i++)
        plan_address(plan, node->inputs[i]);
}

static bool plan_access(VectorPlan *plan, const Node *access)
{
    Linear index = linear_of(&plan->expansion->counted, access->inputs[1], false);
    if (!is_invariant(plan, access->inputs[0]) || index.is_unknown || access->kind == KIND_REFERENCE ||
        index.step * (1 << access->shift) != plan->direction * kind_size(access->kind))
        return false;
    plan_address(plan, access->inputs[1]);
    plan->roles[access->id] = ROLE_VECTOR;
    return true;
}

/* The conversions that a widening load, or the size of the lanes, has done already. */
static bool is_free(const VectorPlan *plan, const Node *node)
{
    if (node->op == IR_NARROW)
        return kind_size(node->kind) >= plan->lane_size;
    return node->op == IR_CONVERT && node->type == TYPE_LONG && node->inputs[0]->op == IR_LOAD &&
           node->inputs[0]->type == TYPE_INT;
}

static bool is_shift(const Node *node)
{
    return node->op >= IR_SHIFT_LEFT && node->op <= IR_SHIFT_RIGHT_UNSIGNED;
}

static bool has_instruction(const VectorPlan *plan, const Node *node)
{
    if (plan->lane_size < sizeof(int32_t) && node->op >= IR_ABSOLUTE && node->op <= IR_MAXIMUM)
        return false;
    if (node->op == IR_CONVERT)
        return node->inputs[0]->type == TYPE_INT &&
               (node->type == TYPE_FLOAT || (node->type == TYPE_DOUBLE && node->inputs[0]->op == IR_LOAD &&
                                             node->inputs[0]->kind == KIND_INT));
    if (node_is(node, IS_TEST))
        return plan->lane_size >= sizeof(int32_t) && node->inputs[0]->type != TYPE_REFERENCE &&
               !relation_is_subtype_test(node->relation) && relation_is_signed(node->relation);
    return backend_has_vector_operation(node->op == IR_NEGATE ? IR_SUBTRACT : node->op,
                                        lane_for(plan, node->type));
}

static bool plan_value(VectorPlan *plan, const Node *node)
{
    if (!fits_lanes(plan, node->type))
        return false;
    if (is_invariant(plan, node) || plan->roles[node->id] == ROLE_VECTOR)
        return true;
    if (node->op == IR_LOAD)
        return kind_size(node->kind) <= plan->lane_size && plan_access(plan, node);
    if (!is_free(plan, node) && !has_instruction(plan, node))
        return false;
    if (node->op == IR_CONVERT && node->type != TYPE_FLOAT) {
        if (is_invariant(plan, node->inputs[0]) || (plan->converts && plan->converts != node->type))
            return false;
        plan->converts = node->type;
        plan->roles[node->id] = ROLE_VECTOR;
        return plan_access(plan, node->inputs[0]);
    }
    for (uint32_t i = 0; i < node->input_count; i++) {
        if (is_shift(node) && i == 1 ? !is_invariant(plan, node->inputs[1])
                                     : !plan_value(plan, node->inputs[i]))
            return false;
    }
    plan->roles[node->id] = ROLE_VECTOR;
    return true;
}

static bool set_lane_size(VectorPlan *plan, uint32_t size)
{
    if (!plan->lane_size)
        plan->lane_size = size;
    return plan->lane_size == size;
}

/* What the phi is combined with in each iteration, or null. Nothing else can use it, being no vector. */
static Node *reduced_operand(const Node *phi)
{
    const Node *update = phi->inputs[1];
    bool is_associative = update->op == IR_ADD || (update->op >= IR_MINIMUM && update->op <= IR_XOR);
    if (!type_is_integer(phi->type) || (!is_associative && update->op != IR_SUBTRACT))
        return nullptr;
    return update->inputs[0] == phi                     ? update->inputs[1]
           : is_associative && update->inputs[1] == phi ? update->inputs[0]
                                                        : nullptr;
}

static bool plan_phi(VectorPlan *plan, const Node *phi)
{
    if (counter_stride(phi))
        return true;
    const Node *operand = reduced_operand(phi);
    if (!operand || !set_lane_size(plan, type_bits(phi->type) / 8) ||
        !has_instruction(plan, phi->inputs[1]) || !plan_value(plan, operand))
        return false;
    plan->roles[phi->id] = ROLE_REDUCTION;
    plan->roles[phi->inputs[1]->id] = ROLE_REDUCTION;
    return true;
}

/* A later access must not touch what an earlier one will touch in a higher lane. */
static bool plan_pair(VectorPlan *plan, Node *earlier, Node *later)
{
    if ((earlier->op == IR_LOAD && later->op == IR_LOAD) ||
        !(alias_set(earlier->alias) & alias_set(later->alias)))
        return true;
    if (kind_size(earlier->kind) != kind_size(later->kind))
        return false;
    if (earlier->inputs[1] != later->inputs[1] || earlier->shift != later->shift ||
        earlier->constant != later->constant)
        VECTOR_PUSH(plan->graph->arena, &plan->suspects, { earlier, later });
    return plan->suspects.count <= OVERLAP_CHECK_LIMIT;
}

static bool plan_order(VectorPlan *plan)
{
    VECTOR_FOR_EACH (node, &plan->expansion->body) {
        if (!node_is(*node, IS_ACCESS) || plan->roles[(*node)->id] != ROLE_VECTOR)
            continue;
        VECTOR_FOR_EACH (earlier, &plan->accesses) {
            if (!plan_pair(plan, *earlier, *node))
                return false;
        }
        VECTOR_PUSH(plan->graph->arena, &plan->accesses, *node);
    }
    return plan->accesses.count > 0;
}

VectorPlan *vectors_plan(Expansion *expansion)
{
    VECTOR_FOR_EACH (node, &expansion->body) {
        if (((*node)->op != IR_STORE && !node_is(*node, IS_REMOVABLE)) || ((*node)->flags & NODE_ACQUIRES) ||
            (*node)->vector_bytes)
            return nullptr;
    }
    Arena *arena = expansion->graph->arena;
    VectorPlan *plan = ARENA_NEW(arena, VectorPlan);
    *plan = (VectorPlan){ .expansion = expansion,
                          .graph = expansion->graph,
                          .direction = expansion->counted.stride > 0 ? 1 : -1,
                          .roles = ARENA_ARRAY(arena, Role, expansion->node_count) };
    VECTOR_FOR_EACH (node, &expansion->body) {
        if ((*node)->op == IR_STORE && (!set_lane_size(plan, kind_size((*node)->kind)) ||
                                        !plan_access(plan, *node) || !plan_value(plan, (*node)->inputs[2])))
            return nullptr;
    }
    VECTOR_FOR_EACH (phi, &expansion->counted.loop->header->phis) {
        if (!plan_phi(plan, *phi))
            return nullptr;
    }
    if (!plan_order(plan))
        return nullptr;
    plan->vectors = ARENA_ARRAY(arena, Node *, expansion->node_count);
    return plan;
}

/* ---- Building ---- */

static void build_addresses(const VectorPlan *plan)
{
    Expansion *expansion = plan->expansion;
    VECTOR_FOR_EACH (node, &expansion->body) {
        if (plan->roles[(*node)->id] != ROLE_ADDRESS)
            continue;
        Node *copy = node_copy(plan->graph, *node);
        copy->range = range_of_type(copy->type);
        for (uint32_t i = 0; i < copy->input_count; i++)
            copy->inputs[i] = expansion_value(expansion, copy->inputs[i]);
        expansion->copies[(*node)->id] = builder_add(&expansion->builder, copy);
    }
}

static Node *append(const VectorPlan *plan, Node *node, Kind lane)
{
    node->kind = lane;
    return block_append(plan->graph, plan->expansion->builder.block, node);
}

static Node *build_access(const VectorPlan *plan, const Node *access, Operation op, Type type, Node *value)
{
    Node *inputs[] = { access->inputs[0], expansion_value(plan->expansion, access->inputs[1]), value };
    Node *node = node_create(plan->graph, op, type, value ? 3 : 2, inputs);
    node->constant = access->constant;
    node->shift = access->shift;
    node->alias = access->alias;
    return append(plan, node, access->kind);
}

Node *vectors_check_overlap(VectorPlan *plan, Node *limit, Node *never)
{
    Builder *builder = &plan->expansion->builder;
    if (plan->suspects.count > 0)
        build_addresses(plan);
    VECTOR_FOR_EACH (pair, &plan->suspects) {
        Node *earlier = build_access(plan, pair->earlier, IR_ADDRESS, TYPE_LONG, nullptr);
        Node *later = build_access(plan, pair->later, IR_ADDRESS, TYPE_LONG, nullptr);
        Node *distance = build_binary(builder, IR_SUBTRACT, later, earlier);
        Node *gap = build_with_constant(
            builder, IR_ADD, build_with_constant(builder, IR_MULTIPLY, distance, plan->direction), -1);
        Test is_close = { WHEN_BELOW, gap, graph_constant(plan->graph, TYPE_LONG, VECTOR_BYTES - 1) };
        limit = build_select(builder, is_close, never, limit);
    }
    return limit;
}

static Node *insert_at_start(const VectorPlan *plan, Node *node)
{
    if (plan->start == plan->expansion->builder.block)
        return block_append(plan->graph, plan->start, node);
    return block_insert_before_end(plan->graph, plan->start, node);
}

static Node *broadcast(VectorPlan *plan, Node *scalar)
{
    VECTOR_FOR_EACH (known, &plan->broadcasts) {
        if (known->scalar == scalar)
            return known->vector;
    }
    Node *vector = insert_at_start(plan, NODE(plan->graph, IR_BROADCAST, TYPE_VECTOR, scalar));
    vector->kind = lane_for(plan, scalar->type);
    VECTOR_PUSH(plan->graph->arena, &plan->broadcasts, { scalar, vector });
    return vector;
}

static Node *vector_of(VectorPlan *plan, Node *node)
{
    if (is_invariant(plan, node))
        return broadcast(plan, node);
    return node->op == IR_PHI ? expansion_value(plan->expansion, node) : plan->vectors[node->id];
}

static Node *vector_of_count(VectorPlan *plan, const Node *shift)
{
    Graph *graph = plan->graph;
    Node *count = shift->inputs[1];
    int32_t mask = (int32_t)type_bits(shift->type) - 1;
    if (node_is_constant(count))
        return broadcast(plan, graph_constant(graph, shift->type, node_shift_count(shift)));
    count = insert_at_start(plan, NODE(graph, IR_AND, TYPE_INT, count, graph_int(graph, mask)));
    return broadcast(plan, shift->type == TYPE_INT
                               ? count
                               : insert_at_start(plan, NODE(graph, IR_ZERO_EXTEND, TYPE_LONG, count)));
}

static Node *build_choice(VectorPlan *plan, const Node *node)
{
    Graph *graph = plan->graph;
    Test test = test_of_node(node);
    Type type = test.left->type;
    bool is_negated = type_is_floating(type)
                          ? test.relation & WHEN_UNORDERED
                          : test.relation == WHEN_NOT_EQUAL ||
                                (test.relation != WHEN_EQUAL && (test.relation & WHEN_EQUAL));
    test = is_negated ? test_negate(test) : test;
    test = test.relation == WHEN_LESS ? test_swap(test) : test;
    Node *mask =
        NODE(graph, IR_COMPARE_LANES, TYPE_VECTOR, vector_of(plan, test.left), vector_of(plan, test.right));
    mask->constant = test.relation;
    append(plan, mask, lane_for(plan, type));
    Node *if_true = vector_of(plan, node->op == IR_TEST ? graph_int(graph, 1) : node->inputs[2]);
    Node *if_false = vector_of(plan, node->op == IR_TEST ? graph_int(graph, 0) : node->inputs[3]);
    return append(plan,
                  NODE(graph, IR_BLEND, TYPE_VECTOR, is_negated ? if_true : if_false,
                       is_negated ? if_false : if_true, mask),
                  lane_for(plan, node->type));
}

static Node *build_vector(VectorPlan *plan, const Node *node, uint32_t step)
{
    Graph *graph = plan->graph;
    if (node_is(node, IS_ACCESS)) {
        Node *access = node->op == IR_STORE
                           ? build_access(plan, node, IR_STORE, TYPE_VOID, vector_of(plan, node->inputs[2]))
                           : build_access(plan, node, IR_LOAD, TYPE_VECTOR, nullptr);
        int64_t lanes = vectors_lane_count(plan);
        access->constant +=
            (plan->direction > 0 ? step * lanes : 1 - (step + 1) * lanes) * kind_size(node->kind);
        bool fills_half = node->type == TYPE_INT && plan->converts == TYPE_DOUBLE;
        access->widening = (uint8_t)__builtin_ctz((plan->lane_size >> fills_half) / kind_size(node->kind));
        access->vector_bytes = fills_half ? VECTOR_BYTES / 2 : 0;
        return access;
    }
    if (node_is(node, IS_TEST))
        return build_choice(plan, node);
    Node *inputs[3] = { vector_of(plan, node->inputs[0]) };
    if (is_free(plan, node))
        return inputs[0];
    for (uint32_t i = 1; i < node->input_count; i++)
        inputs[i] = is_shift(node) ? vector_of_count(plan, node) : vector_of(plan, node->inputs[i]);
    Node *vector = node->op == IR_NEGATE && type_is_integer(node->type)
                       ? NODE(graph, IR_SUBTRACT, TYPE_VECTOR,
                              broadcast(plan, graph_constant(graph, node->type, 0)), inputs[0])
                       : node_create(graph, node->op, TYPE_VECTOR, node->input_count, inputs);
    return append(plan, vector, lane_for(plan, node->type));
}

void vectors_begin(VectorPlan *plan)
{
    Expansion *expansion = plan->expansion;
    plan->start = expansion->builder.block;
    VECTOR_FOR_EACH (entry, &expansion->counted.loop->header->phis) {
        const Node *phi = *entry;
        if (plan->roles[phi->id] != ROLE_REDUCTION)
            continue;
        Operation op = phi->inputs[1]->op;
        Node *before = plan->vectors[phi->id] = expansion->copies[phi->id];
        bool is_idempotent = op >= IR_MINIMUM && op <= IR_OR;
        expansion->copies[phi->id] =
            broadcast(plan, is_idempotent ? before : graph_constant(plan->graph, phi->type, 0));
    }
}

void vectors_step(VectorPlan *plan, uint32_t count)
{
    Expansion *expansion = plan->expansion;
    const NodeVector *phis = &expansion->counted.loop->header->phis;
    build_addresses(plan);
    for (uint32_t step = 0; step < count; step++) {
        VECTOR_FOR_EACH (node, &expansion->body) {
            if (plan->roles[(*node)->id] >= ROLE_VECTOR)
                plan->vectors[(*node)->id] = build_vector(plan, *node, step);
        }
        VECTOR_FOR_EACH (phi, phis) {
            if (plan->roles[(*phi)->id] == ROLE_REDUCTION)
                expansion->copies[(*phi)->id] = plan->vectors[(*phi)->inputs[1]->id];
        }
    }
    VECTOR_FOR_EACH (phi, phis) {
        Node **value = &expansion->copies[(*phi)->id];
        if (plan->roles[(*phi)->id] != ROLE_REDUCTION)
            *value = build_with_constant(&expansion->builder, IR_ADD, *value,
                                         counter_stride(*phi) * count * vectors_lane_count(plan));
    }
}

void vectors_end(VectorPlan *plan)
{
    Expansion *expansion = plan->expansion;
    VECTOR_FOR_EACH (entry, &expansion->counted.loop->header->phis) {
        const Node *phi = *entry;
        if (plan->roles[phi->id] != ROLE_REDUCTION)
            continue;
        Operation op = phi->inputs[1]->op == IR_SUBTRACT ? IR_ADD : phi->inputs[1]->op;
        Node *total = NODE(plan->graph, IR_REDUCE, phi->type, expansion->copies[phi->id]);
        total->constant = op;
        expansion->copies[phi->id] = build_binary(&expansion->builder, op, plan->vectors[phi->id],
                                                  append(plan, total, kind_of_type(phi->type)));
    }
    if (!plan->graph->uses_vector_api)
        append(plan, node_create(plan->graph, IR_END_VECTORS, TYPE_VOID, 0, nullptr), KIND_VOID);
}
