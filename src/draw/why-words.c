#include "draw/why-words.h"

#include "settings/settings.h"

static char *format_signed(const char *digits, double value, const char *unit)
{
    return g_strconcat(value < 0 ? "−" : "+", digits, unit, NULL);
}

char *dv_share_format(double share)
{
    g_autofree char *digits = g_strdup_printf("%.*f", fabs(share) < 0.0995, 100 * fabs(share));
    return format_signed(digits, share, "%");
}

static char *format_margin(const DvSuite *suite, double margin)
{
    g_autofree char *digits = g_strdup_printf("%.*f", fabs(margin) < 9.995 ? 2 : 1, fabs(margin));
    return suite->task.regress ? dv_task_format(&suite->task, margin) : format_signed(digits, margin, "");
}

/* ---- The cause ---- */

static const char *name_place(DvRect area, DvShape shape)
{
    static const char *const places[3][3] = {
        {N_("at the upper left"), N_("at the top"), N_("at the upper right")},
        {N_("on the left"), N_("in the middle"), N_("on the right")},
        {N_("at the lower left"), N_("at the bottom"), N_("at the lower right")},
    };
    if (area.width == 0)
        return _("all over the picture");
    /* The middle is narrow, since a subject seldom reaches a picture's edges. */
    const double x = (area.x + area.width / 2.0) / shape.width;
    const double y = (area.y + area.height / 2.0) / shape.height;
    return _(places[(y > 0.4) + (y > 0.6)][(x > 0.4) + (x > 0.6)]);
}

static char *name_cause(const DvSuite *suite, const DvCause *cause)
{
    const DvShape plane = dv_plane_of(suite);
    if (plane.width == 0)
        return g_strdup_printf(_("the change in %s"), suite->features->all[cause->feature].name);
    if (suite->features && cause->area.width == 0)
        return g_strdup(_("changes all along the signal"));
    if (suite->features)
        return g_strdup_printf(_("the change from sample %d to %d"), cause->area.x,
                               cause->area.x + cause->area.width - 1);
    const char *place = name_place(cause->area, plane);
    switch (cause->kind) {
    case DV_CAUSE_LIGHTER:
        return g_strdup_printf(_("lighter pixels %s"), place);
    case DV_CAUSE_DARKER:
        return g_strdup_printf(_("darker pixels %s"), place);
    case DV_CAUSE_RED:
        return g_strdup_printf(_("the red channel %s"), place);
    case DV_CAUSE_GREEN:
        return g_strdup_printf(_("the green channel %s"), place);
    case DV_CAUSE_BLUE:
        return g_strdup_printf(_("the blue channel %s"), place);
    default:
        return g_strdup_printf(_("changes %s"), place);
    }
}

/* ---- The effect ---- */

static char *name_effect(const DvExplanation *explanation)
{
    const DvSuite *suite = explanation->suite;
    const DvReasons *own = &explanation->models[explanation->subject];
    const char *model = suite->models[explanation->subject].name;
    const double change = dv_reasons_get_change(own);
    if (suite->task.regress) {
        g_autofree char *size = dv_task_format(&suite->task, fabs(change));
        return g_strdup_printf(suite->task.steering ? (change > 0 ? _("%s steers %s more to the left")
                                                                  : _("%s steers %s more to the right"))
                               : change > 0         ? _("%s's value has risen by %s")
                                                    : _("%s's value has fallen by %s"),
                               model, size);
    }
    if (own->answers[DV_AT_INPUT] != own->answers[DV_AT_SEED])
        return g_strdup_printf(_("%s now says %s"), model, suite->classes[own->answers[DV_AT_INPUT]]);
    return g_strdup_printf(_("%s leans more toward %s"), model,
                           suite->classes[change < 0 ? explanation->margin.rival : explanation->margin.own]);
}

static char *tell_size(const DvExplanation *explanation, const DvCause *cause)
{
    const DvSuite *suite = explanation->suite;
    const DvReasons *own = &explanation->models[explanation->subject];
    g_autofree char *before = format_margin(suite, own->margins[DV_AT_SEED]);
    g_autofree char *after = format_margin(suite, own->margins[DV_AT_INPUT]);
    GString *text = g_string_new(NULL);
    if (suite->task.regress)
        g_string_printf(text, _("It went from %s to %s."), before, after);
    else
        g_string_printf(text, _("Its margin for %s over %s went from %s to %s."),
                        suite->classes[explanation->margin.own], suite->classes[explanation->margin.rival],
                        before, after);
    g_string_append_c(text, ' ');
    if (explanation->sharpness != DV_EXPLAINED_SHARPLY)
        g_string_append(text, _("The shares are still rough."));
    else if (!dv_reasons_add_up(own))
        g_string_append_printf(text,
                               _("Its gradient explains %.0f%% of that, so the shares are only a guide."),
                               100 * own->attributed / dv_reasons_get_change(own));
    else if (cause->area.width > 0 || cause->kind != DV_CAUSE_ANY_CHANGE || dv_plane_of(suite).width == 0)
        g_string_append_printf(text, _("This cause makes up %.0f%% of that."), 100 * cause->share);
    else
        g_string_append(text, _("No small part makes up most of that."));
    return g_string_free(text, FALSE);
}

