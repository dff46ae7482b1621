#include "compiler/compilation.h"

bool compilation_run(Compilation *compilation)
{
    if (setjmp(compilation->escape))
        return false;
    if (compilation->request.level == OPTIMIZED_LEVEL)
        optimizer_compile(compilation);
    else
        baseline_compile(compilation);
    return true;
}

void compilation_abandon(Compilation *compilation, const char *reason)
{
    compilation->failure = reason;
    longjmp(compilation->escape, 1);
}

__attribute__((weak)) void baseline_compile(Compilation *compilation)
{
    compilation_abandon(compilation, "this build has no baseline compiler");
}
