/* main.c: the `reprise` command. */
#include "base/version.h"
#include "commands.h"
#include "compiler/llvm/llvm.h"

#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *summary;
} commands[] = {
    { "image", image_command, "make a JDK that runs on Reprise, or refresh one" },
    { "replay", replay_command, "compile again from replay files, and compare the code" },
    { "bisect", bisect_command, "find the method and the pass that make a command fail" },
    { "core", core_command, "print a core file's Java stacks, and write its replay files" },
    { "archive", archive_command, "show what an archive holds, or how two differ" },
    { "flame", flame_command, "draw a flight recording's flame graphs" },
    { "salvage", salvage_command, "make a flight recording from what a killed VM left" },
    { "passes", passes_command, "list the optimizer's passes" },
};

static const char *current_command = "";

void exit_for_usage(const char *format, ...)
{
    const char *space = *current_command ? " " : "";
    if (format) {
        va_list arguments;
        va_start(arguments, format);
        fprintf(stderr, "reprise%s%s: ", space, current_command);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
        va_end(arguments);
    }
    fprintf(stderr, "Try 'reprise%s%s --help'.\n", space, current_command);
    exit(USAGE_STATUS);
}

int next_option(int count, char **arguments, const char *letters, const struct option *options,
                const char *help)
{
    int letter = getopt_long(count, arguments, letters, options, nullptr);
    if (letter == '?')
        exit_for_usage(nullptr);
    if (letter == 'h') {
        fputs(help, stdout);
        exit(0);
    }
    return letter;
}

uint32_t option_number(const char *name, uint32_t limit)
{
    char *end;
    long long value = strtoll(optarg, &end, 10);
    if (*end || value < 1 || value > limit)
        exit_for_usage("--%s takes a number from 1 to %u, not '%s'", name, limit, optarg);
    return (uint32_t)value;
}

const char *own_file(const char *path)
{
    static Arena arena = { .account = MEMORY_OTHER };
    char self[PATH_MAX];
    const char *home = realpath("/proc/self/exe", self) ? dirname(dirname(self)) : "..";
    return arena_format(&arena, "%s/%s", home, path);
}

void hand_over(const char *const *command)
{
    execv(command[0], (char *const *)command);
    fprintf(stderr, "reprise %s: cannot run %s: %m\n", current_command, command[0]);
    exit(1);
}

static void print_help(FILE *output)
{
    fputs("usage: reprise COMMAND [ARGUMENTS]\n\n", output);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(output, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'reprise COMMAND --help' describes a command.\n", output);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        print_help(stderr);
        return USAGE_STATUS;
    }
    const char *name = arguments[1];
    llvm_helper_path = own_file("lib/reprise-llvm");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            current_command = name;
            return commands[i].run(count - 1, arguments + 1);
        }
    }
    if (strcmp(name, "--version") == 0)
        printf("Reprise " REPRISE_VERSION " (commit %s)\n", reprise_commit);
    else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_help(stdout);
    else
        exit_for_usage("there is no command '%s'", name);
    return 0;
}
