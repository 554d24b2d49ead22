#include <math.h>
#include <stb/stb_image_write.h>

#include "io/image.h"
#include "support/support.h"

static const DvShape colour = {20, 30, 3};

static void test_round_trip(void)
{
    for (int channels = 1; channels <= 3; channels += 2) {
        const DvShape shape = {5, 7, channels};
        float *pixels = dv_test_random_floats(105, 0, 256, 0);
        float read[105];
        for (int i = 0; i < 105; i++)
            pixels[i] = floorf(pixels[i]);
        g_assert_true(dv_image_load(dv_test_write_png("a.png", shape, pixels), shape, read, NULL));
        g_assert_cmpmem(read, sizeof(float) * dv_shape_size(shape), pixels,
                        sizeof(float) * dv_shape_size(shape));
    }
}

/* Red rises to the right, green downward. */
static const char *write_ramp(const char *name)
{
    guint8 bytes[20][30][3];
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 30; x++)
            memcpy(bytes[y][x], (const guint8[]){x * 8, y * 8, 99}, 3);
    if (g_str_has_suffix(name, "jpg"))
        return dv_test_sample("ramp.jpg");
    const char *path = dv_test_path(name);
    g_assert_true(stbi_write_png(path, 30, 20, 3, bytes, 0));
    return path;
}

static void test_jpeg(void)
{
    float pixels[20][30][3];
    g_assert_true(dv_image_load(write_ramp("a.jpg"), colour, &pixels[0][0][0], NULL));
    g_assert_cmpfloat_with_epsilon(pixels[5][20][0], 160, 3);
    g_assert_cmpfloat_with_epsilon(pixels[5][20][1], 40, 3);
    g_assert_cmpfloat_with_epsilon(pixels[5][20][2], 99, 3);
}

static void test_transparency(void)
{
    const guint8 bytes[] = {200, 255, 200, 51, 200, 0};
    float pixels[3];
    g_assert_true(stbi_write_png(dv_test_path("a.png"), 3, 1, 2, bytes, 0));
    g_assert_true(dv_image_load(dv_test_path("a.png"), (DvShape){1, 3, 1}, pixels, NULL));
    g_assert_cmpmem(pixels, sizeof pixels, ((const float[]){200, 40, 0}), sizeof pixels);
}

static void test_cut(void)
{
    float pixels[20 * 30 * 3];
    for (const char *const *name = (const char *const[]){"a.png", "a.jpg", NULL}; *name; name++) {
        GBytes *whole = dv_test_read_bytes(write_ramp(*name));
        /* The last four bytes of a PNG are the checksum of an empty chunk. */
        for (gsize size = 0; size < g_bytes_get_size(whole) - 4; size += 3) {
            g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(whole, NULL), size);
            GError *error = NULL;
            g_assert_false(dv_image_decode(cut, *name, colour, DV_FIT_STRETCH, pixels, &error));
            dv_test_assert_refused(&error, *name, "Save");
        }
    }
}

/* stb's decoder aborts on this one. */
static void test_bad_code_table(void)
{
    g_autoptr(GError) error = NULL;
    float pixels[20 * 30 * 3];
    const bool read = dv_image_decode(dv_test_read_bytes(dv_test_sample("damaged.jpg")), "damaged.jpg",
                                      colour, DV_FIT_STRETCH, pixels, &error);
    g_assert_true(read == (error == NULL));
}

static void test_wrong_size(void)
{
    GError *error = NULL;
    float pixels[4];
    g_assert_false(dv_image_load(write_ramp("a.png"), (DvShape){2, 2, 1}, pixels, &error));
    dv_test_assert_refused(&error, "a.png", "30×20");
}

static void assert_near(const float *actual, const float *expected, int count)
{
    for (int i = 0; i < count; i++)
        g_assert_cmpfloat(fabsf(actual[i] - expected[i]), <=, 1);
}

static void test_forms(void)
{
    g_autoptr(GDir) folder = g_dir_open(dv_test_sample("pictures"), 0, NULL);
    int count = 0;
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder), count++) {
        for (int channels = 1; channels <= 3; channels += 2) {
            float pixels[16 * 24 * 3];
            g_assert_true(dv_image_load(dv_test_sample(dv_test_format("pictures/%s", name)),
                                        (DvShape){16, 24, channels}, pixels, NULL));
            for (int i = 0; i < 16 * 24 * channels; i++)
                if (pixels[i] !=
                    ((const float[2][3]){{10, 60, 110},
                                         {160, 210, 250}})[i / channels / 192][i / channels % 24 / 8])
                    g_error("%s has %g at %d", name, pixels[i], i);
        }
    }
    g_assert_cmpint(count, ==, 17);
}

/* Pillow rounds between its two passes. */
static void check_resized(const char *name, DvShape shape, DvFit fit)
{
    float actual[13 * 25 * 3];
    float expected[13 * 25 * 3];
    g_assert_true(dv_image_load(dv_test_sample(name), shape, expected, NULL));
    g_assert_true(dv_image_decode(dv_test_read_bytes(dv_test_sample("noise.png")), "noise.png", shape, fit,
                                  actual, NULL));
    assert_near(actual, expected, dv_shape_size(shape));
}

static void test_resizing(void)
{
    check_resized("noise-shrunk.png", (DvShape){5, 7, 3}, DV_FIT_STRETCH);
    check_resized("noise-enlarged.png", (DvShape){13, 25, 3}, DV_FIT_STRETCH);
    check_resized("noise-cropped.png", (DvShape){12, 12, 3}, DV_FIT_CROP);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/image/a-png-comes-back-exactly", test_round_trip);
    g_test_add_func("/image/a-jpeg-is-read-by-rows-in-rgb", test_jpeg);
    g_test_add_func("/image/transparency-lies-over-black", test_transparency);
    g_test_add_func("/image/a-picture-cut-anywhere-is-refused", test_cut);
    g_test_add_func("/image/a-stored-picture-of-another-size-is-refused", test_wrong_size);
    g_test_add_func("/image/one-picture-reads-the-same-in-every-form", test_forms);
    g_test_add_func("/image/resizing-matches-pillow", test_resizing);
    g_test_add_func("/image/a-jpeg-with-a-bad-code-table-gets-an-answer-or-a-message", test_bad_code_table);
    return g_test_run();
}
