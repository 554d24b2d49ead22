#include "draw/why.h"

#include "graph/cut.h"
#include "settings/settings.h"

/* Grad-CAM's grid is enlarged to about this many cells a side, which Cairo then stretches smoothly. */
#define SMOOTH_SIDE 56

/* In a picture larger than this single pixels are too small to see, so each gets the mean of its neighbours.
 */
#define LARGE_SIDE 64

/* How much an overlay hides of a picture where it has nothing to show. */
#define VEIL 0.58

#define N_SHADES 255

typedef struct {
    float *values;
    int rows, columns;
} Field;

typedef DvColor (*ShadeFunc)(double value);

static DvColor shade_looks(double value)
{
    return dv_color_fade(dv_palette_ramp(true, DV_RAMP_VALUE, 0.92 * value), VEIL - 0.04 * value);
}

static DvColor shade_attribution(double value)
{
    return dv_color_fade(dv_palette_ramp(true, DV_RAMP_CHANGE, 0.85 * value),
                         VEIL + 0.12 + (0.88 - VEIL) * fabs(value));
}

static DvColor shade_change(double value)
{
    return dv_palette_ramp(true, DV_RAMP_CHANGE, value);
}

/* A signal's curves are drawn over these two. */
static DvColor shade_looks_lightly(double value)
{
    return dv_color_fade(dv_palette_ramp(true, DV_RAMP_VALUE, 0.8 * value), 0.7 * value);
}

static DvColor shade_attribution_lightly(double value)
{
    return dv_color_fade(dv_palette_ramp(true, DV_RAMP_CHANGE, copysign(0.67, value)), 0.8 * fabs(value));
}

static uint32_t *begin_image(int rows, int columns, cairo_surface_t **image)
{
    *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, columns, rows);
    return (uint32_t *)(gpointer)cairo_image_surface_get_data(*image); /* NULL if it is too large */
}

/* `reach` is the value at the end of the shades. It may be negative. */
static cairo_surface_t *paint(Field field, double reach, ShadeFunc shade)
{
    uint32_t shades[N_SHADES];
    for (int i = 0; i < N_SHADES; i++) {
        const DvColor color = shade(2.0 * i / (N_SHADES - 1) - 1);
        const double alpha = MAX(color.alpha, 0);
        shades[i] = (dv_color_pack(dv_color_mix((DvColor){0}, color, alpha)) & 0xffffff) |
                    (uint32_t)(255 * alpha + 0.5) << 24;
    }
    cairo_surface_t *image = NULL;
    uint32_t *pixels = begin_image(field.rows, field.columns, &image);
    if (!pixels) {
        cairo_surface_destroy(image);
        return NULL;
    }
    const double scale = reach != 0 ? 1 / reach : 0;
    for (int i = 0; i < field.rows * field.columns; i++) {
        const double value = field.values[i] * scale;
        pixels[i] =
            shades[(int)((N_SHADES - 1) / 2.0 * (1 + (isnan(value) ? 0 : CLAMP(value, -1, 1))) + 0.5)];
    }
    cairo_surface_mark_dirty(image);
    return image;
}

static cairo_surface_t *paint_input(DvShape shape, const float *values)
{
    cairo_surface_t *image = NULL;
    uint32_t *pixels = begin_image(shape.height, shape.width, &image);
    for (int p = 0; pixels && p < dv_shape_positions(shape); p++) {
        pixels[p] = 0xff;
        for (int c = 0; c < 3; c++) {
            const float value = values[p * shape.channels + (shape.channels == 3 ? c : 0)];
            pixels[p] = pixels[p] << 8 | (uint32_t)(value > 0 ? MIN(value, 255) : 0);
        }
    }
    cairo_surface_mark_dirty(image);
    return image;
}

static float find_largest(Field field)
{
    float largest = 0;
    for (int i = 0; i < field.rows * field.columns; i++)
        largest = MAX(largest, fabsf(field.values[i]));
    return largest;
}

/* Along the rows, by a running mean. The result is transposed, so that a second call does the columns. */
static Field blur_and_turn(Field taken, int radius)
{
    g_autofree float *from = taken.values;
    const Field turned = {g_new0(float, (gsize)taken.rows *taken.columns), taken.columns, taken.rows};
    for (int y = 0; y < taken.rows; y++) {
        const float *row = from + (gsize)y * taken.columns;
        double sum = 0;
        for (int x = -radius; x < taken.columns; x++) {
            sum +=
                (x + radius < taken.columns ? row[x + radius] : 0) - (x > radius ? row[x - radius - 1] : 0);
            if (x >= 0)
                turned.values[(gsize)x * taken.rows + y] =
                    (float)(sum / (MIN(x + radius, taken.columns - 1) - MAX(x - radius, 0) + 1));
        }
    }
    return turned;
}

static Field blur(Field taken, int radius)
{
    for (int pass = 0; radius > 0 && pass < 4; pass++)
        taken = blur_and_turn(taken, radius);
    return taken;
}

static Field flatten(const DvSuite *suite, const float *values)
{
    const DvShape plane = dv_plane_of(suite);
    const int side = MIN(plane.height, plane.width);
    return blur((Field){dv_plane_dup_sums(suite, values), plane.height, plane.width},
                side > LARGE_SIDE ? (side + LARGE_SIDE) / (2 * LARGE_SIDE) : 0);
}

