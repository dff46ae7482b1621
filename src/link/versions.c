#include "link/versions.h"

#include "archive/format.h"
#include "base/flags.h"
#include "code/stubs.h"
#include "heap/heap.h"
#include "link/building.h"
#include "link/method_handles.h"
#include "link/resolve.h"
#include "link/verification.h"
#include "object/packed_file.h"

static ClassHistory *history_of(Class *class)
{
    ClassHistory *known = class->history;
    if (known)
        return known;
    ClassHistory *fresh = METADATA_NEW(&class->group->metadata, ClassHistory);
    return atomic_compare_exchange_strong(&class->history, &known, fresh) ? fresh : known;
}

Class *class_make_twin(Class *class)
{
    if (!class->head.mirror.bits || class_current(class) != class)
        return class;
    ClassHistory *history = history_of(class);
    Class *known = history->twin;
    if (known)
        return known;
    Class *fresh =
        memcpy(METADATA_NEW(&class_version_group(class)->metadata, OldVersion), class, sizeof *class);
    fresh->group = class_version_group(class);
    fresh->keeper = fresh->group->keeper;
    return atomic_compare_exchange_strong(&history->twin, &known, fresh) ? fresh : known;
}

static bool bytes_are_equal(Bytes left, Bytes right)
{
    return left.length == right.length && memcmp(left.data, right.data, left.length) == 0;
}

Bytes class_original(Arena *arena, const Class *class)
{
    const ClassHistory *history = class->history;
    return history && history->original.data ? history->original : class_file_whole(arena, &class->file);
}

static void copy_original(Class *class, Bytes original)
{
    class->history->original =
        (Bytes){ metadata_copy(&class_version_group(class)->metadata, original.data, original.length),
                 original.length };
    class->history->owns_original = class->history->group;
}

void class_keep_original(Class *class, Bytes original)
{
    SCRATCH_ARENA(scratch);
    history_of(class);
    if (!bytes_are_equal(class_original(&scratch, class), original))
        copy_original(class, original);
}

void class_forget_dead_versions(const Class *class)
{
    for (OldVersion **link = &class->history->newest; *link;) {
        if (class_group_is_dead((*link)->class.group))
            *link = (*link)->older;
        else
            link = &(*link)->older;
    }
}

/* ---- Comparing two files' constants and code ---- */

static bool constants_agree(const Class *left, uint16_t left_index, const Class *right, uint16_t right_index);

static bool bootstraps_agree(const Class *left, uint16_t left_index, const Class *right, uint16_t right_index)
{
    const uint8_t *left_row = bootstrap_row(left, left_index);
    const uint8_t *right_row = bootstrap_row(right, right_index);
    bool agrees = read_u2(left_row + 2) == read_u2(right_row + 2) &&
                  constants_agree(left, read_u2(left_row), right, read_u2(right_row));
    for (size_t at = 4; agrees && at < 4 + 2 * (size_t)read_u2(left_row + 2); at += 2)
        agrees = constant_tag(&left->file, read_u2(left_row + at)) != TAG_DYNAMIC &&
                 constants_agree(left, read_u2(left_row + at), right, read_u2(right_row + at));
    return agrees;
}

static bool constants_agree(const Class *left, uint16_t left_index, const Class *right, uint16_t right_index)
{
    ConstantTag tag = constant_tag(&left->file, left_index);
    if (tag == TAG_UNUSABLE || tag != constant_tag(&right->file, right_index))
        return !left_index && !right_index;
    if (tag == TAG_UTF8)
        return class_symbol(left, left_index) == class_symbol(right, right_index);
    if (tag <= TAG_DOUBLE)
        return constant_bits(&left->file, left_index) == constant_bits(&right->file, right_index);
    const uint8_t *first = constant_operands(&left->file, left_index);
    const uint8_t *second = constant_operands(&right->file, right_index);
    if (tag == TAG_METHOD_HANDLE)
        return *first == *second && constants_agree(left, read_u2(first + 1), right, read_u2(second + 1));
    bool is_single = tag == TAG_CLASS || tag == TAG_STRING || tag == TAG_METHOD_TYPE;
    return (tag >= TAG_DYNAMIC ? bootstraps_agree(left, left_index, right, right_index)
                               : constants_agree(left, read_u2(first), right, read_u2(second))) &&
           (is_single || constants_agree(left, read_u2(first + 2), right, read_u2(second + 2)));
}

static uint32_t constant_operand_size(Opcode opcode)
{
    if (opcode == OP_LDC)
        return 1;
    return opcode == OP_LDC_W || opcode == OP_LDC2_W || (opcode >= OP_GETSTATIC && opcode <= OP_NEW) ||
                   opcode == OP_ANEWARRAY || opcode == OP_CHECKCAST || opcode == OP_INSTANCEOF ||
                   opcode == OP_MULTIANEWARRAY
               ? 2
               : 0;
}

