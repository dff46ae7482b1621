/*
 * snapshot.h: copying java.base's classes, and the objects that may outlive this process, into the archive.
 *
 * Each archived_* function gives the address that its argument has in the archive, and null for null. The
 * first request places the copy, and its contents follow later. So what is archived, and in what order,
 * depends only on the roots and on what they reach: never on whatever else this process has loaded.
 */
#pragma once

#include "archive/archive.h"
#include "archive/training.h"
#include "dump/draft.h"

typedef VECTOR(Class *) ClassVector;

typedef struct {
    const Object *object;
    uint32_t holder; /* the index of the object through which it was first reached, or its own */
} ReachedObject;

typedef struct {
    Thread *thread;
    Draft *draft;
    Arena *arena;
    NumberMap copies; /* of metadata and objects, by address */
    NumberMap names;  /* of classes, by address */
    NumberMap object_layouts;
    ClassVector classes;
    VECTOR(const Symbol *) symbols; /* the copies */
    VECTOR(ReachedObject) objects;
    VECTOR(ArchivedString) strings;
    uint32_t objects_filled;
    bool is_in_object; /* the last of those is being filled */

    /* From preparation, by address. */
    NumberMap wanted_strings;  /* of entries in Class.resolved */
    NumberMap wanted_calls;    /* of LinkedCalls */
    NumberMap initialized;     /* the classes that are archived so */
    NumberMap foreign_objects; /* those that a class will make anew when it is initialized, to that Field */
    ClassVector initialized_at_boot;
} Copier;

/* ---- preparation.c ---- */

/* Runs all the Java code that is to run. Returns the classes to start from. */
ClassVector snapshot_prepare(Copier *copier, const Training *training);

/* ---- selection.c ---- */

/* Loads the classes that must be there, and adds them to `roots`. */
void selection_load(Copier *copier, ClassVector *roots);

/* Whether the class may be archived initialized. */
bool selection_allows(const Class *class);

/* Initializes every loaded class that may be archived so. */
void selection_initialize(Copier *copier);
void selection_find_foreign_objects(Copier *copier);
bool selection_keeps_static(const Copier *copier, const Field *field);

/* Fails the dump if the object at this index must not be archived. */
void selection_check_object(Copier *copier, uint32_t index);

static inline bool selection_is_initialized(const Copier *copier, const Class *class)
{
    return class_is_array(class) || class_is_primitive(class) ||
           number_map_get(&copier->initialized, (uintptr_t)class);
}

/* ---- classes.c ---- */

const Symbol *archived_symbol(Copier *copier, const Symbol *symbol);
Class *archived_class(Copier *copier, const Class *class);
Method *archived_method(Copier *copier, const Method *method);
Field *archived_field(Copier *copier, const Field *field);
const char *archived_class_name(Copier *copier, const Class *class);
void class_copy_fill(Copier *copier, const Class *class);

/* Once it is known which classes there are. */
void class_copy_finish(Copier *copier, const Class *class);

/* ---- modules.c ---- */

Loader *archived_loader(Copier *copier, const Loader *loader);
Module *archived_module(Copier *copier, const Module *module);
Package *archived_package(Copier *copier, const Package *package);

/* Makes the copy of the boot loader find the archived classes. */
void boot_loader_copy_finish(Copier *copier);

/* ---- objects.c ---- */

Reference archived_object(Copier *copier, const Object *object);
Reference *archived_root(Copier *copier, const Reference *slot);

/* False if all are filled. */
bool object_copy_fill_next(Copier *copier);

/* ---- snapshot.c ---- */

void snapshot_build(Thread *thread, Draft *draft, const Training *training);

/* Null if it has not been asked for. */
#define COPY_OF(Type, copier, original) \
    ((Type *)(uintptr_t)number_map_get(&(copier)->copies, (uintptr_t)(original)))

static inline void note_copy(Copier *copier, const void *original, const void *copy)
{
    number_map_put(copier->arena, &copier->copies, (uintptr_t)original, (uintptr_t)copy);
}
