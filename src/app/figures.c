#include "app/figures.h"

#include "app/chooser.h"
#include "app/coverage/coverage-page.h"
#include "app/improve/improve-page.h"
#include "app/model/exporter.h"
#include "app/model/improver.h"
#include "app/model/surveyor.h"
#include "app/model/tuner.h"
#include "draw/coverage-plots.h"
#include "draw/plots.h"

#define PREFIX "figure-"

static DvFigure *record_chart(DvChart *taken)
{
    g_autoptr(DvChart) chart = taken;
    return chart ? dv_figure_of_chart(chart) : NULL;
}

static DvFigure *record_step(const DvState *state)
{
    return dv_figure_of_step(state->frames, state->position);
}

static DvFigure *record_neurons(const DvState *state)
{
    return dv_figure_of_neurons(state->frames, state->position,
                                (DvHeatmap){.rule = dv_settings_get_coverage_rule(&state->params.settings),
                                            .mode = state->heat_mode});
}

static DvFigure *record_confidence(const DvState *state)
{
    return record_chart(dv_plot_confidence(state->frames, state->position));
}

static DvFigure *record_coverage(const DvState *state)
{
    return record_chart(
        dv_plot_coverage(state->outcomes, dv_state_get_shown(state), &state->params.settings));
}

static DvFigure *record_neuron(const DvState *state)
{
    return record_chart(
        dv_plot_neuron(state->frames, state->position, state->chosen, &state->params.settings));
}

static DvFigure *record_tuning(const DvState *state, bool trade_off)
{
    DvSweepPlot plot = dv_tuner_get_plot(state->tuner);
    if (!plot.result)
        return NULL;
    plot.chosen = plot.hovered = -1;
    DvBox box;
    DvCanvas canvas = dv_figure_begin(720, 460, &box);
    (trade_off ? dv_sweep_plot_draw_trade_off : dv_sweep_plot_draw)(&plot, &canvas, box);
    return dv_figure_end(&canvas);
}

static DvFigure *record_sweep(const DvState *state)
{
    return record_tuning(state, false);
}

static DvFigure *record_trade_off(const DvState *state)
{
    return record_tuning(state, true);
}

static DvFigure *record_layers(const DvState *state)
{
    const DvCoverage *coverage = dv_surveyor_get_coverage(state->surveyor);
    if (!coverage)
        return NULL;
    DvBox box;
    DvCanvas canvas = dv_figure_begin(900, 360, &box);
    dv_layer_bars_draw(&canvas, box, coverage, dv_settings_get_coverage_rule(&state->params.settings));
    return dv_figure_end(&canvas);
}

static DvFigure *record_survey(const DvState *state)
{
    DvHeatmap heatmap;
    if (!dv_surveyor_get_heatmap(state->surveyor, &heatmap))
        return NULL;
    heatmap.chosen = DV_NO_NEURON_ID;
    g_autofree char *title = dv_rule_name(
        heatmap.mode == DV_HEAT_SHARED ? (DvCoverageRule){heatmap.rule.threshold, .scale = heatmap.rule.scale}
                                       : heatmap.rule);
    return dv_figure_of_heatmap(&heatmap, title);
}

static DvFigure *record_by_threshold(const DvState *state)
{
    return record_chart(dv_survey_plot_by_threshold(state));
}

static DvFigure *record_by_inputs(const DvState *state)
{
    return record_chart(dv_survey_plot_by_inputs(state));
}

static DvFigure *record_test(const DvState *state)
{
    return state->improver->standings ? record_chart(dv_improver_plot_test(state)) : NULL;
}

static DvFigure *record_held_out(const DvState *state)
{
    return state->improver->standings ? record_chart(dv_improver_plot_held_out(state)) : NULL;
}

typedef struct {
    const char *name, *page, *label;
    DvFigure *(*record)(const DvState *state); /* NULL if it is drawn from the review's run, as `subject` */
    DvSubject subject;
    bool moves; /* It can be a GIF too */
} Figure;