static bool code_agrees(const Method *left, const Method *right)
{
    SCRATCH_ARENA(arena);
    const uint8_t *first =
        class_file_code(&arena, &left->holder->file, left->attributes, &(uint32_t){}).bytes;
    const uint8_t *second =
        class_file_code(&arena, &right->holder->file, right->attributes, &(uint32_t){}).bytes;
    for (uint32_t bci = 0; bci < left->code_length; bci += bytecode_length(first, bci)) {
        uint32_t size = constant_operand_size(first[bci]);
        uint32_t rest = bci + 1 + size;
        if (first[bci] != second[bci] ||
            memcmp(first + rest, second + rest, bci + bytecode_length(first, bci) - rest) != 0)
            return false;
        if (size && !constants_agree(left->holder, size == 1 ? first[bci + 1] : read_u2(first + bci + 1),
                                     right->holder, size == 1 ? second[bci + 1] : read_u2(second + bci + 1)))
            return false;
    }
    return true;
}

Method *method_current(const Method *method)
{
    const Class *class = class_current(method->holder);
    return class == method->holder ? (Method *)method : class->methods + (method - method->holder->methods);
}

bool method_is_obsolete(const Method *method)
{
    const Method *current = method_current(method);
    return current != method && method->code_length &&
           (method->code_length != current->code_length || !code_agrees(method, current));
}

/* ---- Checking a new file ---- */

static bool lists_constant(const Class *owner, Attribute list, const Class *other, uint16_t index)
{
    for (uint32_t at = 2; at + 2 <= list.length; at += 2) {
        if (constants_agree(owner, read_u2(list.bytes + at), other, index))
            return true;
    }
    return false;
}

static bool attributes_agree(const Class *class, const Class *draft)
{
    static const char *const names[] = { "NestHost", "NestMembers", "PermittedSubclasses", "Record" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Attribute old = class_file_attribute(&class->file, class->file.attributes, names[i]);
        Attribute new = class_file_attribute(&draft->file, draft->file.attributes, names[i]);
        if (!old.bytes != !new.bytes)
            return false;
        if (old.bytes && !(i == 0 ? constants_agree(class, read_u2(old.bytes), draft, read_u2(new.bytes))
                                  : read_u2(old.bytes) == read_u2(new.bytes)))
            return false;
        for (uint32_t at = 2; strcmp(names[i], "Record") != 0 && at + 2 <= new.length; at += 2) {
            if (!lists_constant(class, old, draft, read_u2(new.bytes + at)))
                return false;
        }
    }
    return true;
}

static bool supertypes_agree(const Class *draft, const ParsedClass *parsed)
{
    bool agrees = (parsed->super_index ? class_constant_name(draft, parsed->super_index) : nullptr) ==
                      (draft->super ? draft->super->name : nullptr) &&
                  parsed->interface_count == draft->interface_count;
    for (size_t i = 0; agrees && i < parsed->interface_count; i++)
        agrees =
            class_constant_name(draft, read_u2(parsed->interfaces + 2 * i)) == draft->interfaces[i]->name;
    return agrees;
}

static bool take_fields(Arena *arena, Class *draft, const ParsedClass *parsed)
{
    if (parsed->field_count != draft->field_count)
        return false;
    draft->fields =
        arena_copy(arena, draft->fields, (draft->field_count + draft->injected_field_count) * sizeof(Field));
    for (uint32_t i = 0; i < draft->field_count; i++) {
        const ParsedMember *member = &parsed->fields[i];
        Field *field = &draft->fields[i];
        if (field->name != class_symbol(draft, member->name_index) ||
            field->descriptor != class_symbol(draft, member->descriptor_index) ||
            field->access != member->access)
            return false;
        field->attributes = member->attributes;
    }
    return true;
}

static jvmtiError take_methods(Arena *arena, Class *draft, const ParsedClass *parsed)
{
    draft->methods = arena_copy(arena, draft->methods, draft->method_count * sizeof(Method));
    for (const ParsedMember *member = parsed->methods; member != parsed->methods + parsed->method_count;
         member++) {
        Method *method = class_declared_method(draft, class_symbol(draft, member->name_index),
                                               class_symbol(draft, member->descriptor_index));
        if (!method)
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
        if (method->access != member->access)
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
        method->attributes = member->attributes;
        method->code_length = (uint16_t)member->code_length;
    }
    return parsed->method_count == draft->method_count ? JVMTI_ERROR_NONE
                                                       : JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
}

static jvmtiError compare_shapes(Arena *arena, const Class *class, Class *draft, const ParsedClass *parsed)
{
    if (class_constant_name(draft, parsed->this_index) != class->name)
        return JVMTI_ERROR_NAMES_DONT_MATCH;
    if (!supertypes_agree(draft, parsed))
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    if ((parsed->access ^ class->access) & ~ACCESS_SUPER)
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    if (!attributes_agree(class, draft))
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    return take_fields(arena, draft, parsed) ? take_methods(arena, draft, parsed)
                                             : JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
}

