/* frames.c: the types in the current frame, and the frames that the StackMapTable declares. */
#include "base/bit_set.h"
#include "classfile/descriptor.h"
#include "classfile/verify/state.h"

/* Where each form of entry begins. */
enum : uint8_t {
    FORM_ONE_OPERAND = 64,
    FORM_RESERVED = 128,
    FORM_ONE_OPERAND_FAR = 247,
    FORM_SAME_FAR = 251, /* those just below chop locals, and those just above append */
    FORM_FULL = 255,
};

typedef struct {
    Verifier *verifier;
    const uint8_t *next;
    const uint8_t *end;
    BitSet starts;
} TableReader;

[[noreturn]] static void malformed(const TableReader *reader, const char *what)
{
    Verifier *verifier = reader->verifier;
    verifier_stop(verifier, VERIFY_MALFORMED,
                  arena_format(verifier->arena, "StackMapTable format error: %s", what));
}

static uint8_t next_byte(TableReader *reader)
{
    if (reader->next == reader->end)
        malformed(reader, "access beyond the end of attribute");
    return *reader->next++;
}

static uint16_t next_pair(TableReader *reader)
{
    uint16_t high = next_byte(reader);
    return (uint16_t)(high << 8 | next_byte(reader));
}

static bool is_start(const TableReader *reader, uint32_t bci)
{
    return bci < reader->verifier->code.length && bit_set_has(reader->starts, bci);
}

static Type next_type(TableReader *reader)
{
    Verifier *verifier = reader->verifier;
    uint8_t sort = next_byte(reader);
    if (sort < SORT_NAMED)
        return type_plain(sort);
    if (sort > SORT_UNINITIALIZED)
        malformed(reader, "bad verification type");
    uint16_t operand = next_pair(reader);
    if (sort == SORT_NAMED) {
        if (constant_tag(verifier->file, operand) != TAG_CLASS)
            malformed(reader, "bad class index");
        return type_of_class_constant(verifier, operand);
    }
    if (!is_start(reader, operand) || verifier->code.bytes[operand] != OP_NEW)
        malformed(reader, "bad offset for Uninitialized");
    return type_make(SORT_UNINITIALIZED, operand);
}

/* A new array: the `*length` types of `kept`, and then `count` more from the table. */
static Type *append_types(TableReader *reader, const Type *kept, uint32_t *length, uint32_t count,
                          uint32_t limit)
{
    if (count > limit)
        malformed(reader, "bad type array size");
    Type *types =
        arena_allocate_uninitialized(reader->verifier->scratch, (*length + 2 * count) * sizeof(Type));
    for (uint32_t i = 0; i < *length; i++)
        types[i] = kept[i];
    for (uint32_t i = 0; i < count; i++) {
        Type type = next_type(reader);
        types[(*length)++] = type;
        if (type_is_wide(type))
            types[(*length)++] = type_plain(SORT_SECOND_HALF);
    }
    if (*length > limit)
        malformed(reader, "bad type array size");
    return types;
}

static void chop_locals(const TableReader *reader, TypeFrame *frame, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (frame->local_count == 0)
            malformed(reader, "bad chop");
        frame->local_count -= type_sort(frame->locals[frame->local_count - 1]) == SORT_SECOND_HALF ? 2 : 1;
    }
}

static bool has_uninitialized_this(const TypeFrame *frame)
{
    for (uint32_t i = 0; i < frame->local_count; i++) {
        if (type_sort(frame->locals[i]) == SORT_UNINITIALIZED_THIS)
            return true;
    }
    return false;
}

