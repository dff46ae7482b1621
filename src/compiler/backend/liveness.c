/*
 * liveness.c: which values are needed where.
 *
 * In a reducible SSA graph one backward pass is enough: what is live at a loop's header is live throughout
 * the loop, and nothing else comes round the back edge but the inputs of its phis.
 */
#include "compiler/backend/machine.h"

/* A block with less than this share of its loop's frequency has no say in how the loop uses registers. */
constexpr float WARM_SHARE = 0.1F;

typedef struct {
    Machine *machine;
    BitSet live;
    uint32_t state_mark;    /* what a state names stays live up to its definition, so one visit is enough */
    ValueVector *dying;     /* if not null, receives the values that become live */
    uint32_t first_counted; /* the values from this index on count towards the pressure */
    uint32_t pressure[2];
} Scan;

static bool is_counted(const Scan *scan, const Value *value)
{
    return value->index >= scan->first_counted && value->uses.count > 0;
}

static uint32_t *pressure_for(Scan *scan, const Value *value)
{
    return &scan->pressure[type_uses_vector_register(value->node->type)];
}

static void make_live(Scan *scan, Value *value)
{
    if (value_is_constant(value) || bit_set_has(scan->live, value->index))
        return;
    bit_set_add(scan->live, value->index);
    *pressure_for(scan, value) += is_counted(scan, value);
    if (scan->dying)
        VECTOR_PUSH(scan->machine->arena, scan->dying, value);
}

static void make_use_live(void *context, Node **use)
{
    Scan *scan = context;
    if ((*use)->block)
        make_live(scan, machine_value(scan->machine, *use));
}

static void kill(Scan *scan, const Node *node)
{
    Value *value = machine_value(scan->machine, node);
    if (!bit_set_has(scan->live, value->index)) {
        if (scan->dying)
            VECTOR_PUSH(scan->machine->arena, scan->dying, value);
        return;
    }
    bit_set_remove(scan->live, value->index);
    *pressure_for(scan, value) -= is_counted(scan, value);
}

static Scan scan_from_end(Machine *machine, const Block *block, BitSet live)
{
    Scan scan = { machine, live, graph_new_mark(machine->graph), nullptr, UINT32_MAX, {} };
    bit_set_clear(live);
    VECTOR_FOR_EACH (successor, &block->successors) {
        bit_set_add_all(live, machine_block(machine, *successor)->live_in);
        uint32_t index = (*successor)->phis.count ? block_predecessor_index(*successor, block) : 0;
        VECTOR_FOR_EACH (phi, &(*successor)->phis)
            make_use_live(&scan, &(*phi)->inputs[index]);
    }
    return scan;
}

static void scan_result_and_states(Scan *scan, const Instruction *instruction)
{
    if (instruction->node->type != TYPE_VOID)
        kill(scan, instruction->node);
    state_visit(instruction->node->state, scan->state_mark, make_use_live, scan);
    if (instruction->folded)
        state_visit(instruction->folded->state, scan->state_mark, make_use_live, scan);
}

static void scan_uses(Scan *scan, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->use_count; i++)
        make_live(scan, instruction->uses[i].value);
}

static void note_demands(MachineBlock *header, const Scan *scan, const Instruction *instruction)
{
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t pressure = scan->pressure[i] + (i == 0 ? instruction->temporary_count : 0);
        if (pressure > header->pressure[i])
            header->pressure[i] = pressure < UINT8_MAX ? (uint8_t)pressure : UINT8_MAX;
    }
}

static void note_call(Machine *machine, const Block *block, const Instruction *call)
{
    for (const Loop *loop = block->loop; loop; loop = loop->parent) {
        MachineBlock *header = machine_block(machine, loop->header);
        header->call_frequency += block->frequency;
        if (block->frequency >= loop->header->frequency * WARM_SHARE)
            header->first_call_position = call->position;
    }
}

static void scan_block(Machine *machine, const Block *block)
{
    MachineBlock *selected = machine_block(machine, block);
    Scan scan = scan_from_end(machine, block, selected->live_in);
    MachineBlock *header = nullptr;
    if (block->loop && block->frequency >= block->loop->header->frequency * WARM_SHARE) {
        header = machine_block(machine, block->loop->header);
        scan.first_counted = header->first_value;
        for (uint32_t i = bit_set_next(scan.live, scan.first_counted); i != BIT_SET_END;
             i = bit_set_next(scan.live, i + 1))
            *pressure_for(&scan, machine->values.items[i]) += is_counted(&scan, machine->values.items[i]);
    }
    for (uint32_t i = selected->instructions.count; i-- > 0;) {
        const Instruction *instruction = &selected->instructions.items[i];
        scan_result_and_states(&scan, instruction);
        scan_uses(&scan, instruction);
        if (header)
            note_demands(header, &scan, instruction);
        if (instruction->clobbers & register_bit(R8))
            note_call(machine, block, instruction);
    }
    VECTOR_FOR_EACH (phi, &block->phis)
        kill(&scan, *phi);
}

void machine_find_liveness(Machine *machine)
{
    const BlockVector *blocks = &machine->graph->blocks;
    for (uint32_t i = 0; i < blocks->count; i++)
        machine->blocks[i].live_in = bit_set_create(machine->arena, machine->values.count + 1);
    for (uint32_t i = blocks->count; i-- > 0;)
        scan_block(machine, blocks->items[i]);
    VECTOR_FOR_EACH (loop, &machine->graph->loops) {
        for (uint32_t i = (*loop)->header->id + 1; i <= (*loop)->last->id; i++)
            bit_set_add_all(machine->blocks[i].live_in, machine_block(machine, (*loop)->header)->live_in);
    }
}

static void list_references(const Scan *scan, Instruction *instruction)
{
    Machine *machine = scan->machine;
    for (uint32_t i = bit_set_next(scan->live, 0); i != BIT_SET_END; i = bit_set_next(scan->live, i + 1)) {
        Value *value = machine->values.items[i];
        if (value->node->type == TYPE_REFERENCE || value->node->type == TYPE_ADDRESS)
            VECTOR_PUSH(machine->arena, &instruction->live_references, value);
    }
}

void machine_find_deaths(Machine *machine, const Block *block, BitSet live)
{
    MachineBlock *selected = machine_block(machine, block);
    Scan scan = scan_from_end(machine, block, live);
    for (uint32_t i = bit_set_next(live, 0); i != BIT_SET_END; i = bit_set_next(live, i + 1))
        machine->values.items[i]->last_position = selected->last_position;
    for (uint32_t i = selected->instructions.count; i-- > 0;) {
        Instruction *instruction = &selected->instructions.items[i];
        scan.dying = &instruction->dying;
        scan_result_and_states(&scan, instruction);
        if (node_is_safepoint(instruction->node))
            list_references(&scan, instruction);
        instruction->outliving_count = instruction->dying.count;
        scan_uses(&scan, instruction);
    }
}
