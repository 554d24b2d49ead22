#include "settings/options.h"

DvOptions dv_options_make(const DvSetting *table, int count)
{
    g_assert(count <= DV_MAX_OPTIONS);
    DvOptions options = {table, .count = count};
    for (int i = 0; i < count; i++)
        options.values[i] = table[i].defaults[0];
    return options;
}

bool dv_options_check_fit(const DvOptions *options, const DvSuite *suite, GError **error)
{
    for (int i = 0; i < options->count; i++) {
        const DvSetting *option = &options->table[i];
        const double high = dv_setting_get_high(option, suite);
        if (option->counts != DV_COUNTS_ANYTHING && options->values[i] > high)
            return dv_refuse(error, _("“%s” can be at most %d in this suite."), option->name, (int)high);
    }
    return true;
}

char *dv_options_to_flags(const DvOptions *options)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < options->count; i++) {
        g_autofree char *value = dv_setting_format(&options->table[i], options->values[i]);
        if (options->values[i] != options->table[i].defaults[0])
            g_string_append_printf(text, " --%s %s", options->table[i].name, value);
    }
    return g_string_free(text, FALSE);
}
