/* branches.c: conditional branches and switches, steered by their profiles. */
#include "compiler/translate/translator.h"

/* The target of a case that the profile never saw. */
constexpr uint32_t UNREACHED_TARGET = UINT32_MAX;

constexpr uint32_t TABLE_MINIMUM = 5; /* ranges */
constexpr int64_t TABLE_SPARSENESS = 12;
constexpr float DOMINANT_SHARE = 0.4F;

static float probability_of(BranchProfile profile)
{
    return ((float)profile.taken + 0.25F) / ((float)profile.taken + (float)profile.not_taken + 0.5F);
}

static float clamp_probability(float probability)
{
    return __builtin_fminf(__builtin_fmaxf(probability, RARELY), 1 - RARELY);
}

float translate_probability_of_true(Translator *translator)
{
    const Activation *activation = translator->activation;
    uint32_t next = activation->bci + bytecode_length(activation->code->bytes, activation->bci);
    uint8_t opcode = activation->code->bytes[next];
    if (opcode != OP_IFEQ && opcode != OP_IFNE)
        return 0.5F;
    float taken = probability_of(oracle_branch_profile(translator->oracle, activation->method, next));
    return clamp_probability(opcode == OP_IFNE ? taken : 1 - taken);
}

static Test pop_test(Translator *translator, Opcode opcode)
{
    static const Relation relations[] = { WHEN_EQUAL,         WHEN_NOT_EQUAL, WHEN_LESS,
                                          WHEN_GREATER_EQUAL, WHEN_GREATER,   WHEN_LESS_EQUAL };
    Node *top = operand_pop(translator);
    if (opcode >= OP_IFNULL)
        return (Test){ relations[opcode - OP_IFNULL], top, graph_null(translator->graph) };
    if (opcode <= OP_IFLE)
        return (Test){ relations[opcode - OP_IFEQ], top, graph_int(translator->graph, 0) };
    return (Test){ relations[(opcode - OP_IF_ICMPEQ) % COUNT_OF(relations)], operand_pop(translator), top };
}

/* One method's profile of a lambda form would mix up all the handles that share the form. */
static bool may_prune(const Translator *translator, uint64_t samples)
{
    return samples >= SAMPLE_MINIMUM &&
           !(translator->activation->info->annotations & ANNOTATION_LAMBDA_FORM) &&
           translator_may_speculate(translator, TRAP_UNREACHED);
}

/* If the branch does go the other way, constants will send it there, so its operands need not be kept. */
static void guard_branch(Translator *translator, Test test, Relation otherwise)
{
    Graph *graph = translator->graph;
    const Activation *activation = translator->activation;
    FrameState *state = translate_state(translator, activation->top_before, RESUME_REEXECUTE);
    Node **left = &state->values[activation->top];
    if ((*left)->type == TYPE_INT)
        *left = graph_int(graph, otherwise & WHEN_EQUAL ? 0 : otherwise & WHEN_LESS ? -1 : 1);
    else
        *left = graph_constant(
            graph, TYPE_REFERENCE,
            otherwise & WHEN_EQUAL ? 0 : oracle_mirror(graph->oracle, activation->info->holder).index);
    if (activation->top_before == activation->top + 2)
        left[1] = graph_constant(graph, (*left)->type, 0);
    build_guard(&translator->builder, test, TRAP_UNREACHED, state);
}

void translate_branch(Translator *translator)
{
    Activation *activation = translator->activation;
    const uint8_t *bytes = activation->code->bytes;
    uint32_t target = bytecode_target(bytes, activation->bci);
    uint32_t next = activation->bci + bytecode_length(bytes, activation->bci);
    Test written = pop_test(translator, bytes[activation->bci]);
    Test test = fold_test(&translator->builder, written);
    Verdict verdict = knowledge_decide(translator->graph, translator->builder.block, test);
    BranchProfile profile = oracle_branch_profile(translator->oracle, activation->method, activation->bci);
    if (verdict != (profile.taken ? VERDICT_TRUE : VERDICT_FALSE) &&
        (profile.taken == 0 || profile.not_taken == 0) &&
        may_prune(translator, (uint64_t)profile.taken + profile.not_taken)) {
        guard_branch(translator, profile.taken ? test : test_negate(test),
                     profile.taken ? test_negate(written).relation : written.relation);
        verdict = profile.taken ? VERDICT_TRUE : VERDICT_FALSE;
    }
    if (verdict != VERDICT_UNKNOWN) {
        translate_jump(translator, activation, verdict == VERDICT_TRUE ? target : next);
        return;
    }
    Block *taken = translate_fork(translator, test, clamp_probability(probability_of(profile)));
    translate_jump(translator, activation, next);
    if (translate_resume(translator, taken))
        translate_jump(translator, activation, target);
}

