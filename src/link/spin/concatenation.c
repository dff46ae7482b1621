/* concatenation.c: a method that measures the parts of a string, and then fills an array of just
 * that size. */
#include "classfile/descriptor.h"
#include "heap/java_string.h"
#include "link/spin/spinner.h"

#define HELPER "java/lang/StringConcatHelper"
#define TEXT "Ljava/lang/String;"

constexpr char ARGUMENT_TAG = 1;
constexpr char CONSTANT_TAG = 2;
constexpr int64_t IS_WIDE = (int64_t)1 << 32; /* the helper keeps a length and a coder in one long */
constexpr uint32_t MAX_STACK = 7;

typedef struct {
    Utf8 prefix; /* the constant text before it */
    Kind kind;
    uint32_t slot;
} Part;

typedef struct {
    VECTOR(Part) parts;
    Utf8 suffix;
    const char *erased_descriptor;
    uint32_t slots;
} Recipe;

static Utf8 string_argument(const Spinner *spinner, uint32_t position)
{
    const ClassFile *file = &spinner->user->file;
    uint16_t index = spinner_argument(spinner, position, TAG_STRING);
    return index ? constant_utf8(file, constant_first(file, index)) : (Utf8){};
}

static Utf8 take_text(ByteWriter *text)
{
    Utf8 taken = { text->bytes.count ? (const char *)text->bytes.items : "", text->bytes.count };
    *text = (ByteWriter){ .arena = text->arena };
    return taken;
}

static void add_part(const Spinner *spinner, Recipe *recipe, Utf8 prefix, Kind kind)
{
    VECTOR_PUSH(spinner->arena, &recipe->parts, { prefix, kind, recipe->slots });
    recipe->slots += kind_slots(kind);
    recipe->erased_descriptor =
        kind == KIND_REFERENCE
            ? arena_format(spinner->arena, "%sLjava/lang/Object;", recipe->erased_descriptor)
            : arena_format(spinner->arena, "%s%c", recipe->erased_descriptor, kind_letter(kind));
}

static bool read_recipe(const Spinner *spinner, Recipe *recipe)
{
    Utf8 tags = string_argument(spinner, 0);
    const char *type = spinner->site.descriptor->text + 1;
    ByteWriter text = { .arena = spinner->arena };
    uint32_t constants = 1;
    for (uint32_t i = 0; i < tags.length; i++) {
        Utf8 piece =
            tags.text[i] == CONSTANT_TAG ? string_argument(spinner, constants++) : (Utf8){ &tags.text[i], 1 };
        if (!piece.text || text.bytes.count + piece.length > UINT16_MAX ||
            (tags.text[i] == ARGUMENT_TAG && *type == ')'))
            return false;
        if (tags.text[i] == ARGUMENT_TAG) {
            add_part(spinner, recipe, take_text(&text), kind_of_letter(*type));
            type = descriptor_skip_type(type);
        } else {
            writer_append(&text, piece.text, piece.length);
        }
    }
    recipe->suffix = take_text(&text);
    return tags.text && constants == spinner->argument_count && strcmp(type, ")" TEXT) == 0 &&
           recipe->slots <= SPUN_PARAMETER_LIMIT;
}

static bool is_converted_first(Kind kind)
{
    return kind == KIND_REFERENCE || kind == KIND_FLOAT || kind == KIND_DOUBLE;
}

static void convert_in_place(Spinner *spinner, const Part *part)
{
    spin_load(spinner, part->kind, part->slot);
    spin_library_call(spinner, HELPER, "stringOf",
                      part->kind == KIND_REFERENCE
                          ? "(Ljava/lang/Object;)" TEXT
                          : arena_format(spinner->arena, "(%c)" TEXT, kind_letter(part->kind)));
    spin_store(spinner, KIND_REFERENCE, part->slot);
}

