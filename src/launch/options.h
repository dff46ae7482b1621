/* options.h: the command line, as the launcher passes it on, and the options in the environment. */
#pragma once

#include <jni.h>

/* Sets flags and properties. If an option is bad, says why on the standard error and returns false. */
bool options_apply(const JavaVMInitArgs *arguments);
