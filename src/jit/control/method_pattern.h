/* method_pattern.h: HotSpot's patterns: java.lang.String::index*, or java/lang/String.indexOf(I)I. */
#pragma once

#include "object/class.h"

#include <stdio.h>

typedef struct {
    const char *text;
    bool has_any_start;
    bool has_any_end;
} NamePattern;

typedef struct {
    NamePattern holder;
    NamePattern name;
    const char *descriptor; /* what it starts with */
} MethodPattern;

/* Reads one from the start of `*text`, and moves that past it. Gives a complaint, or null. */
const char *pattern_parse(Arena *arena, const char **text, MethodPattern *pattern);
bool pattern_matches(const MethodPattern *pattern, const Method *method);
void pattern_print(const MethodPattern *pattern, FILE *output);

/* One word that matches the method in any run: a hidden class's address is left open. */
const char *pattern_for(Arena *arena, const Method *method);
