/* The formats that gdk-pixbuf decodes. samples/make-formats.py writes the files. */
#include <math.h>

#include "io/image.h"
#include "io/pixbuf.h"
#include "support/heard.h"
#include "support/support.h"

static const DvShape blocks = {16, 24, 3};

static bool decode(GBytes *bytes, const char *name, float *pixels, GError **error)
{
    return dv_image_decode(bytes, name, blocks, DV_FIT_STRETCH, pixels, error);
}

static void assert_blocks(const char *name, float tolerance)
{
    static const float levels[2][3] = {{10, 60, 110}, {160, 210, 250}};
    float pixels[16 * 24 * 3];
    GError *error = NULL;
    decode(dv_test_read_bytes(dv_test_sample(name)), name, pixels, &error);
    g_assert_no_error(error);
    for (int i = 0; i < dv_shape_size(blocks); i++)
        if (fabsf(pixels[i] - levels[i / 3 / 192][i / 3 % 24 / 8]) > tolerance)
            g_error("%s has %g at %d", name, pixels[i], i);
}

static const char *const *list_samples(const char *folder, guint count)
{
    g_autoptr(GDir) files = g_dir_open(dv_test_sample(folder), 0, NULL);
    const char **names = g_new0(const char *, count + 1);
    g_test_queue_free(names);
    for (guint i = 0; i < count; i++)
        names[i] = dv_test_format("%s/%s", folder, g_dir_read_name(files));
    g_assert_null(g_dir_read_name(files));
    return names;
}

static void test_forms(void)
{
    GString *heard = dv_test_listen();
    for (const char *const *name = list_samples("loaded", 14); *name; name++) {
        DvShape shape = {0};
        assert_blocks(*name, 0);
        g_assert_true(dv_image_measure(dv_test_read_bytes(dv_test_sample(*name)), *name, &shape, NULL));
        g_assert_true(dv_shape_equal(shape, blocks));
    }
    dv_test_assert_heard(heard, NULL);
}

static void test_frames(void)
{
    GString *heard = dv_test_listen();
    for (const char *const *name = list_samples("frames", 3); *name; name++) {
        assert_blocks(*name, 0);
        dv_test_assert_heard(heard, "only the first");
    }
}

static void test_optional(void)
{
    static const char *const cases[][2] = {{"optional/exif-6.avif", "image/avif"},
                                           {"optional/exif-6.heic", "image/heif"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        DvShape shape = {0};
        const bool known =
            dv_image_measure(dv_test_read_bytes(dv_test_sample(cases[i][0])), cases[i][0], &shape, &error);
        g_assert_true(known == dv_pixbuf_has_loader(cases[i][1]));
        if (known)
            assert_blocks(cases[i][0], 1); /* They go through YCbCr */
        else
            dv_test_assert_refused(&error, cases[i][0], "heif-gdk-pixbuf");
    }
}

static void test_refused(void)
{
    float pixels[16 * 24 * 3];
    for (const char *const *name = list_samples("refused", 7); *name; name++) {
        GError *error = NULL;
        g_assert_false(decode(dv_test_read_bytes(dv_test_sample(*name)), *name, pixels, &error));
        dv_test_assert_refused(&error, *name,
                               strstr(*name, "preview") ? "raw file"
                               : strstr(*name, "webp")  ? "is an animation"
                                                        : "cannot be read exactly");
    }
}

static void test_cut(void)
{
    static const char *const names[] = {"grey.gif", "veil.webp",       "big.tif",
                                        "rgb.ppm",  "sixteen-bit.pgm", "text.pgm"};
    float pixels[16 * 24 * 3];
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        GBytes *whole = dv_test_read_bytes(dv_test_sample(dv_test_format("loaded/%s", names[i])));
        /* A last number that has lost some digits is still a number. */
        const gsize end = g_bytes_get_size(whole) - (g_str_equal(names[i], "text.pgm") ? 2 : 0);
        for (gsize size = 0; size < end; size++) {
            g_autoptr(GBytes) cut = g_bytes_new(g_bytes_get_data(whole, NULL), size);
            GError *error = NULL;
            g_assert_false(decode(cut, names[i], pixels, &error));
            dv_test_assert_refused(&error, names[i], "Save");
        }
    }
}

static void assert_too_large(const char *data, gsize size, const char *part)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size - 1);
    GError *error = NULL;
    g_assert_false(dv_image_measure(bytes, "huge", &(DvShape){0}, &error));
    dv_test_assert_refused(&error, "huge", part);
}

static void test_sizes(void)
{
    static const char gif[] = "GIF89a\xff\xff\xff\xff\0\0\0,\0\0\0\0\1\0\1\0\0\2\0;";
    static const char frame[] = "GIF89a\1\0\1\0\0\0\0,\0\0\0\0\xff\xff\xff\xff\0\2\0;";
    static const char webp[] = "RIFF\x12\0\0\0WEBPVP8L\6\0\0\0/\xff\xff\xff\x0f\0";
    static const char tiff[] = "II*\0\x08\0\0\0\2\0"
                               "\0\1\3\0\1\0\0\0\xff\xff\0\0"
                               "\1\1\3\0\1\0\0\0\xff\xff\0\0\0\0\0\0";
    assert_too_large(gif, sizeof gif, "100 million pixels");
    assert_too_large(frame, sizeof frame, "damaged");
    assert_too_large(webp, sizeof webp, "100 million pixels");
    assert_too_large(tiff, sizeof tiff, "100 million pixels");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/image-formats/one-picture-reads-the-same-in-every-format-turn-and-depth", test_forms);
    g_test_add_func("/image-formats/of-several-frames-the-first-is-read-with-a-warning", test_frames);
    g_test_add_func("/image-formats/avif-and-heic-are-read-or-their-loader-is-named", test_optional);
    g_test_add_func("/image-formats/what-the-loader-could-misread-is-refused", test_refused);
    g_test_add_func("/image-formats/a-picture-cut-anywhere-is-refused", test_cut);
    g_test_add_func("/image-formats/a-huge-size-is-refused-from-the-header", test_sizes);
    return g_test_run();
}
