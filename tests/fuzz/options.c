/* An options file, and so every option, flag, -Xlog and compile command. The VM's side is left out. */
#include "fuzz.h"

#include "base/flags.h"
#include "jdk/settings.h"
#include "jit/control/commands.h"
#include "jvmti/agents.h"
#include "launch/options.h"
#include "link/loader.h"

const char *const *vm_arguments;
uint32_t vm_argument_count;

/* So that the sanitizer sees whether the texts can be read. */
static void take(const char *first, const char *second)
{
    fprintf(fuzz_sink(), "%s%s", first ? first : "", second ? second : "");
}

void property_set(const char *key, const char *value)
{
    take(key, value);
}

const char *property_get(const char *)
{
    return nullptr;
}

void assertions_set(const char *subject, bool)
{
    take(subject, nullptr);
}

void assertions_set_for_system(bool)
{
}

void agents_add(const char *name, bool, const char *options)
{
    take(name, options);
}

void loader_append_boot_path(const char *path_list)
{
    take(path_list, nullptr);
}

void loader_patch_module(const char *module, const char *path_list)
{
    take(module, path_list);
}

void fuzz(Arena *, Bytes input)
{
    JavaVMOption option = { .optionString = "-XX:VMOptionsFile=options" };
    fuzz_serve_file(input);
    vm_argument_count = 0;
    if (!options_apply(&(JavaVMInitArgs){ .nOptions = 1, .options = &option }))
        return;
    flags.PrintUnmatchedCompileCommands = false;
    compile_commands_load();
}
