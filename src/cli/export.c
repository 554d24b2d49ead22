#include "export/export.h"
#include "base/text.h"
#include "cli/filters.h"
#include "cli/interrupt.h"
#include "draw/plots.h"
#include "export/animation.h"
#include "export/figure.h"
#include "findings/replay.h"

/* DvExportFormat, then DvFigureFormat, then the animation. */
static const char *const formats[] = {"run", "images", "npy", "csv", "html",
                                      "png", "svg",    "pdf", "gif", NULL};
enum {
    FIRST_FIGURE_FORMAT = DV_EXPORT_HTML + 1,
    FORMAT_GIF = FIRST_FIGURE_FORMAT + DV_FIGURE_PDF + 1,
};

static const char *const figures[] = {"finding", "heatmap", "confidence", "by-model", "by-class", NULL};
typedef enum {
    FIGURE_FINDING,
    FIGURE_HEATMAP,
    FIGURE_CONFIDENCE,
    FIGURE_BY_MODEL, /* These two are of the whole run */
    FIGURE_BY_CLASS,
} Figure;

typedef struct {
    DvExport export;
    int format, figure;
    DvExplorer *explorer;
} Request;

static GBytes *encode(const Request *request, DvFigure *taken)
{
    g_autoptr(DvFigure) figure = taken;
    return dv_figure_encode(figure, (DvFigureFormat)(request->format - FIRST_FIGURE_FORMAT));
}

static GBytes *draw_finding(const Request *request, const DvFinding *finding, GError **error)
{
    const DvDescription *run = request->export.selection->catalog->run;
    g_autoptr(DvCoverage) nothing = dv_coverage_new(dv_explorer_get_suite(request->explorer));
    bool exact = false;
    g_autoptr(GPtrArray) frames = dv_replay_finding(request->explorer, run, finding, nothing, &exact, error);
    if (!frames)
        return NULL;
    if (!exact) {
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("The replay of finding %s ends elsewhere than its saved image, so no figure was made. "
                      "The run had the kernels “%s”."),
                    finding->id, dv_json_peek_string(run->json, "kernels", ""));
        return NULL;
    }

    const int last = (int)frames->len - 1;
    if (request->format == FORMAT_GIF)
        return dv_animation_encode(frames, request->export.cancellable, error);
    if (request->figure == FIGURE_FINDING)
        return encode(request, dv_figure_of_step(frames, last));
    if (request->figure == FIGURE_HEATMAP)
        return encode(request,
                      dv_figure_of_neurons(frames, last,
                                           (DvHeatmap){.rule = dv_settings_get_rule(&run->choices.values)}));
    g_autoptr(DvChart) chart = dv_plot_confidence(frames, last);
    return encode(request, dv_figure_of_chart(chart));
}

static bool write_finding(const Request *request, guint place, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes =
        draw_finding(request, dv_selection_get(request->export.selection, place), error);
    return bytes && dv_export_write_file(path, bytes, request->export.replace, error);
}

static bool fill(const char *folder, const void *data, GError **error)
{
    const Request *request = data;
    for (guint i = 0; i < request->export.selection->hits->len; i++) {
        g_autofree char *path = g_strdup_printf(
            "%s/%s.%s", folder, dv_selection_get(request->export.selection, i)->id, formats[request->format]);
        if (!write_finding(request, i, path, error))
            return false;
    }
    return true;
}

static bool write_figures(Request *request, const DvInvocation *call, const char *suite, GError **error)
{
    const DvExport *export = &request->export;
    const DvCatalog *catalog = export->selection->catalog;
    if (request->format != FORMAT_GIF && request->figure >= FIGURE_BY_MODEL) {
        g_autoptr(GArray) breaks = dv_breakage_measure(catalog);
        g_autoptr(DvChart) chart =
            (request->figure == FIGURE_BY_MODEL ? dv_plot_breakage_by_model : dv_plot_breakage_by_class)(
                catalog->run, breaks, dv_plot_find_reach(breaks));
        g_autoptr(GBytes) bytes = encode(request, dv_figure_of_chart(chart));
        return dv_export_write_file(export->path, bytes, export->replace, error);
    }

    g_autofree char *suffix = g_strconcat(".", formats[request->format], NULL);
    const bool one_file = g_str_has_suffix(export->path, suffix);
    if (one_file && export->selection->hits->len != 1)
        return dv_refuse(
            error,
            _("%s: One file holds one finding, and %u are selected. Choose one with --id, or name a folder."),
            export->path, export->selection->hits->len);
    g_autoptr(DvExplorer) explorer =
        dv_replay_open(catalog->run, suite, call->seeds, call->backend, export->cancellable, error);
    request->explorer = explorer;
    return explorer && (one_file ? write_finding(request, 0, export->path, error)
                                 : dv_export_write_folder(export->path, fill, request, error));
}