/* Loads the part, and gives its type as the helper takes it. */
static const char *load_part(Spinner *spinner, const Part *part)
{
    spin_load(spinner, is_converted_first(part->kind) ? KIND_REFERENCE : part->kind, part->slot);
    if (is_converted_first(part->kind))
        return TEXT;
    return part->kind == KIND_BYTE || part->kind == KIND_SHORT
               ? "I"
               : arena_format(spinner->arena, "%c", kind_letter(part->kind));
}

/* The suffix's length is added when the array is made. */
static int64_t measure_constants(const Spinner *spinner, const Recipe *recipe)
{
    int64_t measure = characters_decode(spinner->arena, recipe->suffix).is_wide ? IS_WIDE : 0;
    VECTOR_FOR_EACH (part, &recipe->parts) {
        Characters prefix = characters_decode(spinner->arena, part->prefix);
        measure = (measure + prefix.length) | (prefix.is_wide ? IS_WIDE : 0);
    }
    return measure;
}

static void write_code(Spinner *spinner, const Recipe *recipe)
{
    uint32_t measure = recipe->slots;
    uint32_t buffer = measure + kind_slots(KIND_LONG);
    VECTOR_FOR_EACH (part, &recipe->parts) {
        if (is_converted_first(part->kind))
            convert_in_place(spinner, part);
    }
    spin_with_operand(spinner, OP_LDC2_W, spin_long_constant(spinner, measure_constants(spinner, recipe)));
    VECTOR_FOR_EACH (part, &recipe->parts)
        spin_library_call(spinner, HELPER, "mix",
                          arena_format(spinner->arena, "(J%s)J", load_part(spinner, part)));
    spin_store(spinner, KIND_LONG, measure);
    spin_with_operand(spinner, OP_LDC_W, spin_string_constant(spinner, recipe->suffix));
    spin_load(spinner, KIND_LONG, measure);
    spin_library_call(spinner, HELPER, "newArrayWithSuffix", "(" TEXT "J)[B");
    spin_instruction(spinner, OP_DUP);
    spin_store(spinner, KIND_REFERENCE, buffer);
    spin_load(spinner, KIND_LONG, measure);
    for (uint32_t i = recipe->parts.count; i-- > 0;) {
        spin_load(spinner, KIND_REFERENCE, buffer);
        const char *type = load_part(spinner, &recipe->parts.items[i]);
        spin_with_operand(spinner, OP_LDC_W, spin_string_constant(spinner, recipe->parts.items[i].prefix));
        spin_library_call(spinner, HELPER, "prepend", arena_format(spinner->arena, "(J[B%s" TEXT ")J", type));
    }
    spin_library_call(spinner, HELPER, "newString", "([BJ)" TEXT);
    spin_return(spinner, KIND_REFERENCE);
}

static bool joins_two_objects(const Recipe *recipe)
{
    const Part *parts = recipe->parts.items;
    return recipe->parts.count == 2 && parts[0].kind == KIND_REFERENCE && parts[1].kind == KIND_REFERENCE &&
           !parts[0].prefix.length && !parts[1].prefix.length && !recipe->suffix.length;
}

Method *spin_concatenation(Spinner *spinner)
{
    static KnownMethod join =
        KNOWN_METHOD(HELPER, "simpleConcat", "(Ljava/lang/Object;Ljava/lang/Object;)" TEXT);
    Recipe recipe = { .erased_descriptor = "(" };
    if (!read_recipe(spinner, &recipe))
        return nullptr;
    if (joins_two_objects(&recipe))
        return known_method(spinner->thread, &join);
    spinner_start(spinner, "java/lang/String$$StringConcat");
    write_code(spinner, &recipe);
    spin_method(spinner, (SpunMethod){ ACCESS_STATIC, "concat",
                                       arena_format(spinner->arena, "%s)" TEXT, recipe.erased_descriptor),
                                       recipe.slots + 3, MAX_STACK });
    Class *class = spinner_define(spinner, false);
    return class ? class->methods : nullptr;
}