/* ---- Switches ---- */

typedef struct {
    int64_t low;
    int64_t high;
    uint32_t target;
    float weight;
} KeyRange;

typedef VECTOR(KeyRange) KeyRanges;

static void add_range(Translator *translator, KeyRanges *ranges, Range possible, KeyRange range)
{
    range.low = range.low > possible.low ? range.low : possible.low;
    range.high = range.high < possible.high ? range.high : possible.high;
    if (range.low > range.high)
        return;
    if (ranges->count > 0 && VECTOR_LAST(ranges).target == range.target) {
        VECTOR_LAST(ranges).high = range.high;
        VECTOR_LAST(ranges).weight += range.weight;
    } else {
        VECTOR_PUSH(translator->arena, ranges, range);
    }
}

/* The ranges cover every value that the key can have, in order. */
static KeyRanges find_ranges(Translator *translator, Range possible)
{
    const Activation *activation = translator->activation;
    Switch instruction = bytecode_switch(activation->code->bytes, activation->bci);
    const uint32_t *counts = oracle_switch_profile(translator->oracle, activation->method, activation->bci);
    uint64_t samples = 0;
    for (uint32_t i = 0; counts && i <= instruction.count; i++)
        samples += counts[i];
    bool prunes = possible.low != possible.high && may_prune(translator, samples);
    uint32_t default_count = counts ? counts[instruction.count] : 0;
    KeyRange gap = {
        .low = INT32_MIN,
        .target = prunes && default_count == 0 ? UNREACHED_TARGET : instruction.default_target,
        .weight = ((float)default_count + 0.1F) / (instruction.is_table ? 2 : (float)instruction.count + 1),
    };
    KeyRanges ranges = {};
    for (uint32_t i = 0; i < instruction.count; i++) {
        int64_t key = switch_key(&instruction, i);
        uint32_t count = counts ? counts[i] : 0;
        uint32_t target = switch_target(&instruction, i);
        gap.high = key - 1;
        add_range(translator, &ranges, possible, gap);
        add_range(
            translator, &ranges, possible,
            (KeyRange){ key, key, prunes && count == 0 ? UNREACHED_TARGET : target, (float)count + 0.1F });
        gap.low = key + 1;
    }
    gap.high = INT32_MAX;
    add_range(translator, &ranges, possible, gap);
    return ranges;
}

static void go_to_case(Translator *translator, uint32_t target)
{
    if (target != UNREACHED_TARGET)
        translate_jump(translator, translator->activation, target);
    else if (translator->builder.block)
        translate_trap(translator, TRAP_UNREACHED);
}

static float total_weight(const KeyRange *ranges, uint32_t count)
{
    float total = 1e-6F;
    for (uint32_t i = 0; i < count; i++)
        total += ranges[i].weight;
    return total;
}

static void fork_to_case(Translator *translator, Test test, float probability, uint32_t target)
{
    Block *holds = translate_fork(translator, test, clamp_probability(probability));
    Block *rest = translate_leave(translator);
    if (translate_resume(translator, holds))
        go_to_case(translator, target);
    translate_resume(translator, rest);
}

static Test test_key_in(Translator *translator, Node *key, int64_t low, int64_t high)
{
    if (low == high)
        return (Test){ WHEN_EQUAL, key, graph_int(translator->graph, (int32_t)low) };
    return (Test){ WHEN_BELOW_EQUAL, build_with_constant(&translator->builder, IR_ADD, key, -low),
                   graph_int(translator->graph, (int32_t)(high - low)) };
}

/* The key is in one of the ranges. */
static void build_table(Translator *translator, Node *key, const KeyRange *ranges, uint32_t count)
{
    Builder *builder = &translator->builder;
    Node *index = build_with_constant(builder, IR_ADD, key, -ranges[0].low);
    Block *from = builder->block;
    builder_end(builder, NODE(translator->graph, IR_SWITCH, TYPE_VOID, index));
    KeyRanges targets = {};
    for (const KeyRange *range = ranges; range != ranges + count; range++) {
        uint32_t successor = 0;
        while (successor < targets.count && targets.items[successor].target != range->target)
            successor++;
        if (successor == targets.count)
            VECTOR_PUSH(translator->arena, &targets, (KeyRange){ .target = range->target });
        targets.items[successor].weight += range->weight;
        for (int64_t value = range->low; value <= range->high; value++)
            VECTOR_PUSH(translator->arena, &from->cases, successor);
    }
    float total = total_weight(ranges, count);
    VECTOR_FOR_EACH (target, &targets) {
        translate_enter_successor(translator, from, clamp_probability(target->weight / total));
        go_to_case(translator, target->target);
    }
}

