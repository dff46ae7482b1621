#include "link/spin/spinner.h"

#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "link/method_handles.h"

constexpr uint32_t CLASS_FILE_MAGIC = 0xCAFEBABE;

bool signature_load(Thread *thread, const Class *viewer, const Symbol *descriptor, Signature *signature)
{
    const char *type = descriptor->text + 1;
    signature->count = signature->slots = 0;
    for (; *type != ')'; type = descriptor_skip_type(type)) {
        Class *class = accessible_type(thread, viewer, type);
        signature->slots += kind_slots(kind_of_letter(*type));
        if (!class || signature->slots > SPUN_PARAMETER_LIMIT)
            return false;
        signature->parameters[signature->count++] = class;
    }
    signature->result = accessible_type(thread, viewer, type + 1);
    return signature->result;
}

uint16_t spinner_argument(const Spinner *spinner, uint32_t position, ConstantTag tag)
{
    uint16_t index =
        position < spinner->argument_count ? read_u2(spinner->arguments + (size_t)position * 2) : 0;
    return constant_tag(&spinner->user->file, index) == tag ? index : 0;
}

/* Most significant byte first. */
static void write_bytes(ByteWriter *writer, uint64_t value, uint32_t count)
{
    uint64_t swapped = __builtin_bswap64(value << (64 - 8 * count));
    writer_append(writer, &swapped, count);
}

static void write_u2(ByteWriter *writer, uint32_t value)
{
    write_bytes(writer, value, 2);
}

/* ---- Constants ---- */

static uint16_t add_constant(Spinner *spinner, ConstantTag tag, uint64_t operands, uint32_t size)
{
    write_bytes(&spinner->constants, tag, 1);
    write_bytes(&spinner->constants, operands, size);
    return ++spinner->constant_count;
}

static uint16_t add_pair(Spinner *spinner, ConstantTag tag, uint16_t first, uint16_t second)
{
    return add_constant(spinner, tag, (uint32_t)first << 16 | second, 4);
}

static uint16_t add_utf8(Spinner *spinner, Utf8 utf8)
{
    uint16_t index = add_constant(spinner, TAG_UTF8, utf8.length, 2);
    writer_append(&spinner->constants, utf8.text, utf8.length);
    return index;
}

static uint16_t add_text(Spinner *spinner, const char *text)
{
    return add_utf8(spinner, (Utf8){ text, (uint32_t)strlen(text) });
}

static uint16_t add_member(Spinner *spinner, ConstantTag tag, uint16_t class, const char *name,
                           const char *descriptor)
{
    uint16_t name_index = add_text(spinner, name);
    return add_pair(spinner, tag, class,
                    add_pair(spinner, TAG_NAME_AND_TYPE, name_index, add_text(spinner, descriptor)));
}

static uint16_t find_known(const Spinner *spinner, const void *metadata)
{
    VECTOR_FOR_EACH (known, &spinner->known) {
        if (known->address == low_address(metadata))
            return known->index;
    }
    return 0;
}

static uint16_t note_known(Spinner *spinner, const void *metadata, uint16_t index)
{
    VECTOR_PUSH(spinner->arena, &spinner->known, { low_address(metadata), index });
    return index;
}

uint16_t spin_class_constant(Spinner *spinner, const Class *class)
{
    class = class_current(class);
    uint16_t index = find_known(spinner, class);
    return index ? index
                 : note_known(spinner, class,
                              add_constant(spinner, TAG_CLASS, add_text(spinner, class->name->text), 2));
}

uint16_t spin_string_constant(Spinner *spinner, Utf8 text)
{
    return add_constant(spinner, TAG_STRING, add_utf8(spinner, text), 2);
}

uint16_t spin_long_constant(Spinner *spinner, int64_t value)
{
    add_constant(spinner, TAG_LONG, (uint64_t)value, sizeof value);
    return spinner->constant_count++;
}

uint16_t spin_own_member(Spinner *spinner, ConstantTag tag, const char *name, const char *descriptor)
{
    return add_member(spinner, tag, spinner->this_index, name, descriptor);
}

/* ---- Code ---- */

void spin_instruction(Spinner *spinner, Opcode opcode)
{
    write_bytes(&spinner->code, opcode, 1);
}

void spin_with_operand(Spinner *spinner, Opcode opcode, uint16_t operand)
{
    write_bytes(&spinner->code, (uint32_t)opcode << 16 | operand, 3);
}

