/*
 * methods.c: entering and leaving methods, and the edges between their blocks.
 *
 * A method is translated in rounds. An edge that leads back to a block which does not dominate it waits for
 * the next round, which translates a fresh copy from there. That makes irreducible loops reducible. It also
 * gives on-stack replacement proper loops: the rest of each enclosing iteration is a round of its own.
 */
#include "classfile/descriptor.h"
#include "compiler/translate/translator.h"

constexpr uint32_t ROUND_LIMIT = 24;
constexpr uint32_t RECOMPILATION_LIMIT = 12;
constexpr uint32_t EXPECTED_NODES = 1024;
constexpr float ASSUMED_TRIPS = 4;

static MethodFlow *flow_of(Translator *translator, MethodId method)
{
    while (translator->flows.count <= method.index)
        VECTOR_PUSH(translator->arena, &translator->flows, nullptr);
    MethodFlow **flow = &translator->flows.items[method.index];
    if (!*flow)
        *flow =
            method_flow_create(translator->graph->compilation, oracle_bytecode(translator->oracle, method));
    return *flow;
}

static bool was_followed(Translator *translator, MethodId method, const Bytecode *code,
                         const CodeBlock *block, uint32_t target)
{
    uint32_t last = block->start;
    while (last + bytecode_length(code->bytes, last) < block->end)
        last += bytecode_length(code->bytes, last);
    if (opcode_table[code->bytes[last]].flow != FLOW_BRANCH)
        return true;
    BranchProfile profile = oracle_branch_profile(translator->oracle, method, last);
    return (uint64_t)profile.taken + profile.not_taken < SAMPLE_MINIMUM ||
           (target == block->end ? profile.not_taken : profile.taken) > 0;
}

uint32_t translate_live_size(Translator *translator, MethodId method)
{
    MethodFlow *flow = flow_of(translator, method);
    if (flow->live_size)
        return flow->live_size;
    BitSet reached = bit_set_create(translator->arena, flow->blocks.count);
    bit_set_add(reached, 0);
    VECTOR_FOR_EACH (number, &flow->from_start.blocks) {
        const CodeBlock *block = &flow->blocks.items[*number];
        if (!bit_set_has(reached, *number))
            continue;
        flow->live_size += block->end - block->start;
        for (uint32_t i = 0; i < block->normal_count; i++) {
            uint16_t successor = block->successors.items[i];
            if (was_followed(translator, method, flow->code, block, flow->blocks.items[successor].start))
                bit_set_add(reached, successor);
        }
    }
    return flow->live_size;
}

static Activation activation_create(Translator *translator, MethodId method)
{
    const MethodFlow *flow = flow_of(translator, method);
    const Bytecode *code = flow->code;
    translator->inlined_bytes += code->length;
    return (Activation){
        .method = method,
        .info = oracle_method(translator->oracle, method),
        .code = code,
        .flow = flow,
        .profile = oracle_method_profile(translator->oracle, method),
        .junctions = ARENA_ARRAY(translator->arena, Junction, flow->blocks.count),
        .frequency = translator->builder.block->frequency,
        .values = ARENA_ARRAY(translator->arena, Node *, code->max_locals + code->max_stack + 2),
        .top = code->max_locals,
    };
}

static Arrival arrival_create(Translator *translator, const Activation *activation, Block *block)
{
    return (Arrival){
        block, arena_copy(translator->arena, (void *)activation->values, activation->top * sizeof(Node *)),
        activation->top
    };
}

static bool is_plain_return(const Activation *activation, uint32_t bci)
{
    uint8_t opcode = activation->code->bytes[bci];
    return (opcode == OP_IRETURN || opcode == OP_ARETURN) &&
           !(activation->info->access & ACCESS_SYNCHRONIZED);
}

void translate_jump(Translator *translator, Activation *activation, uint32_t bci)
{
    if (translator_is_live(translator) && activation == translator->activation &&
        is_plain_return(activation, bci)) {
        Activation original = *activation;
        activation->bci = bci;
        translate_instruction(translator);
        *activation = original;
        return;
    }
    Block *block = translate_leave(translator);
    if (!block)
        return;
    Junction *junction = &activation->junctions[activation->flow->block_at[bci]];
    bool goes_back = junction->header.block && block_dominates(junction->header.block, block);
    ArrivalVector *edges = goes_back ? &junction->back_edges : &junction->arrivals;
    VECTOR_PUSH(translator->arena, edges, arrival_create(translator, activation, block));
}

