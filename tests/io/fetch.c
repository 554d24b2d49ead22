#include "io/fetch.h"
#include "support/runs.h"
#include "support/server.h"

static GError *fetch_from(const DvTestServer *server, const char *address, const char *way,
                          bool knows_checksum, DvFetchOptions options)
{
    g_autofree char *url = g_strdup_printf("%s/%s/file", address, way);
    g_autofree char *path = g_strdup(dv_test_path("file"));
    g_autofree char *sha256 = g_strdup(knows_checksum ? server->sha256 : NULL);
    GError *error = NULL;
    const bool ok = dv_fetch(&(DvRemoteFile){url, path, sha256, DV_TEST_FILE_SIZE, .on_hub = !knows_checksum},
                             1, options, &error);
    g_assert_true(ok == !error);
    return error;
}

static GError *fetch(const DvTestServer *server, const char *way)
{
    return fetch_from(server, server->address, way, true, (DvFetchOptions){0});
}

static void assert_fetched(const DvTestServer *server, const GError *error)
{
    g_assert_no_error(error);
    g_assert_true(g_bytes_equal(dv_test_read_bytes(dv_test_path("file")), server->file));
    g_assert_false(dv_test_exists("file.part"));
}

static void assert_failed(GError *taken, const char *part)
{
    g_autoptr(GError) error = taken;
    g_assert_nonnull(error);
    dv_test_assert_contains(error->message, part);
    dv_test_assert_contains(error->message, "by hand");
}

typedef struct {
    const char *way;
    int requests, ranges;
    const char *complaint;
} Case;

static const Case cases[] = {
    {"good", 1, 0, NULL},
    {"cut", 7, 6, NULL},
    {"no-ranges", 2, 1, NULL},
    {"redirect", 2, 0, NULL},
    {"busy", 3, 0, NULL},
    {"limited", 2, 0, NULL},
    {"spent", 1, 0, "a wait of 60 minutes"},
    {"407", 1, 0, "proxy wants"},
    {"wrong", 1, 0, "wrong SHA-256"},
    {"long", 1, 0, "wrong SHA-256"},
    {"404", 1, 0, "no such file"},
    {"403", 1, 0, "refuses"},
    {"429", 5, 0, "too many requests"},
    {"503", 5, 0, "in trouble"},
    {"loop", 11, 0, "redirects"},
};

static void test_case(gconstpointer data)
{
    const Case *wanted = data;
    const DvTestServer *server = dv_test_server_start(NULL);
    dv_test_write_json("file", "an older file");
    GError *error = fetch(server, wanted->way);
    g_assert_cmpint(server->requests, ==, wanted->requests);
    g_assert_cmpint(server->ranges, ==, wanted->ranges);
    if (!wanted->complaint) {
        assert_fetched(server, error);
        return;
    }
    assert_failed(error, wanted->complaint);
    g_assert_cmpstr(dv_test_read(dv_test_path("file")), ==, "an older file");
    g_assert_false(dv_test_exists("file.part"));
}

static void test_good_file_stays(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    assert_fetched(server, fetch(server, "good"));
    assert_fetched(server, fetch(server, "wrong"));
    g_assert_cmpint(server->requests, ==, 1);
}

static void cancel_midway(goffset bytes, void *cancellable)
{
    if (bytes > 0)
        g_cancellable_cancel(cancellable);
}

static void test_resumes(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = fetch_from(server, server->address, "cut", true,
                                         (DvFetchOptions){0, cancel_midway, cancellable, cancellable});
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_assert_false(dv_test_exists("file"));
    const int before = server->ranges;
    assert_fetched(server, fetch(server, "good"));
    g_assert_cmpint(server->ranges, ==, before + 1);
}

static void test_bad_start(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    dv_test_write_json("file.part", "the start of something else");
    assert_fetched(server, fetch(server, "good"));

    dv_test_write_json("file", "an older file");
    dv_test_write_bytes("file.part", g_bytes_get_data(server->file, NULL), 1000);
    assert_fetched(server, fetch(server, "bad-range"));
}

static void test_announced(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    assert_failed(fetch_from(server, server->address, "good", false, (DvFetchOptions){0}), "announces no");
    assert_fetched(server, fetch_from(server, server->address, "redirect", false, (DvFetchOptions){0}));
}

static void test_whole_part(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    for (int knows_checksum = 1; knows_checksum >= 0; knows_checksum--) {
        dv_test_write_json("file", "an older file");
        dv_test_write_bytes("file.part", g_bytes_get_data(server->file, NULL), DV_TEST_FILE_SIZE);
        assert_fetched(server,
                       fetch_from(server, server->address, "redirect", knows_checksum, (DvFetchOptions){0}));
        g_assert_cmpint(server->sent, ==, !knows_checksum);
    }
}

static void test_git_checksum(void)
{
    g_autoptr(GBytes) file = g_bytes_new_static("test content\n", 13);
    DvTestServer *server = dv_test_server_start(file);
    server->git_sha1 = "d670460b4b4aece5915caf5c68d12f560a9fe3e4"; /* From `git hash-object` */
    assert_failed(fetch_from(server, server->address, "git-wrong", false, (DvFetchOptions){0}),
                  "wrong SHA-1");
    assert_fetched(server, fetch_from(server, server->address, "git", false, (DvFetchOptions){0}));
}

