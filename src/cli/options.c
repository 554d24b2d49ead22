#include "cli/options.h"

#include "cli/command.h"

const GOptionEntry *dv_option_flags_list(DvOptionFlags *flags, const DvOptions *options,
                                         const GOptionEntry *own)
{
    flags->entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_val(flags->entries, *own);
    for (int i = 0; i < options->count; i++) {
        flags->hints[i] = dv_describe_values(&options->table[i]);
        const GOptionEntry entry = {
            options->table[i].name, 0, 0, G_OPTION_ARG_STRING, &flags->texts[i], options->table[i].help,
            flags->hints[i]};
        g_array_append_val(flags->entries, entry);
    }
    return &g_array_index(flags->entries, GOptionEntry, 0);
}

bool dv_option_flags_apply(const DvOptionFlags *flags, DvOptions *options, GError **error)
{
    for (int i = 0; i < options->count; i++) {
        g_autofree char *flag = g_strconcat("--", options->table[i].name, NULL);
        if (flags->texts[i] &&
            !dv_setting_parse(&options->table[i], flag, flags->texts[i], &options->values[i], error))
            return false;
    }
    return true;
}

void dv_option_flags_clear(DvOptionFlags *flags)
{
    for (int i = 0; i < DV_MAX_OPTIONS; i++) {
        g_free(flags->texts[i]);
        g_free(flags->hints[i]);
    }
    g_clear_pointer(&flags->entries, g_array_unref);
}
