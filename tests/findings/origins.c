/* A run records its preprocessing, seeds and labels, and is never continued or joined with others. */
#include "findings/fingerprint.h"
#include "support/halves.h"

#define RUN "run mine --constraint free --target 1 --max-steps 6"

static void write_suite(void)
{
    dv_test_write_halves_suite("mine", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("uneven.onnx", 1, 2));
}

static void shell(const char *command)
{
    g_assert_cmpint(dv_test_shell("%s", command).status, ==, 0);
}

typedef struct {
    const char *command, *on_resume, *on_merge;
} Change;

/* Neither the seed nor the label that changes is one that the first shard has tried. */
static void test_change(gconstpointer data)
{
    const Change *change = data;
    write_suite();
    shell("cd mine/seeds && for f in ?/*; do echo $f,${f%/*}; done >labels.csv");
    dv_test_json(RUN " --shard 0/2 --out first");
    shell("cp -r first out && sed -i '$d' out/other-seeds.jsonl && cp -r out before");
    shell(change->command);
    dv_test_assert_bad("run --resume out", change->on_resume);
    dv_test_assert_same_run("before", "out");
    dv_test_json(RUN " --shard 1/2 --out second");
    dv_test_assert_bad("merge first second --out merged", change->on_merge);
    g_assert_false(dv_test_exists("merged"));
}

static void test_harmless(void)
{
    write_suite();
    shell("cd mine/seeds && for f in ?/*; do echo $f,${f%/*}; done >labels.csv");
    dv_test_json(RUN " --shard 0/2 --out first");
    const cJSON *recorded = dv_test_at(dv_test_read_json("first/run.json"), "models.1.preprocessing");
    g_assert_true(cJSON_Compare(recorded, dv_test_parse("{\"mean\": [0], \"std\": [255]}"), true));

    shell("mv mine moved && cd moved && sort -r seeds/labels.csv | sed 's/$/\\r/' >new && mv new "
          "seeds/labels.csv");
    dv_test_edit(dv_test_path("moved/suite.json"), "\"std\": 255", "\"std\": [255.0], \"mean\": 0");
    dv_test_json("run --resume first --suite moved --seeds moved/seeds");
    dv_test_json("run moved --constraint free --target 1 --max-steps 6 --shard 1/2 --out second");
    dv_test_json("merge first second --out merged");
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(dv_test_json("verify merged"), "warnings")), ==, 0);
}

static void test_table(void)
{
    dv_test_copy(dv_test_source("data/pdf/synthetic.csv"), "rows.csv", G_MAXSIZE);
    dv_test_json("run pdf --seeds rows.csv --first 1 --out out");
    shell("sed -i 's/\\r$//; s/$/\\r/' rows.csv && echo >>rows.csv");
    dv_test_json("run --resume out");
    shell("{ sed 3d rows.csv; sed -n 3p rows.csv; } >new && mv new rows.csv");
    dv_test_assert_bad("run --resume out", "have changed since the run began");
}

static void test_other_preprocessing(void)
{
    write_suite();
    dv_test_json(RUN " --out out");
    dv_test_edit(dv_test_path("mine/suite.json"), "\"std\": 255", "\"std\": 128");
    dv_test_assert_bad("verify out", "The preprocessing of First");
    g_assert_true(cJSON_IsTrue(
        dv_test_at(dv_test_parse(dv_test_cli("verify out --suite mine --json").out), "other_models")));
}

static void test_moved_labels(void)
{
    write_suite();
    shell("cd mine/seeds && for f in ?/*; do echo $f,${f%/*}; done >../../labels.csv");
    dv_test_json(RUN " --labels labels.csv --out out");
    shell("mv labels.csv moved.csv");
    const cJSON *json = dv_test_json("verify out");
    g_assert_true(cJSON_IsTrue(dv_test_at(json, "seeds_compared")) &&
                  cJSON_IsFalse(dv_test_at(json, "labels_compared")));
    dv_test_assert_contains(dv_test_at(json, "warnings.0")->valuestring, "labels were not checked");
    g_assert_true(cJSON_IsTrue(dv_test_at(dv_test_json("verify out --labels moved.csv"), "labels_compared")));
    shell("sed -i '1s/,0/,1/' moved.csv");
    g_assert_cmpint(dv_test_cli("verify out --labels moved.csv").status, ==, 1);
}

