#include "search/constraint/spots.h"

#include <math.h>

/* Besides its darkness, each spot costs this share of what one would on white. Else the faintest would win.
 */
#define SPOT_COST 0.05

/* As in projection.c. */
#define PESSIMISM 2

static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

const DvSpots *dv_spots_peek(const DvAscent *ascent)
{
    return dv_blocks_peek(ascent->blocks, &kind);
}

void dv_spots_add(DvAscent *ascent, DvRect spot)
{
    const DvSpots *before = dv_spots_peek(ascent);
    const int count = before ? before->count : 0;
    DvSpots *spots = dv_blocks_get(ascent->blocks, &kind, sizeof *spots + sizeof spot * (count + 1));
    spots->all[spots->count++] = spot;
}

void dv_spots_clear(DvAscent *ascent)
{
    dv_block_clear(&ascent->blocks[kind.slot]);
}

DvRect dv_spot_make(const DvSettings *settings, DvShape shape)
{
    return (DvRect){DV_UNSET, DV_UNSET, settings->dirt_size, MIN(settings->dirt_size, shape.height)};
}

/* ---- Projecting. The spots are chosen anew, each for the most gain at the least cost. The less the change
 * is to shrink, the more those count that were there before. ---- */

typedef struct {
    DvShape shape;
    DvRect spot;
    const DvCoordinates *pixels; /* Their `values` are the spots so far */
    float *gains, *costs;        /* Of darkening each position, from there */
    float *favour;               /* For a spot at each position */
    double *gain_table, *cost_table;
    double least_cost;
} Board;

static void board_clear(Board *board)
{
    g_free(board->gains);
    g_free(board->gain_table);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Board, board_clear)

static Board set_up(const DvStepArgs *step, const DvCoordinates *pixels, DvProjection projection)
{
    const DvShape shape = step->ascent->suite->input;
    const gsize positions = dv_shape_positions(shape);
    const gsize cells = (gsize)(shape.width + 1) * (shape.height + 1);
    const DvRect spot = dv_spot_make(step->settings, shape);
    float *planes = g_new0(float, 3 * positions);
    double *tables = g_new0(double, 2 * cells);
    const Board board = {shape,
                         spot,
                         pixels,
                         planes,
                         planes + positions,
                         planes + 2 * positions,
                         tables,
                         tables + cells,
                         SPOT_COST * spot.width * spot.height * shape.channels};
    for (int i = 0; i < pixels->count; i++) {
        const float down = pixels->down[i];
        board.gains[i / shape.channels] += pixels->slopes[i] * down;
        board.costs[i / shape.channels] += projection.norm == DV_NORM_L2   ? powf(down / 255, 2)
                                           : projection.norm == DV_NORM_L0 ? (float)(down < 0)
                                                                           : 0;
        board.favour[i / shape.channels] = 1;
    }
    const DvSpots *before = dv_spots_peek(step->ascent);
    for (int i = 0; before && i < before->count; i++)
        board.favour[before->all[i].y * shape.width + before->all[i].x] =
            (float)(1 / MAX(pow(projection.shrink, 1), 1e-6));
    return board;
}

/* False if none gains anything. */
static bool choose_spot(const Board *board, DvRect *best, double *gain, double *cost)
{
    const DvShape plane = {board->shape.height, board->shape.width, 1};
    dv_pixels_tabulate(plane, board->gains, board->gain_table);
    dv_pixels_tabulate(plane, board->costs, board->cost_table);
    double most = 0;
    DvRect spot = board->spot;
    for (spot.y = 0; spot.y + spot.height <= plane.height; spot.y++) {
        for (spot.x = 0; spot.x + spot.width <= plane.width; spot.x++) {
            const double own_gain = dv_pixels_sum(plane, board->gain_table, spot);
            const double own_cost = dv_pixels_sum(plane, board->cost_table, spot);
            const double favoured = own_gain * board->favour[spot.y * plane.width + spot.x];
            if (own_gain > 1e-9 && favoured > most * (own_cost + board->least_cost)) {
                most = favoured / (own_cost + board->least_cost);
                *best = spot;
                *gain = own_gain;
                *cost = own_cost;
            }
        }
    }
    return most > 0;
}

