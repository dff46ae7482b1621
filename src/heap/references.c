#include "heap/references.h"

#include "base/flags.h"
#include "heap/heap.h"
#include "heap/store_log.h"
#include "object/known.h"

static KnownField referent_field = KNOWN_FIELD("java/lang/ref/Reference", "referent");
static KnownField next_field = KNOWN_FIELD("java/lang/ref/Reference", "next");
static KnownField discovered_field = KNOWN_FIELD("java/lang/ref/Reference", "discovered");
static KnownClass soft_class = KNOWN_CLASS("java/lang/ref/SoftReference");
static KnownField soft_clock = KNOWN_FIELD("java/lang/ref/SoftReference", "clock");
static KnownField soft_timestamp = KNOWN_FIELD("java/lang/ref/SoftReference", "timestamp");

Reference pending_references;

/* A soft reference that was last used before this, in milliseconds, may be cleared. */
static int64_t soft_horizon;

/* SoftReference.get stamps the reference with the clock, which stands still between pauses. So ages are
 * measured from its previous value, and what has been used since then has none. */
void references_prepare(size_t free_bytes)
{
    const Class *soft = known_class_if_loaded(&soft_class);
    if (!soft)
        return;
    int64_t *clock = &OBJECT_FIELD(int64_t, class_mirror(soft), known_offset(&soft_clock));
    soft_horizon = *clock - (int64_t)(free_bytes / MEGABYTE) * flags.SoftRefLRUPolicyMSPerMB;
    *clock = system_nanoseconds_since_start() / 1000000;
}

Reference *referent_slot(const Object *reference)
{
    return object_slot(reference, known_offset(&referent_field));
}

static bool holds_strongly(const Object *reference, ReferenceStrength strength, SoftPolicy policy)
{
    if (strength == STRENGTH_SOFT && policy == SOFT_KEEP_RECENT)
        return OBJECT_FIELD(int64_t, reference, known_offset(&soft_timestamp)) >= soft_horizon;
    if (strength == STRENGTH_SOFT)
        return policy == SOFT_KEEP_ALL;

    /* A final reference that has been found dead keeps its referent for the finalizer. */
    if (strength == STRENGTH_FINAL)
        return object_load(reference, known_offset(&next_field));
    return strength == STRENGTH_STRONG;
}

bool references_discover(DiscoveredReferences *discovered, Object *reference, SoftPolicy policy)
{
    ReferenceStrength strength = object_class(reference)->strength;
    if (holds_strongly(reference, strength, policy))
        return false;
    VECTOR_APPEND(MEMORY_COLLECTOR, &discovered->by_strength[strength], reference);
    return true;
}

static void make_pending(Object *reference)
{
    Reference *link = object_slot(reference, known_offset(&discovered_field));
    *link = pending_references;
    store_log_remember(link);
    pending_references = reference_encode(reference);
}

static bool has_dead_referent(const Object *reference, const Tracer *tracer)
{
    return referent_slot(reference)->bits && !tracer->is_alive(referent_slot(reference));
}

static void clear_dead(ObjectVector *references, const Tracer *tracer)
{
    VECTOR_FOR_EACH (reference, references) {
        if (has_dead_referent(*reference, tracer)) {
            *referent_slot(*reference) = (Reference){};
            make_pending(*reference);
        }
    }
    references->count = 0;
}

/* All are judged before any is revived. Reviving may discover more references of every strength. */
static bool revive_finalizable(ObjectVector *references, const Tracer *tracer)
{
    ObjectVector dead = {};
    VECTOR_FOR_EACH (reference, references) {
        if (has_dead_referent(*reference, tracer))
            VECTOR_APPEND(MEMORY_COLLECTOR, &dead, *reference);
    }
    references->count = 0;
    VECTOR_FOR_EACH (reference, &dead) {
        *object_slot(*reference, known_offset(&next_field)) = reference_encode(*reference);
        make_pending(*reference);
        tracer->keep_alive(referent_slot(*reference));
    }
    tracer->finish();
    bool has_revived = dead.count;
    VECTOR_RELEASE(MEMORY_COLLECTOR, &dead);
    return has_revived;
}

void references_process(DiscoveredReferences *discovered, const Tracer *tracer)
{
    do {
        clear_dead(&discovered->by_strength[STRENGTH_SOFT], tracer);
        clear_dead(&discovered->by_strength[STRENGTH_WEAK], tracer);
    } while (revive_finalizable(&discovered->by_strength[STRENGTH_FINAL], tracer));
    clear_dead(&discovered->by_strength[STRENGTH_PHANTOM], tracer);
}

void references_merge(DiscoveredReferences *discovered, DiscoveredReferences *emptied)
{
    for (size_t i = 0; i < COUNT_OF(discovered->by_strength); i++) {
        VECTOR_FOR_EACH (reference, &emptied->by_strength[i])
            VECTOR_APPEND(MEMORY_COLLECTOR, &discovered->by_strength[i], *reference);
        emptied->by_strength[i].count = 0;
    }
}

void references_forget(DiscoveredReferences *discovered)
{
    for (size_t i = 0; i < COUNT_OF(discovered->by_strength); i++)
        VECTOR_RELEASE(MEMORY_COLLECTOR, &discovered->by_strength[i]);
}

bool heap_has_pending_references(void)
{
    return pending_references.bits;
}

Object *heap_take_pending_references(void)
{
    return reference_decode((Reference){ atomic_exchange((_Atomic uint32_t *)&pending_references.bits, 0) });
}
