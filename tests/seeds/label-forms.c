/* The forms in which people keep labels, and the seeds that each label belongs to. */
#include <math.h>

#include "base/file.h"
#include "io/class-list.h"
#include "io/npy.h"
#include "support/runs.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const DvShape dot = {1, 1, 1};

/* `answers` is as "2 0 -", and NULL for a refusal. `message` is part of that, or of the warnings; with NULL
 * there must be none. */
typedef struct {
    const char *text, *answers, *message;
    const char *column;
    DvLabelOrder order;
} Form;

static const char *write_text(const char *name, const char *text)
{
    return dv_test_write_bytes(name, (const guint8 *)text, strlen(text));
}

static const char *write_array(const char *name, const int *shape, int rank, const double *values)
{
    dv_file_remove_tree(dv_test_path(name));
    g_autoptr(DvNpy) npy = dv_npy_create(dv_test_path(name), DV_NPY_FLOAT64, shape, rank, NULL);
    for (int i = 0; i < shape[0] * (rank > 1 ? shape[1] : 1); i++)
        dv_npy_put(npy, values[i]);
    g_assert_true(dv_npy_finish(npy, NULL));
    return dv_test_path(name);
}

static const char *write_pictures(const char *folder, const char *const *names)
{
    for (; *names; names++)
        dv_test_write_png(dv_test_format("%s/%s.png", folder, *names), dot, (const float[]){0});
    return dv_test_path(folder);
}

static const char *write_four_images(void)
{
    return write_array("images.npy", (const int[]){4, 1, 1}, 3, (const double[]){0, 50, 100, 150});
}

static void take_warning(const char *domain, GLogLevelFlags level, const char *message, gpointer warnings)
{
    g_string_append(warnings, message);
}

static void check(DvSource source, DvSeedRules rules, Form form)
{
    g_autoptr(GString) said = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    const guint handler = g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, take_warning, said);
    rules.shape = rules.features ? dv_shape_flat(rules.features->count) : dot;
    source.label_column = (char *)form.column;
    source.label_order = form.order;
    g_autoptr(DvSeeds) seeds = dv_seeds_open(&source, rules, &error);
    g_log_remove_handler(G_LOG_DOMAIN, handler);

    const char *answers = seeds ? "" : NULL;
    for (int i = 0; seeds && i < dv_seeds_count(seeds); i++) {
        const double answer = dv_seeds_get_answer(seeds, i);
        answers = dv_test_format("%s%s%s", answers, i > 0 ? " " : "",
                                 isnan(answer) ? "-" : dv_test_format("%g", answer));
    }
    g_test_message("%s: %s", form.text ? form.text : source.path, error ? error->message : said->str);
    g_assert_cmpstr(answers, ==, form.answers);
    if (form.message)
        dv_test_assert_contains(error ? error->message : said->str, form.message);
    else
        g_assert_cmpstr(said->str, ==, "");
}

static void check_tables(const char *seeds, DvSeedRules rules, const Form *forms)
{
    for (const Form *form = forms; form->text; form++)
        check((DvSource){(char *)seeds, .labels = (char *)write_text("labels.csv", form->text)}, rules,
              *form);
}

#define FORMS(...) ((const Form[]){__VA_ARGS__, {0}})
#define GIVES(table, labels)                                                                                 \
    {                                                                                                        \
        .text = (table), .answers = (labels)                                                                 \
    }
#define WARNS(table, labels, part)                                                                           \
    {                                                                                                        \
        (table), (labels), .message = (part)                                                                 \
    }
#define REFUSED(table, part)                                                                                 \
    {                                                                                                        \
        (table), .message = (part)                                                                           \
    }

/* The seeds stand in the order 0, 1, 10, 2. */
static const char *write_numbered(void)
{
    return write_pictures("seeds", NAMES("0", "1", "2", "10"));
}

static DvSeedRules get_animals(void)
{
    static const char *const animals[] = {"cat", "dog", "sea lion", NULL};
    return (DvSeedRules){.n_classes = 3, .classes = animals};
}

