#include "jit/eviction.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/warning.h"
#include "code/code_cache.h"
#include "jit/policy.h"
#include "jit/retirement.h"
#include "object/upcalls.h"

constexpr uint8_t MOST_EVICTIONS = 16;

/* One eviction frees at least this part of the cache. */
constexpr size_t EVICTED_PART = 4;

static void count_eviction(MethodTiering *tiering)
{
    tiering->evictions += tiering->evictions < MOST_EVICTIONS;
}

static size_t evict(InstalledCode *code)
{
    if (code->state != CODE_IN_USE)
        return 0;
    count_eviction(code->body->tiering);
    code_retire(code, "cold");
    policy_note_lost_code(code);
    return code->size;
}

/* Only levels 2 and 3 count, so other code is never known to be idle. */
static size_t evict_idle_code(void)
{
    size_t freed = 0;
    VECTOR_FOR_EACH (entry, &all_code) {
        InstalledCode *code = *entry;
        int32_t countdowns = code->body->calls_until_hot + code->body->loops_until_hot;
        if (code->countdowns_seen == countdowns &&
            (code->level == COUNTING_LEVEL || code->level == PROFILING_LEVEL))
            freed += evict(code);
        code->countdowns_seen = countdowns;
    }
    return freed;
}

static void evict_in_pause(size_t wanted)
{
    CodeCacheUsage before = code_cache_usage();
    size_t freed = evict_idle_code();
    for (uint32_t i = 0; i < all_code.count && freed < wanted; i++)
        freed += evict(all_code.items[i]);
    code_sweep_in_pause();
    LOG(JIT_COMPILATION, INFO, "Code evicted: %zuK->%zuK(%zuK)", before.used / KILOBYTE,
        code_cache_usage().used / KILOBYTE, before.size / KILOBYTE);
}

bool eviction_make_room(Thread *thread, MethodTiering *wanting)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!flags.UseCodeCacheFlushing) {
        if (!atomic_flag_test_and_set(&has_warned))
            warn_user("CodeCache is full. Raise -XX:ReservedCodeCacheSize.");
        return false;
    }
    pause_begin(thread);
    evict_in_pause(code_cache_usage().size / EVICTED_PART);
    pause_end(thread);
    count_eviction(wanting);
    return wanting->evictions < MOST_EVICTIONS;
}

void jit_shed_code(Thread *thread)
{
    pause_begin(thread);
    evict_in_pause(0);
    code_cache_discard_free_pages();
    pause_end(thread);
}
