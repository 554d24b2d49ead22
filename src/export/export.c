#include "export/export.h"

#include "base/file.h"
#include "base/machine.h"
#include "base/text.h"
#include "draw/matrix.h"
#include "draw/plots.h"
#include "explain/finding.h"
#include "export/animation.h"
#include "export/caption.h"
#include "export/dataset.h"
#include "export/explanation.h"
#include "export/panels.h"
#include "export/report.h"
#include "findings/copy.h"
#include "findings/replay.h"

const char *const dv_export_format_names[] = {"run", "images", "npy", "csv", "html",
                                              "png", "svg",    "pdf", "gif", NULL};
const char *const dv_subject_names[] = {"finding", "heatmap",  "confidence", "why",    "strip",
                                        "grid",    "by-model", "by-class",   "matrix", NULL};

int dv_export_guess_format(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    const int format = dv_text_index(dv_export_format_names, ending);
    return format >= DV_EXPORT_CSV ? format : -1;
}

/* ---- Figures and animations, for which the findings are replayed or explained ---- */

/* It has an explorer to replay with, or the other two to explain with. */
typedef struct {
    const DvExport *export;
    DvExplorer *explorer;
    DvSuite *suite;
    DvRunner *runner;
} Request;

static void request_clear(Request *request)
{
    g_clear_pointer(&request->explorer, dv_explorer_free);
    g_clear_pointer(&request->runner, dv_runner_free);
    g_clear_pointer(&request->suite, dv_suite_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

static bool open_models(Request *request, bool explains, GError **error)
{
    const DvExport *export = request->export;
    const DvDescription *run = export->selection->catalog->run;
    if (explains)
        request->suite = dv_explain_load_suite(run, export->suite, error);
    else
        request->explorer =
            dv_replay_open(run, export->suite, export->seeds, export->device, export->cancellable, error);
    if (request->suite)
        request->runner = dv_explainer_make_runner(request->suite, NULL, dv_machine_count_cores(), error);
    return request->explorer || request->runner;
}

static DvWhy *explain(const Request *request, const DvFinding *finding, GError **error)
{
    const DvRunContext context = {.cancellable = request->export->cancellable};
    DvExplanation *explanation = dv_explain_finding(
        request->suite, request->runner, request->export->selection->catalog->run, finding, &context, error);
    return explanation ? dv_why_new(explanation) : NULL;
}

static GPtrArray *replay(const Request *request, guint place, GError **error)
{
    const DvDescription *run = request->export->selection->catalog->run;
    const DvFinding *finding = dv_selection_get(request->export->selection, place);
    g_autoptr(DvCoverage) nothing = dv_coverage_new(dv_explorer_get_suite(request->explorer));
    bool exact = false;
    g_autoptr(GPtrArray) frames = dv_replay_finding(request->explorer, run, finding, nothing, &exact, error);
    if (!frames || exact)
        return g_steal_pointer(&frames);
    g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                _("The replay of finding %s ends elsewhere than its saved image, so no figure was made. "
                  "The run had the kernels “%s”."),
                finding->id, dv_json_peek_string(run->json, "kernels", ""));
    return NULL;
}

static DvFigure *draw_bare_finding(const Request *request, guint place, GError **error)
{
    const DvExport *export = request->export;
    if (export->subject == DV_SUBJECT_WHY) {
        g_autoptr(DvWhy) why = explain(request, dv_selection_get(export->selection, place), error);
        return why ? dv_figure_of_why(why) : NULL;
    }
    g_autoptr(GPtrArray) frames = replay(request, place, error);
    if (!frames)
        return NULL;
    const int last = (int)frames->len - 1;
    const DvSettings *settings = &((const DvFrame *)frames->pdata[last])->params.settings;
    if (export->subject == DV_SUBJECT_FINDING)
        return dv_figure_of_step(frames, last);
    if (export->subject == DV_SUBJECT_STRIP)
        return dv_figure_of_strip(frames, export->width.layout);
    if (export->subject == DV_SUBJECT_HEATMAP)
        return dv_figure_of_neurons(frames, last,
                                    (DvHeatmap){.rule = dv_settings_get_coverage_rule(settings)});
    g_autoptr(DvChart) chart = dv_plot_confidence(frames, last);
    return dv_figure_of_chart(chart);
}

static DvFigure *draw_finding(const Request *request, guint place, GError **error)
{
    const DvExport *export = request->export;
    g_autoptr(DvFigure) figure = draw_bare_finding(request, place, error);
    if (!figure || !dv_subject_has_caption(export->subject) || export->omits_caption)
        return g_steal_pointer(&figure);
    g_autofree char *caption = (export->subject == DV_SUBJECT_WHY ? dv_caption_why : dv_caption_strip)(
        export->selection->catalog->run, dv_selection_get(export->selection, place), error);
    return caption ? dv_figure_add_caption(g_steal_pointer(&figure), caption) : NULL;
}

static DvFigure *draw_grid(const DvExport *export, GError **error)
{
    g_autoptr(DvFigure) figure = dv_figure_of_grid(export->selection, export->width.layout, error);
    if (!figure || export->omits_caption)
        return g_steal_pointer(&figure);
    g_autofree char *caption = dv_caption_grid(export->selection, error);
    return caption ? dv_figure_add_caption(g_steal_pointer(&figure), caption) : NULL;
}

static DvFigure *draw_run(const DvExport *export, GError **error)
{
    const DvCatalog *catalog = export->selection->catalog;
    if (export->subject == DV_SUBJECT_GRID)
        return draw_grid(export, error);
    if (export->subject == DV_SUBJECT_MATRIX) {
        DvBox box;
        DvCanvas canvas = dv_figure_begin(460, 460, &box);
        dv_matrix_draw(&export->selection->matrix, catalog->run->classes, (DvPair){DV_UNSET, DV_UNSET},
                       &canvas, box);
        return dv_figure_end(&canvas);
    }
    g_autoptr(GArray) breaks = dv_breakage_measure(catalog);
    g_autoptr(DvChart) chart =
        (export->subject == DV_SUBJECT_BY_MODEL ? dv_plot_breakage_by_model : dv_plot_breakage_by_class)(
            catalog->run, breaks, dv_plot_find_reach(breaks));
    return dv_figure_of_chart(chart);
}

DvFigure *dv_export_draw(const DvExport *export, GError **error)
{
    if (export->subject >= DV_SUBJECT_GRID)
        return draw_run(export, error);
    g_auto(Request) request = {.export = export};
    return open_models(&request, export->subject == DV_SUBJECT_WHY, error) ? draw_finding(&request, 0, error)
                                                                           : NULL;
}

static bool write_figure(const DvExport *export, DvFigure *taken, const char *path, GError **error)
{
    g_autoptr(DvFigure) figure = taken;
    g_autoptr(GBytes) bytes =
        figure ? dv_figure_encode_at(figure, (DvFigureFormat)(export->format - DV_EXPORT_PNG), export->width)
               : NULL;
    return bytes && dv_export_write_file(path, bytes, export->replace, error);
}

static bool write_finding(const Request *request, guint place, const char *path, GError **error)
{
    const DvExport *export = request->export;
    if (export->format != DV_EXPORT_GIF)
        return write_figure(export, draw_finding(request, place, error), path, error);
    g_autoptr(GPtrArray) frames = replay(request, place, error);
    g_autoptr(GBytes) bytes = frames ? dv_animation_encode(frames, export->cancellable, error) : NULL;
    return bytes && dv_export_write_file(path, bytes, export->replace, error);
}

static bool fill_with_figures(const char *folder, const void *data, GError **error)
{
    const Request *request = data;
    const DvExport *export = request->export;
    for (guint i = 0; i < export->selection->hits->len; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s.%s", folder, dv_selection_get(export->selection, i)->id,
                            dv_export_format_names[export->format]);
        if (!write_finding(request, i, path, error))
            return false;
    }
    return true;
}