static Node *merge_slot(Translator *translator, const ArrivalVector *arrivals, uint32_t slot)
{
    Node *first = arrivals->items[0].values[slot];
    bool differs = false;
    VECTOR_FOR_EACH (arrival, arrivals) {
        const Node *value = arrival->values[slot];
        if (!value || value->type != first->type)
            return nullptr;
        differs |= value != first;
    }
    if (!differs)
        return first;
    Node *phi = block_add_phi(translator->graph, translator->builder.block, first->type, arrivals->count);
    for (uint32_t i = 0; i < arrivals->count; i++)
        phi->inputs[i] = arrivals->items[i].values[slot];
    knowledge_infer(translator->graph, phi);
    return phi;
}

/* Goes on at `bci` from all of the arrivals, which it uses up. */
static void merge_arrivals(Translator *translator, ArrivalVector *arrivals, uint32_t bci)
{
    Activation *activation = translator->activation;
    if (arrivals->count == 1) {
        builder_resume(&translator->builder, arrivals->items[0].block);
    } else {
        Block *join = block_create(translator->graph);
        VECTOR_FOR_EACH (arrival, arrivals) {
            block_jump(translator->graph, arrival->block, join);
            join->frequency += arrival->block->frequency;
        }
        builder_enter(&translator->builder, join);
    }
    activation->bci = bci;
    activation->top = arrivals->items[0].top;
    BitSet live = method_flow_live(activation->flow, bci);
    for (uint32_t slot = 0; slot < activation->top; slot++) {
        bool is_live = slot >= activation->code->max_locals || bit_set_has(live, slot);
        activation->values[slot] = is_live ? merge_slot(translator, arrivals, slot) : nullptr;
    }
    arrivals->count = 0;
}

/* From how often the first branch in the loop ran for each call of the method. */
static float estimate_header_frequency(Translator *translator, float entry_frequency)
{
    const Activation *activation = translator->activation;
    const Bytecode *code = activation->code;
    for (uint32_t bci = activation->bci; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        if (opcode_table[code->bytes[bci]].flow != FLOW_BRANCH)
            continue;
        BranchProfile profile = oracle_branch_profile(translator->oracle, activation->method, bci);
        float count = (float)profile.taken + (float)profile.not_taken;
        if (count == 0)
            break;
        return __builtin_fmaxf(entry_frequency,
                               activation->frequency * count / ((float)activation->profile->invocations + 1));
    }
    return entry_frequency * ASSUMED_TRIPS;
}

static void open_loop(Translator *translator, Junction *junction, BitSet assigned)
{
    Graph *graph = translator->graph;
    Activation *activation = translator->activation;
    Block *preheader = builder_leave(&translator->builder);
    preheader->entry_state = translate_state(translator, activation->top, RESUME_REEXECUTE);
    Block *header = block_create(graph);
    header->frequency = estimate_header_frequency(translator, preheader->frequency);
    block_jump(graph, preheader, header);
    builder_enter_loop(&translator->builder, header, 0, true);
    for (uint32_t slot = 0; slot < activation->top; slot++) {
        Node *initial = activation->values[slot];
        if (!initial || (slot < activation->code->max_locals && !bit_set_has(assigned, slot)))
            continue;
        Node *phi = block_add_phi(graph, header, initial->type, 2);
        phi->inputs[0] = initial;
        phi->input_count = 1;
        /* The Vector API compiles only where classes are known, so a vector is taken to keep its own. */
        if (initial->op == IR_BOX_VECTOR || (initial->op == IR_PHI && initial->vector_bytes)) {
            bool is_expected = translator_may_speculate(translator, TRAP_RECEIVER_TYPE);
            phi->vector_bytes = is_expected ? initial->vector_bytes : 0;
            phi->object = is_expected ? initial->object : phi->object;
        }
        activation->values[slot] = phi;
    }
    junction->header = arrival_create(translator, activation, header);
}

static void guard_vector_classes(Translator *translator, Arrival header)
{
    Activation *activation = translator->activation;
    activation->top_before = activation->top;
    activation->state_before = nullptr;
    for (uint32_t slot = 0; slot < header.top; slot++) {
        const Node *phi = header.values[slot];
        Node *next = activation->values[slot];
        if (!phi || phi->block != header.block || phi->op != IR_PHI || !phi->vector_bytes || !next ||
            next->type != phi->type)
            continue;
        translate_guard(translator, test_negate(translator_is_null(translator, next)), TRAP_RECEIVER_TYPE);
        translate_guard(translator,
                        (Test){ WHEN_EQUAL, translate_class_of(translator, next),
                                graph_class(translator->graph, phi->object.class) },
                        TRAP_RECEIVER_TYPE);
    }
}

