/* intern_table.h: the collector's side of the table behind string_intern. */
#pragma once

#include "object/object.h"

/* In a pause. The visitor nulls a slot whose string is dead. With `only_recent`, it may skip strings that
 * were not young at the end of the previous visit. */
void intern_table_visit(RootVisitor *visitor, bool only_recent, bool (*is_young)(const Object *));
