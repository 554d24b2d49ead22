#include "graph/blocks.h"

/* So few vertices or blocks are read at a glance, and are folded no further. */
#define FEW 10
/* More blocks than these in a row are folded into stages. */
#define MANY 16
#define DEEPEST 8
/* Vertices without weights often have no name of their own. So many in a row may lie inside a named block. */
#define MOST_STRAYS 4

/* A block while the tree grows. */
typedef struct {
    char *name;
    int first, end;      /* Vertices */
    GPtrArray *children; /* Draft, or NULL for a leaf */
} Draft;

typedef struct {
    const DvGraph *graph;
    const DvVertex *vertices;
    int *last_readers; /* Of each vertex */
    int n_blocks, n_stages;
} Folding;

static Draft *draft_new(char *name, int first, int end, GPtrArray *children)
{
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){NULL, first, end, children};
    draft->name = name;
    return draft;
}

static Draft *get_draft(const GPtrArray *drafts, guint index)
{
    return drafts->pdata[index];
}

/* ---- By names ---- */

/* An underscore parts a name only after a numbered word and before more than a number: it parts
 * "block1_conv2", but neither "max_pool" nor "conv2d_7". */
static bool parts_at(const char *name, gsize at)
{
    if (name[at] != '_')
        return name[at] == '.' || name[at] == '/';
    const char *rest = name + at + 1;
    return strcspn(name, "0123456789") < at && rest[strspn(rest, "0123456789")] != '\0';
}

static bool lies_under(const char *name, const char *stem, gsize length)
{
    return strncmp(name, stem, length) == 0 &&
           (name[length] == '\0' || name[length] == '#' || parts_at(name, length));
}

/* Where the run of vertices ends whose names begin as that of `first` does. */
static int find_run(const Folding *of, int first, int limit, gsize length)
{
    int end = first + 1;
    for (int v = end; v < limit && v - end <= MOST_STRAYS; v++) {
        if (lies_under(of->vertices[v].name, of->vertices[first].name, length))
            end = v + 1;
        else if (dv_op_is_trainable(of->graph->nodes[of->vertices[v].operator_node].op))
            break;
    }
    return end;
}

static bool has_one_output(const Folding *of, int first, int end)
{
    for (int v = first; v < end - 1; v++)
        if (of->last_readers[v] >= end)
            return false;
    return true;
}

/* The length of the stem that all of a draft's names begin with, or 0. */
static gsize find_stem(const Folding *of, const Draft *whole)
{
    const char *name = of->vertices[whole->first].name;
    gsize length = 0;
    for (gsize at = 1; name[0] && name[at]; at++)
        if (parts_at(name, at) && find_run(of, whole->first, whole->end, at) == whole->end)
            length = at;
    return length;
}

/* The largest block that begins at `first`, under more of its name than `stem`. Among few vertices, only a
 * numbered one that ends in a join counts. Returns its end and sets the length of its name, unless there is
 * none: then it returns `first` + 1. */
static int find_named(const Folding *of, int first, const Draft *whole, gsize stem, gsize *length)
{
    const char *name = of->vertices[first].name;
    for (gsize at = lies_under(name, of->vertices[whole->first].name, stem) ? stem + 1 : 1; at < *length;
         at++) {
        const int end = parts_at(name, at) ? find_run(of, first, whole->end, at) : first;
        const bool is_unit =
            end > first && g_ascii_isdigit(name[at - 1]) && of->vertices[end - 1].n_inputs > 1;
        if (end > first + 1 && (is_unit || whole->end - whole->first > FEW) &&
            has_one_output(of, first, end)) {
            *length = at;
            return end;
        }
    }
    return first + 1;
}

/* ---- By structure ---- */

/* Takes the drafts from `from` up to `to`, and gives one. */
static Draft *gather(const GPtrArray *drafts, guint from, guint to, char *name)
{
    GPtrArray *children = g_ptr_array_new();
    for (guint i = from; i < to; i++)
        g_ptr_array_add(children, drafts->pdata[i]);
    return draft_new(name, get_draft(drafts, from)->first, get_draft(drafts, to - 1)->end, children);
}

/* For each of the first `count` drafts, whether it and those after it read nothing earlier than the vertex
 * just before it. Free the result. */
