#include "io/feature-table.h"
#include "io/input.h"
#include "io/sheet.h"
#include "support/runs.h"

static DvFeatures *make_features(void)
{
    DvFeatures *features = dv_features_from_json(
        dv_test_parse(
            "{'features': [{'name': 'Größe', 'type': 'int'}, 'ratio', {'name': 'is new', 'type': 'bool'}]}"),
        NULL, NULL);
    g_test_queue_destroy((GDestroyNotify)dv_features_unref, features);
    return features;
}

static const char *write_text(const char *text)
{
    return dv_test_write_bytes("rows.csv", (const guint8 *)text, strlen(text));
}

static void assert_rows(const char *path)
{
    static const double wanted[2][3] = {{1200, 0.5, 1}, {-3, 1234.25, 0}};
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) samples = dv_feature_table_load(path, make_features(), &error);
    g_assert_no_error(error);
    g_assert_cmpuint(samples->len, ==, 2);
    for (int i = 0; i < 6; i++)
        g_assert_cmpfloat(dv_vector_get(((const DvFeatureRow *)samples->pdata[i / 3])->vector, i % 3), ==,
                          wanted[i / 3][i % 3]);
}

#define PLAIN "Größe,ratio,is new\n1200,0.5,1\n-3,1234.25,0\n"

