#include "jit/tiering.h"

#include "base/flags.h"
#include "code/stubs.h"
#include "object/upcalls.h"

BodyVector profiled_bodies;

static MetadataArena *metadata_of(const MethodBody *body)
{
    return &body->group->metadata;
}

MethodTiering *tiering_of(MethodBody *body)
{
    MethodTiering *known = body->tiering;
    if (known)
        return known;
    MethodTiering *fresh = METADATA_NEW(metadata_of(body), MethodTiering);
    return atomic_compare_exchange_strong(&body->tiering, &known, fresh) ? fresh : known;
}

static size_t profile_size(const Bytecode *code)
{
    size_t size = sizeof(ProfileHead);
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        size += profile_cell_size(code->bytes, bci);
    return size;
}

const uint32_t *tiering_cell_offsets(Arena *arena, const MethodBody *body)
{
    const Bytecode *code = &body->code;
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, code->length);
    uint32_t offset = sizeof(ProfileHead);
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci)) {
        uint32_t size = profile_cell_size(code->bytes, bci);
        offsets[bci] = size ? offset : 0;
        offset += size;
    }
    return offsets;
}

ProfileHead *tiering_profile(MethodBody *body)
{
    MethodTiering *tiering = tiering_of(body);
    if (!tiering->profile) {
        tiering->profile = metadata_allocate(metadata_of(body), profile_size(&body->code));
        VECTOR_APPEND(MEMORY_PROFILES, &profiled_bodies, body);
    }
    return tiering->profile;
}

void tiering_forget_history(MethodBody *body)
{
    MethodTiering *tiering = tiering_of(body);
    if (tiering->profile)
        memset(tiering->profile, 0, profile_size(&body->code));
    tiering->traps = nullptr;
    tiering->recompilations = 0;
    tiering->baseline_recompilations = 0;
    tiering->forbidden_levels = 0;
    tiering->loopless_levels = 0;
}

void tiering_update_entry(MethodBody *body)
{
    const MethodTiering *tiering = body->tiering;
    const InstalledCode *best = tiering->optimized ? tiering->optimized : tiering->baseline;
    const InstalledCode *loops = tiering->loop_versions;
    CodeAddress handler = best && best->is_handler ? best->start : nullptr;
    if (!body->method->is_leaf_routine)
        body->method->head.entry = best && !handler ? best->start : stub_interpret;
    body->enter = body->method->access & ACCESS_SYNCHRONIZED ? nullptr : handler;
    body->resume = !handler && loops && loops->is_handler ? loops->start : handler;
}

void jit_note_trap(MethodBody *body, uint32_t bci, TrapReason reason)
{
    if (!flags.UseCompiler)
        return;
    MethodTiering *tiering = tiering_of(body);
    uint32_t key = bci << 8 | reason;
    for (const Trap *trap = tiering->traps; trap; trap = trap->next) {
        if (trap->key == key)
            return;
    }
    Trap *trap = METADATA_NEW(metadata_of(body), Trap);
    *trap = (Trap){ tiering->traps, key };
    while (!atomic_compare_exchange_weak(&tiering->traps, &trap->next, trap)) {
    }
}
