/* Every drawing in the window as a figure, to save or to copy: by actions, from a menu, and by a right click
 * on a widget whose name is "figure-" and the figure's. */
#include "app/actions.h"
#include "app/charts.h"
#include "app/chooser.h"
#include "app/model/lenses/network-lens.h"
#include "app/model/lenses/why-lens.h"
#include "app/widgets.h"
#include "draw/coverage-plots.h"
#include "export/explanation.h"

#define PREFIX "figure-"

static DvFigure *record_step(const DvWorkspaceParts *parts)
{
    const DvTimeline *timeline = dv_timeline_model_get(parts->timeline);
    return dv_figure_of_step(timeline->frames, timeline->position);
}

static DvFigure *record_neurons(const DvWorkspaceParts *parts)
{
    const DvTimeline *timeline = dv_timeline_model_get(parts->timeline);
    return dv_figure_of_neurons(timeline->frames, timeline->position,
                                (DvHeatmap){.rule = dv_setup_get_rule(dv_setup_model_get(parts->setup)),
                                            .mode = dv_explore_model_get(parts->explore)->heat_mode});
}

static DvFigure *record_why(const DvWorkspaceParts *parts)
{
    const DvWhy *why =
        dv_why_model_get(dv_why_lens_get_model(dv_explore_model_get_lens(parts->explore, &dv_why_lens_kind)))
            ->why;
    return why ? dv_figure_of_why(why) : NULL;
}

/* As it is folded, whether or not it has been on screen. */
static DvFigure *record_network(const DvWorkspaceParts *parts)
{
    const DvNetworkState *state =
        dv_network_lens_get(dv_explore_model_get_lens(parts->explore, &dv_network_lens_kind));
    g_autoptr(DvFolds) own = state->folds ? NULL : dv_folds_new(state->timeline->setup->suite);
    const DvHeatmap heatmap = dv_explore_model_get_heatmap(parts->explore);
    return dv_figure_of_network(own ? own : state->folds, dv_explore_model_get_watched(parts->explore),
                                &heatmap);
}

static DvFigure *record_tuning(const DvWorkspaceParts *parts, bool trade_off)
{
    DvSweepPlot plot = dv_sweep_model_get(parts->sweep)->plot;
    if (!plot.result)
        return NULL;
    plot.chosen = plot.hovered = -1;
    DvBox box;
    DvCanvas canvas = dv_figure_begin(720, 460, &box);
    (trade_off ? dv_sweep_plot_draw_trade_off : dv_sweep_plot_draw)(&plot, &canvas, box);
    return dv_figure_end(&canvas);
}

static DvFigure *record_sweep(const DvWorkspaceParts *parts)
{
    return record_tuning(parts, false);
}

static DvFigure *record_trade_off(const DvWorkspaceParts *parts)
{
    return record_tuning(parts, true);
}

static DvFigure *record_layers(const DvWorkspaceParts *parts)
{
    const DvCoverage *coverage = dv_survey_get_coverage(dv_survey_model_get(parts->survey));
    if (!coverage)
        return NULL;
    DvBox box;
    DvCanvas canvas = dv_figure_begin(900, 360, &box);
    dv_layer_bars_draw(&canvas, box, coverage, dv_setup_get_rule(dv_setup_model_get(parts->setup)));
    return dv_figure_end(&canvas);
}

static DvFigure *record_survey(const DvWorkspaceParts *parts)
{
    DvHeatmap heatmap;
    if (!dv_survey_get_heatmap(dv_survey_model_get(parts->survey), &heatmap))
        return NULL;
    heatmap.chosen = DV_NO_NEURON_ID;
    g_autofree char *title = dv_rule_name(
        heatmap.mode == DV_HEAT_SHARED ? (DvCoverageRule){heatmap.rule.threshold, .scale = heatmap.rule.scale}
                                       : heatmap.rule);
    return dv_figure_of_heatmap(&heatmap, title);
}

/* A figure is recorded, or is the chart of a part, or else is drawn from the review's run as a subject. */
typedef struct {
    const char *name, *page, *label;
    DvFigure *(*record)(const DvWorkspaceParts *parts);
    DvChartFunc chart;
    glong part;
    DvSubject subject;
    bool moves; /* It can be a GIF too */
} Figure;

