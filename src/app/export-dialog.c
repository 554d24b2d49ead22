/* Exporting findings: a dialog that asks which and as what, and the actions behind it. */
#include "app/actions.h"
#include "app/chooser.h"
#include "app/figure-dialog.h"
#include "app/scopes.h"
#include "app/widgets.h"
#include "base/text.h"

typedef struct {
    const char *label, *help;
    DvExportFormat format;
    bool compares, explains, has_own_dialog;
} Form;

/* The word for a report that explains its first few cases, and how many those are. */
#define EXPLAINING "html-why"
#define EXPLAINED 6

static const Form forms[] = {
    {N_("A run's folder"), N_("Diverge can open, verify and replay it."), .format = DV_EXPORT_RUN},
    {N_("A report"), N_("One HTML file with the settings, totals, graphs and cases."),
     .format = DV_EXPORT_HTML},
    {N_("A report beside another run"), N_("You choose the other run's folder first."), DV_EXPORT_HTML,
     .compares = true},
    {N_("A report that says why"), N_("It also explains six cases, those with a star or a note first."),
     DV_EXPORT_HTML, .explains = true},
    {N_("Labelled files, to train on"), N_("By your verdict, or else the seed's label."),
     .format = DV_EXPORT_IMAGES},
    {N_("NumPy arrays"), N_("The inputs, their seeds and their labels."), .format = DV_EXPORT_NPY},
    {N_("A table"), N_("CSV, with a row for each finding."), .format = DV_EXPORT_CSV},
    {N_("Figures as PNG"), N_("Seed, finding, difference and verdicts, for each."), .format = DV_EXPORT_PNG},
    {N_("Figures as SVG"), N_("Seed, finding, difference and verdicts, for each."), .format = DV_EXPORT_SVG},
    {N_("Figures as PDF"), N_("Seed, finding, difference and verdicts, for each."), .format = DV_EXPORT_PDF},
    {N_("Animations"), N_("A GIF of each ascent."), .format = DV_EXPORT_GIF},
    {N_("A figure for a paper"), N_("A grid, a film strip or why, with a preview."), .has_own_dialog = true},
};

static int read_format(const char *word)
{
    return g_str_equal(word, EXPLAINING) ? DV_EXPORT_HTML : dv_text_index(dv_export_format_names, word);
}

/* A request is "SCOPE FORMAT", and for a comparison " FOLDER" after that. */
static void carry_out(GtkWindow *window, const char *path, const char *request)
{
    g_auto(GStrv) words = g_strsplit(request, " ", 3);
    const int scope = dv_text_index(dv_scope_names, words[0]);
    const int format = read_format(words[1]);
    if (scope >= 0 && format >= 0)
        dv_export_model_write(dv_shell_get_parts(window)->exports, (DvScope)scope,
                              (DvExport){.format = (DvExportFormat)format,
                                         .path = path,
                                         .explained = g_str_equal(words[1], EXPLAINING) ? EXPLAINED : 0},
                              words[2]);
    else
        dv_shell_notify(window, _("There is no export “%s”."), request);
}

static void ask_for_path(GtkWindow *window, const char *request)
{
    g_auto(GStrv) words = g_strsplit(request, " ", 3);
    const int format = read_format(words[1]);
    const bool is_file = format == DV_EXPORT_CSV || format == DV_EXPORT_HTML ||
                         (format >= DV_EXPORT_PNG &&
                          dv_export_model_count(dv_shell_get_parts(window)->exports,
                                                (DvScope)dv_text_index(dv_scope_names, words[0])) == 1);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *stem = g_date_time_format(now, _("findings-%Y-%m-%d-%H%M%S"));
    g_autofree char *name = g_strconcat(stem, is_file ? "." : NULL, dv_export_format_names[format], NULL);
    dv_chooser_show(window,
                    (DvChooser){is_file ? _("Export the Findings") : _("Export the Findings to a New Folder"),
                                _("_Export"), GTK_FILE_CHOOSER_ACTION_SAVE, name, .detail = request},
                    carry_out);
}

