#include "draw/chart.h"

static const DvTextStyle quiet = {.strength = 0.65, .size = 0.92};

/* A chart while it is being drawn. */
#define LEGEND_ROW 1.3 /* In ems */

typedef struct {
    const DvChart *chart;
    const DvCanvas *canvas;
    DvBox area; /* Between the axes */
} Plot;

static void series_free(gpointer data)
{
    DvSeries *series = data;
    g_free(series->name);
    g_array_unref(series->points);
    g_free(series);
}

DvChart *dv_chart_new(const char *title, DvAxis x, DvAxis y)
{
    g_assert(x.high > x.low && y.high > y.low);
    DvChart *chart = g_new(DvChart, 1);
    *chart =
        (DvChart){g_strdup(title), x,           y, g_ptr_array_new_with_free_func(series_free), .cursor = NAN,
                  .level = NAN,    .floor = NAN};
    return chart;
}

DvChart *dv_chart_new_over(const char *title, const char *label, GStrv names)
{
    const DvAxis x = {label, -0.5, MAX(g_strv_length(names), 1) - 0.5, true,
                      .names = *names ? (const char *const *)names : NULL};
    DvChart *chart = dv_chart_new(title, x, (DvAxis){.high = 1});
    chart->names = names;
    return chart;
}

void dv_chart_free(DvChart *chart)
{
    g_free(chart->title);
    g_strfreev(chart->names);
    g_clear_pointer(&chart->ghost, dv_chart_free);
    g_ptr_array_unref(chart->series);
    g_free(chart);
}

DvSeries *dv_chart_add_series(DvChart *chart, const char *name, int color)
{
    DvSeries *series = g_new(DvSeries, 1);
    *series = (DvSeries){g_strdup(name), color, .points = g_array_new(false, false, sizeof(DvPoint))};
    g_ptr_array_add(chart->series, series);
    return series;
}

void dv_series_add_point(DvSeries *series, DvPoint point)
{
    if (isfinite(point.x) && isfinite(point.y))
        g_array_append_val(series->points, point);
}

void dv_series_add(DvSeries *series, double x, double y)
{
    dv_series_add_point(series, (DvPoint){x, y, NAN, .high = NAN});
}

void dv_chart_set_ghost(DvChart *chart, DvChart *ghost, const char *key)
{
    g_free(ghost->title);
    ghost->title = g_strdup(key);
    for (guint i = ghost->series->len; i-- > 0;)
        if (((const DvSeries *)ghost->series->pdata[i])->is_faint)
            g_ptr_array_remove_index(ghost->series, i);
    chart->ghost = ghost;
    chart->x.high = fmax(chart->x.high, ghost->x.high);
    chart->y.low = fmin(chart->y.low, ghost->y.low);
    chart->y.high = fmax(chart->y.high, ghost->y.high);
    chart->note = NULL;
}