static void test_keys(void)
{
    check_tables(
        write_numbered(), get_animals(),
        FORMS(
            GIVES(",filepath,label\n0,10.png,2\n1,2.png,0\n2,1.png,1\n3,0.png,1\n", "1 1 2 0"),
            GIVES("Unnamed: 0,scan,label\n0,10,2\n1,2,0\n2,1,1\n3,0,1\n", "1 1 2 0"),
            GIVES("\"\",\"f\",\"animal\"\n\"1\",\"10.png\",2\n\"2\",\"2.png\",0\n\"3\",\"1.png\",1\n",
                  "- 1 2 0"),
            GIVES("\"f\" \"label\"\n\"1\" \"10.png\" 2\n\"2\" \"2.png\" 0\n\"3\" \"1.png\" NA\n", "- - 2 0"),
            GIVES("id,where,label\n0,10.png,2\n1,2.png,0\n2,1.png,1\n", "- 1 2 0"),
            GIVES("1.000e+01,2.000e+00\n0.000e+00,1.000e+00\n", "1 - 2 -"),
            GIVES("id,label\n010,2\n2.0,0\n", "- - 2 0"), GIVES(",label\n10.png,2\n0.png,1\n", "1 - 2 -"),
            GIVES("Width,ClassId,Path\n1,2,Test/10.png\n2,0,Test/2.png\n", "- - 2 0"),
            GIVES("Our scans\nMade in,2024\nscan,label\n10.png,2\nscan,label\n2.png,0\n", "- - 2 0"),
            GIVES("10.png sea lion\n2.png sea_lion\n1.png cat\n", "- 0 2 2"),
            REFUSED(",filepath,label\n0,10.jpg,2\n1,2.jpg,0\n", "No row names an image"),
            REFUSED("0.png,1\n\"1.png,2\n2.png,0\n", "line 2: A quotation")));
}

static void test_rival_keys(void)
{
    check_tables(
        write_pictures("seeds", NAMES("1", "2", "3")), get_animals(),
        FORMS(GIVES("id,image,label\n1,3,0\n2,1,1\n3,2,2\n", "1 2 0"),
              GIVES("id,image,label\n1,3.0E+00,0\n2,1.0E+00,1\n3,2.0E+00,2\n", "1 2 0"),
              GIVES("id,image,label\n1,1,0\n2,1,1\n3,1,2\n", "0 1 2"),
              GIVES("id,scan,label\n1,1,0\n2,2,1\n3,3,2\n", "0 1 2"),
              WARNS("id,scan,label\n1,3,0\n2,1,1\n3,2,2\n", "0 1 2", "though “scan” could name"),
              WARNS("frame_id,image,label\n1,3,0\n2,1,1\n3,2,2\n", "0 1 2", "“image” could name"),
              WARNS("id,file,label\n1,3.jpg,0\n2,1.jpg,1\n3,2.jpg,2\n", "0 1 2", "“file” could name"),
              REFUSED("1.jpg,0\n", "has “1.jpg”, and the first image is “1.png”")));
    check((DvSource){(char *)dv_test_path("seeds"), .labels = (char *)write_text("a.json", "{\"1.png\": 0}")},
          get_animals(), (Form)REFUSED(NULL, "not read from JSON"));
}

static void test_numbered_headings(void)
{
    check_tables(write_four_images(), (DvSeedRules){.n_classes = 2},
                 FORMS(WARNS("0\n1\n0\n0\n1\n", "1 0 0 1", "the heading that pandas writes"),
                       WARNS("0,1\n0,1\n1,0\n1,0\n0,1\n", "1 0 0 1", "the heading that pandas writes"),
                       GIVES("0\n1\n0\n1\n", "0 1 0 1"), REFUSED("1\n1\n0\n0\n1\n", "labels is 5"),
                       REFUSED("0,1\n1,0\n2,0\n3,1\n4,1\n", "labels is 5")));
}

static void test_strays(void)
{
    check_tables(
        write_numbered(), get_animals(),
        FORMS(
            WARNS("file,label\n0.png,1\na.png,0\nb.png,horse\nThe end\n", "1 - - -", "2 rows match no file"),
            WARNS("a.png,0\n0.png,1\n", "1 - - -", "“a.png”, on line 1"),
            WARNS("train/0.png,0\nseeds/0.png,1\ntrain/1.png,2\n", "1 - - -", "2 rows match no file")));
    check_tables(write_pictures("nested", NAMES("a/1", "b/2")), get_animals(),
                 FORMS(WARNS("old/a/1.png,0\nold/c/2.png,1\n", "0 -", "1 row matches no file"),
                       GIVES("C:\\old\\b\\2,1\n1.png,0\n", "0 1")));
}

