/* What only the emulation can show: the traffic of a step, and each way in which a card can fail. */
#include "campaign/explorer.h"
#include "findings/recorder.h"
#include "support/emulated.h"
#include "support/runs.h"

static DvExplorer *open_digits(DvDevice device)
{
    DvExplorer *explorer = dv_explorer_open("digits", &(DvSource){0}, device, NULL, NULL);
    g_assert_nonnull(explorer);
    g_test_queue_destroy((GDestroyNotify)dv_explorer_free, explorer);
    return explorer;
}

/* Begins seed 0, or takes a step that is too small to end it. */
static DvFrame *step(DvExplorer *explorer, DvFrame *from)
{
    g_autoptr(GError) error = NULL;
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    DvStepParams params = {.settings = dv_test_settings(suite, "constraint=free step=1")};
    dv_step_params_unpin(&params);
    DvFrame *frame = from ? dv_explorer_step(explorer, from, &params, &error)
                          : dv_explorer_begin(explorer, 0, 0, &params, coverage, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_frame_unref, frame);
    return frame;
}

static void test_traffic(void)
{
    const DvEmulation *gpu = dv_test_get_emulation();
    DvExplorer *explorer = open_digits(DV_DEVICE_CUDA);
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    DvFrame *frame = step(explorer, step(explorer, step(explorer, NULL)));

    DvEmulation before = *gpu;
    frame = step(explorer, frame);
    const gint64 images = (gint64)sizeof(float) * 28 * 28;
    g_assert_cmpint(gpu->launches, ==, before.launches);
    g_assert_cmpint(gpu->graph_launches - before.graph_launches, ==, 2);
    g_assert_cmpint(gpu->unpinned_copies, ==, before.unpinned_copies);
    g_assert_cmpint(gpu->bytes_in_use, ==, before.bytes_in_use);
    g_assert_cmpint(gpu->bytes_up - before.bytes_up, <, images + 1024);
    g_assert_cmpint(gpu->bytes_down - before.bytes_down, <, images + 8L * suite->n_neurons + 1024);

    before = *gpu;
    g_autofree float *map = dv_explorer_dup_map(explorer, frame, 0, 0, NULL);
    g_assert_nonnull(map);
    g_assert_cmpint(gpu->bytes_down - before.bytes_down, ==,
                    4L * dv_shape_size(suite->models[0].layers->layers[0].shape));
}

static DvPlace place(const char *name, DvLoad load)
{
    g_autoptr(DvLoadedModels) loaded =
        dv_loaded_models_new(dv_test_open(name).suite, DV_DEVICE_AUTO, load, NULL);
    return dv_loaded_models_get_place(loaded);
}

static void test_choice(void)
{
    dv_test_assert_contains(place("digits", (DvLoad){1e4, 1, 1}).reason, "the CPU is the faster");
    g_assert_nonnull(place("digits", (DvLoad){1e6, 256, 2}).gpu);
    g_assert_nonnull(place("driving", (DvLoad){1e4, 1, 1}).gpu);
    g_assert_null(place("driving", (DvLoad){1, 1, 1}).gpu);
}

