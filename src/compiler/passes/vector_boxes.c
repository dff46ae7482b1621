/* vector_boxes.c: spells out the Vector API's boxes that are left: an object whose one field is an array. */
#include "compiler/passes/passes.h"

typedef struct {
    Graph *graph;
    Block *block;
} Expander;

static Node *append(const Expander *expander, Node *node, Kind kind, int64_t constant)
{
    node->kind = kind;
    node->constant = constant;
    return block_append(expander->graph, expander->block, node);
}

static Node *add_access(const Expander *expander, Node *base, Node *value, Type type, Kind kind,
                        int64_t offset)
{
    Node *inputs[] = { base, graph_int(expander->graph, 0), value };
    return append(expander,
                  node_create(expander->graph, value ? IR_STORE : IR_LOAD, type, value ? 3 : 2, inputs), kind,
                  offset);
}

static uint8_t lane_count(const Node *node)
{
    return (uint8_t)(node->vector_bytes / kind_size(node->kind));
}

static Node *expand_unbox(const Expander *expander, const Node *unbox)
{
    Graph *graph = expander->graph;
    Kind element = unbox->flags & NODE_MASK ? KIND_BOOLEAN : unbox->kind;
    Node *array = add_access(expander, unbox->inputs[0], nullptr, TYPE_REFERENCE, KIND_REFERENCE,
                             VECTOR_PAYLOAD_OFFSET);
    Node *vector = add_access(expander, array, nullptr, TYPE_VECTOR, element, array_base_offset(element));
    vector->vector_bytes = (uint8_t)(lane_count(unbox) * kind_size(element));
    if (element != KIND_BOOLEAN)
        return vector;
    if (unbox->kind != KIND_BYTE) {
        vector = append(expander, NODE(graph, IR_EXTEND_LANES, TYPE_VECTOR, vector), KIND_BYTE, 0);
        vector->widening = (uint8_t)__builtin_ctz(kind_size(unbox->kind));
    }
    Node *zero = append(expander, NODE(graph, IR_BROADCAST, TYPE_VECTOR, graph_int(graph, 0)), KIND_INT, 0);
    return append(expander, NODE(graph, IR_SUBTRACT, TYPE_VECTOR, zero, vector), unbox->kind, 0);
}

static void store_mask(const Expander *expander, const Node *box, Node *array)
{
    Graph *graph = expander->graph;
    Node *bits = append(expander, NODE(graph, IR_LANE_BITS, TYPE_INT, box->inputs[1]), box->kind, 0);
    for (int32_t lane = 0; lane < lane_count(box); lane++) {
        Node *bit = append(expander, NODE(graph, IR_SHIFT_RIGHT, TYPE_INT, bits, graph_int(graph, lane)),
                           KIND_VOID, 0);
        bit = append(expander, NODE(graph, IR_AND, TYPE_INT, bit, graph_int(graph, 1)), KIND_VOID, 0);
        add_access(expander, array, bit, TYPE_VOID, KIND_BOOLEAN, array_base_offset(KIND_BOOLEAN) + lane);
    }
}

static Node *expand_box(const Expander *expander, const Node *box)
{
    Graph *graph = expander->graph;
    Kind element = box->flags & NODE_MASK ? KIND_BOOLEAN : box->kind;
    Node *class = graph_class(graph, oracle_primitive_array_class(graph->oracle, element));
    Node *array =
        append(expander, NODE(graph, IR_NEW_ARRAY, TYPE_REFERENCE, class, graph_int(graph, lane_count(box))),
               element, 0);
    array->state = box->state;
    if (element == KIND_BOOLEAN)
        store_mask(expander, box, array);
    else
        add_access(expander, array, box->inputs[1], TYPE_VOID, element, array_base_offset(element))
            ->vector_bytes = box->vector_bytes;
    Node *object = append(expander, NODE(graph, IR_NEW, TYPE_REFERENCE, box->inputs[0]), KIND_VOID,
                          oracle_class(graph->oracle, node_class(box->inputs[0]))->instance_size);
    object->state = box->state;
    add_access(expander, object, array, TYPE_VOID, KIND_REFERENCE, VECTOR_PAYLOAD_OFFSET);
    return object;
}

void expand_vector_boxes(Graph *graph)
{
    if (!graph->uses_vector_api)
        return;
    VECTOR_FOR_EACH (block, &graph->blocks) {
        Expander expander = { graph, *block };
        NodeVector nodes = (*block)->nodes;
        (*block)->nodes = (NodeVector){};
        VECTOR_FOR_EACH (node, &nodes) {
            if ((*node)->op == IR_BOX_VECTOR)
                (*node)->replacement = expand_box(&expander, *node);
            else if ((*node)->op == IR_UNBOX_VECTOR)
                (*node)->replacement = expand_unbox(&expander, *node);
            else
                block_append(graph, *block, *node);
        }
    }
    graph_resolve(graph);
}
