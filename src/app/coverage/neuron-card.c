#include "app/coverage/neuron-card.h"

#include <math.h>

#include "app/best-seeds-view.h"
#include "coverage/profile.h"
#include "draw/narration.h"

struct _DvNeuronCard {
    GtkBox parent;
    GtkLabel *title, *status, *range;
    DvBestSeedsView *exciters;
    GtkActionable *inspect;
    const DvSurvey *survey;
};

static void show_status(DvNeuronCard *self, const DvSetup *setup)
{
    const DvCoverage *coverage = dv_survey_get_coverage(self->survey);
    const DvCoverageRule rule = dv_setup_get_rule(setup);
    const DvModel *model = &setup->suite->models[setup->chosen.model];
    const DvLayer *layer = dv_layers_locate(model->layers, setup->chosen.neuron);
    g_autofree float *shares =
        coverage ? dv_coverage_dup_shares(coverage, rule, setup->chosen.model, layer) : NULL;
    const double share = shares ? shares[setup->chosen.neuron - layer->first_neuron] : 0;
    const int neuron = model->first_neuron + setup->chosen.neuron;
    const double raw = coverage ? dv_neurons_at(setup->suite, coverage->highest, DV_SCALE_NONE)[neuron] : NAN;
    if (coverage && dv_rule_is_plain(rule) && isfinite(raw))
        dv_label_print(self->status,
                       share > 0 ? _("Covered. Highest: raw %.3g, scaled %.3f.")
                                 : _("Not covered. Highest: raw %.3g, scaled %.3f."),
                       raw, dv_neurons_at(setup->suite, coverage->highest, DV_SCALE_LAYER)[neuron]);
    else
        dv_label_print(self->status,
                       share == 1  ? _("Covered.")
                       : share > 0 ? _("%.3g%% of it is covered.")
                                   : _("Not covered."),
                       100 * share);

    const DvRange *profile = dv_profile_peek(setup->suite, DV_UNIT_CHANNEL);
    const char *lack = self->survey->no_profile;
    if (profile)
        dv_label_print(self->range, _("Raw, in training: %.3g to %.3g."), profile[neuron].low,
                       profile[neuron].high);
    else
        dv_label_print(self->range, "%s",
                       !lack                         ? _("Its training range is still to come.")
                       : setup->suite->training.path ? _("The training data cannot be read.")
                                                     : _("For its range, add “training” to the suite."));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->range), profile ? NULL : lack);
}

static void on_changed(DvNeuronCard *self)
{
    const DvSetup *setup = self->survey->setup;
    gtk_widget_set_sensitive(GTK_WIDGET(self), setup->chosen.model >= 0);
    if (setup->chosen.model < 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    g_autofree char *name = dv_narrate_neuron(setup->suite, setup->chosen.model, setup->chosen.neuron);
    dv_label_print(self->title, "%s", name);
    show_status(self, setup);
    gtk_actionable_set_action_target(self->inspect, "(ii)", setup->chosen.model, setup->chosen.neuron);
}

void dv_neuron_card_bind(DvNeuronCard *self, DvSurveyModel *model)
{
    self->survey = dv_survey_model_get(model);
    dv_best_seeds_view_bind(self->exciters, DV_VIEW_MODEL(model), &self->survey->details.best);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_changed), NULL);
}

DV_DEFINE_VIEW(DvNeuronCard, dv_neuron_card, GTK_TYPE_BOX, "neuron-card", NULL,
               (title, status, range, exciters, inspect), (), (dv_best_seeds_view))