/* A path with the format's ending is one file; any other is a folder with a file for each finding. */
static bool write_figures(const DvExport *export, GError **error)
{
    if (export->format != DV_EXPORT_GIF && export->subject == DV_SUBJECT_GRID &&
        export->selection->hits->len > DV_MOST_IN_GRID)
        dv_warn(_("A grid holds %d findings, so it shows the first of the %u that are selected."),
                DV_MOST_IN_GRID, export->selection->hits->len);
    if (export->format != DV_EXPORT_GIF && export->subject >= DV_SUBJECT_GRID)
        return write_figure(export, draw_run(export, error), export->path, error);
    const bool one_file = dv_export_guess_format(export->path) == (int)export->format;
    if (one_file && export->selection->hits->len != 1)
        return dv_refuse(
            error,
            _("%s: One file holds one finding, and %u are selected. Choose one with --id, or name a folder."),
            export->path, export->selection->hits->len);
    g_auto(Request) request = {.export = export};
    return open_models(&request, export->format != DV_EXPORT_GIF && export->subject == DV_SUBJECT_WHY,
                       error) &&
           (one_file ? write_finding(&request, 0, export->path, error)
                     : dv_export_write_folder(export->path, fill_with_figures, &request, error));
}

/* ---- Every format ---- */

static bool fill_with_data(const char *folder, const void *data, GError **error)
{
    const DvExport *export = data;
    if (export->format == DV_EXPORT_RUN)
        return dv_copy_selection(export->selection, folder, export->cancellable, error);
    return (export->format == DV_EXPORT_NPY ? dv_dataset_write_arrays : dv_dataset_write_images)(
               export->selection, folder, export->cancellable, error) &&
           dv_file_write_in(folder, "findings.csv", dv_dataset_encode_csv(export->selection), error);
}

static GBytes *encode_report(const DvExport *export, GError **error)
{
    g_auto(Request) request = {.export = export};
    g_autoptr(GPtrArray) cases = dv_report_list_cases(export->selection);
    g_autoptr(GPtrArray) whys = g_ptr_array_new_with_free_func((GDestroyNotify)dv_why_unref);
    for (guint i = 0; i < MIN(cases->len, (guint) export->explained); i++) {
        const DvFinding *finding = ((const DvHit *)cases->pdata[i])->finding;
        DvWhy *why = i > 0 || open_models(&request, true, error) ? explain(&request, finding, error) : NULL;
        if (!why)
            return NULL;
        g_ptr_array_add(whys, why);
    }
    return dv_report_encode(export->selection, export->beside, whys);
}

bool dv_export(const DvExport *export, GError **error)
{
    if (export->format >= DV_EXPORT_PNG)
        return write_figures(export, error);
    if (export->format <= DV_EXPORT_NPY)
        return dv_export_write_folder(export->path, fill_with_data, export, error);
    g_autoptr(GBytes) bytes = export->format == DV_EXPORT_CSV ? dv_dataset_encode_csv(export->selection)
                                                              : encode_report(export, error);
    return bytes && dv_export_write_file(export->path, bytes, export->replace, error);
}
