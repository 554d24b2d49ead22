#include "draw/map-regions.h"

#include "search/task/values.h"

#define MOST_LABELS 12

DvColor dv_map_get_split_color(bool dark, int model)
{
    return model == DV_UNSET ? dv_color_mix(dv_palette_paper(dark), dv_palette_ink(dark, 1), 0.42)
                             : dv_color_mix(dv_palette_paper(dark), dv_palette_model(dark, model), 0.62);
}

/* A model stands apart only if the others agree among themselves. */
static bool stands_apart(const DvDecisionMap *map, DvMapCell cell, int model)
{
    const float *says = dv_decision_map_get(map, cell);
    const double gap =
        map->suite->task.regress ? dv_values_get_gap(dv_decision_map_get_end(map)->ascent)->gap : 0;
    for (int k = 0; k < map->suite->n_models; k++)
        for (int j = 0; j < k; j++)
            if (k != model && j != model && !(fabsf(says[k] - says[j]) <= gap))
                return false;
    return true;
}

static DvColor color_by(bool dark, const DvDecisionMap *map, DvMapCell cell, int model, int dissenter)
{
    const DvAscent *seed = dv_frames_get_ascent(map->frames, 0);
    const float said = dv_decision_map_get(map, cell)[MAX(model, 0)];
    if (dissenter != DV_UNSET)
        return dv_map_get_split_color(dark, stands_apart(map, cell, dissenter) ? dissenter : DV_UNSET);
    if (isnan(said))
        return dv_palette_paper(dark);
    if (!map->suite->task.regress)
        return dv_palette_class(dark, (int)said, dv_decision_map_get_end(map)->ascent->seed_class);
    return model == DV_ALL_MODELS
               ? dv_palette_class(dark, 0, 0)
               : dv_palette_ramp(dark, DV_RAMP_CHANGE,
                                 (said - seed->answers[model].value) / (2 * dv_values_get_gap(seed)->gap));
}

void dv_map_hatch(const DvCanvas *canvas, DvBox box)
{
    for (int x = -(int)box.height; x < box.width; x += 8) {
        cairo_move_to(canvas->cr, box.x + x, box.y + box.height);
        cairo_rel_line_to(canvas->cr, box.height, -box.height);
    }
    dv_canvas_stroke(canvas, 1.2, dv_color_fade(dv_palette_paper(canvas->dark), 0.55));
}

static double place_x(DvBox box, double column)
{
    return box.x + column * box.width / DV_MAP_COLUMNS;
}

static double place_y(DvBox box, double row)
{
    return box.y + row * box.height / DV_MAP_ROWS;
}

static void hatch_splits(const DvCanvas *canvas, DvBox box, const bool *splits)
{
    for (int row = 0; row < DV_MAP_ROWS; row++) {
        for (int column = 0; column < DV_MAP_COLUMNS; column++) {
            const int start = column;
            while (column < DV_MAP_COLUMNS && splits[row * DV_MAP_COLUMNS + column])
                column++;
            if (column > start)
                cairo_rectangle(canvas->cr, round(place_x(box, start)), round(place_y(box, row)),
                                round(place_x(box, column)) - round(place_x(box, start)),
                                round(place_y(box, row + 1)) - round(place_y(box, row)));
        }
    }
    cairo_save(canvas->cr);
    cairo_clip(canvas->cr);
    dv_map_hatch(canvas, box);
    cairo_restore(canvas->cr);
}

static bool differ(float said, float other)
{
    return said != other && !(isnan(said) && isnan(other));
}

/* Marching squares: a border passes halfway between two neighbours with different classes. */
static void draw_border(const DvCanvas *canvas, DvBox box, const DvDecisionMap *map, int model)
{
    static const DvMapCell corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    for (int i = 0; i < DV_MAP_CELLS - DV_MAP_COLUMNS; i++) {
        const DvMapCell cell = {i % DV_MAP_COLUMNS, i / DV_MAP_COLUMNS};
        for (int side = 0, crossed = 0; side < 4 && cell.column + 1 < DV_MAP_COLUMNS; side++) {
            const DvMapCell a = {cell.column + corners[side].column, cell.row + corners[side].row};
            const DvMapCell b = {cell.column + corners[side + 1].column, cell.row + corners[side + 1].row};
            if (differ(dv_decision_map_get(map, a)[model], dv_decision_map_get(map, b)[model]))
                (crossed++ ? cairo_line_to : cairo_move_to)(canvas->cr,
                                                            place_x(box, (a.column + b.column + 1) / 2.0),
                                                            place_y(box, (a.row + b.row + 1) / 2.0));
        }
    }
    dv_canvas_stroke(canvas, box.width > 2 * DV_MAP_COLUMNS ? 2 : 1.2, dv_palette_model(canvas->dark, model));
}

