#include "support/runs.h"

const cJSON *dv_test_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const DvTestCall call = dv_test_cli("%s --json", line);
    if (call.status != 0)
        g_error("%s gave status %d: %s", line, call.status, call.err);
    g_assert_cmpstr(strchr(call.out, '\n'), ==, "\n");
    return dv_test_parse(call.out);
}

void dv_test_assert_bad(const char *arguments, const char *part)
{
    const DvTestCall call = dv_test_cli("%s", arguments);
    dv_test_assert_contains(call.err, part);
    g_assert_cmpint(call.status, ==, 2);
}

DvTestCall dv_test_shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *quoted = g_shell_quote(line);
    return dv_test_spawn(dv_test_format("env 'CLI=%s/diverge-cli' sh -c %s", DV_BUILD_DIR, quoted));
}

const cJSON *dv_test_read_lines(const char *name)
{
    g_autofree char *text = g_strchomp(g_strdup(dv_test_read(dv_test_path(name))));
    return dv_test_at(dv_test_parse(dv_test_format("{\"lines\": [%s]}", g_strdelimit(text, "\n", ','))),
                      "lines");
}

const cJSON *dv_test_read_json(const char *name)
{
    return dv_test_parse(dv_test_read(dv_test_path(name)));
}

bool dv_test_exists(const char *name)
{
    return g_file_test(dv_test_format("%s/%s", dv_test_path("."), name), G_FILE_TEST_EXISTS);
}

void dv_test_assert_same_run(const char *one, const char *other)
{
    const DvTestCall call = dv_test_shell("diff -rq -I '\"seconds\":' '%s' '%s'", one, other);
    g_assert_cmpstr(call.out, ==, "");
    g_assert_cmpint(call.status, ==, 0);
}

const char *dv_test_write_suite(const char *name, const char *lenets, const char *more)
{
    const char *models = "";
    for (int k = 0; lenets[k]; k++) {
        dv_test_copy(dv_test_source(dv_test_format("models/digits/lenet%c.onnx", lenets[k])),
                     dv_test_format("%s/model%d.onnx", name, k), G_MAXSIZE);
        models = dv_test_format("%s%s{'file': 'model%d.onnx', 'std': 255}", models, k ? ", " : "", k);
    }
    const char *digits = dv_test_format("%s/data/mnist/t10k", g_getenv("DIVERGE_DATA_DIR"));
    return dv_test_write_json(
        dv_test_format("%s/suite.json", name),
        dv_test_format("{'format': 1, %s 'models': [%s], 'settings': {'constraint': 'occlusion'},"
                       " 'seeds': {'path': '%s-images-idx3-ubyte.gz', 'labels': '%s-labels-idx1-ubyte.gz'},"
                       " 'input': {'type': 'image', 'width': 28, 'height': 28, 'channels': 1}}",
                       more, models, digits, digits));
}

void dv_test_write_digits(const char *name, const char *set, int count)
{
    for (int labels = 0; labels < 2; labels++) {
        const char *path = dv_test_path(dv_test_format("%s-%s", name, labels ? "labels" : "images"));
        const char *from = dv_test_source(
            dv_test_format("data/mnist/%s-%s-ubyte.gz", set, labels ? "labels-idx1" : "images-idx3"));
        g_assert_cmpint(dv_test_shell("gzip -dc '%s' | head -c %d >'%s'", from,
                                      labels ? 8 + count : 16 + 28 * 28 * count, path)
                            .status,
                        ==, 0);
        g_assert_cmpint(dv_test_shell("printf '\\%03o\\%03o' | dd of='%s' bs=1 seek=6 conv=notrunc",
                                      count / 256, count % 256, path)
                            .status,
                        ==, 0);
    }
}

const char *dv_test_write_trained(const char *name, const char *lenets, int count)
{
    dv_test_write_digits(dv_test_format("%s/training", name), "train", count);
    return dv_test_write_suite(name, lenets,
                               "'training': {'path': 'training-images', 'labels': 'training-labels'},");
}

static void restore_bundled(gpointer unused)
{
    g_setenv("DIVERGE_DATA_DIR", DV_SOURCE_DIR, true);
}

void dv_test_shrink_digits(int seeds, int training)
{
    dv_test_write_digits("bundled/data/mnist/t10k", "t10k", seeds);
    dv_test_write_digits("bundled/data/mnist/train", "train", training);
    const DvTestCall call = dv_test_shell(
        "set -e; from='%s'; cd bundled; mkdir models; cp -r \"$from/models/digits\" models\n"
        "for folder in \"$from\"/models/* \"$from\"/data/*; do\n"
        "    [ -e \"${folder#\"$from\"/}\" ] || ln -s \"$folder\" \"${folder#\"$from\"/}\"\n"
        "done\n"
        "cd data/mnist; gzip -1 -S -idx3-ubyte.gz ./*-images; gzip -S -idx1-ubyte.gz ./*-labels",
        DV_SOURCE_DIR);
    g_assert_cmpint(call.status, ==, 0);
    g_setenv("DIVERGE_DATA_DIR", dv_test_path("bundled"), true);
    g_test_queue_destroy(restore_bundled, NULL);
}

static void keep_no_profiles(gpointer data)
{
    g_setenv("DIVERGE_PROFILES", DV_TEST_NOWHERE, true);
}

void dv_test_keep_profiles(void)
{
    g_setenv("DIVERGE_PROFILES", dv_test_path("profiles"), true);
    g_test_queue_destroy(keep_no_profiles, NULL);
}
