#include "draw/map-plot.h"

#include "draw/changes.h"
#include "draw/map-regions.h"
#include "draw/picture.h"

static const DvShape map_shape = {.width = DV_MAP_COLUMNS, .height = DV_MAP_ROWS, .channels = 1};

DvBox dv_map_plot_fit(DvBox box, double em)
{
    DvBox map = dv_picture_fit(map_shape, (DvBox){box.x, box.y, 0.63 * box.width, box.height - 1.8 * em});
    map.x = box.x;
    map.y = box.y;
    return map;
}

bool dv_map_plot_locate(DvBox box, double em, double x, double y, DvMapCell *cell)
{
    const DvBox map = dv_map_plot_fit(box, em);
    if (!dv_box_contains(map, x, y))
        return false;
    *cell = (DvMapCell){(int)((x - map.x) / map.width * DV_MAP_COLUMNS),
                        (int)((y - map.y) / map.height * DV_MAP_ROWS)};
    return true;
}

static DvBox place(DvBox map, DvPlanePoint point)
{
    return (DvBox){
        .x = map.x + (DV_MAP_SEED_COLUMN + 0.5 + point.along * DV_MAP_UNIT) * map.width / DV_MAP_COLUMNS,
        .y = map.y + (DV_MAP_SEED_ROW + 0.5 - point.across * DV_MAP_UNIT) * map.height / DV_MAP_ROWS};
}

static void draw_dot(const DvCanvas *canvas, DvBox at, double radius, DvColor color)
{
    for (int pass = 0; pass < 2; pass++) {
        cairo_arc(canvas->cr, at.x, at.y, pass ? radius : radius + 1.5, 0, 2 * G_PI);
        dv_canvas_fill(canvas, pass ? color : dv_palette_paper(canvas->dark));
    }
}

static void draw_tag(const DvCanvas *canvas, DvBox at, const char *text)
{
    const DvTextStyle style = {.align = 0.5, .bold = true};
    const double width = dv_canvas_measure(canvas, style, text) + canvas->em;
    dv_canvas_fill_box(canvas, (DvBox){at.x - width / 2, at.y + 1.1 * canvas->em, width, 1.6 * canvas->em},
                       canvas->em, dv_color_fade(dv_palette_paper(canvas->dark), 0.9));
    dv_canvas_text(canvas, at.x, at.y + 1.9 * canvas->em, style, text);
}

/* Dotted, with a ring at its end. */
static void draw_ghost(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box, bool is_large)
{
    cairo_t *cr = canvas->cr;
    const DvColor ink = dv_palette_ink(canvas->dark, 0.7);
    DvBox end = {0};
    for (guint step = 0; step < plot->pinned->len; step++) {
        end = place(box, plot->ghost[step]);
        cairo_line_to(cr, end.x, end.y);
    }
    cairo_save(cr);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_dash(cr, (const double[]){0, is_large ? 5.5 : 3}, 2, 0);
    dv_canvas_stroke(canvas, is_large ? 3 : 1.5, ink);
    cairo_restore(cr);
    draw_dot(canvas, end, is_large ? 6.5 : 2.5, ink);
    draw_dot(canvas, end, is_large ? 2.5 : 0, dv_palette_paper(canvas->dark));
}

/* Above its end. It stays on the map even if the end does not. */
static void tag_ghost(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const DvBox end = place(box, plot->ghost[plot->pinned->len - 1]);
    const double em = canvas->em;
    const DvBox tag = {CLAMP(end.x, box.x + 4.5 * em, box.x + box.width - 4.5 * em),
                       .y = CLAMP(end.y - 3.6 * em, box.y - 0.8 * em, box.y + box.height - 3 * em)};
    draw_tag(canvas, tag, dv_box_contains(box, end.x, end.y) ? _("Pinned") : _("Pinned, beyond"));
}

/* The steps that are still to come are dashed. */
static void draw_path(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box, bool is_large)
{
    const DvPlane *plane = plot->map->plane;
    const int last = plane->n_steps - 1;
    const int position = MIN(plot->position, last);
    const DvColor ink = dv_palette_ink(canvas->dark, 1);
    dv_canvas_clip(canvas, box, 6);
    cairo_set_line_join(canvas->cr, CAIRO_LINE_JOIN_ROUND);
    if (plot->ghost)
        draw_ghost(plot, canvas, box, is_large);
    for (int ahead = 1; ahead >= 0; ahead--) {
        for (int step = ahead ? position : 0; step <= (ahead ? last : position); step++)
            cairo_line_to(canvas->cr, place(box, plane->steps[step]).x, place(box, plane->steps[step]).y);
        cairo_set_dash(canvas->cr, (const double[]){4, 4}, 2 * ahead, 0);
        dv_canvas_stroke(canvas, !is_large ? 1 : ahead ? 1.5 : 2.5, dv_color_fade(ink, ahead ? 0.55 : 1));
    }
    for (int step = 0; is_large && step <= position; step++)
        draw_dot(canvas, place(box, plane->steps[step]), step == 0 ? 5 : 2.5, ink);

    const DvBox end = place(box, plane->steps[last]);
    const bool found = dv_decision_map_get_end(plot->map)->ascent->state == DV_ASCENT_FOUND;
    if (is_large && found) {
        dv_canvas_star(canvas, end.x, end.y, 13, dv_palette_paper(canvas->dark));
        dv_canvas_star(canvas, end.x, end.y, 10, ink);
    }
    if (!is_large || !found || position < last)
        draw_dot(canvas, place(box, plane->steps[position]), is_large ? 6 : 2.5,
                 dv_palette_accent(canvas->dark));
    if (is_large && plot->ghost)
        tag_ghost(plot, canvas, box);
    if (is_large) {
        draw_tag(canvas, place(box, plane->steps[0]), _("Seed"));
        draw_tag(canvas, end, found ? _("Finding") : _("Last step"));
    }
    if (plot->chosen) {
        const DvBox at = place(box, dv_map_cell_get_point(*plot->chosen));
        dv_canvas_line(canvas, at.x, box.y, at.x, box.y + box.height, dv_color_fade(ink, 0.5));
        dv_canvas_line(canvas, box.x, at.y, box.x + box.width, at.y, dv_color_fade(ink, 0.5));
    }
    cairo_restore(canvas->cr);
}