/* The instructions for the kinds come in this order. */
static uint32_t variant_of(Kind kind)
{
    static const uint8_t variants[KIND_COUNT] = {
        [KIND_LONG] = 1, [KIND_FLOAT] = 2, [KIND_DOUBLE] = 3, [KIND_REFERENCE] = 4, [KIND_VOID] = 5
    };
    return variants[kind];
}

void spin_load(Spinner *spinner, Kind kind, uint32_t slot)
{
    write_u2(&spinner->code, (OP_ILOAD + variant_of(kind)) << 8 | slot);
}

void spin_store(Spinner *spinner, Kind kind, uint32_t slot)
{
    write_u2(&spinner->code, (OP_ISTORE + variant_of(kind)) << 8 | slot);
}

void spin_return(Spinner *spinner, Kind kind)
{
    spin_instruction(spinner, (Opcode)(OP_IRETURN + variant_of(kind)));
}

void spin_text(Spinner *spinner, const char *text)
{
    spin_with_operand(spinner, OP_LDC_W,
                      spin_string_constant(spinner, (Utf8){ text, (uint32_t)strlen(text) }));
}

void spin_get_field(Spinner *spinner, const Field *field)
{
    uint16_t index = find_known(spinner, field);
    if (!index)
        index = note_known(spinner, field,
                           add_member(spinner, TAG_FIELD, spin_class_constant(spinner, field->holder),
                                      field->name->text, field->descriptor->text));
    spin_with_operand(spinner, OP_GETFIELD, index);
}

void spin_call(Spinner *spinner, const Class *named, const Method *method)
{
    uint16_t index = find_known(spinner, method);
    if (!index)
        index = note_known(spinner, method,
                           add_member(spinner, class_is_interface(named) ? TAG_INTERFACE_METHOD : TAG_METHOD,
                                      spin_class_constant(spinner, named), method->name->text,
                                      method->descriptor->text));
    if (method_is_static(method) || method->name->text[0] == '<') {
        spin_with_operand(spinner, method_is_static(method) ? OP_INVOKESTATIC : OP_INVOKESPECIAL, index);
    } else if (class_is_interface(named)) {
        spin_with_operand(spinner, OP_INVOKEINTERFACE, index);
        write_u2(&spinner->code, (uint32_t)method->argument_slots << 8);
    } else {
        spin_with_operand(spinner, OP_INVOKEVIRTUAL, index);
    }
}

void spin_library_call(Spinner *spinner, const char *class, const char *name, const char *descriptor)
{
    const Method *method = known_method(spinner->thread, &(KnownMethod)KNOWN_METHOD(class, name, descriptor));
    spin_call(spinner, method->holder, method);
}

Branch spin_branch(Spinner *spinner, Opcode opcode)
{
    Branch branch = { spinner->code.bytes.count };
    spin_with_operand(spinner, opcode, 0);
    return branch;
}

void spin_bind(Spinner *spinner, Branch branch)
{
    uint16_t distance = __builtin_bswap16((uint16_t)(spinner->code.bytes.count - branch.bci));
    memcpy(spinner->code.bytes.items + branch.bci + 1, &distance, sizeof distance);
}

Class *spinner_box(Spinner *spinner, Kind kind)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_BOOLEAN] = "java/lang/Boolean", [KIND_BYTE] = "java/lang/Byte",
        [KIND_CHAR] = "java/lang/Character",  [KIND_SHORT] = "java/lang/Short",
        [KIND_INT] = "java/lang/Integer",     [KIND_LONG] = "java/lang/Long",
        [KIND_FLOAT] = "java/lang/Float",     [KIND_DOUBLE] = "java/lang/Double",
    };
    return loader_try_load(spinner->thread, boot_loader, symbol_of(names[kind]));
}

/* ---- Members and the class ---- */

static void write_member(Spinner *spinner, ByteWriter *writer, AccessFlags access, const char *name,
                         const char *descriptor)
{
    write_u2(writer, access);
    write_u2(writer, add_text(spinner, name));
    write_u2(writer, add_text(spinner, descriptor));
}

void spin_field(Spinner *spinner, AccessFlags access, const char *name, const char *descriptor)
{
    write_member(spinner, &spinner->fields, access, name, descriptor);
    write_u2(&spinner->fields, 0);
    spinner->field_count++;
}