double dv_chart_round_up(double value)
{
    const double power = pow(10, floor(log10(value)));
    const double lead = value / power - 1e-9;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

DvAxis dv_axis_count_up_to(const char *label, int count, int least)
{
    return (DvAxis){.label = label, .high = dv_chart_round_up(MAX(count, least)), .whole = true};
}

void dv_chart_fit(DvChart *chart, bool from_zero)
{
    double low = fmin(from_zero ? 0 : INFINITY, chart->floor);
    double high = fmax(from_zero ? 0 : -INFINITY, chart->level + 0.15 * fabs(chart->level));
    for (guint s = 0; s < chart->series->len; s++) {
        const GArray *points = ((const DvSeries *)chart->series->pdata[s])->points;
        for (guint i = 0; i < points->len; i++) {
            const DvPoint point = g_array_index(points, DvPoint, i);
            low = fmin(low, fmin(point.y, point.low));
            high = fmax(high, fmax(point.y, fmax(point.high, chart->names ? point.most : NAN)));
        }
    }
    if (!isfinite(high - low))
        return;
    const double unit = dv_chart_round_up((high > low ? fmax(high - low, 1e-4 * fabs(high)) : 0.01) / 5);
    chart->y.high = fmax(ceil(high / unit - 1e-9), floor(low / unit) + 1) * unit;
    chart->y.low = floor(low / unit) * unit;
}

static DvBox find_area(const DvChart *chart, DvBox box, double em)
{
    const bool has_long_ticks = chart->y.high - chart->y.low < 0.05;
    const double left = round((has_long_ticks ? 4.2 : 3.2) * em);
    const double top = round(2.4 * em);
    return (DvBox){box.x + left, box.y + top, MAX(box.width - left - round(0.9 * em), 1),
                   MAX(box.height - top - round(2.5 * em), 1)};
}

double dv_chart_locate(const DvChart *chart, DvBox box, double em, double pixel)
{
    const DvBox area = find_area(chart, box, em);
    return chart->x.low + CLAMP((pixel - area.x) / area.width, 0, 1) * (chart->x.high - chart->x.low);
}

static double share_of(const DvAxis *axis, double value)
{
    return CLAMP((value - axis->low) / (axis->high - axis->low), 0, 1);
}

static double to_x(const Plot *plot, double x)
{
    return plot->area.x + plot->area.width * share_of(&plot->chart->x, x);
}

static double to_y(const Plot *plot, double y)
{
    return plot->area.y + plot->area.height * (1 - share_of(&plot->chart->y, y));
}

DvPoint dv_chart_place(const DvChart *chart, DvBox box, double em, double x, double y)
{
    const Plot plot = {chart, NULL, find_area(chart, box, em)};
    return (DvPoint){to_x(&plot, x), to_y(&plot, y), NAN, .high = NAN};
}

static char *format_value(const DvAxis *axis, double value)
{
    if (axis->names)
        return g_strdup(axis->names[lround(value)]);
    if (axis->percent)
        return g_strdup_printf("%.*g%%", axis->high - axis->low < 0.02 * axis->high ? 4 : 3,
                               fabs(value) < 5e-4 * MIN(axis->high, 1) ? 0 : 100 * value);
    return g_strdup_printf(axis->whole || (fabs(value) >= 1000 && fabs(value) < 1e5) ? "%.0f" : "%.3g",
                           value + 0.0);
}

static void draw_ticks(const Plot *plot, bool upright)
{
    const DvCanvas *canvas = plot->canvas;
    const DvAxis *axis = upright ? &plot->chart->y : &plot->chart->x;
    const DvBox area = plot->area;
    const double most =
        MAX(1, upright ? MIN(area.height / (1.7 * canvas->em), 12) : area.width / (4.5 * canvas->em));
    const double spacing = MAX(dv_chart_round_up((axis->high - axis->low) / most), axis->whole ? 1 : 0);
    const double first = ceil(axis->low / spacing - 1e-9);
    for (int i = 0; i <= most && (first + i) * spacing <= axis->high + 1e-9 * spacing; i++) {
        const double value = (first + i) * spacing;
        g_autofree char *text = format_value(axis, value);
        DvTextStyle style = quiet;
        style.align = upright ? 1 : 0.5;
        style.keeps_end = plot->chart->lined;
        style.room = plot->chart->names && !upright ? area.width * spacing / (axis->high - axis->low) : 0;
        if (upright) {
            const double y = to_y(plot, value);
            dv_canvas_line(canvas, area.x, y, area.x + area.width, y,
                           dv_palette_ink(canvas->dark, value == 0 ? 0.3 : 0.09));
            dv_canvas_text(canvas, area.x - 0.6 * canvas->em, y, style, text);
        } else {
            dv_canvas_text(canvas, to_x(plot, value), area.y + area.height + 0.9 * canvas->em, style, text);
        }
    }
}

static double measure_legend(const DvCanvas *canvas, const GPtrArray *all, guint from, guint to)
{
    double width = 0;
    for (guint i = from; i < to; i++)
        width += dv_canvas_measure(canvas, (DvTextStyle){0}, ((const DvSeries *)all->pdata[i])->name) +
                 2 * canvas->em;
    return width;
}

/* In the lower right corner of the plot, which rising curves leave empty. */
static void draw_inner_legend(const Plot *plot, const GPtrArray *all)
{
    const double em = plot->canvas->em;
    const DvBox area = plot->area;
    double width = 0;
    for (guint i = 0; i < all->len; i++)
        width = MAX(width, measure_legend(plot->canvas, all, i, i + 1));
    const int columns = width > 0.36 * area.width && area.height > 2 * all->len * LEGEND_ROW * em ? 1 : 2;
    const int rows = ((int)all->len + columns - 1) / columns;
    width = MIN(width, 0.72 * area.width / columns);
    g_autofree const char **names = g_new0(const char *, all->len + 1);
    for (guint i = 0; i < all->len; i++)
        names[i] = ((const DvSeries *)all->pdata[i])->name;
    for (int i = 0; i < (int)all->len; i++) {
        const DvSeries *series = all->pdata[i];
        const double x = area.x + area.width - (i < rows ? columns : 1) * width;
        const double y = area.y + area.height - (rows - i % rows - 0.2) * LEGEND_ROW * em;
        dv_canvas_marker(plot->canvas, x + 0.5 * em, y, 0.32 * em, series->color);
        dv_canvas_text(plot->canvas, x + 1.2 * em, y,
                       (DvTextStyle){.strength = 0.8, .room = width - 1.5 * em, .among = names},
                       series->name);
    }
}

/* The legend stands beside the title, under the plot, partly in each, or else inside the plot. Returns
 * whether any is under.
 */
static bool draw_heading(const Plot *plot, DvBox box)
{
    const DvCanvas *canvas = plot->canvas;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; plot->chart->series->len > 1 && i < plot->chart->series->len; i++)
        if (!((const DvSeries *)plot->chart->series->pdata[i])->is_faint)
            g_ptr_array_add(all, plot->chart->series->pdata[i]);
    const double em = canvas->em;
    const double beside_title = box.width - dv_canvas_title(canvas, box, 0.75 * em, plot->chart->title);
    const double beside_label = box.width - dv_canvas_measure(canvas, quiet, plot->chart->x.label);
    guint above = measure_legend(canvas, all, 0, all->len) <= beside_title ? all->len : 0;
    while (above < all->len && measure_legend(canvas, all, above, all->len) > beside_label)
        above++;
    const bool fits = measure_legend(canvas, all, 0, above) <= beside_title;
    if (!fits && plot->area.height > (all->len / 2.0 + 3) * LEGEND_ROW * em) {
        draw_inner_legend(plot, all);
        return false;
    }
    above = fits ? above : all->len;

    /* With no room for names the markers still match those beside the models' names elsewhere. */
    const double room = (beside_title - em) / MAX(all->len, 1) - 2 * em;
    const bool named = fits || room > 3.6 * em;
    double x = box.x + box.width;
    for (guint i = all->len; (fits || room > -0.8 * em) && i-- > 0;) {
        const DvSeries *series = all->pdata[i];
        const double y = i < above ? box.y + 0.75 * em : plot->area.y + plot->area.height + 2 * em;
        x = i + 1 == above ? box.x + box.width : x;
        if (named)
            x -= dv_canvas_text(canvas, x, y,
                                (DvTextStyle){.align = 1, .strength = 0.65, .room = fits ? 0 : room},
                                series->name);
        dv_canvas_marker(canvas, x - 0.7 * em, y, 0.32 * em, series->color);
        x -= named ? 2 * em : 1.2 * em;
    }
    return above < all->len;
}

