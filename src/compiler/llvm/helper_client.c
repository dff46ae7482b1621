/* helper_client.c: the helper is started when it is needed, and leaves by itself when it has been idle. */
#include "base/system.h"
#include "compiler/llvm/llvm.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr uint32_t REPLY_LIMIT = 64 * MEGABYTE;

const char *llvm_helper_path;
uint32_t llvm_helper_seconds = 30;

static Mutex lock;
static int channel = -1;
static pid_t helper;

static int start_helper(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO);
    char *const arguments[] = { (char *)llvm_helper_path, nullptr };
    int error = posix_spawn(&helper, llvm_helper_path, &actions, nullptr, arguments, &arguments[1]);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    channel = error ? -1 : ends[0];
    return error;
}

/* Returns its wait status. */
static int end_helper(void)
{
    int status = 0;
    close(channel);
    channel = -1;
    kill(helper, SIGKILL);
    waitpid(helper, &status, 0);
    return status;
}

/* Returns 0, ETIMEDOUT, or EPIPE if the helper has gone. */
static int transfer(uint8_t *bytes, size_t length, bool is_sending)
{
    while (length > 0) {
        struct pollfd watched = { channel, is_sending ? POLLOUT : POLLIN, 0 };
        if (poll(&watched, 1, (int)llvm_helper_seconds * 1000) == 0)
            return ETIMEDOUT;
        ssize_t done = is_sending ? send(channel, bytes, length, MSG_NOSIGNAL | MSG_DONTWAIT)
                                  : recv(channel, bytes, length, MSG_DONTWAIT);
        if (done < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (done <= 0)
            return EPIPE;
        bytes += done;
        length -= (size_t)done;
    }
    return 0;
}

static int exchange(const HelperRequest *request, const uint8_t *text, HelperReply *reply)
{
    int error = transfer((uint8_t *)request, sizeof *request, true);
    if (!error)
        error = transfer((uint8_t *)text, request->length, true);
    if (!error)
        error = transfer((uint8_t *)reply, sizeof *reply, false);
    return !error && reply->length > REPLY_LIMIT ? EPIPE : error;
}

/* `*bytes` is from malloc. `*was_idle` says that an earlier helper had left of its own accord. */
static int ask_once(const HelperRequest *request, const uint8_t *text, HelperReply *reply, uint8_t **bytes,
                    bool *was_idle)
{
    HOLD(&lock);
    bool is_fresh = channel < 0;
    int error = is_fresh ? start_helper() : 0;
    if (error)
        return error;
    error = exchange(request, text, reply);
    *bytes = error ? nullptr : memory_allocate(MEMORY_COMPILER, reply->length + 1);
    if (!error)
        error = transfer(*bytes, reply->length, false);
    *was_idle = error && end_helper() == 0 && !is_fresh;
    return error;
}

/* The arena is used outside the lock, since running out of it ends the compilation on the spot. */
const char *llvm_helper_ask(Arena *arena, const HelperRequest *request, const uint8_t *text,
                            HelperReply *reply, uint8_t **bytes)
{
    uint8_t *received = nullptr;
    bool was_idle = false;
    int error = ask_once(request, text, reply, &received, &was_idle);
    if (was_idle && !received)
        error = ask_once(request, text, reply, &received, &was_idle);
    if (received) {
        *bytes = arena_copy(arena, received, reply->length + 1);
        memory_release(MEMORY_COMPILER, received, reply->length + 1);
    }
    if (error == ETIMEDOUT)
        return arena_format(arena, LLVM_HELPER_FAILURE "gave no answer in %u seconds", llvm_helper_seconds);
    if (error == EPIPE)
        return LLVM_HELPER_FAILURE "ended in the middle of a compilation";
    if (error)
        return arena_format(arena, LLVM_HELPER_FAILURE "%s cannot be started: %s", llvm_helper_path,
                            strerror(error));
    return reply->instruction_size
               ? nullptr
               : arena_format(arena, LLVM_HELPER_FAILURE "says: %s", (const char *)*bytes);
}
