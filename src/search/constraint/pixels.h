/* What the constraints on images share. They keep the change of each value, unrounded, before and after the
 * last step. */
#pragma once

#include "search/constraint/constraint.h"
#include "search/feasible-set.h"

typedef struct {
    const DvStepArgs *args;
    const DvSettings *settings;
    DvShape shape;
    int size;
    float step;      /* In grey levels */
    float *gradient; /* Rescaled already, unless the rule is DV_GRADIENT_MOVABLE */
    const float *seed;
    float *change,
        *previous; /* A move sets both: where it arrives, and the allowed point that it left from */
    DvFeasibleSet set;
} DvPixelMove;

DvPixelMove dv_pixel_move_begin(const DvStepArgs *step);
/* The same, but it leaves the gradient as it is. */
DvPixelMove dv_pixel_move_hold(const DvStepArgs *step);
void dv_pixel_move_clear(DvPixelMove *move);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvPixelMove, dv_pixel_move_clear)

/* Moves the values in `region` along the gradient, within the feasible set. The rest is the seed's. */
DvMove dv_pixel_move_follow(const DvPixelMove *move, DvRect region);

/* The change as coordinates for a projection, and back again. */
DvCoordinates dv_pixel_move_get_coordinates(const DvPixelMove *move);
void dv_pixel_move_take(const DvPixelMove *move, const DvCoordinates *coordinates);

/* A table with one more row and column, whose cells hold the sum of the values above and to the left. */
void dv_pixels_tabulate(DvShape shape, const float *values, double *table);

static inline double dv_pixels_sum(DvShape shape, const double *table, DvRect rect)
{
    const double *top = table + rect.y * (shape.width + 1) + rect.x;
    const double *bottom = top + rect.height * (shape.width + 1);
    return (bottom[rect.width] - bottom[0]) - (top[rect.width] - top[0]);
}

/* Sums `gains`, one for each value, over every placing of `rect`, and moves `rect` to the best. A coordinate
 * that is not DV_UNSET stays. Returns the gain there. */
double dv_pixel_move_place(const DvPixelMove *move, const float *gains, DvRect *rect);

/* Sets the ascent's input to the seed with a change that lies `along` the line from `from` to `to`. */
void dv_pixels_set_input(DvAscent *ascent, const DvSettings *settings, const float *from, const float *to,
                         float along, bool valid);

/* The members of a piece whose steps are straight lines, and of any other. */
void dv_pixels_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid);
bool dv_pixels_can_divide(const DvAscent *ascent, float from, float to);
void dv_pixels_measure_step(const DvAscent *ascent, float *step);
#define DV_PIXEL_CONSTRAINT .can_divide = dv_pixels_can_divide, .measure_step = dv_pixels_measure_step
#define DV_STRAIGHT_PIXEL_CONSTRAINT DV_PIXEL_CONSTRAINT, .make_input = dv_pixels_make_input

/* The side of a patch that suits an image. It grows in a line from the paper's digits (10 of 28 pixels) to
 * its photos (50 of 224). */
int dv_pixels_get_patch_side(DvShape shape);

/* A rectangle in a record: [x, y, width, height]. */
cJSON *dv_rect_to_json(DvRect rect);
bool dv_rect_from_json(const cJSON *json, DvRect *rect);
