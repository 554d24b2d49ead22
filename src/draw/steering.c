#include "draw/steering.h"

#include "draw/picture.h"
#include "train/synthetic/road-camera.h"

/* In metres. A path begins just below the picture's edge. */
#define NEAREST 3.0
#define FARTHEST 44.0
#define CAR_WIDTH 1.7

enum {
    N_PIECES = 28,
    N_CELLS = 25, /* Along each side, for the part of the picture that has changed */
};

static const DvColor outline = {0, 0, 0, 0.55};

DvSteering dv_steering_of_ascent(const DvAscent *ascent)
{
    DvSteering steering = {ascent->suite->n_models, .truth = ascent->truth,
                           .blamed = ascent->is_finding ? ascent->blamed : DV_UNSET, .seed = &ascent->seed,
                           .input = &ascent->input};
    for (int k = 0; k < steering.n_models; k++)
        steering.angles[k] = ascent->answers[k].value;
    return steering;
}

/* ---- Paths. A car that holds its wheel still drives along a circle. ---- */

typedef struct {
    double x, y;
} Point;

/* Where the road shows that lies `along` the path, and `aside` to the right of it. */
static Point project(DvBox picture, double angle, double along, double aside)
{
    const double bend = CLAMP(angle, -G_PI, G_PI) / DV_ROAD_STEERING_LENGTH;
    const double turn = bend * along;
    const double right = (fabs(turn) > 1e-6 ? (cos(turn) - 1) / bend : 0) + aside * cos(turn);
    const double ahead = MAX((fabs(turn) > 1e-6 ? sin(turn) / bend : along) + aside * sin(turn), 1);
    return (Point){picture.x + picture.width * (0.5 + DV_ROAD_FOCAL_X * right / ahead / DV_ROAD_SIDE),
                   picture.y + picture.height *
                                   (DV_ROAD_HORIZON + DV_ROAD_FOCAL_Y * DV_ROAD_CAMERA_HEIGHT / ahead) /
                                   DV_ROAD_SIDE};
}

/* Adds the line from one distance to another to the current path. */
static void trace(const DvCanvas *canvas, DvBox picture, double angle, double from, double to, double aside)
{
    for (int piece = 0; piece <= N_PIECES; piece++) {
        const Point point = project(picture, angle, from * pow(to / from, (double)piece / N_PIECES), aside);
        cairo_line_to(canvas->cr, point.x, point.y);
    }
}

static double get_pen(DvBox picture)
{
    return CLAMP(picture.height / 110, 1.2, 3.5);
}

/* Bright over dark, so that it shows on any road. */
static void stroke_twice(const DvCanvas *canvas, double width, DvColor color)
{
    dv_canvas_set_color(canvas, outline);
    cairo_set_line_width(canvas->cr, width + 1.5);
    cairo_stroke_preserve(canvas->cr);
    dv_canvas_stroke(canvas, width, color);
}

static void draw_swathe(const DvCanvas *canvas, DvBox picture, double angle, int model)
{
    if (!isfinite(angle))
        return;
    trace(canvas, picture, angle, NEAREST, FARTHEST, -CAR_WIDTH / 2);
    trace(canvas, picture, angle, FARTHEST, NEAREST, CAR_WIDTH / 2);
    dv_canvas_set_color(canvas, dv_color_fade(dv_palette_model(true, model), 0.38));
    cairo_fill_preserve(canvas->cr);
    dv_canvas_stroke(canvas, 0.7 * get_pen(picture), dv_palette_model(true, model));
}

static void draw_truth(const DvCanvas *canvas, DvBox picture, double angle)
{
    const double pen = 0.7 * get_pen(picture);
    if (!isfinite(angle))
        return;
    cairo_set_dash(canvas->cr, (const double[]){2 * pen, 3.5 * pen}, 2, 0);
    trace(canvas, picture, angle, NEAREST, FARTHEST, 0);
    stroke_twice(canvas, pen, (DvColor){1, 1, 1, 1});
    cairo_set_dash(canvas->cr, NULL, 0, 0);
}

/* It ends in the model's sign, so that colour is not all that tells it. */
static void draw_line(const DvCanvas *canvas, DvBox picture, double angle, double length, int model)
{
    if (!isfinite(angle))
        return;
    DvCanvas on_road = *canvas;
    on_road.dark = true;
    const Point end = project(picture, angle, length, 0);
    trace(canvas, picture, angle, NEAREST, length, 0);
    stroke_twice(canvas, get_pen(picture), dv_palette_model(true, model));
    dv_canvas_marker(&on_road, end.x, end.y, 1.7 * get_pen(picture), model);
}

