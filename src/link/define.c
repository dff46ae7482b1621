/* define.c: from a class file's bytes to a loaded class. */
#include "archive/archive.h"
#include "base/flags.h"
#include "base/log.h"
#include "classfile/descriptor.h"
#include "code/stubs.h"
#include "heap/heap.h"
#include "link/access.h"
#include "link/building.h"
#include "link/constraints.h"
#include "link/modules.h"
#include "link/resolve.h"
#include "link/shortcuts.h"
#include "link/versions.h"
#include "object/member_index.h"
#include "object/packed_file.h"
#include "object/recorder.h"

typedef struct {
    Thread *thread;
    Arena *scratch;
    const Definition *definition;
    ParsedClass parsed;
    const ClassRecord *record;

    /* Stands in for the class until the size of its virtual table, which lies below it, is known. */
    Class draft;
} Definer;

static bool take_from_archive(Definer *definer)
{
    const Definition *definition = definer->definition;
    if (definition->is_trusted || definition->is_hidden || definition->loader->is_privileged ||
        !archive_is_in_use())
        return false;
    definer->record = definition->record
                          ? definition->record
                          : class_record_find(class_record_key(definition->bytes, definition->length));
    ++*(definer->record ? &archive_counts.classes_found : &archive_counts.classes_missed);
    if (!definer->record)
        return false;
    definer->parsed = class_record_parsed(definer->record);
    definer->draft.verifier_log = class_record_verifier_log(definer->record);
    return true;
}

static bool parse(Definer *definer)
{
    const Definition *definition = definer->definition;
    ParseOptions options = { .is_trusted = definition->is_trusted,
                             .honours_annotations =
                                 definition->honours_annotations || definition->loader->is_privileged,
                             .allows_preview = flags.EnablePreview };
    ParseVerdict verdict =
        class_file_parse(definer->scratch, definition->bytes, definition->length, options, &definer->parsed);
    const char *name = definition->name ? definition->name->text : "<Unknown>";
    const char *complaint = definer->parsed.complaint;
    if (verdict == PARSE_MALFORMED)
        throw_new(definer->thread, EXCEPTION_CLASS_FORMAT, "%s in class file %s", complaint, name);
    else if (verdict == PARSE_UNSUPPORTED_VERSION)
        throw_new(definer->thread, EXCEPTION_UNSUPPORTED_CLASS_VERSION, "%s %s", name, complaint);
    else if (verdict == PARSE_MODULE)
        throw_new(definer->thread, EXCEPTION_NO_CLASS_DEFINITION,
                  "%s is not a class because access_flag ACC_MODULE is set", name);
    return verdict == PARSE_ACCEPTED;
}

static const Symbol *parsed_class_name(const Definer *definer, uint16_t index)
{
    const ClassFile *file = &definer->parsed.file;
    return symbol_intern(constant_utf8(file, constant_first(file, index)));
}

static ClassGroup *choose_group(Thread *thread, const Definition *definition)
{
    if (!definition->is_weak || !flags.ClassUnloading)
        return definition->loader->group;
    ClassGroup *group = class_group_new(false);
    heap_new_root(thread, group, handle_get(loader_handle(definition->loader)));
    handle_new(thread, reference_decode(group->keeper));
    if (definition->nest_host)
        heap_keep_class(thread, group, definition->nest_host);
    return group;
}

/* The library checks this only when it is told the name. Much of the VM knows these classes by name alone. */
static bool check_package(const Definer *definer, const Symbol *name)
{
    const Loader *loader = definer->definition->loader;
    if (loader == boot_loader || loader == platform_loader ||
        strncmp(name->text, "java/", strlen("java/")) != 0)
        return true;
    throw_new(definer->thread, EXCEPTION_SECURITY, "Prohibited package name: %s",
              symbol_dotted(definer->scratch, package_name_of(name)));
    return false;
}

static bool choose_name(Definer *definer)
{
    const Definition *definition = definer->definition;
    const Symbol *name = parsed_class_name(definer, definer->parsed.this_index);
    ClassGroup *group = choose_group(definer->thread, definition);
    if (definition->is_hidden) {
        const char *base = definition->name ? definition->name->text : name->text;
        name = symbol_unique(&group->metadata,
                             arena_format(definer->scratch, "%s+0x%016lx", base, ++hidden_class_count));
    } else if (definition->name && definition->name != name) {
        throw_new(definer->thread, EXCEPTION_NO_CLASS_DEFINITION, "%s (wrong name: %s)",
                  definition->name->text, name->text);
        return false;
    }
    if (!check_package(definer, name))
        return false;
    Class *draft = &definer->draft;
    draft->name = name;
    draft->loader = definition->loader;
    draft->group = group;
    draft->keeper = group->keeper;
    draft->package = package_find_or_add(loader_default_module(draft->loader), package_name_of(name));
    draft->access = definer->parsed.access;
    draft->is_hidden = definition->is_hidden;
    draft->is_trusted = definition->is_trusted;
    draft->is_from_shortcut = definition->is_shortcut;
    draft->is_type_checked = definition->is_trusted && definition->is_hidden;
    draft->is_secondary = class_is_interface(draft);
    return true;
}

