#include "export/panels.h"

#include "draw/changes.h"
#include "draw/model-mark.h"
#include "draw/picture.h"
#include "draw/steering.h"
#include "draw/tile.h"
#include "search/task/answers.h"
#include "search/task/values.h"

/* In pixels of the layout. */
enum {
    USUAL_WIDTH = 900,
    GAP = 10,
    LINE = 18,
    LEAST_PICTURE = 96,
    LEAST_WORDY_PICTURE = 140, /* Under which names must fit */
    LEAST_TABLE = 190,
    LARGEST_PANEL = 260,
    TABLE_HEIGHT = 120,
    MOST_IN_STRIP = 8,
};

char *dv_panel_name(int place)
{
    return g_strdup_printf("(%c)", 'a' + place);
}

typedef struct {
    int width, columns, rows;
    double side, height; /* Of one picture */
} Layout;

static bool is_wordy(const DvTask *task, const char *const *classes)
{
    bool wordy = task->regress;
    for (; *classes; classes++)
        wordy |= g_utf8_strlen(*classes, -1) > 3;
    return wordy;
}

/* The rows are as even as they can be. */
static Layout lay_out(int width, int count, DvShape shape, bool has_table, bool wordy)
{
    Layout layout = {.width = width > 0 ? width : USUAL_WIDTH};
    const int room = layout.width - 2 * DV_FIGURE_MARGIN + GAP;
    const int fit = MAX(room / (GAP + (has_table ? LEAST_TABLE
                                       : wordy   ? LEAST_WORDY_PICTURE
                                                 : LEAST_PICTURE)),
                        1);
    layout.rows = (count + fit - 1) / fit;
    layout.columns = (count + layout.rows - 1) / layout.rows;
    layout.side = MIN(room / layout.columns - GAP, LARGEST_PANEL);
    layout.height = has_table ? TABLE_HEIGHT
                              : dv_picture_fit(shape, (DvBox){0, 0, layout.side, 1.5 * layout.side}).height;
    return layout;
}

static DvBox place_panel(Layout layout, int place, double pitch)
{
    const div_t at = div(place, layout.columns);
    const double left = floor((layout.width + GAP - layout.columns * (layout.side + GAP)) / 2);
    return (DvBox){left + at.rem * (layout.side + GAP), DV_FIGURE_MARGIN + at.quot * pitch, layout.side,
                   layout.height};
}

/* Returns the picture's box. */
static DvBox draw_input(const DvCanvas *canvas, DvBox room, DvInput seed, DvInput input)
{
    if (input.features) {
        dv_canvas_fill_box(canvas, room, 6, dv_palette_ink(false, 0.05));
        dv_changes_draw_brief(canvas, dv_box_inset(room, 5), seed, input);
        return room;
    }
    const DvBox picture = dv_picture_fit(input.shape, room);
    dv_picture_draw(canvas, picture, input.shape, input.pixels);
    return picture;
}

/* A model's sign and its answer, with a figure at the right if there is one. The name stands between them
 * where it fits. */
static void draw_answer(const DvCanvas *canvas, DvBox line, int model, const char *name, const char *answer,
                        const char *figure, DvTextStyle style)
{
    const double y = line.y + LINE / 2.0;
    const double used = figure ? 4 + dv_canvas_text(canvas, line.x + line.width, y,
                                                    (DvTextStyle){.align = 1, .strength = 0.65}, figure)
                               : 0;
    g_autofree char *named = name ? g_strdup_printf("%s: %s", name, answer) : NULL;
    style.room = line.width - 13 - used;
    dv_canvas_marker(canvas, line.x + 5, y, 4, model);
    dv_canvas_text_that_fits(canvas, line.x + 13, y, style,
                             (const char *const[]){named ? named : answer, answer, NULL});
}

/* The signs of the models, on as many lines as they need. Without a box it draws nothing. Returns their
 * height. */
static double draw_legend(const DvCanvas *canvas, const DvBox *box, double width, const char *const *names,
                          int count)
{
    double x = 0;
    double y = 0;
    for (int k = 0; k < count; k++) {
        const double length = 13 + dv_canvas_measure(canvas, (DvTextStyle){0}, names[k]);
        y += x > 0 && x + length > width ? LINE : 0;
        x = x + length > width ? 0 : x;
        if (box)
            draw_answer(canvas, (DvBox){box->x + x, box->y + y, width - x, LINE}, k, NULL, names[k], NULL,
                        (DvTextStyle){0});
        x += length + 2 * GAP;
    }
    return y + LINE;
}

/* Starts a figure of rows that are `pitch` apart, over a legend. */
static DvCanvas begin_panels(Layout layout, double pitch, const char *const *names, int n_models)
{
    DvBox box;
    DvCanvas canvas = dv_figure_begin(layout.width, layout.width, &box);
    const double legend = draw_legend(&canvas, NULL, box.width, names, n_models);
    dv_figure_free(dv_figure_end(&canvas));
    canvas = dv_figure_begin(layout.width, (int)(2 * DV_FIGURE_MARGIN + layout.rows * pitch + legend), &box);
    box.y += layout.rows * pitch;
    draw_legend(&canvas, &box, box.width, names, n_models);
    return canvas;
}

/* ---- The grid ---- */

static void draw_seed(const DvCanvas *canvas, DvBox room, const DvDescription *run, const DvFinding *finding,
                      DvInput seed)
{
    g_autoptr(cJSON) record = run->task.steering ? dv_finding_load_record(finding, run, NULL) : NULL;
    const DvBox picture = draw_input(canvas, room, seed, seed);
    DvSteering steering = {run->n_models, .truth = finding->truth, .blamed = DV_UNSET};
    if (record && dv_values_read(record, "seed_values", run->n_models, steering.angles, NULL))
        dv_steering_draw(canvas, picture, &steering);
}

