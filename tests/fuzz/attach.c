/* An attach request, through a pair of sockets, and the parsers that its arguments reach. */
#include "fuzz.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/system.h"
#include "jdk/command_words.h"
#include "observe/attach_request.h"

#include <sys/socket.h>
#include <unistd.h>

static bool receive(Arena *arena, Bytes input, const char **strings)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(send(ends[0], input.data, input.length, MSG_DONTWAIT) >= 0);
    close(ends[0]);
    bool is_whole = attach_read_request(ends[1], arena_allocate(arena, REQUEST_LIMIT), strings);
    close(ends[1]);
    return is_whole && strcmp(strings[0], "1") == 0;
}

void fuzz(Arena *arena, Bytes input)
{
    const char *strings[REQUEST_STRINGS];
    if (!receive(arena, input, strings))
        return;
    char *rest = arena_format(arena, "%s", strings[2]);
    const char *command = command_next_word(&rest);
    const char *option = command_log_option(arena, arena_format(arena, "%s", rest));
    if (command && option)
        log_configure(option);
    for (const char *word; (word = command_next_word(&rest));)
        system_expand_path(arena, word);
    FlagView view;
    if (flags_find(arena, strings[3], &view))
        flags_manage(strings[3], strings[4]);
}
