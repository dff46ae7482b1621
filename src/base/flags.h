/*
 * flags.h: the -XX flags, under HotSpot's names wherever HotSpot has the flag. They are set during
 * start-up and, but for a few manageable ones, constant afterwards. The compilers never read them: see
 * CompileRequest.
 */
#pragma once

#include "base/arena.h"

#include <stdio.h>

typedef bool FlagBOOLEAN;
typedef int64_t FlagINTEGER;
typedef size_t FlagSIZE; /* accepts k, m, g and t */
typedef double FlagREAL;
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
    FLAG_UNBUILT,
} FlagVerdict;

/* `setting` is what follows "-XX:". */
FlagVerdict flags_apply(const char *setting);
bool flags_parse_size(const char *text, size_t *size);
bool flags_was_given(const char *name);

typedef enum : uint8_t {
    FLAG_TYPE_BOOLEAN,
    FLAG_TYPE_INTEGER,
    FLAG_TYPE_SIZE,
    FLAG_TYPE_REAL,
    FLAG_TYPE_TEXT,
    FLAG_TYPE_LIST,
} FlagType;

typedef enum : uint8_t {
    FLAG_IS_HONOURED,
    FLAG_IS_FIXED,
    FLAG_IS_UNBUILT,
    FLAG_IS_IGNORED,
} FlagTreatment;

typedef enum : uint8_t {
    FLAG_BY_DEFAULT,
    FLAG_AT_LAUNCH,
    FLAG_BY_MANAGEMENT,
} FlagOrigin;

/* A flag as PrintFlagsFinal, getVMOption and the reference show it. */
typedef struct {
    const char *name;
    const char *value; /* "true", a decimal number, or the text */
    const char *help;  /* of an honoured flag */
    FlagType type;
    FlagTreatment treatment;
    FlagOrigin origin;
    bool is_manageable;
} FlagView;

typedef struct {
    FlagView *items; /* sorted by name */
    uint32_t count;
} FlagViews;

FlagViews flags_list(Arena *arena);

/* False if there is no such flag. */
bool flags_find(Arena *arena, const char *name, FlagView *view);

/* Sets a flag in a running VM, to a value as FlagView shows it. False if the flag or the value is unfit.
 * Callers exclude each other. */
bool flags_manage(const char *name, const char *value);
void flags_print(FILE *output);

/* On one line, as they would be given. */
void flags_print_given(FILE *output);

/* The tables of docs/flags.md. */
void flags_print_reference(FILE *output);