/* Adds the points from `from` to `to` to the path, leaving out those that fall on the same pixel column. */
static void trace(const Plot *plot, const DvSeries *series, double from, double to)
{
    cairo_t *cr = plot->canvas->cr;
    double last_x = -INFINITY;
    for (guint i = 0; i < series->points->len; i++) {
        const DvPoint point = g_array_index(series->points, DvPoint, i);
        if (point.x < from || point.x > to ||
            (to_x(plot, point.x) < last_x + 1 && i + 1 < series->points->len))
            continue;
        last_x = to_x(plot, point.x);
        cairo_line_to(cr, last_x, to_y(plot, point.y));
    }
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
}

static void draw_line(const Plot *plot, const DvSeries *series, double from, double to, double alpha)
{
    cairo_t *cr = plot->canvas->cr;
    const DvColor color = dv_palette_model(plot->canvas->dark, series->color);
    trace(plot, series, from, to);
    cairo_set_dash(cr, (const double[]){6, 3}, series->color >= DV_N_MODEL_COLORS ? 2 : 0, 0);
    dv_canvas_stroke(plot->canvas, plot->canvas->em / (series->is_faint ? 10 : 5.5),
                     dv_color_fade(color, series->is_faint ? 0.7 * alpha : alpha));
    cairo_set_dash(cr, NULL, 0, 0);
}

static void stroke_ghost(const DvCanvas *canvas, DvColor color)
{
    cairo_set_dash(canvas->cr, (const double[]){0.3 * canvas->em, 0.2 * canvas->em}, 2, 0);
    dv_canvas_stroke(canvas, canvas->em / 7, dv_color_fade(color, canvas->high_contrast ? 1 : 0.8));
    cairo_set_dash(canvas->cr, NULL, 0, 0);
}