static bool *find_cuts(const Folding *of, const GPtrArray *drafts, guint count)
{
    bool *cuts = g_new0(bool, drafts->len + 1);
    int earliest = G_MAXINT;
    for (guint i = drafts->len + 1; i-- > count;)
        cuts[i] = true;
    for (guint i = count; i-- > 0;) {
        const Draft *draft = get_draft(drafts, i);
        for (int v = draft->first; v < draft->end; v++)
            for (int k = 0; k < of->vertices[v].n_inputs; k++)
                earliest = MIN(earliest, of->vertices[v].inputs[k]);
        cuts[i] = earliest >= draft->first - 1;
    }
    return cuts;
}

static guint find_next_cut(const bool *cuts, guint from)
{
    do
        from++;
    while (!cuts[from]);
    return from;
}

static bool attends(const Folding *of, const GPtrArray *drafts, guint from, guint to)
{
    for (int v = get_draft(drafts, from)->first; v < get_draft(drafts, to - 1)->end; v++)
        if (dv_vertex_is_attention(&of->vertices[v]))
            return true;
    return false;
}

/* Makes a block of all that lies between a fork and its join. A transformer's block has two of those, of
 * which the first attends. Inside such a block, the join is left aside. */
static void fold_branches(Folding *of, Draft *whole, bool is_inside, int depth)
{
    if (whole->children->len <= FEW || depth >= DEEPEST)
        return;
    g_autoptr(GPtrArray) drafts = g_steal_pointer(&whole->children);
    g_autofree bool *cuts = find_cuts(of, drafts, drafts->len - is_inside);
    if (!is_inside && find_next_cut(cuts, 0) == drafts->len) {
        whole->children = g_steal_pointer(&drafts);
        fold_branches(of, whole, true, depth);
        return;
    }
    whole->children = g_ptr_array_new();
    for (guint from = 0, to = 0; from < drafts->len; from = to) {
        to = find_next_cut(cuts, from);
        const guint further = to < drafts->len ? find_next_cut(cuts, to) : to;
        if (to > from + 1 && further > to + 1 && attends(of, drafts, from, to) &&
            !attends(of, drafts, to, further))
            to = further;
        Draft *draft = get_draft(drafts, from);
        if (to > from + 1) {
            draft = gather(drafts, from, to, g_strdup_printf(_("Block %d"), ++of->n_blocks));
            fold_branches(of, draft, true, depth + 1);
        }
        g_ptr_array_add(whole->children, draft);
    }
}

static int count_positions(const Folding *of, const Draft *draft)
{
    return dv_shape_positions(of->graph->nodes[of->vertices[draft->end - 1].operator_node].shape);
}

/* Makes a stage of each run whose outputs have as many positions. */
static void fold_stages(Folding *of, Draft *whole)
{
    if (whole->children->len <= MANY)
        return;
    g_autoptr(GPtrArray) drafts = g_steal_pointer(&whole->children);
    whole->children = g_ptr_array_new();
    for (guint from = 0, to = 1; from < drafts->len; from = to++) {
        Draft *draft = get_draft(drafts, from);
        while (to < drafts->len && count_positions(of, get_draft(drafts, to)) == count_positions(of, draft))
            to++;
        if (to - from == drafts->len)
            g_ptr_array_extend(whole->children, drafts, NULL, NULL);
        else if (to - from > 1)
            g_ptr_array_add(whole->children,
                            gather(drafts, from, to, g_strdup_printf(_("Stage %d"), ++of->n_stages)));
        else
            g_ptr_array_add(whole->children, draft);
    }
}

static void fold(Folding *of, Draft *whole, int depth)
{
    const bool divides = whole->end > whole->first && depth < DEEPEST;
    const gsize stem = divides ? find_stem(of, whole) : 0;
    whole->children = g_ptr_array_new();
    for (int first = whole->first, end = 0; first < whole->end; first = end) {
        const char *name = of->vertices[first].name;
        gsize length = strlen(name);
        end = divides ? find_named(of, first, whole, stem, &length) : first + 1;
        Draft *draft = draft_new(g_strndup(name, length), first, end, NULL);
        if (end > first + 1)
            fold(of, draft, depth + 1);
        g_ptr_array_add(whole->children, draft);
    }
    fold_branches(of, whole, false, depth);
    fold_stages(of, whole);
}

