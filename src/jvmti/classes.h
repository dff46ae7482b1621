/* classes.h: what the files about classes, members and redefinition share. */
#pragma once

#include "object/class.h"

/* Of an attribute that is one constant. The text is null if it is absent. */
Utf8 agent_attribute_text(const Class *class, uint32_t attributes, const char *name);
bool agent_may_modify(const Class *class);
