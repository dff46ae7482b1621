/* training.c: what a run has to tell the next. */
#include "base/flags.h"
#include "dump/dump.h"
#include "jit/archived/archived_code.h"
#include "link/modules.h"
#include "object/known.h"
#include "object/packed_file.h"

static Bytes resolved_strings(Arena *arena, const Class *class)
{
    ByteWriter writer = { .arena = arena };
    for (uint32_t i = 1; i < class->file.constant_count; i++) {
        if (class->resolved[i] && constant_tag(&class->file, i) == TAG_STRING)
            writer_number(&writer, i);
    }
    return writer_bytes(&writer);
}

static Bytes linked_calls(Arena *arena, const Class *class)
{
    ByteWriter writer = { .arena = arena };
    for (uint32_t method = 0; method < class->method_count; method++) {
        const MethodBody *body = class->methods[method].body;
        for (uint32_t i = 0; body && i < body->linked_call_count; i++) {
            if (!body->linked_calls[i].adapter)
                continue;
            writer_number(&writer, method);
            writer_number(&writer, body->linked_calls[i].bci);
        }
    }
    return writer_bytes(&writer);
}

static TrainedClass describe(Arena *arena, const Class *class)
{
    TrainedClass trained = { .name = class->name->text };
    if (!class->file.bytes || (class->is_trusted && class->loader != boot_loader))
        return trained;
    Bytes whole = class_file_whole(arena, &class->file);
    trained.content = fingerprint_of(whole.data, whole.length);
    if (class->is_trusted) {
        trained.strings = resolved_strings(arena, class);
        trained.calls = linked_calls(arena, class);
    } else {
        const VerifierLog *log = class->verifier_log;
        trained.bytes = whole;
        trained.verification = log ? (Bytes){ log->bytes, log->length } : (Bytes){};
    }
    return trained;
}

static bool is_of_use(const Class *class)
{
    const Class *element = class;
    while (class_is_array(element))
        element = class_component(element);
    if (element->is_hidden || class_is_primitive(class))
        return false;
    if (flags.TrainOnlyJavaBase && element->package->module != java_base)
        return false;
    return element->loader == boot_loader ? element->is_trusted : element == class;
}

Training training_gather(Arena *arena)
{
    Training training = {};
    VECTOR(const Class *) classes = {};
    for (const Class *class = newest_class; class; class = class->next_loaded) {
        if (is_of_use(class))
            VECTOR_PUSH(arena, &classes, class);
    }
    while (classes.count)
        VECTOR_PUSH(arena, &training.classes, describe(arena, VECTOR_POP(&classes)));
    training_add_compilations(arena, &training);
    return training;
}