/* Each line ends in its model's marker, made hollow. The key stands under the plot, or else at its top. */
static void draw_ghost(const Plot *plot, bool has_room_below)
{
    const DvCanvas *canvas = plot->canvas;
    const DvChart *ghost = plot->chart->ghost;
    const double em = canvas->em;
    for (guint i = 0; i < ghost->series->len; i++) {
        const DvSeries *series = ghost->series->pdata[i];
        if (series->points->len == 0)
            continue;
        const DvPoint end = g_array_index(series->points, DvPoint, series->points->len - 1);
        trace(plot, series, -INFINITY, INFINITY);
        stroke_ghost(canvas, dv_palette_model(canvas->dark, series->color));
        dv_canvas_marker(canvas, to_x(plot, end.x), to_y(plot, end.y), 0.38 * em, series->color);
        cairo_arc(canvas->cr, to_x(plot, end.x), to_y(plot, end.y), 0.16 * em, 0, 2 * G_PI);
        dv_canvas_fill(canvas, dv_palette_paper(canvas->dark));
    }

    const DvBox area = plot->area;
    const double right = area.x + area.width + 0.9 * em;
    const double y = round(has_room_below ? area.y + area.height + 2 * em : area.y - 0.55 * em);
    DvTextStyle style = quiet;
    style.align = 1;
    style.room = has_room_below ? area.width / 2 - 3 * em : area.width;
    const double left = right - dv_canvas_text(canvas, right, y, style, ghost->title) - 0.4 * em;
    cairo_move_to(canvas->cr, left, y + 0.5);
    cairo_rel_line_to(canvas->cr, ghost->series->len > 0 ? -1.4 * em : 0, 0);
    stroke_ghost(canvas, dv_palette_ink(canvas->dark, 0.9));
}

/* Intervals, as bars, and markers. */
static void draw_points(const Plot *plot, const DvSeries *series)
{
    const DvCanvas *canvas = plot->canvas;
    for (guint i = 0; i < series->points->len; i++) {
        const DvPoint point = g_array_index(series->points, DvPoint, i);
        const double x = to_x(plot, point.x);
        if (isfinite(point.low) && isfinite(point.high)) {
            dv_canvas_fill_box(canvas,
                               (DvBox){x - 0.4 * canvas->em, to_y(plot, point.high), 0.8 * canvas->em,
                                       to_y(plot, point.low) - to_y(plot, point.high)},
                               3, dv_color_fade(dv_palette_model(canvas->dark, series->color), 0.25));
        }
        dv_canvas_marker(canvas, x, to_y(plot, point.y), 0.33 * canvas->em, series->color);
    }
}

static void draw_band(const Plot *plot, const DvSeries *series)
{
    const int count = (int)series->points->len;
    for (int i = 0; i < 2 * count; i++) {
        const DvPoint point = g_array_index(series->points, DvPoint, i < count ? i : 2 * count - 1 - i);
        cairo_line_to(plot->canvas->cr, to_x(plot, point.x), to_y(plot, i < count ? point.low : point.high));
    }
    dv_canvas_fill(plot->canvas, dv_color_fade(dv_palette_model(plot->canvas->dark, series->color), 0.18));
}

/* A bar for each point, or a box for one with an interval. */
static void draw_bars(const Plot *plot, guint index)
{
    const DvCanvas *canvas = plot->canvas;
    const DvSeries *series = plot->chart->series->pdata[index];
    const DvColor color = dv_palette_model(canvas->dark, series->color);
    const double count = plot->chart->series->len;
    const double width =
        MIN(0.8 * plot->area.width / (plot->chart->x.high - plot->chart->x.low) / count, 3 * canvas->em);
    for (guint i = 0; i < series->points->len; i++) {
        const DvPoint point = g_array_index(series->points, DvPoint, i);
        const double x = to_x(plot, point.x) + width * (index + 0.5 - count / 2);
        const bool is_box = isfinite(point.low);
        const double bottom = to_y(plot, is_box ? point.low : 0);
        cairo_rectangle(canvas->cr, x - 0.44 * width, bottom, 0.88 * width,
                        to_y(plot, is_box ? point.high : point.y) - bottom);
        dv_canvas_fill(canvas, dv_color_fade(color, is_box ? 0.35 : 0.75));
        if (is_box) {
            dv_canvas_line(canvas, x, to_y(plot, point.least), x, to_y(plot, point.most), color);
            dv_canvas_line(canvas, x - 0.44 * width, to_y(plot, point.y), x + 0.44 * width,
                           to_y(plot, point.y), color);
        }
        if (width >= 0.7 * canvas->em)
            dv_canvas_marker(canvas, x, to_y(plot, point.y), 0.3 * canvas->em, series->color);
    }
}

