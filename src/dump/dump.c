#include "dump/dump.h"

#include "base/flags.h"
#include "dump/class_records.h"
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
    int error = draft_write(&draft, flags.AssembleArchive, image_fingerprint(), 0);
    if (error)
        dump_fail("%s: %s", flags.AssembleArchive, strerror(error));
    _Exit(0);
}