static void build_decisions(Translator *translator, Node *key, KeyRange *ranges, uint32_t count);

/* Tests for all but the first and last ranges at once. */
static void build_bounded(Translator *translator, Node *key, KeyRange *ranges, uint32_t count)
{
    KeyRange *last = &ranges[count - 1];
    Test inside = test_key_in(translator, key, ranges[1].low, last[-1].high);
    float outside = (ranges[0].weight + last->weight) / total_weight(ranges, count);
    if (ranges[0].target == last->target) {
        fork_to_case(translator, test_negate(inside), outside, last->target);
    } else {
        Graph *graph = translator->graph;
        fork_to_case(translator, (Test){ WHEN_LESS, key, graph_int(graph, (int32_t)ranges[1].low) },
                     outside / 2, ranges[0].target);
        fork_to_case(translator, (Test){ WHEN_GREATER, key, graph_int(graph, (int32_t)last[-1].high) },
                     outside / 2, last->target);
    }
    if (!translator_is_live(translator))
        return;
    if (count == 3)
        go_to_case(translator, ranges[1].target);
    else
        build_table(translator, key, ranges + 1, count - 2);
}

/* Tests first for a case that takes much of the weight, and lets a neighbour absorb its range. */
static uint32_t peel_dominant_cases(Translator *translator, Node *key, KeyRange *ranges, uint32_t count)
{
    for (uint32_t peeled = 0; peeled < 3 && count > 2 && translator_is_live(translator); peeled++) {
        uint32_t best = 1;
        for (uint32_t i = 1; i + 1 < count; i++)
            best = ranges[i].weight > ranges[best].weight ? i : best;
        KeyRange range = ranges[best];
        float share = range.weight / total_weight(ranges, count);
        if (share < DOMINANT_SHARE)
            break;
        fork_to_case(translator, test_key_in(translator, key, range.low, range.high), share, range.target);
        uint32_t removed = ranges[best - 1].target == ranges[best + 1].target ? 2 : 1;
        ranges[best - 1].high = ranges[best + removed - 1].high;
        ranges[best - 1].weight += removed == 2 ? ranges[best + 1].weight : 0;
        count -= removed;
        memmove(ranges + best, ranges + best + removed, (count - best) * sizeof(KeyRange));
    }
    return count;
}

static void build_search(Translator *translator, Node *key, KeyRange *ranges, uint32_t count)
{
    float total = total_weight(ranges, count);
    uint32_t split = count / 4 + 1;
    float lower = total_weight(ranges, split);
    for (; split + count / 4 + 1 < count && lower + ranges[split].weight / 2 < total / 2; split++)
        lower += ranges[split].weight;
    Test is_lower = { WHEN_LESS, key, graph_int(translator->graph, (int32_t)ranges[split].low) };
    Block *below = translate_fork(translator, is_lower, clamp_probability(lower / total));
    build_decisions(translator, key, ranges + split, count - split);
    translate_resume(translator, below);
    build_decisions(translator, key, ranges, split);
}

static void build_decisions(Translator *translator, Node *key, KeyRange *ranges, uint32_t count)
{
    count = peel_dominant_cases(translator, key, ranges, count);
    if (!translator_is_live(translator))
        return;
    bool is_dense =
        count >= TABLE_MINIMUM + 2 && ranges[count - 2].high - ranges[1].low < TABLE_SPARSENESS * count;
    if (count == 1)
        go_to_case(translator, ranges[0].target);
    else if (is_dense || (count == 3 && ranges[0].target == ranges[2].target))
        build_bounded(translator, key, ranges, count);
    else
        build_search(translator, key, ranges, count);
}

void translate_switch(Translator *translator)
{
    Node *key = operand_pop(translator);
    Range possible = knowledge_range(translator->builder.block, key);
    KeyRanges ranges =
        find_ranges(translator, possible.low <= possible.high ? possible : range_of_type(TYPE_INT));
    build_decisions(translator, key, ranges.items, ranges.count);
}
