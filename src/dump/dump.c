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
    uint32_t features = 0;
    if (!cpu_level_features(level, &features))
        dump_fail("AOTCPULevel must be " CPU_LEVEL_NAMES ", not \"%s\"", level);
    return features;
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
    class_records_add(&draft, &training, flags.AssembleClassPath);
    uint32_t features = code_records_add(&draft, &training, features_of_level(flags.AOTCPULevel));
    int error = draft_write(&draft, flags.AssembleArchive, image_fingerprint(), features);
    if (error)
        dump_fail("%s: %s", flags.AssembleArchive, strerror(error));
    _Exit(0);
}
