#include "app/coverage/coverage-page.h"

#include "app/coverage/neuron-card.h"
#include "app/explore/chart-view.h"
#include "app/model/surveyor.h"
#include "app/option-row.h"
#include "app/setting-row.h"
#include "draw/coverage-plots.h"
#include "draw/narration.h"

#define MARGIN 4
#define REDRAWN_BY (DV_CHANGED_SURVEY | DV_CHANGED_PARAMS | DV_CHANGED_OPTIONS | DV_CHANGED_OUTCOMES)

struct _DvCoveragePage {
    GtkBox parent;
    GtkBox *rule, *options;
    GtkLabel *headline, *detail, *status, *cells_title;
    GtkWidget *layers, *cells, *legend, *start, *stop, *rows[DV_N_SURVEY_OPTIONS];
    DvChartView *by_threshold, *by_inputs;
    DvNeuronCard *card;
    GtkProgressBar *progress;

    DvSession *session;
    DvSurveyor *surveyor;
    DvHeatCache cache;
};

G_DEFINE_FINAL_TYPE(DvCoveragePage, dv_coverage_page, GTK_TYPE_BOX)

DvChart *dv_survey_plot_by_threshold(const DvState *state)
{
    const DvRivals *rivals = dv_surveyor_get_rivals(state->surveyor);
    return rivals ? dv_plot_by_threshold(rivals, dv_settings_get_coverage_rule(&state->params.settings))
                  : NULL;
}

DvChart *dv_survey_plot_by_inputs(const DvState *state)
{
    const DvRivals *rivals = dv_surveyor_get_rivals(state->surveyor);
    return rivals ? dv_plot_by_inputs(rivals, dv_settings_get_coverage_rule(&state->params.settings)) : NULL;
}

static const DvHeatLayout *get_layout(DvCoveragePage *self)
{
    return dv_heat_cache_get(&self->cache, self->session, self->cells, MARGIN);
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvCoveragePage *self = data;
    DvHeatmap heatmap;
    const bool has_cells = dv_surveyor_get_heatmap(self->surveyor, &heatmap);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    const char *failure = self->surveyor->looking.failure;
    if (GTK_WIDGET(area) == self->layers && heatmap.coverage)
        dv_layer_bars_draw(&canvas, (DvBox){0, 0, width, height}, heatmap.coverage, heatmap.rule);
    else if (GTK_WIDGET(area) == self->legend)
        dv_heatmap_draw_legend(&heatmap, &canvas, (DvBox){0, 0, width - MARGIN, height});
    else if (GTK_WIDGET(area) == self->cells && has_cells)
        dv_heatmap_draw(&heatmap, get_layout(self), &canvas);
    else if (heatmap.coverage &&
             (failure || dv_options_get(&self->surveyor->options, DV_SURVEY_SHOW) == DV_SHOW_CLASSES))
        dv_canvas_text(&canvas, width / 2.0, height / 2.0,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = width},
                       failure ? failure : _("The seeds do not have both of these classes"));
    if (gtk_widget_has_focus(GTK_WIDGET(area)) && has_cells && heatmap.chosen.model >= 0)
        dv_widget_summarise(GTK_WIDGET(area), dv_narrate_neuron(dv_session_get_state(self->session)->suite,
                                                                heatmap.chosen.model, heatmap.chosen.neuron));
    else
        dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static void on_released(DvCoveragePage *self, int presses, double x, double y)
{
    const DvNeuronId id = get_layout(self) ? dv_heat_layout_find(get_layout(self), x, y) : DV_NO_NEURON_ID;
    if (id.model >= 0)
        dv_session_choose(self->session, id);
}

static gboolean on_tooltip(DvCoveragePage *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = get_layout(self) ? dv_heat_layout_find(get_layout(self), x, y) : DV_NO_NEURON_ID;
    g_autofree char *name =
        id.model >= 0 ? dv_narrate_neuron(dv_session_get_state(self->session)->suite, id.model, id.neuron)
                      : NULL;
    gtk_tooltip_set_text(tooltip, name);
    return name != NULL;
}

static gboolean on_key(DvCoveragePage *self, guint key)
{
    return get_layout(self) && dv_session_choose_by_key(self->session, get_layout(self), key);
}