static Class *load_supertype(Definer *definer, uint16_t index, bool as_interface)
{
    const Class *draft = &definer->draft;
    Class *super =
        loader_load_supertype(definer->thread, draft->loader, draft->name, parsed_class_name(definer, index));
    return super && access_check_supertype(definer->thread, draft, super, as_interface) ? super : nullptr;
}

static bool load_supertypes(Definer *definer)
{
    Class *draft = &definer->draft;
    const ParsedClass *parsed = &definer->parsed;
    draft->interface_count = parsed->interface_count;
    draft->interfaces = METADATA_ARRAY(&draft->group->metadata, Class *, parsed->interface_count);
    for (uint32_t i = 0; i < parsed->interface_count; i++) {
        draft->interfaces[i] = load_supertype(definer, read_u2(parsed->interfaces + (size_t)i * 2), true);
        if (!draft->interfaces[i])
            return false;
    }
    if (parsed->super_index)
        draft->super = load_supertype(definer, parsed->super_index, false);
    return draft->super || !parsed->super_index;
}

/* The flight recorder's event classes get members that their files lack. */
static bool prepare_event_class(Definer *definer)
{
    Bytes bytes = recorder_prepare_event_class(definer->scratch, &definer->parsed, definer->draft.loader);
    if (!bytes.data)
        return true;
    Definition *extended = arena_copy(definer->scratch, definer->definition, sizeof *extended);
    extended->bytes = metadata_copy(&definer->draft.group->metadata, bytes.data, bytes.length);
    extended->length = (uint32_t)bytes.length;
    definer->definition = extended;
    definer->record = nullptr;
    definer->draft.verifier_log = (typeof(definer->draft.verifier_log)){};
    return parse(definer);
}

static void adopt_file(Definer *definer)
{
    Class *draft = &definer->draft;
    const ClassFile *file = &definer->parsed.file;
    draft->file = *file;
    draft->this_index = definer->parsed.this_index;
    draft->resolved = METADATA_ARRAY(&draft->group->metadata, _Atomic uint32_t, file->constant_count);
    draft->is_record = draft->super && (draft->access & ACCESS_FINAL) &&
                       symbol_is(draft->super->name, "java/lang/Record") &&
                       class_file_attribute(file, file->attributes, "Record").bytes;
}

/* The JDK's classes and hidden ones stay whole, as the archive takes them. */
static void keep_file(Definer *definer)
{
    constexpr uint32_t BEFORE_INTERFACES = 8;
    Class *draft = &definer->draft;
    ClassFile *file = &draft->file;
    if (definer->record)
        return;
    if (!draft->is_trusted && !draft->is_hidden && !draft->loader->is_privileged) {
        class_pack_file(definer->scratch, draft,
                        (uint32_t)(definer->parsed.interfaces - file->bytes) - BEFORE_INTERFACES);
        return;
    }
    MetadataArena *metadata = &draft->group->metadata;
    if (!draft->is_trusted || draft->is_hidden)
        file->bytes = metadata_copy(metadata, file->bytes, file->length);
    file->constant_offsets =
        metadata_copy(metadata, file->constant_offsets, file->constant_count * sizeof(uint32_t));
}

void method_complete(Method *method)
{
    uint32_t slots = !method_is_static(method);
    bool has_only_words = true;
    const char *type = method->descriptor->text + 1;
    for (; *type != ')'; type = descriptor_skip_type(type)) {
        bool is_wide = *type == 'J' || *type == 'D';
        slots += 1 + is_wide;
        has_only_words &= !is_wide && *type != 'F';
    }
    method->argument_slots = (uint8_t)slots;
    method->has_only_word_arguments = has_only_words;
    method->result = kind_of_letter(type[1]);
    method->dispatch_index = NO_DISPATCH_INDEX;
    atomic_store_explicit(&method->head.entry, stub_interpret, memory_order_relaxed);
}

