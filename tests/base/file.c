#include <sys/stat.h>
#include <unistd.h>

#include "base/blob.h"
#include "support/support.h"

static void test_not_files(void)
{
    GError *error = NULL;
    g_assert_cmpint(mkfifo(dv_test_path("pipe"), 0600), ==, 0);
    g_assert_null(dv_file_read(dv_test_path("pipe"), 100, &error));
    dv_test_assert_refused(&error, "pipe", "Name a file");
    g_assert_null(dv_file_read(dv_test_path("absent"), 100, &error));
    dv_test_assert_refused(&error, "absent", "Check the path");
}

static void test_limit(void)
{
    /* 10,008 bytes of labels pack into less than 5,000. */
    const char *path = dv_test_source("data/mnist/t10k-labels-idx1-ubyte.gz");
    GError *error = NULL;
    g_autoptr(DvBlob) whole = dv_blob_open(path, 10008, NULL);
    g_assert_cmpuint(dv_blob_get_size(whole), ==, 10008);
    g_assert_null(dv_blob_open(path, 10007, &error));
    dv_test_assert_refused(&error, "t10k-labels", "");
}

static void test_inside(void)
{
    const char *secret = dv_test_write_json("secret", "");
    const char *inner = dv_test_write_json("run/images/a.png", "");
    g_assert_cmpint(symlink(secret, dv_test_path("run/link")), ==, 0);

    g_autofree char *found = dv_path_inside(dv_test_path("run"), "images/a.png", NULL);
    g_assert_true(g_str_has_suffix(found, "run/images/a.png"));
    for (const char *const *path = (const char *const[]){"../secret", "link", secret, inner, NULL}; *path;
         path++) {
        GError *error = NULL;
        g_assert_null(dv_path_inside(dv_test_path("run"), *path, &error));
        dv_test_assert_refused(&error, *path, "");
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/file/a-pipe-or-a-missing-file-is-refused", test_not_files);
    g_test_add_func("/file/the-limit-holds-for-the-unpacked-size", test_limit);
    g_test_add_func("/file/a-stored-path-cannot-leave-its-folder", test_inside);
    return g_test_run();
}
