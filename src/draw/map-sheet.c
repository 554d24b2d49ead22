#include "draw/map-sheet.h"

#include "base/text.h"
#include "draw/narration.h"
#include "draw/picture.h"

/* In ems. */
#define GAP 0.6
#define CAPTION 1.45
#define LEAST_SIDE 4.6
#define MOST_SIDE 17.0
#define VALUE_WIDTH 4.6
#define CLASS_WIDTH 8.5
#define VALUE_HEIGHT 2.3

/* In pixels. A map up to the first of these has a pixel for each cell, and a gaze is blended at the second.
 */
#define LARGEST_WHOLE 112
#define LARGEST_GAZE 168

#define N_SHADES 256

static const DvSuite *get_suite(const DvMapSheet *sheet)
{
    return sheet->frame->suite;
}

/* The names of the classes if the maps are their scores, and else NULL. */
static char *const *get_classes(const DvMapSheet *sheet)
{
    const DvSuite *suite = get_suite(sheet);
    const DvModel *model = &suite->models[sheet->leaf.model];
    const int node = dv_suite_get_vertex(suite, sheet->leaf)->node;
    return (node == model->logits || node == model->graph->output) && sheet->maps->kind == DV_MAPS_VALUES &&
                   !suite->task.regress && sheet->maps->count == suite->n_classes
               ? suite->classes
               : NULL;
}

/* ---- Places ---- */

static DvTiling make_tiling(double width, double height, int count, DvBox box, double em)
{
    DvTiling tiling = {0, round(width), round(height), round(width + GAP * em),
                       .pitch_y = round(height + (CAPTION + 0.2) * em)};
    tiling.columns = CLAMP((int)((box.width - 6 + GAP * em) / tiling.pitch_x), 1, count);
    tiling.x = 3;
    tiling.length = ceil((double)count / tiling.columns) * tiling.pitch_y + 3;
    return tiling;
}

DvTiling dv_map_sheet_tile(const DvMapSheet *sheet, DvBox box, double em)
{
    const DvLayerMaps *maps = sheet->maps;
    const double zoom = sheet->zoom;
    if (maps->kind == DV_MAPS_VALUES)
        return make_tiling((get_classes(sheet) ? CLASS_WIDTH : VALUE_WIDTH) * em * MAX(zoom, 0.8),
                           VALUE_HEIGHT * em * MAX(zoom, 0.8), maps->count, box, em);

    const DvShape input = get_suite(sheet)->input;
    const double aspect = CLAMP(maps->kind == DV_MAPS_GAZES ? (double)input.width / input.height
                                                            : (double)maps->columns / maps->rows,
                                0.5, 4);
    const double least =
        MAX((maps->kind >= DV_MAPS_GAZES ? 2 : 1) * LEAST_SIDE * em, MIN(maps->columns, LARGEST_WHOLE));
    double side = MOST_SIDE * em;
    while (side > least && make_tiling(side, side / aspect, maps->count, box, em).length > box.height)
        side--;
    side = MAX(MIN(side * zoom, box.width - 6), 0.75 * LEAST_SIDE * em);
    return make_tiling(side, side / aspect, maps->count, box, em);
}

DvBox dv_map_sheet_get_tile(const DvMapSheet *sheet, const DvTiling *tiling, int place)
{
    const div_t at = div(place, tiling->columns);
    return (DvBox){tiling->x + at.rem * tiling->pitch_x, 3 + at.quot * tiling->pitch_y - round(sheet->scroll),
                   tiling->width, tiling->height};
}

int dv_map_sheet_find(const DvMapSheet *sheet, const DvTiling *tiling, double x, double y, int *cell)
{
    const DvLayerMaps *maps = sheet->maps;
    const DvBox first = dv_map_sheet_get_tile(sheet, tiling, 0);
    const double column = floor((x - first.x) / tiling->pitch_x);
    const double place = floor((y - first.y) / tiling->pitch_y) * tiling->columns + column;
    *cell = -1;
    if (column < 0 || column >= tiling->columns || place < 0 || place >= maps->count)
        return -1;
    const DvBox tile = dv_map_sheet_get_tile(sheet, tiling, (int)place);
    if (dv_box_contains(tile, x, y))
        *cell = (int)((y - tile.y) / tile.height * maps->rows) * maps->columns +
                (int)((x - tile.x) / tile.width * maps->columns);
    return (int)place;
}

