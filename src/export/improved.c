#include "export/improved.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#include "base/file.h"
#include "draw/improve-plots.h"
#include "export/figure.h"
#include "export/output.h"
#include "io/csv.h"

#define MOST_IN_GALLERY 120

static GBytes *draw_curves(const DvStandings *standings)
{
    DvBox box;
    DvCanvas canvas = dv_figure_begin(1100, 380, &box);
    for (DvExam exam = 0; exam < DV_N_EXAMS; exam++) {
        g_autoptr(DvChart) chart = dv_plot_retraining(standings, exam);
        dv_chart_draw(chart, &canvas,
                      (DvBox){box.x + exam * (box.width / 2 + 12), box.y, box.width / 2 - 12, box.height},
                      NAN);
    }
    g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
    return dv_figure_encode(figure, DV_FIGURE_PNG);
}

static bool fill_retrained(const char *folder, const void *data, GError **error)
{
    const DvRetrained *retrained = data;
    g_autoptr(cJSON) scores = dv_standings_to_json(&retrained->standings);
    return dv_file_write_in(folder, DV_RETRAINED_FILE, g_bytes_ref(retrained->model), error) &&
           dv_file_write_in(folder, "suite.json", dv_json_encode(retrained->suite), error) &&
           dv_file_write_in(folder, "scores.json", dv_json_encode(scores), error) &&
           dv_file_write_in(folder, "curves.png", draw_curves(&retrained->standings), error);
}

bool dv_export_retrained(const DvRetrained *retrained, const char *path, GError **error)
{
    return dv_export_write_folder(path, fill_retrained, retrained, error);
}

static GBytes *list_suspects(const DvPollution *pollution)
{
    GString *csv = g_string_new("rank,index,file,label,trusted_says,suspect_says,score,flagged,");
    dv_csv_end_row(csv);
    for (int i = 0; i < (int)pollution->suspects->len; i++) {
        const DvSuspect *suspect = &g_array_index(pollution->suspects, DvSuspect, i);
        g_autofree char *file = g_filename_display_name(dv_seeds_get_file(pollution->data, suspect->index));
        dv_csv_add_exact(csv, i + 1);
        dv_csv_add_exact(csv, suspect->index);
        dv_csv_add_text(csv, file);
        dv_csv_add_text(csv, pollution->suite->classes[suspect->label]);
        dv_csv_add_text(csv, pollution->suite->classes[suspect->trusted_says]);
        dv_csv_add_text(csv, pollution->suite->classes[suspect->suspect_says]);
        dv_csv_add_number(csv, suspect->scores[pollution->score]);
        dv_csv_add_exact(csv, i < pollution->flagged);
        dv_csv_end_row(csv);
    }
    return g_string_free_to_bytes(csv);
}

static bool put_gallery(const char *folder, const DvPollution *pollution, GError **error)
{
    const int width = 1200;
    g_autoptr(GArray) inputs = dv_suspects_load(pollution, MOST_IN_GALLERY, error);
    if (!inputs)
        return false;
    DvBox box;
    const double height =
        dv_suspects_get_height(width - 2 * DV_FIGURE_MARGIN, DV_FIGURE_EM, (int)inputs->len);
    DvCanvas canvas = dv_figure_begin(width, (int)(height + 2 * DV_FIGURE_MARGIN) + 1, &box);
    dv_suspects_draw(&canvas, box, pollution, inputs);
    g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
    return dv_file_write_in(folder, "gallery.png", dv_figure_encode(figure, DV_FIGURE_PNG), error);
}

static bool fill_suspects(const char *folder, const void *data, GError **error)
{
    const DvPollution *pollution = data;
    g_autofree char *flagged = g_build_filename(folder, "flagged", NULL);
    g_auto(DvInput) input = dv_input_make(pollution->suite->input, pollution->suite->features);
    if (g_mkdir(flagged, 0777) != 0)
        return dv_file_write_failed(flagged, errno, error);
    for (int i = 0; i < pollution->flagged; i++) {
        const int index = g_array_index(pollution->suspects, DvSuspect, i).index;
        g_autofree char *name =
            g_strdup_printf("%06d-%d.%s", i + 1, index, dv_input_get_ending(input.features));
        g_autofree char *path = g_build_filename(flagged, name, NULL);
        g_autoptr(GBytes) bytes =
            dv_seeds_read_input(pollution->data, index, &input, error) ? dv_input_encode(input) : NULL;
        if (!bytes ||
            !g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes),
                                      G_FILE_SET_CONTENTS_NONE, 0666, error))
            return false;
    }
    return dv_file_write_in(folder, "suspects.csv", list_suspects(pollution), error) &&
           put_gallery(folder, pollution, error);
}

bool dv_export_suspects(const DvPollution *pollution, const char *path, GError **error)
{
    return dv_export_write_folder(path, fill_suspects, pollution, error);
}
