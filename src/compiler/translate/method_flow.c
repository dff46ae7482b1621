#include "compiler/translate/method_flow.h"

/* Words of liveness for one method. */
constexpr size_t LIVENESS_LIMIT = 1 << 20;

typedef struct {
    Arena *arena;
    MethodFlow *flow;
    uint32_t block;
} Linker;

typedef void TargetVisitor(Linker *linker, uint32_t target);

static void visit_targets(Linker *linker, uint32_t bci, TargetVisitor *visit)
{
    const Bytecode *code = linker->flow->code;
    Flow flow = opcode_table[code->bytes[bci]].flow;
    if (flow == FLOW_BRANCH || flow == FLOW_JUMP)
        visit(linker, bytecode_target(code->bytes, bci));
    if (flow == FLOW_SWITCH) {
        Switch instruction = bytecode_switch(code->bytes, bci);
        visit(linker, instruction.default_target);
        for (uint32_t i = 0; i < instruction.count; i++)
            visit(linker, switch_target(&instruction, i));
    }
}

static void mark_start(Linker *linker, uint32_t bci)
{
    linker->flow->block_at[bci] = 1;
}

static void link_to(Linker *linker, uint32_t bci)
{
    MethodFlow *flow = linker->flow;
    uint16_t target = flow->block_at[bci];
    BlockNumbers *predecessors = &flow->blocks.items[target].predecessors;
    if (predecessors->count > 0 && VECTOR_LAST(predecessors) == linker->block)
        return;
    VECTOR_PUSH(linker->arena, predecessors, (uint16_t)linker->block);
    VECTOR_PUSH(linker->arena, &flow->blocks.items[linker->block].successors, target);
}

static void find_blocks(Linker *linker, const BlockNumbers *instructions)
{
    MethodFlow *flow = linker->flow;
    const Bytecode *code = flow->code;
    mark_start(linker, 0);
    for (uint32_t i = 0; i < code->handler_count; i++) {
        mark_start(linker, code->handlers[i].start);
        mark_start(linker, code->handlers[i].end);
        mark_start(linker, code->handlers[i].handler);
    }
    VECTOR_FOR_EACH (bci, instructions) {
        if (opcode_table[code->bytes[*bci]].flow == FLOW_NEXT)
            continue;
        visit_targets(linker, *bci, mark_start);
        mark_start(linker, *bci + bytecode_length(code->bytes, *bci));
    }
    VECTOR_FOR_EACH (bci, instructions) {
        if (flow->block_at[*bci])
            VECTOR_PUSH(linker->arena, &flow->blocks, (CodeBlock){ .start = *bci });
        flow->block_at[*bci] = (uint16_t)(flow->blocks.count - 1);
        VECTOR_LAST(&flow->blocks).end = *bci + bytecode_length(code->bytes, *bci);
    }
}

static void link_blocks(Linker *linker, const BlockNumbers *instructions)
{
    MethodFlow *flow = linker->flow;
    const Bytecode *code = flow->code;
    for (uint32_t i = 0; i < instructions->count; i++) {
        uint32_t bci = instructions->items[i];
        linker->block = flow->block_at[bci];
        CodeBlock *block = &flow->blocks.items[linker->block];
        if (i + 1 < instructions->count && instructions->items[i + 1] < block->end)
            continue;
        if (opcode_table[code->bytes[bci]].flow <= FLOW_BRANCH && block->end < code->length)
            link_to(linker, block->end);
        visit_targets(linker, bci, link_to);
        block->normal_count = block->successors.count;
        for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count;
             row++) {
            if (row->start < block->end && row->end > block->start)
                link_to(linker, row->handler);
        }
    }
}

static bool update_liveness(const MethodFlow *flow, uint32_t bci, uint32_t next, BitSet scratch)
{
    const Bytecode *code = flow->code;
    const CodeBlock *block = &flow->blocks.items[flow->block_at[bci]];
    bit_set_clear(scratch);
    if (next < block->end) {
        bit_set_copy(scratch, method_flow_live(flow, next));
    } else {
        for (uint32_t i = 0; i < block->normal_count; i++)
            bit_set_add_all(scratch,
                            method_flow_live(flow, flow->blocks.items[block->successors.items[i]].start));
    }
    LocalAccess local = bytecode_local_access(code->bytes, bci);
    if (local.action == LOCAL_STORE)
        bit_set_remove(scratch, local.index);
    else if (local.action != LOCAL_UNTOUCHED)
        bit_set_add(scratch, local.index);
    for (const ExceptionHandler *row = code->handlers; row != code->handlers + code->handler_count; row++) {
        if (bci >= row->start && bci < row->end)
            bit_set_add_all(scratch, method_flow_live(flow, row->handler));
    }
    return bit_set_add_all(method_flow_live(flow, bci), scratch);
}

static void find_liveness(Arena *arena, MethodFlow *flow, const BlockNumbers *instructions)
{
    bool looks_back = false;
    VECTOR_FOR_EACH (block, &flow->blocks) {
        VECTOR_FOR_EACH (successor, &block->successors)
            looks_back |= flow->blocks.items[*successor].start <= block->start;
    }
    BitSet scratch = bit_set_create(arena, flow->word_count * 64);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        uint32_t next = flow->code->length;
        for (uint32_t i = instructions->count; i-- > 0; next = instructions->items[i])
            has_changed |= update_liveness(flow, instructions->items[i], next, scratch) && looks_back;
    }
}