static void test_columns(void)
{
    static const char two[] = "file,fold,diagnosis\n0.png,0,2\n1.png,1,0\n";
    check_tables(write_numbered(), get_animals(),
                 FORMS(REFUSED(two, "“fold”, “diagnosis”. Choose one with --label-column"),
                       {two, "2 0 - -", .column = "Diagnosis"}, {two, "0 1 - -", .column = "2"},
                       {two, NULL, "labels: file, fold, diagnosis", .column = "grade"},
                       REFUSED("0.png,0,2\n1.png,1,0\n", "“2”, “3”"),
                       REFUSED("file,label,target\n0.png,0,2\n1.png,1,0\n", "“label”, “target”"),
                       REFUSED("file,fold,kind\n0.png,0,cat\n1.png,1,dgo\n2.png,2,cat\n", "“fold”, “kind”"),
                       GIVES("file,label,class_name\n0.png,1,dog\n1.png,0,cat\n", "1 0 - -"),
                       REFUSED("file,fold,label\n0.png,0,\n1.png,1,\n", "No row has a label"),
                       WARNS("file,fold,diagnosis\n0.png,0,\n1.png,1,\n", "0 1 - -", "column “fold”"),
                       GIVES("file,x,y,label\n0.png,0,1,2\n1.png,1,2,0\n", "2 0 - -"),
                       WARNS("file,x,y,grade\n0.png,0,1,2\n1.png,1,2,0\n", "1 2 - -", "“grade” could"),
                       WARNS("file,value,kind\n0.png,0,dog\n1.png,1,cat\n", "0 1 - -", "“kind” could"),
                       GIVES("file,y,fold\n0.png,0,1\n1.png,1,1\n", "0 1 - -"),
                       GIVES("file,width,kind\n0.png,640,dog\n1.png,480,cat\n", "1 0 - -"),
                       WARNS("file,width,grade\n0.png,640,1\n1.png,480,0\n", "1 0 - -", "column “grade”")));
    check((DvSource){(char *)dv_test_path("seeds"), (char *)write_text("labels.csv", two), .is_stored = true},
          get_animals(), (Form)WARNS(two, "0 1 - -", "The first is used"));
}

static void test_one_hot(void)
{
    const char *seeds = write_numbered();
    check_tables(
        seeds, get_animals(),
        FORMS(
            GIVES("file,sea lion,cat,dog\n0.png,1,0,0\n1.png,0,1,0\n2.png,0,0,0\n10.png,0,0,1\n", "2 0 1 -"),
            GIVES(",file,is_dog,is_cat,fold\n0,0.png,True,False,1\n1,1.png,False,True,1\n", "1 0 - -"),
            WARNS("file,is_dog,is_sea_lion\n0.png,0,0\n1.png,0,1\n2.png,1,0\n", "0 2 - 1",
                  "“cat” has no one-hot"),
            GIVES("file;0;1;2\n0.png;0,1;0,2;0,7\n1.png;0,5;0,25;0,25\n", "2 0 - -"),
            GIVES("file,label_3,label_1,label_2\n0.png,1,0,0\n1.png,0,1,0\n", "2 0 - -"),
            GIVES("0.png,0,0,1\n1.png,0,1,0\n", "2 1 - -"),
            WARNS("file,a,b,c\n0.png,0,0,1\n1.png,0,1,0\n", "2 1 - -", "“a” is the class “cat”"),
            REFUSED("file,cat,dog,sea lion\n0.png,1,1,0\n1.png,0,1,0\n",
                    "line 2: The row does not mark one")));
    check_tables(
        seeds, (DvSeedRules){.n_classes = 2},
        FORMS(WARNS("file,right,left\n0.png,1,0\n1.png,0,1\n", "0 1 - -", "“right” is the class “0”"),
              WARNS("file,ill,sex_f,sex_m\n0.png,1,1,0\n1.png,1,0,1\n", "0 1 - -", "though “ill” could"),
              REFUSED("file,f,m,no,yes\n0.png,1,0,1,0\n1.png,0,1,1,0\n", "“f”, “m”, “no”, “yes”"),
              REFUSED("file,fold,ill\n0.png,0,1\n1.png,0,0\n2.png,1,0\n", "Several columns")));
    check_tables(write_four_images(), get_animals(),
                 FORMS(GIVES("0,0,1\n1,0,0\n0,1,0\n0,1,0\n", "2 0 1 1"),
                       GIVES("0,1,2\n0,0,1\n1,0,0\n0,1,0\n0,1,0\n", "2 0 1 1")));
}

