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
    DvHeatCache cache;
};

G_DEFINE_FINAL_TYPE(DvCoveragePage, dv_coverage_page, GTK_TYPE_BOX)

static DvChart *plot_by_threshold(DvViewModel *model)
{
    return dv_survey_plot_by_threshold(dv_survey_model_get(DV_SURVEY_MODEL(model)));
}

static DvChart *plot_by_inputs(DvViewModel *model)
{
    return dv_survey_plot_by_inputs(dv_survey_model_get(DV_SURVEY_MODEL(model)));
}

static const DvHeatLayout *get_layout(DvCoveragePage *self)
{
    return dv_heat_cache_get(&self->cache, self->survey->setup->suite, self->cells, MARGIN);
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvCoveragePage *self = data;
    DvHeatmap heatmap;
    const bool has_cells = dv_survey_get_heatmap(self->survey, &heatmap);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    const char *failure = self->survey->details.failure;
    if (GTK_WIDGET(area) == self->layers && heatmap.coverage)
        dv_layer_bars_draw(&canvas, (DvBox){0, 0, width, height}, heatmap.coverage, heatmap.rule);
    else if (GTK_WIDGET(area) == self->legend)
        dv_heatmap_draw_legend(&heatmap, &canvas, (DvBox){0, 0, width - MARGIN, height});
    else if (GTK_WIDGET(area) == self->cells && has_cells)
        dv_heatmap_draw(&heatmap, get_layout(self), &canvas);
    else if (heatmap.coverage &&
             (failure || dv_options_get(self->survey->options, DV_SURVEY_SHOW) == DV_SHOW_CLASSES))
        dv_canvas_text(&canvas, width / 2.0, height / 2.0,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = width},
                       failure ? failure : _("The seeds do not have both of these classes"));
    if (gtk_widget_has_focus(GTK_WIDGET(area)) && has_cells && heatmap.chosen.model >= 0)
        dv_widget_summarise(GTK_WIDGET(area), dv_narrate_neuron(self->survey->setup->suite,
                                                                heatmap.chosen.model, heatmap.chosen.neuron));
    else
        dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static void on_released(DvCoveragePage *self, int presses, double x, double y)
{
    const DvNeuronId id = dv_heat_layout_find(get_layout(self), x, y);
    if (id.model >= 0)
        dv_setup_model_choose(self->setup, id);
}

static gboolean on_tooltip(DvCoveragePage *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = dv_heat_layout_find(get_layout(self), x, y);
    g_autofree char *name =
        id.model >= 0 ? dv_narrate_neuron(self->survey->setup->suite, id.model, id.neuron) : NULL;
    gtk_tooltip_set_text(tooltip, name);
    return name != NULL;
}

static gboolean on_key(DvCoveragePage *self, guint key)
{
    return dv_heat_layout_choose_by_key(self->setup, get_layout(self), key);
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
    dv_label_print(self->detail, "%s", failure ? failure : sentence);
}

static void on_changed(DvCoveragePage *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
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
    gtk_widget_queue_draw(self->layers);
    gtk_widget_queue_draw(self->cells);
    gtk_widget_queue_draw(self->legend);
}

GtkWidget *dv_coverage_page_new(DvSurveyModel *model, DvSetupModel *setup)
{
    static const char *const settings[] = {"criterion", "unit", "k", "threshold", "scale"};
    DvCoveragePage *self = g_object_new(DV_TYPE_COVERAGE_PAGE, NULL);
    self->model = DV_VIEW_MODEL(model);
    self->setup = setup;
    self->survey = dv_survey_model_get(model);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        gtk_box_append(self->rule, dv_setting_row_new(setup, NULL, dv_setting_find(settings[i])));
    for (int i = 0; i < DV_N_SURVEY_OPTIONS; i++) {
        self->rows[i] = dv_option_row_new(dv_survey_model_get_options(model), i, self->survey->setup->suite);
        gtk_box_append(self->options, self->rows[i]);
    }
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->layers), draw, self, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->cells), draw, self, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->legend), draw, self, NULL);
    dv_chart_view_bind(self->by_threshold, self->model, plot_by_threshold, NULL);
    dv_chart_view_bind(self->by_inputs, self->model, plot_by_inputs, NULL);
    dv_neuron_card_bind(self->card, model);
    dv_widgets_bind_job(self->model, self->progress, self->stop, self->start);
    g_object_bind_property(model, "stage", self->status, "label", G_BINDING_SYNC_CREATE);
    dv_widget_activate_model(GTK_WIDGET(self), self->model);
    dv_view_model_watch(self->model, G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_changed), NULL);
    return GTK_WIDGET(self);
}

static void dv_coverage_page_finalize(GObject *object)
{
    dv_heat_cache_clear(&DV_COVERAGE_PAGE(object)->cache);
    G_OBJECT_CLASS(dv_coverage_page_parent_class)->finalize(object);
}

static void dv_coverage_page_class_init(DvCoveragePageClass *class)
{
    G_OBJECT_CLASS(class)->finalize = dv_coverage_page_finalize;
    g_type_ensure(DV_TYPE_CHART_VIEW);
    g_type_ensure(DV_TYPE_NEURON_CARD);
    DV_BIND_TEMPLATE(class, "coverage-page", DvCoveragePage, rule, options, headline, detail, status,
                     cells_title, layers, cells, legend, start, stop, by_threshold, by_inputs, card,
                     progress);
    DV_BIND_CALLBACKS(class, on_key, on_released, on_tooltip);
}

static void dv_coverage_page_init(DvCoveragePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