static void show_words(DvCoveragePage *self, const DvState *state)
{
    const DvSurveyor *surveyor = self->surveyor;
    const DvCoverage *coverage = dv_surveyor_get_coverage(surveyor);
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&state->params.settings);
    const int set = dv_options_get(&surveyor->options, DV_SURVEY_SET);
    g_autofree char *sentence = dv_rule_describe(rule);
    g_autofree char *name = dv_setting_describe(&surveyor->options.table[DV_SURVEY_SET], set);
    if (coverage) {
        const int count = set == DV_SET_SEEDS      ? surveyor->census->count
                          : set == DV_SET_EXPLORED ? state->outcomes->found
                                                   : (int)surveyor->rivals->samples[set - 1].neurons->len;
        dv_label_print(self->headline,
                       ngettext("%s: %d input covers %.3g%%", "%s: %d inputs cover %.3g%%", count), name,
                       count, 100 * dv_coverage_get_share(coverage, rule, DV_ALL_MODELS));
    } else {
        dv_label_print(self->headline, "%s",
                       !state->suite                 ? _("Open a suite first.")
                       : surveyor->measuring.running ? _("Measuring…")
                                                     : _("Nothing has been measured"));
    }
    dv_label_print(self->detail, "%s", surveyor->measuring.failure ? surveyor->measuring.failure : sentence);
}

static void on_changed(DvCoveragePage *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvChore *chore = &self->surveyor->measuring;
    if (changes & DV_CHANGED_SUITE)
        dv_heat_cache_clear(&self->cache);
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    if (state->suite && (changes & (REDRAWN_BY | DV_CHANGED_CHOSEN)))
        dv_surveyor_freshen(self->surveyor);
    gtk_widget_set_sensitive(GTK_WIDGET(self), state->suite != NULL);
    gtk_widget_set_visible(self->start, !chore->running);
    gtk_widget_set_visible(self->stop, chore->running != NULL);
    gtk_progress_bar_set_fraction(self->progress, chore->done);
    dv_label_print(self->status, "%s", chore->stage ? chore->stage : "");
    if (!(changes & (REDRAWN_BY | DV_CHANGED_CHOSEN)))
        return;

    const DvShow show = dv_options_get(&self->surveyor->options, DV_SURVEY_SHOW);
    for (int i = DV_SURVEY_FIRST_INPUT; i < DV_N_SURVEY_OPTIONS; i++)
        gtk_widget_set_visible(self->rows[i],
                               show == (i < DV_SURVEY_FIRST_CLASS ? DV_SHOW_INPUTS : DV_SHOW_CLASSES));
    dv_label_print(self->cells_title,
                   show == DV_SHOW_UNCOVERED ? _("What nothing has covered")
                   : show == DV_SHOW_INPUTS  ? _("Above t = %g in two inputs")
                                             : _("Above t = %g in the means of two classes"),
                   state->params.settings.threshold);
    show_words(self, state);
    gtk_widget_queue_draw(self->layers);
    gtk_widget_queue_draw(self->cells);
    gtk_widget_queue_draw(self->legend);
}

static void on_map(DvCoveragePage *self)
{
    on_changed(self, DV_CHANGED_SURVEY);
}

GtkWidget *dv_coverage_page_new(DvSession *session)
{
    static const char *const settings[] = {"criterion", "unit", "k", "threshold", "scale"};
    DvCoveragePage *self = g_object_new(DV_TYPE_COVERAGE_PAGE, NULL);
    self->session = g_object_ref(session);
    self->surveyor = dv_session_get_state(session)->surveyor;
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++)
        gtk_box_append(self->rule, dv_setting_row_new(session, dv_setting_find(settings[i])));
    for (int i = 0; i < DV_N_SURVEY_OPTIONS; i++) {
        self->rows[i] = dv_option_row_new(session, &self->surveyor->options, i);
        gtk_box_append(self->options, self->rows[i]);
    }
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->layers), draw, self, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->cells), draw, self, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->legend), draw, self, NULL);
    dv_chart_view_bind(self->by_threshold, session, dv_survey_plot_by_threshold, REDRAWN_BY, false);
    dv_chart_view_bind(self->by_inputs, session, dv_survey_plot_by_inputs, REDRAWN_BY, false);
    dv_neuron_card_bind(self->card, session);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    return GTK_WIDGET(self);
}

static void dv_coverage_page_finalize(GObject *object)
{
    dv_heat_cache_clear(&DV_COVERAGE_PAGE(object)->cache);
    g_clear_object(&DV_COVERAGE_PAGE(object)->session);
    G_OBJECT_CLASS(dv_coverage_page_parent_class)->finalize(object);
}

static void dv_coverage_page_class_init(DvCoveragePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_coverage_page_finalize;
    g_type_ensure(DV_TYPE_CHART_VIEW);
    g_type_ensure(DV_TYPE_NEURON_CARD);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("coverage-page"));
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, rule);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, options);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, headline);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, detail);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, status);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, cells_title);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, layers);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, cells);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, legend);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, start);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, stop);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, by_threshold);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, by_inputs);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, card);
    gtk_widget_class_bind_template_child(widget_class, DvCoveragePage, progress);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, on_released);
    gtk_widget_class_bind_template_callback(widget_class, on_tooltip);
}

static void dv_coverage_page_init(DvCoveragePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
