#include "draw/sweep-plot.h"

#include "draw/changes.h"
#include "draw/chart.h"
#include "draw/picture.h"

/* In ems: the least side of an example that is worth showing, and the room that a cell's numbers need. */
#define LEAST_EXAMPLE 2.4
#define NUMBERS_WIDTH 5.4
#define NUMBERS_HEIGHT 3.1
#define STRIP_OF_EXAMPLES 9 /* Under a curve */

/* The share of a measure's scale that the colours span at least. */
#define LEAST_RAMP 0.4

static char *name_value(const DvSweepPlot *plot, int axis, int index)
{
    const DvSetting *setting = plot->result->axes[axis].setting;
    const double value = plot->result->axes[axis].values[index];

    if (value >= 0 && (setting->counts == DV_COUNTS_MODELS || setting->counts == DV_COUNTS_CLASSES))
        return g_strdup(setting->counts == DV_COUNTS_MODELS ? plot->suite->models[(int)value].name
                                                            : plot->suite->classes[(int)value]);
    return dv_setting_describe(setting, value);
}

char *dv_sweep_plot_name_cell(const DvSweepPlot *plot, int cell)
{
    const DvSweepAxis *axes = plot->result->axes;
    GString *text = g_string_new(NULL);
    for (int axis = 0; axis < 2 && axes[axis].setting; axis++) {
        g_autofree char *value = name_value(plot, axis, axis ? cell / axes[0].count : cell % axes[0].count);
        g_string_append_printf(text, axes[axis].setting->choices ? "%s%s “%s”" : "%s%s %s", axis ? ", " : "",
                               _(axes[axis].setting->label), value);
    }
    return g_string_free(text, FALSE);
}

/* An axis from 0 that holds every cell's value, and most of its interval. */
static DvAxis span_measure(const DvSweepResult *result, DvMeasure measure)
{
    if (dv_measure_is_share(measure))
        return (DvAxis){.high = 1, .percent = true};
    double high = 1e-3;
    for (int i = 0; i < result->n_cells; i++) {
        const DvEstimate estimate = result->cells[i].measures[measure];
        high = fmax(high, fmax(estimate.value, fmin(estimate.high, 1.5 * estimate.value)));
    }
    const double unit = dv_chart_round_up(high / 8);
    return (DvAxis){.high = (floor(high / unit) + 1) * unit};
}

/* The stretch that the cells' values take up, or with `intervals` theirs. It is never empty. */
static DvEstimate span_cells(const DvSweepResult *result, DvMeasure measure, bool intervals)
{
    double low = NAN;
    double high = NAN;
    for (int i = 0; i < result->n_cells; i++) {
        const DvEstimate estimate = result->cells[i].measures[measure];
        low = fmin(low, fmin(estimate.value, intervals ? estimate.low : NAN));
        high = fmax(high, fmax(estimate.value, intervals ? estimate.high : NAN));
    }
    return isnan(low) ? (DvEstimate){.high = 1} : (DvEstimate){.low = low, .high = MAX(high, low + 1e-3)};
}

static void draw_attention(const DvSweepPlot *plot, const DvCanvas *canvas, int cell, DvPoint at)
{
    if (cell != plot->chosen && cell != plot->hovered)
        return;
    cairo_new_path(canvas->cr);
    cairo_arc(canvas->cr, at.x, at.y, 0.95 * canvas->em, 0, 2 * G_PI);
    dv_canvas_stroke(canvas, 2,
                     cell == plot->chosen ? dv_palette_accent(canvas->dark)
                                          : dv_palette_ink(canvas->dark, 0.4));
}

static void draw_example(const DvCanvas *canvas, DvBox room, const DvExample *example)
{
    if (!example || MIN(room.width, room.height) < LEAST_EXAMPLE * canvas->em)
        return;
    const DvInput input = example->input;
    if (!input.features) {
        dv_picture_draw(canvas, dv_picture_fit(input.shape, room), input.shape, input.pixels);
    } else if (room.height >= 6 * canvas->em || input.features->signal[0] > 0) {
        dv_canvas_fill_box(canvas, room, 4, dv_palette_paper(canvas->dark));
        dv_changes_draw_brief(canvas, dv_box_inset(room, 3), example->seed, input);
    } else {
        const int changed = dv_inputs_measure(example->seed, input).l0;
        g_autofree char *count = g_strdup_printf(ngettext("%d changed", "%d changed", changed), changed);
        dv_canvas_fill_box(canvas, room, 4, dv_palette_paper(canvas->dark));
        dv_canvas_paragraph(canvas, dv_box_inset(room, 3), (DvTextStyle){.size = 0.85}, count);
    }
}

/* ---- One setting ---- */