static void test_refusals(void)
{
    const char *const failures[][2] = {
        {"no_driver", "No NVIDIA driver"},
        {"old_driver", "driver is too old. It has CUDA 11.4"},
        {"old_compiler", "driver is too old to compile"},
        {"no_card", "finds no card"},
        {"old_card", "compute capability 6.0"},
        {"memory=1000", "no memory left"},
        {"memory=6000000", "no memory left"},
        {"coarse", "failed the self-check"},
        {"fault_after=5", "illegal memory access"},
        {"fault_after=70", "illegal memory access"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(failures); i++) {
        g_setenv("DIVERGE_EMULATE", failures[i][0], true);
        const DvTestCall insisted =
            dv_test_cli("bench digits --batch 4 --threads 1 --seconds 0 --device cuda");
        g_assert_cmpint(insisted.status, ==, 1);
        dv_test_assert_contains(insisted.err, "CUDA");
        dv_test_assert_contains(insisted.err, failures[i][1]);

        const DvTestCall free = dv_test_cli("bench digits --batch 4 --threads 1 --seconds 0 --json");
        g_assert_cmpint(free.status, ==, 0);
        g_assert_cmpstr(dv_test_at(dv_test_parse(free.out), "device")->valuestring, ==, "cpu");
        if (g_str_equal(failures[i][0], "no_driver")) {
            g_assert_cmpstr(free.err, ==, "");
            g_assert_null(strstr(free.out, "CUDA"));
            continue;
        }
        dv_test_assert_contains(free.err, failures[i][1]);
        dv_test_assert_contains(free.err, "Going on with the CPU");
    }
    g_unsetenv("DIVERGE_EMULATE");
}

/* The fault moves through the forward pass and the gradient of a step. A feature map then has to come from
 * the CPU. */
static void test_fault_in_a_step(void)
{
    DvEmulation *gpu = dv_test_get_emulation();
    DvExplorer *cpu = open_digits(DV_DEVICE_CPU);
    const DvFrame *expected = step(cpu, step(cpu, NULL));
    DvExplorer *sound = open_digits(DV_DEVICE_CUDA);
    gpu->fault_after = G_MAXINT;
    step(sound, step(sound, NULL));
    const gint64 kernels = G_MAXINT - gpu->fault_after;
    g_assert_cmpint(kernels, >, 9);
    for (gint64 kernel = kernels; kernel > 0; kernel -= 2) {
        DvExplorer *explorer = open_digits(DV_DEVICE_CUDA_IF_ANY);
        g_assert_nonnull(dv_explorer_get_place(explorer).gpu);
        gpu->fault_after = kernel;
        const DvFrame *frame = step(explorer, step(explorer, NULL));
        g_assert_true(dv_explorer_get_place(explorer).fell_back);
        g_assert_cmpfloat_with_epsilon(frame->distances.l2, expected->distances.l2,
                                       1e-3 * expected->distances.l2);
        g_assert_cmpfloat_with_epsilon(frame->ascent->objective, expected->ascent->objective, 1e-3);
        gpu->has_faulted = false;
    }

    DvExplorer *explorer = open_digits(DV_DEVICE_CUDA_IF_ANY);
    DvFrame *frame = step(explorer, NULL);
    gpu->has_faulted = true;
    g_autofree float *map = dv_explorer_dup_map(explorer, frame, 2, 1, NULL);
    g_autofree float *right = dv_explorer_dup_map(cpu, step(cpu, NULL), 2, 1, NULL);
    g_assert_cmpmem(map, sizeof(float) * 24 * 24, right, sizeof(float) * 24 * 24);
}

static void test_fault_in_a_run(void)
{
    g_setenv("DIVERGE_EMULATE", "fault_after=160", true);
    const DvTestCall stopped =
        dv_test_cli("run pdf --first 24 --round-size 4 --threads 2 --device cuda --out run");
    g_assert_cmpint(stopped.status, ==, 1);
    dv_test_assert_contains(stopped.err, "CUDA failed");
    dv_test_assert_contains(stopped.err, "--resume");

    const DvTestCall resumed = dv_test_cli("run --resume run --threads 2 --json");
    g_unsetenv("DIVERGE_EMULATE");
    g_assert_cmpint(resumed.status, ==, 0);
    dv_test_assert_contains(resumed.err, "Going on with the CPU");
    const cJSON *on_cpu = dv_test_json("run pdf --first 24 --round-size 4 --device cpu --out cpu");
    g_assert_cmpfloat(dv_test_number(dv_test_parse(resumed.out), "seeds"), ==, 24);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(resumed.out), "found"), ==,
                      dv_test_number(on_cpu, "found"));
    dv_test_assert_contains(dv_test_at(dv_test_read_json("run/run.json"), "fell_back")->valuestring,
                            "CUDA failed");
    g_assert_cmpint(dv_test_cli("verify run --device cpu").status, ==, 0);
}

/* The memory that a pool takes, if that much is free. */
static gint64 measure_pool(const DvRunner *runner, gint64 free)
{
    DvEmulation *gpu = dv_test_get_emulation();
    const gint64 before = gpu->bytes_in_use;
    gpu->memory = before + free;
    g_autoptr(DvCampaignPool) pool = dv_campaign_pool_new(runner, (DvRunContext){.threads = 1}, 64, NULL);
    g_assert_nonnull(pool);
    return gpu->bytes_in_use - before;
}

static void test_batch(void)
{
    g_autoptr(DvRunner) runner =
        dv_runner_new(dv_test_open("driving").suite, DV_DEVICE_CUDA, (DvLoad){0}, 1, NULL);
    const gint64 ample = measure_pool(runner, 1 << 30);
    g_assert_cmpint(measure_pool(runner, ample / 2), >, ample / 6);
}

static void test_real_plugin(void)
{
    g_autofree char *emulated = g_strdup(g_getenv("DIVERGE_CUDA_PLUGIN"));
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    const char *const plugins[] = {"", DV_BUILD_DIR "/diverge-cuda.so", "missing.so"};
    for (gsize i = 0; i < G_N_ELEMENTS(plugins); i++) {
        g_setenv("DIVERGE_CUDA_PLUGIN", plugins[i], true);
        const DvTestCall call = dv_test_cli("coverage digits --first 1 --device cuda");
        g_assert_cmpint(call.status, ==, 1);
        dv_test_assert_contains(call.err, "CUDA: ");
        g_assert_true((strstr(call.err, "cannot be loaded") != NULL) ==
                      (i > 0 && !g_file_test(plugins[i], G_FILE_TEST_EXISTS)));
    }
    g_setenv("DIVERGE_CUDA_PLUGIN", emulated, true);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/devices/a-step-replays-graphs-and-moves-only-what-it-needs", test_traffic);
    g_test_add_func("/devices/auto-takes-the-card-only-where-it-is-the-faster", test_choice);
    g_test_add_func("/devices/auto-survives-each-failure-and-cuda-names-it", test_refusals);
    g_test_add_func("/devices/a-step-that-faults-is-taken-again-on-the-cpu", test_fault_in_a_step);
    g_test_add_func("/devices/a-fault-in-mid-run-loses-nothing", test_fault_in_a_run);
    g_test_add_func("/devices/a-campaign-sizes-its-batch-to-the-free-memory", test_batch);
    g_test_add_func("/devices/the-real-plug-in-says-why-it-has-no-card", test_real_plugin);
    return g_test_run();
}
