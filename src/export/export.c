#include "export/export.h"

#include "base/file.h"
#include "base/text.h"
#include "draw/matrix.h"
#include "draw/plots.h"
#include "export/animation.h"
#include "export/dataset.h"
#include "export/report.h"
#include "findings/copy.h"
#include "findings/replay.h"

const char *const dv_export_format_names[] = {"run", "images", "npy", "csv", "html",
                                              "png", "svg",    "pdf", "gif", NULL};
const char *const dv_subject_names[] = {"finding",  "heatmap", "confidence", "by-model",
                                        "by-class", "matrix",  NULL};

int dv_export_guess_format(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    const int format = dv_text_index(dv_export_format_names, ending);
    return format >= DV_EXPORT_CSV ? format : -1;
}

/* ---- Figures and animations, for which the findings are replayed ---- */

typedef struct {
    const DvExport *export;
    DvExplorer *explorer;
} Request;

static DvExplorer *open_explorer(const DvExport *export, GError **error)
{
    return dv_replay_open(export->selection->catalog->run, export->suite, export->seeds, export->device,
                          export->cancellable, error);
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

static DvFigure *draw_finding(const DvExport *export, const GPtrArray *frames)
{
    const int last = (int)frames->len - 1;
    const DvSettings *settings = &((const DvFrame *)frames->pdata[last])->params.settings;
    if (export->subject == DV_SUBJECT_FINDING)
        return dv_figure_of_step(frames, last);
    if (export->subject == DV_SUBJECT_HEATMAP)
        return dv_figure_of_neurons(frames, last,
                                    (DvHeatmap){.rule = dv_settings_get_coverage_rule(settings)});
    g_autoptr(DvChart) chart = dv_plot_confidence(frames, last);
    return dv_figure_of_chart(chart);
}

static DvFigure *draw_run(const DvExport *export)
{
    const DvCatalog *catalog = export->selection->catalog;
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
    if (export->subject >= DV_SUBJECT_BY_MODEL)
        return draw_run(export);
    g_autoptr(DvExplorer) explorer = open_explorer(export, error);
    g_autoptr(GPtrArray) frames = explorer ? replay(&(Request){export, explorer}, 0, error) : NULL;
    return frames ? draw_finding(export, frames) : NULL;
}

static bool write_figure(const DvExport *export, DvFigure *taken, const char *path, GError **error)
{
    g_autoptr(DvFigure) figure = taken;
    g_autoptr(GBytes) bytes = dv_figure_encode(figure, (DvFigureFormat)(export->format - DV_EXPORT_PNG));
    return dv_export_write_file(path, bytes, export->replace, error);
}

static bool write_finding(const Request *request, guint place, const char *path, GError **error)
{
    const DvExport *export = request->export;
    g_autoptr(GPtrArray) frames = replay(request, place, error);
    if (!frames)
        return false;
    if (export->format != DV_EXPORT_GIF)
        return write_figure(export, draw_finding(export, frames), path, error);
    g_autoptr(GBytes) bytes = dv_animation_encode(frames, export->cancellable, error);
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
    if (export->format != DV_EXPORT_GIF && export->subject >= DV_SUBJECT_BY_MODEL)
        return write_figure(export, draw_run(export), export->path, error);
    const bool one_file = dv_export_guess_format(export->path) == (int)export->format;
    if (one_file && export->selection->hits->len != 1)
        return dv_refuse(
            error,
            _("%s: One file holds one finding, and %u are selected. Choose one with --id, or name a folder."),
            export->path, export->selection->hits->len);
    g_autoptr(DvExplorer) explorer = open_explorer(export, error);
    const Request request = {export, explorer};
    return explorer && (one_file ? write_finding(&request, 0, export->path, error)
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

bool dv_export(const DvExport *export, GError **error)
{
    if (export->format >= DV_EXPORT_PNG)
        return write_figures(export, error);
    if (export->format <= DV_EXPORT_NPY)
        return dv_export_write_folder(export->path, fill_with_data, export, error);
    g_autoptr(GBytes) bytes = export->format == DV_EXPORT_CSV
                                  ? dv_dataset_encode_csv(export->selection)
                                  : dv_report_encode(export->selection, export->beside);
    return dv_export_write_file(export->path, bytes, export->replace, error);
}
