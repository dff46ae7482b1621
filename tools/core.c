/* core.c: `reprise core`. */
#include "base/atomic_file.h"
#include "commands.h"
#include "compiler/replay/replay.h"
#include "core_memory.h"
#include "observe/crash/java_frames.h"
#include "observe/crash/post_mortem.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr uint32_t LIST_LIMIT = 1000000;
constexpr size_t LIBRARY_SIZE_LIMIT = 256 * MEGABYTE;
constexpr size_t REPLAY_SIZE_LIMIT = 256 * MEGABYTE;

static const char help[] = "usage: reprise core [--output FOLDER] CORE\n\n"
                           "Reads the core file of a Reprise process of this same version. Prints each Java "
                           "thread's stack, and writes\n"
                           "a replay file for each compilation in flight; also for all installed code, if "
                           "-XX:+KeepReplayData was on.\n\n"
                           "  --output FOLDER    where the replay files go (the current folder)\n\n"
                           "Exits with 1 if the file cannot be read.\n";

typedef struct {
    Arena arena;
    Core core;
    const char *folder;
    const PostMortem *roots;
    uintptr_t page;  /* that is being searched for them */
    CodeVector code; /* by address */
    const Thread *thread;
    const CompileTask *task;
    const InstalledCode *kept;
    uint32_t kept_count;
    bool has_failed;
} Inspection;

static Inspection inspection = { .arena.account = MEMORY_OTHER, .folder = "." };

/* ---- What the stack walker needs of a VM ---- */

/* The build makes the walker's stub_return_to_interpreter mean what this points at. */
const uint8_t (*inspected_return_stub)[];

InstalledCode *code_find(CodeAddress pc)
{
    InstalledCode **code = inspection.code.items;
    uint32_t count = inspection.code.count;
    for (; count > 1; count -= count / 2)
        code += code[count / 2]->start <= pc ? count / 2 : 0;
    return count && pc >= (*code)->start && pc < (*code)->start + (*code)->size ? *code : nullptr;
}

static int compare_addresses(const void *left, const void *right)
{
    CodeAddress first = (*(InstalledCode *const *)left)->start;
    CodeAddress second = (*(InstalledCode *const *)right)->start;
    return (first > second) - (first < second);
}

static void index_code(void *)
{
    const CodeVector *all = inspection.roots->all_code;
    CHECK(all->count <= LIST_LIMIT * 10);
    InstalledCode **items = arena_copy(&inspection.arena, all->items, all->count * sizeof *items);
    qsort(items, all->count, sizeof *items, compare_addresses);
    inspection.code = (CodeVector){ items, all->count, all->count };
}

/* ---- The roots ---- */

static void search_page(void *)
{
    for (uintptr_t address = inspection.page; address < inspection.page + PAGE_BYTES;
         address += sizeof(void *)) {
        const PostMortem *roots = (const PostMortem *)address;
        if (strncmp(roots->mark, POST_MORTEM_MARK, sizeof roots->mark) == 0 && roots->self == roots)
            inspection.roots = arena_copy(&inspection.arena, roots, sizeof *roots);
    }
}

static const char *find_roots(void)
{
    static const PostMortem ours = { .version = REPRISE_VERSION, .layout = POST_MORTEM_LAYOUT };
    const Core *core = &inspection.core;
    for (size_t distance = PAGE_BYTES;
         distance <= core->vm_end - core->vm_start && distance < LIBRARY_SIZE_LIMIT && !inspection.roots;
         distance += PAGE_BYTES) {
        inspection.page = core->vm_end - distance;
        core_try(search_page, nullptr);
    }
    const PostMortem *roots = inspection.roots;
    if (!roots)
        return core->is_truncated ? "it is truncated, and the VM's data is missing"
                                  : "the process's VM was not Reprise";
    if (memcmp(roots->version, ours.version, sizeof ours.version) != 0 ||
        memcmp(roots->layout, ours.layout, sizeof ours.layout) != 0)
        return arena_format(&inspection.arena,
                            "it is of another build, Reprise %.32s; use that build's bin/reprise",
                            roots->version);
    inspected_return_stub = (const uint8_t(*)[])roots->return_to_interpreter;
    return nullptr;
}

static void attempt(void (*action)(void *), const char *subject)
{
    if (core_try(action, nullptr))
        return;
    printf("\n(the rest of %s cannot be read)\n", subject);
    inspection.has_failed = true;
}

/* ---- Threads ---- */

