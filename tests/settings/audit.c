/* A setting is obeyed, or the user is told. */
#include "settings/audit.h"
#include "findings/record.h"
#include "support/runs.h"

/* Two values for each setting of an ascent that has a choice of them in every suite here. */
static const char *const pairs[][3] = {
    {"channel", "0", "1"},
    {"element", "200", "400"},
    {"top-k", "1", "9"},
    {"lambda1", "0.1", "30"},
    {"lambda2", "0.001", "90"},
    {"step", "3", "30"},
    {"gap", "0.05", "0.3"},
    {"additions", "1", "9"},
    {"target", "0", "1"},
    {"oracle", "disagreement", "seed"},
    {"mask", "none", "2x1:1,1"},
    {"bounds", "none", "100:110"},
    {"camera-contrast", "0", "1"},
    {"camera-blur", "0", "4"},
    {"camera-shift", "0", "0.5"},
    {"camera-rotation", "0", "90"},
    {"camera-zoom", "0", "0.9"},
    {"max-steps", "1", "5"},
    {"rect-width", "2", "12"},
    {"rect-height", "2", "12"},
    {"rect-x", "0", "12"},
    {"rect-y", "0", "12"},
    {"rect-placement", "centre", "corner"},
    {"dirt-size", "2", "9"},
    {"dirt-placement", "gradient", "random"},
    {"light-rule", "sweep", "mean"},
    {"light-limit", "1", "200"},
    {"light-gain", "1", "900"},
    {"max-linf", "0", "0.01"},
    {"max-l2", "0", "0.1"},
    {"opposite-signs", "off", "on"},
    {"score", "margin", "logit"},
    {"margin", "0", "90"},
    {"neuron-term", "one", "soft-count"},
    {"margin-cap", "0", "90"},
    {"to-class", "0", "1"},
    {"patience", "0", "1"},
    {"neuron-draws", "1", "90"},
    {"neuron-steps", "0", "1"},
    {"hold-neurons", "off", "on"},
    {"before-activation", "off", "on"},
    {"balance-neurons", "off", "on"},
    {"gradient", "movable", "raw"},
    {"stop", "any", "target"},
    {"walk-back", "off", "on"},
    {"valid-inputs", "off", "on"},
    {"fuzz-distance", "0", "900"},
};

/* All that the ascents came to. */
static char *search(DvTestSuite on, const char *words)
{
    GString *text = g_string_new(NULL);
    const GPtrArray *ascents = dv_test_campaign(on, words, on.suite->task.regress ? 1 : 4).ascents;
    for (guint i = 0; i < ascents->len; i++) {
        const DvAscent *ascent = ascents->pdata[i];
        g_autofree char *checksum = dv_record_checksum(ascent->input);
        g_string_append_printf(text, "%s %d %d %d %a\n", checksum, ascent->state, ascent->step,
                               ascent->target, ascent->objective);
    }
    return g_string_free(text, FALSE);
}

/* Whether the audit says that the one setting that was given, the last of the words, has no effect. */
static bool is_called_idle(const DvSuite *suite, const char *words)
{
    const DvSettings settings = dv_test_settings(suite, words);
    DvAudit audit = {.given = dv_test_choices(strrchr(words, ' ') + 1)};
    dv_audit_note(&audit, suite, &settings, 0, DV_WORK_ALL);
    bool is_idle = false;
    for (int i = 0; i < DV_N_SETTINGS; i++)
        is_idle |= audit.reasons[i] && strstr(audit.reasons[i], "no effect");
    dv_audit_clear(&audit);
    return is_idle;
}

static bool resolves(const DvSuite *suite, const char *words)
{
    const DvChoices choices = dv_test_choices(words);
    return dv_settings_resolve(suite, &choices, &(DvSettings){0}, NULL);
}

typedef struct {
    const char *suite, *words;
    const char
        *by_chance; /* Settings that have an effect, though none in these few steps of these few seeds */
} Context;

static void test_context(gconstpointer data)
{
    const Context *context = data;
    const DvTestSuite on = dv_test_open(
        g_str_equal(context->suite, "trained") ? dv_test_write_trained("trained", "14", 9) : context->suite);
    g_autoptr(GString) slandered = g_string_new(NULL);
    g_autoptr(GString) silent = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const char *name = pairs[i][0];
        const char *one = dv_test_format("%s %s=%s", context->words, name, pairs[i][1]);
        const char *other = dv_test_format("%s %s=%s", context->words, name, pairs[i][2]);
        if (!resolves(on.suite, one) || !resolves(on.suite, other))
            continue;
        g_autofree char *first = search(on, one);
        g_autofree char *second = search(on, other);
        const bool is_idle = is_called_idle(on.suite, one) && is_called_idle(on.suite, other);
        if (is_idle && !g_str_equal(first, second))
            g_string_append_printf(slandered, " %s", name);
        if (!is_idle && g_str_equal(first, second) && !strstr(context->by_chance, name))
            g_string_append_printf(silent, " %s", name);
    }
    g_assert_cmpstr(slandered->str, ==, "");
    g_assert_cmpstr(silent->str, ==, "");
}

