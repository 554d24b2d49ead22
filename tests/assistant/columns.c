/* Which columns of a table the assistant uses, and one-hot groups from there to `verify`. */
#include "support/runs.h"
#include "support/tables.h"

static const char *get_text(const cJSON *json, const char *path)
{
    return dv_test_at(json, path)->valuestring;
}

static void copy_case(const char *table)
{
    dv_test_copy(dv_test_source("tests/cases/models/table.onnx"), "table.onnx", G_MAXSIZE);
    dv_test_copy(dv_test_source(dv_test_format("tests/cases/tables/%s", table)), "rows.csv", G_MAXSIZE);
}

/* "name=use/group name=use …" */
static const char *list_columns(const cJSON *json)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const cJSON *column = dv_test_at(json, "columns")->child; column; column = column->next) {
        const char *group = dv_json_peek_string(column, "group", NULL);
        g_string_append_printf(text, "%s%s=%s%s%s", text->len ? " " : "", get_text(column, "name"),
                               get_text(column, "use"), group ? "/" : "", group ? group : "");
    }
    return dv_test_format("%s", text->str);
}

static void test_dollars(void)
{
    copy_case("dollars.csv");
    const cJSON *json = dv_test_json("suite table.onnx rows.csv --out made");
    g_assert_cmpstr(list_columns(json), ==,
                    "customer=none size=feature colour_red=feature/colour colour_green=feature/colour "
                    "colour_blue=feature/colour label=label");
    g_assert_cmpfloat(dv_test_number(json, "models.0.scores.none"), ==, 1);
    dv_test_assert_contains(get_text(json, "warnings.0"), "“customer” is left out");
    g_assert_cmpfloat(dv_vector_get(dv_seeds_get_vector(dv_test_open(dv_test_path("made")).seeds, 0), 0), ==,
                      5.52);
    const char *said = dv_test_cli("suite table.onnx rows.csv").out;
    dv_test_assert_contains(said, "Features: size, colour_red");
    dv_test_assert_contains(said, "Left out: customer (it numbers the rows).");
}

static void test_currencies(void)
{
    static const double wanted[] = {1234.5, -3.25, -3.25, 7, 0.5, 12};
    dv_test_write_linear("model.onnx", 1, 2, (const float[]){1, 0, -1, 0});
    dv_test_write_json("rows.csv",
                       "price;label\n1.234,50 €;0\n-€3,25;1\n€ -3,25;1\n7\u00a0€;0\n£0,5;0\n12$;0\n");
    dv_test_json("suite model.onnx rows.csv --out made");
    const DvSeeds *seeds = dv_test_open(dv_test_path("made")).seeds;
    for (int i = 0; i < (int)G_N_ELEMENTS(wanted); i++)
        g_assert_cmpfloat(dv_vector_get(dv_seeds_get_vector(seeds, i), 0), ==, wanted[i]);
}

static void test_counters(void)
{
    dv_test_write_linear("model.onnx", 2, 2, (const float[]){1, 0, 0, -1, 0, 0});
    dv_test_write_json("years.csv", "year,x\n2001,4\n2002,1\n2003,8\n2004,2\n2005,2\n");
    const cJSON *json = dv_test_json("suite model.onnx years.csv");
    g_assert_cmpstr(list_columns(json), ==, "year=feature x=feature");
    dv_test_assert_contains(get_text(json, "warnings.0"), "“year” is taken for a feature");

    /* The count of columns would fit here too, with the wrong one. */
    dv_test_write_json("rates.csv", "row,rate,x\n1,5%,4\n2,6%,1\n3,5%,8\n4,9%,2\n5,1%,2\n");
    dv_test_assert_bad("suite model.onnx rates.csv",
                       "Left out: row (it numbers the rows), rate (“5%” is no number).");
}

static void test_label_columns(void)
{
    dv_test_write_linear("model.onnx", 2, 2, (const float[]){1, 0, 0, -1, 0, 0});
    dv_test_write_json("rows.csv", "age,mass,Outcome\n50,33.6,1\n31,26.6,0\n");
    dv_test_assert_bad("suite model.onnx rows.csv", "--label-column NAME marks the labels");
    dv_test_assert_bad("suite model.onnx rows.csv --label-column Outcom", "No column is called “Outcom”");
    g_assert_cmpstr(list_columns(dv_test_json("suite model.onnx rows.csv --label-column outcome")), ==,
                    "age=feature mass=feature Outcome=label");

    dv_test_write_json("rows.csv", "age,class,target\n50,0,1\n31,1,0\n");
    dv_test_assert_contains(dv_test_cli("suite model.onnx rows.csv").err, "“target” is taken for a feature");
}

