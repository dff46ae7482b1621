/* layout.c: the order of blocks in the code: likely paths fall through, and cold ones go to the end. */
#include "compiler/backend/machine.h"

constexpr float COLD_PROBABILITY = 0.04F;

/* A merge follows a predecessor that brings it this share of its runs, even if others are still to come. */
constexpr float DOMINANT_SHARE = 0.7F;
constexpr float ALIGNED_TRIPS = 6;

typedef struct {
    Machine *machine;
    bool *is_cold;
    bool *is_placed;
} Planner;

static bool does_nothing(const Machine *machine, const Block *block)
{
    const MachineBlock *selected = machine_block(machine, block);
    return block->predecessors.count > 0 && block_terminator(block)->op == IR_JUMP &&
           block->phis.count == 0 && selected->steps.count == 1 && selected->moves.count == 0 &&
           !block_is_loop_header(block);
}

static void find_destinations(Machine *machine)
{
    const BlockVector *blocks = &machine->graph->blocks;
    for (uint32_t i = blocks->count; i-- > 0;) {
        Block *block = blocks->items[i];
        Block *target = does_nothing(machine, block) ? block->successors.items[0] : block;
        machine->blocks[i].destination =
            target->id > i ? machine_block(machine, target)->destination : target;
    }
}

/* Leaving a loop is rare for each iteration, but not for each time the loop is entered. */
static bool is_cold(const Planner *planner, const Block *block)
{
    bool has_warm_predecessor = block->predecessors.count == 0;
    VECTOR_FOR_EACH (predecessor, &block->predecessors)
        has_warm_predecessor |= (*predecessor)->id < block->id && !planner->is_cold[(*predecessor)->id];
    if (!has_warm_predecessor || block->predecessors.count != 1)
        return !has_warm_predecessor;
    const Block *predecessor = block->predecessors.items[0];
    if (predecessor->loop && !loop_contains(predecessor->loop, block))
        predecessor = loop_preheader(predecessor->loop);
    float share = predecessor->successors.count > 2 ? COLD_PROBABILITY / 16 : COLD_PROBABILITY;
    return block->frequency < predecessor->frequency * share;
}

static bool may_follow(const Planner *planner, const Block *block, const Block *edge, const Block *next)
{
    if (planner->is_placed[next->id] || planner->is_cold[next->id] != planner->is_cold[block->id])
        return false;
    if (block->loop && !loop_contains(block->loop, next))
        return block == block->loop->last || planner->is_placed[loop_latch(block->loop)->id];
    if (block_is_loop_header(next) || edge->frequency >= next->frequency * DOMINANT_SHARE)
        return true;
    for (uint32_t i = block->id + 1; i < next->id; i++) {
        if (!planner->is_placed[i] && !planner->is_cold[i])
            return false;
    }
    return true;
}

static Block *best_follower(const Planner *planner, const Block *block)
{
    Block *best = nullptr;
    float best_frequency = -1;
    VECTOR_FOR_EACH (successor, &block->successors) {
        const Block *edge = block->successors.count == 1 ? block : *successor;
        Block *next = machine_block(planner->machine, *successor)->destination;
        if (edge->frequency > best_frequency && may_follow(planner, block, edge, next)) {
            best = next;
            best_frequency = edge->frequency;
        }
    }
    return best;
}

static void place_traces(Planner *planner, bool cold)
{
    Machine *machine = planner->machine;
    VECTOR_FOR_EACH (start, &machine->graph->blocks) {
        if (planner->is_placed[(*start)->id] || planner->is_cold[(*start)->id] != cold)
            continue;
        for (Block *block = *start; block; block = best_follower(planner, block)) {
            planner->is_placed[block->id] = true;
            VECTOR_PUSH(machine->arena, &machine->layout, block);
        }
    }
}

static bool leads_to(const Machine *machine, const Block *block, const Block *target)
{
    VECTOR_FOR_EACH (successor, &block->successors) {
        if (machine_block(machine, *successor)->destination == target)
            return true;
    }
    return false;
}

/* Moves a test at the top of a loop to its bottom, so that an iteration takes one branch and no jump. */
static void rotate_loop(Machine *machine, uint32_t top)
{
    Block **blocks = machine->layout.items;
    Block *header = blocks[top];
    uint32_t bottom = top;
    while (bottom + 1 < machine->layout.count && loop_contains(header->loop, blocks[bottom + 1]) &&
           !leads_to(machine, blocks[bottom], header))
        bottom++;
    if (bottom > top && block_terminator(header)->op == IR_BRANCH &&
        block_terminator(blocks[bottom])->op == IR_JUMP && leads_to(machine, blocks[bottom], header) &&
        leads_to(machine, header, blocks[top + 1])) {
        memmove((void *)&blocks[top], (void *)&blocks[top + 1], (bottom - top) * sizeof(Block *));
        blocks[bottom] = header;
    }
    if (header->loop->is_innermost &&
        header->frequency > loop_preheader(header->loop)->frequency * ALIGNED_TRIPS && header->frequency > 1)
        machine_block(machine, blocks[top])->is_aligned = true;
}

void machine_lay_out(Machine *machine)
{
    uint32_t count = machine->graph->blocks.count;
    Planner planner = { machine, ARENA_ARRAY(machine->arena, bool, count),
                        ARENA_ARRAY(machine->arena, bool, count) };
    find_destinations(machine);
    VECTOR_FOR_EACH (block, &machine->graph->blocks) {
        planner.is_cold[(*block)->id] = is_cold(&planner, *block);
        planner.is_placed[(*block)->id] = machine_block(machine, *block)->destination != *block;
    }
    place_traces(&planner, false);
    for (uint32_t i = machine->layout.count; i-- > 0;) {
        if (block_is_loop_header(machine->layout.items[i]))
            rotate_loop(machine, i);
    }
    place_traces(&planner, true);
}