DvNeuronId dv_map_sheet_get_neuron(const DvMapSheet *sheet, int place)
{
    const DvLayerBlock *block = dv_suite_get_block(get_suite(sheet), sheet->leaf);
    return block->n_neurons > 0
               ? (DvNeuronId){sheet->leaf.model, block->first_neuron + dv_map_sheet_get_map(sheet, place)}
               : DV_NO_NEURON_ID;
}

/* ---- Drawing ---- */

typedef struct {
    const DvMapSheet *sheet;
    const DvCanvas *canvas;
    uint32_t shades[N_SHADES];
    double heat_reach;
    int columns, rows; /* Of a tile's image */
    uint32_t *pixels;
    guint8 *greys; /* The input at that size, under gazes */
} Painting;

static DvRamp get_ramp(const DvLayerMaps *maps)
{
    return maps->is_signed ? DV_RAMP_CHANGE : DV_RAMP_VALUE;
}

static bool has_own_ramps(const DvMapSheet *sheet)
{
    return !sheet->shares_ramp && sheet->maps->kind != DV_MAPS_VALUES;
}

static int find_shade(float value, float gain, bool is_signed)
{
    const float along = isfinite(value) ? value * gain : 0;
    return (int)(CLAMP(is_signed ? (along + 1) / 2 : along, 0, 1) * (N_SHADES - 2) + 0.5F);
}

static guint8 *dup_greys(DvInput input, int columns, int rows)
{
    const DvShape shape = input.shape;
    guint8 *greys = g_new0(guint8, (gsize)columns * rows);
    for (int p = 0; p < columns * rows; p++) {
        const gsize position = (gsize)(p / columns) * shape.height / rows * shape.width +
                               (gsize)(p % columns) * shape.width / columns;
        const float value = input.pixels[position * shape.channels + shape.channels / 2];
        greys[p] = (guint8)(value > 0 ? MIN(value, 255) : 0);
    }
    return greys;
}

/* The picture shows through most where the head looks least. `share` is that of the shade, in 256ths. */
static uint32_t blend(uint32_t shade, uint32_t grey, uint32_t share)
{
    const uint32_t rest = grey * (256 - share);
    return 0xff000000U | (((shade & 0xff00ffU) * share + rest * 0x10001U) >> 8 & 0xff00ffU) |
           (((shade & 0xff00U) * share + rest * 0x100U) >> 8 & 0xff00U);
}

static void draw_map(const Painting *self, int index, DvBox tile)
{
    const DvLayerMaps *maps = self->sheet->maps;
    const float *map = dv_layer_maps_get(maps, index);
    const float reach = has_own_ramps(self->sheet) ? maps->peaks[index] : (float)maps->reach;
    const float gain = reach >= FLT_MIN ? 1 / reach : 0;
    const int zero = find_shade(0, 0, maps->is_signed);
    g_autofree int *cells = g_new(int, self->columns);
    g_autofree int *shades = g_new0(int, self->columns);
    for (int x = 0; x < self->columns; x++)
        cells[x] = (int)((gint64)x * maps->columns / self->columns);
    for (int y = 0, before = -1; y < self->rows; y++) {
        const int row = (int)((gint64)y * maps->rows / self->rows);
        for (int x = 0; row != before && x < self->columns; x++)
            shades[x] = find_shade(map[(gsize)row * maps->columns + cells[x]], gain, maps->is_signed);
        before = row;
        for (int x = 0, p = y * self->columns; x < self->columns; x++, p++)
            self->pixels[p] = !self->greys ? self->shades[shades[x]]
                                           : blend(self->shades[shades[x]], self->greys[p],
                                                   150 + (ABS(shades[x] - zero) << maps->is_signed) * 3 / 8);
    }
    dv_canvas_pixels(self->canvas, tile, self->pixels, self->columns, self->rows);
}

