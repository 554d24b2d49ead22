#include "app/coverage/coverage-page.h"

#include "app/coverage/neuron-card.h"
#include "app/explore/chart-view.h"
#include "app/option-row.h"
#include "app/setting-row.h"
#include "draw/coverage-plots.h"
#include "draw/narration.h"

#define MARGIN 4

struct _DvCoveragePage {
    GtkBox parent;
    GtkBox *rule, *options;
    GtkLabel *headline, *detail, *status, *cells_title;
    GtkWidget *layers, *cells, *legend, *start, *stop, *rows[DV_N_SURVEY_OPTIONS];
    DvChartView *by_threshold, *by_inputs;
    DvNeuronCard *card;
    GtkProgressBar *progress;

    DvViewModel *model;
    DvSetupModel *setup;
    const DvSurvey *survey;
};

static const DvHeatLayout *get_layout(DvCoveragePage *self)
{
    return dv_widget_get_heat_layout(self->cells, self->survey->setup->suite, MARGIN);
}

static void draw_layers(DvCoveragePage *self, const DvCanvas *canvas, DvBox box)
{
    if (dv_survey_get_coverage(self->survey))
        dv_layer_bars_draw(canvas, box, dv_survey_get_coverage(self->survey),
                           dv_setup_get_rule(self->survey->setup));
}

static void draw_legend(DvCoveragePage *self, const DvCanvas *canvas, DvBox box)
{
    DvHeatmap heatmap;
    dv_survey_get_heatmap(self->survey, &heatmap);
    dv_heatmap_draw_legend(&heatmap, canvas, (DvBox){0, 0, box.width - MARGIN, box.height});
}

static void draw_cells(DvCoveragePage *self, const DvCanvas *canvas, DvBox box)
{
    DvHeatmap heatmap;
    const bool has_cells = dv_survey_get_heatmap(self->survey, &heatmap);
    const char *failure = self->survey->details.failure;
    if (has_cells)
        dv_heatmap_draw(&heatmap, get_layout(self), canvas);
    else if (heatmap.coverage &&
             (failure || dv_options_get(self->survey->options, DV_SURVEY_SHOW) == DV_SHOW_CLASSES))
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = box.width},
                       failure ? failure
                       : self->survey->setup->suite->task.tags
                           ? _("These models give tags, so a seed has no one class.")
                           : _("The seeds do not have both of these classes"));
    if (gtk_widget_has_focus(self->cells) && has_cells && heatmap.chosen.model >= 0)
        dv_canvas_summarise(canvas, dv_narrate_neuron(self->survey->setup->suite, heatmap.chosen.model,
                                                      heatmap.chosen.neuron));
}

static DvNeuronId find(DvCoveragePage *self, double x, double y)
{
    DvHeatmap heatmap;
    return dv_survey_get_heatmap(self->survey, &heatmap) ? dv_heatmap_find(&heatmap, get_layout(self), x, y)
                                                         : dv_heat_layout_find(get_layout(self), x, y);
}

static void on_released(DvCoveragePage *self, int presses, double x, double y)
{
    const DvNeuronId id = find(self, x, y);
    if (id.model >= 0)
        dv_setup_model_choose(self->setup, id);
}

static gboolean on_tooltip(DvCoveragePage *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = find(self, x, y);
    g_autofree char *name =
        id.model >= 0 ? dv_narrate_neuron(self->survey->setup->suite, id.model, id.neuron) : NULL;
    gtk_tooltip_set_text(tooltip, name);
    return name != NULL;
}

static gboolean on_key(DvCoveragePage *self, guint key)
{
    return dv_heat_layout_choose_by_key(self->setup, get_layout(self), key);
}

static bool has_idle_maps(const DvCoverage *coverage, DvCoverageRule rule)
{
    bool idle = false;
    for (int k = 0; dv_rule_is_plain(rule) && k < coverage->suite->n_models; k++) {
        const DvLayers *layers = coverage->suite->models[k].layers;
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++)
            idle |= dv_shape_positions(layer->shape) > 1 &&
                    dv_coverage_count_in_layer(coverage, rule, k, layer) == 0;
    }
    return idle;
}

