/* validation.h: asking a record's questions again, which also finds what each of its ids stands for now. */
#pragma once

#include "archive/stored_code.h"
#include "jit/live_oracle.h"

typedef VECTOR(uint32_t) IdVector;

typedef struct {
    LiveOracle live;
    Bytes recipes;
    IdVector live_ids[ID_SORT_COUNT];   /* by the record's id; 0 until it is known */
    IdVector stored_ids[ID_SORT_COUNT]; /* the other way, since two ids must not stand for one thing */
    Question failed;
} Validation;

/* A safepoint. The thread must be speculating. */
bool validation_run(Validation *validation, Bytes checks);

/* Null if the class is not to be had. A safepoint, unless the checks have named it. */
Class *validation_class(Validation *validation, uint32_t stored_id);

/* Ends the asking: the oracle's ids become the record's, as the installer needs them. */
void validation_adopt_ids(Validation *validation);
