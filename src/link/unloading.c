/* unloading.c: forgetting the classes of dead groups, and collecting when classes have used much memory. */
#include "base/flags.h"
#include "base/log.h"
#include "heap/footprint.h"
#include "heap/heap.h"
#include "link/building.h"
#include "link/constraints.h"
#include "link/modules.h"
#include "link/versions.h"
#include "object/recorder.h"

/* Unloadable classes may grow by this much, and by half, before the next marking is started for
 * their sake. */
constexpr size_t LEAST_GROWTH = 4 * MEGABYTE;

static _Atomic size_t bytes_at_next_marking = LEAST_GROWTH;

static bool is_metadata_short(void)
{
    return memory_in_use(MEMORY_METADATA) > flags.MaxMetaspaceSize || metadata_is_nearly_exhausted() ||
           heap_immovables_are_short();
}

bool classes_make_room(Thread *thread, size_t file_bytes)
{
    if (!footprint_admit(thread, 4 * file_bytes + KILOBYTE, PURPOSE_CLASS))
        return false;
    if (metadata_releasable_bytes() > bytes_at_next_marking) {
        bytes_at_next_marking += bytes_at_next_marking / 4;
        heap_collect_for_classes(thread, false);
    }
    if (!is_metadata_short())
        return true;
    heap_collect_for_classes(thread, true);
    if (!is_metadata_short())
        return true;
    throw_out_of_memory(thread, "Metaspace");
    return false;
}

static void unlist_classes(void)
{
    SCRATCH_ARENA(scratch);
    Class *kept = nullptr;
    Class **link = &kept;
    for (Class *class = newest_class; class; class = class->next_loaded) {
        if (!class_group_is_dead(class->group)) {
            if (class->history)
                class_forget_dead_versions(class);
            *link = class;
            link = &class->next_loaded;
        } else if (!class_is_array(class)) {
            class_counts.unloaded++;
            RECORD(ClassUnload, of_class(class), of_loader(class->loader));
            LOG(CLASS_UNLOAD, INFO, "unloading class %s", class_external_name(&scratch, class));
        }
    }
    *link = nullptr;
    newest_class = kept;
}

void classes_forget_dead(void)
{
    unlist_classes();
    recorder_forget_dead_classes();
    modules_forget_dead();
    for (const ClassGroup *group = newest_group; group; group = group->next) {
        if (!group->loader)
            continue;
        constraints_forget_dead(group->loader);
        if (class_group_is_dead(group)) {
            symbol_map_release(&group->loader->classes);
            symbol_map_release(&group->loader->packages);
        }
    }
}

void classes_note_marking_end(void)
{
    bytes_at_next_marking = metadata_releasable_bytes() * 3 / 2 + LEAST_GROWTH;
}