static void close_loop(Translator *translator, Junction *junction, uint32_t bci)
{
    Activation *activation = translator->activation;
    Arrival header = junction->header;
    junction->header.block = nullptr;
    if (junction->back_edges.count == 0)
        return;
    merge_arrivals(translator, &junction->back_edges, bci);
    guard_vector_classes(translator, header);
    Node *poll = node_create(translator->graph, IR_POLL, TYPE_VOID, 0, nullptr);
    poll->state = translate_state(translator, activation->top, RESUME_REEXECUTE);
    builder_add(&translator->builder, poll);
    block_jump(translator->graph, builder_leave(&translator->builder), header.block);
    for (uint32_t slot = 0; slot < header.top; slot++) {
        Node *phi = header.values[slot];
        if (!phi || phi->op != IR_PHI || phi->block != header.block)
            continue;
        if (!activation->values[slot] || activation->values[slot]->type != phi->type)
            compilation_abandon(translator->graph->compilation, "a local changes its type in a loop");
        phi->inputs[phi->input_count++] = activation->values[slot];
    }
}

static void translate_block(Translator *translator, const CodeBlock *block)
{
    Activation *activation = translator->activation;
    for (uint32_t bci = block->start; bci < block->end && translator_is_live(translator);
         bci += bytecode_length(activation->code->bytes, bci)) {
        activation->bci = bci;
        translate_instruction(translator);
    }
    if (translator_is_live(translator))
        translate_jump(translator, activation, block->end);
    translate_resume(translator, nullptr);
}

static void translate_round(Translator *translator, const FlowOrder *order)
{
    Activation *activation = translator->activation;
    const CodeBlock *blocks = activation->flow->blocks.items;
    VECTOR_FOR_EACH (number, &order->blocks) {
        Junction *junction = &activation->junctions[*number];
        if (junction->arrivals.count == 0)
            continue;
        merge_arrivals(translator, &junction->arrivals, blocks[*number].start);
        if (order->assigned[*number].words)
            open_loop(translator, junction, order->assigned[*number]);
        translate_block(translator, &blocks[*number]);
    }
    VECTOR_FOR_EACH (number, &order->blocks) {
        if (activation->junctions[*number].header.block)
            close_loop(translator, &activation->junctions[*number], blocks[*number].start);
    }
}

static void translate_body(Translator *translator, uint32_t entry_bci)
{
    Activation *activation = translator->activation;
    const MethodFlow *flow = activation->flow;
    translate_jump(translator, activation, entry_bci);
    for (uint32_t round = 0; round < ROUND_LIMIT; round++) {
        uint32_t entry = flow->blocks.count;
        while (entry > 0 && activation->junctions[entry - 1].arrivals.count == 0)
            entry--;
        if (entry-- == 0)
            return;
        uint32_t start = flow->blocks.items[entry].start;
        FlowOrder order =
            entry == 0 ? flow->from_start
                       : method_flow_order(translator->arena, flow, entry, start <= entry_bci ? start : 0);
        translate_round(translator, &order);
    }
    compilation_abandon(translator->graph->compilation, "the control flow is too tangled");
}

static void translate_from_start(Translator *translator, Node *const *arguments, uint32_t count)
{
    Graph *graph = translator->graph;
    Activation *activation = translator->activation;
    for (uint32_t i = 0, slot = 0; i < count; slot += kind_slots(kind_of_type(arguments[i++]->type)))
        activation->values[slot] = arguments[i];
    if (activation->info->access & ACCESS_SYNCHRONIZED) {
        Node *owner = activation->info->access & ACCESS_STATIC
                          ? graph_constant(graph, TYPE_REFERENCE,
                                           oracle_mirror(graph->oracle, activation->info->holder).index)
                          : arguments[0];
        activation->lock_owner = owner;
        Node *lock = NODE(graph, IR_LOCK, TYPE_VOID, owner);
        lock->constant = LOCK_METHOD;
        lock->state = translate_state(translator, activation->top, RESUME_AT_ENTRY);
        builder_add(&translator->builder, lock);
    }
    translate_body(translator, 0);
}

