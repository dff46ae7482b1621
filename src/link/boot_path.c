#include "link/boot_path.h"

#include "link/jdk_library.h"
#include "link/loader.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct ZipFile ZipFile;
typedef struct ZipEntry ZipEntry;

typedef struct PathEntry {
    struct PathEntry *_Atomic next;
    const char *patched_module; /* null on the appended path */
    const char *path;
    ZipFile *_Atomic zip;
} PathEntry;

static Mutex lock;
static Arena entry_arena = { .account = MEMORY_OTHER };
static PathEntry *_Atomic first_entry;

static void add_entries(const char *module, const char *path_list)
{
    HOLD(&lock);
    PathEntry *_Atomic *end = &first_entry;
    while (*end)
        end = &(*end)->next;
    char *rest = arena_format(&entry_arena, "%s", path_list);
    for (const char *path; (path = strtok_r(rest, ":", &rest));) {
        PathEntry *entry = ARENA_NEW(&entry_arena, PathEntry);
        entry->patched_module = module ? arena_format(&entry_arena, "%s", module) : nullptr;
        entry->path = path;
        *end = entry;
        end = &entry->next;
    }
}

void loader_append_boot_path(const char *path_list)
{
    add_entries(nullptr, path_list);
}

void loader_patch_module(const char *module, const char *path_list)
{
    add_entries(module, path_list);
}

Resource boot_path_read_file(Arena *arena, const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : nullptr;
    if (!file)
        return (Resource){};
    uint8_t *bytes = arena_allocate_uninitialized(arena, (size_t)status.st_size);
    size_t length = fread(bytes, 1, (size_t)status.st_size, file);
    fclose(file);
    return (Resource){ bytes, length };
}

static Resource read_zip_entry(Arena *arena, PathEntry *entry, const char *name)
{
    typedef ZipFile *(*Open)(const char *, char **);
    typedef ZipEntry *(*Find)(ZipFile *, const char *, int32_t *, int32_t *);
    typedef uint8_t (*Read)(ZipFile *, ZipEntry *, uint8_t *, char *);
    char *complaint = nullptr;
    if (!entry->zip)
        entry->zip = ((Open)jdk_library_function("zip", "ZIP_Open"))(entry->path, &complaint);
    if (!entry->zip)
        return (Resource){};
    int32_t size = 0;
    int32_t name_length = 0;
    ZipEntry *found =
        ((Find)jdk_library_function("zip", "ZIP_FindEntry"))(entry->zip, name, &size, &name_length);
    if (!found || size < 0)
        return (Resource){};
    uint8_t *bytes = arena_allocate_uninitialized(arena, (size_t)size);
    char *entry_name = arena_allocate(arena, (size_t)name_length + 1);
    bool was_read =
        ((Read)jdk_library_function("zip", "ZIP_ReadEntry"))(entry->zip, found, bytes, entry_name);
    return was_read ? (Resource){ bytes, (size_t)size } : (Resource){};
}

static Resource read_entry(Arena *arena, PathEntry *entry, const char *name)
{
    struct stat status;
    if (!entry->zip && stat(entry->path, &status) != 0)
        return (Resource){};
    if (!entry->zip && S_ISDIR(status.st_mode))
        return boot_path_read_file(arena, arena_format(arena, "%s/%s", entry->path, name));
    return read_zip_entry(arena, entry, name);
}

static bool entry_serves(const PathEntry *entry, const Module *module)
{
    if (!module->name || !entry->patched_module)
        return !module->name && !entry->patched_module;
    return symbol_is(module->name, entry->patched_module);
}

static const char *image_resource_name(Arena *arena, const Symbol *module, const Symbol *class_name)
{
    char *path = arena_allocate_uninitialized(arena, module->length + class_name->length + sizeof "//.class");
    char *end = stpcpy(stpcpy(path, "/"), module->text);
    stpcpy(stpcpy(stpcpy(end, "/"), class_name->text), ".class");
    return path;
}

BootClassFile boot_path_find(Arena *arena, const Module *module, const Symbol *class_name)
{
    for (PathEntry *entry = first_entry; entry; entry = entry->next) {
        if (!entry_serves(entry, module))
            continue;
        Resource resource = read_entry(arena, entry, arena_format(arena, "%s.class", class_name->text));
        if (resource.bytes)
            return (BootClassFile){ .resource = resource, .source = entry->path };
    }
    if (!module->name)
        return (BootClassFile){};
    return (BootClassFile){ .resource = image_find(image_resource_name(arena, module->name, class_name)),
                            .is_from_image = true };
}

bool boot_path_is_extended(void)
{
    for (const PathEntry *entry = first_entry; entry; entry = entry->next) {
        if (!entry->patched_module)
            return true;
    }
    return false;
}
