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