static const DvPoint *find_nearest(const DvSeries *series, double x)
{
    const DvPoint *nearest = NULL;
    for (guint i = 0; i < series->points->len; i++) {
        const DvPoint *point = &g_array_index(series->points, DvPoint, i);
        if (!nearest || fabs(point->x - x) < fabs(nearest->x - x))
            nearest = point;
    }
    return nearest;
}

static void mark_nearest(const Plot *plot, const DvSeries *series, double x, double radius)
{
    const DvPoint *point = find_nearest(series, x);
    if (point && (!series->is_faint || point->x <= x))
        dv_canvas_marker(plot->canvas, to_x(plot, point->x), to_y(plot, point->y),
                         (series->is_faint ? 0.6 : 1) * radius * plot->canvas->em, series->color);
}

static void draw_markers(const Plot *plot, double x)
{
    const DvBox area = plot->area;
    dv_canvas_line(plot->canvas, to_x(plot, x), area.y, to_x(plot, x), area.y + area.height,
                   dv_palette_ink(plot->canvas->dark, 0.3));
    for (guint i = 0; i < plot->chart->series->len; i++)
        mark_nearest(plot, plot->chart->series->pdata[i], x, 0.36);
}

/* Two markers along each line, each series at its own places, so that colour is not all that tells them
 * apart. */
static void draw_tags(const Plot *plot)
{
    const DvAxis *axis = &plot->chart->x;
    const GPtrArray *all = plot->chart->series;
    for (guint i = 0; i < 2 * all->len; i++) {
        const double x = axis->low + (axis->high - axis->low) * (0.15 + 0.6 * (i + 0.5) / (2 * all->len));
        mark_nearest(plot, all->pdata[i % all->len], x, 0.33);
    }
}

static void draw_level(const Plot *plot)
{
    const DvBox area = plot->area;
    const double y = to_y(plot, plot->chart->level);
    if (!isnan(plot->chart->floor)) {
        cairo_rectangle(plot->canvas->cr, area.x, y, area.width, to_y(plot, plot->chart->floor) - y);
        dv_canvas_fill(plot->canvas, dv_palette_ink(plot->canvas->dark, 0.06));
    }
    cairo_set_dash(plot->canvas->cr, (const double[]){4, 3}, 2, 0);
    dv_canvas_line(plot->canvas, area.x, y, area.x + area.width, y, dv_palette_ink(plot->canvas->dark, 0.6));
    cairo_set_dash(plot->canvas->cr, NULL, 0, 0);
    dv_canvas_text(plot->canvas, area.x + area.width, y - 0.7 * plot->canvas->em,
                   (DvTextStyle){.align = 1, .strength = 0.65}, plot->chart->level_label);
}

/* A series' value, with that of its ghost in brackets. Free the result. */
static char *read_series(const DvChart *chart, const DvSeries *series, double x)
{
    const DvPoint *point = find_nearest(series, x);
    char *own =
        point && (!series->is_faint || point->x == x) ? format_value(&chart->y, point->y) : g_strdup("–");
    for (guint i = 0; chart->ghost && i < chart->ghost->series->len; i++) {
        const DvSeries *ghost = chart->ghost->series->pdata[i];
        point = g_str_equal(ghost->name, series->name) ? find_nearest(ghost, x) : NULL;
        if (point && point->x == x) {
            g_autofree char *now = own;
            g_autofree char *then = format_value(&chart->y, point->y);
            return g_strdup_printf("%s (%s)", now, then);
        }
    }
    return own;
}

