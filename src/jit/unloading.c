/* unloading.c: what the JIT must forget when a marking has found objects and classes dead. */
#include "jit/assumptions.h"
#include "jit/policy.h"
#include "jit/retirement.h"
#include "jit/tiering.h"
#include "object/upcalls.h"

static bool is_dead(const Class *class)
{
    return class && class_group_is_dead(class->group);
}

static bool holds_dead_object(const InstalledCode *code, bool (*is_alive)(Reference *slot))
{
    VECTOR_FOR_EACH (object, &code->objects) {
        if (!is_alive(object))
            return true;
    }
    return false;
}

/* Marked code has a frame somewhere, and so keeps its objects alive. */
void jit_forget_dead_code(bool (*is_alive)(Reference *slot))
{
    bool has_found = false;
    VECTOR_FOR_EACH (entry, &all_code) {
        InstalledCode *code = *entry;
        if (code->is_marked)
            continue;
        code->has_been_parked = false;
        if (!holds_dead_object(code, is_alive))
            continue;
        has_found = true;
        if (code->state == CODE_IN_USE) {
            code_retire(code, "unloading");
            policy_note_lost_code(code);
        }
    }
    if (has_found)
        code_sweep_in_pause();
}

/* A cell that has seen a dead class keeps its counts, as those of other classes. */
static void clean_cell(TypeCell *cell)
{
    if (is_dead(class_widen(cell->second))) {
        cell->other_count += cell->second_count;
        cell->second_count = 0;
        cell->second = (NarrowClass){};
    }
    if (is_dead(class_widen(cell->first))) {
        cell->other_count = cell->total > cell->second_count ? cell->total - cell->second_count : 0;
        cell->first = cell->second;
        cell->second_count = 0;
        cell->second = (NarrowClass){};
    }
}

static void clean_profile(const MethodBody *body)
{
    const uint8_t *code = body->code.bytes;
    uint8_t *cell = (uint8_t *)(body->tiering->profile + 1);
    for (uint32_t bci = 0; bci < body->code.length; bci += bytecode_length(code, bci)) {
        if (profile_has_type_cell(code[bci]))
            clean_cell((TypeCell *)cell);
        cell += profile_cell_size(code, bci);
    }
}

static void clean_hierarchy(Class *class)
{
    for (Class **link = &class->first_subclass; *link;) {
        if (is_dead(*link))
            *link = (*link)->next_sibling;
        else
            link = &(*link)->next_sibling;
    }
    if (is_dead(class->sole_implementor)) {
        class->sole_implementor = nullptr;
        class->implementor_count -= class->implementor_count == 1;
    }
}

void jit_forget_dead_classes(void)
{
    for (Class *class = newest_class; class; class = class->next_loaded) {
        if (is_dead(class))
            assumptions_release(class);
        else
            clean_hierarchy(class);
    }
    BodyVector bodies = profiled_bodies;
    profiled_bodies.count = 0;
    VECTOR_FOR_EACH (body, &bodies) {
        if (class_group_is_dead((*body)->group))
            continue;
        clean_profile(*body);
        profiled_bodies.items[profiled_bodies.count++] = *body;
    }
}