static const Figure figures[] = {
    {"step", "explore", N_("Seed, Input and Verdicts"), record_step, .moves = true},
    {"heatmap", "explore", N_("Heatmap"), .record = record_neurons},
    {"confidence", "explore", N_("Confidence Graph"), .record = record_confidence},
    {"coverage", "explore", N_("Coverage Graph"), .record = record_coverage},
    {"neuron", "explore", N_("The Chosen Neuron's Graph"), .record = record_neuron},
    {"sweep", "tune", N_("Sweep"), .record = record_sweep},
    {"trade-off", "tune", N_("Seeds Found Against Distance"), .record = record_trade_off},
    {"finding", "findings", N_("This Finding"), .subject = DV_SUBJECT_FINDING, .moves = true},
    {"matrix", "findings", N_("Matrix"), .subject = DV_SUBJECT_MATRIX},
    {"by-model", "findings", N_("Seeds Broken, by Model"), .subject = DV_SUBJECT_BY_MODEL},
    {"by-class", "findings", N_("Seeds Broken, by Class"), .subject = DV_SUBJECT_BY_CLASS},
    {"layers", "coverage", N_("By Layer"), .record = record_layers},
    {"by-threshold", "coverage", N_("By Threshold"), .record = record_by_threshold},
    {"by-inputs", "coverage", N_("By Number of Inputs"), .record = record_by_inputs},
    {"survey", "coverage", N_("Neurons"), .record = record_survey},
    {"test", "improve", N_("The Test Set"), .record = record_test},
    {"held-out", "improve", N_("The Held-Out Findings"), .record = record_held_out},
};

static const Figure *find(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(figures); i++)
        if (g_str_equal(figures[i].name, name))
            return &figures[i];
    return NULL;
}

/* With no path it goes to the clipboard. */
static void put(GtkWindow *window, const char *path, const char *name)
{
    DvSession *session = dv_main_window_get_session(DV_MAIN_WINDOW(window));
    const DvState *state = dv_session_get_state(session);
    const Figure *figure = find(name);
    const int format = path ? dv_export_guess_format(path) : DV_EXPORT_PNG;
    if (!figure) {
        dv_session_notify(session, _("There is no figure “%s”."), name);
    } else if (format < DV_EXPORT_PNG || (format == DV_EXPORT_GIF && !figure->moves)) {
        dv_session_notify(session, _("%s: End the name with .png, .svg or .pdf."), path);
    } else if (!figure->record) {
        dv_exporter_write(
            state->exporter, figure->subject == DV_SUBJECT_FINDING ? DV_SCOPE_CURRENT : DV_SCOPE_SHOWN,
            (DvExport){.format = (DvExportFormat)format, .path = path, .subject = figure->subject}, NULL);
    } else if (format == DV_EXPORT_GIF && state->suite) {
        dv_exporter_write_animation(state->exporter, path);
    } else {
        DvFigure *recording = state->suite ? figure->record(state) : NULL;
        if (recording)
            dv_exporter_write_figure(state->exporter, recording, path);
        else
            dv_session_notify(session, _("That figure has nothing to show yet."));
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

void dv_figures_add(DvMainWindow *window, GtkWidget *content)
{
    static const GActionEntry entries[] = {
        {.name = "copy-figure", .activate = on_copy, .parameter_type = "s"},
        {.name = "save-figure", .activate = on_save, .parameter_type = "s"},
        {.name = "save-figure-to", .activate = on_write, .parameter_type = "(ss)"},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);

    GtkWidget *popover =
        g_object_new(GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
    GtkEventController *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", GDK_BUTTON_SECONDARY, NULL);
    gtk_widget_set_parent(popover, content);
    g_signal_connect_object(click, "pressed", G_CALLBACK(on_right_click), popover, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(content, click);
}
