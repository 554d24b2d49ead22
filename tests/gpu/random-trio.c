/* Writes a suite of the paper's photo networks with random weights: gpu_random_trio FOLDER */
#include <math.h>

#include "base/file.h"
#include "base/install.h"
#include "base/random.h"
#include "io/architecture.h"
#include "io/onnx/onnx.h"

static const char *const names[] = {"vgg16", "vgg19", "resnet50"};

/* Scaled so that values neither die out nor blow up on their way through. */
static void fill(const DvNode *node, DvRandom *random)
{
    const bool is_layer = dv_op_is_trainable(node->op);
    const float limit = is_layer ? sqrtf(6.0F * (float)node->units / (float)node->n_weights) : 0;
    for (int i = 0; i < node->n_weights; i++)
        node->weights[i] = is_layer ? dv_random_between(random, -limit, limit) : 0.7F;
    for (int i = 0; i < node->n_bias; i++)
        node->bias[i] = dv_random_between(random, -0.05F, 0.05F);
}

static bool write_model(const char *folder, int index, cJSON *entry, GError **error)
{
    g_autofree char *recipe = dv_architecture_locate(".", names[index]);
    g_autoptr(DvDigest) checksum = dv_digest_new();
    g_autoptr(DvGraph) graph = dv_architecture_load(recipe, checksum, error);
    if (!graph)
        return false;
    DvRandom random = dv_random_stream(1, index);
    for (int i = 0; i < graph->n_nodes; i++)
        fill(&graph->nodes[i], &random);

    g_autofree char *name = g_strconcat(names[index], ".onnx", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, names[index], "Random weights.", true);
    cJSON_AddStringToObject(entry, "file", name);
    cJSON_AddItemToObject(entry, "mean", cJSON_Parse("[116]"));
    cJSON_AddItemToObject(entry, "std", cJSON_Parse("[58]"));
    return g_file_set_contents(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes), error);
}

static bool write_suite(const char *folder, GError **error)
{
    g_autofree char *data = dv_install_dup_data_dir();
    g_autofree char *seeds = g_build_filename(data, "data", "photos", "seeds", NULL);
    g_autoptr(cJSON) suite =
        cJSON_Parse("{\"format\": 1, \"name\": \"Random trio\", \"task\": \"classify\", \"resize\": \"crop\","
                    " \"input\": {\"type\": \"image\", \"width\": 224, \"height\": 224, \"channels\": 3}}");
    cJSON_AddStringToObject(suite, "seeds", seeds);
    cJSON *models = cJSON_AddArrayToObject(suite, "models");
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        if (!write_model(folder, i, dv_json_append_object(models), error))
            return false;
    g_autofree char *path = g_build_filename(folder, "suite.json", NULL);
    g_autofree char *text = dv_json_print(suite, false);
    return g_file_set_contents(path, text, -1, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 2 && write_suite(argv[1], &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "Name a folder");
    return 1;
}
