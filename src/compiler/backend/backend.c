#include "compiler/backend/machine.h"

bool backend_supports_processor(const Compilation *compilation)
{
    constexpr uint32_t NEEDED = 1U << CPU_SSE4_1 | 1U << CPU_POPCNT | 1U << CPU_LZCNT | 1U << CPU_BMI1 |
                                1U << CPU_BMI2 | 1U << CPU_AVX | 1U << CPU_FMA;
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
