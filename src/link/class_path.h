/* class_path.h: searching the jars and folders that the application loader has opened, in its order. */
#pragma once

#include "link/loader.h"

/*
 * Fills in the definition's bytes or record, and its source. False unless the first place that has the class
 * is the one that `domain` stands for, and nothing there needs the loader: a signature, or a version of the
 * class for one Java release. No safepoint.
 */
bool class_path_find(Arena *arena, const Symbol *name, const Object *domain, Definition *definition);
