#include "export/caption.h"

#include "draw/tile.h"
#include "export/panels.h"
#include "settings/relevance.h"
#include "suite/words.h"

/* As they were at its last step. */
static char *describe_settings(const DvDescription *run, const DvFinding *finding, GError **error)
{
    DvChoices choices;
    g_autoptr(cJSON) record = dv_finding_load_record(finding, run, error);
    if (!record || !dv_description_get_choices(run, record, G_MAXINT, &choices, error))
        return NULL;
    g_autofree char *constraint =
        dv_setting_describe(dv_setting_find("constraint"), choices.values.constraint);
    g_autofree char *rest = dv_settings_summarise(&choices.values, &run->task, run->features);
    return g_strdup_printf(_("Constraint: %s. Settings: %s."), constraint, rest);
}

static const char *explain_paths(const DvDescription *run)
{
    return run->task.steering && !run->features ? _(" Lines are the models' paths, and the true one is "
                                                    "dashed. Angles to the left are positive.")
                                                : "";
}

/* Findings from Explore may each have other settings. Then each run of like ones is named. */
char *dv_caption_grid(const DvSelection *selection, GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const int count = (int)MIN(selection->hits->len, DV_MOST_IN_GRID);
    g_auto(GStrv) settings = g_new0(char *, count + 1);
    for (int place = 0; place < count; place++) {
        settings[place] = describe_settings(run, dv_selection_get(selection, place), error);
        if (!settings[place])
            return NULL;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    run->features ? _("Findings in the suite “%s”, with the features that changed most, and "
                                      "the answer of the model that differs.")
                                  : _("Seeds (above) and their findings (below) in the suite “%s”, with the "
                                      "answer of the model that differs."),
                    dv_suite_translate(run->suite_name));
    g_string_append(text, explain_paths(run));
    if ((guint)count < selection->hits->len)
        g_string_append_printf(text, _(" These are the first %d of %u."), count, selection->hits->len);
    for (int first = 0, last = 0; first < count; first = ++last) {
        while (g_strcmp0(settings[last + 1], settings[first]) == 0)
            last++;
        g_autofree char *from = dv_panel_name(first);
        g_autofree char *to = dv_panel_name(last);
        if (last - first + 1 < count)
            g_string_append_printf(text, " %s%s%s", from, last > first ? "–" : "", last > first ? to : "");
        g_string_append_printf(text, " %s", settings[first]);
    }
    return g_string_free(text, FALSE);
}

char *dv_caption_strip(const DvDescription *run, const DvFinding *finding, GError **error)
{
    g_autofree char *settings = describe_settings(run, finding, error);
    g_autofree char *result = dv_finding_narrate(run, finding);
    return settings ? g_strdup_printf(_("The search from seed %d of the suite “%s”. At its end, %s, at an L2 "
                                        "distance of %.2f.%s %s"),
                                      finding->seed, dv_suite_translate(run->suite_name), result,
                                      finding->distances.l2, explain_paths(run), settings)
                    : NULL;
}

char *dv_caption_why(const DvDescription *run, const DvFinding *finding, GError **error)
{
    g_autofree char *settings = describe_settings(run, finding, error);
    return settings ? g_strdup_printf(_("Why the models differ on a finding from seed %d of the suite “%s”, "
                                        "by Grad-CAM, integrated gradients and conductance. %s"),
                                      finding->seed, dv_suite_translate(run->suite_name), settings)
                    : NULL;
}
