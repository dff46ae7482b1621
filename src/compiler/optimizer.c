/* optimizer.c: level 4. Runs the table of passes, and then the back end. */
#include "compiler/backend/backend.h"
#include "compiler/passes/passes.h"
#include "compiler/translate/translator.h"

static const struct {
    const char *name;
    void (*run)(Graph *graph);
    bool is_optional;
} passes[] = {
#define PASS(name, function, is_optional) { name, function, is_optional },
#include "compiler/passes/passes.def"
#undef PASS
};

static_assert(COUNT_OF(passes) <= 32);

const char *const optimizer_pass_names[] = {
#define PASS(name, ...) name,
#include "compiler/passes/passes.def"
#undef PASS
    nullptr
};

uint32_t optimizer_optional_passes(const char *name)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < COUNT_OF(passes); i++)
        bits |= (uint32_t)(passes[i].is_optional && strcmp(passes[i].name, name) == 0) << i;
    return bits;
}

bool optimizer_run_pass(Graph *graph, const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(passes); i++) {
        if (strcmp(passes[i].name, name) == 0) {
            passes[i].run(graph);
            return true;
        }
    }
    return false;
}

static void check_and_trace(Graph *graph, const char *pass)
{
    Compilation *compilation = graph->compilation;
    if (compilation->pass_ended)
        compilation->pass_ended(compilation);
    const char *wanted = compilation->traced_pass;
    if (compilation->trace && (!wanted || strcmp(wanted, "all") == 0 || strcmp(wanted, pass) == 0)) {
        fprintf(compilation->trace, "; after %s\n", pass);
        graph_print(graph, compilation->trace);
        fflush(compilation->trace);
    }
    const char *complaint = compilation->request.verify ? graph_verify(graph) : nullptr;
    if (complaint)
        FATAL("the IR of %s is broken after the pass '%s': %s",
              oracle_method(graph->oracle, compilation->request.method)->name, pass, complaint);
}

void optimizer_compile(Compilation *compilation)
{
    Graph *graph = graph_create(compilation);
    for (uint32_t i = 0; i < COUNT_OF(passes); i++) {
        if (passes[i].is_optional && (compilation->request.disabled_passes >> i & 1))
            continue;
        compilation->pass = passes[i].name;
        passes[i].run(graph);
        check_and_trace(graph, passes[i].name);
    }
    compilation->pass = "generate";
    backend_generate(graph);
}
