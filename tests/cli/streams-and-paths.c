/* Closed standard streams and paths that are not UTF-8 cost nothing. */
#include "base/file.h"
#include "base/text.h"
#include "suite/recent.h"
#include "support/halves.h"

/* "café" in Latin-1. */
#define ODD "caf\xe9"

static void test_closed(gconstpointer redirection)
{
    /* The unused setting and the gate print on standard error while the folder is open. */
    const char *run = "run digits --first 5 --dirt-size 3 --fail-above 1 --out";
    g_assert_cmpint(dv_test_cli("%s open", run).status, ==, 0);
    g_assert_cmpint(dv_test_shell("\"$CLI\" %s closed %s", run, (const char *)redirection).status, ==, 0);
    dv_test_assert_same_run("open", "closed");
    g_assert_cmpint(dv_test_shell("\"$CLI\" run --resume closed --json %s", (const char *)redirection).status,
                    ==, 0);
    dv_test_assert_same_run("open", "closed");
}

static void test_round_trip(void)
{
    for (const char *const *bytes =
             DV_NAMES("", "café", ODD, "\xff\xfe/\xc3", "\xed\xb2\x80", "\xf4\x8f\xbb");
         *bytes; bytes++) {
        g_autofree char *text = dv_text_from_bytes(*bytes);
        g_autofree char *back = dv_text_to_bytes(text);
        g_assert_true(g_utf8_validate(text, -1, NULL));
        g_assert_cmpstr(back, ==, *bytes);
        g_assert_cmpint(g_str_equal(text, *bytes), ==, g_utf8_validate(*bytes, -1, NULL));
    }
    g_autofree char *text = dv_text_from_bytes(ODD);
    g_assert_cmpstr(text, ==, "caf\U0010FEE9");
}

static void test_quote(void)
{
    g_autofree char *word = dv_path_quote("it's " ODD "\xff $HOME");
    g_assert_true(g_utf8_validate(word, -1, NULL));
    dv_test_shell("printf %%s %s >said", word);
    g_assert_cmpstr(dv_test_read(dv_test_path("said")), ==, "it's " ODD "\xff $HOME");
}

static void write_suite(void)
{
    dv_test_write_halves_model(ODD "/even.onnx", 1, 1);
    dv_test_write_halves_model(ODD "/uneven.onnx", 1, 2);
    dv_test_write_halves_suite(ODD, "even.onnx", "uneven.onnx");
}

static void assert_resumes(const char *suite)
{
    dv_test_json("run %s --constraint free --out whole", suite);
    g_assert_true(g_utf8_validate(dv_test_read(dv_test_path("whole/run.json")), -1, NULL));
    g_assert_cmpint(dv_test_shell("cp -r whole " ODD "-run && sed -i '$d' " ODD "-run/findings.jsonl").status,
                    ==, 0);
    dv_test_json("run --resume " ODD "-run");
    dv_test_assert_same_run("whole", ODD "-run");
    dv_test_json("merge " ODD "-run --out merged");
    g_assert_true(cJSON_IsTrue(dv_test_at(dv_test_json("verify merged"), "seeds_compared")));
    dv_test_json("export merged --id 000000-0 --out " ODD ".png");
}

static void test_run(void)
{
    write_suite();
    assert_resumes(ODD);
}

static void test_written_suite(void)
{
    write_suite();
    dv_test_json("suite " ODD "/even.onnx " ODD "/uneven.onnx --seeds " ODD
                 "/seeds --preprocessing 0..1 --out suite.json");
    assert_resumes("suite.json");
}

static void test_mask(void)
{
    write_suite();
    dv_test_copy(dv_test_path(ODD "/seeds/0/01.png"), ODD ".png", G_MAXSIZE);
    const cJSON *totals = dv_test_json("run " ODD " --first 1 --mask " ODD ".png --out out");
    g_assert_cmpfloat(dv_test_number(totals, "seeds"), ==, 1);
    g_assert_true(g_str_has_prefix(
        dv_test_at(dv_test_read_json("out/run.json"), "settings.mask")->valuestring, "8x8:"));
}

static void test_recent(void)
{
    write_suite();
    g_setenv("XDG_CONFIG_HOME", dv_test_path("config"), true);
    const DvSuite *suite = dv_test_open(dv_test_path(ODD)).suite;
    for (int time = 0; time < 3; time++) {
        g_autoptr(cJSON) list = dv_recent_update(time < 2 ? suite : NULL);
        g_autofree char *path = dv_text_to_bytes(dv_test_at(list, "0.path")->valuestring);
        g_assert_cmpint(cJSON_GetArraySize(list), ==, 1);
        g_assert_cmpstr(path, ==, suite->path);
    }
    g_assert_true(dv_test_exists("config/diverge/recent.json"));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/paths/a-recent-suite-is-kept-whatever-its-bytes",
                    test_recent); /* Before GLib reads XDG_CONFIG_HOME */
    g_test_add_func("/paths/any-bytes-come-back-from-text", test_round_trip);
    g_test_add_func("/paths/a-shell-reads-a-quoted-path-as-it-was", test_quote);
    g_test_add_func("/paths/a-run-of-a-suite-at-any-path-resumes", test_run);
    g_test_add_func("/paths/a-written-suite-finds-files-at-any-path", test_written_suite);
    g_test_add_func("/paths/a-mask-may-lie-at-any-path", test_mask);
    g_test_add_data_func("/streams/closed-output-goes-into-no-file", ">&-", test_closed);
    g_test_add_data_func("/streams/closed-errors-go-into-no-file", "2>&-", test_closed);
    g_test_add_data_func("/streams/with-all-three-closed-a-run-is-whole", "<&- >&- 2>&-", test_closed);
    return g_test_run();
}
