/* Seeds that would take more memory than there is. */
#include <stdio.h>

#include <jpeglib.h>

#include "support/runs.h"
#include "support/zip.h"

#ifdef __SANITIZE_ADDRESS__
/* ASan reserves terabytes, so there is no cap to exceed. */
#define CAP(kibibytes) "true"
#define PHOTO_WIDTH 600
#else
#define CAP(kibibytes) "ulimit -v " #kibibytes
#define PHOTO_WIDTH 8700
#endif

/* Its left half is white. At the full width it has 50 million pixels. */
static void write_photo(const char *name)
{
    static guint8 row[PHOTO_WIDTH];
    struct jpeg_compress_struct info;
    struct jpeg_error_mgr errors;
    FILE *file = fopen(dv_test_path(name), "wb");
    memset(row, 255, PHOTO_WIDTH / 2);
    info.err = jpeg_std_error(&errors);
    jpeg_create_compress(&info);
    jpeg_stdio_dest(&info, file);
    info.image_width = PHOTO_WIDTH;
    info.image_height = PHOTO_WIDTH * 2 / 3;
    info.input_components = 1;
    info.in_color_space = JCS_GRAYSCALE;
    jpeg_set_defaults(&info);
    jpeg_start_compress(&info, TRUE);
    while (info.next_scanline < info.image_height)
        jpeg_write_scanlines(&info, (guint8 *[]){row}, 1);
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    g_assert_cmpint(fclose(file), ==, 0);
}

static void test_photos(void)
{
    write_photo("photos/0.jpg");
    for (int i = 1; i < 16; i++)
        dv_test_copy(dv_test_path("photos/0.jpg"), dv_test_format("photos/%d.jpg", i), G_MAXSIZE);
    const DvTestCall call = dv_test_shell(
        CAP(4194304) " && $CLI run digits --seeds photos --threads 16 --max-steps 1 --out run --json");
    g_assert_cmpint(call.status, ==, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "seeds"), ==, 16);
}

/* Black images of 28×28, of which this many fill 49 MiB. */
#define IMAGES_IN_A_BLOCK 65536

/* The array and the zip both declare `declared` blocks. */
static void assert_bomb_refused(int blocks, int declared, const char *part)
{
    const char *dictionary = dv_test_format(
        "{'descr': '|u1', 'fortran_order': False, 'shape': (%d, 28, 28), }", declared * IMAGES_IN_A_BLOCK);
    char header[129] = "\x93NUMPY\1\0\x76";
    g_snprintf(header + 10, sizeof header - 10, "%-117s\n", dictionary);
    g_autoptr(GBytes) bytes = g_bytes_new(header, 128);
    dv_test_write_zip(
        "bomb.npz", (const DvTestMember[]){{"x.npy", bytes, 49 * blocks, 128 + (49U << 20) * declared}, {0}});
    const DvTestCall call = dv_test_shell(CAP(1048576) " && $CLI predict digits bomb.npz");
    g_assert_cmpint(call.status, ==, 2);
    dv_test_assert_contains(call.err, "bomb.npz");
    dv_test_assert_contains(call.err, part);
}

static void test_bombs(void)
{
    assert_bomb_refused(60, 60, "more than the limit");
    assert_bomb_refused(60, 1, "damaged");
#ifndef __SANITIZE_ADDRESS__
    assert_bomb_refused(30, 30, "of memory");
#endif
}

#ifndef __SANITIZE_ADDRESS__
static void test_many_fields(void)
{
    dv_test_shell("yes 0 | head -n 20000000 | tee tall.csv | tr '\\n' , >wide.csv");
    for (const char *const *line =
             DV_NAMES("predict digits wide.csv", "predict pdf wide.csv", "coverage digits --labels tall.csv");
         *line; line++) {
        const DvTestCall call = dv_test_shell(CAP(1048576) " && $CLI %s", *line);
        g_assert_cmpint(call.status, ==, 2);
        dv_test_assert_contains(call.err, "of memory");
    }
}
#endif

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/memory/sixteen-huge-photos-on-sixteen-threads-fit-four-gigabytes", test_photos);
    g_test_add_func("/memory/an-npz-that-unpacks-past-the-limits-is-refused-in-one-gigabyte", test_bombs);
#ifndef __SANITIZE_ADDRESS__
    g_test_add_func("/memory/so-is-a-csv-with-twenty-million-columns-or-labels", test_many_fields);
#endif
    return g_test_run();
}