/* Numerals straight from the font, since laying out hundreds of them would take most of a frame. */
static void draw_numeral(const DvCanvas *canvas, double x, double y, double align, DvColor color,
                         const char *text)
{
    cairo_text_extents_t extents;
    cairo_text_extents(canvas->cr, text, &extents);
    dv_canvas_set_color(canvas, color);
    cairo_move_to(canvas->cr, round(x - align * extents.x_advance), round(y + 0.33 * canvas->em));
    cairo_show_text(canvas->cr, text);
    cairo_new_path(canvas->cr);
}

static void draw_value(const Painting *self, int index, DvBox tile)
{
    const DvLayerMaps *maps = self->sheet->maps;
    const float value = maps->values[index];
    const DvColor fill = dv_palette_ramp(self->canvas->dark, get_ramp(maps),
                                         maps->reach > 0 && isfinite(value) ? value / maps->reach : 0);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(text, sizeof text, value == 0 || fabsf(value) >= 1000 ? "%.2g" : "%.2f", value);
    cairo_rectangle(self->canvas->cr, tile.x, tile.y, tile.width, tile.height);
    dv_canvas_fill(self->canvas, fill);
    draw_numeral(self->canvas, tile.x + tile.width / 2, tile.y + tile.height / 2, 0.5,
                 dv_color_fade(dv_color_contrast(fill), value == 0 ? 0.45 : 1), text);
}

/* A neuron's caption begins with its cell of the heatmap. */
static void draw_caption(const Painting *self, int place, DvBox tile)
{
    const DvMapSheet *sheet = self->sheet;
    const DvCanvas *canvas = self->canvas;
    const int index = dv_map_sheet_get_map(sheet, place);
    const DvNeuronId id = dv_map_sheet_get_neuron(sheet, place);
    const DvColor ink = dv_palette_ink(canvas->dark, canvas->high_contrast ? 1 : 0.7);
    const double y = tile.y + tile.height + 0.5 * CAPTION * canvas->em;
    const double side = round(canvas->em);
    double x = tile.x;
    if (id.model >= 0) {
        const DvHeatStrip cell = {id.neuron, 1, x, round(y - side / 2), side, side,
                                  1,         1, 1, .has_signs = true};
        dv_heatmap_draw_strip(&sheet->heatmap, canvas, id.model, &cell, self->heat_reach);
        if (sheet->heatmap.pushed[id.model] == id.neuron)
            dv_heatmap_mark_strip(&sheet->heatmap, canvas, id.model, &cell);
        x += side + 0.3 * canvas->em;
    }
    const DvTextStyle style = {.size = 0.92, .strength = 0.7, .room = tile.x + tile.width - x};
    g_autofree char *text = g_strdup_printf(sheet->maps->kind >= DV_MAPS_GAZES ? _("Head %d") : "%d", index);
    if (get_classes(sheet))
        dv_canvas_text(canvas, x, y, style, get_classes(sheet)[index]);
    else if (sheet->maps->kind < DV_MAPS_GAZES)
        draw_numeral(canvas, x, y, 0, ink, text);
    else if (dv_canvas_text(canvas, x, y, style, text) + 3.6 * canvas->em < tile.width) {
        g_autofree char *peak =
            g_strdup_printf("%.3g%%", dv_round_to_digits(100 * sheet->maps->peaks[index], "%.2g"));
        draw_numeral(canvas, tile.x + tile.width, y, 1, ink, peak);
    }
}

