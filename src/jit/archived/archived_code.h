/* archived_code.h: optimized code that outlives the process. */
#pragma once

#include "archive/training.h"
#include "compiler/compilation.h"
#include "jit/live_oracle.h"

/* ---- Using it ---- */

typedef enum : uint8_t {
    ARCHIVED_NONE,
    ARCHIVED_NOT_YET, /* the program has not got as far as the code needs */
    ARCHIVED_INSTALLED,
} ArchivedVerdict;

/* Not if the options steer the compilers, or watch them at work. */
bool archived_code_is_wanted(void);

/* Tries the versions that have not been installed before, newest first. A safepoint, but it runs none of the
 * program's code. */
ArchivedVerdict archived_code_install(Thread *thread, MethodBody *body, int32_t entry_bci);

/* ---- Training ---- */

/* After a level-4 compilation whose code was installed. */
void training_note_compilation(const Compilation *compilation, const LiveOracle *live);

/* The other threads are stopped. */
void training_add_compilations(Arena *arena, Training *training);

/* Whether the field's value is likely to differ in the next run, so that code should not be made for it. */
bool training_value_may_vary(const Field *field, Constant value);

/* ---- Names that last from one run to the next ---- */

/* Of the name, or for a hidden class, of the class file. */
Fingerprint recipe_of_class(const Class *class);
Fingerprint recipe_of_code(const Method *method, int32_t entry_bci);

/* The newest class with this recipe, or null. No safepoint. */
Class *recipe_find_class(Fingerprint recipe);