static const Figure figures[] = {
    {"step", "explore", N_("Seed, Input and Verdicts"), record_step, .moves = true},
    {"heatmap", "explore", N_("Heatmap"), .record = record_neurons},
    {"network", "explore", N_("The Models’ Graphs"), .record = record_network},
    {"confidence", "explore", N_("Confidence Graph"), .chart = dv_chart_of_confidence, DV_PART(timeline)},
    {"gains", "explore", N_("Graph of Neurons Gained"), .chart = dv_chart_of_gains, DV_PART(timeline)},
    {"coverage", "explore", N_("Coverage Graph"), .chart = dv_chart_of_coverage, DV_PART(timeline)},
    {"neuron", "explore", N_("The Chosen Neuron's Graph"), .chart = dv_chart_of_neuron, DV_PART(timeline)},
    {"why", "explore", N_("Why"), .record = record_why},
    {"sweep", "tune", N_("Sweep"), .record = record_sweep},
    {"trade-off", "tune", N_("Seeds Found Against Distance"), .record = record_trade_off},
    {"finding", "findings", N_("This Finding"), .subject = DV_SUBJECT_FINDING, .moves = true},
    {"finding-why", "findings", N_("Why, for This Finding"), .subject = DV_SUBJECT_WHY},
    {"finding-strip", "findings", N_("Film Strip of This Finding"), .subject = DV_SUBJECT_STRIP},
    {"grid", "findings", N_("Grid of Those Shown"), .subject = DV_SUBJECT_GRID},
    {"matrix", "findings", N_("Matrix"), .subject = DV_SUBJECT_MATRIX},
    {"by-model", "findings", N_("Seeds Broken, by Model"), .subject = DV_SUBJECT_BY_MODEL},
    {"by-class", "findings", N_("Seeds Broken, by Class"), .subject = DV_SUBJECT_BY_CLASS},
    {"layers", "coverage", N_("By Layer"), .record = record_layers},
    {"by-threshold", "coverage", N_("By Threshold"), .chart = dv_chart_by_threshold, DV_PART(survey)},
    {"by-inputs", "coverage", N_("By Number of Inputs"), .chart = dv_chart_by_inputs, DV_PART(survey)},
    {"survey", "coverage", N_("Neurons"), .record = record_survey},
    {"test", "improve", N_("The Test Set"), .chart = dv_chart_of_test, DV_PART(improve)},
    {"held-out", "improve", N_("The Held-Out Findings"), .chart = dv_chart_of_held_out, DV_PART(improve)},
};

static const Figure *find(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        if (g_str_equal(figures[i].name, name))
            return &figures[i];
    return NULL;
}

static DvFigure *record(const Figure *figure, const DvWorkspaceParts *parts)
{
    if (figure->record)
        return figure->record(parts);
    if (figure->part == DV_PART(improve) && !dv_improve_model_get(parts->improve)->standings)
        return NULL;
    g_autoptr(DvChart) chart = figure->chart(G_STRUCT_MEMBER(DvViewModel *const, parts, figure->part));
    return chart ? dv_figure_of_chart(chart) : NULL;
}

/* With no path it goes to the clipboard. */
static void put(GtkWindow *window, const char *path, const char *name)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const Figure *figure = find(name);
    const int format = path ? dv_export_guess_format(path) : DV_EXPORT_PNG;
    if (!figure) {
        dv_shell_notify(window, _("There is no figure “%s”."), name);
    } else if (format < DV_EXPORT_PNG || (format == DV_EXPORT_GIF && !figure->moves)) {
        dv_shell_notify(window, _("%s: End the name with .png, .svg or .pdf."), path);
    } else if (!figure->record && !figure->chart) {
        dv_export_model_write(
            parts->exports, figure->subject < DV_SUBJECT_GRID ? DV_SCOPE_CURRENT : DV_SCOPE_SHOWN,
            (DvExport){.format = (DvExportFormat)format, .path = path, .subject = figure->subject}, NULL);
    } else if (format == DV_EXPORT_GIF && dv_shell_get_setup(window)->suite) {
        dv_export_model_write_animation(parts->exports,
                                        dv_timeline_dup_frames(dv_timeline_model_get(parts->timeline)), path);
    } else {
        DvFigure *recording = dv_shell_get_setup(window)->suite ? record(figure, parts) : NULL;
        if (recording)
            dv_export_model_write_figure(parts->exports, recording, path);
        else
            dv_shell_notify(window, _("That figure has nothing to show yet."));
    }
}