static void show_words(DvCoveragePage *self)
{
    const DvSurvey *survey = self->survey;
    const DvCoverage *coverage = dv_survey_get_coverage(survey);
    const DvCoverageRule rule = dv_setup_get_rule(survey->setup);
    const int set = dv_options_get(survey->options, DV_SURVEY_SET);
    g_autofree char *sentence = dv_rule_describe(rule);
    g_autofree char *name = dv_setting_describe(&survey->options->table[DV_SURVEY_SET], set);
    if (coverage) {
        const int count = set == DV_SET_SEEDS      ? survey->census->count
                          : set == DV_SET_EXPLORED ? survey->explored->outcomes->found
                                                   : (int)survey->rivals->samples[set - 1].neurons->len;
        dv_label_print(self->headline,
                       ngettext("%s: %d input covers %.3g%%", "%s: %d inputs cover %.3g%%", count), name,
                       count, 100 * dv_coverage_get_share(coverage, rule, DV_ALL_MODELS));
    } else {
        dv_label_print(self->headline, "%s",
                       dv_view_model_is_busy(self->model) ? _("Measuring…") : _("Nothing has been measured"));
    }
    const char *failure = dv_view_model_get_failure(self->model);
    g_autofree char *detail = g_strjoin(" ", sentence,
                                        coverage && has_idle_maps(coverage, rule)
                                            ? _("A feature map is mostly low, so its mean seldom reaches t. "
                                                "That is why convolutions can read 0%.")
                                            : NULL,
                                        NULL);
    dv_label_print(self->detail, "%s", failure ? failure : detail);
}

static void on_changed(DvCoveragePage *self)
{
    const DvShow show = dv_options_get(self->survey->options, DV_SURVEY_SHOW);
    for (int i = DV_SURVEY_FIRST_INPUT; i < DV_N_SURVEY_OPTIONS; i++)
        gtk_widget_set_visible(self->rows[i],
                               show == (i < DV_SURVEY_FIRST_CLASS ? DV_SHOW_INPUTS : DV_SHOW_CLASSES));
    dv_label_print(self->cells_title,
                   show == DV_SHOW_UNCOVERED ? _("What nothing has covered")
                   : show == DV_SHOW_INPUTS  ? _("Above t = %g in two inputs")
                                             : _("Above t = %g in the means of two classes"),
                   self->survey->setup->params.settings.threshold);
    show_words(self);
}

GtkWidget *dv_coverage_page_new(DvSurveyModel *model, DvSetupModel *setup)
{
    static const char *const settings[] = {"criterion", "unit", "k", "threshold", "scale"};
    DvCoveragePage *self = g_object_new(dv_coverage_page_get_type(), NULL);
    self->model = DV_VIEW_MODEL(model);
    self->setup = setup;
    self->survey = dv_survey_model_get(model);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        gtk_box_append(self->rule, dv_setting_row_new(setup, NULL, dv_setting_find(settings[i])));
    for (int i = 0; i < DV_N_SURVEY_OPTIONS; i++) {
        self->rows[i] = dv_option_row_new(dv_survey_model_get_options(model), i, self->survey->setup->suite);
        gtk_box_append(self->options, self->rows[i]);
    }
    dv_widget_draw_model(self->layers, G_CALLBACK(draw_layers), self, self->model);
    dv_widget_draw_model(self->cells, G_CALLBACK(draw_cells), self, self->model);
    dv_widget_draw_model(self->legend, G_CALLBACK(draw_legend), self, self->model);
    dv_chart_view_bind(self->by_threshold, self->model, dv_chart_by_threshold, NULL);
    dv_chart_view_bind(self->by_inputs, self->model, dv_chart_by_inputs, NULL);
    dv_neuron_card_bind(self->card, model);
    dv_widgets_bind_job(self->model, self->progress, self->stop, self->start);
    g_object_bind_property(model, "stage", self->status, "label", G_BINDING_SYNC_CREATE);
    dv_widget_activate_model(GTK_WIDGET(self), self->model);
    dv_view_model_watch(self->model, G_CALLBACK(on_changed), self);
    return GTK_WIDGET(self);
}

DV_DEFINE_VIEW(DvCoveragePage, dv_coverage_page, GTK_TYPE_BOX, "coverage-page", NULL,
               (rule, options, headline, detail, status, cells_title, layers, cells, legend, start, stop,
                by_threshold, by_inputs, card, progress),
               (on_key, on_released, on_tooltip), (dv_chart_view, dv_neuron_card))
