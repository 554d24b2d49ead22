/* The manual against the program: its examples run, and what it names exists. */
#include "support/runs.h"

static GPtrArray *find_all(const char *pattern, const char *text, int group)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_test_queue_destroy((GDestroyNotify)g_ptr_array_unref, found);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, g_match_info_fetch(match, group));
    return found;
}

/* From the checkout's root. */
static GPtrArray *list_pages(void)
{
    return find_all("^.+$", dv_test_shell("cd '%s' && ls README.md docs/*.md", dv_test_source("")).out, 0);
}

/* The files that the examples take for the user's own. The examples run word for word, but on few digits. */
static void make_stand_ins(void)
{
    dv_test_shrink_digits(100, 500);
    dv_test_write_suite("own", "14", "");
    dv_test_write_suite("own/new", "45", "");
    dv_test_write_digits("own/train", "train", 500);
    const DvTestCall call = dv_test_shell(
        "set -e; cd own; from='%s'; cp model0.onnx small.onnx; cp model1.onnx large.onnx; seq 0 9 "
        ">names.txt\n"
        "cp \"$from/models/pdf/pdf-2.onnx\" a.onnx; cp \"$from/models/pdf/pdf-3.onnx\" b.onnx\n"
        "cp \"$from/data/pdf/synthetic.csv\" rows.csv; sed 1s/count_js_obs/age/ rows.csv >people.csv\n"
        "$CLI run digits --first 60 --out findings; $CLI run digits --first 60 --baseline random --out "
        "baseline\n"
        "$CLI export findings --format images --out pictures",
        dv_test_source(""));
    g_assert_cmpint(call.status, ==, 0);
}

static void run_block(const char *block)
{
    g_autoptr(GString) made = g_string_new(NULL);
    g_test_timer_start();
    const GPtrArray *outs = find_all("--out ([\\w.]+)", block, 1);
    for (guint i = 0; i < outs->len; i++)
        g_string_append_printf(made, " %s", (const char *)outs->pdata[i]);

    /* A gate may fail, and findings need not hold on other models. */
    g_autoptr(GRegex) checks =
        g_regex_new("^.*(--fail-above|verify .* --suite).*$", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *script = g_regex_replace(checks, block, -1, 0, "\\0 || [ $? = 1 ]", 0, NULL);
    const DvTestCall call = dv_test_shell("set -e; rm -rf here; cp -r own here; cd here; rm -rf%s\n"
                                          "export HOME=$PWD PATH=\"$(dirname \"$CLI\"):$PATH\"\n%s",
                                          made->str, script);
    if (call.status != 0)
        g_error("Status %d from:\n%s%s", call.status, block, call.err);
    g_test_message("%.1f s for %.*s", g_test_timer_elapsed(), (int)strcspn(block, "\n"), block);
}

static void test_blocks(void)
{
    const GPtrArray *pages = list_pages();
    guint count = 0;
    make_stand_ins();
    for (guint p = 0; p < pages->len; p++) {
        const GPtrArray *blocks =
            find_all("^```sh\n([^`]*)```", dv_test_read(dv_test_source(pages->pdata[p])), 1);
        for (guint i = 0; i < blocks->len; i++, count++)
            run_block(blocks->pdata[i]);
    }
    g_assert_cmpuint(count, >=, 15);
}

static void test_flags(void)
{
    const GPtrArray *pages = list_pages();
    guint count = 0;
    for (guint p = 0; p < pages->len; p++) {
        const GPtrArray *lines = find_all("(?:diverge-cli|\\./run cli) ([a-z]+[^`#\n]*)",
                                          dv_test_read(dv_test_source(pages->pdata[p])), 1);
        for (guint i = 0; i < lines->len; i++) {
            const char *line = lines->pdata[i];
            const DvTestCall help = dv_test_cli("%.*s --help", (int)strcspn(line, " "), line);
            const GPtrArray *flags = find_all(" (--[a-z0-9-]+)", line, 1);
            g_assert_cmpint(help.status, ==, 0);
            for (guint f = 0; f < flags->len; f++, count++)
                if (!g_regex_match_simple(dv_test_format(" %s[ =]", (const char *)flags->pdata[f]), help.out,
                                          0, 0))
                    g_error("%s names a flag that is not there: %s", (const char *)pages->pdata[p], line);
        }
    }
    g_assert_cmpuint(count, >=, 80);
}

static bool has_heading(const char *page, const char *anchor)
{
    const GPtrArray *headings = find_all("^#+ (.*)", page, 1);
    g_autoptr(GRegex) signs = g_regex_new("[^\\w -]", 0, 0, NULL);
    for (guint i = 0; i < headings->len; i++) {
        g_autofree char *words = g_regex_replace_literal(signs, headings->pdata[i], -1, 0, "", 0, NULL);
        if (g_ascii_strcasecmp(g_strdelimit(words, " ", '-'), anchor) == 0)
            return true;
    }
    return false;
}

static void test_links(void)
{
    const GPtrArray *pages = list_pages();
    guint count = 0;
    for (guint p = 0; p < pages->len; p++) {
        const char *page = dv_test_source(pages->pdata[p]);
        g_autofree char *folder = g_path_get_dirname(page);
        const GPtrArray *links = find_all("\\]\\(([^):]+)\\)", dv_test_read(page), 1);
        for (guint i = 0; i < links->len; i++, count++) {
            g_auto(GStrv) parts = g_strsplit(links->pdata[i], "#", 2);
            const char *target = *parts[0] ? dv_test_format("%s/%s", folder, parts[0]) : page;
            if (!g_file_test(target, G_FILE_TEST_EXISTS) ||
                (parts[1] && !has_heading(dv_test_read(target), parts[1])))
                g_error("%s has a broken link: %s", page, (const char *)links->pdata[i]);
        }
    }
    g_assert_cmpuint(count, >=, 150);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/examples/every-command-and-flag-in-the-manual-exists", test_flags);
    g_test_add_func("/examples/every-link-leads-somewhere", test_links);
    g_test_add_func("/examples/every-example-runs", test_blocks);
    return g_test_run();
}
