/* reflection.h: members as java.lang.reflect shows them. A member's `slot` is its index in its class. */
#pragma once

#include "thread/handles.h"

/* A new Method or Constructor, and a new Field. Null with an exception if a type fails to load. */
Object *reflect_method(Thread *thread, Method *method);
Object *reflect_field(Thread *thread, Field *field);

/* The reverse. No safepoint. */
Method *reflected_method(const Object *executable);
Field *reflected_field(const Object *field);

/* Initializes the class and allocates, or throws InstantiationException. */
Object *reflect_allocate(Thread *thread, Class *class);
