/* option_sources.h: where options come from: the caller, two variables and option files. */
#pragma once

#include "base/vector.h"

#include <jni.h>

typedef VECTOR(const char *) OptionTexts;

/* In the order in which they apply, so that later ones win. Returns false having said why. */
bool option_sources_gather(Arena *arena, const JavaVMInitArgs *arguments, OptionTexts *options);
