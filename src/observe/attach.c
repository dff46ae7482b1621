/*
 * attach.c: a request is five terminated strings: the protocol's version, a command, and three arguments. The
 * reply is a status on a line of its own, and then text. Only the VM's own user, and root, are answered.
 */
#include "observe/attach.h"

#include "base/flags.h"
#include "base/text_stream.h"
#include "base/warning.h"
#include "jdk/support.h"
#include "jdk/threads.h"
#include "jvmti/agents.h"
#include "observe/attach_request.h"
#include "observe/jcmd/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

constexpr time_t CLIENT_SECONDS = 10;

enum : int {
    STATUS_DONE = 0,
    STATUS_FAILED = -1,
    STATUS_BAD_VERSION = 101,
};

typedef struct {
    Thread *thread;
    Arena *arena;
    FILE *output;
    const char *const *arguments;
} Request;

static struct sockaddr_un address = { .sun_family = AF_UNIX };
static _Atomic int listener = -1;

/* ---- Commands. Each fails by throwing. ---- */

static void run_jcmd(Request request)
{
    char *rest = arena_format(request.arena, "%s", request.arguments[0]);
    for (const char *line; !thread_has_exception(request.thread) && (line = strtok_r(rest, "\n", &rest));)
        command_execute(request.thread, line, request.output);
}

static void dump_threads(Request request)
{
    library_print_threads(request.thread, strchr(request.arguments[0], 'l'), request.output);
}

static const char *all_unless_live(const char *choice)
{
    return strcmp(choice, "-all") == 0 ? "-all" : "";
}

static void dump_heap(Request request)
{
    const char *level = request.arguments[2];
    command_execute(request.thread,
                    arena_format(request.arena, "GC.heap_dump %s %s%s \"%s\"",
                                 all_unless_live(request.arguments[1]), *level ? "-gz=" : "", level,
                                 request.arguments[0]),
                    request.output);
}

static void inspect_heap(Request request)
{
    const char *path = request.arguments[1];
    FILE *output = *path ? fopen(path, "we") : request.output;
    if (!output) {
        throw_new(request.thread, EXCEPTION_ILLEGAL_ARGUMENT, "Cannot write %s: %s", path, strerror(errno));
        return;
    }
    command_execute(
        request.thread,
        arena_format(request.arena, "GC.class_histogram %s", all_unless_live(request.arguments[0])), output);
    if (*path && fclose(output) == 0)
        fprintf(request.output, "Heap inspection file created: %s\n", path);
}

static void print_properties(Request request)
{
    command_execute(request.thread, "VM.system_properties", request.output);
}

static void print_agent_properties(Request request)
{
    static KnownMethod serialize =
        KNOWN_METHOD("jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray", "()[B");
    command_print_bytes_from(request.thread, &serialize, request.output);
}

static void print_flag(Request request)
{
    FlagView view;
    if (!flags_find(request.arena, request.arguments[0], &view))
        fprintf(request.output, "no such flag '%s'\n", request.arguments[0]);
    else if (view.type == FLAG_TYPE_BOOLEAN)
        fprintf(request.output, "-XX:%c%s\n", *view.value == 't' ? '+' : '-', view.name);
    else
        fprintf(request.output, "-XX:%s=%s\n", view.name, view.value);
}

static void set_flag(Request request)
{
    command_execute(
        request.thread,
        arena_format(request.arena, "VM.set_flag %s \"%s\"", request.arguments[0], request.arguments[1]),
        request.output);
}

static void load_agent(Request request)
{
    jint status = 0;
    const char *complaint =
        flags.EnableDynamicAgentLoading
            ? agent_attach(request.thread, request.arena, request.arguments[0],
                           strcmp(request.arguments[1], "true") == 0, request.arguments[2], &status)
            : "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.";
    if (complaint)
        fprintf(request.output, "%s\n", complaint);
    else
        fprintf(request.output, "return code: %d\n", status);
}

static const struct {
    const char *name;
    void (*run)(Request request);
} operations[] = {
    { "jcmd", run_jcmd },
    { "threaddump", dump_threads },
    { "dumpheap", dump_heap },
    { "inspectheap", inspect_heap },
    { "properties", print_properties },
    { "agentProperties", print_agent_properties },
    { "printflag", print_flag },
    { "setflag", set_flag },
    { "load", load_agent },
};

