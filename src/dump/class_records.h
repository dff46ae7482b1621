/* class_records.h: adds the records of archive/class_record.h. */
#pragma once

#include "archive/training.h"
#include "dump/draft.h"

/* A class that the profile only names is looked for on `class_path`. */
void class_records_add(Draft *draft, const Training *training, const char *class_path);
