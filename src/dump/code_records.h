/* code_records.h: adds the records of archive/stored_code.h, by compiling again from the profile alone. */
#pragma once

#include "archive/training.h"
#include "dump/draft.h"

/* Uses no processor feature outside `allowed_features`. Returns those that the code may need. */
uint32_t code_records_add(Draft *draft, const Training *training, uint32_t allowed_features);