static void test_orders(void)
{
    static const char list[] = "label\n0\n1\n2\n1\n";
    const char *seeds = write_numbered();
    check_tables(
        seeds, get_animals(),
        FORMS(WARNS(list, "0 1 2 1",
                    "(0.png, 1.png, 10.png, 2.png, …). The numeric order (0.png, 1.png, 2.png, 10.png, …)"),
              {list, "0 1 1 2", .order = DV_LABEL_ORDER_NUMERIC},
              {list, "0 1 2 1", .order = DV_LABEL_ORDER_ALPHABETICAL},
              {",0\n0,cat\n1,dog\n2,sea lion\n3,dog\n", "0 1 1 2", .order = DV_LABEL_ORDER_NUMERIC},
              WARNS(",label\n1,0\n2,1\n3,2\n4,1\n", "0 1 2 1", "alphabetical order")));
    check_tables(write_pictures("padded", NAMES("a08", "a09", "a10")), get_animals(),
                 FORMS(GIVES("sea lion\ncat\ndog\n", "2 0 1")));
    check_tables(write_pictures("deep", NAMES("s10/a", "s9/b10", "s9/b9")), get_animals(),
                 FORMS({"0\n1\n2\n", "2 1 0", .order = DV_LABEL_ORDER_NUMERIC}));
}

static void test_ids(void)
{
    static const char shuffled[] = ",label\n2,0\n0,1\n3,2\n1,1\n";
    check_tables(write_four_images(), get_animals(),
                 FORMS(GIVES("id,label\n2,0\n0,1\n3,2\n1,1\n", "1 1 0 2"),
                       GIVES("Label,ImageId\n0,3\n1,1\n2,4\n1,2\n", "1 1 0 2"),
                       WARNS("2,0\n0,1\n3,2\n1,1\n", "1 1 0 2", "--label-order rows"),
                       WARNS(shuffled, "0 1 2 1", "--label-order numeric"),
                       {shuffled, "1 1 0 2", .order = DV_LABEL_ORDER_NUMERIC},
                       WARNS("index,label\n2,0\n0,1\n3,2\n1,1\n", "1 1 0 2", "--label-order rows"),
                       {shuffled, "0 1 2 1", .order = DV_LABEL_ORDER_ROWS},
                       GIVES(",label\n72,0\n5,1\n31,2\n1,1\n", "0 1 2 1"),
                       GIVES("file,label\nd.png,0\nc.png,1\nb.png,2\na.png,1\n", "0 1 2 1"),
                       WARNS("id,label\n72,0\n5,1\n31,2\n1,1\n", "0 1 2 1", "row by row"),
                       WARNS("id,label\n3,0\n0,1\n", "1 - - 0", "counted from 0"),
                       REFUSED("id,label\n30,0\n0,1\n", "number of labels is 2")));
}

static void test_own_tables(void)
{
    g_autoptr(DvFeatures) features =
        dv_features_from_json(dv_test_parse("{'features': ['size']}"), NULL, NULL);
    const DvSeedRules rules = {.n_classes = 2, .features = features};
    const char *seeds =
        write_text("rows.csv", "id,size,label,target,sick\n3,0.5,-1,0,2\n1,0.5,1,0,1\n2,0.5,1,1,1\n");
    check_tables(seeds, rules,
                 FORMS({"id,sick\n1,0\n2,1\n3,1\n", "1 0 1", .message = ""},
                       WARNS("id,sick\n1,0\n7,1\n", "- 0 -", "1 row matches no seed")));
    check((DvSource){.path = (char *)seeds}, rules, (Form)WARNS(NULL, "0 1 1", "though “target” could"));
    check((DvSource){.path = (char *)seeds}, rules, (Form){NULL, "1 0 0", .column = "sick"});
    check((DvSource){.path = (char *)seeds}, rules, (Form){NULL, NULL, "called “size”", .column = "size"});
}