static bool say_alike(const DvDecisionMap *map, int a, int b, int model)
{
    const int n_models = map->suite->n_models;
    for (int k = MAX(model, 0); k < (model == DV_ALL_MODELS ? n_models : model + 1); k++)
        if (differ(map->says[a * n_models + k], map->says[b * n_models + k]))
            return false;
    return true;
}

/* For each cell, how many cells it lies from the edge of its region. */
static guint8 *measure_depths(const DvDecisionMap *map, int model)
{
    static const int earlier[] = {1, DV_MAP_COLUMNS - 1, DV_MAP_COLUMNS, DV_MAP_COLUMNS + 1};
    guint8 *depths = g_malloc0(DV_MAP_CELLS);
    for (int way = 1; way >= -1; way -= 2) {
        for (int n = DV_MAP_COLUMNS; n < DV_MAP_CELLS - DV_MAP_COLUMNS; n++) {
            const int i = way > 0 ? n : DV_MAP_CELLS - 1 - n;
            if ((i + 1) % DV_MAP_COLUMNS < 2)
                continue;
            int depth = way > 0 ? G_MAXUINT8 : depths[i];
            for (gsize e = 0; e < G_N_ELEMENTS(earlier); e++)
                depth = MIN(depth, say_alike(map, i, i - way * earlier[e], model)
                                       ? depths[i - way * earlier[e]] + 1
                                       : 0);
            depths[i] = (guint8)depth;
        }
    }
    return depths;
}

/* Each class that has room gets its name, where its region is widest. The strip of the path is left free. */
static void draw_labels(const DvCanvas *canvas, DvBox box, const DvDecisionMap *map, int model,
                        const bool *splits)
{
    g_autofree guint8 *depths = measure_depths(map, model);
    int places[MOST_LABELS];
    int count = 0;
    const double cell = box.width / DV_MAP_COLUMNS;
    for (int i = 0; i < DV_MAP_CELLS; i++) {
        const int above = DV_MAP_SEED_ROW - i / DV_MAP_COLUMNS;
        if (splits[i] || isnan(map->says[i * map->suite->n_models + MAX(model, 0)]) ||
            depths[i] * cell < 0.6 * canvas->em || (model == DV_ALL_MODELS && above > -16 && above < 24))
            continue;
        int label = 0;
        while (label < count && !say_alike(map, places[label], i, model))
            label++;
        if (label == count ? count < MOST_LABELS : depths[i] > depths[places[label]]) {
            places[label] = i;
            count = MAX(count, label + 1);
        }
    }
    for (int label = 0; label < count; label++) {
        const DvMapCell at = {places[label] % DV_MAP_COLUMNS, places[label] / DV_MAP_COLUMNS};
        const char *name = map->suite->classes[(int)dv_decision_map_get(map, at)[MAX(model, 0)]];
        const double room = 2.4 * depths[places[label]] * cell;
        const double size = CLAMP(0.8 * room / dv_canvas_measure(canvas, (DvTextStyle){.bold = true}, name),
                                  0.85, model == DV_ALL_MODELS && room > 5 * canvas->em ? 2.2 : 1.1);
        dv_canvas_text(canvas, place_x(box, at.column + 0.5), place_y(box, at.row + 0.5),
                       (DvTextStyle){.align = 0.5,
                                     .bold = true,
                                     .strength = 0.6,
                                     .size = size,
                                     .room = room,
                                     .among = (const char *const *)map->suite->classes},
                       name);
    }
}

void dv_map_draw_regions(const DvCanvas *canvas, DvBox box, const DvDecisionMap *map, int model)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, DV_MAP_CELLS);
    g_autofree bool *splits = g_new0(bool, DV_MAP_CELLS);
    for (int i = 0; i < DV_MAP_CELLS; i++) {
        const DvMapCell cell = {i % DV_MAP_COLUMNS, i / DV_MAP_COLUMNS};
        if (i > 0 && say_alike(map, i, i - 1, model)) {
            pixels[i] = pixels[i - 1];
            splits[i] = splits[i - 1];
            continue;
        }
        const int dissenter = model == DV_ALL_MODELS ? dv_decision_map_find_dissenter(map, cell) : DV_UNSET;
        pixels[i] = dv_color_pack(color_by(canvas->dark, map, cell, model, dissenter));
        splits[i] = dissenter != DV_UNSET;
    }

    dv_canvas_clip(canvas, box, 6);
    dv_canvas_pixels(canvas, box, pixels, DV_MAP_COLUMNS, DV_MAP_ROWS);
    hatch_splits(canvas, box, splits);
    cairo_set_line_cap(canvas->cr, CAIRO_LINE_CAP_ROUND);
    for (int k = 0; !map->suite->task.regress && k < map->suite->n_models; k++)
        if (model == DV_ALL_MODELS || model == k)
            draw_border(canvas, box, map, k);
    if (!map->suite->task.regress)
        draw_labels(canvas, box, map, model, splits);
    cairo_restore(canvas->cr);
}
