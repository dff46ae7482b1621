/* commands.h: the subcommands of `reprise`. Each gets its own name as the first argument. */
#pragma once

#include "base/check.h"

#include <getopt.h>

constexpr int USAGE_STATUS = 2;

int image_command(int count, char **arguments);
int replay_command(int count, char **arguments);
int passes_command(int count, char **arguments);
int bisect_command(int count, char **arguments);
int archive_command(int count, char **arguments);
int core_command(int count, char **arguments);
int flame_command(int count, char **arguments);
int salvage_command(int count, char **arguments);

/* Says what is wrong, if there is a format, and where help is. Exits with USAGE_STATUS. */
[[noreturn]] PRINTF_LIKE(1) void exit_for_usage(const char *format, ...);

/* getopt_long, which also serves --help and mistakes. Gives -1 at the end. */
int next_option(int count, char **arguments, const char *letters, const struct option *options,
                const char *help);

/* For `optarg`, which must be from 1 to `limit`. */
uint32_t option_number(const char *name, uint32_t limit);

/* One of Reprise's files, by its path in an image. An installation has the same layout. */
const char *own_file(const char *path);

/* Replaces this process. The command ends with a null. */
[[noreturn]] void hand_over(const char *const *command);