static void assert_warns(const char *arguments, const char *const *expected)
{
    dv_test_shell("rm -rf out");
    const DvTestCall call = dv_test_cli("%s --json", arguments);
    if (call.status != 0)
        g_error("%s gave status %d: %s", arguments, call.status, call.err);
    const cJSON *warning = dv_test_at(dv_test_parse(call.out), "warnings")->child;
    for (; *expected; expected++, warning = warning->next) {
        g_assert_nonnull(warning);
        dv_test_assert_contains(warning->valuestring, *expected);
        dv_test_assert_contains(call.err, warning->valuestring);
    }
    g_assert_cmpstr(warning ? warning->valuestring : NULL, ==, NULL);
}

#define NONE ((const char *const[]){NULL})

static void test_run(void)
{
    assert_warns("run digits --first 1 --out out --lambda2 3 --rect-x 18", NONE);
    assert_warns("run digits --first 1 --out out --rect-x 25 --dirt-size 3 --gap 1",
                 DV_NAMES("“gap” has no effect, since these models give classes",
                          "“rect-x” is moved from 25 to 18",
                          "“dirt-size” has no effect while “constraint” is occlusion."));
    assert_warns("run digits --first 1 --out out --baseline random --lambda1 2 --k 3",
                 DV_NAMES("“lambda1” has no effect while “baseline” is random.",
                          "“k” has no effect while “criterion” is nc."));
    assert_warns("run digits --first 1 --out out --constraint camera --camera-colour 0.5 --stop all",
                 DV_NAMES("“camera-colour” is moved from 0.5 to 0", "“stop” is moved from all to any"));
    assert_warns("run digits --from-seed 9999 --to-seed 12000 --out out",
                 DV_NAMES("“to-seed” is moved from 12000 to 9999"));
    assert_warns(
        "run android --first 1 --out out --step 3 --bounds 1:2",
        DV_NAMES("“step” has no effect", "“bounds” has no effect, since these inputs are not images."));

    dv_test_write_json("saved.json", "{'format': 1, 'settings': {'light_limit': 9}}");
    assert_warns("run digits --first 1 --out out --settings saved.json",
                 DV_NAMES("“light-limit” has no effect"));
    dv_test_edit(dv_test_write_suite("s", "14", ""), "\"settings\": {",
                 "\"settings\": {\"additions\": 2, \"light_limit\": 9, ");
    assert_warns("run s --first 1 --out out", DV_NAMES("“additions” has no effect"));
}

static void test_commands(void)
{
    assert_warns("bench digits --seconds 0 --cycles 2 --walk-back on --step 3",
                 DV_NAMES("“walk-back” has no effect, since this command sets it itself.",
                          "“cycles” has no effect, since this command runs no campaign."));
    assert_warns("coverage digits --first 2 --threshold 0.5 --step 3",
                 DV_NAMES("“step” has no effect, since this command runs no search."));
    assert_warns("coverage digits --first 9 --compare 1 --step 20 --coverage-goal 0.5",
                 DV_NAMES("“coverage-goal” has no effect"));
    assert_warns("sweep digits --first 1 --vary constraint=light,dirt --dirt-size 3", NONE);
    assert_warns("sweep digits --first 1 --vary dirt-size=2,3 --cycles 2",
                 DV_NAMES("“dirt-size” has no effect", "“cycles” has no effect"));
    assert_warns("sweep digits --first 1 --vary step=2,3 --step 9", DV_NAMES("“step” has no effect"));
    assert_warns("experiment differences --size 1 --replace --plot p.png --max-steps 2 --gap 1",
                 DV_NAMES("“gap” has no effect"));
    assert_warns("experiment overlap --size 1 --replace --plot p.png --threshold 0.5 --rng-seed 3 --step 1",
                 DV_NAMES("“step” has no effect"));
    for (const char *const *command = DV_NAMES(
             "experiment", "download",
             dv_test_format("twin '%s' --out twin.onnx", dv_test_source("models/digits/lenet1.onnx")),
             "inspect twin.onnx", "synthesize roads --count 1 --out out");
         *command; command++)
        assert_warns(*command, NONE);
}

static void test_moves_in_sweep(void)
{
    assert_warns("sweep digits --first 1 --max-steps 1 --vary rect-x=2,20,27 --vary step=1,2",
                 DV_NAMES("“rect-x” is moved from 20 to 18", "“rect-x” is moved from 27 to 18"));
}

