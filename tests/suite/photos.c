/* The pretrained networks. These need `diverge-cli download photos photos-vit`. */
#include "suite/download-manifest.h"
#include "support/runs.h"

static bool has_weights(const char *suite)
{
    g_autoptr(DvDownloadManifest) needed = dv_download_manifest_find_needed(suite);
    if (needed)
        g_test_skip_printf("needs diverge-cli download %s", suite);
    return !needed;
}

static void test_names(void)
{
    static const char *const names[] = {"Egyptian cat", "espresso"};
    if (!has_weights("photos"))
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
    static const struct {
        const char *suite;
        int model;
        double logits[3];
    } cases[] = {{"photos", 0, {-8.57834, -9.82537, -9.13965}},
                 {"photos", 1, {-10.56984, -7.65027, -8.13492}},
                 {"photos-vit", 1, {-3.44114, 0.81446, 1.14184}}};
    const DvShape shape = {224, 224, 3};
    g_autofree float *pattern = g_new(float, dv_shape_size(shape));
    for (int i = 0; i < dv_shape_size(shape); i++)
        pattern[i] = (float)(i * 7 % 251);
    const char *path = dv_test_write_png("pattern.png", shape, pattern);
    for (gsize c = 0; c < G_N_ELEMENTS(cases) && has_weights(cases[c].suite); c++) {
        const cJSON *json = dv_test_json("predict %s '%s'", cases[c].suite, path);
        for (int i = 0; i < 3; i++)
            g_assert_cmpfloat_with_epsilon(
                dv_test_number(json, dv_test_format("results.0.models.%d.output.%d", cases[c].model, i)),
                cases[c].logits[i], 1e-3);
    }
}

static void assert_finds(const char *suite, const char *settings)
{
    if (!has_weights(suite))
        return;
    dv_test_json("run %s --out run --constraint %s", suite, settings);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, 1);
}

static void test_constraint(gconstpointer settings)
{
    assert_finds("photos", settings);
}

static void test_transformer(gconstpointer settings)
{
    assert_finds("photos-vit", settings);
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
    g_test_add_data_func("/photos/a-free-change-splits-a-transformer-from-a-cnn", "free --first 1",
                         test_transformer);
    g_test_add_data_func("/photos/occlusion-splits-them", "occlusion --first 1", test_transformer);
    g_test_add_data_func("/photos/so-does-a-small-change", "free --strategy nearest --first 1",
                         test_transformer);
    return g_test_run();
}
