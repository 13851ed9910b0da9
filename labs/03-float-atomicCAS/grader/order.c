// Lab 03: whether the old values fit a serial order.
//
// Update i is an edge from d_old[i] to what it makes of that. An order exists exactly when the
// edges form one trail from the cell's first value to its last: each value is left as often as it
// is reached, and every edge is connected to the first value.
#include "hooks.h"

#include <stdlib.h>

typedef struct {
    Node *nodes; // sorted by key
    size_t count;
} Graph;

static int compare_keys(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static Node *node_of(Graph graph, float value)
{
    uint32_t key = key_of(value);
    return bsearch(&key, graph.nodes, graph.count, sizeof(Node), compare_keys);
}

static int root_of(Graph graph, const Node *node)
{
    int at = node->parent;
    while (graph.nodes[at].parent != at) {
        graph.nodes[at].parent = graph.nodes[graph.nodes[at].parent].parent;
        at = graph.nodes[at].parent;
    }
    return at;
}

static Graph graph_of(const LabCall *call, Operation operation, Update *update)
{
    const float *in = lab_input(call, "d_in"), *old = lab_output(call, "d_old");
    float first = *(const float *)lab_input(call, "d_cell");
    size_t n = (size_t)call->n;
    uint32_t *keys = lab_alloc(call, (2 * n + 1) * sizeof *keys);
    for (size_t i = 0; i < n; i++) {
        keys[2 * i] = key_of(old[i]);
        keys[2 * i + 1] = key_of(update(operation, old[i], in[i]));
    }
    keys[2 * n] = key_of(first);
    qsort(keys, 2 * n + 1, sizeof *keys, compare_keys);

    Graph graph = {lab_alloc(call, (2 * n + 1) * sizeof(Node)), 0};
    for (size_t i = 0; i <= 2 * n; i++)
        if (i == 0 || keys[i] != keys[i - 1]) {
            graph.nodes[graph.count] = (Node){.key = keys[i], .parent = (int)graph.count};
            graph.count++;
        }
    node_of(graph, first)->reached++;
    for (size_t i = 0; i < n; i++) {
        Node *from = node_of(graph, old[i]), *to = node_of(graph, update(operation, old[i], in[i]));
        from->left += from != to;
        to->reached += from != to;
        int joined = root_of(graph, to);
        graph.nodes[root_of(graph, from)].parent = joined;
    }
    return graph;
}

Flaw find_flaw(const LabCall *call, Operation operation, Update *update)
{
    const float *old = lab_output(call, "d_old");
    Graph graph = graph_of(call, operation, update);
    int start = root_of(graph, node_of(graph, *(const float *)lab_input(call, "d_cell")));
    for (FlawKind kind = NEVER_HELD; kind <= APART; kind++)
        for (int i = 0; i < call->n; i++) {
            Node *node = node_of(graph, old[i]);
            if (kind == NEVER_HELD       ? node->reached == 0
                : kind == REPLACED_TWICE ? node->left > node->reached
                                         : root_of(graph, node) != start)
                return (Flaw){kind, i, *node};
        }
    // Values are reached once more than they are left, in all, so by now just one has the surplus.
    const Node *end = graph.nodes;
    while (end->reached == end->left)
        end++;
    bool ends_there = end->key == key_of(*(const float *)lab_output(call, "d_cell"));
    return (Flaw){ends_there ? FITS : WRONG_END, 0, *end};
}