/* Takes what is still clean of a spot that share of the way to black. */
static void darken(const Board *board, DvRect spot, double share)
{
    const DvShape shape = board->shape;
    float *values = board->pixels->values;
    for (int y = spot.y; y < spot.y + spot.height; y++) {
        for (int p = y * shape.width + spot.x; p < y * shape.width + spot.x + spot.width; p++) {
            board->gains[p] = board->costs[p] = 0;
            for (int i = p * shape.channels; i < (p + 1) * shape.channels; i++)
                values[i] = MIN(values[i], floorf((float)share * board->pixels->down[i]));
        }
    }
}

/* Under L∞ there are as many spots as may be, all equally faint. */
static double project_faint(const DvStepArgs *step, DvCoordinates *pixels, DvProjection projection)
{
    float depth = 0;
    for (int i = 0; i < pixels->count; i++)
        depth = MAX(depth, -pixels->values[i]);
    g_autofree float *deepest = g_memdup2(pixels->down, sizeof(float) * pixels->count);
    for (int i = 0; i < pixels->count; i++) {
        pixels->down[i] = MAX(pixels->down[i], depth > 0 ? -depth : -32);
        pixels->values[i] = 0;
    }
    g_auto(Board) board = set_up(step, pixels, projection);
    dv_spots_clear(step->ascent);
    DvRect spot;
    for (int n = 0; n < step->settings->max_steps && choose_spot(&board, &spot, &(double){0}, &(double){0});
         n++) {
        darken(&board, spot, 1);
        dv_spots_add(step->ascent, spot);
    }
    for (int i = 0; i < pixels->count; i++) {
        pixels->down[i] = pixels->values[i] < 0 ? deepest[i] : 0;
        pixels->values[i] = pixels->values[i] < 0 ? -MAX(depth, 1) : 0;
    }
    projection.shrink = 0;
    return dv_project(pixels, projection);
}

/* They are black, but for the last, which is only as dark as is needed. */
static double project_black(const DvStepArgs *step, DvCoordinates *pixels, DvProjection projection)
{
    double lacking = projection.shortfall;
    double squares = 0;
    for (int i = 0; i < pixels->count; i++) {
        lacking += (double)pixels->slopes[i] * pixels->seen[i];
        squares += pixels->down[i] < 0 ? pow(255 * pixels->slopes[i], 2) : 0;
        pixels->values[i] = 0;
    }
    lacking += projection.overshoot * sqrt(squares);
    g_auto(Board) board = set_up(step, pixels, projection);

    /* A step that forgets nothing keeps every spot, even one that now seems to do harm, so that it cannot go
     * round in circles. */
    const DvSpots *before = dv_spots_peek(step->ascent);
    const int stay = before && projection.shrink == 0 ? MAX(before->count - 1, 0) : 0;
    for (int n = 0; n < stay; n++)
        darken(&board, before->all[n], 1);
    for (int i = 0; stay > 0 && i < pixels->count; i++)
        lacking -= (double)pixels->slopes[i] * pixels->values[i];
    ((DvSpots *)dv_blocks_get(step->ascent->blocks, &kind, sizeof *before))->count = stay;

    DvRect spot = {0};
    double gain = 0;
    double cost = 0;
    double added = 0;
    for (int n = stay; lacking > 0 && n < step->settings->max_steps && added < pow(pixels->reach / 2, 2) &&
                       choose_spot(&board, &spot, &gain, &cost);
         n++) {
        const double share = MIN(lacking / gain, 1);
        darken(&board, spot, share);
        dv_spots_add(step->ascent, spot);
        lacking -= gain;
        added += board.favour[spot.y * board.shape.width + spot.x] > 1 ? 0 : cost;
    }
    const DvDistances so_far = dv_distances_measure(pixels->up, pixels->values, pixels->count);
    double total = projection.norm == DV_NORM_L2 ? so_far.l2 * so_far.l2 : so_far.l0;
    total += lacking <= 0 ? 0 : gain > 0 ? PESSIMISM * lacking / gain * (cost + board.least_cost) : INFINITY;
    return projection.norm == DV_NORM_L2 ? sqrt(total) : total;
}

double dv_spots_project(const DvStepArgs *step, DvProjection projection)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    g_auto(DvCoordinates) pixels = dv_pixel_move_get_coordinates(&move);
    memset(pixels.up, 0, sizeof(float) * pixels.count);
    const double rating =
        (projection.norm == DV_NORM_LINF ? project_faint : project_black)(step, &pixels, projection);
    dv_pixel_move_take(&move, &pixels);
    return rating;
}