static void draw_marks(const Painting *self, int place, DvBox tile)
{
    const DvMapSheet *sheet = self->sheet;
    const DvLayerMaps *maps = sheet->maps;
    const DvCanvas *canvas = self->canvas;
    const DvNeuronId id = dv_map_sheet_get_neuron(sheet, place);
    const bool is_chosen =
        place == sheet->cursor || (id.model >= 0 && id.model == sheet->heatmap.chosen.model &&
                                   id.neuron == sheet->heatmap.chosen.neuron);
    if (is_chosen || place == sheet->hovered) {
        dv_canvas_round_box(canvas, dv_box_inset(tile, -1.5), 3);
        dv_canvas_stroke(canvas, 3,
                         is_chosen ? dv_palette_accent(canvas->dark) : dv_palette_ink(canvas->dark, 0.4));
    }
    if (maps->kind == DV_MAPS_GAZES && maps->query != DV_USUAL_QUERY) {
        const DvRect cell = {maps->query % maps->columns, maps->query / maps->columns, 1, 1};
        const DvBox box = dv_picture_place((DvShape){maps->rows, maps->columns, 1}, tile, cell);
        for (int pass = 0; pass < 2; pass++) {
            dv_canvas_round_box(canvas, dv_box_inset(box, -1), 2);
            dv_canvas_stroke(canvas, pass ? 1.5 : 3.5,
                             pass ? dv_palette_ink(true, 1) : dv_palette_ink(false, 1));
        }
    }
}

