#include "cli/command.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/text.h"
#include "io/mask.h"
#include "settings/saved.h"
static bool takes_setting(const DvCommand *command, const DvSetting *setting)
{
    return (command->takes & DV_TAKES_SETTINGS) ||
           ((command->takes & DV_TAKES_ASCENT) && !dv_setting_is_for_campaigns(setting)) ||
           ((command->takes & DV_TAKES_SEEDS) && g_str_equal(setting->name, "first"));
}

static bool take_setting(DvChoices *choices, const DvSetting *setting, const char *text, GError **error)
{
    const bool is_file =
        g_str_equal(setting->name, "mask") && !g_str_equal(text, "none") && !dv_mask_is_valid(text);
    g_autofree char *word = is_file ? dv_mask_load(text, error) : g_strdup(text);
    g_autofree char *flag = g_strconcat("--", setting->name, NULL);
    double value = 0;
    if (!word || !dv_setting_parse(setting, flag, word, &value, error))
        return false;
    dv_choices_set(choices, setting, value);
    return true;
}

static bool parse_shard(const char *text, DvChoices *choices, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    gint64 count = 0;
    gint64 index = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_signed(parts[1], 10, 1, G_MAXINT, &count, NULL) ||
        !g_ascii_string_to_signed(parts[0], 10, 0, count - 1, &index, NULL))
        return dv_refuse(error, _("“--shard” cannot be “%s”. Give I/N, with I from 0 to N − 1."), text);
    dv_choices_set(choices, dv_setting_find("shard-index"), (double)index);
    dv_choices_set(choices, dv_setting_find("shard-count"), (double)count);
    return true;
}

static bool check_arguments(const DvInvocation *call, GError **error)
{
    const DvCommand *command = call->command;
    const int count = call->arguments ? (int)g_strv_length(call->arguments) : 0;
    return (count >= command->least_arguments && count <= command->most_arguments) ||
           dv_refuse(error, _("Usage: diverge-cli %s %s. Add --help for more."), command->name,
                     _(command->arguments));
}

/* What the flags that several commands share are given, before it is understood. */
typedef struct {
    int device, runtime;
    char *saved, *shard;
    char *settings[DV_N_SETTINGS];
} Shared;

static void add_shared_flags(DvInvocation *call, Shared *given)
{
    const DvFlag for_device[] = {
        {"device", N_("Where to run the models."), .whole = &given->device, .choices = dv_device_names},
        {"threads", N_("The most threads to use; one per core by default."), .whole = &call->threads,
         .low = 1, .high = DV_MAX_THREADS},
        DV_NO_MORE_FLAGS,
    };
    const DvFlag for_seeds[] = {
        {"seeds",
         N_("An image, a CSV, IDX, npy, npz or CIFAR file, or a folder, in place of the suite's seeds."),
         N_("PATH"), .path = &call->seeds.path},
        {"labels", N_("A CSV, IDX or npy file with a label for each seed."), N_("FILE"),
         .path = &call->seeds.labels},
        DV_LABEL_CHOICE_FLAGS("", call->seeds),
        DV_NO_MORE_FLAGS,
    };
    const DvFlag for_settings[] = {
        {"settings", N_("Start from settings that were saved in the window, or from such a file."),
         N_("NAME"), .path = &given->saved},
        {"shard", N_("Take share I, from 0, of N equal shares of the seeds."), "I/N", .text = &given->shard},
        DV_NO_MORE_FLAGS,
    };
    static const char *const runtimes[] = {"onnxruntime", NULL};
    const DvFlag for_runtime[] = {
        {"runtime", N_("Have the ONNX Runtime of your Python give the last model's answers."),
         .whole = &given->runtime, .choices = runtimes},
        {"runtime-command", N_("Have this program give them, by the protocol in the manual."), N_("COMMAND"),
         .text = &call->runtime.command},
        {"runtime-timeout", N_("How long to wait for each of its answers; 60 by default."), N_("SECONDS"),
         .number = &call->runtime.seconds, .low = 0.1, .high = 1e6},
        DV_NO_MORE_FLAGS,
    };
    const unsigned takes = call->command->takes;
    dv_flags_add_list(call->flags, takes & DV_TAKES_RUNTIME ? for_runtime : NULL);
    dv_flags_add_list(call->flags, takes & DV_TAKES_SEEDS ? for_seeds : NULL);
    dv_flags_add_list(call->flags, takes & DV_TAKES_DEVICE ? for_device : NULL);
    dv_flags_add(call->flags, (DvFlag){"json", N_("Print one JSON object."), .on = &call->json});
    dv_flags_add_list(call->flags, takes & DV_TAKES_SETTINGS ? for_settings : NULL);
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        if (takes_setting(call->command, setting))
            dv_flags_add(call->flags, (DvFlag){setting->name, setting->help, .text = &given->settings[i],
                                               .like = setting, .is_setting = true});
    }
}

void dv_invocation_add_options(DvInvocation *call, DvOptions *options)
{
    for (int i = 0; i < options->count; i++) {
        const DvSetting *option = &options->table[i];
        dv_flags_add(call->flags,
                     (DvFlag){option->name, option->help, .number = &options->values[i], .like = option});
    }
}

