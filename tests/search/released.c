/* What the first release found under DIVERGE_KERNELS=plain must be found in every later one, byte for byte.
 * released.txt has a command on each line, after the digest of the folder that 071eab8 wrote for it. */
#include "support/runs.h"

/* A line of a list may gain keys. These are the ones that the first release wrote. */
static const char *const released_keys[] = {
    "id",        "seed",   "attempt",     "label",           "oracle",     "seed_class",
    "classes",   "truth",  "seed_values", "values",          "steps",      "back_steps",
    "outcome",   "file",   "seed_file",   "dissenter",       "target",     "new_neurons",
    "distances", "focus",  "signature",   "largest_changes", "constraint", "rect",
    "spots",     "offset", "camera",      "replay",          NULL};

static void add_file(GChecksum *digest, const char *name)
{
    GBytes *bytes = dv_test_read_bytes(dv_test_path(dv_test_format("run/%s", name)));
    g_checksum_update(digest, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static int add_list(GChecksum *digest, const char *name)
{
    const cJSON *lines = dv_test_read_lines(name);
    for (const cJSON *line = lines->child; line; line = line->next) {
        for (const cJSON *item = line->child; item; item = item->next) {
            g_autofree char *text = dv_json_print(item, false);
            if (g_strv_contains(released_keys, item->string))
                g_checksum_update(digest, (const guchar *)dv_test_format("%s=%s", item->string, text), -1);
            if (g_str_has_suffix(item->string, "file"))
                add_file(digest, item->valuestring);
        }
    }
    return cJSON_GetArraySize(lines);
}

static void test_command(gconstpointer data)
{
    g_auto(GStrv) parts = g_strsplit(data, " ", 2);
    if (g_str_has_prefix(parts[1], "trained "))
        dv_test_write_trained("trained", "14", 30);
    const DvTestCall call = dv_test_cli("run %s --device cpu --out run", parts[1]);
    g_assert_cmpint(call.status, ==, 0);

    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_assert_cmpint(add_list(digest, "run/findings.jsonl"), >, 0);
    add_list(digest, "run/other-seeds.jsonl");
    add_file(digest, "coverage.json");
    const char *found = dv_test_format("%.16s %s", g_checksum_get_string(digest), parts[1]);
    if (!g_str_equal(found, data))
        g_test_fail_printf("Now: %s", found);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_setenv("DIVERGE_KERNELS", "plain", true);
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(DV_SOURCE_DIR "/tests/search/released.txt", &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        g_autofree char *name = g_strdup_printf("/released/line-%d-finds-the-same-bytes", i + 1);
        if (g_ascii_isxdigit(lines[i][0]))
            g_test_add_data_func(name, lines[i], test_command);
    }
    return g_test_run();
}