static void test_forms(void)
{
    static const char *const forms[] = {
        PLAIN,
        "IS NEW,name,Ratio,GRÖSSE\nTRUE,\"a, \"\"b\"\"\nc\",.5,1.2e3\nfalse,#N/A,1234.25,-3",
        "Größe;ratio;is new\r\n1200;0,5;TRUE\r\n-3;1234,25;FALSE\r\n",
        "Größe;ratio;is new\n1.200;0,5;1\n−3;1.234,25;0\n",
        "Größe,ratio,is new\n\"1,200\",0.5,1\n-3,\"1,234.25\",0\n",
        "\"Größe\",\"ratio\",\"is new\"\n\"1200\",\"0,5\",\"1\"\n\"-3\",\"1234,25\",\"0\"\n",
        "Größe\tratio\tis new\r1200\t0,5\t1\r-3\t1234,25\t0\r",
        "Größe;ratio;is new\n1\u202f200;0,5;1\n# checked, twice;;\n-3;1’234,25;0\n#note;;\n",
        "\xef\xbb\xbf" PLAIN,
        "sep=;\nSales, March, 2026\nratio of things, by size;;\n\nGröße;ratio;is "
        "new\n;;\n1200;0,5;1\n\n-3;1234,25;0;;\n;;\n",
        "# Größe,ratio,is new\n1200,0.5,1\n# a remark\n-3,1234.25,0\n",
        "id,Größe, ratio ,is new\n#1,1200, 0.5 ,1\nid,Größe, ratio ,is new\n#2,-3,1234.25,0\n",
        "Gr\xf6\xdf"
        "e,ratio,is new\n1200,0.5,1\n-3,1234.25,0\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        assert_rows(write_text(forms[i]));
}

static void test_encodings(void)
{
    for (const char *const *encoding = (const char *const[]){"UTF-16", "UTF-16LE", "UTF-16BE", NULL};
         *encoding; encoding++) {
        gsize size = 0;
        g_autofree char *wide = g_convert(PLAIN, -1, *encoding, "UTF-8", NULL, &size, NULL);
        assert_rows(dv_test_write_bytes("rows.csv", (const guint8 *)wide, size));
    }
    g_assert_cmpint(dv_test_shell("gzip rows.csv").status, ==, 0);
    assert_rows(dv_test_path("rows.csv.gz"));
}

static void test_refusals(void)
{
    static const char *const cases[][3] = {
        {"A title\nGröße,is new\n1,1\n", "line 2", "“ratio” is missing"},
        {PLAIN "\n1,many,0\n", "line 5", "“ratio” is “many”"},
        {PLAIN "1.5,1,0\n", "line 4", "whole number"},
        {PLAIN "1,1,2\n", "line 4", "0 or 1"},
        {PLAIN "1,nan,0\n", "line 4", "no number"},
        {PLAIN "1,1e39,0\n", "line 4", "32-bit"},
        {PLAIN "1,\"1,5\",0\n", "line 4", "no number"},
        {PLAIN "1,2\n", "line 4", "“is new” is empty"},
        {PLAIN "1,2,5,0\n", "line 4", "4 cells"},
        {"Größe,ratio,is new,name\n1,1,1,\"open\n2,2,0,b\n", "line 2", "never closed"},
        {"Größe,ratio,is new,RATIO\n1,1,1,1\n", "line 1", "Two columns"},
        {"Größe,ratio,is new\n", "rows.csv", "no row"},
        {"1,2,3\n", "rows.csv", "“Größe”"},
        {"", "rows.csv", "No line names"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        g_assert_null(dv_feature_table_load(write_text(cases[i][0]), make_features(), &error));
        dv_test_assert_refused(&error, cases[i][1], cases[i][2]);
    }
}

static void test_decimal_mark(void)
{
    for (const char *const *column = (const char *const[]){"label", "other", NULL}; *column; column++) {
        g_autoptr(GPtrArray) samples = dv_feature_table_load(
            write_text(dv_test_format("Größe;ratio;is new;%s\n1;5.000;0;1,5\n", *column)), make_features(),
            NULL);
        g_assert_cmpfloat(dv_vector_get(((const DvFeatureRow *)samples->pdata[0])->vector, 1), ==, 5000);
    }
    const char *rules = write_text("feature,max,deviation\nage,\"200,000\",2.5\n");
    g_autoptr(DvFeatures) features =
        dv_features_from_json(dv_test_parse(dv_test_format("{'features': '%s'}", rules)), "/", NULL);
    g_assert_cmpfloat(features->all[0].high, ==, 200000);
}

static void test_numbered_columns(void)
{
    g_autoptr(DvSheet) sheet = dv_sheet_open(write_text("0,1,2\n0.5,1,2\n"), NULL, NULL);
    g_assert_cmpstr(sheet->heading.fields[0], ==, "0");
}

static void test_round_trip(void)
{
    g_autoptr(DvFeatures) features = dv_features_from_json(
        dv_test_parse("{'features': ['# of', '=x', 'a;b;c;d;e', '-1', 'label']}"), NULL, NULL);
    DvRandom random = dv_random_stream(1, 0);
    for (int probe = 0; probe < 200; probe++) {
        g_autoptr(GArray) entries = dv_vector_begin(NULL);
        for (DvEntry entry = {0}; entry.index < features->count; entry.index++) {
            entry.value = probe % 2 ? dv_random_below(&random, 9999) / 1000.0
                                    : dv_random_normal(&random) *
                                          (double)((guint64)1 << dv_random_below(&random, 60)) / 1e9;
            g_array_append_val(entries, entry);
        }
        g_auto(DvInput) written = dv_input_make(dv_shape_flat(features->count), features);
        g_auto(DvInput) read = dv_input_make(written.shape, features);
        written.vector = dv_vector_new(entries, NULL);
        g_autoptr(GBytes) bytes = dv_input_encode(written);
        g_assert_true(dv_input_load(
            &read, dv_test_write_bytes("row.csv", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)),
            NULL));
        g_assert_true(dv_inputs_equal(written, read));
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/feature-table/rows-read-alike-however-a-spreadsheet-saved-them", test_forms);
    g_test_add_func("/feature-table/so-do-utf-16-and-gzip", test_encodings);
    g_test_add_func("/feature-table/a-missing-column-or-a-bad-cell-is-named-with-its-line", test_refusals);
    g_test_add_func("/feature-table/any-clear-cell-decides-the-decimal-mark", test_decimal_mark);
    g_test_add_func("/feature-table/a-heading-may-number-its-columns", test_numbered_columns);
    g_test_add_func("/feature-table/a-saved-row-reads-back-exactly", test_round_trip);
    return g_test_run();
}
