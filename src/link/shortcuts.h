/*
 * shortcuts.h: loading for the platform and application loaders without running them.
 *
 * The first class of each package is always left to the loader, which defines the package, checks its seal
 * and chooses a protection domain. The VM loads another only if the loader would find it in the same place.
 */
#pragma once

#include "thread/handles.h"

/* Null with no exception if the loader must be asked. */
Class *shortcut_load(Thread *thread, Loader *loader, const Symbol *name);

/* Each is set when it first comes to the VM's notice. */
extern Loader *platform_loader;
extern Loader *application_loader;
