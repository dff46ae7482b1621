/* hoister.h: what the two halves of the pass `hoist` share. Its builder stands at the preheader's end. */
#pragma once

#include "compiler/passes/loops/loops.h"

typedef struct {
    Graph *graph;
    Builder builder;
    Loop *loop;
    Block *preheader;
    uint32_t tested;         /* the mark of the references that some test left in the loop is about */
    BlockVector array_tests; /* where such a test may show the class of an array that is invariant */
    bool may_unswitch;
    const Node *invariant_branch; /* which the loop is about to be unswitched on */
    CountedLoop counted;
    Linear last_iteration; /* that passes the test; negative if none does */
    bool is_counter_sound;
} Hoister;

bool may_predicate(const Hoister *hoister, TrapReason reason);

/* Returns whether the test now holds on entry to the loop. */
bool predicate(Hoister *hoister, Test test, TrapReason reason);
bool runs_every_iteration(const Hoister *hoister, const Block *block);
bool is_worth_leaving(const Hoister *hoister, const Block *block);
void remove_counter_checks(Hoister *hoister);
