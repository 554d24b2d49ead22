/* diverge-cli: finds the command, runs it, and turns its error into a message and an exit status. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/install.h"
#include "base/text.h"
#include "cli/command.h"
#include "config.h"

const DvCommand *const dv_commands[] = {
    &dv_run_command,        &dv_verify_command,  &dv_compare_command,
    &dv_explain_command,    &dv_export_command,  &dv_merge_command,
    &dv_sweep_command,      &dv_predict_command, &dv_coverage_command,
    &dv_inspect_command,    &dv_suite_command,   &dv_twin_command,
    &dv_bench_command,      &dv_train_command,   &dv_synthesize_command,
    &dv_download_command,   &dv_retrain_command, &dv_pollution_command,
    &dv_experiment_command, &dv_manual_command,  NULL,
};

static char *describe_usage(void)
{
    GString *text = g_string_new(_("Usage: diverge-cli COMMAND [OPTION…]\n\n"
                                   "Finds inputs on which neural networks that should agree do not.\n\n"));
    for (gsize i = 0; dv_commands[i]; i++)
        g_string_append_printf(text, "  %-12s%s\n", dv_commands[i]->name, _(dv_commands[i]->summary));
    g_string_append(
        text, _("\nEvery command has --help. To begin: diverge-cli run digits --first 100 --out findings\n"));
    return g_string_free(text, FALSE);
}

static const DvCommand *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(dv_commands)] = {NULL};
    for (gsize i = 0; dv_commands[i]; i++)
        names[i] = dv_commands[i]->name;

    const int index = dv_text_index(names, name);
    if (index >= 0)
        return dv_commands[index];
    g_autofree char *list = dv_text_join(names);
    return dv_refuse_null(error, _("There is no command “%s”. Choose from: %s."), name, list);
}

/* On a terminal it takes the place of a progress bar, which comes back below it. */
static void print_remark(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    g_printerr("%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", message);
}

typedef struct {
    cJSON *list;
    GMutex lock; /* Any thread may warn */
} Warnings;

/* Each is printed once, and kept for the JSON. */
static void take_warning(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    Warnings *warnings = data;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warnings->lock);
    g_autofree char *text = g_utf8_make_valid(message, -1);
    for (const cJSON *earlier = warnings->list->child; earlier; earlier = earlier->next)
        if (g_str_equal(earlier->valuestring, text))
            return;
    cJSON_AddItemToArray(warnings->list, cJSON_CreateString(text));
    print_remark(domain, level, text, NULL);
}

static DvExit run_command(char **words)
{
    g_autoptr(GError) error = NULL;
    DvInvocation call = {.command = find_command(words[0], &error),
                         .words = g_strdupv(words),
                         .flags = dv_flags_new(),
                         .warnings = cJSON_CreateArray()};
    Warnings warnings = {.list = call.warnings};
    g_mutex_init(&warnings.lock);
    const guint handler = g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, take_warning, &warnings);
    bool done = false;
    if (call.command) {
        g_autofree char *name = g_strconcat("diverge-cli ", call.command->name, NULL);
        g_set_prgname(name);
        done = call.command->run(&call, &error);
    }
    g_log_remove_handler(G_LOG_DOMAIN, handler);
    g_mutex_clear(&warnings.lock);
    dv_invocation_clear(&call);

    if (!error)
        return done ? DV_EXIT_DONE : DV_EXIT_FAILED;
    g_autofree char *message = g_utf8_make_valid(error->message, -1);
    g_printerr("diverge-cli: %s\n", message);
    const bool bad_input =
        g_error_matches(error, DV_ERROR, DV_ERROR_INPUT) || error->domain == G_OPTION_ERROR;
    return bad_input ? DV_EXIT_BAD_INPUT : DV_EXIT_FAILED;
}

int main(int argc, char **argv)
{
    dv_file_fill_standard_streams();
    dv_install_init_locale();
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_INFO, print_remark, NULL);
    signal(SIGXFSZ, SIG_IGN); /* A limit on file size is then an error that can be reported. */

    g_autofree char *usage = describe_usage();
    DvExit status = DV_EXIT_DONE;
    if (argc < 2) {
        g_printerr("%s", usage);
        status = DV_EXIT_BAD_INPUT;
    } else if (dv_text_index((const char *const[]){"--help", "-h", "help", NULL}, argv[1]) >= 0) {
        g_print("%s", usage);
    } else if (g_str_equal(argv[1], "--version")) {
        g_print("Diverge %s\n", DV_VERSION);
    } else {
        status = run_command(argv + 1);
    }

    if (fflush(stdout) != 0 || ferror(stdout)) {
        g_printerr("diverge-cli: %s\n", _("The output could not be written."));
        return DV_EXIT_FAILED;
    }
    return (int)status;
}