static void test_tiny_budgets(void)
{
    assert_warns("run digits --first 1 --out out --max-linf 0.0039", DV_NAMES("“max-linf” allows no change"));
    assert_warns("run digits --first 1 --out out --max-linf 0.00392157", NONE);
    assert_warns("run android --first 1 --out out --max-l2 0.9", DV_NAMES("“max-l2” allows no change"));
    assert_warns("run android --first 1 --out out --max-l2 1 --max-linf 1", NONE);
    assert_warns("run pdf --first 1 --out out --max-linf 0.001", NONE);
}

static void test_own_flags(void)
{
    assert_warns("run digits --suite fashion --first 1 --out found",
                 DV_NAMES("“suite” has no effect while “SUITE” is digits."));
    assert_warns("run --resume found --suite digits", NONE);
    assert_warns("export found --format csv --figure matrix --suite digits --out out",
                 DV_NAMES("“figure” has no effect while “format” is csv.", "“suite” has no effect"));
    assert_warns("export found --figure matrix --suite digits --out matrix.svg",
                 DV_NAMES("“suite” has no effect while “figure” is matrix."));
    assert_warns("export found --figure heatmap --suite digits --out heatmap.svg", NONE);
    assert_warns("synthesize roads --count 1 --vocabulary 9 --malware 0 --out out",
                 DV_NAMES("“vocabulary” has no effect", "“malware” has no effect"));
    assert_warns("synthesize apps --count 1 --vocabulary 90 --malware 0 --out out", NONE);

    const DvTestCall call =
        dv_test_cli("suite '%s' --seeds '%s' --gap 2 --resize crop", dv_test_source("models/pdf/pdf-2.onnx"),
                    dv_test_source("data/pdf/synthetic.csv"));
    dv_test_assert_contains(call.err, "“gap” has no effect while “task” is classify.");
    dv_test_assert_contains(call.err, "“resize” has no effect");

    const char *lenet = dv_test_source("models/digits/lenet1.onnx");
    dv_test_assert_contains(dv_test_cli("suite '%s' --size 30x30", lenet).err, "“size” has no effect");
    g_assert_null(strstr(dv_test_cli("suite '%s' --size 28x28x1", lenet).err, "no effect"));

    assert_warns("export found --format images --out images", NONE);
    assert_warns("run digits --seeds images --out out", NONE);
    assert_warns("pollution digits --data images --generated 3",
                 DV_NAMES("“generated” has no effect while “rank-by” is margin."));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const Context contexts[] = {
        {"digits", "constraint=free step=25 max-steps=6 lambda2=3", "patience before-activation"},
        {"digits", "constraint=free step=25 max-steps=6 lambda2=0 score=logit target=1", "stop"},
        {"digits", "constraint=free step=25 max-steps=6 lambda2=3 oracle=label", ""},
        {"digits", "constraint=occlusion step=50 max-steps=6 lambda2=3", "before-activation"},
        {"digits", "constraint=occlusion rect-x=9 rect-y=9 step=50 max-steps=6 preset=paper", ""},
        {"digits", "constraint=light step=30 max-steps=6 lambda2=3", "patience"},
        {"digits", "constraint=light light-rule=mean light-gain=300 max-steps=6 lambda2=3", "stop walk-back"},
        {"digits", "constraint=dirt dirt-size=4 max-steps=6 lambda2=3", ""},
        {"digits", "constraint=camera step=40 max-steps=4 lambda2=3", "before-activation stop walk-back"},
        {"digits", "constraint=free baseline=random step=90 max-steps=6", "max-steps"},
        {"digits", "constraint=free baseline=fgsm step=20 max-steps=6", ""},
        {"digits", "constraint=occlusion baseline=fuzz step=90 max-steps=6", ""},
        {"digits", "constraint=free step=25 max-steps=9 preset=confident", "stop"},
        {"trained", "objective=one max-steps=3", ""},
        {"trained", "objective=top-k max-steps=3", "before-activation"},
        {"trained", "objective=multi-top-k step=25 max-steps=6", "before-activation stop"},
        {"pdf", "max-steps=9 lambda2=3", "to-class"},
        {"android", "max-steps=6 additions=3", "to-class patience stop walk-back"},
        {"driving", "constraint=free max-steps=2", "max-steps patience neuron-steps before-activation"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(contexts); i++) {
        g_autofree char *name =
            g_strdup_printf("/audit/a-setting-is-called-idle-just-if-it-changes-nothing/%zu", i);
        g_test_add_data_func(name, &contexts[i], test_context);
    }
    g_test_add_func("/audit/a-run-names-each-idle-or-moved-setting-and-says-why", test_run);
    g_test_add_func("/audit/every-command-gives-its-warnings", test_commands);
    g_test_add_func("/audit/a-sweep-names-each-moved-value-once", test_moves_in_sweep);
    g_test_add_func("/audit/a-budget-that-allows-no-change-is-named", test_tiny_budgets);
    g_test_add_func("/audit/a-command-names-its-own-idle-flags-and-no-others", test_own_flags);
    return g_test_run();
}
