#include "draw/comparison.h"

#include "draw/narration.h"
#include "draw/search-plots.h"
#include "search/task/answers.h"
#include "settings/relevance.h"

static void contrast_clear(gpointer data)
{
    DvContrast *contrast = data;
    g_free(contrast->label);
    g_free(contrast->then);
    g_free(contrast->now);
}

static GArray *contrasts_new(void)
{
    GArray *rows = g_array_new(false, false, sizeof(DvContrast));
    g_array_set_clear_func(rows, contrast_clear);
    return rows;
}

/* Takes both values. */
static void add(GArray *rows, const char *label, char *then, char *now)
{
    g_array_append_vals(rows, &(DvContrast){g_strdup(label), then, now}, 1);
}

/* ---- Settings ---- */

static char *name_value(const DvSuite *suite, const DvSetting *setting, double value)
{
    if (setting->unset && value == DV_UNSET)
        return g_strdup(_(setting->unset_label));
    if (setting->counts == DV_COUNTS_MODELS)
        return g_strdup(suite->models[(int)value].name);
    if (setting->counts == DV_COUNTS_CLASSES && value < suite->n_classes)
        return g_strdup(suite->classes[(int)value]);
    if (setting->kind == DV_KIND_SWITCH)
        return g_strdup(value != 0 ? _("on") : _("off"));
    return dv_setting_describe(setting, value);
}

static void add_settings(GArray *rows, const DvSuite *suite, const DvSettings *then, const DvSettings *now,
                         DvSettingPlace place)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        const double before = dv_setting_get(setting, then);
        const double after = dv_setting_get(setting, now);
        if (setting->place == place && before != after && dv_setting_matters(setting, then) &&
            dv_setting_matters(setting, now) &&
            dv_setting_is_in_scope(setting, &suite->task, suite->features))
            add(rows, _(setting->label), name_value(suite, setting, before),
                name_value(suite, setting, after));
    }
}

static char *name_target(const DvSuite *suite, int model, int neuron)
{
    return neuron == DV_NO_NEURON ? g_strdup("–") : dv_narrate_neuron(suite, model, neuron);
}

/* The last step before the settings became what they are at this frame, or 0 if they always were. */
static int find_last_change(const DvFrame *frame)
{
    const GArray *log = frame->ascent->settings_log;
    return log->len > 1 ? g_array_index(log, DvSettingsEntry, log->len - 1).step - 1 : 0;
}

static char *name_change(const DvFrame *frame)
{
    return find_last_change(frame) > 0 ? g_strdup_printf(_("step %d"), find_last_change(frame))
                                       : g_strdup("–");
}

GArray *dv_contrast_settings(const DvFrame *then, const DvFrame *now, const DvStepParams *params)
{
    const DvSuite *suite = now->suite;
    GArray *rows = contrasts_new();
    if (then->ascent->seed_index != now->ascent->seed_index)
        add(rows, _("Seed"), g_strdup_printf("%d", then->ascent->seed_index),
            g_strdup_printf("%d", now->ascent->seed_index));
    add_settings(rows, suite, &then->params.settings, &params->settings, DV_SHOWN_FIRST);
    add_settings(rows, suite, &then->params.settings, &params->settings, DV_SHOWN_BY_VERDICTS);
    add_settings(rows, suite, &then->params.settings, &params->settings, DV_SHOWN_ADVANCED);
    for (int k = 0; k < suite->n_models; k++)
        if (then->params.pins[k] != params->pins[k])
            add(rows, _("Targeted neuron"), name_target(suite, k, then->params.pins[k]),
                name_target(suite, k, params->pins[k]));
    if (find_last_change(then) > 0 || find_last_change(now) > 0)
        add(rows, _("Other settings up to"), name_change(then), name_change(now));
    return rows;
}

/* ---- Results ---- */

const char *dv_frame_name_outcome(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    return ascent->state == DV_ASCENT_FOUND || ascent->is_kept ? _("Finding")
           : dv_ascent_has_ended(ascent)                       ? _("No finding")
                                                               : _("Under way");
}

static char *name_dissenter(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    return g_strdup(ascent->is_finding ? frame->suite->models[ascent->dissenter].name : "–");
}

static char *name_answer(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    if (!ascent->is_finding)
        return g_strdup("–");
    const DvAnswer answer = ascent->answers[ascent->dissenter];
    return frame->suite->task.regress
               ? dv_task_format(&frame->suite->task, answer.value)
               : g_strdup_printf("%s (%.0f%%)", dv_answer_get_name(answer, frame->suite),
                                 floorf(100 * answer.confidence));
}

GArray *dv_contrast_results(const GPtrArray *then, const GPtrArray *now, int position,
                            const DvSettings *settings)
{
    const int last = (int)then->len - 1;
    const DvFrame *a = then->pdata[last];
    const DvFrame *b = now->pdata[position];
    GArray *rows = contrasts_new();
    add(rows, _("Step"), g_strdup_printf("%d", last), g_strdup_printf("%d", position));
    add(rows, _("Result"), g_strdup(dv_frame_name_outcome(a)), g_strdup(dv_frame_name_outcome(b)));
    add(rows, _("Dissenter"), name_dissenter(a), name_dissenter(b));
    add(rows, _("It says"), name_answer(a), name_answer(b));
    add(rows, _("L2 distance"), g_strdup_printf("%.2f", a->distances.l2),
        g_strdup_printf("%.2f", b->distances.l2));
    add(rows, _("Values changed"), g_strdup_printf("%d", a->distances.l0),
        g_strdup_printf("%d", b->distances.l0));
    if (dv_rule_is_plain(dv_settings_get_coverage_rule(settings)))
        add(rows, _("Neurons gained"), g_strdup_printf("%d", dv_count_gains(then, last, settings)),
            g_strdup_printf("%d", dv_count_gains(now, position, settings)));
    return rows;
}
