/* loader.h: finding and defining classes. */
#pragma once

#include "archive/class_record.h"
#include "object/upcalls.h"
#include "thread/handles.h"

/* Loads the core classes, for a start with no snapshot. */
void loader_boot(Thread *thread);

/* For -Xbootclasspath/a and --patch-module, before loader_boot. */
void loader_append_boot_path(const char *path_list);
void loader_patch_module(const char *module, const char *path_list);

/* The boot loader for null. No safepoint. */
Loader *loader_of(Thread *thread, Object *class_loader);

static inline Handle loader_handle(const Loader *loader)
{
    return (Handle){ loader->object };
}

/* What the loader has already given for this name. No safepoint. */
Class *loader_find_loaded(const Loader *loader, const Symbol *name);

/* `name` may be an array's. If the class is absent, the boot loader returns null with no exception, and
 * others throw what their loadClass threw. */
Class *loader_try_load(Thread *thread, Loader *loader, const Symbol *name);

/* The same, but an absent class is a NoClassDefFoundError. */
Class *loader_load(Thread *thread, Loader *loader, const Symbol *name);

/* The class of the type that starts at `descriptor`, which may be primitive or void. */
Class *loader_load_type(Thread *thread, Loader *loader, const char *descriptor);

typedef struct {
    Loader *loader;
    const uint8_t *bytes; /* copied, unless trusted and not hidden */
    uint32_t length;
    const ClassRecord *record; /* in place of the bytes */
    const Symbol *name; /* the name that it must have, or null; of a hidden class, the name to give it */
    const char *source;
    Handle protection_domain;
    Handle class_data;
    Class *nest_host; /* of a hidden nestmate */
    bool is_hidden;
    bool is_weak; /* a hidden class that its loader does not keep alive */
    bool is_trusted;
    bool is_from_loader; /* by ClassLoader.defineClass */
    bool is_shortcut;    /* the loader does not know of it, and may be about to define it too */
    bool honours_annotations;
} Definition;

/* Leaves a local handle that keeps the class alive. */
Class *class_define(Thread *thread, const Definition *definition);

/* Throws only past 255 dimensions; otherwise no safepoint. */
Class *class_array_of(Thread *thread, Class *component);

bool class_link(Thread *thread, Class *class);
bool class_initialize_slowly(Thread *thread, Class *class);

/* Then it is initialized before a class that implements it is. */
bool interface_has_instance_code(const Class *interface);

/* Sets the multiplier and the mask of the table for the class's secondaries. False if there are too many. */
bool supertypes_choose_hash(Arena *scratch, Class *class);

/* True also while this thread is initializing it. */
static inline bool class_initialize(Thread *thread, Class *class)
{
    return LIKELY(class_is_initialized(class)) || class_initialize_slowly(thread, class);
}

/* Never null: a class whose claim fails is its own host. Throws only a VirtualMachineError. */
Class *class_nest_host(Thread *thread, Class *class);

/* As Class.getModifiers gives them. */
AccessFlags class_modifiers(const Class *class);

/* Sets Class.module, for a class that was loaded before its module had an object. No safepoint. */
void mirror_update_module(Thread *thread, const Class *class);
