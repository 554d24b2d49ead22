/* `verify` catches each of these alterations of a run's folder, for the reason given. */
#include "support/halves.h"

typedef struct {
    const char *command; /* For a shell, in the folder */
    const char *reason;  /* Part of what `verify` must say */
} Alteration;

typedef struct {
    const char *name;
    void (*make)(void); /* Writes the folder "whole" */
    const Alteration *alterations;
} Kind;

/* These give a key's first value a new one: in the first finding, in the first other line, or in run.json. */
#define SET(key, value) "s/\"" key "\":\\s*(\\[[^]]*\\]|\"[^\"]*\"|[^,}]*)/\"" key "\":" value "/"
#define FINDING(key, value) "sed -i -E '1" SET(key, value) "' findings.jsonl"
#define OTHER(key, value) "sed -i -E '1" SET(key, value) "' other-seeds.jsonl"
#define RUN(key, value) "sed -i -E '0,/\"" key "\":/" SET(key, value) "' run.json"
#define TOTAL(key, value) "sed -i -E '/\"totals\":/,$" SET(key, value) "' run.json"
#define DROP(key, file) "sed -i -E '1s/\"" key "\":[^,]*,//' " file
#define CHANGE(step, settings) "{\"step\":" #step ",\"settings\":{" settings "}}"

static void write_suite(void)
{
    dv_test_write_halves_suite("mine", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("uneven.onnx", 1, 2));
}

/* Seeds 0 to 6 give findings of class 0 against 1, and seeds 7 to 9 run out of steps. */
static void make_campaign(void)
{
    write_suite();
    const cJSON *totals =
        dv_test_json("run mine --first 10 --constraint free --target 1 --max-steps 6 --out whole");
    g_assert_true(dv_test_number(totals, "found") == 7 && dv_test_number(totals, "not_found") == 3);
}

static const Alteration of_campaign[] = {
    {FINDING("label", "1"), "its seed has the label 0"},
    {FINDING("label", "7"), "“label”"},
    {DROP("label", "findings.jsonl"), "It records no label"},
    {OTHER("label", "0"), "its seed has the label 1"},
    {"sed -i 's/\\[\"0\", \"1\"\\]/[\"1\", \"0\"]/' run.json", "the name of another class"},
    {"echo '{\"format\":1,\"marks\":{\"000000-0\":{\"verdict\":5}}}' >marks.json", "“verdict”"},
    {FINDING("seed_class", "1"), "gives its seed class 0"},
    {FINDING("classes", "[1,0]"), "gives class 0"},
    {FINDING("dissenter", "2"), "“dissenter”"},
    {FINDING("target", "0"), "“target” is not the run's"},
    {FINDING("seed", "12"), "Its id is not"},
    {FINDING("attempt", "1"), "Its id is not"},
    {FINDING("id", "\"..\\/x\""), "Its id is not"},
    {FINDING("l2", "0.1"), "distance “l2”"},
    {FINDING("l0", "1"), "distance “l0”"},
    {FINDING("signature", "\"mmmmmmmmmmmmmmmm\""), "“signature”"},
    {FINDING("constraint", "\"light\""), "“constraint” is not the run's"},
    {FINDING("new_neurons", "-1"), "“new_neurons”"},
    {FINDING("steps", "1"), "total “steps”"},
    {FINDING("steps", "0"), "from 1 to 6"},
    {FINDING("steps", "7"), "from 1 to 6"},
    {FINDING("back_steps", "90"), "total “back_steps”"},
    {FINDING("rng_seed", "1"), "“rng_seed” is not the run's"},
    {"sed -i '1s/\"neurons\":\\[\\[1,/\"neurons\":[[99,/' findings.jsonl", "pushed neurons"},
    {FINDING("changes", "[" CHANGE(1, "\"step\":20") "]"), "a campaign never makes"},
    {"sed -i '1s/\"seed_class\"/\"oracle\":\"seed\",&/' findings.jsonl", "not the kind of finding"},
    {"sed -i 1p findings.jsonl", "listed twice"},
    {"sed -i '1{p;s/\"000000-0\"/\"000000-1\"/;s/\"attempt\":0/\"attempt\":1/}' findings.jsonl",
     "a copy of finding 000000-0"},
    {"sed -i 1d findings.jsonl", "missing from findings.jsonl"},
    {": >findings.jsonl", "it has 0 of 7"},
    {"echo '{' >>findings.jsonl", "Line 8 of findings.jsonl"},
    {"cp images/000001-0.png images/000000-0.png", "Finding 000000-0"},
    {"cp images/000001-seed.png images/000000-seed.png", "Finding 000000-0"},
    {"truncate -s 30 images/000000-0.png", "000000-0.png"},
    {"rm images/000000-seed.png", "000000-seed.png"},
    {"sed -i 1p other-seeds.jsonl", "Seed 7 has another line"},
    {"sed -i 1d other-seeds.jsonl", "missing from other-seeds.jsonl"},
    {"rm other-seeds.jsonl", "it has 0 of 3"},
    {"sed -i '1s/}$//' other-seeds.jsonl", "Line 1 of other-seeds.jsonl"},
    {OTHER("outcome", "\"found\""), "“outcome”"},
    {OTHER("outcome", "\"already_disagreed\""), "total “already_disagreed”"},
    {OTHER("steps", "2"), "from 6 to 6"},
    {OTHER("seed", "0"), "Seed 0 has another line"},
    {OTHER("seed", "13"), "not those that its settings choose"},
    {OTHER("seed", "14"), "from 0 to 13"},
    {TOTAL("found", "6"), "total “found”"},
    {TOTAL("seeds", "9"), "total “seeds”"},
    {TOTAL("not_found", "0"), "total “not_found”"},
    {TOTAL("not_finite", "1"), "total “not_finite”"},
    {TOTAL("covered", "99"), "is not that in coverage.json"},
    {RUN("complete", "false"), "contradict"},
    {RUN("seed_count", "20"), "not the number of its seeds"},
    {RUN("first", "12"), "not those that its settings choose"},
    {RUN("shard_count", "2"), "not those that its settings choose"},
    {RUN("max_steps", "2"), "from 2 to 2"},
    {RUN("max_l2", "0.1"), "Finding 000000-0"},
    {RUN("sha256", "\"0\""), "This is not the file"},
    {RUN("std", "[1]"), "The preprocessing of First"},
    {"sed -i '/\"labels_checksum\"/d' run.json", "A checksum"},
    {"rm coverage.json", "coverage.json"},
    {"sed -i -E 's/\\[\\[[^]]*\\]/[[0, 0]/' coverage.json", "is not that in coverage.json"},
    {0},
};