/* The rest of the box, below it, is for the examples. */
static DvBox place_curve(DvBox box, double em)
{
    box.height -= round(MIN(STRIP_OF_EXAMPLES * em, box.height / 4));
    return box;
}

static DvChart *make_curve(const DvSweepPlot *plot)
{
    const DvSweepResult *result = plot->result;
    const DvAxis x = {_(result->axes[0].setting->label), -0.4, result->n_cells - 0.6, .whole = true};
    DvChart *chart =
        dv_chart_new(_(dv_measure_labels[plot->measure]), x, span_measure(result, plot->measure));
    DvSeries *series = dv_chart_add_series(chart, "", 0);
    chart->dotted = true;
    for (int i = 0; i < result->n_cells; i++) {
        const DvEstimate estimate = result->cells[i].measures[plot->measure];
        dv_series_add_point(series, (DvPoint){i, estimate.value, estimate.low, .high = estimate.high});
    }
    return chart;
}

static void draw_curve(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox whole)
{
    const DvBox box = place_curve(whole, canvas->em);
    const DvSweepResult *result = plot->result;
    g_auto(GStrv) names = g_new0(char *, result->n_cells + 1);
    g_autoptr(DvChart) chart = make_curve(plot);
    for (int i = 0; i < result->n_cells; i++)
        names[i] = name_value(plot, 0, i);
    chart->x.names = (const char *const *)names;
    dv_chart_draw(chart, canvas, box, NAN);

    for (int i = 0; i < result->n_cells; i++) {
        const double value = result->cells[i].measures[plot->measure].value;
        const double x = dv_chart_place(chart, box, canvas->em, i, 0).x;
        const double side = floor(
            MIN(whole.height - box.height, 0.8 * (dv_chart_place(chart, box, canvas->em, i + 1, 0).x - x)) -
            4);
        draw_example(canvas, (DvBox){round(x - side / 2), box.y + box.height + 4, side, side},
                     result->cells[i].example);
        if (isnan(value))
            continue;
        const DvPoint at = dv_chart_place(chart, box, canvas->em, i, value);
        g_autofree char *text = dv_measure_format(plot->measure, value);
        draw_attention(plot, canvas, i, at);
        if (result->cells[i].unbeaten)
            dv_canvas_star(canvas, at.x, at.y, 0.8 * canvas->em, dv_palette_model(canvas->dark, 1));
        /* On the side that the line leaves free. */
        const bool rises =
            result->cells[MIN(i + 1, result->n_cells - 1)].measures[plot->measure].value > value;
        dv_canvas_text(canvas, at.x + 1.1 * canvas->em,
                       at.y + (rises || value > 0.95 * chart->y.high ? 1.1 : -1.1) * canvas->em,
                       (DvTextStyle){.bold = true}, text);
    }
}

/* ---- Two settings ---- */

/* The second setting rises upward. */
static DvBox place_cell(const DvSweepResult *result, DvBox box, double em, int cell)
{
    const div_t place = div(cell, result->axes[0].count);
    const double left = round((result->axes[1].setting->choices ? 7.5 : 5.5) * em);
    const double width = floor((box.width - left) / result->axes[0].count);
    const double height = floor((box.height - 5 * em) / result->axes[1].count);
    return (DvBox){box.x + left + place.rem * width,
                   box.y + round(2 * em) + (result->axes[1].count - 1 - place.quot) * height, width, height};
}

/* Draws an example beside the place for the numbers or over it, whichever lets it be larger. Returns that
 * place.
 */
static DvBox share_cell(const DvCanvas *canvas, DvBox face, const DvExample *example)
{
    const DvBox inner = dv_box_inset(face, 4);
    const double beside = floor(MIN(inner.height, inner.width - NUMBERS_WIDTH * canvas->em));
    const double over = floor(MIN(inner.width, inner.height - NUMBERS_HEIGHT * canvas->em));
    const double side = MAX(beside, over);
    if (!example || side < LEAST_EXAMPLE * canvas->em)
        return face;
    if (beside >= over) {
        draw_example(canvas, (DvBox){inner.x, inner.y + floor((inner.height - side) / 2), side, side},
                     example);
        return (DvBox){inner.x + side, face.y, face.width - side - 4, face.height};
    }
    draw_example(canvas, (DvBox){inner.x + floor((inner.width - side) / 2), inner.y, side, side}, example);
    return (DvBox){face.x, inner.y + side, face.width, face.height - side - 4};
}

