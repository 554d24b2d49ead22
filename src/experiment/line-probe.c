/* diverge-line-probe SUITE SEEDS MODEL INDEX…: runs one model on `plain` operators that were compiled for
 * gcov. */
#include <stdlib.h>

#include "backend/devices.h"
#include "suite/suite.h"

static bool run(int argc, char **argv, GError **error)
{
    g_autoptr(DvSuite) suite = dv_suite_load(argv[1], error);
    g_autoptr(DvSeeds) seeds = suite ? dv_suite_open_inputs(suite, argv[2], error) : NULL;
    const DvBackend *backend = seeds ? dv_backend_get_cpu(error) : NULL;
    gint64 number = 0;
    if (!backend || !g_ascii_string_to_signed(argv[3], 10, 0, suite->n_models - 1, &number, error))
        return false;
    g_autoptr(DvNetwork) network = dv_network_new(backend, suite->models[number].graph, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    g_autofree float *input = g_new(float, dv_shape_size(suite->input));
    for (int i = 4; pass && i < argc; i++)
        if (!g_ascii_string_to_signed(argv[i], 10, 0, dv_seeds_count(seeds) - 1, &number, error) ||
            !dv_seeds_read(seeds, (int)number, input, error) || !dv_pass_forward(pass, input, 1, NULL, error))
            return false;
    return pass != NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_setenv("DIVERGE_KERNELS", "plain", TRUE);
    if (argc >= 4 && run(argc, argv, &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "Usage: diverge-line-probe SUITE SEEDS MODEL INDEX…");
    return EXIT_FAILURE;
}
