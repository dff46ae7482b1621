#include "core_memory.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/procfs.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t NOTES_LIMIT = 256 * MEGABYTE;
constexpr size_t CHUNK_BYTES = 64 * KILOBYTE;
constexpr unsigned ACTION_SECONDS = 20;

/* Where some of the memory can be read: in the core, or in a file that the process had mapped. */
typedef struct {
    uintptr_t start;
    uintptr_t end;
    off_t offset;
    const char *path;
    bool is_ours; /* its addresses have been reserved */
} Piece;

/* The core's come first. */
static VECTOR(Piece) pieces;
static const char *core_path;
static sigjmp_buf *escape;

/* ---- Faults ---- */

static bool read_in(const Piece *piece, uintptr_t address)
{
    /* A mapped file yields to the core page by page. */
    size_t chunk = piece->path == core_path ? CHUNK_BYTES : PAGE_BYTES;
    uintptr_t start = align_down(address, chunk) > piece->start ? align_down(address, chunk) : piece->start;
    uintptr_t end = align_up(address + 1, chunk) < piece->end ? align_up(address + 1, chunk) : piece->end;
    struct stat status;
    if (stat(piece->path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    int file = open(piece->path, O_RDONLY | O_CLOEXEC);
    bool is_read = mprotect((void *)start, end - start, PROT_READ | PROT_WRITE) == 0 &&
                   pread(file, (void *)start, end - start, piece->offset + (off_t)(start - piece->start)) > 0;
    close(file);
    if (!is_read)
        mprotect((void *)start, end - start, PROT_NONE);
    return is_read;
}

static void handle_signal(int number, siginfo_t *information, void *)
{
    uintptr_t address = (uintptr_t)information->si_addr;
    VECTOR_FOR_EACH (piece, &pieces) {
        if (number != SIGSEGV || address < piece->start || address >= piece->end)
            continue;
        if (piece->is_ours && read_in(piece, address))
            return;
        break;
    }
    if (escape)
        siglongjmp(*escape, 1);
    signal(number, SIG_DFL);
}

static void abandon_action(const char *)
{
    siglongjmp(*escape, 1);
}

bool core_try(void (*action)(void *context), void *context)
{
    sigjmp_buf here;
    volatile bool is_done = false;
    if (sigsetjmp(here, true) == 0) {
        escape = &here;
        fatal_interceptor = abandon_action;
        alarm(ACTION_SECONDS);
        action(context);
        is_done = true;
    }
    alarm(0);
    escape = nullptr;
    fatal_interceptor = nullptr;
    return is_done;
}

/* ---- Notes ---- */

static void add_thread(Arena *arena, const uint8_t *note, Core *core)
{
    struct elf_prstatus status;
    struct user_regs_struct saved;
    memcpy(&status, note, sizeof status);
    memcpy(&saved, status.pr_reg, sizeof saved);
    CoreThread thread = { { [REG_RIP] = (greg_t)saved.rip,
                            [REG_RSP] = (greg_t)saved.rsp,
                            [REG_RBP] = (greg_t)saved.rbp,
                            [REG_R12] = (greg_t)saved.r12,
                            [REG_R13] = (greg_t)saved.r13,
                            [REG_R15] = (greg_t)saved.r15 },
                          status.pr_pid };
    VECTOR_PUSH(arena, &core->threads, thread);
}

/* A count and a unit, three numbers for each mapping, and then their paths. */
static void add_files(Arena *arena, const uint8_t *note, size_t size, Core *core)
{
    const uint64_t *numbers = (const uint64_t *)arena_copy_text(arena, (const char *)note, size);
    if (size < 2 * sizeof *numbers || numbers[0] > (size / sizeof *numbers - 2) / 3)
        return;
    const char *path = (const char *)(numbers + 2 + numbers[0] * 3);
    for (uint64_t i = 0; i < numbers[0] && path < (const char *)numbers + size;
         i++, path += strlen(path) + 1) {
        const uint64_t *row = numbers + 2 + i * 3;
        VECTOR_PUSH(arena, &pieces, { row[0], row[1], (off_t)(row[2] * numbers[1]), path, false });
        if (strstr(path, "/libjvm.so")) {
            core->vm_start = core->vm_start ? core->vm_start : row[0];
            core->vm_end = row[1];
        }
    }
}

static bool read_notes(Arena *arena, int file, const Elf64_Phdr *segment, Core *core)
{
    size_t size = segment->p_filesz;
    uint8_t *notes = size <= NOTES_LIMIT ? arena_allocate(arena, size) : nullptr;
    if (!notes || pread(file, notes, size, (off_t)segment->p_offset) != (ssize_t)size)
        return false;
    for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= size;) {
        const Elf64_Nhdr *header = (const Elf64_Nhdr *)(notes + offset);
        size_t start = offset + sizeof *header + align_up(header->n_namesz, 4);
        offset = start + align_up(header->n_descsz, 4);
        if (offset > size)
            return false;
        if (header->n_type == NT_PRSTATUS && header->n_descsz >= sizeof(struct elf_prstatus))
            add_thread(arena, notes + start, core);
        if (header->n_type == NT_PRPSINFO && header->n_descsz >= sizeof(struct elf_prpsinfo))
            memcpy(&core->process_id, notes + start + offsetof(struct elf_prpsinfo, pr_pid), sizeof(int32_t));
        if (header->n_type == NT_FILE)
            add_files(arena, notes + start, header->n_descsz, core);
    }
    return true;
}

/* ---- Segments ---- */

static const char *read_segments(Arena *arena, int file, Core *core)
{
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_CORE)
        return "it is not a core file";
    if (header.e_machine != EM_X86_64 || header.e_phnum == PN_XNUM)
        return "it is not an x86-64 core file with fewer than 65535 mappings";
    size_t size = header.e_phnum * sizeof(Elf64_Phdr);
    Elf64_Phdr *segments = arena_allocate(arena, size);
    if (pread(file, segments, size, (off_t)header.e_phoff) != (ssize_t)size)
        return "it is truncated";
    uint64_t file_size = (uint64_t)lseek(file, 0, SEEK_END);
    for (const Elf64_Phdr *segment = segments; segment != segments + header.e_phnum; segment++) {
        uint64_t present = segment->p_offset < file_size ? file_size - segment->p_offset : 0;
        core->is_truncated |= present < segment->p_filesz;
        present = align_down(present < segment->p_filesz ? present : segment->p_filesz, PAGE_BYTES);
        if (segment->p_type == PT_LOAD && present)
            VECTOR_PUSH(
                arena, &pieces,
                { segment->p_vaddr, segment->p_vaddr + present, (off_t)segment->p_offset, core_path, false });
    }
    for (const Elf64_Phdr *segment = segments; segment != segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_NOTE && !read_notes(arena, file, segment, core))
            return "it is truncated or damaged: its notes cannot be read";
    }
    return core->vm_start ? nullptr : "the process had no libjvm.so";
}

static bool reserve(uintptr_t start, uintptr_t end)
{
    return mmap((void *)start, end - start, PROT_NONE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) == (void *)start;
}

/* The core may hold the start of a mapped file, or all of it. */
static void reserve_addresses(Core *core)
{
    VECTOR_FOR_EACH (piece, &pieces) {
        uintptr_t start = piece->start;
        for (const Piece *dumped = pieces.items; dumped != piece && piece->path != core_path; dumped++)
            start = dumped->start == start && dumped->is_ours ? dumped->end : start;
        piece->is_ours = start == piece->end || reserve(start, piece->end);
        core->has_collided |= !piece->is_ours && errno == EEXIST;
    }
}

const char *core_open(Arena *arena, const char *path, Core *core)
{
    static const int numbers[] = { SIGSEGV, SIGBUS, SIGFPE, SIGALRM };
    *core = (Core){};
    core_path = path;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    const char *complaint = read_segments(arena, file, core);
    close(file);
    if (complaint)
        return complaint;
    reserve_addresses(core);
    struct sigaction action = { .sa_sigaction = handle_signal, .sa_flags = SA_SIGINFO };
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, nullptr);
    return nullptr;
}