static void print_thread(void *)
{
    const Thread *thread = inspection.thread;
    bool has_crashed = thread == inspection.roots->crashed_thread;
    putchar('\n');
    thread_print_name(thread, stdout);
    printf("%s%s\n", thread->is_daemon ? " daemon" : "", has_crashed ? " (crashed)" : "");
    JavaFrames frames = java_frames_saved(thread);
    bool is_found = has_crashed && java_frames_recover(&frames, thread, inspection.roots->crash_registers);
    VECTOR_FOR_EACH (candidate, &inspection.core.threads)
        is_found = is_found || java_frames_recover(&frames, thread, candidate->registers);
    while (java_frames_print_run(&frames, stdout)) {
    }
}

static void next_thread(void *)
{
    const Thread *thread = inspection.thread;
    inspection.thread = nullptr;
    inspection.thread = thread ? thread->next : *inspection.roots->first_thread;
}

static void print_threads(void)
{
    attempt(next_thread, "the list of threads");
    for (uint32_t i = 0; inspection.thread && i <= inspection.core.threads.count; i++) {
        attempt(print_thread, "this stack");
        attempt(next_thread, "the list of threads");
    }
}

/* ---- Replay files ---- */

static const char *save_replay(Arena *arena, uint32_t id, const char *text, size_t size)
{
    const char *path = arena_format(arena, "%s/replay_pid%d_compid%u.log", inspection.folder,
                                    inspection.core.process_id, id);
    AtomicFile file = atomic_file_begin(arena, path);
    if (file.stream)
        fwrite(text, 1, size, file.stream);
    int error = file.stream ? atomic_file_commit(file) : errno;
    if (!error)
        return path;
    fprintf(stderr, "reprise core: cannot write %s: %s\n", path, strerror(error));
    exit(1);
}

static void save_task(void *)
{
    const CompileTask *task = inspection.task;
    const Method *method = task->body->method;
    const char *text = replay_text(&inspection.arena, task->compilation, task->id);
    printf("\nCompilation %u was in flight: %s.%s at level %u\nIts replay file is %s\n", task->id,
           method->holder->name->text, method->name->text, task->level,
           save_replay(&inspection.arena, task->id, text, strlen(text)));
}

static void next_task(void *)
{
    const CompileTask *task = inspection.task;
    inspection.task = nullptr;
    inspection.task = task ? task->next : *inspection.roots->tasks_in_flight;
}

/* It is copied first, because the kernel does not fault memory in for a write. */
static void save_kept(void *)
{
    const KeptReplay *kept = inspection.kept->replay;
    if (!kept)
        return;
    CHECK(kept->size < REPLAY_SIZE_LIMIT);
    SCRATCH_ARENA(arena);
    save_replay(&arena, inspection.kept->compile_id, arena_copy(&arena, kept->text, kept->size), kept->size);
    inspection.kept_count++;
}

static void save_replays(void)
{
    attempt(next_task, "the list of compilations");
    if (!inspection.task)
        puts("\nNo compilation was in flight.");
    for (uint32_t i = 0; inspection.task && i < inspection.core.threads.count; i++) {
        attempt(save_task, "this compilation");
        attempt(next_task, "the list of compilations");
    }
    VECTOR_FOR_EACH (code, &inspection.code) {
        inspection.kept = *code;
        attempt(save_kept, "this code's replay data");
    }
    if (inspection.kept_count)
        printf("Wrote %u replay files of installed code to %s\n", inspection.kept_count, inspection.folder);
    else
        puts("Installed code has no replay data: -XX:+KeepReplayData keeps it.");
}

/* ---- The command ---- */

/* The limit on the stack moves the libraries even where addresses are not random. It also counts
 * the tries. */
static void start_again_elsewhere(char **arguments)
{
    constexpr rlim_t STEP = 256 * GIGABYTE;
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = limit.rlim_cur == RLIM_INFINITY ? STEP : limit.rlim_cur + STEP;
    if (limit.rlim_cur < 3 * STEP && setrlimit(RLIMIT_STACK, &limit) == 0)
        execv("/proc/self/exe", arguments - 1);
}

int core_command(int count, char **arguments)
{
    static const struct option options[] = { { "output", required_argument, nullptr, 'o' },
                                             { "help", no_argument, nullptr, 'h' },
                                             {} };
    while (next_option(count, arguments, "ho:", options, help) != -1)
        inspection.folder = optarg;
    if (optind != count - 1)
        exit_for_usage("name one core file");
    const char *path = arguments[optind];
    const char *complaint = core_open(&inspection.arena, path, &inspection.core);
    if (inspection.core.has_collided)
        start_again_elsewhere(arguments);
    complaint = complaint ? complaint : find_roots();
    if (complaint) {
        fprintf(stderr, "reprise core: cannot read %s: %s\n", path, complaint);
        return 1;
    }
    printf("Reprise " REPRISE_VERSION ", process %d%s\n", inspection.core.process_id,
           inspection.core.is_truncated ? "; the core file is truncated" : "");
    attempt(index_code, "the list of code");
    print_threads();
    save_replays();
    return inspection.has_failed;
}