void dv_map_sheet_draw(const DvMapSheet *sheet, const DvCanvas *canvas, DvBox box)
{
    const DvLayerMaps *maps = sheet->maps;
    const DvTiling tiling = dv_map_sheet_tile(sheet, box, canvas->em);
    const bool gazes = maps->kind == DV_MAPS_GAZES;
    Painting self = {sheet, canvas, .heat_reach = dv_heatmap_find_reach(&sheet->heatmap),
                     .columns = (int)MIN(tiling.width, gazes ? LARGEST_GAZE : maps->columns),
                     .rows = (int)MIN(tiling.height, gazes ? LARGEST_GAZE : maps->rows)};
    g_autofree uint32_t *pixels = g_new0(uint32_t, (gsize)self.columns * self.rows);
    g_autofree guint8 *greys = gazes ? dup_greys(sheet->frame->ascent->input, self.columns, self.rows) : NULL;
    self.pixels = pixels;
    self.greys = greys;
    for (int i = 0; i < N_SHADES; i++) {
        const double along = (double)i / (N_SHADES - 2);
        self.shades[i] = dv_color_pack(
            dv_palette_ramp(canvas->dark, get_ramp(maps), maps->is_signed ? 2 * along - 1 : along));
    }

    const PangoFontDescription *font = pango_layout_get_font_description(canvas->layout);
    cairo_select_font_face(canvas->cr, pango_font_description_get_family(font), CAIRO_FONT_SLANT_NORMAL,
                           CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(canvas->cr, round(0.92 * canvas->em));
    for (int place = (int)(sheet->scroll / tiling.pitch_y) * tiling.columns; place < maps->count; place++) {
        const DvBox tile = dv_map_sheet_get_tile(sheet, &tiling, place);
        if (tile.y >= box.height)
            break;
        (maps->kind == DV_MAPS_VALUES ? draw_value : draw_map)(&self, dv_map_sheet_get_map(sheet, place),
                                                               tile);
        draw_caption(&self, place, tile);
        draw_marks(&self, place, tile);
    }
}

void dv_map_sheet_draw_key(const DvMapSheet *sheet, const DvCanvas *canvas, DvBox box)
{
    const DvLayerMaps *maps = sheet->maps;
    const DvTextStyle style = {.align = 1, .strength = 0.65};
    const double em = canvas->em;
    const double y = box.y + box.height / 2;
    const bool is_own = has_own_ramps(sheet);
    g_autofree char *high =
        is_own ? g_strdup(_("the map’s peak")) : g_strdup_printf(maps->is_signed ? "+%g" : "%g", maps->reach);
    g_autofree char *low = !maps->is_signed ? g_strdup("0")
                           : is_own         ? g_strdup(_("−peak"))
                                            : g_strdup_printf("−%g", maps->reach);
    const char *name = maps->kind >= DV_MAPS_GAZES ? (maps->is_change ? _("change in weight") : _("weight"))
                       : maps->is_change           ? _("raw change")
                                                   : _("raw value");
    double x = box.x + box.width;
    x -= dv_canvas_text(canvas, x, y, style, high) + 6.5 * em;
    dv_picture_draw_ramp(canvas, (DvBox){round(x), round(y - 0.35 * em), round(6 * em), round(0.7 * em)},
                         get_ramp(maps));
    x -= dv_canvas_text(canvas, x - 0.5 * em, y, style, low) + 1.3 * em;
    if (x - dv_canvas_measure(canvas, style, name) >= box.x)
        dv_canvas_text(canvas, x, y, style, name);
}

/* ---- Words ---- */

static const char *explain_kind(const DvMapSheet *sheet)
{
    const DvLayerMaps *maps = sheet->maps;
    switch (maps->kind) {
    case DV_MAPS_PLACED:
        return _("Each map shows where on the input one channel responds.");
    case DV_MAPS_STORED:
        return _("These positions cannot be put on the input, so each map is as the layer stores it.");
    case DV_MAPS_VALUES:
        return _("This layer has no positions, so it has no maps: each channel is one value.");
    case DV_MAPS_WEIGHTS:
        return _("These keys cannot be put on a picture, so each map has a row of weights for each query.");
    default:
        return maps->query != DV_USUAL_QUERY
                   ? _("Where each head looks from the marked place. Click it again to go back.")
               : maps->has_class_token
                   ? _("Where each head looks from the class token. Click a place to look from there.")
                   : _("Where each head looks, over all places. Click a place to look from there.");
    }
}

char *dv_map_sheet_explain(const DvMapSheet *sheet)
{
    const DvLayerMaps *maps = sheet->maps;
    if (!maps->is_finite)
        return g_strdup(_("Some of these values are NaN or infinite. They have the colour of 0."));
    if (maps->is_change && maps->reach == 0)
        return g_strdup(_("Nothing here differs from the seed."));
    const char *hint = maps->kind >= DV_MAPS_GAZES                    ? NULL
                       : dv_map_sheet_get_neuron(sheet, 0).model >= 0 ? _("Click one to inspect it.")
                                                                      : _("They do not count as neurons.");
    return g_strjoin(" ", explain_kind(sheet), hint, NULL);
}

char *dv_map_sheet_describe(const DvMapSheet *sheet, int place, int cell)
{
    const DvLayerMaps *maps = sheet->maps;
    const int index = dv_map_sheet_get_map(sheet, place);
    const DvNeuronId id = dv_map_sheet_get_neuron(sheet, place);
    const float *map = dv_layer_maps_get(maps, index);
    g_autofree char *name =
        id.model >= 0 ? dv_narrate_neuron(get_suite(sheet), id.model, id.neuron)
                      : g_strdup_printf(maps->kind >= DV_MAPS_GAZES ? _("Head %d") : _("Channel %d"), index);
    float low = INFINITY;
    float high = -INFINITY;
    for (int i = 0; i < maps->rows * maps->columns; i++) {
        low = fminf(low, map[i]);
        high = fmaxf(high, map[i]);
    }
    GString *text = g_string_new(name);
    if (get_classes(sheet))
        g_string_append_printf(text, " (%s)", get_classes(sheet)[index]);
    g_string_append_c(text, '\n');
    if (maps->kind == DV_MAPS_VALUES)
        g_string_append_printf(text, maps->is_change ? _("Raw change %.3g") : _("Raw value %.3g"), map[0]);
    else
        g_string_append_printf(
            text, maps->is_change ? _("Raw changes from %.3g to %.3g") : _("Raw values from %.3g to %.3g"),
            low, high);
    if (maps->kind != DV_MAPS_VALUES && cell >= 0)
        g_string_append_printf(g_string_append_c(text, '\n'), _("%.3g in row %d, column %d"), map[cell],
                               cell / maps->columns, cell % maps->columns);
    return g_string_free(text, FALSE);
}