static void make_methods(Definer *definer)
{
    Class *draft = &definer->draft;
    draft->method_count = definer->parsed.method_count;
    draft->methods = METADATA_ARRAY(&draft->group->metadata, Method, draft->method_count);
    for (uint32_t i = 0; i < draft->method_count; i++) {
        const ParsedMember *member = &definer->parsed.methods[i];
        Method *method = &draft->methods[i];
        method->name = class_symbol(draft, member->name_index);
        method->descriptor = class_symbol(draft, member->descriptor_index);
        method->attributes = member->attributes;
        method->code_length = (uint16_t)member->code_length;
        method->access = member->access;
        method->annotations = member->annotations;
        method_complete(method);
    }
}

static Class *allocate_with_virtual_table(Definer *definer)
{
    Class *draft = &definer->draft;
    VirtualTable table = {};
    if (class_is_interface(draft))
        interface_number_methods(draft);
    else
        table = virtual_table_plan(definer->scratch, draft->super, draft->package, draft->methods,
                                   draft->method_count);
    const Method *final = table.overridden_final;
    if (final) {
        throw_new(definer->thread, EXCEPTION_INCOMPATIBLE_CLASS_CHANGE,
                  "class %s overrides final method %s.%s%s", symbol_dotted(definer->scratch, draft->name),
                  class_external_name(definer->scratch, final->holder), final->name->text,
                  final->descriptor->text);
        return nullptr;
    }
    if (table.count >= NO_DISPATCH_INDEX) {
        throw_new(definer->thread, EXCEPTION_LINKAGE, "%s has more than %u virtual methods",
                  draft->name->text, NO_DISPATCH_INDEX - 1);
        return nullptr;
    }
    Class *class = class_is_interface(draft) ? secondary_allocate(draft->group, &table)
                                             : class_allocate(draft->group, &table);
    draft->virtual_count = table.count;
    memcpy(class, draft, sizeof *class);
    class->resolved[class->this_index] = low_address(class);
    class->nest_host = definer->definition->nest_host;
    for (uint32_t i = 0; i < class->method_count; i++)
        class->methods[i].holder = class;
    return class;
}

static bool build_supertypes(Definer *definer, Class *class)
{
    if (class->super && class->super->head.depth >= SUPERTYPE_LIMIT) {
        throw_new(definer->thread, EXCEPTION_LINKAGE, "%s has more than %u superclasses", class->name->text,
                  SUPERTYPE_LIMIT);
        return false;
    }
    VECTOR(Class *) secondaries = {};
    for (uint32_t i = 0; class->super && i < class->super->secondary_count; i++)
        VECTOR_PUSH(definer->scratch, &secondaries, class->super->secondaries[i]);
    for (uint32_t i = 0; i < class->interface_count; i++) {
        for (uint32_t j = 0; j < class->interfaces[i]->secondary_count; j++)
            VECTOR_PUSH(definer->scratch, &secondaries, class->interfaces[i]->secondaries[j]);
    }
    if (supertypes_build(definer->scratch, class, class->super, secondaries.items, secondaries.count))
        return true;
    throw_new(definer->thread, EXCEPTION_LINKAGE, "%s has too many interfaces", class->name->text);
    return false;
}

static void choose_shape(Class *class)
{
    static const struct {
        const char *name;
        ClassShape shape;
        ReferenceStrength strength;
    } special[] = {
        { "java/lang/Class", SHAPE_MIRROR, STRENGTH_STRONG },
        { "java/lang/ref/Reference", SHAPE_WEAK_INSTANCE, STRENGTH_STRONG },
        { "java/lang/ref/SoftReference", SHAPE_WEAK_INSTANCE, STRENGTH_SOFT },
        { "java/lang/ref/WeakReference", SHAPE_WEAK_INSTANCE, STRENGTH_WEAK },
        { "java/lang/ref/FinalReference", SHAPE_WEAK_INSTANCE, STRENGTH_FINAL },
        { "java/lang/ref/PhantomReference", SHAPE_WEAK_INSTANCE, STRENGTH_PHANTOM },
    };
    if (!class->super)
        return;
    class->head.shape = class->super->head.shape;
    class->strength = class->super->strength;
    for (size_t i = 0; class->loader == boot_loader && i < COUNT_OF(special); i++) {
        if (symbol_is(class->name, special[i].name)) {
            class->head.shape = special[i].shape;
            class->strength = special[i].strength;
        }
    }
}

/* A finalize method that only returns, as Object's does, is none. */
static bool has_finalizer(const Class *class)
{
    static const Method *_Atomic finalize;
    if (!finalize)
        finalize = class_declared_method(class->super ? core.object : class, symbol_of("finalize"), nullptr);
    if (class_is_interface(class) || !flags.EnableFinalization)
        return false;
    const Method *selected = method_widen(*class_virtual_slot(class, finalize->dispatch_index));
    return selected->code_length != 1;
}