static void keep_off_change(const DvCanvas *canvas, DvBox picture, const DvInput *seed, const DvInput *input)
{
    const DvShape shape = seed->shape;
    bool changed[N_CELLS][N_CELLS] = {0};
    int count = 0;
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const div_t at = div(i / shape.channels, shape.width);
        bool *cell = &changed[at.quot * N_CELLS / shape.height][at.rem * N_CELLS / shape.width];
        count += !*cell && seed->pixels[i] != input->pixels[i];
        *cell |= seed->pixels[i] != input->pixels[i];
    }
    /* A change that lies right across the picture, as a shadow does, would leave only scraps of the paths. */
    const int across = MIN(shape.width, N_CELLS);
    bool spans = false;
    for (int row = 0; row < N_CELLS; row++) {
        int in_row = 0;
        for (int column = 0; column < N_CELLS; column++)
            in_row += changed[row][column];
        spans |= in_row == across;
    }
    if (count == 0 || spans || 2 * count > across * MIN(shape.height, N_CELLS))
        return;
    for (int row = 0; row < N_CELLS; row++) {
        for (int column = 0; column < N_CELLS; column++) {
            const int first = column;
            while (column < N_CELLS && !changed[row][column])
                column++;
            const DvBox run =
                dv_picture_place((DvShape){N_CELLS, N_CELLS, 1}, picture,
                                 (DvRect){.x = first, .y = row, .width = column - first, .height = 1});
            cairo_rectangle(canvas->cr, run.x, run.y, run.width, run.height);
        }
    }
    cairo_clip(canvas->cr);
}

static void begin_paths(const DvCanvas *canvas, DvBox picture)
{
    dv_canvas_clip(canvas, picture, MIN(6, picture.width / 8));
    cairo_set_line_cap(canvas->cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(canvas->cr, CAIRO_LINE_JOIN_ROUND);
}

void dv_steering_draw(const DvCanvas *canvas, DvBox picture, const DvSteering *steering)
{
    begin_paths(canvas, picture);
    if (steering->seed)
        keep_off_change(canvas, picture, steering->seed, steering->input);
    if (steering->blamed != DV_UNSET)
        draw_swathe(canvas, picture, steering->angles[steering->blamed], steering->blamed);
    draw_truth(canvas, picture, steering->truth);

    /* Each is shorter than the one before, so that all show when they agree. */
    for (int k = 0; k < steering->n_models; k++)
        draw_line(canvas, picture, steering->angles[k],
                  k == steering->blamed ? FARTHEST : 1 / (1 / FARTHEST + 0.036 * k / steering->n_models), k);
    cairo_restore(canvas->cr);
}

void dv_steering_draw_one(const DvCanvas *canvas, DvBox picture, const DvSteering *steering, int model)
{
    begin_paths(canvas, picture);
    draw_swathe(canvas, picture, steering->angles[model], model);
    draw_truth(canvas, picture, steering->truth);
    cairo_restore(canvas->cr);
}

/* ---- The wheel ---- */

void dv_steering_draw_wheel(const DvCanvas *canvas, double x, double y, double radius, double angle,
                            int model)
{
    cairo_t *cr = canvas->cr;
    const DvColor ink = dv_palette_ink(canvas->dark, 0.8);
    const double rim = 0.88 * radius;
    cairo_save(cr);
    cairo_translate(cr, x, y);
    cairo_rotate(cr, isfinite(angle) ? -angle : 0);
    cairo_new_sub_path(cr);
    cairo_arc(cr, 0, 0, rim, 0, 2 * G_PI);
    cairo_move_to(cr, -rim, 0);
    cairo_line_to(cr, rim, 0);
    cairo_move_to(cr, 0, 0);
    cairo_line_to(cr, 0, rim);
    dv_canvas_stroke(canvas, 0.2 * radius, ink);
    cairo_arc(cr, 0, 0.04 * radius, 0.28 * radius, 0, 2 * G_PI);
    dv_canvas_fill(canvas, ink);
    cairo_arc(cr, 0, 0, rim, -G_PI_2 - 0.28, -G_PI_2 + 0.28);
    dv_canvas_stroke(canvas, 0.3 * radius, dv_palette_model(canvas->dark, model));
    cairo_restore(cr);
}