static void draw_grid_cell(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox face, int index,
                           double share)
{
    const DvCell *cell = &plot->result->cells[index];
    const DvEstimate estimate = cell->measures[plot->measure];
    const DvColor fill = dv_palette_ramp(canvas->dark, DV_RAMP_VALUE, share);
    const double em = canvas->em;
    dv_canvas_fill_box(canvas, face, 5, fill);

    DvCanvas on_fill = *canvas;
    on_fill.dark = dv_color_contrast(fill).red > 0.5;
    const DvBox numbers = share_cell(canvas, face, cell->example);
    const bool tall = numbers.height > 3.2 * em && numbers.width > 5 * em;
    const double x = numbers.x + numbers.width / 2;
    const double y = numbers.y + numbers.height / 2;
    g_autofree char *value =
        cell->seeds > 0 ? dv_measure_format(plot->measure, estimate.value) : g_strdup("");
    g_autofree char *interval = dv_measure_format_interval(plot->measure, estimate);
    dv_canvas_text(&on_fill, x, tall ? y - 0.6 * em : y,
                   (DvTextStyle){.align = 0.5, .bold = true, .size = tall ? 1.4 : 1}, value);
    if (tall)
        dv_canvas_text(&on_fill, x, y + 0.9 * em, (DvTextStyle){.align = 0.5, .strength = 0.8, .size = 0.92},
                       interval);
    if (cell->unbeaten)
        dv_canvas_star(canvas, face.x + face.width - (tall ? 1 : 0.55) * em, face.y + (tall ? 1 : 0.55) * em,
                       (tall ? 0.65 : 0.45) * em, dv_color_contrast(fill));

    if (index == plot->chosen || index == plot->hovered) {
        dv_canvas_round_box(canvas, dv_box_inset(face, -1), 6);
        dv_canvas_stroke(canvas, 3,
                         index == plot->chosen ? dv_palette_accent(canvas->dark)
                                               : dv_palette_ink(canvas->dark, 0.5));
    }
}

/* The ramp spans the intervals too, and a fair part of the measure's scale, so that it does not make much of
 * a difference that is small or may be chance. */
static DvEstimate span_ramp(const DvSweepResult *result, DvMeasure measure)
{
    const DvEstimate span = span_cells(result, measure, true);
    const double scale = dv_measure_is_share(measure) ? 1 : span.high;
    const double width = MAX(span.high - span.low, LEAST_RAMP * scale);
    const double low = MAX(0, MIN((span.low + span.high - width) / 2, scale - width));
    return (DvEstimate){.low = low, .high = low + width};
}

static void draw_key(const DvSweepPlot *plot, const DvCanvas *canvas, double x, double y, DvEstimate span)
{
    const double em = canvas->em;
    const DvTextStyle quiet = {.strength = 0.65};
    g_autofree char *low = dv_measure_format(plot->measure, span.low);
    g_autofree char *high = dv_measure_format(plot->measure, span.high);
    const double ramp = round(x + dv_canvas_text(canvas, x, y, quiet, low) + 0.4 * em);
    dv_picture_draw_ramp(canvas, (DvBox){ramp, round(y - 4), round(5 * em), 8}, DV_RAMP_VALUE);
    dv_canvas_text(canvas, ramp + 5.4 * em, y, quiet, high);
}

static void draw_grid(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const DvSweepResult *result = plot->result;
    const double em = canvas->em;
    const DvEstimate span = span_ramp(result, plot->measure);
    for (int i = 0; i < result->n_cells; i++) {
        const DvBox cell = place_cell(result, box, em, i);
        draw_grid_cell(
            plot, canvas, dv_box_inset(cell, 2), i,
            fmax(0, (result->cells[i].measures[plot->measure].value - span.low) / (span.high - span.low)));

        g_autofree char *column = i < result->axes[0].count ? name_value(plot, 0, i) : NULL;
        g_autofree char *row =
            i % result->axes[0].count == 0 ? name_value(plot, 1, i / result->axes[0].count) : NULL;
        if (column)
            dv_canvas_text(canvas, cell.x + cell.width / 2, cell.y + cell.height + 0.9 * em,
                           (DvTextStyle){.align = 0.5, .room = cell.width}, column);
        if (row)
            dv_canvas_text(canvas, cell.x - 0.4 * em, cell.y + cell.height / 2,
                           (DvTextStyle){.align = 1, .room = cell.x - box.x - 1.8 * em}, row);
    }

    const DvTextStyle quiet = {.align = 0.5, .strength = 0.65};
    const double used = dv_canvas_title(canvas, box, 0.75 * em, _(dv_measure_labels[plot->measure]));
    draw_key(plot, canvas, box.x + used + 1.2 * em, box.y + 0.75 * em, span);
    dv_canvas_text(canvas, (place_cell(result, box, em, 0).x + box.x + box.width) / 2,
                   box.y + box.height - 0.7 * em, quiet, _(result->axes[0].setting->label));
    dv_canvas_turned_text(canvas, round(box.x + 0.6 * em), round(box.y + box.height / 2), -G_PI_2, quiet,
                          _(result->axes[1].setting->label));
}

