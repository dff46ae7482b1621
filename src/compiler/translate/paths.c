/* paths.c: frame states, and the forks and joins within one instruction. */
#include "compiler/translate/translator.h"

/* With more outcomes than this, the instruction that follows is not copied for each. */
constexpr uint32_t THREADING_LIMIT = 24;

FrameState *translate_state(Translator *translator, uint32_t top, Resumption resumption)
{
    const Activation *activation = translator->activation;
    uint32_t local_count = activation->code->max_locals;
    FrameState *state =
        arena_allocate_uninitialized(translator->arena, sizeof(FrameState) + top * sizeof(Node *));
    *state = (FrameState){
        .caller = activation->caller_state,
        .values = (Node **)(state + 1),
        .method = activation->method,
        .bci = (uint16_t)activation->bci,
        .local_count = (uint16_t)local_count,
        .stack_depth = (uint16_t)(top - local_count),
        .resumption = resumption,
    };
    BitSet live = method_flow_live(activation->flow, activation->bci);
    for (uint32_t i = 0; i < top; i++)
        state->values[i] = i >= local_count || bit_set_has(live, i) ? activation->values[i] : nullptr;
    return state;
}

FrameState *translate_state_before(Translator *translator)
{
    Activation *activation = translator->activation;
    if (!activation->state_before)
        activation->state_before = translate_state(translator, activation->top_before, RESUME_REEXECUTE);
    return activation->state_before;
}

void translate_checkpoint(Translator *translator, uint32_t count, Node *const *values)
{
    bool may_be_virtual = false;
    for (uint32_t i = 0; i < count && translator->graph->allocates; i++) {
        const Node *value = values[i];
        may_be_virtual |=
            value->type == TYPE_REFERENCE &&
            (node_is_allocation(value) || node_is_box(value) || value->op == IR_PHI ||
             (value->op == IR_LOAD && value->inputs[0]->op != IR_PARAMETER && value->inputs[0]->block));
    }
    if (!may_be_virtual)
        return;
    Node *checkpoint = node_create(translator->graph, IR_CHECKPOINT, TYPE_VOID, 0, nullptr);
    checkpoint->state = translate_state_before(translator);
    block_append(translator->graph, translator->builder.block, checkpoint);
}

Block *translate_leave(Translator *translator)
{
    Builder *builder = &translator->builder;
    if (builder->block && builder->is_doomed)
        builder_end(builder, node_create(translator->graph, IR_UNREACHABLE, TYPE_VOID, 0, nullptr));
    return builder->block ? builder_leave(builder) : nullptr;
}

bool translate_resume(Translator *translator, Block *block)
{
    CHECK(!translate_leave(translator));
    if (block)
        builder_resume(&translator->builder, block);
    return block;
}

void translate_enter_successor(Translator *translator, Block *from, float probability)
{
    Block *block = block_create(translator->graph);
    block->probability = probability;
    block->frequency = from->frequency * probability;
    block_link(translator->graph, from, block);
    builder_enter(&translator->builder, block);
}

Block *translate_fork(Translator *translator, Test test, float probability)
{
    if (!translator_is_live(translator))
        return translate_leave(translator);
    Builder *builder = &translator->builder;
    Block *from = builder->block;
    test = fold_test(builder, test);
    Verdict verdict = knowledge_decide(translator->graph, from, test);
    if (verdict != VERDICT_UNKNOWN)
        return verdict == VERDICT_TRUE ? builder_leave(builder) : nullptr;

    Node *branch = NODE(translator->graph, IR_BRANCH, TYPE_VOID, test.left, test.right);
    branch->relation = test.relation;
    builder_end(builder, branch);
    translate_enter_successor(translator, from, probability);
    Block *holds = builder_leave(builder);
    translate_enter_successor(translator, from, 1 - probability);
    return holds;
}

void translate_guard(Translator *translator, Test test, TrapReason reason)
{
    Builder *builder = &translator->builder;
    test = fold_test(builder, test);
    if (knowledge_decide(translator->graph, builder->block, test) != VERDICT_TRUE)
        build_guard(builder, test, reason, translate_state_before(translator));
}