static void test_numbers(void)
{
    const char *seeds = write_four_images();
    check_tables(
        seeds, (DvSeedRules){.n_classes = 2, .classes = NAMES("well", "ill")},
        FORMS(GIVES("-1\n+1\n1.0\n−1\n", "0 1 1 0"), GIVES("2\n1\n1\n2\n", "1 0 0 1"),
              GIVES("1\n1\n1\n1\n", "1 1 1 1"), WARNS("4\n2\n2\n4\n", "1 0 0 1", "2 is read as the first"),
              REFUSED("0\n2\n0\n2\n", "“2” is no class"), REFUSED("-1\n0\n1\n1\n", "“-1” is no class")));
    check_tables(seeds, get_animals(),
                 FORMS(GIVES("3\n1\n2\n2\n", "2 0 1 1"),
                       WARNS("3\n1\n1\n3\n", "2 0 0 2", "1 is read as the first"),
                       WARNS("1\n0\n-1\n1\n", "2 1 0 2", "-1 is read as the first"),
                       REFUSED("0\n1\n5\n1\n", "line 3")));
    check_tables(seeds, (DvSeedRules){.n_classes = 3, .classes = NAMES("1", "2", "3")},
                 FORMS(GIVES("1\n2\n2\n1\n", "0 1 1 0"), GIVES("0\n1\n2\n1\n", "0 1 2 1")));
    check_tables(seeds, (DvSeedRules){.n_classes = 2, .classes = NAMES("-1", "1")},
                 FORMS(GIVES("\"'-1\"\n1\n1\n1\n", "0 1 1 1"), GIVES("-1\n-1\n-1\n-1\n", "0 0 0 0")));
    check_tables(seeds, (DvSeedRules){.n_classes = 2, .classes = NAMES("0", "1")},
                 FORMS(WARNS("y\nn\nn\ny\n", "1 0 0 1", "“n” is the first")));
    check_tables(seeds, (DvSeedRules){.n_classes = 2, .regress = true},
                 FORMS(GIVES("id;angle\n1;0,5\n0;-1,25\n3;2\n2;NA\n", "-1.25 0.5 - 2"),
                       REFUSED("0,5\n1,25\n0,75\n1,5\n", "Several columns")));
}

static void check_array(int n_classes, int width, const double *values, Form form)
{
    const char *labels = write_array("labels.npy", (const int[]){4, width}, width > 1 ? 2 : 1, values);
    check((DvSource){(char *)write_four_images(), .labels = (char *)labels},
          (DvSeedRules){.n_classes = n_classes}, form);
}

static void test_arrays(void)
{
    check_array(2, 1, (const double[]){2, 1, 1, 2}, (Form)GIVES(NULL, "1 0 0 1"));
    check_array(2, 1, (const double[]){-1, 1, 1, -1},
                (Form)WARNS(NULL, "0 1 1 0", "If -1 stands for no label"));
    check_array(2, 1, (const double[]){-1, 1, 0, NAN}, (Form)GIVES(NULL, "- 1 0 -"));
    check_array(3, 1, (const double[]){-1, 1, 0, 0}, (Form)WARNS(NULL, "- 1 0 0", "add 1 to every label"));
    check((DvSource){(char *)write_four_images(), .labels = (char *)dv_test_path("labels.npy")},
          (DvSeedRules){.n_classes = 3, .classes = NAMES("-1", "0", "1")}, (Form)GIVES(NULL, "0 2 1 1"));
    check_array(2, 1, (const double[]){0.5, 1, 0, 0}, (Form)REFUSED(NULL, "Label 0 is 0.5"));
    check_array(2, 1, (const double[]){0, 1, 0, 0}, (Form){NULL, NULL, "in no table", .column = "y"});
    check_array(2, 2, (const double[]){0, 1, 0, 0, 1, 0, 0.3, 0.7}, (Form)GIVES(NULL, "1 - 0 1"));
    check_array(2, 2, (const double[]){0, 1, 1, 1, 1, 0, 1, 0}, (Form)REFUSED(NULL, "Row 1"));
    check_array(2, 2, (const double[]){0, 1, 1, 0, 2, 0, 3, 1}, (Form)REFUSED(NULL, "Row 2"));
    check_array(3, 2, (const double[]){0, 1, 1, 0, 1, 0, 1, 0}, (Form)REFUSED(NULL, "Each row has 2"));
}