/* In the window a person may change the settings between two steps. */
static void make_explored(void)
{
    make_campaign();
    g_assert_cmpint(dv_test_shell("cd whole && %s && %s", RUN("origin", "\"window\""),
                                  FINDING("changes", "[" CHANGE(2, "\"step\":20") "]"))
                        .status,
                    ==, 0);
}

static const Alteration of_explored[] = {
    {RUN("max_l2", "0.1") " && sed -i -E '" SET("changes",
                                                "[" CHANGE(99, "\"max_l2\":0") "]") "' findings.jsonl",
     "step 99"},
    {FINDING("changes", "[" CHANGE(2, "") "," CHANGE(1, "") "]"), "step 1 is out of order"},
    {FINDING("changes", "[" CHANGE(2, "") "," CHANGE(2, "") "]"), "step 2 is out of order"},
    {FINDING("changes", "[" CHANGE(0, "") "]"), "“step”"},
    {FINDING("changes", "[" CHANGE(1, "\"max_steps\":1") "]"), "from 1 to 1"},
    {"sed -i '1{p;s/\"000000-0\"/\"000000-1\"/}' findings.jsonl", "a copy of finding 000000-0"},
    {0},
};

static void make_merged(void)
{
    write_suite();
    for (int shard = 0; shard < 2; shard++)
        dv_test_json("run mine --constraint free --criterion tknc --k 1 --shard %d/2 --out shard%d", shard,
                     shard);
    dv_test_json("merge shard0 shard1 --out whole");
}

static const Alteration of_merged[] = {
    {FINDING("label", "1"), "its seed has the label 0"},
    {"head -1 ../shard1/findings.jsonl >>findings.jsonl", "listed twice"},
    {TOTAL("steps", "1"), "total “steps”"},
    {"sed -i -E '" SET("cells", "[\"\",\"\"]") "' coverage.json", "is not that in coverage.json"},
    {0},
};

static void make_selection(void)
{
    make_campaign();
    dv_test_json("export whole --format run --id 000002-0 --id 000004-0 --out picked");
    dv_test_shell("rm -r whole && mv picked whole");
}

static const Alteration of_selection[] = {
    {FINDING("label", "1"), "its seed has the label 0"},
    {TOTAL("found", "1"), "total “found”"},
    {"sed -i 2d findings.jsonl", "it has 1 of 2"},
    {0},
};