static const DvAscent *get_step(const DvMapPlot *plot)
{
    return dv_frames_get_ascent(plot->map->frames, MIN(plot->position, plot->map->plane->n_steps - 1));
}

static char *name_answer(const DvMapPlot *plot, int model)
{
    const DvSuite *suite = plot->map->suite;
    const DvAnswer answer = get_step(plot)->answers[model];
    const float *says = plot->chosen ? dv_decision_map_get(plot->map, *plot->chosen) : NULL;
    if (says ? isnan(says[model]) : !dv_answer_is_finite(answer))
        return g_strdup(_("not finite"));
    return suite->task.regress ? dv_task_format(&suite->task, says ? says[model] : answer.value)
                               : g_strdup(suite->classes[says ? (int)says[model] : answer.class]);
}

static void draw_input(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const DvSuite *suite = plot->map->suite;
    const DvAscent *step = get_step(plot);
    const double em = canvas->em;
    g_auto(DvInput) input = plot->chosen
                                ? dv_plane_make_input(plot->map->plane, dv_map_cell_get_point(*plot->chosen))
                                : dv_input_copy(step->input);
    g_autofree char *title = plot->chosen ? g_strdup(_("The input at this point"))
                                          : g_strdup_printf(_("The input at step %d"), step->step);
    dv_canvas_title(canvas, box, 0.7 * em, title);
    DvBox picture = {box.x, box.y + 1.8 * em, 0.46 * box.width, box.height - 1.8 * em};
    if (suite->features) {
        dv_changes_draw_brief(canvas, picture, step->seed, input);
    } else {
        const DvBox fitted = dv_picture_fit(suite->input, picture);
        picture = (DvBox){picture.x, round(picture.y), fitted.width, fitted.height};
        dv_picture_draw(canvas, picture, suite->input, input.pixels);
    }

    const double pitch = MIN(picture.height / suite->n_models, 3.6 * em);
    const double x = picture.x + picture.width + 2.2 * em;
    const double room = box.x + box.width - x;
    for (int k = 0; k < suite->n_models; k++) {
        const double y = picture.y + (k + 0.5) * pitch;
        const bool tall = pitch >= 2.8 * em;
        g_autofree char *answer = name_answer(plot, k);
        dv_canvas_marker(canvas, x - em, y, 0.4 * em, k);
        if (tall)
            dv_canvas_text(canvas, x, y - 0.8 * em, (DvTextStyle){.strength = 0.65, .room = room},
                           suite->models[k].name);
        dv_canvas_text(canvas, x, tall ? y + 0.55 * em : y,
                       (DvTextStyle){.bold = true,
                                     .size = tall ? 1.4 : 1,
                                     .room = room,
                                     .among = (const char *const *)suite->classes},
                       answer);
    }
}

/* Returns the height that they take. */
static double draw_models(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const DvSuite *suite = plot->map->suite;
    const double em = canvas->em;
    const int columns = CLAMP(suite->n_models, 2, suite->n_models > 6 ? 4 : 3);
    const int rows = (suite->n_models + columns - 1) / columns;
    const DvBox size =
        dv_picture_fit(map_shape, (DvBox){0, 0, (box.width + 8) / columns - 8, box.height / rows - 2 * em});
    for (int k = 0; k < suite->n_models; k++) {
        const div_t at = div(k, columns);
        const DvBox map = {round(box.x + at.rem * (size.width + 8)),
                           round(box.y + 1.6 * em + at.quot * (size.height + 2 * em)), size.width,
                           size.height};
        dv_canvas_marker(canvas, map.x + 0.4 * em, map.y - 0.9 * em, 0.35 * em, k);
        dv_canvas_text(canvas, map.x + 1.1 * em, map.y - 0.9 * em,
                       (DvTextStyle){.bold = true, .room = map.width - 1.1 * em}, suite->models[k].name);
        dv_map_draw_regions(canvas, map, plot->map, k);
        draw_path(plot, canvas, map, false);
    }
    return rows * (size.height + 2 * em);
}

