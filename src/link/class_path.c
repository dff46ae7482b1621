#include "link/class_path.h"

#include "archive/class_record.h"
#include "heap/java_string.h"
#include "link/boot_path.h"
#include "link/jar.h"
#include "link/shortcuts.h"
#include "object/agent_events.h"

#define CLASS_PATH "jdk/internal/loader/URLClassPath"
#define ZIP_SOURCE "java/util/zip/ZipFile$Source"

#define OFFSET(class, name)                                       \
    ({                                                            \
        static KnownField known_field = KNOWN_FIELD(class, name); \
        known_offset(&known_field);                               \
    })
#define LOAD(object, class, name) object_load(object, OFFSET(class, name))

typedef struct {
    JarIndex index;     /* if it is a jar */
    const char *folder; /* if it is a folder whose path is ASCII */
    const char *source;
} Place;

typedef struct {
    Arena *arena;
    const Symbol *name;
    JarName file;
    Definition *definition;
} Search;

typedef enum : uint8_t {
    PLACE_LACKS_IT,
    PLACE_HAS_IT,
    PLACE_NEEDS_LOADER,
} Finding;

static Mutex lock;
static Arena lasting = { .account = MEMORY_OTHER };
static VECTOR(Place) places; /* as in the loader's list, which only grows */

static bool is_ascii(const char *text)
{
    while ((int8_t)*text > 0)
        text++;
    return !*text;
}

static bool is_jar(const Object *place)
{
    return symbol_is(object_class(place)->name, CLASS_PATH "$JarLoader");
}

static const Object *location_of(const Object *place)
{
    return is_jar(place) ? LOAD(place, CLASS_PATH "$JarLoader", "csu")
                         : LOAD(place, CLASS_PATH "$Loader", "base");
}

/* Null if the jar is closed. */
static const Object *zip_source(const Object *place)
{
    const Object *resources =
        LOAD(LOAD(place, CLASS_PATH "$JarLoader", "jar"), "java/util/zip/ZipFile", "res");
    return LOAD(resources, "java/util/zip/ZipFile$CleanableResource", "zsrc");
}

static Bytes directory_of(const Object *source)
{
    const Object *array = LOAD(source, ZIP_SOURCE, "cen");
    return array ? (Bytes){ ARRAY_ELEMENTS(uint8_t, array), (size_t)array_length(array) } : (Bytes){};
}

static Place describe(const Object *place)
{
    SCRATCH_ARENA(scratch);
    const Object *path = LOAD(location_of(place), "java/net/URL", "path");
    Place described = { .source =
                            arena_format(&lasting, "file:%s", path ? string_to_text(&scratch, path) : "") };
    if (is_jar(place) && zip_source(place)) {
        described.index = jar_index(&lasting, directory_of(zip_source(place)));
    } else if (symbol_is(object_class(place)->name, CLASS_PATH "$FileLoader")) {
        const char *folder = string_to_text(
            &lasting, LOAD(LOAD(place, CLASS_PATH "$FileLoader", "dir"), "java/io/File", "path"));
        described.folder = is_ascii(folder) ? folder : nullptr;
    }
    return described;
}

/* A place that is left to the loader has neither an index nor a folder. */
static Place place_at(const Object *list, uint32_t position)
{
    HOLD(&lock);
    if (position == places.count)
        VECTOR_PUSH(&lasting, &places, describe(array_load(list, (int32_t)position)));
    return places.items[position];
}

static bool read_from_jar(Search *search, const Object *place, JarEntry entry)
{
    const Object *source = zip_source(place);
    Definition *definition = search->definition;
    if (LOAD(source, ZIP_SOURCE, "signatureMetaNames"))
        return false;
    definition->length = entry.length;
    if (!AGENT_WANTS(CLASS_FILE_LOAD_HOOK))
        definition->record =
            class_record_find(class_record_jar_key(search->name->text, entry.crc, entry.length));
    if (definition->record)
        return true;
    const Object *file = LOAD(LOAD(source, ZIP_SOURCE, "zfile"), "java/io/RandomAccessFile", "fd");
    definition->bytes =
        jar_read(search->arena, OBJECT_FIELD(int32_t, file, OFFSET("java/io/FileDescriptor", "fd")),
                 OBJECT_FIELD(int64_t, source, OFFSET(ZIP_SOURCE, "locpos")), entry);
    return definition->bytes;
}

static Finding search_place(Search *search, const Object *place, Place known, const Object *wanted_location)
{
    bool is_wanted = location_of(place) == wanted_location;
    search->definition->source = known.source;
    if (known.folder) {
        Resource file = boot_path_read_file(
            search->arena, arena_format(search->arena, "%s/%s", known.folder, search->file.text));
        search->definition->bytes = file.bytes;
        search->definition->length = (uint32_t)file.length;
        if (!file.bytes)
            return PLACE_LACKS_IT;
        return is_wanted ? PLACE_HAS_IT : PLACE_NEEDS_LOADER;
    }
    if (!known.index.capacity || !zip_source(place))
        return PLACE_NEEDS_LOADER;
    JarEntry entry = jar_find(&known.index, directory_of(zip_source(place)), search->file);
    if (!entry.is_present)
        return PLACE_LACKS_IT;
    return is_wanted && entry.is_plain && read_from_jar(search, place, entry) ? PLACE_HAS_IT
                                                                              : PLACE_NEEDS_LOADER;
}

bool class_path_find(Arena *arena, const Symbol *name, const Object *domain, Definition *definition)
{
    const Object *code_source =
        domain ? LOAD(domain, "java/security/ProtectionDomain", "codesource") : nullptr;
    const Object *path =
        LOAD(handle_get(loader_handle(application_loader)), "jdk/internal/loader/BuiltinClassLoader", "ucp");
    if (!code_source || !path || !is_ascii(name->text) || strchr(name->text, '.'))
        return false;
    const Object *location = LOAD(code_source, "java/security/CodeSource", "location");
    const Object *list = LOAD(LOAD(path, CLASS_PATH, "loaders"), "java/util/ArrayList", "elementData");
    Search search = { arena, name, jar_name(arena_format(arena, "%s.class", name->text)), definition };
    Finding finding = PLACE_LACKS_IT;
    for (int32_t i = 0; finding == PLACE_LACKS_IT && i < array_length(list) && array_load(list, i); i++)
        finding = search_place(&search, array_load(list, i), place_at(list, (uint32_t)i), location);
    return finding == PLACE_HAS_IT;
}
