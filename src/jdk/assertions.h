/* assertions.h: what -ea and its like say of each class. Set during start-up, on one thread. */
#pragma once

/* `subject` is what follows the colon of -ea or -da: a class, or a package and "...". Null is all but the
 * boot loader's classes. */
void assertions_set(const char *subject, bool are_enabled);
void assertions_set_for_system(bool are_enabled);
bool assertions_reach_system(void);
