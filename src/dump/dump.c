#include "dump/dump.h"

#include "base/flags.h"
#include "compiler/compilation.h"
#include "dump/class_records.h"
#include "dump/code_records.h"
#include "dump/snapshot.h"
#include "link/image.h"

#include <stdlib.h>

typedef const char *InputReader(Arena *arena, const char *path, Training *training);

static void read_inputs(Arena *arena, InputReader *read, const char *paths, Training *training)
{
    char *rest = arena_format(arena, "%s", paths ? paths : "");
    for (const char *path; (path = strtok_r(rest, "\n", &rest));) {
        const char *complaint = read(arena, path, training);
        if (complaint)
            dump_fail("%s: %s", path, complaint);
    }
}

static uint32_t features_of_level(const char *level)
{
    constexpr uint32_t SECOND = 1 << CPU_SSE4_1 | 1 << CPU_POPCNT;
    constexpr uint32_t THIRD =
        SECOND | 1 << CPU_LZCNT | 1 << CPU_BMI1 | 1 << CPU_BMI2 | 1 << CPU_AVX | 1 << CPU_AVX2 | 1 << CPU_FMA;
    static const struct {
        const char *name;
        uint32_t features;
    } levels[] = { { "x86-64", 0 }, { "x86-64-v2", SECOND }, { "x86-64-v3", THIRD } };
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        if (strcmp(level, levels[i].name) == 0)
            return levels[i].features;
    }
    dump_fail("AOTCPULevel must be x86-64, x86-64-v2 or x86-64-v3, not \"%s\"", level);
}

void dump_archive_and_exit(Thread *thread)
{
    Draft draft;
    Training training = {};
    draft_start(&draft);
    if ((uintptr_t)image_mapping().bytes != MODULE_IMAGE_ADDRESS)
        dump_fail("the addresses for the JDK's image are taken");
    read_inputs(&draft.arena, training_read, flags.AssembleFromProfile, &training);
    read_inputs(&draft.arena, training_read_class_list, flags.AssembleFromClassList, &training);
    snapshot_build(thread, &draft, &training);
    class_records_add(&draft, &training, flags.AssembleFromClassList ? flags.AssembleClassPath : nullptr);
    uint32_t features = code_records_add(&draft, &training, features_of_level(flags.AOTCPULevel));
    int error = draft_write(&draft, flags.AssembleArchive, image_fingerprint(), features);
    if (error)
        dump_fail("%s: %s", flags.AssembleArchive, strerror(error));
    _Exit(0);
}
