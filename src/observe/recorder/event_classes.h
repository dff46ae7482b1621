/* event_classes.h: the classes of events that are written in Java. */
#pragma once

#include "thread/thread.h"

/* The id of its type in recordings, which lasts as long as it does. */
int64_t event_class_id(const Class *class);

/* Null if it has none, as an abstract class has not, nor one that overrides what it must not. */
const Field *event_class_configuration(const Class *class);
bool event_class_is_instrumented(const Class *class);
int64_t event_classes_unloaded(void);

/* Has the library write the bodies of their methods, and puts those in place. */
void event_classes_instrument(Thread *thread, Handle classes);