void dv_sweep_plot_draw(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox box)
{
    (plot->result->axes[1].setting ? draw_grid : draw_curve)(plot, canvas, box);
    dv_canvas_text(canvas, box.x + box.width,
                   plot->result->axes[1].setting ? box.y + box.height - 0.7 * canvas->em
                                                 : box.y + 0.75 * canvas->em,
                   /* xgettext:no-c-format */
                   (DvTextStyle){.align = 1, .strength = 0.65}, _("with 95% intervals"));
}

int dv_sweep_plot_find(const DvSweepPlot *plot, DvBox box, double em, double x, double y)
{
    if (!plot->result->axes[1].setting) {
        g_autoptr(DvChart) chart = make_curve(plot);
        return (int)lround(dv_chart_locate(chart, place_curve(box, em), em, x));
    }
    for (int i = 0; i < plot->result->n_cells; i++)
        if (dv_box_contains(place_cell(plot->result, box, em, i), x, y))
            return i;
    return -1;
}

/* ---- Yield against distance ---- */

static DvAxis frame_cells(const DvSweepResult *result, DvMeasure measure)
{
    const DvEstimate span = span_cells(result, measure, false);
    const double unit = dv_chart_round_up(MAX(span.high - span.low, 0.05) / 6);
    return (DvAxis){.low = MAX(0, (ceil(span.low / unit) - 1) * unit),
                    .high = (floor(span.high / unit) + 1) * unit};
}

static DvChart *make_trade_off(const DvSweepPlot *plot)
{
    DvAxis distance = frame_cells(plot->result, DV_MEASURE_DISTANCE);
    DvAxis found = frame_cells(plot->result, DV_MEASURE_FOUND);
    distance.label = _(dv_measure_labels[DV_MEASURE_DISTANCE]);
    found.high = MIN(found.high, 1) + 0.03 * (found.high - found.low); /* Room for a star at 100% */
    found.percent = true;
    return dv_chart_new(_("Seeds found against distance"), distance, found);
}

static DvPoint place_point(const DvChart *chart, const DvCell *cell, DvBox box, double em)
{
    return dv_chart_place(chart, box, em, cell->measures[DV_MEASURE_DISTANCE].value,
                          cell->measures[DV_MEASURE_FOUND].value);
}

void dv_sweep_plot_draw_trade_off(const DvSweepPlot *plot, const DvCanvas *canvas, DvBox box)
{
    g_autoptr(DvChart) chart = make_trade_off(plot);
    dv_chart_draw(chart, canvas, box, NAN);
    for (int unbeaten = 0; unbeaten < 2; unbeaten++) {
        for (int i = 0; i < plot->result->n_cells; i++) {
            const DvCell *cell = &plot->result->cells[i];
            if (cell->found == 0 || cell->unbeaten != unbeaten)
                continue;
            const DvPoint at = place_point(chart, cell, box, canvas->em);
            if (unbeaten)
                dv_canvas_star(canvas, at.x, at.y, 0.75 * canvas->em, dv_palette_model(canvas->dark, 1));
            else
                dv_canvas_marker(canvas, at.x, at.y, 0.28 * canvas->em, 0);
            draw_attention(plot, canvas, i, at);
        }
    }
}

int dv_sweep_plot_find_trade_off(const DvSweepPlot *plot, DvBox box, double em, double x, double y)
{
    g_autoptr(DvChart) chart = make_trade_off(plot);
    double nearest = 1.5 * em;
    int found = -1;
    for (int i = 0; i < plot->result->n_cells; i++) {
        const DvPoint at = place_point(chart, &plot->result->cells[i], box, em);
        if (plot->result->cells[i].found > 0 && hypot(at.x - x, at.y - y) < nearest) {
            nearest = hypot(at.x - x, at.y - y);
            found = i;
        }
    }
    return found;
}

char *dv_sweep_plot_describe(const DvSweepPlot *plot)
{
    GString *text = g_string_new(_(dv_measure_labels[plot->measure]));
    for (int cell = 0; cell < plot->result->n_cells; cell++) {
        const DvCell *own = &plot->result->cells[cell];
        g_autofree char *name = dv_sweep_plot_name_cell(plot, cell);
        if ((plot->chosen >= 0 ? cell == plot->chosen : own->unbeaten) &&
            isfinite(own->measures[plot->measure].value))
            g_string_append_printf(text, "; %s: %.3g", name, own->measures[plot->measure].value);
    }
    return g_string_free(text, FALSE);
}