static void compare_with(GtkWindow *window, const char *folder, const char *request)
{
    g_autofree char *longer = g_strconcat(request, " ", folder, NULL);
    ask_for_path(window, longer);
}

typedef struct {
    GtkWindow *window;
    GtkDropDown *scope, *format;
    GtkLabel *help;
    DvScope scopes[DV_N_SCOPES];
} Dialog;

static void on_format(const Dialog *dialog)
{
    gtk_label_set_text(dialog->help, _(forms[gtk_drop_down_get_selected(dialog->format)].help));
}

static void on_accepted(const Dialog *dialog)
{
    const Form *form = &forms[gtk_drop_down_get_selected(dialog->format)];
    g_autofree char *request =
        g_strconcat(dv_scope_names[dialog->scopes[gtk_drop_down_get_selected(dialog->scope)]], " ",
                    form->explains ? EXPLAINING : dv_export_format_names[form->format], NULL);
    if (form->has_own_dialog)
        dv_figure_dialog_show(dialog->window);
    else if (form->compares)
        dv_chooser_show(dialog->window,
                        (DvChooser){_("Choose the Run to Compare With"), _("_Choose"),
                                    GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, .detail = request},
                        compare_with);
    else
        ask_for_path(dialog->window, request);
}

static void on_export(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("export-dialog"));
    GObject *shell = gtk_builder_get_object(builder, "dialog");
    Dialog *dialog = g_new(Dialog, 1);
    *dialog = (Dialog){window, GTK_DROP_DOWN(gtk_builder_get_object(builder, "scope")),
                       GTK_DROP_DOWN(gtk_builder_get_object(builder, "format")),
                       .help = GTK_LABEL(gtk_builder_get_object(builder, "help"))};
    g_object_set_data_full(shell, "dv-dialog", dialog, g_free);
    if (!dv_scopes_list(window, dialog->scope, dialog->scopes)) {
        gtk_window_destroy(GTK_WINDOW(shell));
        return;
    }
    g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        gtk_string_list_append(names, _(forms[i].label));
    gtk_drop_down_set_model(dialog->format, G_LIST_MODEL(names));
    on_format(dialog);
    g_signal_connect_swapped(dialog->format, "notify::selected", G_CALLBACK(on_format), dialog);
    g_signal_connect_swapped(shell, "response::export", G_CALLBACK(on_accepted), dialog);
    gtk_window_set_transient_for(GTK_WINDOW(shell), window);
    gtk_window_present(GTK_WINDOW(shell));
}

static void on_export_as(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *scope = NULL;
    const char *format = NULL;
    const char *path = NULL;
    g_variant_get(parameter, "(&s&s&s)", &scope, &format, &path);
    g_autofree char *request = g_strconcat(scope, " ", format, NULL);
    carry_out(window, path, request);
}

/* The findings so far are those of the run under review while that is on screen, or if Explore has none. */
static void on_export_to(GSimpleAction *action, GVariant *folder, gpointer window)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const DvOutcomes *explored = dv_outcomes_model_get(parts->outcomes)->outcomes;
    if (dv_review_model_get(parts->review)->folder &&
        (dv_shell_is_on(window, "findings") || !explored || explored->found == 0))
        carry_out(window, g_variant_get_string(folder, NULL), "all run");
    else
        dv_outcomes_model_export(parts->outcomes, g_variant_get_string(folder, NULL));
}

static void on_export_figure(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_figure_dialog_show(window);
}

void dv_export_actions_add(GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "export", .activate = on_export},
        {.name = "export-figure", .activate = on_export_figure},
        {.name = "export-as", .activate = on_export_as, .parameter_type = "(sss)"},
        {.name = "export-to", .activate = on_export_to, .parameter_type = "s"},
    };
    static const DvModelAction cancel = {"cancel-export", DV_PART(exports),
                                         .call = G_CALLBACK(dv_export_model_cancel)};
    dv_shell_add_model_actions(window, &cancel, 1);
    dv_shell_add_actions(window, entries);
}
