/* intern_table.h: the collector's and the archive's side of the table behind string_intern. */
#pragma once

#include "heap/java_string.h"

/* Never zero. */
uint32_t intern_table_hash(Characters characters);
bool string_is_interned(const Object *string);

/* In a pause. The visitor nulls a slot whose string is dead. With `only_recent`, it may skip strings that
 * were not young at the end of the previous visit. */
void intern_table_visit(RootVisitor *visitor, bool only_recent, bool (*is_young)(const Object *));
