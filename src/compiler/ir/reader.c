/* reader.c: reads the text that printer.c writes. A value keeps its number, and may be used before its line.
 */
#include "compiler/ir/text.h"

#include <ctype.h>
#include <stdlib.h>

constexpr int64_t NUMBER_LIMIT = 100000; /* of a value or a block */

typedef struct {
    Graph *graph;
    const char *next;
    uint32_t line;
    const char *complaint;
    NodeVector values; /* by number; a value's `block` is null until it is defined */
    Block *block;
} Reader;

static void complain(Reader *reader, const char *complaint)
{
    if (!reader->complaint)
        reader->complaint = arena_format(reader->graph->arena, "line %u: %s", reader->line, complaint);
    reader->next = "";
}

static char peek(Reader *reader)
{
    reader->next += strspn(reader->next, " \t\r");
    if (*reader->next == ';')
        reader->next += strcspn(reader->next, "\n");
    return *reader->next;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool accept(Reader *reader, const char *text)
{
    size_t length = strlen(text);
    peek(reader);
    if (strncmp(reader->next, text, length) != 0 ||
        (is_word_character(text[length - 1]) && is_word_character(reader->next[length])))
        return false;
    reader->next += length;
    return true;
}

static bool accept_word(Reader *reader, const Word *words, uint32_t *value)
{
    while (words->text && !accept(reader, words->text))
        words++;
    *value = words->value;
    return words->text;
}

static uint32_t read_word(Reader *reader, const Word *words)
{
    uint32_t value;
    if (!accept_word(reader, words, &value))
        complain(reader, "an unknown word");
    return value;
}

static void expect(Reader *reader, const char *text)
{
    if (!accept(reader, text))
        complain(reader, arena_format(reader->graph->arena, "expected '%s'", text));
}

static int64_t read_number(Reader *reader)
{
    char *end;
    int64_t number = strtoll(reader->next, &end, 10);
    if (end == reader->next)
        complain(reader, "expected a number");
    else
        reader->next = end;
    return number;
}

static uint32_t read_index(Reader *reader)
{
    int64_t number = read_number(reader);
    if (number >= 0 && number < NUMBER_LIMIT)
        return (uint32_t)number;
    complain(reader, "a number is out of range");
    return 0;
}

static bool accept_numbered(Reader *reader, char letter)
{
    if (peek(reader) != letter || !isdigit((unsigned char)reader->next[1]))
        return false;
    reader->next++;
    return true;
}

/* ---- Values and states ---- */

static Node *read_numbered_value(Reader *reader)
{
    uint32_t number = read_index(reader);
    while (reader->values.count <= number)
        VECTOR_PUSH(reader->graph->arena, &reader->values, nullptr);
    Node **value = &reader->values.items[number];
    if (!*value) {
        *value = ARENA_NEW(reader->graph->arena, Node);
        **value = (Node){ .op = IR_PHI, .kind = KIND_VOID, .alias = ALIAS_NONE, .id = number };
    }
    return *value;
}

static Node *read_virtual(Reader *reader)
{
    Node *object = read_numbered_value(reader);
    object->op = IR_VIRTUAL;
    object->type = TYPE_REFERENCE;
    return object;
}

/* Null if no value comes next. */
static Node *accept_value(Reader *reader)
{
    uint32_t type;
    if (accept_numbered(reader, 'v'))
        return read_numbered_value(reader);
    if (accept(reader, "virtual:"))
        return read_virtual(reader);
    if (accept(reader, "class:"))
        return graph_class(reader->graph, (ClassId){ read_index(reader) });
    if (!accept_word(reader, type_words, &type))
        return nullptr;
    expect(reader, ":");
    return graph_constant(reader->graph, (Type)type, read_number(reader));
}

static Node *read_value(Reader *reader)
{
    Node *value = accept_value(reader);
    if (!value)
        complain(reader, "expected a value");
    return value;
}

static Snapshot *read_snapshots(Reader *reader)
{
    if (!accept(reader, "object("))
        return nullptr;
    Node *object = read_virtual(reader);
    VECTOR(SnapshotField) fields = {};
    while (!reader->complaint && !accept(reader, ")")) {
        Kind kind = (Kind)read_word(reader, kind_words);
        expect(reader, "@");
        uint32_t offset = read_index(reader);
        VECTOR_PUSH(reader->graph->arena, &fields, { offset, kind, read_value(reader) });
    }
    Snapshot *snapshot =
        arena_allocate(reader->graph->arena, sizeof(Snapshot) + fields.count * sizeof(SnapshotField));
    snapshot->object = object;
    VECTOR_FOR_EACH (field, &fields)
        snapshot->fields[snapshot->field_count++] = *field;
    snapshot->next = read_snapshots(reader);
    return snapshot;
}

static FrameState *read_frames(Reader *reader)
{
    if (!accept(reader, "state("))
        return nullptr;
    FrameState *state = ARENA_NEW(reader->graph->arena, FrameState);
    state->method.index = read_index(reader);
    expect(reader, "@");
    state->bci = (uint16_t)read_index(reader);
    NodeVector values = {};
    uint16_t *count = &state->local_count;
    while (!reader->complaint && !accept(reader, ")")) {
        count = accept(reader, "|") ? &state->stack_depth : count;
        VECTOR_PUSH(reader->graph->arena, &values, accept(reader, "_") ? nullptr : read_value(reader));
        ++*count;
    }
    state->values = values.items;
    state->caller = read_frames(reader);
    return state;
}

static FrameState *read_state(Reader *reader)
{
    FrameState *state = read_frames(reader);
    if (state)
        state->snapshots = read_snapshots(reader);
    return state;
}

/* ---- Lines ---- */

static Block *read_block_number(Reader *reader)
{
    uint32_t number = read_index(reader);
    while (reader->graph->blocks.count <= number)
        block_create(reader->graph);
    return reader->graph->blocks.items[number];
}

static void read_edges(Reader *reader, const char *arrow, BlockVector *edges)
{
    if (!accept(reader, arrow))
        return;
    while (accept_numbered(reader, 'b'))
        VECTOR_PUSH(reader->graph->arena, edges, read_block_number(reader));
}

static bool accept_attribute(Reader *reader, Node *node)
{
    uint32_t flag;
    if (accept(reader, "constant="))
        node->constant = read_number(reader);
    else if (accept(reader, "kind="))
        node->kind = (Kind)read_word(reader, kind_words);
    else if (accept(reader, "shift="))
        node->shift = (uint8_t)read_index(reader);
    else if (accept(reader, "bytes="))
        node->vector_bytes = (uint8_t)read_index(reader);
    else if (accept(reader, "widening="))
        node->widening = (uint8_t)read_index(reader);
    else if (accept(reader, "alias="))
        node->alias = (Alias)(read_index(reader) & ALIAS_ANY);
    else if (accept(reader, "reason="))
        node->reason = (TrapReason)read_word(reader, reason_words);
    else if (accept_word(reader, flag_words, &flag))
        node->flags |= flag;
    else
        return false;
    return true;
}

static Operation read_operation(Reader *reader)
{
    for (Operation op = 0; op < IR_OPERATION_COUNT; op++) {
        if (!(operation_table[op].properties & IS_FLOATING) && accept(reader, operation_table[op].text))
            return op;
    }
    complain(reader, "an unknown operation");
    return IR_UNREACHABLE;
}

static void read_node(Reader *reader)
{
    Graph *graph = reader->graph;
    bool has_value = accept_numbered(reader, 'v');
    Node *node = has_value ? read_numbered_value(reader) : node_create(graph, IR_JUMP, TYPE_VOID, 0, nullptr);
    if (has_value)
        expect(reader, "=");
    if (node->block || node->op == IR_VIRTUAL)
        complain(reader, "a value is defined twice");
    node->op = read_operation(reader);
    node->type = has_value ? (Type)read_word(reader, type_words) : TYPE_VOID;
    if (type_is_integer(node->type))
        node->range = range_of_type(node->type);
    for (uint32_t relation; accept_word(reader, relation_words, &relation);)
        node->relation |= relation;
    NodeVector inputs = {};
    for (Node *input = accept_value(reader); input; input = accept_value(reader))
        VECTOR_PUSH(graph->arena, &inputs, input);
    node->inputs = inputs.items;
    node->input_count = (uint16_t)inputs.count;
    while (accept_attribute(reader, node))
        continue;
    node->state = read_state(reader);
    read_edges(reader, "->", &reader->block->successors);
    while (accept(reader, "case="))
        VECTOR_PUSH(graph->arena, &reader->block->cases, read_index(reader));
    node->block = reader->block;
    graph->allocates |= node_is_allocation(node) || node_is_box(node);
    VECTOR_PUSH(graph->arena, node->op == IR_PHI ? &reader->block->phis : &reader->block->nodes, node);
}

static void read_header(Reader *reader)
{
    Block *block = reader->block = read_block_number(reader);
    read_edges(reader, "<-", &block->predecessors);
    if (accept(reader, "probability=")) {
        char *end;
        block->probability = strtof(reader->next, &end);
        reader->next = end;
    }
    block->entry_state = read_state(reader);
}

static bool is_listed(const BlockVector *blocks, const Block *block)
{
    VECTOR_FOR_EACH (entry, blocks) {
        if (*entry == block)
            return true;
    }
    return false;
}

/* What graph_analyze takes for granted. */
static void check_complete(Reader *reader)
{
    VECTOR_FOR_EACH (value, &reader->values) {
        if (*value && !(*value)->block && (*value)->op != IR_VIRTUAL)
            complain(reader, arena_format(reader->graph->arena, "v%u is never defined", (*value)->id));
    }
    if (!reader->block)
        complain(reader, "there is no block");
    VECTOR_FOR_EACH (block, &reader->graph->blocks) {
        if ((*block)->nodes.count == 0 || !node_is(block_terminator(*block), IS_TERMINATOR) ||
            (block_terminator(*block)->op == IR_JUMP && (*block)->successors.count != 1))
            complain(reader, arena_format(reader->graph->arena, "b%u does not end properly", (*block)->id));
        VECTOR_FOR_EACH (successor, &(*block)->successors) {
            if (!is_listed(&(*successor)->predecessors, *block))
                complain(reader, arena_format(reader->graph->arena, "b%u does not list b%u", (*successor)->id,
                                              (*block)->id));
        }
    }
}

/* The values that have no number in the text get theirs after all those that do. */
static uint32_t first_free_number(const char *text)
{
    int64_t highest = 0;
    for (; *text; text++) {
        bool starts_number = *text == 'v' || *text == '(' || strncmp(text, "l:", 2) == 0;
        int64_t number = starts_number ? strtoll(text + 1 + (*text == 'l'), nullptr, 10) : 0;
        highest = number > highest && number < NUMBER_LIMIT ? number : highest;
    }
    return (uint32_t)highest + 1;
}

const char *graph_read(Graph *graph, const char *text)
{
    Reader reader = { .graph = graph, .next = text, .line = 1 };
    graph->node_count = first_free_number(text);
    while (peek(&reader)) {
        if (accept(&reader, "\n")) {
            reader.line++;
            continue;
        }
        if (accept_numbered(&reader, 'b'))
            read_header(&reader);
        else if (reader.block)
            read_node(&reader);
        else
            complain(&reader, "expected a block");
        if (peek(&reader) && peek(&reader) != '\n')
            complain(&reader, "expected the end of the line");
    }
    check_complete(&reader);
    if (!reader.complaint)
        graph_analyze(graph);
    graph->needs_simplifying = true;
    return reader.complaint;
}