static void trace_loading(const Definer *definer, const Class *class)
{
    const char *source = definer->record ? "shared objects file" : definer->definition->source;
    const Symbol *module = class->package->module->name;
    if (!source && class->is_trusted && module)
        source = arena_format(definer->scratch, "jrt:/%s", module->text);
    LOG(CLASS_LOAD, INFO, "%s source: %s", class_external_name(definer->scratch, class),
        source ? source : "unknown");
}

void class_add_to_list(Class *class)
{
    class_counts.loaded += class->file.bytes != nullptr;
    class->next_loaded = newest_class;
    while (!atomic_compare_exchange_weak(&newest_class, &class->next_loaded, class)) {
    }
}

static Class *build(Definer *definer)
{
    if (!(take_from_archive(definer) || parse(definer)) || !choose_name(definer) || !load_supertypes(definer))
        return nullptr;
    if (class_is_event(definer->draft.super) && !prepare_event_class(definer))
        return nullptr;
    adopt_file(definer);
    make_methods(definer);
    keep_file(definer);
    Class *class = allocate_with_virtual_table(definer);
    if (!class || !build_supertypes(definer, class))
        return nullptr;
    choose_shape(class);
    class->has_finalizer = has_finalizer(class);
    fields_lay_out_instance(definer->scratch, class, &definer->parsed);
    class_index_members(class);
    for (uint32_t i = 0; class->loader == boot_loader && i < class->method_count; i++)
        jit_classify_method(&class->methods[i]);
    mirror_create(definer->thread, class);
    mirror_set_definition(definer->thread, class, definer->definition);
    return class;
}

static Class *transform_and_build(Definer *definer)
{
    const Definition *given = definer->definition;
    ClassSource source = { given->loader, given->name, given->protection_domain,
                           .bytes = { given->bytes, given->length } };
    if (!AGENT_WANTS(CLASS_FILE_LOAD_HOOK) || given->is_hidden ||
        !agents_transform(definer->thread, definer->scratch, &source))
        return build(definer);
    Definition *changed = arena_copy(definer->scratch, given, sizeof *given);
    changed->bytes = source.bytes.data;
    changed->length = (uint32_t)source.bytes.length;
    changed->is_trusted = false;
    definer->definition = changed;
    Class *class = build(definer);
    if (class)
        class_keep_original(class, source.original);
    return class;
}

/* The boot loader has found a file for it. The library describes such a package by where that was, which it
 * could not do for one of generated classes, such as proxies. */
static void note_system_package(Package *package, const char *source)
{
    if (!package->module->name)
        package->source = source;
    package->has_classes = true;
}

static Class *define(Thread *thread, const Definition *definition, bool tolerates_duplicate)
{
    SCRATCH_ARENA(scratch);
    Definer definer = { .thread = thread, .scratch = &scratch, .definition = definition };
    int64_t start = RECORDER_START(ClassLoad);
    Class *class = transform_and_build(&definer);
    if (!class)
        return nullptr;
    Class *recorded = class->is_hidden ? class : constraints_record_class(class->loader, class);
    if (!recorded) {
        throw_constraint_violation(thread, class->loader, class);
        return nullptr;
    }
    bool is_from_file = definition->is_from_loader && definition->source;
    if (recorded != class && (tolerates_duplicate || (recorded->is_from_shortcut && is_from_file)))
        return recorded;
    if (recorded != class) {
        throw_new(thread, EXCEPTION_LINKAGE, "loader %s attempted duplicate class definition for %s.",
                  loader_description(&scratch, class->loader), class_external_name(&scratch, class));
        return nullptr;
    }
    if (tolerates_duplicate && class->loader == boot_loader && !class->package->has_classes)
        note_system_package(class->package, definition->source);
    if (is_from_file && !class->package->model)
        class->package->model = class;
    class_add_to_list(class);
    if (LOG_IS_ON(CLASS_LOAD, INFO))
        trace_loading(&definer, class);
    RECORD(ClassDefine, of_class(class), of_loader(class->loader));
    RECORD_SPAN(ClassLoad, start, of_class(class), of_loader(class->loader), of_loader(class->loader));
    if (AGENT_WANTS(CLASS_LOAD))
        agents_note_class_loaded(thread, class);
    return class;
}

Class *class_define(Thread *thread, const Definition *definition)
{
    return classes_make_room(thread, definition->length) ? define(thread, definition, false) : nullptr;
}

Class *class_define_or_find(Thread *thread, const Definition *definition)
{
    return define(thread, definition, true);
}
