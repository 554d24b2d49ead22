/* Every experiment at a small size, on digits. */
#include "experiment/lab.h"
#include "support/runs.h"

/* What docs/reproduction.md reports, as far as it shows at this size. A claim is "A < B", "A = B" or
 * "A is missing". Each side is a number, or a row and a column with an optional factor, as in "2 *
 * row.column".
 */
static const struct {
    const char *experiment, *flags, *claims[8];
} cases[] = {
    {"differences",
     "",
     {"found/1.published = 1968", "found/0.published < found/0.paper", "found/2.paper < found/2.guided",
      "1800 < found/0.guided", "1800 < found/1.guided", "1800 < found/2.guided"}},
    {"code-coverage",
     "",
     {"0.15 < neurons/0.ours", "neurons/0.ours < 0.35", "0.15 < neurons/2.ours", "neurons/2.ours < 0.35",
#ifndef __clang__
      "lines/0.ours = 1", "lines/2.ours = 1"
#endif
     }},
    {"diversity",
     "",
     {"2 * found/1.paper < found/0.paper", "diversity/0.guided < diversity/1.guided",
      "coverage/0.guided < coverage/1.guided", "5 < diversity/0.paper", "diversity/0.paper < 30"}},
    {"overlap",
     "",
     {"2 * shared/different.ours < shared/same.ours", "0.6 * active/same.ours < shared/same.ours",
      "shared/same.ours < 0.9 * active/same.ours", "0.9 * active/same.ours < active/different.ours"}},
    {"rivals",
     "",
     {"1.1 * coverage/25.random < coverage/25.guided", "1.1 * coverage/50.random < coverage/50.guided",
      "1.1 * coverage/50.random < coverage/50.fgsm", "coverage/50.guided < 1.1 * coverage/50.fgsm",
      "3 * coverage/75.guided < coverage/0.guided"}},
    {"full-coverage",
     "",
     {"coverage/0.paper = 1", "coverage/0.guided = 1", "seeds/0.guided < seeds/0.published",
      "0.55 < coverage/2.guided", "coverage/2.guided < 0.8", "seeds/2.guided is missing"}},
    /* A time is there only if something was found, and 30 tiny steps find nothing. */
    {"first-finding",
     "",
     {"step/0.01.paper is missing", "step/0.01.guided is missing", "step/1.paper is missing",
      "0 < step/1.guided", "0 < step/100.paper"}},
    {"similar-models",
     "",
     {"samples/0/found.guided = 0", "samples/0.guided is missing", "0.5 < filters/1/found.guided",
      "0.5 < epochs/5/found.guided", "filters/1.guided < filters/1.paper"}},
    {"retraining",
     "--size 150",
     {"held_out/0/guided.before < 0.1", "1.3 * held_out/0/guided.nothing < held_out/0/guided.findings",
      "1.2 * held_out/0/guided.random < held_out/0/guided.findings",
      "1.2 * held_out/0/guided.nothing < held_out/0/guided.fgsm",
      "0.98 * test/0/guided.before < test/0/guided.findings"}},
    {"pollution",
     "",
     {"ssim.published < margin.guided", "ssim.published < contrast.guided", "ssim.guided < ssim.published",
      "0.5 < ssim.guided", "generated.guided = 10"}},
    {"claims",
     "",
     {"-0.05 < over_fgsm.guided", "over_fgsm.guided < 0.1", "0.1 < over_random.guided",
      "over_fgsm.paper < over_fgsm.guided", "over_fgsm.guided < over_fgsm.cover"}},
    {"one",
     "--size 100",
     {"2 * all/0.seeds < all/0.paper", "2 * all/2.seeds < all/2.guided", "all/2.guided < all/0.guided",
      "20 < past.paper", "past.paper < 70", "90 < past.guided", "0.8 < spreading.paper"}},
    {"top-k",
     "--size 100",
     {"2 * each/0.top-k/paper < each/0.one/paper", "1.2 * all/1.one/paper < all/1.top-k/paper",
      "2 * all/0.top-k/paper < all/0.top-k/guided"}},
    {"multi-top-k",
     "--size 8",
     {"1.03 * mean/0.deepxplore/paper < mean/0.multi-top-k/paper",
      "2 * range/0.deepxplore/paper < range/0.multi-top-k/paper"}},
    {"maxplore-retraining",
     "--size 150",
     {"held_out/1/guided.before < 0.1", "held_out/1/guided.nothing < held_out/1/guided.findings",
      "held_out/1/guided.random < held_out/1/guided.findings",
      "0.98 * test/1/guided.before < test/1/guided.findings"}},
};