static void make_stopped(void)
{
    make_campaign();
    g_assert_cmpint(dv_test_shell("cd whole && %s && %s && %s", RUN("complete", "false"),
                                  TOTAL("ended", "\"stopped\""), TOTAL("found", "5"))
                        .status,
                    ==, 0);
}

static const Alteration of_stopped[] = {
    {"sed -i 1,3d findings.jsonl", "total “seeds”"},
    {FINDING("label", "1"), "its seed has the label 0"},
    {0},
};

static void make_by_label(void)
{
    write_suite();
    dv_test_json("run mine --first 2 --constraint free --oracle label --out whole");
}

static const Alteration of_by_label[] = {
    {FINDING("oracle", "\"seed\""), "not the kind of finding"},
    {DROP("oracle", "findings.jsonl"), "not the kind of finding"},
    {0},
};

static void make_not_finite(void)
{
    dv_test_write_halves_suite("mine", dv_test_case_model("plain.onnx"), dv_test_write_overflowing_model());
    dv_test_json("run mine --first 2 --out whole");
}

static const Alteration of_not_finite[] = {
    {"rm images/000000-not-finite-0.png", "000000-not-finite-0.png"},
    {OTHER("outcome", "\"blocked\""), "total “not_finite”"},
    {0},
};

static void make_boundary(void)
{
    dv_test_write_trained("mine", "1", 20);
    dv_test_json("run mine --objective top-k --constraint free --first 1 --out whole");
}

static const Alteration of_boundary[] = {
    {FINDING("value", "1000"), "where 1000 is recorded"},
    {FINDING("label", "3"), "its seed has the label 7"},
    {0},
};

/* Those of the first release have no checksums. */
static void copy_released(const char *name)
{
    dv_test_shell("cp -r '%s/%s' whole", dv_test_source("tests/findings/format-1"), name);
}

static void make_digits(void)
{
    copy_released("run");
}

static const Alteration of_digits[] = {
    {FINDING("label", "3"), "its seed has the label 2"},
    {FINDING("rect", "[0,0,10,10]"), "outside the rectangle"},
    {FINDING("dissenter", "0"), "not the model that dissents"},
    {TOTAL("found", "6"), "total “found”"},
    {0},
};

static void make_values(void)
{
    copy_released("driving");
}

static const Alteration of_values[] = {
    {FINDING("truth", "0.5"), "its seed has the label 0.0752"},
    {FINDING("values", "[0.5,0.12592512,0.051595524]"), "where 0.5 is recorded"},
    {FINDING("seed_values", "[0.5,0.09262558,0.07931481]"), "gives its seed"},
    {0},
};

static void make_table(void)
{
    copy_released("pdf");
}

static const Alteration of_table[] = {
    {FINDING("after", "63"), "“largest_changes”"},
    {FINDING("label", "0"), "its seed has the label 1"},
    {0},
};

static void make_list(void)
{
    copy_released("android");
}

static const Alteration of_list[] = {
    {FINDING("feature", "\"other\""), "“largest_changes”"},
    {"cp images/000000-seed.txt images/000000-0.txt", "The models agree"},
    {0},
};

static void test_kind(gconstpointer data)
{
    const Kind *kind = data;
    kind->make();
    dv_test_json("verify whole");
    for (const Alteration *alteration = kind->alterations; alteration->command; alteration++) {
        g_assert_cmpint(
            dv_test_shell("rm -rf altered && cp -r whole altered && cd altered && %s", alteration->command)
                .status,
            ==, 0);
        const DvTestCall call = dv_test_cli("verify altered");
        if ((call.status != 1 && call.status != 2) || !strstr(call.err, alteration->reason)) {
            g_test_message("After %s, the status is %d, with: %s", alteration->command, call.status,
                           call.err);
            g_test_fail();
        }
    }
}

int main(int argc, char **argv)
{
    static const Kind kinds[] = {
        {"a-campaign", make_campaign, of_campaign},
        {"findings-from-the-window", make_explored, of_explored},
        {"a-merge", make_merged, of_merged},
        {"a-selection", make_selection, of_selection},
        {"a-stopped-run", make_stopped, of_stopped},
        {"a-run-against-labels", make_by_label, of_by_label},
        {"a-run-that-overflows", make_not_finite, of_not_finite},
        {"boundary-cases", make_boundary, of_boundary},
        {"released-digits", make_digits, of_digits},
        {"released-values", make_values, of_values},
        {"a-released-table", make_table, of_table},
        {"released-lists", make_list, of_list},
    };
    dv_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *name = g_strconcat("/alterations/verify-catches-each-one-of-", kinds[i].name, NULL);
        g_test_add_data_func(name, &kinds[i], test_kind);
    }
    return g_test_run();
}
