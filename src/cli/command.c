#include "cli/command.h"

#include <glib/gstdio.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "io/mask.h"
#include "settings/saved.h"
bool dv_parse_count(const char *option, const char *text, int most, int *value, GError **error)
{
    const DvSetting count = {.kind = DV_KIND_WHOLE, .low = 1, .high = most};
    double number = *value;
    if (text && !dv_setting_parse(&count, option, text, &number, error))
        return false;
    *value = (int)number;
    return true;
}

bool dv_parse_number(const char *option, const char *text, DvSettingKind kind, double most, double *value,
                     GError **error)
{
    const DvSetting number = {.kind = kind, .high = most};
    return !text || dv_setting_parse(&number, option, text, value, error);
}

bool dv_parse_choice(const char *option, const char *text, const char *const *names, int *value,
                     GError **error)
{
    const DvSetting choice = {.kind = DV_KIND_CHOICE, .choices = names, .offset = G_MAXSIZE};
    double index = *value;
    if (text && !dv_setting_parse(&choice, option, text, &index, error))
        return false;
    *value = (int)index;
    return true;
}

static gboolean take_setting(const char *option, const char *text, gpointer data, GError **error)
{
    DvInvocation *call = data;
    const DvSetting *setting = dv_setting_find(option + strlen("--"));
    double value = 0;
    if (!setting) /* GLib lets a group's name stand before an option's. */
        return dv_refuse(error, _("There is no setting “%s”. “diverge-cli run --help” lists them."), option);
    const bool is_file =
        g_str_equal(setting->name, "mask") && !g_str_equal(text, "none") && !dv_mask_is_valid(text);
    g_autofree char *word = is_file ? dv_mask_load(text, error) : g_strdup(text);
    if (!word || !dv_setting_parse(setting, option, word, &value, error))
        return FALSE;
    dv_choices_set(&call->choices, setting, value);
    return TRUE;
}

char *dv_describe_values(const DvSetting *setting)
{
    if (setting->counts == DV_COUNTS_LAYERS)
        return g_strdup(_("NAME"));
    if (setting->kind == DV_KIND_TEXT)
        return g_strdup(g_str_equal(setting->name, "mask") ? _("IMAGE") : _("LOW:HIGH"));
    if (setting->choices)
        return g_strjoinv("|", (GStrv)setting->choices);
    return g_strconcat(setting->kind == DV_KIND_WHOLE ? "N" : "X", setting->unset ? "|" : NULL,
                       setting->unset, NULL);
}

static void add_entries(const DvInvocation *call, GOptionGroup *group, const GOptionEntry *entries)
{
    g_option_group_add_entries(group, entries);
    if (call->manual)
        dv_manual_add_options(call->manual, entries, entries->arg_data == take_setting);
}

/* `texts` keeps the strings that the entries point to. */
static void add_settings(const DvInvocation *call, GOptionGroup *group, unsigned takes, GPtrArray *texts)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        const bool is_first = g_str_equal(setting->name, "first");
        if (!(takes & DV_TAKES_SETTINGS) &&
            !(!dv_setting_is_for_campaigns(setting) && (takes & DV_TAKES_ASCENT)) &&
            !(is_first && (takes & DV_TAKES_SEEDS)))
            continue;

        char *values = dv_describe_values(setting);
        g_ptr_array_add(texts, values);
        const GOptionEntry entries[] = {
            {setting->name, 0, 0, G_OPTION_ARG_CALLBACK, take_setting, setting->help, values},
            G_OPTION_ENTRY_NULL,
        };
        add_entries(call, group, entries);
    }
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

bool dv_invocation_parse(DvInvocation *call, const GOptionEntry *own, GError **error)
{
    g_autofree char *device = NULL;
    g_autofree char *threads = NULL;
    g_autofree char *saved = NULL;
    g_autofree char *shard = NULL;
    const GOptionEntry common[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &call->json, N_("Print one JSON object."), NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &call->arguments, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry for_device[] = {
        {"device", 0, 0, G_OPTION_ARG_STRING, &device, N_("Where to run the models."), "auto|cpu|cuda"},
        {"threads", 0, 0, G_OPTION_ARG_STRING, &threads,
         N_("The most threads to use; one per core by default."), "N"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry for_seeds[] = {
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &call->seeds,
         N_("An image, a CSV, IDX, npy or CIFAR file, or a folder, in place of the suite's seeds."),
         N_("PATH")},
        {"labels", 0, 0, G_OPTION_ARG_FILENAME, &call->labels,
         N_("A CSV, IDX or npy file with a label for each seed."), N_("FILE")},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry for_settings[] = {
        {"settings", 0, 0, G_OPTION_ARG_FILENAME, &saved,
         N_("Start from settings that were saved in the window, or from such a file."), N_("NAME")},
        {"shard", 0, 0, G_OPTION_ARG_STRING, &shard,
         N_("Take share I, from 0, of N equal shares of the seeds."), "I/N"},
        G_OPTION_ENTRY_NULL,
    };

    const DvCommand *command = call->command;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GOptionContext) context = g_option_context_new(_(command->arguments));
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, call, NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, _(command->summary));
    g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
    if (own)
        add_entries(call, group, own);
    if (command->takes & DV_TAKES_SEEDS)
        add_entries(call, group, for_seeds);
    if (command->takes & DV_TAKES_DEVICE)
        add_entries(call, group, for_device);
    add_entries(call, group, common);
    if (command->takes & DV_TAKES_SETTINGS)
        add_entries(call, group, for_settings);
    add_settings(call, group, command->takes, texts);
    if (call->manual)
        return false;

    int chosen = DV_DEVICE_AUTO;
    call->threads = (int)g_get_num_processors();
    if (!g_option_context_parse_strv(context, &call->words, error) || !check_arguments(call, error) ||
        !dv_parse_count("--threads", threads, DV_MAX_THREADS, &call->threads, error) ||
        !dv_parse_choice("--device", device, dv_device_names, &chosen, error) ||
        (shard && !parse_shard(shard, &call->choices, error)) ||
        (saved && !dv_saved_settings_load(saved, &call->choices, error)))
        return false;
    call->device = chosen;
    call->audit.given = call->choices;
    if (call->device == DV_DEVICE_CUDA && (command->takes & DV_TAKES_CPU_ONLY))
        return dv_refuse(error, _("“%s” does not run on CUDA. Leave out --device."), command->name);
    return dv_backend_get_cpu(error) != NULL;
}

void dv_invocation_clear(DvInvocation *call)
{
    g_strfreev(call->words);
    g_strfreev(call->arguments);
    g_free(call->seeds);
    g_free(call->labels);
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

DvSeeds *dv_open_seeds(const DvSuite *suite, const char *path, const char *labels, GError **error)
{
    return tell_of_strays(dv_suite_open_seeds(suite, path, labels, error));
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
