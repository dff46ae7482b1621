/*
 * flags.h: the -XX flags, under HotSpot's names wherever HotSpot has the flag. They are set during
 * start-up and constant afterwards. The compilers never read them: see CompileRequest.
 */
#pragma once

#include "base/check.h"

#include <stdio.h>

typedef bool FlagBOOLEAN;
typedef int64_t FlagINTEGER;
typedef size_t FlagSIZE;      /* accepts k, m, g and t */
typedef const char *FlagTEXT; /* null if not given */
typedef const char *FlagLIST; /* likewise; each use adds a line */

typedef struct {
#define FLAG(type, name, initial, help) Flag##type name;
#include "base/flags/all.def"
#undef FLAG
} Flags;

extern Flags flags;

typedef enum : uint8_t {
    FLAG_ACCEPTED,
    FLAG_UNKNOWN,
    FLAG_MALFORMED,
} FlagVerdict;

/* `setting` is what follows "-XX:". */
FlagVerdict flags_apply(const char *setting);
bool flags_parse_size(const char *text, size_t *size);
void flags_print(FILE *output);