/* ---- The tree ---- */

/* What is left of a name beside the nearest block around it that it begins with, unless that is a bare
 * number. A vertex that has no name of its own goes by its kind. */
static const char *find_label(const Folding *of, const DvLayerBlock *blocks, const DvLayerBlock *block)
{
    const DvVertex *vertex = &of->vertices[block->first_vertex];
    for (int above = block->parent; above >= 0; above = blocks[above].parent) {
        const gsize length = strlen(blocks[above].name);
        if (length == 0 || !lies_under(block->name, blocks[above].name, length))
            continue;
        const char *rest = block->name + length;
        if (rest[0] == '\0' || rest[0] == '#')
            return block->n_vertices > 1 ? block->name : dv_vertex_get_kind(vertex, of->graph);
        if (rest[1] != '\0' && !g_ascii_isdigit(rest[1]))
            return rest + 1;
    }
    return block->name[0] ? block->name : dv_vertex_get_kind(vertex, of->graph);
}

/* Frees the draft. `next` holds the numbers of the next layer and neuron. */
static void flatten(const Folding *of, Draft *taken, int parent, GArray *blocks, DvLayerBlock *next)
{
    g_autofree Draft *draft = taken;
    g_autoptr(GPtrArray) children = draft->children;
    const int index = (int)blocks->len;
    DvLayerBlock block = {draft->name,
                          .parent = parent,
                          .depth = parent < 0 ? 0 : g_array_index(blocks, DvLayerBlock, parent).depth + 1,
                          .first_vertex = draft->first,
                          .n_vertices = draft->end - draft->first,
                          .first_layer = next->first_layer,
                          .first_neuron = next->first_neuron};
    block.label = find_label(of, (const DvLayerBlock *)blocks->data, &block);
    g_array_append_val(blocks, block);
    for (guint i = 0; children && i < children->len; i++)
        flatten(of, children->pdata[i], index, blocks, next);
    if (!children && of->vertices[draft->first].layer >= 0) {
        next->first_layer++;
        next->first_neuron += of->graph->nodes[of->vertices[draft->first].operator_node].shape.channels;
    }

    for (int v = draft->first; v < draft->end; v++)
        block.has_skip |=
            of->vertices[v].n_inputs > 1 && of->graph->nodes[of->vertices[v].operator_node].op == DV_OP_ADD;
    block.end = (int)blocks->len;
    block.n_layers = next->first_layer - block.first_layer;
    block.n_neurons = next->first_neuron - block.first_neuron;
    g_array_index(blocks, DvLayerBlock, index) = block;
}

DvBlockTree *dv_block_tree_new(const DvGraph *graph, const DvLayers *layers)
{
    DvBlockTree *tree = g_new0(DvBlockTree, 1);
    GArray *vertices = dv_vertices_list(graph, layers);
    tree->n_vertices = (int)vertices->len;
    tree->vertices = (DvVertex *)g_array_free(vertices, FALSE);
    g_autofree int *last_readers = g_new0(int, tree->n_vertices);
    for (int v = 0; v < tree->n_vertices; v++)
        for (int k = 0; k < tree->vertices[v].n_inputs; k++)
            last_readers[tree->vertices[v].inputs[k]] = v;

    /* The input stays outside every block. */
    Folding folding = {graph, tree->vertices, .last_readers = last_readers};
    Draft *whole = draft_new(NULL, 1, tree->n_vertices, NULL);
    fold(&folding, whole, 0);
    g_ptr_array_insert(whole->children, 0, draft_new(g_strdup(tree->vertices[0].name), 0, 1, NULL));
    if (tree->n_vertices > FEW)
        whole->name = g_strndup(tree->vertices[1].name, find_stem(&folding, whole));
    else
        whole->name = g_strdup("");
    whole->first = 0;

    GArray *blocks = g_array_new(false, false, sizeof(DvLayerBlock));
    flatten(&folding, whole, -1, blocks, &(DvLayerBlock){0});
    tree->n_blocks = (int)blocks->len;
    tree->blocks = (DvLayerBlock *)g_array_free(blocks, FALSE);
    tree->leaves = g_new0(int, tree->n_vertices);
    for (int b = 0; b < tree->n_blocks; b++)
        tree->leaves[tree->blocks[b].first_vertex] = b;
    return tree;
}

