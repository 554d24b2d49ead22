/* A model's vertices, folded into blocks within blocks: by their names where those have parts, as
 * "layer3.2.conv1" has, and else by the graph's branches and by the size of its maps. */
#pragma once

#include "graph/vertices.h"

/* A run of vertices. A leaf is one vertex. */
typedef struct {
    char *name;
    const char *label; /* The end of the name, which is enough beside its parent's. Or its kind */
    int parent;        /* -1 for block 0, which is the whole model, named as all its names begin */
    int depth;
    int end; /* The next block that does not lie in it */
    int first_vertex, n_vertices;
    int first_layer, n_layers;
    int first_neuron, n_neurons;
    bool has_skip; /* Something in it adds two branches */
} DvLayerBlock;

typedef struct {
    int n_vertices, n_blocks;
    DvVertex *vertices;
    DvLayerBlock *blocks; /* Each is followed by those in it */
    int *leaves;          /* The block of each vertex */
} DvBlockTree;

/* The graph must outlive the tree. */
DvBlockTree *dv_block_tree_new(const DvGraph *graph, const DvLayers *layers);
void dv_block_tree_free(DvBlockTree *tree);

static inline bool dv_block_tree_is_leaf(const DvBlockTree *tree, int block)
{
    return tree->blocks[block].end == block + 1;
}

/* The vertex that gives a block's output. */
static inline const DvVertex *dv_block_tree_get_last(const DvBlockTree *tree, int block)
{
    return &tree->vertices[tree->blocks[block].first_vertex + tree->blocks[block].n_vertices - 1];
}

/* The leaf of one of the model's layers. */
int dv_block_tree_find_layer(const DvBlockTree *tree, int layer);

/* Layers that share a label on an axis, such as "layer3" or "blocks.0–2". */
typedef struct {
    char *name;
    int first_layer, n_layers;
} DvBand;

/* All layers in order, in at most `most` bands: one for each if there is room, and else for each block, or
 * for each run of blocks. The array owns the names. */
GArray *dv_block_tree_list_bands(const DvBlockTree *tree, int most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvBlockTree, dv_block_tree_free)
