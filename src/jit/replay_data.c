#include "jit/replay_data.h"

#include "base/atomic_file.h"
#include "base/flags.h"
#include "base/warning.h"
#include "compiler/replay/replay.h"
#include "jit/control/control.h"
#include "jit/control/method_pattern.h"

#include <errno.h>
#include <unistd.h>

/* A compiler that crashes on one method may do so on thousands. */
constexpr uint32_t REPORTED_CRASH_LIMIT = 10;

static _Atomic uint32_t crash_count;

static const char *path_in_directory(Arena *arena, const char *name)
{
    return flags.ReplayDataDirectory ? arena_format(arena, "%s/%s", flags.ReplayDataDirectory, name) : name;
}

const char *replay_data_error_path(Arena *arena)
{
    return flags.ReplayDataFile ? system_expand_path(arena, flags.ReplayDataFile)
                                : path_in_directory(arena, arena_format(arena, "replay_pid%d.log", getpid()));
}

const char *replay_data_numbered_path(Arena *arena, uint32_t id)
{
    return path_in_directory(arena, arena_format(arena, "replay_pid%d_compid%u.log", getpid(), id));
}

/* The compilers need few names, but whoever reads the file or its disassembly does. */
static void add_names(LiveOracle *live)
{
    for (uint32_t id = 1; id < live->methods.addresses.count; id++)
        oracle_method(&live->oracle, (MethodId){ id });
    for (uint32_t id = 1, count = live->classes.addresses.count; id < count; id++)
        oracle_class(&live->oracle, (ClassId){ id });
}

/* Gives 0 or an errno. */
int replay_data_save(const CompileTask *task, const char *path)
{
    SCRATCH_ARENA(arena);
    AtomicFile file = atomic_file_begin(&arena, path);
    if (!file.stream)
        return errno;
    replay_write(file.stream, &arena, task->compilation, task->id);
    return atomic_file_commit(file);
}

static void keep(const CompileTask *task)
{
    SCRATCH_ARENA(arena);
    const char *text = replay_text(&arena, task->compilation, task->id);
    size_t size = strlen(text);
    KeptReplay *kept = memory_allocate(MEMORY_COMPILER, sizeof *kept + size);
    kept->size = size;
    memcpy(kept->text, text, size);
    task->code->replay = kept;
}

void replay_data_release(InstalledCode *code)
{
    if (code->replay)
        memory_release(MEMORY_COMPILER, code->replay, sizeof *code->replay + code->replay->size);
}

static const char *save_crash(Arena *arena, const CompileTask *task, bool is_first)
{
    if (!flags.DumpReplayDataOnError)
        return "";
    const char *path = is_first ? replay_data_error_path(arena) : replay_data_numbered_path(arena, task->id);
    int error = replay_data_save(task, path);
    if (error)
        return arena_format(arena, " Its replay file could not be saved as %s: %s.", path, strerror(error));
    return arena_format(arena, " To reproduce it: reprise replay %s", system_shell_word(arena, path));
}

static void warn_of_crash(const CompileTask *task)
{
    uint32_t number = ++crash_count;
    if (number > REPORTED_CRASH_LIMIT)
        return;
    SCRATCH_ARENA(arena);
    const char *advice = save_crash(&arena, task, number == 1);
    warn_user("compilation %u, of %s at level %u, crashed (%s). The method stays at a lower "
              "level.%s%s",
              task->id, pattern_for(&arena, task->body->method), task->level, task->compilation->failure,
              number == REPORTED_CRASH_LIMIT ? " No more such crashes will be reported." : "", advice);
}

void replay_data_note(const CompileTask *task, LiveOracle *live)
{
    if (task->compilation->outcome == COMPILATION_CRASHED) {
        warn_of_crash(task);
        return;
    }
    if (flags.KeepReplayData && task->code)
        keep(task);
    if (!control_is_on(task->body->method, task->level, OPTION_DUMP_REPLAY, false))
        return;
    SCRATCH_ARENA(arena);
    add_names(live);
    const char *path = replay_data_numbered_path(&arena, task->id);
    int error = replay_data_save(task, path);
    if (error)
        warn_user("cannot write the replay file %s: %s", path, strerror(error));
}
