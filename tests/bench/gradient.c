/* For models.py: gradient MODEL WIDTHxHEIGHTxCHANNELS [RECIPE]. It reads one input as float32 in HWC order,
 * and writes the output, followed by the gradient of the largest logit. */
#include <stdio.h>

#include "backend/devices.h"
#include "io/model.h"
#include "runtime/runner.h"

static bool run(char **argv, GError **error)
{
    g_auto(DvModelFile) file = {.architecture = argv[3]};
    if (!dv_shape_parse(argv[2], &file.wanted, error) || !dv_model_file_load(&file, argv[1], error))
        return false;
    const DvGraph *graph = file.graph;
    const gsize size = dv_shape_size(file.input);
    const int logits = dv_graph_get_logits(graph);
    const int count = dv_shape_size(graph->nodes[logits].shape);
    g_autofree float *input = g_new(float, size);
    g_autofree float *gradient = g_new0(float, size);
    g_autofree float *output = g_new(float, count);
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    if (!pass || fread(input, sizeof(float), size, stdin) != size ||
        !dv_pass_forward(pass, input, 1, NULL, error))
        return false;
    dv_pass_read(pass, 0, logits, output, NULL);
    const DvTerm term = {0, logits, dv_logits_find_best(output, count, -1), 0, 1};
    dv_pass_read(pass, 0, graph->output, output, NULL);
    return dv_pass_backward(pass, &term, 1, (DvGradients){.inputs = gradient}, NULL, error) &&
           fwrite(output, sizeof(float), count, stdout) > 0 &&
           fwrite(gradient, sizeof(float), size, stdout) > 0;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc >= 3 && run(argv, &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "Give a model, a size and an input");
    return 1;
}