DvNarration dv_why_narrate(const DvWhy *why)
{
    const DvExplanation *explanation = why->explanation;
    const DvReasons *own = &explanation->models[explanation->subject];
    const char *model = explanation->suite->models[explanation->subject].name;
    const DvCause *cause = &why->rows[explanation->subject].cause;
    if (explanation->input_change == 0)
        return (DvNarration){
            g_strdup(_("Nothing has changed yet")),
            g_strdup(_("Once the input differs from its seed, this shows what moves each model."))};
    if (explanation->sharpness == DV_EXPLAINED_AT_A_GLANCE)
        return (DvNarration){g_strdup_printf(_("Working out what has moved %s…"), model), g_strdup("")};
    if (!own->attribution)
        return (DvNarration){g_strdup_printf(_("%s cannot be explained here"), model),
                             g_strdup(_("Its answer or its gradient is not a finite number somewhere between "
                                        "the seed and this input."))};
    if (dv_reasons_get_change(own) == 0)
        return (DvNarration){g_strdup_printf(_("The change has not moved %s at all"), model), g_strdup("")};

    g_autofree char *effect = name_effect(explanation);
    g_autofree char *source = cause->exists ? name_cause(explanation->suite, cause) : NULL;
    return (DvNarration){!source ? g_steal_pointer(&effect)
                         : cause->share > 0.5
                             ? g_strdup_printf(_("%s, mostly because of %s"), effect, source)
                             : g_strdup_printf(_("%s, above all because of %s"), effect, source),
                         tell_size(explanation, cause)};
}

/* ---- Each model ---- */

char *dv_why_describe_answers(const DvWhy *why, int model)
{
    const DvSuite *suite = why->explanation->suite;
    const DvReasons *own = &why->explanation->models[model];
    const bool has_seed =
        why->explanation->sharpness != DV_EXPLAINED_AT_A_GLANCE && why->explanation->input_change != 0;
    if (!isfinite(own->margins[DV_AT_INPUT]))
        return g_strdup(_("no finite answer"));
    if (!suite->task.regress)
        return has_seed && own->answers[DV_AT_SEED] != own->answers[DV_AT_INPUT]
                   ? g_strdup_printf("%s → %s", suite->classes[own->answers[DV_AT_SEED]],
                                     suite->classes[own->answers[DV_AT_INPUT]])
                   : g_strdup_printf(has_seed ? _("still says %s") : _("says %s"),
                                     suite->classes[own->answers[DV_AT_INPUT]]);
    g_autofree char *before = dv_task_format_bare(&suite->task, own->margins[DV_AT_SEED]);
    g_autofree char *after = dv_task_format(&suite->task, own->margins[DV_AT_INPUT]);
    return has_seed ? g_strdup_printf("%s → %s", before, after) : g_steal_pointer(&after);
}

char *dv_why_describe_margin(const DvWhy *why, int model)
{
    const DvExplanation *explanation = why->explanation;
    const DvReasons *own = &explanation->models[model];
    GString *text = g_string_new(NULL);
    if (!own->attribution || explanation->input_change == 0)
        return g_string_free(text, FALSE);
    g_autofree char *before = format_margin(explanation->suite, own->margins[DV_AT_SEED]);
    g_autofree char *after = format_margin(explanation->suite, own->margins[DV_AT_INPUT]);
    if (!explanation->suite->task.regress)
        g_string_printf(text, _("margin %s → %s"), before, after);
    if (explanation->sharpness == DV_EXPLAINED_SHARPLY && !dv_reasons_add_up(own) &&
        dv_reasons_get_change(own) != 0) {
        g_string_append(text, text->len > 0 ? " · " : "");
        g_string_append_printf(text, _("%.0f%% explained"),
                               100 * own->attributed / dv_reasons_get_change(own));
    }
    return g_string_free(text, FALSE);
}

static void describe_model(const DvWhy *why, int k, GString *text)
{
    const DvSuite *suite = why->explanation->suite;
    const DvReasons *own = &why->explanation->models[k];
    const DvCause *cause = &why->rows[k].cause;
    g_autofree char *answers = dv_why_describe_answers(why, k);
    g_autofree char *margin = dv_why_describe_margin(why, k);
    g_string_append_printf(text, "%s: %s%s%s\n", suite->models[k].name, answers, *margin ? ", " : "", margin);
    if (own->sites.looking == 0)
        g_string_append_printf(text, "  %s\n",
                               _("It has no layer with positions, so there is no map of where it looks."));
    if (cause->exists && dv_plane_of(suite).width > 0) {
        g_autofree char *name = name_cause(suite, cause);
        g_autofree char *share = dv_share_format(cause->share);
        g_string_append_printf(text, "  %s: %s\n", name, share);
    }
    for (int i = 0; dv_plane_of(suite).width == 0 && i < cause->n_features; i++) {
        g_autofree char *share = dv_share_format(cause->features[i].share);
        g_string_append_printf(text, "  %s: %s\n", suite->features->all[cause->features[i].index].name,
                               share);
    }
    for (int i = 0; i < own->n_carriers; i++) {
        g_autofree char *share = dv_share_format(own->carriers[i].share);
        g_autofree char *name =
            dv_narrate_neuron(suite, k, own->sites.carrier->first_neuron + own->carriers[i].channel);
        g_string_append_printf(text, "  %s: %s\n", name, share);
    }
}

char *dv_why_describe(const DvWhy *why)
{
    GString *text = g_string_new(NULL);
    for (int k = 0; k < why->explanation->suite->n_models; k++)
        describe_model(why, k, text);
    return g_string_free(text, FALSE);
}