/* Turns the previous frame into the next, and returns the entry's offset delta. */
static uint32_t read_entry(TableReader *reader, TypeFrame *frame)
{
    const Bytecode *code = &reader->verifier->code;
    uint8_t form = next_byte(reader);
    if (form >= FORM_RESERVED && form < FORM_ONE_OPERAND_FAR)
        malformed(reader, "reserved frame type");
    uint32_t delta = form < FORM_RESERVED ? form % FORM_ONE_OPERAND : next_pair(reader);
    uint32_t operands = form >= FORM_ONE_OPERAND && form <= FORM_ONE_OPERAND_FAR;
    if (form == FORM_FULL) {
        frame->local_count = 0;
        frame->locals =
            append_types(reader, nullptr, &frame->local_count, next_pair(reader), code->max_locals);
        operands = next_pair(reader);
    } else if (form > FORM_SAME_FAR) {
        frame->locals =
            append_types(reader, frame->locals, &frame->local_count, form - FORM_SAME_FAR, code->max_locals);
    } else if (form > FORM_ONE_OPERAND_FAR) {
        chop_locals(reader, frame, FORM_SAME_FAR - form);
    }
    frame->depth = 0;
    frame->stack = append_types(reader, nullptr, &frame->depth, operands, code->max_stack);
    frame->must_call_constructor = has_uninitialized_this(frame);
    return delta;
}

static void read_table(Verifier *verifier, Attribute table)
{
    const Bytecode *code = &verifier->code;
    TableReader reader = { verifier, table.bytes, table.bytes + table.length,
                           bit_set_create(verifier->scratch, code->length) };
    for (uint32_t bci = 0; bci < code->length; bci += bytecode_length(code->bytes, bci))
        bit_set_add(reader.starts, bci);
    verifier->declared_frames = ARENA_ARRAY(verifier->scratch, const TypeFrame *, code->length);
    TypeFrame frame = verifier->frame;
    frame.locals = arena_copy(verifier->scratch, frame.locals, frame.local_count * sizeof(Type));
    uint32_t bci = UINT32_MAX;
    for (uint32_t left = next_pair(&reader); left > 0; left--) {
        bci += read_entry(&reader, &frame) + 1;
        if (!is_start(&reader, bci))
            verifier_reject(verifier, "StackMapTable error: bad offset");
        verifier->declared_frames[bci] = arena_copy(verifier->scratch, &frame, sizeof frame);
    }
    if (reader.next != reader.end)
        malformed(&reader, "wrong attribute size");
}

static void add_argument(Verifier *verifier, Type type)
{
    if (verifier->frame.local_count + type_is_wide(type) >= verifier->code.max_locals)
        verifier_stop(verifier, VERIFY_MALFORMED, "Arguments can't fit into locals");
    frame_set_local(verifier, verifier->frame.local_count, type);
}

void frames_prepare(Verifier *verifier, VerifiedMethod method, uint32_t code_attributes)
{
    bool is_unconstructed = verifier->is_constructor && type_sort(verifier->super_type) == SORT_NAMED;
    verifier->frame = (TypeFrame){ .locals = ARENA_ARRAY(verifier->scratch, Type, verifier->code.max_locals),
                                   .stack = ARENA_ARRAY(verifier->scratch, Type, verifier->code.max_stack),
                                   .must_call_constructor = is_unconstructed };
    if (!method.is_static)
        add_argument(verifier, is_unconstructed ? type_plain(SORT_UNINITIALIZED_THIS) : verifier->this_type);
    const char *type = method.descriptor.text + 1;
    for (; *type != ')'; type = descriptor_skip_type(type))
        add_argument(verifier, type_of_descriptor(verifier, type));
    verifier->result = type + 1;
    verifier->declared_frames = nullptr;
    Attribute table = class_file_attribute(verifier->file, code_attributes, "StackMapTable");
    if (table.bytes)
        read_table(verifier, table);
}

static void check_types(Verifier *verifier, const Type *found, const Type *wanted, uint32_t count,
                        const char *complaint, uint32_t target)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!type_equals(found[i], wanted[i]) && !type_is_assignable(verifier, found[i], wanted[i]))
            verifier_reject_type(verifier, arena_format(verifier->arena, "%s %u", complaint, target),
                                 found[i], wanted[i]);
    }
}

