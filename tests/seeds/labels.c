/* Labels and class names, as people keep them. */
#include "io/class-list.h"
#include "support/runs.h"

static const DvShape dot = {1, 1, 1};
static const char *const classes[] = {"cat", "Hund, groß", "鳥", NULL};

static DvSeeds *open_seeds(const char *labels, const char *const *names, GError **error)
{
    g_auto(DvSource) source = {g_strdup(dv_test_path("seeds")), .labels = g_strdup(labels)};
    return dv_seeds_open(&source, (DvSeedRules){dot, .n_classes = 3, .classes = names}, error);
}

static void write_pictures(const char *const *names)
{
    for (; *names; names++)
        dv_test_write_png(dv_test_format("seeds/%s", *names), dot, (const float[]){0});
}

static const char *write_text(const char *name, const char *text)
{
    return dv_test_write_bytes(name, (const guint8 *)text, strlen(text));
}

/* "2 0 -1" */
static const char *read_labels(const char *labels, const char *const *names)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DvSeeds) seeds = open_seeds(labels, names, &error);
    const char *text = "";
    g_assert_no_error(error);
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        text = dv_test_format("%s%s%d", text, i ? " " : "", dv_seeds_get_label(seeds, i));
    return text;
}

static void test_tables(void)
{
    static const char *const forms[] = {
        "a.png,2\nb.png,1\nc.png,0\n",
        "\uFEFFfile;label\r\nc.png;cat\r\nb.png;Hund, groß\r\na.png;鳥",
        "label,size,filename\n2,1,./a.png\n\n\"Hund, groß\",1,seeds\\b.png\nCAT,1,C.PNG\n",
        "sep=;\rid;class\ra;2\rb;Hund, gro\xdf\rc;0.0\rmissing;1\r",
        "a.png\t2\nb.png\t1\nc.png\t0",
        "a.png 2\nb.png 1\nc.png 0\n",
        "2\n1\n0\n",
        "2.0e+00\n1.0e+00\n0.0e+00\n",
        "A title\nfile,label\na.png,2\nb.png,1\nc.png,0\nThe end\n",
    };
    write_pictures((const char *const[]){"a.png", "b.png", "c.png", NULL});
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        g_assert_cmpstr(read_labels(write_text("labels.csv", forms[i]), classes), ==, "2 1 0");
    gsize size = 0;
    g_autofree char *wide = g_convert(forms[0], -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    g_assert_cmpstr(read_labels(dv_test_write_bytes("wide.csv", (const guint8 *)wide, size), classes), ==,
                    "2 1 0");
    write_text("seeds/labels.csv", "b.png,cat\n");
    g_assert_cmpstr(read_labels(NULL, classes), ==, "-1 0 -1");
}

static void test_bad_tables(void)
{
    static const char *const rows[][2] = {
        {"a.png,0\nb.png,cta\n", "line 2: “cta” is no class"},
        {"a.png,0\nb.png,3\n", "from 0 to 2"},
        {"a.png,0\na.png,1\n", "another label"},
        {"x.png,0\n", "No row names an image"},
        {"0\n1\n2\n0\n", "number of labels is 4"},
    };
    write_pictures((const char *const[]){"a.png", "b.png", NULL});
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        GError *error = NULL;
        g_assert_null(open_seeds(write_text("labels.csv", rows[i][0]), classes, &error));
        dv_test_assert_refused(&error, "labels.csv", rows[i][1]);
    }
}

static void test_arrays(void)
{
    write_pictures((const char *const[]){"a.png", "b.png", NULL});
    g_assert_cmpstr(read_labels(dv_test_sample("labels.npy"), classes), ==, "2 0");
    g_assert_cmpstr(read_labels(dv_test_sample("one-hot.npy"), classes), ==, "2 0");
}

static void test_sub_folders(void)
{
    write_pictures((const char *const[]){"Cat/a.png", "Cat/deeper/b.png", "loose.png", "鳥/a.png", NULL});
    g_assert_cmpstr(read_labels(NULL, classes), ==, "0 0 -1 2");
    g_assert_cmpstr(read_labels(NULL, NULL), ==, "-1 -1 -1 -1");

    GError *error = NULL;
    write_pictures((const char *const[]){"dog/a.png", NULL});
    g_assert_cmpstr(read_labels(NULL, NULL), ==, "0 0 1 -1 2");
    g_assert_null(open_seeds(NULL, classes, &error));
    dv_test_assert_refused(&error, "seeds", "“dog” is no class");
}

static void test_unused(void)
{
    const char *digit = dv_test_source("tests/findings/format-1/run/images/000001-seed.png");
    dv_test_copy(digit, "seeds/2/a.png", G_MAXSIZE);
    dv_test_copy(digit, "seeds/misc/b.png", G_MAXSIZE);
    write_text("labels.csv", "a.png,2\nb.png,2\n");
    dv_test_json("run digits --seeds seeds --labels labels.csv --constraint free --out run");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, 2);
    g_assert_cmpfloat(dv_test_number(dv_test_json("predict digits seeds"), "results.1.models.0.class"), ==,
                      2);
}

static void test_names(void)
{
    static const char *const forms[] = {"cat\nHund, groß\n鳥\n", "\uFEFFcat \r\nHund, groß\r\n\r\n鳥",
                                        "cat; Hund, groß; 鳥"};
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) names = dv_class_list_load(write_text("classes.txt", forms[i]), &(GStrv){NULL}, NULL);
        g_assert_true(g_strv_equal((const char *const *)names, classes));
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/labels/a-table-reads-the-same-however-it-was-saved", test_tables);
    g_test_add_func("/labels/a-table-that-does-not-fit-is-refused-by-line", test_bad_tables);
    g_test_add_func("/labels/an-array-holds-indices-or-one-hot-rows", test_arrays);
    g_test_add_func("/labels/sub-folders-count-by-name-or-else-by-order", test_sub_folders);
    g_test_add_func("/labels/class-names-read-the-same-however-they-were-saved", test_names);
    g_test_add_func("/labels/a-command-that-needs-none-does-not-read-them", test_unused);
    return g_test_run();
}
