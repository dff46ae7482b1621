/* method_ids.h: a jmethodID is a Method's address. Agents keep them for longer than classes last. */
#pragma once

#include "object/class.h"

#include <jni.h>

/* As ids show it: the class's own method, unless this is one whose code was replaced by other code. */
jmethodID agent_method_id(const Method *method);

/* Null if the method has been freed, unless another now lies in its place. Good until the next safepoint. */
Method *checked_method(jmethodID id);