static void make_released(const char *folder)
{
    const char *path = dv_test_format("%s/run.json", folder);
    g_autoptr(cJSON) json = cJSON_Duplicate(dv_test_read_json(path), true);
    dv_fingerprints_remove(json);
    g_assert_true(dv_json_save(json, dv_test_path(path), NULL));
}

static void test_released(void)
{
    write_suite();
    dv_test_json(RUN " --shard 0/2 --out first");
    dv_test_json(RUN " --shard 1/2 --out second");
    make_released("first");
    shell("sed -i '1s/\"label\":0/\"label\":1/' first/findings.jsonl && sed -i '$d' first/other-seeds.jsonl");

    dv_test_assert_contains(dv_test_cli("run --resume first").err, "on 1 of its lines");
    g_assert_false(cJSON_HasObjectItem(dv_test_read_json("first/run.json"), DV_LABELS_CHECKSUM));
    dv_test_json("merge second first --out merged");
    const DvTestCall call = dv_test_cli("verify merged");
    g_assert_cmpint(call.status, ==, 0);
    dv_test_assert_contains(call.err, "on 1 of its lines");
}

static void test_released_by_class(void)
{
    write_suite();
    dv_test_json(RUN " --from-class 0 --out out");
    make_released("out");
    shell("cp -r out before && cd mine/seeds && for f in ?/*; do echo $f,$((1 - ${f%/*})); done >labels.csv");
    dv_test_assert_bad("run --resume out", "On 7 of its lines");
    dv_test_assert_same_run("before", "out");
    dv_test_json("verify out");
}

static void test_fixture(void)
{
    const char *fixture = dv_test_source("tests/findings/format-1/run");
    shell(dv_test_format("cp -r '%s' out && sed -i '$d' out/findings.jsonl", fixture));
    g_assert_cmpfloat(dv_test_number(dv_test_json("run --resume out"), "seeds"), ==, 8);
    dv_test_json("run digits --from-seed 8 --first 2 --constraint occlusion --max-steps 10 --out more");
    dv_test_json("merge out more --out merged --fail-above 1");
    dv_test_json("verify merged");
}

int main(int argc, char **argv)
{
    static const Change std = {"sed -i 's/255/254/' mine/suite.json", "The preprocessing of First",
                               "The preprocessing of First"};
    static const Change mean = {"sed -i 's/\"std\"/\"mean\": 1, &/2' mine/suite.json",
                                "The preprocessing of Second", "The preprocessing of Second"};
    static const Change seed = {"cp mine/seeds/1/10.png mine/seeds/1/13.png", "The seeds, or",
                                "Its seeds are not"};
    static const Change resize = {"sed -i 's/\"seeds\":/\"resize\": \"crop\", &/' mine/suite.json",
                                  "“resize”", "Its seeds are not"};
    static const Change label = {"sed -i '$s/,1/,0/' mine/seeds/labels.csv", "The labels have changed",
                                 "Its labels are not"};
    dv_test_init(&argc, &argv);
    g_test_add_data_func("/origins/resume-and-merge-refuse-another-std", &std, test_change);
    g_test_add_data_func("/origins/resume-and-merge-refuse-another-mean", &mean, test_change);
    g_test_add_data_func("/origins/resume-and-merge-refuse-another-seed", &seed, test_change);
    g_test_add_data_func("/origins/resume-and-merge-refuse-another-way-of-resizing", &resize, test_change);
    g_test_add_data_func("/origins/resume-and-merge-refuse-another-label", &label, test_change);
    g_test_add_func("/origins/files-may-move-and-say-the-same-in-other-words", test_harmless);
    g_test_add_func("/origins/a-table-counts-by-its-values-and-their-order", test_table);
    g_test_add_func("/origins/other-preprocessing-makes-other-models", test_other_preprocessing);
    g_test_add_func("/origins/verify-says-when-it-cannot-find-the-labels", test_moved_labels);
    g_test_add_func("/origins/a-released-run-with-other-labels-goes-on-with-a-warning", test_released);
    g_test_add_func("/origins/a-released-run-of-one-class-is-not-cut-for-other-labels",
                    test_released_by_class);
    g_test_add_func("/origins/a-stored-run-without-checksums-resumes-merges-and-verifies", test_fixture);
    return g_test_run();
}
