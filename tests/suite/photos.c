/* The pretrained networks. These need `diverge-cli download photos`. */
#include "suite/download-manifest.h"
#include "support/runs.h"

static bool has_weights(void)
{
    g_autoptr(DvDownloadManifest) needed = dv_download_manifest_find_needed("photos");
    if (needed)
        g_test_skip("needs diverge-cli download photos");
    return !needed;
}

static void test_names(void)
{
    static const char *const names[] = {"Egyptian cat", "espresso"};
    if (!has_weights())
        return;
    const cJSON *json =
        dv_test_json("predict photos '%s/cat.jpg' '%s/espresso.jpg'", dv_test_source("data/photos/seeds"),
                     dv_test_source("data/photos/seeds"));
    for (int i = 0; i < 4; i++) {
        const cJSON *model = dv_test_at(json, dv_test_format("results.%d.models.%d", i / 2, i % 2));
        g_assert_cmpstr(dv_test_at(model, "top.0.class_name")->valuestring, ==, names[i / 2]);
        g_assert_cmpint(cJSON_GetArraySize(dv_test_at(model, "top")), ==, 5);
    }
}

static void test_logits(void)
{
    /* As tests/bench/photos.py prints them. */
    static const double logits[2][3] = {{-8.57834, -9.82537, -9.13965}, {-10.56984, -7.65027, -8.13492}};
    if (!has_weights())
        return;
    const DvShape shape = {224, 224, 3};
    g_autofree float *pattern = g_new(float, dv_shape_size(shape));
    for (int i = 0; i < dv_shape_size(shape); i++)
        pattern[i] = (float)(i * 7 % 251);
    const cJSON *json = dv_test_json("predict photos '%s'", dv_test_write_png("pattern.png", shape, pattern));
    for (int i = 0; i < 6; i++)
        g_assert_cmpfloat_with_epsilon(
            dv_test_number(json, dv_test_format("results.0.models.%d.output.%d", i / 3, i % 3)),
            logits[i / 3][i % 3], 1e-3);
}

static void test_constraint(gconstpointer settings)
{
    if (!has_weights())
        return;
    dv_test_json("run photos --out run --constraint %s", (const char *)settings);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, 1);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/photos/the-cat-and-the-espresso-are-named-rightly", test_names);
    g_test_add_func("/photos/the-logits-are-pytorchs", test_logits);
    g_test_add_data_func("/photos/light-splits-the-models", "light --first 1", test_constraint);
    g_test_add_data_func("/photos/so-does-occlusion", "occlusion --first 1", test_constraint);
    g_test_add_data_func("/photos/so-does-dirt", "dirt --first 2 --shard 1/2", test_constraint);
    g_test_add_data_func("/photos/so-does-a-free-change", "free --first 1", test_constraint);
    g_test_add_data_func("/photos/so-does-the-camera", "camera --first 1", test_constraint);
    return g_test_run();
}