/* A row's name may hold a dot, and a column's does not. */
static const cJSON *find_cell(const cJSON *json, const char *name)
{
    const char *dot = strrchr(name, '.');
    const cJSON *row = cJSON_GetObjectItemCaseSensitive(dv_test_at(json, "rows"),
                                                        dv_test_format("%.*s", (int)(dot - name), name));
    g_assert_nonnull(row);
    return dv_test_at(row, dot + 1);
}

static double read_side(const cJSON *json, const char *side)
{
    if (g_ascii_isalpha(*side)) {
        g_assert_true(cJSON_IsNumber(find_cell(json, side)));
        return find_cell(json, side)->valuedouble;
    }
    char *rest = NULL;
    const double number = g_ascii_strtod(side, &rest);
    return *rest ? number * read_side(json, rest + strlen(" * ")) : number;
}

static void assert_claim(const cJSON *json, const char *claim)
{
    g_auto(GStrv) parts = g_regex_split_simple(" (<|=|is) ", claim, 0, 0);
    g_test_message("%s", claim);
    if (*parts[1] == '<')
        g_assert_cmpfloat(read_side(json, parts[0]), <, read_side(json, parts[2]));
    else if (*parts[1] == '=')
        g_assert_cmpfloat(read_side(json, parts[0]), ==, read_side(json, parts[2]));
    else
        g_assert_true(cJSON_IsNull(find_cell(json, parts[0])));
}

static void test_experiment(gconstpointer data)
{
    const char *name = data;
    gsize i = 0;
    while (i < G_N_ELEMENTS(cases) && !g_str_equal(cases[i].experiment, name))
        i++;
    g_assert_cmpuint(i, <, G_N_ELEMENTS(cases));

    /* MaXplore's experiments begin with a pass over all the training digits. */
    dv_test_shrink_digits(10000, 3000);
    const cJSON *json = dv_test_json("experiment %s %s", name, cases[i].flags);
    for (const char *const *claim = cases[i].claims; *claim; claim++)
        assert_claim(json, *claim);
    g_assert_cmpuint(g_bytes_get_size(dv_test_read_bytes(dv_test_path(dv_test_format("%s.png", name)))), >,
                     5000);
}

static void test_gains(void)
{
    const cJSON *claims = dv_test_json("experiment claims");
    const cJSON *rows = dv_test_at(dv_test_json("experiment rivals"), "rows");
    g_assert_cmpint(cJSON_GetArraySize(rows), ==, 4);
    for (const char *const *rival = (const char *const[]){"fgsm", "random", NULL}; *rival; rival++) {
        double sum = 0;
        for (const cJSON *row = rows->child; row; row = row->next)
            sum += dv_test_number(row, "guided") / dv_test_number(row, *rival) - 1;
        g_assert_cmpfloat_with_epsilon(read_side(claims, dv_test_format("over_%s.guided", *rival)), sum / 4,
                                       1e-4);
    }
}

static void test_other_suites(void)
{
    const DvTestCall call = dv_test_cli("experiment differences pdf --size 4 --plot own.svg");
    dv_test_assert_contains(call.out, "| 1103 ");
    dv_test_assert_contains(call.out, "The seeds are synthetic");
    dv_test_assert_bad("experiment differences --plot own.svg", "The file exists");
    dv_test_write_suite("own", "14", "");
    g_assert_true(
        cJSON_IsNull(dv_test_at(dv_test_json("experiment overlap own"), "rows.shared/same.published")));
    g_assert_cmpstr(dv_test_at(dv_test_json("experiment overlap own"), "plot")->valuestring, ==,
                    "overlap-2.png");
    dv_test_assert_bad("experiment one own", "Add \"training\"");
    dv_test_assert_bad("experiment similar-models own", "model0.recipe.json");
    dv_test_assert_bad("experiment overlap driving", "no classes");
    dv_test_assert_bad("experiment one --target 2 --layer dense2", "chooses “target” itself");
    dv_test_write_json("own/published.json", "{'format': 1, 'settings': {'step': 'x'}}");
    dv_test_assert_bad("experiment overlap own", "published.json");
    dv_test_assert_bad("experiment none", "no experiment");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const DvExperiment *experiment = dv_experiments; experiment->name; experiment++) {
        g_autofree char *path = g_strconcat("/experiments/", experiment->name, NULL);
        g_test_add_data_func(path, experiment->name, test_experiment);
    }
    g_test_add_func("/experiments/the-claimed-gains-are-the-means-of-the-rivals-table", test_gains);
    g_test_add_func("/experiments/other-suites-get-what-they-have-the-data-for", test_other_suites);
    return g_test_run();
}
