/* command_words.h: the words of a diagnostic command. Needs no VM. */
#pragma once

#include "base/arena.h"

/* Cuts the next word out of the text, and drops its double quotes. Null at the end. */
char *command_next_word(char **rest);

/* VM.log's arguments as an option of -Xlog. Null if a word is not one of its keys. */
const char *command_log_option(Arena *arena, char *rest);