static void on_copy(GSimpleAction *action, GVariant *name, gpointer window)
{
    put(window, NULL, g_variant_get_string(name, NULL));
}

static void on_write(GSimpleAction *action, GVariant *pair, gpointer window)
{
    const char *name = NULL;
    const char *path = NULL;
    g_variant_get(pair, "(&s&s)", &name, &path);
    put(window, path, name);
}

/* The parameter is the name to suggest, such as "heatmap.svg". */
static void on_save(GSimpleAction *action, GVariant *file, gpointer window)
{
    g_auto(GStrv) halves = g_strsplit(g_variant_get_string(file, NULL), ".", 2);
    if (halves[0])
        dv_chooser_show(window,
                        (DvChooser){_("Save the Figure"), _("_Save"), GTK_FILE_CHOOSER_ACTION_SAVE,
                                    g_variant_get_string(file, NULL), .detail = halves[0]},
                        put);
}

static GMenu *make_menu(const Figure *figure)
{
    static const char *const labels[] = {N_("Save as PNG…"), N_("Save as SVG…"), N_("Save as PDF…"),
                                         N_("Save the Ascent as GIF…")};
    GMenu *menu = g_menu_new();
    dv_menu_append(menu, _("Copy"), "win.copy-figure", figure->name);
    for (DvExportFormat format = DV_EXPORT_PNG; format <= (figure->moves ? DV_EXPORT_GIF : DV_EXPORT_PDF);
         format++) {
        g_autofree char *file = g_strconcat(figure->name, ".", dv_export_format_names[format], NULL);
        dv_menu_append(menu, _(labels[format - DV_EXPORT_PNG]), "win.save-figure", file);
    }
    return menu;
}

void dv_figures_list(GMenu *menu, const char *page)
{
    g_menu_remove_all(menu);
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++) {
        g_autoptr(GMenu) ways = g_str_equal(figures[i].page, page) ? make_menu(&figures[i]) : NULL;
        if (ways)
            g_menu_append_submenu(menu, _(figures[i].label), G_MENU_MODEL(ways));
    }
}

static void on_right_click(GtkPopover *popover, int presses, double x, double y)
{
    GtkWidget *widget = gtk_widget_pick(gtk_widget_get_parent(GTK_WIDGET(popover)), x, y, GTK_PICK_DEFAULT);
    while (widget && !g_str_has_prefix(gtk_widget_get_name(widget), PREFIX))
        widget = gtk_widget_get_parent(widget);
    if (!widget)
        return;
    g_autoptr(GMenu) menu = make_menu(find(gtk_widget_get_name(widget) + strlen(PREFIX)));
    gtk_popover_menu_set_menu_model(GTK_POPOVER_MENU(popover), G_MENU_MODEL(menu));
    gtk_popover_set_pointing_to(popover, &(GdkRectangle){(int)x, (int)y, 1, 1});
    gtk_popover_popup(popover);
}

void dv_figures_add(GtkWindow *window, GtkWidget *content)
{
    static const GActionEntry entries[] = {
        {.name = "copy-figure", .activate = on_copy, .parameter_type = "s"},
        {.name = "save-figure", .activate = on_save, .parameter_type = "s"},
        {.name = "save-figure-to", .activate = on_write, .parameter_type = "(ss)"},
    };
    dv_shell_add_actions(window, entries);

    GtkWidget *popover =
        g_object_new(GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
    GtkEventController *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);
    gtk_widget_set_parent(popover, content);
    g_signal_connect_object(click, "pressed", G_CALLBACK(on_right_click), popover, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(content, click);
}