void dv_block_tree_free(DvBlockTree *tree)
{
    for (int b = 0; b < tree->n_blocks; b++)
        g_free(tree->blocks[b].name);
    g_free(tree->blocks);
    g_free(tree->vertices);
    g_free(tree->leaves);
    g_free(tree);
}

int dv_block_tree_find_layer(const DvBlockTree *tree, int layer)
{
    g_assert(layer >= 0 && layer < tree->blocks[0].n_layers);
    int vertex = 0;
    while (tree->vertices[vertex].layer != layer)
        vertex++;
    return tree->leaves[vertex];
}

/* ---- Bands ---- */

/* "layer3.0–2" where only the last numbers differ, and else both names. */
static char *name_run(const char *first, const char *last)
{
    gsize stem = strlen(last);
    while (stem > 0 && g_ascii_isdigit(last[stem - 1]))
        stem--;
    const bool is_alike = last[stem] && strncmp(first, last, stem) == 0 && first[stem] &&
                          first[stem + strspn(first + stem, "0123456789")] == '\0';
    return g_strconcat(first, "–", is_alike ? last + stem : last, NULL);
}

static void add_band(GArray *bands, const DvLayerBlock *first, const DvLayerBlock *last)
{
    const DvBand band = {first == last ? g_strdup(first->name) : name_run(first->name, last->name),
                         first->first_layer, last->first_layer + last->n_layers - first->first_layer};
    g_array_append_val(bands, band);
}

/* The blocks at `depth` go together in even runs of at most `run`. A small block stays whole. */
static void add_bands(const DvBlockTree *tree, int block, int depth, int run, GArray *bands)
{
    const DvLayerBlock *whole = &tree->blocks[block];
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(int));
    for (int b = block + 1; b < whole->end; b = tree->blocks[b].end)
        if (tree->blocks[b].n_layers > 0)
            g_array_append_val(children, b);
    const int count = (int)children->len;
    const bool is_small = whole->n_vertices <= FEW && whole->end - block <= whole->n_vertices + 1;
    const bool is_last = whole->depth + 1 == depth;
    const int n_runs = is_last ? (count + run - 1) / run : count;
    if (block > 0 && (is_small || (is_last && n_runs == 1))) {
        add_band(bands, whole, whole);
        return;
    }
    for (int i = 0; i < n_runs; i++) {
        const int first = g_array_index(children, int, (gint64)i *count / n_runs);
        const int last = g_array_index(children, int, (gint64)(i + 1) * count / n_runs - 1);
        if (is_last)
            add_band(bands, &tree->blocks[first], &tree->blocks[last]);
        else
            add_bands(tree, first, depth, run, bands);
    }
}

static void band_clear(gpointer band)
{
    g_free(((DvBand *)band)->name);
}

static GArray *bands_new(void)
{
    GArray *bands = g_array_new(false, false, sizeof(DvBand));
    g_array_set_clear_func(bands, band_clear);
    return bands;
}

static GArray *list_bands(const DvBlockTree *tree, int depth, int run)
{
    GArray *bands = bands_new();
    add_bands(tree, 0, depth, run, bands);
    return bands;
}

GArray *dv_block_tree_list_bands(const DvBlockTree *tree, int most)
{
    most = MAX(most, 1);
    if (tree->blocks[0].n_layers <= most) {
        GArray *bands = bands_new();
        for (int v = 0; v < tree->n_vertices; v++)
            if (tree->vertices[v].layer >= 0)
                add_band(bands, &tree->blocks[tree->leaves[v]], &tree->blocks[tree->leaves[v]]);
        return bands;
    }
    for (int depth = 1, before = 0;; depth++) {
        GArray *bands = list_bands(tree, depth, 1);
        const int count = (int)bands->len;
        if (count <= most && depth > 2 * DEEPEST)
            return bands;
        g_array_unref(bands);

        /* Whole blocks read better than runs, if they use half of the room. */
        if (count > most && 2 * before >= most)
            return list_bands(tree, depth - 1, 1);
        for (int run = (count + most - 1) / most; count > most; run += 1 + run / 8) {
            bands = list_bands(tree, depth, run);
            if ((int)bands->len <= most)
                return bands;
            g_array_unref(bands);
        }
        before = count;
    }
}
