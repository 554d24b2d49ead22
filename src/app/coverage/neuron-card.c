#include "app/coverage/neuron-card.h"

#include <math.h>

#include "coverage/profile.h"
#include "draw/improve-plots.h"
#include "draw/narration.h"

enum {
    COLUMNS = 4,
    GAP = 5,
    CAPTION = 16,
};

struct _DvNeuronCard {
    GtkBox parent;
    GtkLabel *title, *status, *range;
    GtkWidget *exciters;
    const DvSurvey *survey;
};

static DvBox get_tile(DvNeuronCard *self, int place)
{
    const DvBox box = dv_widget_get_box(self->exciters);
    const double side = floor(MIN((box.width + GAP) / COLUMNS - GAP, box.height / 2 - CAPTION));
    const div_t cell = div(place, COLUMNS);
    return (DvBox){cell.rem * floor((box.width + GAP) / COLUMNS), cell.quot * (side + CAPTION), side, side};
}

/* NULL where there is none. */
static const DvExciter *get_exciter(DvNeuronCard *self, int place)
{
    const DvSetup *setup = self->survey->setup;
    const DvNeuronId id = self->survey->details.neuron;
    const DvExciter *exciter =
        id.model < 0
            ? NULL
            : &self->survey->census->exciters[setup->suite->models[id.model].first_neuron + id.neuron][place];
    return exciter && exciter->input >= 0 ? exciter : NULL;
}

static void draw(DvNeuronCard *self, const DvCanvas *canvas, DvBox box)
{
    for (int i = 0; i < DV_N_EXCITERS && get_exciter(self, i); i++) {
        const DvBox tile = get_tile(self, i);
        g_autofree char *value = g_strdup_printf("%.3g", get_exciter(self, i)->value);
        dv_thumbnail_draw(canvas, tile, self->survey->details.exciters[i], get_exciter(self, i)->input);
        dv_canvas_text(canvas, tile.x + tile.width / 2, tile.y + tile.height + CAPTION / 2.0,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .size = 0.92}, value);
    }
}

static void on_released(DvNeuronCard *self, int presses, double x, double y)
{
    for (int i = 0; i < DV_N_EXCITERS && get_exciter(self, i); i++) {
        if (!dv_box_contains(get_tile(self, i), x, y))
            continue;
        gtk_widget_activate_action(GTK_WIDGET(self), "win.seed", "i", get_exciter(self, i)->input);
        gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "explore");
    }
}

static void show_status(DvNeuronCard *self, const DvSetup *setup)
{
    const DvCoverage *coverage = dv_survey_get_coverage(self->survey);
    const DvCoverageRule rule = dv_setup_get_rule(setup);
    const DvModel *model = &setup->suite->models[setup->chosen.model];
    const DvLayer *layer = dv_layers_locate(model->layers, setup->chosen.neuron);
    g_autofree float *shares =
        coverage ? dv_coverage_dup_shares(coverage, rule, setup->chosen.model, layer) : NULL;
    const double share = shares ? shares[setup->chosen.neuron - layer->first_neuron] : 0;
    const double highest = coverage ? dv_neurons_at(setup->suite, coverage->highest,
                                                    rule.scale)[model->first_neuron + setup->chosen.neuron]
                                    : NAN;
    if (dv_rule_is_plain(rule) && isfinite(highest))
        dv_label_print(
            self->status,
            share > 0 ? _("Covered: it has reached %.3f.") : _("Not covered: it has reached %.3f."), highest);
    else
        dv_label_print(self->status,
                       share == 1  ? _("Covered.")
                       : share > 0 ? _("%.3g%% of it is covered.")
                                   : _("Not covered."),
                       100 * share);

    const DvRange *profile = dv_profile_peek(setup->suite, DV_UNIT_CHANNEL);
    const char *lack = self->survey->no_profile;
    if (profile)
        dv_label_print(self->range, _("Raw, in training: %.3g to %.3g."),
                       profile[model->first_neuron + setup->chosen.neuron].low,
                       profile[model->first_neuron + setup->chosen.neuron].high);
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
    gtk_widget_queue_draw(self->exciters);
}

void dv_neuron_card_bind(DvNeuronCard *self, DvSurveyModel *model)
{
    self->survey = dv_survey_model_get(model);
    dv_widget_set_drawing(self->exciters, G_CALLBACK(draw), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_changed), NULL);
}

DV_DEFINE_VIEW(DvNeuronCard, dv_neuron_card, GTK_TYPE_BOX, "neuron-card", NULL,
               (title, status, range, exciters), (on_released), ())
