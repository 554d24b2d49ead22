/* `free`: any value may change, within the feasible set. */
#include "search/constraint/pixels.h"

static DvMove take_step(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    return dv_pixel_move_follow(&move, (DvRect){0, 0, move.shape.width, move.shape.height});
}

static double project(const DvStepArgs *step, DvProjection projection)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    g_auto(DvCoordinates) pixels = dv_pixel_move_get_coordinates(&move);
    const double rating = dv_project(&pixels, projection);
    dv_pixel_move_take(&move, &pixels);
    return rating;
}

const DvConstraintPiece dv_free_constraint = {
    .sentence = N_("Any pixel may change, except where it is at a bound already."),
    .move = take_step,
    .project = project,
    .is_unbounded = true,
    DV_STRAIGHT_PIXEL_CONSTRAINT,
};