void frame_check_target(Verifier *verifier, const TypeFrame *frame, uint32_t target, const char *complaint)
{
    const TypeFrame *declared = verifier->declared_frames ? verifier->declared_frames[target] : nullptr;
    if (!declared)
        verifier_reject(verifier, arena_format(verifier->arena,
                                               "Expecting a stackmap frame at branch target %u", target));
    if (frame->depth != declared->depth ||
        (frame->must_call_constructor && !declared->must_call_constructor)) {
        verifier->outcome.reason = "Current frame's stack size or flags do not match the stack map's.";
        verifier_reject(verifier, arena_format(verifier->arena, "%s %u", complaint, target));
    }
    check_types(verifier, frame->locals, declared->locals, declared->local_count, complaint, target);
    check_types(verifier, frame->stack, declared->stack, declared->depth, complaint, target);
}

void frame_adopt(Verifier *verifier, const TypeFrame *declared)
{
    TypeFrame *frame = &verifier->frame;
    memset(frame->locals, 0, frame->local_count * sizeof(Type));
    memcpy(frame->locals, declared->locals, declared->local_count * sizeof(Type));
    memcpy(frame->stack, declared->stack, declared->depth * sizeof(Type));
    frame->local_count = declared->local_count;
    frame->depth = declared->depth;
    frame->must_call_constructor = declared->must_call_constructor;
    verifier->locals_version++;
}

void frame_push(Verifier *verifier, Type type)
{
    TypeFrame *frame = &verifier->frame;
    if (frame->depth + type_is_wide(type) >= verifier->code.max_stack)
        verifier_reject(verifier, "Operand stack overflow");
    frame->stack[frame->depth++] = type;
    if (type_is_wide(type))
        frame->stack[frame->depth++] = type_plain(SORT_SECOND_HALF);
}

static Type pop_slots(Verifier *verifier, uint32_t count)
{
    if (verifier->frame.depth < count)
        verifier_reject(verifier, "Operand stack underflow");
    verifier->frame.depth -= count;
    return verifier->frame.stack[verifier->frame.depth];
}

Type frame_pop_as(Verifier *verifier, Type wanted)
{
    Type found = pop_slots(verifier, 1 + type_is_wide(wanted));
    if (!type_equals(found, wanted) && !type_is_assignable(verifier, found, wanted))
        verifier_reject_type(verifier, "Bad type on operand stack", found, wanted);
    return found;
}

Type frame_pop_reference(Verifier *verifier)
{
    Type found = pop_slots(verifier, 1);
    if (!type_is_reference(found))
        verifier_reject_type(verifier, "Bad type on operand stack", found, verifier->object_type);
    return found;
}

static void set_slot(TypeFrame *frame, uint32_t index, Type type)
{
    if (index >= frame->local_count)
        frame->local_count = index + 1;
    frame->locals[index] = type;
}

/* Overwriting either half of a long or double destroys the other. */
void frame_set_local(Verifier *verifier, uint32_t index, Type type)
{
    TypeFrame *frame = &verifier->frame;
    uint32_t last = index + type_is_wide(type);
    if (type_equals(frame->locals[index], type))
        return;
    if (index > 0 && type_is_wide(frame->locals[index - 1]))
        frame->locals[index - 1] = type_plain(SORT_TOP);
    if (type_is_wide(frame->locals[last]))
        frame->locals[last + 1] = type_plain(SORT_TOP);
    set_slot(frame, last, type_plain(SORT_SECOND_HALF));
    set_slot(frame, index, type);
    verifier->locals_version++;
}

void frame_replace(Verifier *verifier, Type old, Type replacement)
{
    TypeFrame *frame = &verifier->frame;
    for (uint32_t i = 0; i < frame->local_count; i++) {
        if (type_equals(frame->locals[i], old))
            frame_set_local(verifier, i, replacement);
    }
    for (uint32_t i = 0; i < frame->depth; i++) {
        if (type_equals(frame->stack[i], old))
            frame->stack[i] = replacement;
    }
}