static void check_folders(const char *name, const char *const *files, DvSeedRules rules, Form form)
{
    check((DvSource){.path = (char *)write_pictures(name, files)}, rules, form);
}

static void test_folders(void)
{
    const DvSeedRules two = {.n_classes = 2};
    check_folders("a", NAMES("test/dog/1", "train/cat/1", "train/dog/1", "val/1"), get_animals(),
                  (Form)GIVES(NULL, "1 0 1 -"));
    check_folders("b", NAMES("data/seg_test/y/1", "data/seg_train/x/1", "data/seg_train/y/1"), two,
                  (Form)GIVES(NULL, "1 0 1"));
    check_folders("c", NAMES("test/1", "train/1"), two, (Form)GIVES(NULL, "- -"));
    check_folders("d", NAMES("train/bus/1", "train/train/1", "val/bus/1"),
                  (DvSeedRules){.n_classes = 2, .classes = NAMES("train", "bus")},
                  (Form)GIVES(NULL, "1 0 1"));
    check_folders("e", NAMES("train/cat/1", "val/images/1"), get_animals(),
                  (Form)WARNS(NULL, "0 -", "1 seed gets no label"));
    check_folders("f", NAMES("ann/0/1", "bob/1/1"), get_animals(), (Form)GIVES(NULL, "- -"));
    check_folders("g", NAMES("Hund/1", "Katze/1", "Robbe/1"), get_animals(),
                  (Form)WARNS(NULL, "- - -", "“Hund” is no class"));
    check_folders("i", NAMES("fold1/cat/1", "fold1/dog/1", "fold2/cat/1"), two,
                  (Form)WARNS(NULL, "0 0 1", "those inside them, such as “cat”"));
    check_folders("j", NAMES("cat/test/1", "cat/train/1", "dog/test/1"), two, (Form)GIVES(NULL, "0 0 1"));
    check_folders("h", NAMES("10/1", "9/1"), two, (Form)WARNS(NULL, "0 1", "“10” is class 0"));
    check_folders("h", NAMES("9/1"), two, (Form){NULL, "1 0", .order = DV_LABEL_ORDER_NUMERIC});
}

/* The indices are those of torchvision's ImageNet: tench, English springer and parachute. */
static void test_wordnet(void)
{
    const char *const files[] = {"val/n01440764/1", "val/n02102040/1", "val/n03888257/1", NULL};
    check_folders("a", files, (DvSeedRules){.n_classes = 1000}, (Form)GIVES(NULL, "0 217 701"));
    check_folders("a", files, (DvSeedRules){.n_classes = 1001}, (Form)GIVES(NULL, "1 218 702"));
    check_folders("a", files, (DvSeedRules){.n_classes = 10}, (Form)WARNS(NULL, "- - -", "WordNet id"));
    DvSeedRules rules = get_animals();
    check_folders("a", files, rules, (Form)WARNS(NULL, "0 1 2", "alphabetical order"));
    rules.class_ids = NAMES("n03888257", "n01440764", "n02102040");
    check_folders("a", files, rules, (Form)GIVES(NULL, "1 2 0"));
    check_tables(
        write_numbered(),
        (DvSeedRules){.n_classes = 3, .classes = NAMES("n03888257 parachute, chute", "crane", "crane")},
        FORMS(GIVES("ImageId,PredictionString\n0,n03888257 5 5 90 90\n1,parachute\n", "0 0 - -"),
              REFUSED("0.png,crane\n", "Several classes are called")));
}