static void draw_read_out(const Plot *plot, DvBox box, double x)
{
    const DvCanvas *canvas = plot->canvas;
    const DvChart *chart = plot->chart;
    const double em = canvas->em;
    const double row = MIN(1.4 * em, box.height / (chart->series->len + 1.6));
    const double width = (chart->ghost ? 14 : 11) * em;
    const double height = (chart->series->len + 1.6) * row;
    const double left = to_x(plot, x) + (to_x(plot, x) + width + em > box.x + box.width ? -width - em : em);
    const DvBox card = {round(MAX(left, box.x)) + 0.5,
                        round(MIN(plot->area.y, box.y + box.height - height)) + 0.5, width,
                        round(height) - 1};
    draw_markers(plot, x);
    dv_canvas_round_box(canvas, card, 6);
    dv_canvas_set_color(canvas, dv_color_fade(dv_palette_paper(canvas->dark), 0.95));
    cairo_fill_preserve(canvas->cr);
    dv_canvas_set_color(canvas, dv_palette_ink(canvas->dark, 0.2));
    cairo_stroke(canvas->cr);

    for (guint i = 0; i <= chart->series->len; i++) {
        const DvSeries *series = i > 0 ? chart->series->pdata[i - 1] : NULL;
        g_autofree char *value = series ? read_series(chart, series, x) : format_value(&chart->x, x);
        const double y = card.y + (i + 0.8) * row;
        const double used = dv_canvas_text(canvas, card.x + width - 0.6 * em, y,
                                           (DvTextStyle){.align = 1, .bold = !series}, value);
        if (series)
            dv_canvas_marker(canvas, card.x + em, y, 0.3 * em, series->color);
        dv_canvas_text(canvas, card.x + (series ? 1.7 : 0.6) * em, y,
                       (DvTextStyle){.bold = !series, .room = width - used - 2.6 * em},
                       series ? series->name : chart->x.label);
    }
}

static const DvSeries *find_first_bold(const DvChart *chart)
{
    guint i = 0;
    while (i + 1 < chart->series->len && ((const DvSeries *)chart->series->pdata[i])->is_faint)
        i++;
    return chart->series->pdata[i];
}

void dv_chart_draw(const DvChart *chart, const DvCanvas *canvas, DvBox box, double pointer)
{
    const Plot plot = {chart, canvas, find_area(chart, box, canvas->em)};
    const DvBox area = plot.area;
    DvTextStyle centred = quiet;
    centred.align = 0.5;
    centred.room = area.width;
    const bool shares_row = draw_heading(&plot, box);
    draw_ticks(&plot, true);
    draw_ticks(&plot, false);
    dv_canvas_text(canvas, shares_row ? box.x : area.x + area.width / 2,
                   area.y + area.height + 2 * canvas->em, shares_row ? quiet : centred, chart->x.label);
    if (chart->note)
        dv_canvas_text(canvas, area.x + area.width / 2, area.y + area.height / 2 - 0.7 * canvas->em, centred,
                       chart->note);
    if (!isnan(chart->level))
        draw_level(&plot);
    if (chart->ghost)
        draw_ghost(&plot, !shares_row);

    const double cursor = isnan(chart->cursor) || chart->unfaded ? INFINITY : chart->cursor;
    for (guint i = 0; i < chart->series->len; i++) {
        if (chart->names && !chart->lined) {
            draw_bars(&plot, i);
            continue;
        }
        if (chart->banded)
            draw_band(&plot, chart->series->pdata[i]);
        draw_line(&plot, chart->series->pdata[i], cursor, INFINITY, 0.3);
        draw_line(&plot, chart->series->pdata[i], -INFINITY, cursor, 1);
        if (chart->dotted)
            draw_points(&plot, chart->series->pdata[i]);
    }
    if (!isnan(chart->cursor))
        draw_markers(&plot, chart->cursor);
    else if (!chart->dotted && !chart->names)
        draw_tags(&plot);

    const DvPoint *nearest =
        !isnan(pointer) && chart->series->len > 0
            ? find_nearest(find_first_bold(chart), dv_chart_locate(chart, box, canvas->em, pointer))
            : NULL;
    if (nearest)
        draw_read_out(&plot, box, nearest->x);
}

static void describe(GString *text, const DvChart *chart)
{
    g_string_append_printf(text, "%s%s", text->len > 0 ? "\n" : "", chart->title);
    for (guint i = 0; i < chart->series->len; i++) {
        const DvSeries *series = chart->series->pdata[i];
        g_string_append_printf(text, "\n%s", series->name);
        for (guint p = 0; p < series->points->len; p++) {
            const DvPoint *point = &g_array_index(series->points, DvPoint, p);
            if (p > 0 && p + 1 < series->points->len && point->x != chart->cursor && !chart->names)
                continue;
            g_autofree char *x = format_value(&chart->x, point->x);
            g_autofree char *y = format_value(&chart->y, point->y);
            g_string_append_printf(text, "; %s %s: %s", chart->x.label, x, y);
        }
    }
}

char *dv_chart_describe(const DvChart *chart)
{
    GString *text = g_string_new(NULL);
    describe(text, chart);
    if (chart->ghost)
        describe(text, chart->ghost);
    return g_string_free(text, FALSE);
}
