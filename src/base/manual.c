#include "base/error.h"
#include "base/manual-private.h"

const char *const dv_manual_format_names[] = {"man", "bash", "zsh", "fish", NULL};

static void option_clear(gpointer data)
{
    const DvManualOption *option = data;
    g_free(option->name);
    g_free(option->help);
    g_free(option->value);
}

DvManual *dv_manual_new(const char *name, const char *arguments, const char *summary)
{
    DvManual *manual = g_new(DvManual, 1);
    *manual = (DvManual){name, arguments, summary, g_array_new(false, false, sizeof(DvManualOption)),
                         .commands = g_ptr_array_new_with_free_func((GDestroyNotify)dv_manual_free)};
    g_array_set_clear_func(manual->options, option_clear);
    dv_manual_add_options(
        manual, (const GOptionEntry[]){{"help", .description = N_("List the options.")}, G_OPTION_ENTRY_NULL},
        false);
    return manual;
}

void dv_manual_free(DvManual *manual)
{
    g_array_unref(manual->options);
    g_ptr_array_unref(manual->commands);
    g_strfreev(manual->words);
    g_free(manual);
}

void dv_manual_add_options(DvManual *manual, const GOptionEntry *entries, bool are_settings)
{
    for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
        if (!*entry->long_name || (entry->flags & G_OPTION_FLAG_HIDDEN))
            continue;
        const DvManualOption option = {
            g_strdup(entry->long_name), g_strdup(_(entry->description)),
            entry->arg_description ? g_strdup(_(entry->arg_description)) : NULL,
            entry->arg == G_OPTION_ARG_FILENAME || entry->arg == G_OPTION_ARG_FILENAME_ARRAY, are_settings};
        g_array_append_val(manual->options, option);
    }
}

char *dv_manual_write(const DvManual *manual, DvManualFormat format)
{
    static void (*const writers[])(GString *, const DvManual *) = {dv_manual_write_man, dv_manual_write_bash,
                                                                   dv_manual_write_zsh, dv_manual_write_fish};
    GString *text = g_string_new(NULL);
    writers[format](text, manual);
    return g_string_free(text, FALSE);
}
