/*
 * references.h: soft, weak, final and phantom references. A trace sets aside those whose referents it has
 * not reached, and settles them, strongest first, once it has nothing else to do.
 */
#pragma once

#include "heap/object_slots.h"

typedef struct {
    ObjectVector by_strength[STRENGTH_PHANTOM + 1];
} DiscoveredReferences;

/* What a trace can say and do about the object in a slot. */
typedef struct {
    bool (*is_alive)(Reference *slot); /* also updates the slot, if the object has moved */
    SlotAction keep_alive;
    void (*finish)(void); /* traces from whatever keep_alive has been given */
} Tracer;

typedef enum : uint8_t {
    SOFT_KEEP_ALL,
    SOFT_KEEP_RECENT,
    SOFT_CLEAR_ALL,
} SoftPolicy;

/* The dead ones, chained through `discovered`, that the Reference Handler thread has yet to take. */
extern Reference pending_references;

/* At the start of every pause. `free_bytes` decides how long an unused soft referent is kept. */
void references_prepare(size_t free_bytes);

Reference *referent_slot(const Object *reference);

/* False if the referent is to be traced like any field. */
bool references_discover(DiscoveredReferences *discovered, Object *reference, SoftPolicy policy);

/* Empties the lists. */
void references_process(DiscoveredReferences *discovered, const Tracer *tracer);
void references_merge(DiscoveredReferences *discovered, DiscoveredReferences *emptied);
void references_forget(DiscoveredReferences *discovered);