MethodFlow *method_flow_create(Compilation *compilation, const Bytecode *code)
{
    Arena *arena = compilation->arena;
    MethodFlow *flow = ARENA_NEW(arena, MethodFlow);
    flow->code = code;
    flow->word_count = code->max_locals / 64U + 1;
    if ((size_t)flow->word_count * code->length > LIVENESS_LIMIT)
        compilation_abandon(compilation, "too many locals");
    flow->block_at = ARENA_ARRAY(arena, uint16_t, code->length + 1);
    flow->live = ARENA_ARRAY(arena, uint64_t, (size_t)flow->word_count * code->length);

    BlockNumbers instructions = { .items = ARENA_ARRAY(arena, uint16_t, code->length) };
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        instructions.items[instructions.count++] = (uint16_t)bci;
    Linker linker = { .arena = arena, .flow = flow };
    find_blocks(&linker, &instructions);
    link_blocks(&linker, &instructions);
    find_liveness(arena, flow, &instructions);
    flow->from_start = method_flow_order(arena, flow, 0, 0);
    return flow;
}

static void add_assigned_locals(const MethodFlow *flow, uint32_t number, BitSet assigned)
{
    const CodeBlock *block = &flow->blocks.items[number];
    for (uint32_t bci = block->start; bci < block->end; bci += bytecode_length(flow->code->bytes, bci)) {
        LocalAccess local = bytecode_local_access(flow->code->bytes, bci);
        if (local.action == LOCAL_STORE || local.action == LOCAL_INCREMENT)
            bit_set_add(assigned, local.index);
    }
}

/* `position` is 0 for a block that is left out, and grows along the order. */
static BitSet find_loop_locals(Arena *arena, const MethodFlow *flow, uint16_t header,
                               const uint32_t *position)
{
    BlockNumbers pending = {};
    VECTOR_FOR_EACH (source, &flow->blocks.items[header].predecessors) {
        if (position[*source] >= position[header])
            VECTOR_PUSH(arena, &pending, *source);
    }
    if (pending.count == 0)
        return (BitSet){};
    BitSet assigned = bit_set_create(arena, flow->word_count * 64);
    BitSet body = bit_set_create(arena, flow->blocks.count);
    bit_set_add(body, header);
    add_assigned_locals(flow, header, assigned);
    while (pending.count > 0) {
        uint16_t number = VECTOR_POP(&pending);
        if (position[number] < position[header] || bit_set_has(body, number))
            continue;
        bit_set_add(body, number);
        add_assigned_locals(flow, number, assigned);
        VECTOR_FOR_EACH (source, &flow->blocks.items[number].predecessors)
            VECTOR_PUSH(arena, &pending, *source);
    }
    return assigned;
}

FlowOrder method_flow_order(Arena *arena, const MethodFlow *flow, uint32_t entry_block, uint32_t floor)
{
    uint32_t total = flow->blocks.count;
    uint16_t *order = ARENA_ARRAY(arena, uint16_t, total);
    uint16_t *stack = ARENA_ARRAY(arena, uint16_t, total);
    uint32_t *visited = ARENA_ARRAY(arena, uint32_t, total); /* successors so far, plus one */
    uint32_t *position = ARENA_ARRAY(arena, uint32_t, total);
    uint32_t first = total;
    uint32_t depth = 0;
    stack[depth++] = (uint16_t)entry_block;
    visited[entry_block] = 1;
    while (depth > 0) {
        uint16_t number = stack[depth - 1];
        const BlockNumbers *successors = &flow->blocks.items[number].successors;
        if (visited[number] > successors->count) {
            position[number] = first;
            order[--first] = stack[--depth];
            continue;
        }
        uint16_t successor = successors->items[successors->count - visited[number]++];
        if (!visited[successor] && flow->blocks.items[successor].start >= floor) {
            visited[successor] = 1;
            stack[depth++] = successor;
        }
    }
    FlowOrder result = { { order + first, total - first, total - first }, ARENA_ARRAY(arena, BitSet, total) };
    VECTOR_FOR_EACH (number, &result.blocks)
        result.assigned[*number] = find_loop_locals(arena, flow, *number, position);
    return result;
}

Kind method_flow_local_kind(Arena *arena, const MethodFlow *flow, uint32_t block, uint32_t local)
{
    BitSet seen = bit_set_create(arena, flow->blocks.count);
    BlockNumbers pending = {};
    VECTOR_PUSH(arena, &pending, (uint16_t)block);
    while (pending.count > 0) {
        uint16_t number = VECTOR_POP(&pending);
        const CodeBlock *current = &flow->blocks.items[number];
        if (bit_set_has(seen, number) || !bit_set_has(method_flow_live(flow, current->start), local))
            continue;
        bit_set_add(seen, number);
        for (uint32_t bci = current->start; bci < current->end;
             bci += bytecode_length(flow->code->bytes, bci)) {
            LocalAccess access = bytecode_local_access(flow->code->bytes, bci);
            if (access.action != LOCAL_UNTOUCHED && access.index == local) {
                if (access.action == LOCAL_STORE)
                    break;
                return access.kind;
            }
        }
        VECTOR_FOR_EACH (successor, &current->successors)
            VECTOR_PUSH(arena, &pending, *successor);
    }
    return KIND_VOID;
}
