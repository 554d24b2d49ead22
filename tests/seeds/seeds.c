#include "support/runs.h"

static const DvShape tiny = {1, 2, 1};
static const guint8 images[] = {0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 10, 20, 30, 40};
static const guint8 labels[] = {0, 0, 8, 1, 0, 0, 0, 2, 4, 7};

static DvSeeds *open_seeds(const char *path, const char *labels_path, DvShape shape, int n_classes,
                           GError **error)
{
    g_auto(DvSource) source = {g_strdup(path), .labels = g_strdup(labels_path)};
    return dv_seeds_open(&source, (DvSeedRules){shape, .n_classes = n_classes}, error);
}

static void test_idx(void)
{
    g_autoptr(DvSeeds) seeds =
        open_seeds(dv_test_write_bytes("images", images, sizeof images),
                   dv_test_write_bytes("labels", labels, sizeof labels), tiny, 10, NULL);
    float values[2];
    g_assert_cmpint(dv_seeds_count(seeds), ==, 2);
    g_assert_true(dv_seeds_read(seeds, 1, values, NULL));
    g_assert_cmpmem(values, sizeof values, ((const float[]){30, 40}), sizeof values);
    g_assert_cmpint(dv_seeds_get_label(seeds, 1), ==, 7);
}

static void test_large(void)
{
    /* The training digits unpack to more than is kept in memory. */
    const DvShape shape = {28, 28, 1};
    const char *packed = dv_test_source("data/mnist/train-images-idx3-ubyte.gz");
    g_assert_cmpint(dv_test_shell("gzip -dc '%s' >plain", packed).status, ==, 0);
    const guint8 *expected = g_bytes_get_data(dv_test_read_bytes(dv_test_path("plain")), NULL);
    g_autoptr(DvSeeds) unpacked = open_seeds(packed, NULL, shape, 10, NULL);
    g_autoptr(DvSeeds) plain = open_seeds(dv_test_path("plain"), NULL, shape, 10, NULL);
    float values[784];
    for (int index = 59999; index >= 0; index -= 101) {
        g_assert_true(dv_seeds_read(index % 2 ? unpacked : plain, index, values, NULL));
        for (int i = 0; i < 784; i++)
            g_assert_cmpfloat(values[i], ==, expected[16 + 784 * index + i]);
    }
    GError *error = NULL;
    g_assert_cmpint(dv_test_shell("truncate -s 1000 plain").status, ==, 0);
    g_assert_false(dv_seeds_read(plain, 1, values, &error));
    dv_test_assert_refused(&error, "plain", "shrunk");
}

static void test_folder(void)
{
    dv_test_write_png("seeds/b.png", tiny, (const float[]){2, 2});
    dv_test_write_png("seeds/a.PNG", tiny, (const float[]){1, 1});
    dv_test_write_json("seeds/notes.txt", "not a picture");
    g_autoptr(DvSeeds) seeds = open_seeds(dv_test_path("seeds"), NULL, tiny, 10, NULL);
    g_assert_cmpint(dv_seeds_count(seeds), ==, 2);
    for (int i = 0; i < 2; i++) {
        float values[2];
        g_assert_true(dv_seeds_read(seeds, i, values, NULL));
        g_assert_cmpfloat(values[0], ==, i + 1);
        g_assert_cmpint(dv_seeds_get_label(seeds, i), ==, DV_NO_LABEL);
    }
}

static void test_names(void)
{
    static const char *const names[] = {"IMG_1.JPEG", "no ending", "png-inside.jpg", "\xff latin.png",
                                        "数字.Png"};
    const char *picture = dv_test_write_png("a.png", tiny, (const float[]){7, 9});
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        dv_test_copy(picture, dv_test_format("seeds/%s", names[i]), G_MAXSIZE);
    for (const char *const *stray = (const char *const[]){".DS_Store", "._IMG_1.JPEG", "Thumbs.db", NULL};
         *stray; stray++)
        dv_test_write_json(dv_test_format("seeds/%s", *stray), "not a picture");
    g_autoptr(DvSeeds) seeds = open_seeds(dv_test_path("seeds"), NULL, tiny, 10, NULL);
    g_autofree char *strays = dv_seeds_describe_strays(seeds);
    dv_test_assert_contains(strays, "3 files");
    g_assert_cmpint(dv_seeds_count(seeds), ==, G_N_ELEMENTS(names));
    for (int i = 0; i < dv_seeds_count(seeds); i++) {
        float values[2];
        g_assert_true(dv_seeds_read(seeds, i, values, NULL));
        g_assert_cmpfloat(values[1], ==, 9);
    }
}