static bool parse_format(const char *text, const char *path, int *format, GError **error)
{
    const char *dot = strrchr(path, '.');
    *format = dot ? dv_text_index(formats, dot + 1) : -1;
    if (!text && *format < DV_EXPORT_CSV)
        return dv_refuse(
            error, _("Say what to write with --format: run, images, npy, csv, html, png, svg, pdf or gif."));
    return dv_parse_choice("--format", text, formats, format, error);
}

static void report(const DvInvocation *call, const Request *request)
{
    const DvSelection *selection = request->export.selection;
    g_autofree char *damage = dv_catalog_describe_damage(selection->catalog);
    g_autofree char *name = g_filename_display_name(request->export.path);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "out", request->export.path);
    cJSON_AddStringToObject(json, "format", formats[request->format]);
    cJSON_AddNumberToObject(json, "findings", selection->hits->len);
    if (damage)
        g_printerr("%s\n", damage);
    if (call->json)
        dv_print_json(json);
    else
        g_print(_("Wrote %s. Findings selected: %u of %d.\n"), name, selection->hits->len, selection->total);
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *path = NULL;
    g_autofree char *format = NULL;
    g_autofree char *figure = NULL;
    g_autofree char *other = NULL;
    g_autofree char *suite = NULL;
    gboolean replace = FALSE;
    g_auto(DvFilters) filters = {0};
    const GOptionEntry own[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &path, N_("The file or new folder to write."), N_("PATH")},
        {"format", 0, 0, G_OPTION_ARG_STRING, &format,
         N_("What to write, if the name's ending does not say."), "run|images|npy|csv|html|png|svg|pdf|gif"},
        {"figure", 0, 0, G_OPTION_ARG_STRING, &figure, N_("What a PNG, SVG or PDF shows."),
         "finding|heatmap|confidence|by-model|by-class"},
        {"compare", 0, 0, G_OPTION_ARG_FILENAME, &other,
         N_("Another run, to set beside this one in the HTML report."), N_("FOLDER")},
        {"replace", 0, 0, G_OPTION_ARG_NONE, &replace, N_("Replace that file if it exists."), NULL},
        {"suite", 0, 0, G_OPTION_ARG_FILENAME, &suite, N_("Where the run's suite is, if it has moved."),
         N_("SUITE")},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &call->seeds,
         N_("Where the run's seeds are, if they have moved."), N_("PATH")},
    };
    g_autoptr(GArray) options =
        g_array_append_vals(g_array_new(true, true, sizeof(GOptionEntry)), own, G_N_ELEMENTS(own));
    dv_filters_add_options(&filters, options);
    Request request = {.export.cancellable = dv_interrupt_catch()};
    if (!dv_invocation_parse(call, &g_array_index(options, GOptionEntry, 0), error))
        return false;
    if (!path)
        return dv_refuse(error, _("Say where it should go, with --out PATH."));
    if (!parse_format(format, path, &request.format, error) ||
        !dv_parse_choice("--figure", figure, figures, &request.figure, error))
        return false;
    if (other && request.format != DV_EXPORT_HTML)
        return dv_refuse(error,
                         _("Only the HTML report can set two runs side by side. Leave out --compare."));

    g_autoptr(DvCatalog) catalog = dv_catalog_open(call->arguments[0], request.export.cancellable, error);
    g_autoptr(DvCatalog) beside =
        catalog && other ? dv_catalog_open(other, request.export.cancellable, error) : NULL;
    const DvSort sort = request.format == DV_EXPORT_HTML ? DV_SORT_DISTANCE : DV_SORT_ORDER;
    g_autoptr(DvSelection) selection =
        catalog && (beside || !other) ? dv_filters_apply(&filters, catalog, sort, error) : NULL;
    if (!selection)
        return false;
    request.export = (DvExport){selection, (DvExportFormat)request.format, path, replace,
                                beside,    request.export.cancellable};
    if (!(request.format >= FIRST_FIGURE_FORMAT ? write_figures(&request, call, suite, error)
                                                : dv_export(&request.export, error)))
        return false;
    report(call, &request);
    return true;
}

const DvCommand dv_export_command = {
    .name = "export",
    .arguments = N_("FOLDER --out PATH"),
    .summary = N_("Write a run's findings, or some of them, as a report, a data set or figures."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE,
    .run = run,
};