void translate_trap(Translator *translator, TrapReason reason)
{
    Node *trap = node_create(translator->graph, IR_DEOPTIMIZE, TYPE_VOID, 0, nullptr);
    trap->reason = reason;
    trap->state = translate_state_before(translator);
    builder_end(&translator->builder, trap);
}

void translate_add_outcome_at(Translator *translator, OutcomeVector *outcomes, Block *block, Node *value)
{
    if (block)
        VECTOR_PUSH(translator->arena, outcomes, (Outcome){ block, value });
}

void translate_add_outcome(Translator *translator, OutcomeVector *outcomes, Node *value)
{
    translate_add_outcome_at(translator, outcomes, translate_leave(translator), value);
}

Node *translate_join(Translator *translator, const OutcomeVector *outcomes)
{
    if (outcomes->count <= 1) {
        translate_resume(translator, outcomes->count ? outcomes->items[0].block : nullptr);
        return outcomes->count ? outcomes->items[0].value : nullptr;
    }
    Graph *graph = translator->graph;
    Block *join = block_create(graph);
    Node *value = outcomes->items[0].value;
    bool differs = false;
    VECTOR_FOR_EACH (outcome, outcomes) {
        block_jump(graph, outcome->block, join);
        join->frequency += outcome->block->frequency;
        differs |= outcome->value != value;
    }
    translate_resume(translator, nullptr);
    builder_enter(&translator->builder, join);
    if (!differs)
        return value;
    Node *phi = block_add_phi(graph, join, value->type, outcomes->count);
    for (uint32_t i = 0; i < outcomes->count; i++)
        phi->inputs[i] = outcomes->items[i].value;
    knowledge_infer(graph, phi);
    return phi;
}

/* Whether the instruction does nothing but choose a path by the value on top, or hand it to the caller. */
static bool is_worth_copying(const Activation *activation, uint32_t bci)
{
    switch (activation->code->bytes[bci]) {
    case OP_IFEQ ... OP_IFLE:
    case OP_IFNULL:
    case OP_IFNONNULL:
    case OP_TABLESWITCH ... OP_LOOKUPSWITCH:
        return true;
    case OP_IRETURN:
    case OP_ARETURN:
        return !(activation->info->access & ACCESS_SYNCHRONIZED);
    default:
        return false;
    }
}

/* Joins the outcomes that have one constant, and all those that have none. */
static OutcomeVector group_outcomes(Translator *translator, const OutcomeVector *outcomes)
{
    OutcomeVector groups = {};
    bool is_taken[THREADING_LIMIT] = {};
    for (uint32_t i = 0; i < outcomes->count; i++) {
        Node *value = outcomes->items[i].value;
        OutcomeVector group = {};
        for (uint32_t j = i; j < outcomes->count; j++) {
            Node *other = outcomes->items[j].value;
            if (is_taken[j] || (other != value && (node_is_constant(value) || node_is_constant(other))))
                continue;
            is_taken[j] = true;
            VECTOR_PUSH(translator->arena, &group, outcomes->items[j]);
        }
        translate_add_outcome(translator, &groups, translate_join(translator, &group));
    }
    return groups;
}

/* A result that is only tested is tested on each path by itself, where it is often a constant. */
void translate_finish(Translator *translator, const OutcomeVector *outcomes)
{
    Activation *activation = translator->activation;
    uint32_t next = activation->bci + bytecode_length(activation->code->bytes, activation->bci);
    if (outcomes->count < 2 || outcomes->count > THREADING_LIMIT || !outcomes->items[0].value ||
        !is_worth_copying(activation, next) ||
        (activation->flow->block_at[next] != activation->flow->block_at[activation->bci] &&
         opcode_table[activation->code->bytes[next]].flow != FLOW_LEAVE)) {
        Node *value = translate_join(translator, outcomes);
        if (value)
            operand_push(translator, value);
        return;
    }
    uint32_t top = activation->top;
    OutcomeVector groups = group_outcomes(translator, outcomes);
    VECTOR_FOR_EACH (group, &groups) {
        translate_resume(translator, group->block);
        activation->top = top;
        activation->bci = next;
        operand_push(translator, group->value);
        translate_instruction(translator);
    }
}
