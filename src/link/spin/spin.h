/*
 * spin.h: linking the call sites that javac writes, with no method handle and no Java code run.
 *
 * For the JDK's own bootstrap methods, the VM writes the small class that the site needs. It takes only the
 * plain cases, which it can see to be valid. Anything else, and every error, is left to the library.
 */
#pragma once

#include "thread/handles.h"

/* The static method for the invokedynamic with this constant, or null. That comes with an exception only if
 * an interface's initializer threw, wrapped as the library would. */
Method *spin_call_site(Thread *thread, Class *user, uint16_t index, Handle *appendix);
