/*
 * sizing.h: how much memory the heap spends to save time. It follows from the live data and the measured
 * cost of collecting, never from the machine's size. It changes only in a pause.
 */
#pragma once

#include "heap/scavenge.h"

/* How many regions may be allocated before the next young collection. */
uint32_t sizing_nursery_regions(void);
uint32_t sizing_survivor_regions(void);

/* In nanoseconds. */
typedef struct {
    int64_t running; /* since the last collection */
    int64_t pause;
    int64_t working; /* the part of the pause for which its thread had a processor */
} ScavengeTimes;

void sizing_note_scavenge(ScavengeResult result, size_t allocated_bytes, ScavengeTimes times);

/* Forgets that the program was busy. */
void sizing_note_idle(void);

/* How many bytes may be promoted between the ends of two markings. */
size_t sizing_old_allowance(void);

/* What the limit leaves beyond the old generation's live data. */
size_t sizing_old_room(void);

/* How many free regions are about to be needed again. */
uint32_t sizing_regions_to_keep(void);