static int carry_out(const char *name, Request request)
{
    HANDLE_SCOPE(request.thread);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (strcmp(operations[i].name, name) != 0)
            continue;
        operations[i].run(request);
        const Object *exception = thread_take_exception(request.thread);
        if (exception)
            fprintf(request.output, "%s\n", exception_description(request.arena, exception));
        return exception ? STATUS_FAILED : STATUS_DONE;
    }
    fprintf(request.output, "Operation %.100s not recognized!\n", name);
    return STATUS_FAILED;
}

/* ---- One client ---- */

static void send_all(int client, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t sent = send(client, bytes, size, MSG_NOSIGNAL);
        if (sent <= 0 && errno != EINTR)
            return;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
}

static int answer(Thread *thread, int client, FILE *output)
{
    SCRATCH_ARENA(arena);
    const char *strings[REQUEST_STRINGS];
    if (!attach_read_request(client, arena_allocate(&arena, REQUEST_LIMIT), strings)) {
        fprintf(output, "A request is five terminated strings, of at most %zu bytes in all\n", REQUEST_LIMIT);
        return STATUS_FAILED;
    }
    if (strcmp(strings[0], "1") != 0)
        return STATUS_BAD_VERSION;
    thread_become_running(thread);
    int status = carry_out(strings[1], (Request){ thread, &arena, output, strings + 2 });
    thread_become_safe(thread);
    return status;
}

static void serve(Thread *thread, int client)
{
    struct ucred peer;
    struct timeval patience = { .tv_sec = CLIENT_SECONDS };
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof peer }) != 0 ||
        (peer.uid != 0 && (peer.uid != geteuid() || peer.gid != getegid())))
        return;
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    char *text = nullptr;
    size_t size = 0;
    FILE *output = text_stream_open(&text, &size);
    char status[16];
    int length = snprintf(status, sizeof status, "%d\n", answer(thread, client, output));
    fclose(output);
    send_all(client, status, (size_t)length);
    send_all(client, text, size);
    free(text);
}

/* ---- The socket ---- */

static void serve_clients(Thread *thread)
{
    thread_become_safe(thread);
    for (;;) {
        int client = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
        if (client < 0) {
            usleep(10000);
            continue;
        }
        serve(thread, client);
        close(client);
    }
}

static void remove_socket(void)
{
    unlink(address.sun_path);
}

/* It gets its name only when no one else can connect. */
static int open_socket(void)
{
    struct sockaddr_un draft = { .sun_family = AF_UNIX };
    snprintf(address.sun_path, sizeof address.sun_path, "/tmp/.java_pid%d", getpid());
    snprintf(draft.sun_path, sizeof draft.sun_path, "/tmp/.java_pid%d.tmp", getpid());
    unlink(draft.sun_path);
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(file, (const struct sockaddr *)&draft, sizeof draft) == 0 && chmod(draft.sun_path, 0600) == 0 &&
        chown(draft.sun_path, geteuid(), getegid()) == 0 && listen(file, SOMAXCONN) == 0 &&
        rename(draft.sun_path, address.sun_path) == 0)
        return file;
    warn_user("cannot listen at %s: %s", address.sun_path, strerror(errno));
    unlink(draft.sun_path);
    close(file);
    return -1;
}

/* Something that cleans /tmp may have removed the socket. Shutting the old one down wakes the thread. */
void attach_start_listening(void)
{
    static const Service service = { "Attach Listener", serve_clients };
    int file = flags.DisableAttachMechanism ? -1 : open_socket();
    int old = file < 0 ? -1 : atomic_exchange(&listener, file);
    if (old >= 0) {
        shutdown(old, SHUT_RDWR);
        close(old);
    } else if (file >= 0 && library_start_service(&service)) {
        atexit(remove_socket);
    }
}

static bool has_mark_in(const char *folder)
{
    SCRATCH_ARENA(arena);
    struct stat status;
    return stat(arena_format(&arena, "%s/.attach_pid%d", folder, getpid()), &status) == 0 &&
           (status.st_uid == geteuid() || status.st_uid == 0);
}

bool attach_answer_signal(void)
{
    if (flags.DisableAttachMechanism || (!has_mark_in(".") && !has_mark_in("/tmp")))
        return false;
    if (listener < 0 || access(address.sun_path, F_OK) != 0)
        attach_start_listening();
    return true;
}
