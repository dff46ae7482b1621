#include "jit/retirement.h"

#include "base/flags.h"
#include "code/code_cache.h"
#include "code/stack_walker.h"
#include "heap/heap.h"
#include "jit/assumptions.h"
#include "jit/policy.h"
#include "jit/replay_data.h"
#include "jit/report.h"
#include "jit/routine_stubs.h"
#include "jit/tiering.h"
#include "object/agent_events.h"
#include "object/upcalls.h"

/* A sweep walks every stack, so it waits for this much garbage, and for an eighth of all code. */
constexpr size_t LEAST_WORTH_SWEEPING = 256 * KILOBYTE;

static CodeVector condemned;
static _Atomic bool has_condemned;
static _Atomic size_t retired_bytes; /* since the last sweep */

static void unlink_from_method(InstalledCode *code)
{
    MethodTiering *tiering = code->body->tiering;
    if (tiering->baseline == code)
        tiering->baseline = nullptr;
    if (tiering->optimized == code)
        tiering->optimized = nullptr;
    if (tiering->loop_versions == code)
        tiering->loop_versions = code->next_loop_version;
    for (InstalledCode *other = tiering->loop_versions; other; other = other->next_loop_version) {
        if (other->next_loop_version == code)
            other->next_loop_version = code->next_loop_version;
    }
    tiering_update_entry(code->body);
}

void code_retire(InstalledCode *code, const char *reason)
{
    if (code->state != CODE_IN_USE)
        return;
    code->state = CODE_RETIRED;
    unlink_from_method(code);
    retired_bytes += code->size + code->record_size;
    report_retirement(code, reason);
}

void code_note_superseded(const InstalledCode *code)
{
    retired_bytes += code->size + code->record_size;
}

void code_condemn(InstalledCode *code, const char *reason)
{
    if (code->state == CODE_INVALID)
        return;
    if (code->state == CODE_IN_USE) {
        code_retire(code, reason);
        policy_note_lost_code(code);
    }
    VECTOR_APPEND(MEMORY_CODE, &condemned, code);
    has_condemned = true;
}

/* In a pause, every frame is at a site. */
void code_invalidate_in_pause(void)
{
    VECTOR_FOR_EACH (entry, &condemned) {
        InstalledCode *code = *entry;
        code->state = CODE_INVALID;
        VECTOR_FOR_EACH (site, &code->sites) {
            uint8_t *place = code->start + site->offset;
            int32_t distance =
                (int32_t)(routine_address(ROUTINE_INVALIDATED) - (place + CALL_INSTRUCTION_BYTES));
            place[0] = 0xe8;
            memcpy(place + 1, &distance, sizeof distance);
        }
    }
    condemned.count = 0;
    has_condemned = false;
}

void code_invalidate_condemned(Thread *thread)
{
    if (!has_condemned)
        return;
    pause_begin(thread);
    code_invalidate_in_pause();
    pause_end(thread);
}

void code_invalidate_all(Thread *thread, const char *reason)
{
    pause_begin(thread);
    VECTOR_FOR_EACH (code, &all_code)
        code_condemn(*code, reason);
    code_invalidate_in_pause();
    pause_end(thread);
}

/* ---- Sweeping ---- */

static bool is_garbage(const InstalledCode *code)
{
    return code->state != CODE_IN_USE && !code->is_on_a_stack && !code->has_been_parked;
}

static void free_code(InstalledCode *code)
{
    if (AGENT_WANTS(COMPILED_METHOD_UNLOAD))
        agents_note_code(code_method(code), code->start, 0);
    assumptions_forget(code);
    replay_data_release(code);
    heap_release_code_keeper(code->keeper);
    code_cache_release(code->start);
    memory_release(MEMORY_CODE, code, code->record_size);
}

void code_sweep_in_pause(void)
{
    code_invalidate_in_pause();
    for (const Thread *thread = first_thread; thread; thread = thread->next) {
        for (StackWalker walker = walker_start(&thread->head.top); walker_next_frame(&walker);) {
            if (walker.kind == FRAME_COMPILED)
                walker.code->is_on_a_stack = true;
        }
    }
    VECTOR_FOR_EACH (code, &all_code) {
        if (!(*code)->is_on_a_stack && !code_is_optimized(*code) && (*code)->body->tiering->optimized)
            code_retire(*code, "not used");
    }
    retired_bytes = 0;
    CodeVector young = code_with_young_objects;
    code_with_young_objects.count = 0;
    VECTOR_FOR_EACH (code, &young) {
        if (!is_garbage(*code))
            code_with_young_objects.items[code_with_young_objects.count++] = *code;
    }
    CodeVector all = all_code;
    all_code.count = 0;
    VECTOR_FOR_EACH (code, &all) {
        if (is_garbage(*code)) {
            free_code(*code);
            continue;
        }
        (*code)->is_on_a_stack = false;
        all_code.items[all_code.count++] = *code;
    }
    code_cache_gather_free_space();
}

void code_sweep_if_worthwhile(Thread *thread)
{
    if (retired_bytes < LEAST_WORTH_SWEEPING || retired_bytes < memory_in_use(MEMORY_CODE) / 8)
        return;
    retired_bytes = 0;
    pause_begin(thread);
    code_sweep_in_pause();
    pause_end(thread);
}