static void test_released(void)
{
    const char *labels =
        write_array("labels.npy", (const int[]){4, 2}, 2, (const double[]){1, 1, 0, 1, 1, 0, 0, 1});
    check((DvSource){(char *)write_four_images(), (char *)labels, .released_count = 4},
          (DvSeedRules){.n_classes = 2}, (Form)WARNS(NULL, "- - - -", "Row 0"));
}

static void test_class_lists(void)
{
    static const char *const forms[] = {
        "['cat', 'dog', 'sea lion']",
        "\uFEFF{'2': 'sea lion',\r\n'0': 'cat', '1': 'dog'}",
        "{'1': 'cat', '2': 'dog', '3': 'sea lion'}",
        "{'dog': 1, 'sea lion': 2, 'cat': 0}",
        "{'hidden_size': 8, 'id2label': {'0': 'cat', '1': 'dog', '2': 'sea lion'}}",
        "{'classes': ['cat', 'dog', 'sea lion']}",
        "{'0': ['n1', 'cat'], '1': ['n2', 'dog'], '2': ['n3', 'sea lion']}",
        "'name';'index';\n'cat';'0';\n;;\n'dog';'1.0';\n'sea lion';'2';\n",
        "0 cat\n1 dog\n2 sea lion\n",
        "index,name\n3,'sea lion'\n1,cat\n2,dog\n",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_auto(GStrv) ids = NULL;
        g_auto(GStrv) names = dv_class_list_load(dv_test_write_json("classes", forms[i]), &ids, NULL);
        g_assert_cmpstrv(names, get_animals().classes);
        g_assert_cmpstrv(ids, strstr(forms[i], "n1") ? NAMES("n1", "n2", "n3") : NULL);
    }
    g_auto(GStrv) coins =
        dv_class_list_load(write_text("classes", "1 euro\n2 euros\n"), &(GStrv){NULL}, NULL);
    g_assert_cmpstrv(coins, NAMES("1 euro", "2 euros"));

    static const char *const bad[][2] = {{"{'0': 'cat', '2': 'dog'}", "No class has the number 1"},
                                         {"{'cat': 0, 'dog': 0}", "Two classes have the number 0"},
                                         {"['cat', null]", "Entry 2"},
                                         {"{'cat': 'dog'}", "Entry 1"},
                                         {"['cat',\n'dog'", "line 2"}};
    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        GError *error = NULL;
        g_assert_null(
            dv_class_list_load(dv_test_write_json("classes.json", bad[i][0]), &(GStrv){NULL}, &error));
        dv_test_assert_refused(&error, "classes.json", bad[i][1]);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/label-forms/the-column-that-names-the-files-pairs-the-rows", test_keys);
    g_test_add_func("/label-forms/a-counter-called-id-does-not-hide-the-files-numbers", test_rival_keys);
    g_test_add_func("/label-forms/pandas-heading-of-numbers-is-no-label", test_numbered_headings);
    g_test_add_func("/label-forms/rows-that-match-no-file-are-counted", test_strays);
    g_test_add_func("/label-forms/two-columns-that-could-be-the-label-need-a-choice", test_columns);
    g_test_add_func("/label-forms/one-hot-columns-mark-the-class", test_one_hot);
    g_test_add_func("/label-forms/a-bare-list-names-both-orders-of-numbered-files", test_orders);
    g_test_add_func("/label-forms/ids-are-places-in-an-array", test_ids);
    g_test_add_func("/label-forms/a-table-of-seeds-is-joined-by-id-or-gives-its-own-column", test_own_tables);
    g_test_add_func("/label-forms/numbers-that-are-no-indices-are-classes-in-order", test_numbers);
    g_test_add_func("/label-forms/an-array-gives-one-class-a-row-or-is-refused", test_arrays);
    g_test_add_func("/label-forms/class-folders-may-lie-below-train-and-test", test_folders);
    g_test_add_func("/label-forms/wordnet-ids-find-their-classes", test_wordnet);
    g_test_add_func("/label-forms/a-released-runs-refused-labels-are-only-a-warning", test_released);
    g_test_add_func("/label-forms/a-list-of-classes-reads-the-same-in-each-form", test_class_lists);
    return g_test_run();
}
