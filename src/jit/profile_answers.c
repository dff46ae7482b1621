/* profile_answers.c: the oracle's hints, read from profiles that running code is still updating. */
#include "jit/live_oracle.h"
#include "jit/tiering.h"

static const MethodTiering *tiering_if_any(const LiveOracle *live, uint32_t method)
{
    static const MethodTiering none;
    const MethodBody *body = live_method(live, method)->body;
    return body && body->tiering ? body->tiering : &none;
}

static const uint32_t *cell_offsets(LiveOracle *live, uint32_t method)
{
    while (live->cell_offsets.count <= method)
        VECTOR_PUSH(live->oracle.arena, &live->cell_offsets, nullptr);
    if (!live->cell_offsets.items[method])
        live->cell_offsets.items[method] =
            tiering_cell_offsets(live->oracle.arena, live_method(live, method)->body);
    return live->cell_offsets.items[method];
}

/* Of the instruction that the arguments name. Null if it has none. */
static const void *find_cell(LiveOracle *live, const uint32_t *arguments)
{
    const ProfileHead *profile = tiering_if_any(live, arguments[0])->profile;
    uint32_t offset = profile ? cell_offsets(live, arguments[0])[arguments[1]] : 0;
    return offset ? (const uint8_t *)profile + offset : nullptr;
}

void answer_method_profile(LiveOracle *live, const uint32_t *arguments, MethodProfile *answer)
{
    const MethodTiering *tiering = tiering_if_any(live, arguments[0]);
    const InstalledCode *optimized = tiering->optimized;
    const ProfileHead *profile = tiering->profile;
    answer->optimized_size = optimized ? optimized->size : 0;
    answer->recompilations = tiering->recompilations;
    if (!profile)
        return;
    answer->invocations = profile->invocations;
    answer->backedges = profile->backedges;
    answer->is_profiled = answer->invocations || answer->backedges;
}

void answer_branch_profile(LiveOracle *live, const uint32_t *arguments, BranchProfile *answer)
{
    const BranchCell *cell = find_cell(live, arguments);
    if (cell)
        *answer = (BranchProfile){ cell->taken, cell->not_taken };
}

void answer_switch_profile(LiveOracle *live, const uint32_t *arguments, Numbers *answer)
{
    const uint32_t *cell = find_cell(live, arguments);
    answer->count =
        bytecode_switch(live_method(live, arguments[0])->body->code.bytes, arguments[1]).count + 1;
    size_t size = answer->count * sizeof(uint32_t);
    answer->values =
        cell ? arena_copy(live->oracle.arena, cell, size) : arena_allocate(live->oracle.arena, size);
}

void answer_type_profile(LiveOracle *live, const uint32_t *arguments, TypeProfile *answer)
{
    const TypeCell *shared = find_cell(live, arguments);
    if (!shared)
        return;
    TypeCell cell = *shared;
    answer->null_seen = cell.null_seen;
    answer->other_count = cell.other_count;
    if (!cell.first.bits)
        return;
    uint32_t rest = cell.second_count + cell.other_count;
    uint32_t first_count = cell.total > rest ? cell.total - rest : 1;
    bool is_swapped = cell.second.bits && cell.second_count > first_count;
    answer->classes[is_swapped] = live_class_id(live, class_widen(cell.first));
    answer->counts[is_swapped] = first_count;
    if (cell.second.bits && cell.second.bits != cell.first.bits) {
        answer->classes[!is_swapped] = live_class_id(live, class_widen(cell.second));
        answer->counts[!is_swapped] = cell.second_count;
    } else if (is_swapped) {
        *answer = (TypeProfile){ { answer->classes[1] }, { cell.total }, cell.other_count, cell.null_seen };
    }
}

void answer_traps(LiveOracle *live, const uint32_t *arguments, Numbers *answer)
{
    VECTOR(uint32_t) keys = {};
    for (const Trap *trap = tiering_if_any(live, arguments[0])->traps; trap; trap = trap->next)
        VECTOR_PUSH(live->oracle.arena, &keys, trap->key);
    *answer = (Numbers){ keys.items, keys.count };
}