bool dv_invocation_parse(DvInvocation *call, const DvFlag *own, GError **error)
{
    const DvCommand *command = call->command;
    Shared given = {.device = DV_DEVICE_AUTO, .runtime = DV_UNSET};
    call->threads = dv_machine_count_cores();
    dv_flags_add_list(call->flags, own);
    add_shared_flags(call, &given);
    if (call->manual) {
        dv_flags_describe(call->flags, call->manual);
        return false;
    }

    if (!dv_flags_parse(call->flags, &call->words, _(command->arguments), _(command->summary),
                        &call->arguments, error) ||
        !check_arguments(call, error) || !dv_flags_apply(call->flags, error))
        return false;
    for (int i = 0; i < DV_N_SETTINGS; i++)
        if (given.settings[i] &&
            !take_setting(&call->choices, &dv_setting_table[i], given.settings[i], error))
            return false;
    if ((given.shard && !parse_shard(given.shard, &call->choices, error)) ||
        (given.saved && !dv_saved_settings_load(given.saved, &call->choices, error)))
        return false;
    if (given.runtime != DV_UNSET && call->runtime.command)
        return dv_refuse(error, _("Give either --runtime or --runtime-command."));
    call->runtime.kind = call->runtime.command       ? DV_RUNTIME_COMMAND
                         : given.runtime != DV_UNSET ? DV_RUNTIME_ONNX
                                                     : DV_RUNTIME_OWN;
    if (call->runtime.kind == DV_RUNTIME_OWN)
        dv_flags_warn_if_given(call->flags, "runtime-timeout", "runtime", "none");
    call->device = given.device;
    call->audit.given = call->choices;
    if (call->device == DV_DEVICE_CUDA && (command->takes & DV_TAKES_CPU_ONLY))
        return dv_refuse(error, _("“%s” does not run on CUDA. Leave out --device."), command->name);
    return dv_backend_get_cpu(error) != NULL;
}

void dv_invocation_clear(DvInvocation *call)
{
    g_strfreev(call->words);
    g_strfreev(call->arguments);
    dv_flags_free(call->flags);
    dv_audit_clear(&call->audit);
    cJSON_Delete(call->warnings);
}

static DvSeeds *tell_of_strays(DvSeeds *seeds)
{
    g_autofree char *strays = seeds ? dv_seeds_describe_strays(seeds) : NULL;
    if (strays)
        dv_warn("%s", strays);
    return seeds;
}

DvSeeds *dv_open_seeds(const DvSuite *suite, const DvSource *other, GError **error)
{
    return tell_of_strays(dv_suite_open_seeds(suite, other, error));
}

DvSeeds *dv_open_inputs(const DvSuite *suite, const char *path, GError **error)
{
    return tell_of_strays(dv_suite_open_inputs(suite, path, error));
}

bool dv_check_destination(const char *path, bool replace, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return dv_refuse(error, _("%s: This is a folder or a device. Name a file instead."), path);
    if (!replace && g_file_test(path, G_FILE_TEST_EXISTS))
        return dv_refuse(error, _("%s: The file exists. Choose another name, or give --replace."), path);
    return (g_file_test(folder, G_FILE_TEST_IS_DIR) && g_access(folder, W_OK) == 0) ||
           dv_refuse(error, _("%s: The folder is missing, or may not be written to. Choose another."),
                     folder);
}

void dv_invocation_audit(DvInvocation *call, const DvSuite *suite, const DvSettings *used,
                         const DvSeeds *seeds, DvWork work)
{
    dv_audit_note(&call->audit, suite, used, seeds ? dv_seeds_count(seeds) : 0, work);
    dv_audit_report(&call->audit);
}

void dv_print_json(const DvInvocation *call, cJSON *json)
{
    dv_json_set(json, "warnings", cJSON_Duplicate(call->warnings, true));

    /* Not through g_print(), which would turn the UTF-8 into the locale's character set. */
    g_autofree char *text = dv_json_print(json, false);
    fputs(text, stdout);
}

void dv_print_padded(const char *text, int width)
{
    g_print("%s%*s", text, MAX(0, width - (int)g_utf8_strlen(text, -1)), "");
}

int dv_measure_model_names(const DvSuite *suite)
{
    int width = 0;
    for (int k = 0; k < suite->n_models; k++)
        width = MAX(width, (int)g_utf8_strlen(suite->models[k].name, -1));
    return width;
}

void dv_print_coverage(const cJSON *summary, DvCoverageRule rule)
{
    const cJSON *models = cJSON_GetObjectItemCaseSensitive(summary, "coverage");
    glong width = 0;
    for (const cJSON *model = models->child; model; model = model->next)
        width = MAX(width, g_utf8_strlen(dv_json_peek_string(model, "name", ""), -1));
    for (const cJSON *model = models->child; model; model = model->next) {
        const double covered = dv_json_peek_number(model, "covered", 0);
        const double total = dv_json_peek_number(model, "total", 0);
        dv_print_padded(dv_json_peek_string(model, "name", ""), (int)width + 2);
        g_print(dv_rule_count_cells(rule) > 1
                    ? _("%.0f of %.0f covered (%.1f%%)\n")
                    : ngettext("%.0f of %.0f neuron covered (%.1f%%)\n",
                               "%.0f of %.0f neurons covered (%.1f%%)\n", (gulong)total),
                covered, total, 100 * covered / MAX(total, 1));
    }
    g_autofree char *sentence = dv_rule_describe(rule);
    g_print("%s\n", sentence);
}