void translate_unlock_method(Translator *translator, const Activation *activation)
{
    if (!(activation->info->access & ACCESS_SYNCHRONIZED))
        return;
    Node *unlock = NODE(translator->graph, IR_UNLOCK, TYPE_VOID,
                        activation->lock_owner ? activation->lock_owner : graph_null(translator->graph));
    unlock->constant = LOCK_METHOD;
    builder_add(&translator->builder, unlock);
}

void translate_return(Translator *translator, Node *value)
{
    const Activation *activation = translator->activation;
    if (value && value->type == TYPE_INT)
        value = build_narrow(&translator->builder, value,
                             kind_of_letter(*descriptor_result(activation->info->descriptor)));
    if (value && !activation->returns)
        translate_checkpoint(translator, 1, &value);
    translate_unlock_method(translator, activation);
    if (activation->returns)
        translate_add_outcome(translator, activation->returns, value);
    else
        builder_end(&translator->builder,
                    node_create(translator->graph, IR_RETURN, TYPE_VOID, value ? 1 : 0, &value));
}

void translate_inlined(Translator *translator, const Call *call, bool is_forced)
{
    Activation *caller = translator->activation;
    Activation callee = activation_create(translator, call->method);
    translator->live_bytes += is_forced ? 0 : translate_live_size(translator, call->method);
    callee.caller = caller;
    callee.caller_state = translate_state(translator, caller->top, RESUME_AFTER_CALL);
    callee.returns = call->outcomes;
    callee.depth = caller->depth + !is_forced;
    callee.nesting = caller->nesting + 1;
    translator->activation = &callee;
    translate_from_start(translator, call->arguments, call->argument_count);
    translator->activation = caller;
}

static Node *add_input(Translator *translator, Operation op, Kind kind, uint32_t number)
{
    Node *node = node_create(translator->graph, op, type_of_kind(kind), 0, nullptr);
    node->constant = number;
    return block_append(translator->graph, translator->builder.block, node);
}

static void enter_normally(Translator *translator)
{
    const Activation *root = translator->activation;
    Node **parameters = ARENA_ARRAY(translator->arena, Node *, root->code->max_locals);
    uint32_t counts[2] = {};
    uint32_t count = 0;
    if (!(root->info->access & ACCESS_STATIC)) {
        Node *receiver = parameters[count++] =
            add_input(translator, IR_PARAMETER, KIND_REFERENCE, counts[0]++);
        receiver->object = object_type_declared(translator->graph, root->info->holder);
        receiver->object.is_non_null = true;
    }
    uint32_t position = 0;
    for (const char *type = root->info->descriptor + 1; *type != ')';
         type = descriptor_skip_type(type), position++) {
        Kind kind = kind_of_letter(*type);
        Node *parameter = parameters[count++] =
            add_input(translator, IR_PARAMETER, kind, counts[kind_is_floating(kind)]++);
        if (kind == KIND_REFERENCE)
            parameter->object = translate_declared_type(translator, root->method, position);
    }
    translate_from_start(translator, parameters, count);
}

static void enter_loop(Translator *translator, uint32_t bci)
{
    Activation *root = translator->activation;
    BitSet live = method_flow_live(root->flow, bci);
    translator->graph->osr_local_count = root->code->max_locals;
    for (uint32_t local = bit_set_next(live, 0); local != BIT_SET_END;
         local = bit_set_next(live, local + 1)) {
        Kind kind = method_flow_local_kind(translator->arena, root->flow, root->flow->block_at[bci], local);
        if (kind != KIND_VOID)
            root->values[local] = add_input(translator, IR_OSR_LOCAL, kind, local);
    }
    translate_body(translator, bci);
}

void translate_bytecode(Graph *graph)
{
    const CompileRequest *request = &graph->compilation->request;
    Translator translator = {
        .builder = builder_create(graph, EXPECTED_NODES),
        .graph = graph,
        .oracle = graph->oracle,
        .arena = graph->arena,
    };
    Block *entry = block_create(graph);
    entry->frequency = 1;
    builder_enter(&translator.builder, entry);
    Activation root = activation_create(&translator, request->method);
    translator.activation = &root;
    graph->speculates = root.profile->recompilations < RECOMPILATION_LIMIT;
    translator.changes_current_thread = root.info->annotations & ANNOTATION_CHANGES_CURRENT_THREAD;
    if (request->entry_bci == NORMAL_ENTRY)
        enter_normally(&translator);
    else
        enter_loop(&translator, (uint32_t)request->entry_bci);
    graph->compilation->inlined_bytes = translator.inlined_bytes - root.code->length;
    graph->needs_simplifying = true;
    graph_analyze(graph);
}
