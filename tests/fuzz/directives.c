/* Compiler directives, and files of compile commands. */
#include "fuzz.h"

#include "base/flags.h"
#include "jit/control/commands.h"
#include "jit/control/directives.h"

void fuzz(Arena *, Bytes input)
{
    fuzz_serve_file(input);
    flags.CompilerDirectivesPrint = true;
    directives_add_file("directives", fuzz_sink());
    directives_remove(UINT32_MAX);
    flags.CompileCommandFile = "commands";
    compile_commands_load();
}