jvmtiError class_check_version(Thread *thread, Arena *arena, Class *class, Bytes bytes, Class **draft)
{
    *draft = nullptr;
    if (bytes_are_equal(bytes, class_file_whole(arena, &class->file)))
        return JVMTI_ERROR_NONE;
    if (!classes_make_room(thread, bytes.length))
        return JVMTI_ERROR_OUT_OF_MEMORY;
    ParsedClass parsed;
    ParseVerdict verdict = class_file_parse(arena, bytes.data, (uint32_t)bytes.length,
                                            (ParseOptions){ .allows_preview = flags.EnablePreview }, &parsed);
    if (verdict != PARSE_ACCEPTED)
        return verdict == PARSE_UNSUPPORTED_VERSION ? JVMTI_ERROR_UNSUPPORTED_VERSION
                                                    : JVMTI_ERROR_INVALID_CLASS_FORMAT;
    history_of(class);
    Class *copy = *draft = arena_copy(arena, class, sizeof *class);
    copy->file = parsed.file;
    copy->this_index = parsed.this_index;
    copy->resolved = ARENA_ARRAY(arena, _Atomic uint32_t, parsed.file.constant_count);
    jvmtiError error = compare_shapes(arena, class, copy, &parsed);
    if (!error && !class_verify_draft(thread, copy))
        error = JVMTI_ERROR_FAILS_VERIFICATION;
    return error;
}

/* ---- Changing over ---- */

static void retire_version(Class *class)
{
    OldVersion *old = (OldVersion *)class_make_twin(class);
    old->older = class->history->newest;
    class->history->newest = old;
    class->history->twin = nullptr;
    old->class.methods =
        metadata_copy(&old->class.group->metadata, class->methods, class->method_count * sizeof(Method));
    for (uint32_t i = 0; i < class->method_count; i++)
        old->class.methods[i].holder = &old->class;
    jit_forget_code_of(class, &old->class);
    for (Method *method = old->class.methods; method != old->class.methods + class->method_count; method++) {
        method->head.entry = stub_interpret;
        method->is_leaf_routine = false;
        if (method->body && method->code_length)
            method->body->method = method;
    }
}

/* Reflection's cached members hold their annotations, and include inherited ones. */
static void count_redefinition(const Class *class)
{
    static KnownField count = KNOWN_FIELD("java/lang/Class", "classRedefinedCount");
    for (const Class *other = newest_class; other; other = other->next_loaded) {
        if (other->file.bytes && other->head.mirror.bits && class_is_subtype(other, class))
            OBJECT_FIELD(int32_t, class_mirror(other), known_offset(&count))++;
    }
}

/* Their addresses are their identities, so archived ones must be changed where they lie, in private pages. */
static void adopt_fields(Class *class, const Class *draft)
{
    if (class->field_count && address_is_archived(class->fields)) {
        uintptr_t start = align_down((uintptr_t)class->fields, PAGE_BYTES);
        uintptr_t end = align_up((uintptr_t)(class->fields + class->field_count), PAGE_BYTES);
        pages_protect((uint8_t *)start, end - start, PAGES_WRITABLE);
    }
    for (uint32_t i = 0; i < class->field_count; i++)
        class->fields[i].attributes = draft->fields[i].attributes;
}

static MetadataArena *begin_version(Thread *thread, Class *class)
{
    SCRATCH_ARENA(scratch);
    ClassHistory *history = class->history;
    bool is_rebuilt = !history->original.data && class->file.is_packed;
    history->original = class_original(&scratch, class);
    history->group = class_group_new(!flags.ClassUnloading);
    heap_new_root(thread, history->group, class_mirror(class));
    if (!history->keeper) {
        history->keeper = heap_new_root(thread, class->group, nullptr);
        history->keeper_block = class->group->root_block;
    }
    heap_before_store(thread, reference_decode(history->keeper_block), history->keeper);
    *history->keeper = history->group->keeper;
    if (history->owns_original || is_rebuilt)
        copy_original(class, history->original);
    return &history->group->metadata;
}

void class_adopt_version(Thread *thread, Class *class, const Class *draft)
{
    retire_version(class);
    MetadataArena *metadata = begin_version(thread, class);
    class->file = draft->file;
    class->file.bytes = metadata_copy(metadata, draft->file.bytes, draft->file.length);
    class->file.constant_offsets =
        metadata_copy(metadata, draft->file.constant_offsets, draft->file.constant_count * sizeof(uint32_t));
    class->this_index = draft->this_index;
    class->resolved = METADATA_ARRAY(metadata, _Atomic uint32_t, draft->file.constant_count);
    class->resolved[class->this_index] = low_address(class);
    class->failures = nullptr;
    class->archived_calls = nullptr;
    class->is_type_checked = draft->is_type_checked;
    adopt_fields(class, draft);
    for (uint32_t i = 0; i < class->method_count; i++) {
        Method *method = &class->methods[i];
        method->attributes = draft->methods[i].attributes;
        method->code_length = draft->methods[i].code_length;
        if (method->code_length)
            method->body = nullptr;
    }
    count_redefinition(class);
}
