/* modules.h: which module each package is in, and what modules read and export. None is a safepoint. */
#pragma once

#include "thread/thread.h"

/* It exists from the start, and has a java.lang.Module once the library has defined it. */
extern Module *java_base;

Module *module_new(Loader *loader, const Symbol *name);

/* Makes `object` the module's java.lang.Module. */
void module_bind(Thread *thread, Module *module, Object *object);

/* Null if it is a named module that has not been defined. */
Module *module_of(Thread *thread, Object *object);

/* The package part of a class's name. */
const Symbol *package_name_of(const Symbol *class_name);
Package *package_find(const Loader *loader, const Symbol *name);

/* Adds the package to `module` if the module's loader has none of that name. */
Package *package_find_or_add(Module *module, const Symbol *name);

/* Where the loader puts a package that no module has claimed. */
Module *loader_default_module(const Loader *loader);

/* A null target stands for all unnamed modules. */
void module_add_read(Module *module, Module *target);
void package_add_export(Package *package, Module *target);

bool module_reads(const Module *module, const Module *target);
bool package_is_exported_to(const Package *package, const Module *target);

/* As error messages say them: "module java.base" or "unnamed module", and "'app'". */
const char *module_description(Arena *arena, const Module *module);
const char *loader_description(Arena *arena, const Loader *loader);

/* "java.lang.String is in module java.base of loader 'bootstrap'", for two classes. */
const char *classes_whereabouts(Arena *arena, const Class *first, const Class *second);

/* While classes are being unloaded. */
void modules_forget_dead(void);