static void test_token(void)
{
    DvTestServer *hub = dv_test_server_start(NULL);
    const DvTestServer *other = dv_test_server_start(NULL);
    hub->elsewhere = other->address;
    g_setenv("HF_TOKEN", "hf_test\n", true);
    g_autofree char *on_hub = g_strconcat(hub->address, "/away/file", NULL);
    g_autofree char *plain = g_strconcat(other->address, "/good/file", NULL);
    g_autofree char *first = g_strdup(dv_test_path("file"));
    g_autofree char *second = g_strdup(dv_test_path("second"));
    g_autofree char *sha256 = g_strdup(other->sha256);
    const DvRemoteFile files[] = {{on_hub, first, NULL, DV_TEST_FILE_SIZE, .on_hub = true},
                                  {plain, second, sha256, DV_TEST_FILE_SIZE, .on_hub = false}};
    g_assert_true(dv_fetch(files, 2, (DvFetchOptions){0}, NULL));
    g_assert_cmpint(hub->tokens, ==, 1);
    g_assert_cmpint(other->requests, ==, 2);
    g_assert_cmpint(other->tokens, ==, 0);

    dv_test_write_json("file", "an older file");
    assert_failed(fetch_from(hub, hub->address, "401", false, (DvFetchOptions){0}), "HF_TOKEN");
}

static void test_proxy_password(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    g_setenv("https_proxy", server->address, true);
    const char *secure = dv_test_format("https%s", server->dead + strlen("http"));
    assert_failed(fetch_from(server, secure, "good", true, (DvFetchOptions){0}), "proxy wants");
    g_assert_cmpint(server->requests, ==, 1);
}

static void test_offline_and_proxy(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    assert_failed(fetch_from(server, server->dead, "good", true, (DvFetchOptions){0}), "offline");
    g_setenv("http_proxy", server->address, true);
    assert_fetched(server, fetch_from(server, server->dead, "good", true, (DvFetchOptions){0}));
    g_unsetenv("http_proxy");
}

static void test_command(void)
{
    const DvTestServer *server =
        dv_test_server_start(dv_test_read_bytes(dv_test_source("models/digits/lenet1.onnx")));
    const char *setting =
        dv_test_format("HF_ENDPOINT=%s/ XDG_CACHE_HOME=$PWD/cache DIVERGE_DOWNLOADS= $CLI", server->address);
    dv_test_write_suite("own", "14", "");
    dv_test_edit(dv_test_path("own/suite.json"), "model0.onnx", "downloads:own/model.onnx");
    dv_test_write_json(
        "own/downloads.json",
        dv_test_format("{'format': 1, 'title': 'A model', 'licence': 'CC0', 'files': [{'path': "
                       "'own/model.onnx', 'hub': 'redirect/file', 'bytes': %zu, 'sha256': '%s'}]}",
                       g_bytes_get_size(server->file), server->sha256));

    /* Only a bundled suite downloads unasked. */
    dv_test_assert_contains(dv_test_shell("%s coverage own --first 1", setting).err, "diverge-cli download");
    dv_test_assert_contains(dv_test_shell("%s download own --list", setting).out, server->address);
    g_assert_cmpint(server->requests, ==, 0);

    const DvTestCall call = dv_test_shell("%s download own --json", setting);
    dv_test_assert_contains(call.err, "kB, from 127.0.0.1.\nLicence: CC0.");
    g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "downloads.0.missing_bytes"), ==, 0);
    g_assert_true(dv_test_exists("cache/diverge/own/model.onnx"));
    g_assert_cmpint(dv_test_shell("%s coverage own --first 1", setting).status, ==, 0);

    dv_test_edit(dv_test_path("own/downloads.json"), "own/model.onnx", "../model.onnx");
    dv_test_assert_contains(dv_test_shell("%s download own", setting).err, "leads out");
}

static void test_first_use(void)
{
    const DvTestServer *server = dv_test_server_start(NULL);
    const DvTestCall call = dv_test_shell(
        "HF_ENDPOINT=%s/404 DIVERGE_DOWNLOADS=cache $CLI run photos --out found", server->address);
    g_assert_cmpint(call.status, ==, 1);
    dv_test_assert_contains(call.err, "Licence: Apache-2.0");
    dv_test_assert_contains(call.err, "cache/photos/resnet18.a1_in1k.safetensors");
    g_assert_false(dv_test_exists("found"));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = g_strdup_printf("/fetch/a-%s-answer-%s", cases[i].way,
                                                cases[i].complaint ? "replaces-nothing" : "ends-in-the-file");
        g_test_add_data_func(name, &cases[i], test_case);
    }
    g_test_add_func("/fetch/a-good-file-is-not-fetched-again", test_good_file_stays);
    g_test_add_func("/fetch/a-stopped-download-resumes", test_resumes);
    g_test_add_func("/fetch/a-start-that-does-not-fit-is-thrown-away", test_bad_start);
    g_test_add_func("/fetch/with-no-checksum-of-its-own-it-needs-the-hubs", test_announced);
    g_test_add_func("/fetch/a-whole-part-is-not-fetched-again", test_whole_part);
    g_test_add_func("/fetch/a-small-file-is-checked-by-git-s-checksum", test_git_checksum);
    g_test_add_func("/fetch/the-token-goes-to-the-hub-alone", test_token);
    g_test_add_func("/fetch/a-proxy-that-wants-a-password-is-named", test_proxy_password);
    g_test_add_func("/fetch/it-says-when-it-is-offline-and-takes-a-proxy", test_offline_and_proxy);
    g_test_add_func("/fetch/the-command-gives-the-terms-and-fills-the-cache", test_command);
    g_test_add_func("/fetch/a-bundled-suite-asks-for-its-weights-on-first-use", test_first_use);
    return g_test_run();
}
