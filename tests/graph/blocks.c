/* Folding a model's layers into blocks, and where the heads of an attention look. */
#include "graph/blocks.h"
#include "draw/network-layout.h"
#include "graph/fuse.h"
#include "graph/heads.h"
#include "io/architecture.h"
#include "support/sketch.h"

static DvGraph *build(const char *recipe)
{
    g_autoptr(DvDigest) checksum = dv_digest_new();
    g_autofree char *path = dv_architecture_locate(NULL, recipe);
    DvGraph *graph = dv_architecture_load(path, checksum, NULL);
    dv_graph_fuse(graph);
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, graph);
    return graph;
}

static const DvBlockTree *fold(const DvGraph *graph)
{
    DvLayers *layers = dv_layers_new(graph, NULL);
    DvBlockTree *tree = dv_block_tree_new(graph, layers);
    g_test_queue_free(layers);
    g_test_queue_destroy((GDestroyNotify)dv_block_tree_free, tree);
    g_assert_cmpint(tree->blocks[0].n_neurons, ==, layers->n_neurons);
    return tree;
}

/* The number of children of each block at a depth, but not of the leaves. */
static const char *count_children(const DvBlockTree *tree, int depth)
{
    const char *counts = "";
    for (int b = 0; b < tree->n_blocks; b++) {
        int count = 0;
        for (int child = b + 1; child < tree->blocks[b].end; child = tree->blocks[child].end)
            count++;
        if (tree->blocks[b].depth == depth && count > 0)
            counts = dv_test_format("%s%s:%d ", counts, tree->blocks[b].name, count);
    }
    return counts;
}

static int count_residual(const DvBlockTree *tree, int depth)
{
    int count = 0;
    for (const DvLayerBlock *block = tree->blocks; block < tree->blocks + tree->n_blocks; block++)
        count += block->depth == depth && block->n_vertices > 1 && block->has_skip;
    return count;
}

static void forget_names(DvGraph *graph)
{
    for (int n = 0; n < graph->n_nodes; n++) {
        g_free(graph->nodes[n].name);
        graph->nodes[n].name = g_strdup_printf("%d", 400 + n);
    }
}

static void test_named(void)
{
    const DvBlockTree *tree = fold(build("resnet50"));
    g_assert_cmpstr(count_children(tree, 1), ==, "layer1:3 layer2:4 layer3:6 layer4:3 ");
    g_assert_cmpint(count_residual(tree, 2), ==, 16);
    g_assert_cmpstr(count_children(fold(build("lenet5")), 1), ==, "");
}

static void test_nameless(void)
{
    DvGraph *resnet = build("resnet50");
    forget_names(resnet);
    const DvBlockTree *tree = fold(resnet);
    g_assert_cmpint(count_residual(tree, 1), ==, 4);
    g_assert_cmpint(count_residual(tree, 2), ==, 16);

    DvGraph *vit = build("vit-tiny");
    forget_names(vit);
    tree = fold(vit);
    g_assert_cmpint(MAX(count_residual(tree, 1), count_residual(tree, 2)), ==, 12);
}

static void test_bands(void)
{
    for (const char *const *recipe = DV_NAMES("resnet50", "vit-tiny", "lenet1", "pdf-4"); *recipe; recipe++) {
        const DvBlockTree *tree = fold(build(*recipe));
        for (int most = 1; most < 100; most++) {
            g_autoptr(GArray) bands = dv_block_tree_list_bands(tree, most);
            int next = 0;
            g_assert_cmpint(bands->len, <=, most);
            for (guint i = 0; i < bands->len; i++) {
                g_assert_cmpint(g_array_index(bands, DvBand, i).first_layer, ==, next);
                g_assert_cmpstr(g_array_index(bands, DvBand, i).name, !=, "");
                next += g_array_index(bands, DvBand, i).n_layers;
            }
            g_assert_cmpint(next, ==, tree->blocks[0].n_layers);
        }
    }
}

/* The sample has two heads, and a class token before 2×2 patches. Each weight spells out where it stands. */
static void test_heads(void)
{
    const DvGraph *graph = dv_test_load_graph(dv_test_sample("transformers/vit.onnx"));
    const DvVertex *vertex = fold(graph)->vertices;
    while (!dv_vertex_is_attention(vertex))
        vertex++;
    g_autoptr(DvPlaces) places = dv_places_new(graph);
    g_autoptr(DvHeads) heads = dv_heads_new(graph, places, vertex->attention);
    float weights[2][5][5];
    g_assert_cmpint(dv_shape_size(heads->shape), ==, 50);
    for (int head = 0; head < 2; head++)
        for (int query = 0; query < 5; query++)
            for (int key = 0; key < 5; key++)
                weights[head][query][key] = (float)(100 * head + 10 * query + key);
    g_autofree float *usual = dv_heads_dup_gazes(heads, **weights, DV_USUAL_QUERY);
    g_autofree float *third = dv_heads_dup_gazes(heads, **weights, 2);
    dv_test_assert_close(usual, (const float[]){1, 2, 3, 4, 101, 102, 103, 104}, 8, 1e-6F);
    dv_test_assert_close(third, (const float[]){31, 32, 33, 34, 131, 132, 133, 134}, 8, 1e-6F);
}

static void test_layout(void)
{
    g_autoptr(DvSuite) suite = dv_suite_load("fashion", NULL);
    g_autoptr(DvFolds) folds = dv_folds_new(suite);
    dv_folds_unfold_all(folds);
    for (int width = 300; width < 2000; width += 170) {
        g_autoptr(DvNetworkLayout) layout =
            dv_network_layout_new(folds, dv_network_fit(folds, width, 500, 14, 11));
        const DvNetworkShape *boxes = (const DvNetworkShape *)layout->boxes->data;
        for (guint i = 0; i < layout->boxes->len; i++) {
            const DvBox a = boxes[i].box;
            g_assert_cmpfloat(a.x + a.width, <=, layout->width + 1e-6);
            for (const DvNetworkShape *b = boxes; b < boxes + i; b++)
                g_assert_true(a.x >= b->box.x + b->box.width || b->box.x >= a.x + a.width ||
                              a.y >= b->box.y + b->box.height || b->box.y >= a.y + a.height);
        }
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/blocks/a ResNet folds into its stages and blocks, and a LeNet not at all", test_named);
    g_test_add_func("/blocks/a model without names folds by its branches", test_nameless);
    g_test_add_func("/blocks/bands hold every layer once, in any room", test_bands);
    g_test_add_func("/blocks/a head's gaze is one query's row of weights, on the patches", test_heads);
    g_test_add_func("/blocks/no box lies on another at any width", test_layout);
    return g_test_run();
}