/* A signal's moments may run along either side of a grid. */
static Field view_grid(const DvSuite *suite, const DvGrid *grid, float *values)
{
    return suite->features && MIN(grid->rows, grid->columns) == 1
               ? (Field){values, 1, dv_grid_count(grid)}
               : (Field){values, grid->rows, grid->columns};
}

static cairo_surface_t *paint_looks(const DvSuite *suite, Field grid)
{
    const int zoom = MAX(SMOOTH_SIDE / MAX(grid.rows, grid.columns), 1);
    Field large = {g_new0(float, (gsize)grid.rows *grid.columns *zoom *zoom), grid.rows * zoom,
                   grid.columns * zoom};
    for (int y = 0; y < large.rows; y++)
        for (int x = 0; x < large.columns; x++)
            large.values[y * large.columns + x] = grid.values[y / zoom * grid.columns + x / zoom];
    large = blur(large, (zoom + 1) / 3);
    cairo_surface_t *image =
        paint(large, find_largest(large), suite->features ? shade_looks_lightly : shade_looks);
    g_free(large.values);
    return image;
}

/* All models share one scale, so that one which was hardly moved looks so. A root brings out the faint parts.
 */
static void paint_attributions(DvWhy *self)
{
    const DvSuite *suite = self->explanation->suite;
    Field fields[DV_MAX_MODELS] = {{0}};
    float reach = 0;
    for (int k = 0; k < suite->n_models; k++) {
        if (!self->explanation->models[k].attribution)
            continue;
        fields[k] = flatten(suite, self->explanation->models[k].attribution);
        for (int i = 0; i < fields[k].rows * fields[k].columns; i++)
            fields[k].values[i] = copysignf(sqrtf(fabsf(fields[k].values[i])), fields[k].values[i]);
        reach = MAX(reach, find_largest(fields[k]));
    }
    for (int k = 0; k < suite->n_models; k++) {
        g_autofree float *values = fields[k].values;
        if (values)
            self->rows[k].attribution =
                paint(fields[k], 0.9 * dv_why_get_warm_sign(self) * reach,
                      suite->features ? shade_attribution_lightly : shade_attribution);
    }
}

static cairo_surface_t *paint_carrier(const DvSuite *suite, const DvGrid *grid, float *picture)
{
    const Field field = dv_grid_count(grid) > 0 ? view_grid(suite, grid, picture) : flatten(suite, picture);
    G_GNUC_UNUSED g_autofree float *own = field.values != picture ? field.values : NULL;
    return paint(field, 0.85 * find_largest(field), shade_change);
}

static void prepare_row(const DvExplanation *explanation, int k, DvWhyRow *row)
{
    const DvSuite *suite = explanation->suite;
    const DvReasons *own = &explanation->models[k];
    const bool has_plane = dv_plane_of(suite).width > 0;
    row->necks = dv_graph_find_necks(suite->models[k].graph, suite->models[k].graph->n_nodes - 1);
    row->cause = dv_cause_find(explanation, k);
    for (DvEnd end = 0; has_plane && end < DV_N_ENDS; end++)
        if (own->looks[end])
            row->looks[end] = paint_looks(
                suite, view_grid(suite, dv_explanation_get_looks_grid(explanation, k), own->looks[end]));
    for (int i = 0; i < own->n_carriers; i++) {
        const DvGrid *grid = dv_suite_get_grid(suite, k, own->sites.carrier);
        row->movers[i] = !has_plane && dv_grid_count(grid) == 0
                             ? dv_cause_find_mover(explanation, &own->carriers[i])
                             : DV_UNSET;
        if (has_plane && own->carriers[i].picture)
            row->carriers[i] = paint_carrier(suite, grid, own->carriers[i].picture);
    }
}

DvWhy *dv_why_new(DvExplanation *explanation)
{
    const DvSuite *suite = explanation->suite;
    DvWhy *self = g_atomic_rc_box_new0(DvWhy);
    self->explanation = explanation;
    for (DvEnd end = 0; !suite->features && end < DV_N_ENDS; end++)
        self->inputs[end] = paint_input(suite->input, explanation->inputs[end].pixels);
    for (int k = 0; k < suite->n_models; k++)
        prepare_row(explanation, k, &self->rows[k]);
    if (dv_plane_of(suite).width > 0)
        paint_attributions(self);
    return self;
}

DvWhy *dv_why_ref(DvWhy *why)
{
    return g_atomic_rc_box_acquire(why);
}

static void clear(gpointer data)
{
    DvWhy *self = data;
    for (DvEnd end = 0; end < DV_N_ENDS; end++)
        cairo_surface_destroy(self->inputs[end]);
    for (DvWhyRow *row = self->rows; row < self->rows + DV_MAX_MODELS; row++) {
        cairo_surface_destroy(row->looks[DV_AT_SEED]);
        cairo_surface_destroy(row->looks[DV_AT_INPUT]);
        cairo_surface_destroy(row->attribution);
        g_free(row->necks);
        for (int i = 0; i < DV_N_CARRIERS; i++)
            cairo_surface_destroy(row->carriers[i]);
    }
    dv_explanation_unref(self->explanation);
}

void dv_why_unref(DvWhy *why)
{
    g_atomic_rc_box_release_full(why, clear);
}
