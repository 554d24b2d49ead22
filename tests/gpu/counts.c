/* What a step asks of CUDA, as the emulation counts it. With -m slow, the counts that take long. */
#include "backend/gpu.h"
#include "graph/fuse.h"
#include "io/architecture.h"
#include "search/step.h"
#include "support/emulated.h"
#include "support/runs.h"

enum {
    WARMING_STEPS = 2, /* One goes launch by launch, and the next is captured */
};

/* The calls of one step of `count` seeds. */
static DvEmulation count_step(const char *words, int count)
{
    const DvEmulation *gpu = dv_test_get_emulation();
    const DvTestSuite on = dv_test_open("digits");
    const DvSettings settings = dv_test_settings(on.suite, words);
    g_autoptr(DvRunner) runner = dv_runner_new(on.suite, DV_DEVICE_CUDA, (DvLoad){0}, 1, NULL);
    g_autoptr(DvStepper) stepper = dv_stepper_new(runner, count, 1, NULL, NULL);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(on.suite);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(all, dv_ascent_new(on.suite));
        g_assert_true(dv_ascent_begin_from(all->pdata[i], on.seeds, 1, i, 0, NULL));
    }
    DvAscent *const *ascents = (DvAscent *const *)all->pdata;
    DvEmulation before = *gpu;
    for (int step = 0; step <= WARMING_STEPS; step++) {
        before = *gpu;
        g_assert_true(dv_step_evaluate(stepper, ascents, count, &settings, NULL));
        g_assert_true(dv_step_move(stepper, ascents, count, &settings, coverage, NULL));
    }
    g_assert_cmpint(ascents[0]->step, ==, WARMING_STEPS + 1);
    return (DvEmulation){.launches = gpu->launches - before.launches,
                         .graph_launches = gpu->graph_launches - before.graph_launches,
                         .kernels = gpu->kernels - before.kernels,
                         .copies = gpu->copies - before.copies,
                         .waits = gpu->waits - before.waits,
                         .waits_block = gpu->waits_block};
}

static void test_trio(void)
{
    const DvEmulation step = count_step("constraint=free step=1 score=logit", 1);
    g_assert_cmpint(step.launches, ==, 0);
    g_assert_cmpint(step.graph_launches, ==, 2);
    g_assert_cmpint(step.copies, ==, 4);
    g_assert_cmpint(step.waits, ==, 2);
    g_assert_cmpint(step.kernels, ==, 9);
    g_assert_true(step.waits_block);
}

static void test_elements(void)
{
    g_assert_cmpint(count_step("constraint=free step=1 unit=element", 4).waits, ==, 2 + 1);
}

static DvGraph *load_photo_model(const char *name)
{
    const float mean[] = {116, 116, 116};
    const float std[] = {58, 58, 58};
    g_autofree char *recipe = dv_architecture_locate(".", name);
    g_autoptr(DvDigest) checksum = dv_digest_new();
    DvGraph *graph = dv_architecture_load(recipe, checksum, NULL);
    dv_graph_fuse(graph);
    graph = dv_graph_with_preprocessing(graph, graph->nodes[0].shape, mean, std, false, false, NULL);
    g_test_queue_destroy((GDestroyNotify)dv_graph_free, graph);
    return graph;
}

static void test_photos(void)
{
    const char *const names[] = {"vgg16", "vgg19", "resnet50"};
    DvEmulation *gpu = dv_test_get_emulation();
    gpu->memory = 4LL << 30;
    gpu->skips_kernels = true;
    DvPass *passes[3];
    const DvWatch *watches[3];
    DvTerm terms[3];
    DvTerms lists[3];
    for (int k = 0; k < 3; k++) {
        const DvGraph *graph = load_photo_model(names[k]);
        DvNetwork *network = dv_network_new(&dv_gpu_load(NULL)->backend, graph, NULL);
        g_test_queue_destroy((GDestroyNotify)dv_network_free, network);
        passes[k] = dv_pass_new(network, 1, NULL);
        g_test_queue_destroy((GDestroyNotify)dv_pass_free, passes[k]);
        DvWatch *watched = g_new0(DvWatch, graph->n_nodes);
        g_test_queue_free(watched);
        watched[graph->output].means = true;
        watches[k] = watched;
        terms[k] = (DvTerm){0, graph->output, 0, 0, 1};
        lists[k] = (DvTerms){&terms[k], 1};
    }
    g_assert_true(dv_passes_join(passes, watches, 3, NULL));
    const DvBackend *backend = passes[0]->network->backend;
    const gint64 before = gpu->kernels;
    g_assert_true(
        backend->forward(passes, 3, dv_test_random_floats(224 * 224 * 3, 0, 255, 1), 1, NULL, NULL));
    g_assert_true(backend->backward(passes, lists, 3, (DvGradients){0}, NULL, NULL));
    g_test_message("Kernels and products: %d", (int)(gpu->kernels - before));
    g_assert_cmpint(gpu->kernels - before, >, 2 * (13 + 16 + 53));
    g_assert_cmpint(gpu->kernels - before, <=, 300);
}

static void test_mean_batch(void)
{
    g_autofree char *emulated = g_strdup(g_getenv("DIVERGE_CUDA_PLUGIN"));
    g_setenv("DIVERGE_CUDA_PLUGIN", DV_BUILD_DIR "/tests/gpu-counter.so", true);
    const DvTestCall call = dv_test_cli("run digits --threads 8 --out run");
    g_setenv("DIVERGE_CUDA_PLUGIN", emulated, true);
    g_assert_cmpint(call.status, ==, 0);
    dv_test_assert_contains(call.err, "Mean batch: ");
    const double batch = g_ascii_strtod(strstr(call.err, "Mean batch: ") + strlen("Mean batch: "), NULL);
    g_test_message("Mean batch: %g", batch);
    g_assert_cmpfloat(batch, >=, 200);
}

static double get_round_size(const char *folder)
{
    return dv_test_number(dv_test_read_json(dv_test_format("%s/run.json", folder)), "settings.round_size");
}

static void test_rounds(void)
{
    const char *const runs[] = {"--device cuda", "--device cuda --round-size 32", "--device cuda --shard 0/2",
                                "--device cpu"};
    for (int i = 0; i < (int)G_N_ELEMENTS(runs); i++) {
        dv_test_json("run pdf --first 70 --max-steps 1 %s --out %d", runs[i], i);
        g_assert_cmpfloat(get_round_size(dv_test_format("%d", i)), ==, i == 0 ? 128 : 32);
    }
    dv_test_json("run --resume 1");
    g_assert_cmpfloat(get_round_size("1"), ==, 32);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    if (g_test_slow()) {
        g_test_add_func("/counts/the-photo-trio-takes-at-most-300-kernels", test_photos);
        g_test_add_func("/counts/a-default-campaign-feeds-the-card-200-digits-at-a-time", test_mean_batch);
        return g_test_run();
    }
    g_test_add_func("/counts/a-step-of-three-lenets-is-two-graphs-four-copies-and-two-waits", test_trio);
    g_test_add_func("/counts/the-elements-of-a-whole-batch-take-one-more-wait", test_elements);
    g_test_add_func("/counts/only-a-new-run-on-a-card-with-no-round-size-takes-a-wider-one", test_rounds);
    return g_test_run();
}
