#include "compiler/backend/machine.h"

bool backend_has_operation(const Compilation *compilation, Operation op)
{
    static const uint32_t needs[IR_OPERATION_COUNT] = {
        [IR_ROUND] = 1U << CPU_SSE4_1,        [IR_MULTIPLY_ADD] = 1U << CPU_FMA,
        [IR_BIT_COUNT] = 1U << CPU_POPCNT,    [IR_LEADING_ZEROS] = 1U << CPU_LZCNT,
        [IR_TRAILING_ZEROS] = 1U << CPU_BMI1,
    };
    return (compilation->request.cpu_features & needs[op]) == needs[op];
}

bool backend_has_vectors(const Compilation *compilation)
{
    constexpr uint32_t NEEDED =
        1U << CPU_AVX2 | 1U << CPU_FMA | 1U << CPU_POPCNT | 1U << CPU_LZCNT | 1U << CPU_BMI1;
    return (compilation->request.cpu_features & NEEDED) == NEEDED;
}

void backend_generate(Graph *graph)
{
    Machine machine = { .graph = graph, .arena = graph->arena };
    machine_select(&machine);
    machine_find_liveness(&machine);
    machine_allocate_registers(&machine);
    machine_resolve_edges(&machine);
    machine_lay_out(&machine);
    machine_emit(&machine);
}