void spin_method(Spinner *spinner, SpunMethod method)
{
    constexpr uint32_t CODE_OVERHEAD = 12;
    ByteWriter *writer = &spinner->methods;
    Bytes code = writer_bytes(&spinner->code);
    write_member(spinner, writer, method.access, method.name, method.descriptor);
    write_u2(writer, 1);
    write_u2(writer, add_text(spinner, "Code"));
    write_bytes(writer, CODE_OVERHEAD + code.length, 4);
    write_u2(writer, method.max_stack);
    write_u2(writer, method.max_locals);
    write_bytes(writer, code.length, 4);
    writer_append(writer, code.data, code.length);
    write_bytes(writer, 0, 4); /* no handlers and no attributes */
    spinner->code.bytes.count = 0;
    spinner->method_count++;
}

void spinner_start(Spinner *spinner, const char *name)
{
    spinner->constants.arena = spinner->fields.arena = spinner->methods.arena = spinner->code.arena =
        spinner->arena;
    spinner->name = name;
    spinner->this_index = add_constant(spinner, TAG_CLASS, add_text(spinner, name), 2);
}

void spinner_start_beside_user(Spinner *spinner, const char *suffix)
{
    char *name = arena_format(spinner->arena, "%s%s", spinner->user->name->text, suffix);
    if (spinner->user->is_hidden)
        *strrchr(name, '+') = '_';
    spinner_start(spinner, name);
}

static Bytes write_class(Spinner *spinner)
{
    ByteWriter head = { .arena = spinner->arena };
    write_u2(&head, ACCESS_FINAL | ACCESS_SUPER | ACCESS_SYNTHETIC);
    write_u2(&head, spinner->this_index);
    write_u2(&head, spin_class_constant(spinner, core.object));
    write_u2(&head, spinner->interfaces.count);
    VECTOR_FOR_EACH (interface, &spinner->interfaces)
        write_u2(&head, spin_class_constant(spinner, *interface));

    ByteWriter file = { .arena = spinner->arena };
    write_bytes(&file, (uint64_t)CLASS_FILE_MAGIC << 32 | NEWEST_CLASS_VERSION, 8);
    write_u2(&file, spinner->constant_count + 1U);
    writer_append(&file, spinner->constants.bytes.items, spinner->constants.bytes.count);
    writer_append(&file, head.bytes.items, head.bytes.count);
    write_u2(&file, spinner->field_count);
    writer_append(&file, spinner->fields.bytes.items, spinner->fields.bytes.count);
    write_u2(&file, spinner->method_count);
    writer_append(&file, spinner->methods.bytes.items, spinner->methods.bytes.count);
    write_u2(&file, 0);
    return writer_bytes(&file);
}

static bool has_failed_interface(const Class *class)
{
    for (uint32_t i = 0; i < class->secondary_count; i++) {
        if (class->secondaries[i]->head.state == CLASS_FAILED)
            return true;
    }
    return false;
}

/* Whatever the class names, its user names too, and keeps alive. */
Class *spinner_define(Spinner *spinner, bool is_beside_user)
{
    static KnownField domain = KNOWN_FIELD("java/lang/Class", "protectionDomain");
    Thread *thread = spinner->thread;
    Class *user = spinner->user;
    Bytes bytes = write_class(spinner);
    Definition definition = { .loader = is_beside_user ? user->loader : boot_loader,
                              .bytes = bytes.data,
                              .length = (uint32_t)bytes.length,
                              .source = class_external_name(spinner->arena, user),
                              .nest_host = is_beside_user ? class_nest_host(thread, user) : nullptr,
                              .is_hidden = true,
                              .is_trusted = true };
    definition.is_weak = user->group != definition.loader->group && !user->group->is_permanent;
    if (is_beside_user)
        definition.protection_domain =
            handle_new(thread, object_load(class_mirror(user), known_offset(&domain)));
    bool lacks_nest = is_beside_user && !user->nest_host;
    Class *class = lacks_nest || thread_has_exception(thread) ? nullptr : class_define(thread, &definition);
    if (!class)
        return nullptr;
    if (is_beside_user)
        heap_keep_class(thread, class->group, user);
    VECTOR_FOR_EACH (known, &spinner->known)
        class->resolved[known->index] = known->address;
    if (class_initialize(thread, class))
        return class;
    spinner->has_failed_initializer = !thread->is_speculating && has_failed_interface(class);
    return nullptr;
}