static void test_npy(void)
{
    const DvShape shape = {2, 4, 3};
    g_autoptr(GDir) folder = g_dir_open(dv_test_sample("arrays"), 0, NULL);
    int count = 0;
    for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder), count++) {
        g_autoptr(DvSeeds) seeds =
            open_seeds(dv_test_sample(dv_test_format("arrays/%s", name)), NULL, shape, 3, NULL);
        float values[24];
        g_assert_true(dv_seeds_read(seeds, 1, values, NULL));
        for (int i = 0; i < 24; i++)
            g_assert_cmpfloat(values[i], ==, 5 * (24 + i));
    }
    g_assert_cmpint(count, ==, 7);
    GError *error = NULL;
    g_assert_null(open_seeds(dv_test_sample("standardised.npy"), NULL, shape, 3, &error));
    dv_test_assert_refused(&error, "standardised.npy", "before any preprocessing");
}

static void test_cifar(void)
{
    /* CIFAR-10 has one byte of label before each image's planes, and CIFAR-100 two. */
    for (int header = 1; header <= 2; header++) {
        guint8 batch[2 * 3074] = {0};
        guint8 *second = batch + 3072 + 2 * header;
        second[-1] = 6;
        second[1024 + 32 + 2] = 99;
        g_autoptr(DvSeeds) seeds =
            open_seeds(dv_test_write_bytes("batch.bin", batch, (gsize)2 * (3072 + header)), NULL,
                       (DvShape){32, 32, 3}, 10, NULL);
        float values[32][32][3];
        g_assert_true(dv_seeds_read(seeds, 1, &values[0][0][0], NULL));
        g_assert_cmpfloat(values[1][2][1], ==, 99);
        g_assert_cmpint(dv_seeds_get_label(seeds, 1), ==, 6);
    }
}

static void test_cut(void)
{
    GError *error = NULL;
    for (gsize size = 0; size < sizeof images; size++) {
        g_assert_null(open_seeds(dv_test_write_bytes("cut-images", images, size), NULL, tiny, 10, &error));
        dv_test_assert_refused(&error, "cut-images", "");
    }
    const char *packed = dv_test_copy(dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz"), "cut.gz", 9000);
    g_assert_null(open_seeds(packed, NULL, (DvShape){28, 28, 1}, 10, &error));
    dv_test_assert_refused(&error, "cut.gz", "cut short");
}

static void test_mismatches(void)
{
    const char *path = dv_test_write_bytes("images", images, sizeof images);
    GError *error = NULL;
    g_assert_null(open_seeds(path, NULL, (DvShape){2, 1, 1}, 10, &error));
    dv_test_assert_refused(&error, path, "2×1");
    g_assert_null(open_seeds(path, dv_test_write_bytes("labels", labels, sizeof labels), tiny, 7, &error));
    dv_test_assert_refused(&error, "labels", "7");
    g_assert_null(open_seeds(path, dv_test_source("data/mnist/t10k-labels-idx1-ubyte.gz"), tiny, 10, &error));
    dv_test_assert_refused(&error, "t10k-labels", "10000");
    dv_test_path("empty/file");
    g_assert_null(open_seeds(dv_test_path("empty"), NULL, tiny, 10, &error));
    dv_test_assert_refused(&error, "empty", "PNG");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/seeds/an-idx-file-gives-its-images-and-labels", test_idx);
    g_test_add_func("/seeds/a-folder-gives-its-pictures-in-name-order", test_folder);
    g_test_add_func("/seeds/a-file-cut-anywhere-is-refused", test_cut);
    g_test_add_func("/seeds/seeds-that-do-not-fit-are-refused", test_mismatches);
    g_test_add_func("/seeds/a-large-file-is-read-in-pieces", test_large);
    g_test_add_func("/seeds/a-picture-counts-by-any-name-and-strays-are-counted", test_names);
    g_test_add_func("/seeds/an-npy-file-reads-the-same-in-any-type-and-order", test_npy);
    g_test_add_func("/seeds/a-cifar-batch-gives-its-images-and-labels", test_cifar);
    return g_test_run();
}