static char *name_seed_answer(const DvDescription *run, const DvFinding *finding)
{
    const bool by_label = finding->oracle == DV_ORACLE_LABEL;
    g_autofree char *value = dv_task_format(&run->task, by_label ? finding->truth : finding->seed_value);
    return g_strdup_printf(!finding->values ? _("all: %s")
                           : by_label       ? _("true: %s")
                                            : _("about %s"),
                           finding->values ? value : run->classes[finding->seed_class]);
}

static bool draw_pair(const DvCanvas *canvas, DvBox room, const DvSelection *selection, int place,
                      GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const DvFinding *finding = dv_selection_get(selection, place);
    g_auto(DvInput) seed = {0};
    g_auto(DvInput) input = {0};
    if (!dv_finding_load_pair(finding, run, &seed, &input, error))
        return false;
    g_autofree char *name = dv_panel_name(place);
    g_autofree char *before = name_seed_answer(run, finding);
    g_autofree char *value =
        finding->values ? dv_task_format(&run->task, finding->values[finding->blamed]) : NULL;
    const double used =
        5 + dv_canvas_text(canvas, room.x, room.y + LINE / 2.0, (DvTextStyle){.bold = true}, name);
    dv_canvas_text(canvas, room.x + used, room.y + LINE / 2.0,
                   (DvTextStyle){.room = room.width - used, .keeps_end = true}, before);
    room.y += LINE + 2;
    if (!run->features) {
        draw_seed(canvas, room, run, finding, seed);
        room.y += room.height + 4;
    }
    dv_finding_draw_paths(canvas, draw_input(canvas, room, seed, input), run, finding, &seed, &input);
    room.y += room.height + 2;
    draw_answer(canvas, room, finding->blamed, run->model_names[finding->blamed],
                value ? value : run->classes[finding->classes[finding->blamed]], NULL,
                (DvTextStyle){.bold = true, .among = run->classes});
    return true;
}

DvFigure *dv_figure_of_grid(const DvSelection *selection, int width, GError **error)
{
    const DvDescription *run = selection->catalog->run;
    const int count = (int)MIN(selection->hits->len, DV_MOST_IN_GRID);
    if (count == 0)
        return dv_refuse_null(error, _("No finding is selected, so there is nothing to draw."));
    const Layout layout =
        lay_out(width, count, run->input, run->features != NULL, is_wordy(&run->task, run->classes));
    const double pitch = (run->features ? 1 : 2) * (layout.height + 4) + 2 * LINE + GAP;
    DvCanvas canvas = begin_panels(layout, pitch, run->model_names, run->n_models);
    bool ok = true;
    for (int place = 0; ok && place < count; place++)
        ok = draw_pair(&canvas, place_panel(layout, place, pitch), selection, place, error);
    g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
    return ok ? g_steal_pointer(&figure) : NULL;
}

/* ---- The strip ---- */

static void draw_step(const DvCanvas *canvas, DvBox room, const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    g_autofree char *title =
        ascent->step > 0 ? g_strdup_printf(_("Step %d"), ascent->step) : g_strdup(_("Seed"));
    dv_canvas_text(canvas, room.x, room.y + LINE / 2.0, (DvTextStyle){.bold = true, .room = room.width},
                   title);
    room.y += LINE + 2;
    const DvBox picture = draw_input(canvas, room, ascent->seed, ascent->input);
    const DvSteering steering = dv_steering_of_ascent(ascent);
    if (suite->task.steering && !suite->features)
        dv_steering_draw(canvas, picture, &steering);
    room.y += room.height + 2;
    for (int k = 0; k < suite->n_models; k++) {
        const DvAnswer answer = ascent->answers[k];
        g_autofree char *value = suite->task.regress ? dv_task_format(&suite->task, answer.value) : NULL;
        g_autofree char *share = value ? NULL : g_strdup_printf("%.0f%%", floorf(100 * answer.confidence));
        draw_answer(canvas, room, k, NULL, value ? value : dv_answer_get_name(answer, suite), share,
                    (DvTextStyle){.bold = dv_model_stands_apart(ascent, k),
                                  .among = (const char *const *)suite->classes});
        room.y += LINE;
    }
}

DvFigure *dv_figure_of_strip(const GPtrArray *frames, int width)
{
    const DvSuite *suite = dv_frames_get_last(frames)->suite;
    const bool wordy = is_wordy(&suite->task, (const char *const *)suite->classes);
    const int last = (int)frames->len - 1;

    /* One row, unless that has room for fewer than four. */
    const int fit = lay_out(width, G_MAXINT16, suite->input, suite->features != NULL, wordy).columns;
    const int count = MIN(last + 1, fit < 4 ? 2 * MAX(fit, 2) : MIN(fit, MOST_IN_STRIP));
    const Layout layout = lay_out(width, count, suite->input, suite->features != NULL, wordy);
    const double pitch = layout.height + 4 + (1 + suite->n_models) * LINE + GAP;
    const char *names[DV_MAX_MODELS] = {0};
    for (int k = 0; k < suite->n_models; k++)
        names[k] = suite->models[k].name;
    DvCanvas canvas = begin_panels(layout, pitch, names, suite->n_models);
    for (int place = 0; place < count; place++)
        draw_step(&canvas, place_panel(layout, place, pitch),
                  dv_frames_get_ascent(frames, (guint)lround((double)place * last / MAX(count - 1, 1))));
    return dv_figure_end(&canvas);
}
