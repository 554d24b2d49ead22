#include "io/archive.h"
#include "support/runs.h"
#include "support/zip.h"

static GBytes *write_one(int zero_mebibytes, guint32 declared)
{
    g_autoptr(GBytes) text = g_bytes_new_static("some text", 9);
    return dv_test_read_bytes(dv_test_write_zip(
        "one.zip",
        (DvTestMember[]){{"folder/", .data = text}, {"folder/a", text, zero_mebibytes, declared}, {0}}));
}

static void test_python(void)
{
    GBytes *zip = dv_test_read_bytes(dv_test_source("tests/cases/models/archive.keras"));
    g_assert_true(dv_archive_is_zip(zip));
    g_assert_false(dv_archive_is_zip(dv_test_read_bytes(dv_test_sample("functional.h5"))));
    g_auto(GStrv) names = dv_archive_list(zip, NULL);
    g_assert_cmpstrv(names,
                     ((const char *const[]){"metadata.json", "config.json", "model.weights.h5", NULL}));
    g_autoptr(GBytes) metadata = dv_archive_read(zip, "metadata.json", 100, NULL);
    g_assert_cmpstr(g_bytes_get_data(metadata, NULL), ==,
                    "{\"keras_version\": \"3.16.0\", \"date_saved\": \"2026-12-29@05:31:29\"}");

    GError *error = NULL;
    g_assert_null(dv_archive_read(zip, "other.json", 100, &error));
    dv_test_assert_refused(&error, "other.json", "");
}

static void test_packed(void)
{
    GBytes *zip = write_one(2, 0);
    g_auto(GStrv) names = dv_archive_list(zip, NULL);
    g_assert_cmpstrv(names, ((const char *const[]){"folder/a", NULL}));
    g_autoptr(GBytes) all = dv_archive_read(zip, "folder/a", G_MAXINT, NULL);
    g_assert_cmpuint(g_bytes_get_size(all), ==, 9 + (2 << 20));
    gsize whole = 0;
    g_autoptr(GBytes) start = dv_archive_peek(zip, "folder/a", 4, &whole, NULL);
    g_assert_cmpstr(g_bytes_get_data(start, NULL), ==, "some");
    g_assert_cmpuint(whole, ==, 9 + (2 << 20));
}

static void assert_refused(GBytes *zip, const char *part)
{
    GError *error = NULL;
    g_assert_null(dv_archive_read(zip, "folder/a", G_MAXINT, &error));
    dv_test_assert_refused(&error, part, "");
}

static void test_sizes(void)
{
    assert_refused(write_one(3000, 0), "limit");
    assert_refused(write_one(3000, 9), "damaged");
    assert_refused(write_one(0, 8), "damaged");
    assert_refused(write_one(0, 10), "damaged");
}

static void test_damage(void)
{
    gsize size = 0;
    const guint8 *whole =
        g_bytes_get_data(dv_test_read_bytes(dv_test_source("tests/cases/models/archive.keras")), &size);
    GError *error = NULL;
    g_autoptr(GBytes) cut = g_bytes_new(whole, size - 30);
    g_assert_null(dv_archive_list(cut, &error));
    dv_test_assert_refused(&error, "cut short", "");

    /* The weights are stored without packing, so only the checksum shows a change to them. */
    guint8 *changed = g_memdup2(whole, size);
    changed[size - 1000] ^= 1;
    g_autoptr(GBytes) zip = g_bytes_new_take(changed, size);
    g_assert_null(dv_archive_read(zip, "model.weights.h5", G_MAXINT, &error));
    dv_test_assert_refused(&error, "damaged", "");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/archive/a-zip-from-python-is-listed-and-read", test_python);
    g_test_add_func("/archive/a-packed-member-is-read-whole-or-in-part", test_packed);
    g_test_add_func("/archive/a-size-past-the-limit-or-a-false-one-is-refused", test_sizes);
    g_test_add_func("/archive/a-cut-or-changed-zip-is-refused", test_damage);
    return g_test_run();
}
