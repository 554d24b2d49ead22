/* However a campaign is stopped, it resumes to what an unbroken one gives. */
#include <glib/gstdio.h>
#include <signal.h>

#include "base/random.h"
#include "findings/folder.h"
#include "support/runs.h"

/* λ2 makes each round depend on the coverage before it, and the second cycle on the findings of the first. */
#define RUN "run digits --first 60 --cycles 2 --round-size 7 --max-steps 8 --lambda2 3"

static goffset measure(const char *name)
{
    GStatBuf status;
    return g_stat(dv_test_format("%s/%s", dv_test_path("."), name), &status) == 0 ? status.st_size : 0;
}

/* Sends a signal once the list of findings is `length` bytes long. Returns the status, or -1 for a death. */
static int interrupt(const char *arguments, goffset length, int signal)
{
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(dv_test_format("'%s/diverge-cli' %s", DV_BUILD_DIR, arguments), NULL,
                                     &words, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_set_cwd(launcher, dv_test_path("."));
    g_subprocess_launcher_set_stderr_file_path(launcher, dv_test_path("said"));
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, NULL);
    GStatBuf status;
    const char *list = dv_test_path("out/findings.jsonl");
    while (g_subprocess_get_identifier(process) && (g_stat(list, &status) != 0 || status.st_size < length))
        g_usleep(50);
    g_subprocess_send_signal(process, signal);
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    return g_subprocess_get_if_exited(process) ? g_subprocess_get_exit_status(process) : -1;
}

static void assert_resumes(int threads)
{
    dv_test_json("run --resume out --threads %d", threads);
    dv_test_assert_same_run("whole", "out");
}

static void test_kill(void)
{
    dv_test_json(RUN " --out whole");
    DvRandom random = dv_random_stream(1, 0);
    const int whole = (int)measure("whole/findings.jsonl");
    int kills = 0;
    for (int length = 1; length < whole; length += dv_random_below(&random, whole / 4)) {
        const char *command = length == 1 ? RUN " --out out" : "run --resume out";
        kills += interrupt(dv_test_format("%s --threads %d", command, 1 + kills % 3), length, SIGKILL) < 0;
        g_assert_cmpfloat(dv_test_number(dv_test_json("verify out"), "confirmed"), >, 0);
    }
    g_assert_cmpint(kills, >, 0);
    assert_resumes(2);
}

static void test_control_c(void)
{
    g_assert_cmpint(interrupt("run digits --out out", 1, SIGINT), ==, 1);
    dv_test_assert_contains(dv_test_read(dv_test_path("said")), "run --resume 'out'");
    const cJSON *run = dv_test_read_json("out/run.json");
    g_assert_true(cJSON_IsFalse(dv_test_at(run, "complete")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify out"), "confirmed"), ==,
                      dv_test_number(run, "totals.found"));
}

static void test_full_disk(void)
{
    /* A limit on the size of files fails a write part of the way through, as a full disk does. */
    dv_test_json(RUN " --out whole");
    for (int blocks = 7; blocks < 30; blocks += 11) {
        const DvTestCall call = dv_test_shell("ulimit -f %d; exec \"$CLI\" %s", blocks,
                                              blocks == 7 ? RUN " --out out" : "run --resume out");
        g_assert_cmpint(call.status, ==, 1);
        dv_test_assert_contains(call.err, ".jsonl");
        dv_test_assert_contains(call.err, "--resume");
        g_assert_cmpfloat(dv_test_number(dv_test_json("verify out"), "confirmed"), >, 0);
    }
    assert_resumes(1);
}

static void test_damage(gconstpointer command)
{
    dv_test_json(RUN " --out whole");
    g_assert_cmpint(dv_test_shell("cp -r whole out && cd out && %s", (const char *)command).status, ==, 0);
    assert_resumes(3);
}

static void test_changed_model(void)
{
    dv_test_write_suite("mine", "14", "");
    dv_test_json("run mine --first 9 --out whole");
    g_assert_cmpint(dv_test_shell("cp -r whole out && sed -i '$d' out/findings.jsonl").status, ==, 0);
    const goffset length = measure("out/findings.jsonl");
    dv_test_write_suite("mine", "15", "");
    dv_test_assert_bad("run --resume out", "model1.onnx");
    g_assert_cmpint(measure("out/findings.jsonl"), ==, length);
    dv_test_write_suite("mine", "14", "");
    dv_test_assert_bad("run --resume out --step 3", "--step");
    assert_resumes(1);
}

static void test_second_process(void)
{
    dv_test_json("run digits --first 2 --out out");
    DvFolder *folder = dv_folder_reopen(dv_test_path("out"), NULL);
    dv_test_assert_bad("run --resume out", "out: Another process");
    dv_folder_free(folder);
    dv_test_json("run --resume out");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/resume/kills-at-random-points-lose-nothing", test_kill);
    g_test_add_func("/resume/control-c-stops-cleanly", test_control_c);
    g_test_add_func("/resume/a-full-disk-gives-a-message-and-loses-nothing", test_full_disk);
    g_test_add_data_func("/resume/a-cut-last-line-is-made-again", "truncate -s -30 findings.jsonl",
                         test_damage);
    g_test_add_data_func("/resume/a-lost-list-is-made-again", "rm other-seeds.jsonl", test_damage);
    g_test_add_data_func("/resume/an-emptied-image-is-made-again",
                         "truncate -s 0 $(ls images/*-1.png | head -1)", test_damage);
    g_test_add_data_func("/resume/a-finished-run-stays-as-it-is", "true", test_damage);
    g_test_add_func("/resume/a-changed-model-or-setting-is-refused-by-name", test_changed_model);
    g_test_add_func("/resume/a-second-process-is-refused", test_second_process);
    return g_test_run();
}
