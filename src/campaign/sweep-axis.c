/* The values that a sweep tries. */
#include "base/text.h"
#include "campaign/sweep.h"

#include <math.h>

static bool add_text(DvSweepAxis *axis, const char *text, GError **error)
{
    double value = 0;
    if (!dv_setting_parse(axis->setting, axis->setting->name, text, &value, error))
        return false;
    for (int i = 0; i < axis->count; i++)
        if (axis->values[i] == value)
            return true;
    if (axis->count == DV_MAX_SWEEP_VALUES)
        return dv_refuse(error, _("A sweep takes at most %d values of “%s”. Give fewer."),
                         DV_MAX_SWEEP_VALUES, axis->setting->name);
    axis->values[axis->count++] = value;
    return true;
}

static double space_out(const DvSetting *setting, double low, double high, int i, int count)
{
    if (i == 0 || i == count - 1)
        return i == 0 ? low : high;

    /* A logarithmic span from 0 has 0 and then tenfold steps up to its end. */
    const double share = (double)i / (count - 1);
    double value = low + share * (high - low);
    if (setting->slider.logarithmic && low >= 0)
        value = low > 0 ? low * pow(high / low, share) : high * pow(10, i - (count - 1));

    const char *format = setting->kind == DV_KIND_WHOLE                  ? "%.0f"
                         : setting->slider.logarithmic && high > 4 * low ? "%.2g"
                                                                         : "%.4g";
    return dv_round_to_digits(value, format);
}

bool dv_sweep_axis_span(DvSweepAxis *axis, const DvSetting *setting, double low, double high, int count,
                        GError **error)
{
    *axis = (DvSweepAxis){.setting = setting};
    for (int i = 0; setting->choices && setting->choices[i]; i++)
        if (!g_str_equal(setting->choices[i], "rules")) /* Features have no other to compare it with */
            axis->values[axis->count++] = i;
    if (setting->choices)
        return true;
    if (!(low < high) || count < 2 || count > DV_MAX_SWEEP_VALUES)
        return dv_refuse(error, _("The range of “%s” must rise, and have from 2 to %d values."),
                         setting->name, DV_MAX_SWEEP_VALUES);

    for (int i = 0; i < count; i++) {
        g_autofree char *text = dv_setting_format(setting, space_out(setting, low, high, i, count));
        if (!add_text(axis, text, error))
            return false;
    }
    return true;
}

void dv_sweep_axis_suggest(DvSweepAxis *axis, const DvSetting *setting, const DvSuite *suite,
                           const DvSettings *settings)
{
    const double value = dv_setting_get(setting, settings);
    const double most = dv_setting_get_high(setting, suite);
    double low = MAX(setting->low, 0);
    double high = MIN(most, low + 4);
    int count = 5;

    /* Under the soft count, λ2 goes from no effect to no findings within a factor of ten. */
    const bool is_touchy =
        setting == dv_setting_find("lambda2") && settings->neuron_term != DV_NEURON_TERM_ONE && value > 0;
    if (setting->counts == DV_COUNTS_MODELS || setting->counts == DV_COUNTS_CLASSES) {
        count = (int)MIN(most + 1, DV_MAX_SWEEP_VALUES);
        high = count - 1;
    } else if (setting->slider.high > 0 && setting->low <= 0 && !is_touchy) {
        high = setting->slider.high / (setting->slider.logarithmic ? 10 : 1);
    } else if (value > 0) {
        low = MAX(low, setting->kind == DV_KIND_WHOLE ? floor(value / 4) : value / 4);
        high = MIN(most, 4 * value);
    }
    if (!dv_sweep_axis_span(axis, setting, low, high, count, NULL))
        *axis = (DvSweepAxis){setting, 1, {value}};
    g_autoptr(GArray) choices = setting->choices ? dv_setting_list_choices(setting, suite) : NULL;
    if (choices) {
        axis->count = (int)MIN(choices->len, DV_MAX_SWEEP_VALUES);
        memcpy(axis->values, choices->data, sizeof(double) * axis->count);
    }
}

bool dv_sweep_axis_parse(DvSweepAxis *axis, const char *text, GError **error)
{
    static const DvSetting counter = {.kind = DV_KIND_WHOLE, .low = 2, .high = DV_MAX_SWEEP_VALUES};
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    const DvSetting *setting = sides[0] ? dv_setting_find(sides[0]) : NULL;
    if (!setting || dv_setting_is_for_campaigns(setting) || setting->kind == DV_KIND_TEXT)
        return dv_refuse(
            error, _("“%s” names no setting of the search. “diverge-cli run --help” lists them."), text);
    if (!sides[1] && setting->choices)
        return dv_sweep_axis_span(axis, setting, 0, 0, 0, error);

    g_auto(GStrv) range = g_strsplit(sides[1] ? sides[1] : "", ":", -1);
    if (g_strv_length(range) == 3 && !setting->choices) {
        double values[3];
        for (int i = 0; i < 3; i++)
            if (!dv_setting_parse(i < 2 ? setting : &counter, i < 2 ? setting->name : "COUNT", range[i],
                                  &values[i], error))
                return false;
        return dv_sweep_axis_span(axis, setting, values[0], values[1], (int)values[2], error);
    }
    if (g_strv_length(range) != 1)
        return dv_refuse(error, _("Give the values of “%s” as %s=A,B,C or as %s=LOW:HIGH:COUNT."),
                         setting->name, setting->name, setting->name);

    g_auto(GStrv) list = g_strsplit(range[0], ",", -1);
    *axis = (DvSweepAxis){.setting = setting};
    for (int i = 0; list[i]; i++)
        if (!add_text(axis, list[i], error))
            return false;
    return true;
}