static const char *remark_on_pinned(const DvMapPlot *plot)
{
    return dv_frames_get_ascent(plot->pinned, 0)->seed_index == get_step(plot)->seed_index
               ? _("The pinned ascent is dotted. Its end lies off the plane, so the colour there is not its "
                   "result.")
               : _("The pinned ascent began at another seed, so it is not on this map.");
}

static void draw_key(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const double em = canvas->em;
    const DvBox swatch = {round(box.x), round(box.y + 0.2 * em), round(2 * em), round(1.2 * em)};
    const DvAscent *end = dv_decision_map_get_end(plot->map)->ascent;
    dv_canvas_fill_box(canvas, swatch, 3, dv_map_get_split_color(canvas->dark, end->dissenter));
    dv_canvas_clip(canvas, swatch, 3);
    dv_map_hatch(canvas, swatch);
    cairo_restore(canvas->cr);
    const double used = dv_canvas_paragraph(
        canvas, (DvBox){box.x + 2.6 * em, box.y, box.width - 2.6 * em, 4.2 * em}, (DvTextStyle){0},
        plot->map->suite->n_models > 2
            ? _("They disagree. The colour is that of the model that stands apart, or grey if the others "
                "differ too.")
            : _("They disagree. The colour is that of the model that stands apart."));
    g_autofree char *notes =
        g_strjoin(" ", plot->pinned ? remark_on_pinned(plot) : "",
                  plot->map->suite->task.regress
                      ? _("In the small maps, orange is a higher value than on the seed, and blue a lower.")
                  : plot->map->suite->task.tags ? _("The map shows only the tag of the last step. A line is "
                                                    "where its model changes its answer to that.")
                                                : _("A line is where its model changes its answer."),
                  _("The path is a shadow: its steps lie off the plane, and most points of the plane break "
                    "the constraint."),
                  NULL);
    if (box.height - used > 2 * em)
        dv_canvas_paragraph(canvas,
                            (DvBox){box.x, box.y + used + 0.5 * em, box.width, box.height - used - 0.5 * em},
                            (DvTextStyle){.strength = 0.65}, g_strchug(notes));
}

void dv_map_plot_draw(const DvMapPlot *plot, const DvCanvas *canvas, DvBox box)
{
    const double em = canvas->em;
    const DvPlane *plane = plot->map->plane;
    const DvBox map = dv_map_plot_fit(box, em);
    dv_map_draw_regions(canvas, map, plot->map, DV_ALL_MODELS);
    draw_path(plot, canvas, map, true);

    g_autofree char *axes =
        g_strdup_printf(plane->kind == DV_ACROSS_PATH
                            ? _("→ From the seed to the end: L2 %.2f.  ↑ The way that the path bends.")
                            : _("→ From the seed to the end: L2 %.2f.  ↑ More of the seed."),
                        plane->length);
    g_autofree char *sharp =
        g_strdup_printf(_("Sharpening: %.0f%%"), floor(100.0 * plot->map->n_known / DV_MAP_CELLS));
    const double y = map.y + map.height + 1.1 * em;
    const double used = plot->map->n_known < DV_MAP_CELLS
                            ? em + dv_canvas_text(canvas, map.x + map.width, y,
                                                  (DvTextStyle){.align = 1, .strength = 0.65}, sharp)
                            : 0;
    dv_canvas_text(canvas, map.x, y, (DvTextStyle){.strength = 0.65, .room = map.width - used}, axes);

    DvBox side = {map.x + map.width + 1.4 * em, box.y, box.width - map.width - 1.4 * em,
                  MIN(0.4 * box.height, 0.46 * (box.width - map.width) + em)};
    draw_input(plot, canvas, side);
    side.y += side.height + 0.7 * em;
    side.height = 0.62 * (box.y + box.height - side.y);
    side.y += draw_models(plot, canvas, side) + 0.4 * em;
    side.height = box.y + box.height - side.y;
    draw_key(plot, canvas, side);
}

char *dv_map_plot_describe(const DvMapPlot *plot)
{
    GString *text = g_string_new(NULL);
    if (plot->chosen)
        g_string_printf(text, _("At %.2f along and %.2f across:"), dv_map_cell_get_point(*plot->chosen).along,
                        dv_map_cell_get_point(*plot->chosen).across);
    else
        g_string_printf(
            text,
            _("The models disagree on %.0f%% of this plane through the seed and the end of its ascent."),
            100 * dv_decision_map_measure_splits(plot->map));
    for (int k = 0; plot->chosen && k < plot->map->suite->n_models; k++) {
        g_autofree char *answer = name_answer(plot, k);
        g_string_append_c(text, ' ');
        g_string_append_printf(text, _("%s says %s."), plot->map->suite->models[k].name, answer);
    }
    if (plot->pinned && !plot->chosen)
        g_string_append_printf(text, " %s", remark_on_pinned(plot));
    return g_string_free(text, FALSE);
}