static void test_proposals(void)
{
    dv_test_write_linear("model.onnx", 8, 1, (const float[9]){1});
    dv_test_write_json("rows.csv", "job_none,job_self_made,job_state,has_car,has_boat,rich,sex=f,sex=m\n"
                                   "0,1,0,1,1,0,1,0\n0,0,1,0,0,0,0,1\n0,1,0,1,0,1,0,1\n");
    g_assert_cmpstr(list_columns(dv_test_json("suite model.onnx rows.csv")), ==,
                    "job_none=feature/job job_self_made=feature/job job_state=feature/job has_car=feature "
                    "has_boat=feature rich=feature sex=f=feature/sex sex=m=feature/sex");
    g_assert_null(strchr(list_columns(dv_test_json("suite model.onnx rows.csv --rule '*:group='")), '/'));
    dv_test_assert_bad("suite model.onnx rows.csv --rule 'has_*:group=toys'", "one-hot group “toys”");
}

/* Reads the findings' files without the engine. Returns in how many the colour has changed. */
static int check_colours(const char *run, int forbidden)
{
    const cJSON *findings = dv_test_read_lines(dv_test_format("%s/findings.jsonl", run));
    int changed = 0;
    g_assert_nonnull(findings->child);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        int colours[2] = {0};
        for (int is_finding = 0; is_finding < 2; is_finding++) {
            const char *file = get_text(finding, is_finding ? "file" : "seed_file");
            const char *row = strchr(dv_test_read(dv_test_path(dv_test_format("%s/%s", run, file))), '\n');
            while (!g_str_has_prefix(strchr(row, ','),
                                     DV_NAMES(",1,0,0", ",0,1,0", ",0,0,1")[colours[is_finding]]))
                g_assert_cmpint(++colours[is_finding], <, 3);
        }
        changed += colours[0] != colours[1];
        g_assert_true(colours[0] == colours[1] || colours[1] != forbidden);
    }
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify %s", run), "confirmed"), ==,
                      cJSON_GetArraySize(findings));
    return changed;
}

static void test_findings(void)
{
    copy_case("colours.csv");
    dv_test_json("suite table.onnx rows.csv --oracle seed --out made");
    int count = 0;
    for (const char *const *flags = DV_NAMES("", "--step 5", "--preset released", "--baseline fgsm",
                                             "--baseline random --step 1", "--max-l2 4");
         *flags; flags++) {
        const char *run = dv_test_format("run%d", count++);
        dv_test_json("run made --out %s %s", run, *flags);
        g_assert_cmpint(check_colours(run, -1), >, 0);
    }

    /* With the size held, only another colour can flip a row, and each of the 30 has one that does. */
    dv_test_json("suite table.onnx rows.csv --oracle seed --rule size:may=stay --out held");
    dv_test_json("run held --out held-run");
    g_assert_cmpint(check_colours("held-run", -1), ==, 30);

    dv_test_json("suite table.onnx rows.csv --oracle seed --rule colour_green:may=decrease --out no-green");
    dv_test_json("run no-green --out no-green-run");
    check_colours("no-green-run", 1);

    /* A colour is over two deviations away. */
    dv_test_json("run made --max-linf 1.5 --out near");
    g_assert_cmpint(check_colours("near", -1), ==, 0);
}

static void test_verify(void)
{
    copy_case("colours.csv");
    dv_test_json("suite table.onnx rows.csv --oracle seed --out made");
    for (const char *const *colours = DV_NAMES("4,0,0,0", "4,0,1,1"); *colours; colours++) {
        dv_test_shell("rm -rf run; $CLI run made --first 1 --out run && "
                      "sed -i -E '2s/^[^,]*,[01],[01],[01]/%s/' run/images/000000-0.csv && "
                      "sed -i -E 's/\"(margins|probabilities)\":[^]]*],//g' run/findings.jsonl",
                      *colours);
        const DvTestCall call = dv_test_cli("verify run");
        g_assert_cmpint(call.status, !=, 0);
        dv_test_assert_contains(call.err, "one-hot group “colour”");
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/columns/dollars-are-read-and-a-customer-s-number-is-left-out", test_dollars);
    g_test_add_func("/columns/a-currency-s-sign-may-stand-on-either-side", test_currencies);
    g_test_add_func("/columns/a-counter-never-stands-in-for-an-unread-column", test_counters);
    g_test_add_func("/columns/a-label-among-the-features-is-told-with-its-flag", test_label_columns);
    g_test_add_func("/columns/only-columns-with-one-1-in-each-row-are-proposed-as-a-group", test_proposals);
    g_test_add_func("/columns/every-finding-has-exactly-one-colour", test_findings);
    g_test_add_func("/columns/verify-notices-a-broken-group", test_verify);
    return g_test_run();
}
