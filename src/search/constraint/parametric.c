#include "search/constraint/parametric.h"

#include <math.h>

/* The step size that crosses a parameter's limit at once, as it does `light`'s. */
#define FULL_STEP 128

/* One step of `nearest` may go this share of the way from the seed to a corner of the limits. */
#define REACH 0.4

/* The block is these rows of floats, with one for each parameter. */
enum {
    SHOWN, /* The shares that made the input */
    ARRIVED,
    LEFT_FROM,
    COSTS, /* Zeros until they are needed */
    N_ROWS,
};

static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

typedef struct {
    const DvImageModel *model;
    DvScene scene;
    int count;
    float *rows[N_ROWS];
} Pose;

static Pose get_pose(DvAscent *ascent, const DvSettings *settings)
{
    const DvImageModel *model = dv_constraint_get(ascent->suite, settings)->image_model;
    Pose pose = {
        model, {settings, ascent->suite->input, ascent->seed.pixels}, .count = model->count(settings)};
    float *block = dv_blocks_get(ascent->blocks, &kind, sizeof(float) * N_ROWS * pose.count);
    for (int row = 0; row < N_ROWS; row++)
        pose.rows[row] = block + (gsize)row * pose.count;
    return pose;
}

const float *dv_parametric_get_shares(const DvAscent *ascent)
{
    return dv_blocks_peek(ascent->blocks, &kind);
}

static DvInterval get_range(const Pose *pose, int parameter)
{
    return pose->model->get_range ? pose->model->get_range(pose->scene, parameter) : (DvInterval){-1, 1};
}

/* Sets `change`. If there is a gradient, it is zeroed wherever the feasible set holds a value. */
static void develop(const DvImageModel *model, DvScene scene, const float *shares, float *change,
                    float *gradient)
{
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(scene.settings, scene.shape);
    model->render(scene, shares, change);
    for (int i = 0; i < dv_shape_size(scene.shape); i++) {
        const DvInterval allowed = dv_feasible_set_get(&set, i, scene.seed[i]);
        const float wanted = change[i] - scene.seed[i];
        change[i] = CLAMP(wanted, allowed.down, allowed.up);
        if (gradient && (fabsf(change[i] - wanted) > 0.5F || allowed.down == allowed.up))
            gradient[i] = 0;
    }
    dv_feasible_set_shrink(&set, change, dv_shape_size(scene.shape));
}

/* Notes the point that a step leaves from, and gives the slopes there. Free them. */
static double *leave(const Pose *pose, const DvPixelMove *move)
{
    double *slopes = g_new0(double, pose->count);
    memcpy(pose->rows[LEFT_FROM], pose->rows[ARRIVED], sizeof(float) * pose->count);
    develop(pose->model, pose->scene, pose->rows[LEFT_FROM], move->previous, move->gradient);
    pose->model->get_slopes(pose->scene, pose->rows[LEFT_FROM], move->gradient, slopes);
    return slopes;
}

/* Gives the slopes that can be followed a mean square of 1. */
static void rescale(const Pose *pose, double *slopes)
{
    double squares = 0;
    int open = 0;
    for (int k = 0; k < pose->count; k++) {
        const DvInterval range = get_range(pose, k);
        slopes[k] = pose->rows[ARRIVED][k] == (slopes[k] > 0 ? range.up : range.down) ? 0 : slopes[k];
        squares += slopes[k] * slopes[k];
        open += slopes[k] != 0;
    }
    for (int k = 0; squares > 0 && k < pose->count; k++)
        slopes[k] *= sqrt(open / squares);
}

DvMove dv_parametric_move(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    const Pose pose = get_pose(step->ascent, step->settings);
    g_autofree double *slopes = leave(&pose, &move);
    const bool by_sign = pose.model->by_sign || step->by_sign;
    if (!by_sign)
        rescale(&pose, slopes);

    bool moved = false;
    for (int k = 0; k < pose.count; k++) {
        const DvInterval range = get_range(&pose, k);
        const double slope = k == 0 && pose.model->sets_in ? 1
                             : by_sign                     ? (slopes[k] > 0) - (slopes[k] < 0)
                                                           : slopes[k];
        const double share = pose.rows[LEFT_FROM][k] + slope * step->settings->step / FULL_STEP;
        pose.rows[ARRIVED][k] =
            range.up > range.down ? (float)CLAMP(share, range.down, range.up) : pose.rows[LEFT_FROM][k];
        moved |= pose.rows[ARRIVED][k] != pose.rows[LEFT_FROM][k];
    }
    develop(pose.model, pose.scene, pose.rows[ARRIVED], move.change, NULL);
    return moved ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

DvHandles dv_parametric_get_handles(const DvAscent *ascent, const DvSettings *settings)
{
    const DvImageModel *model = dv_constraint_get(ascent->suite, settings)->image_model;
    const DvScene scene = {settings, ascent->suite->input, ascent->seed.pixels};
    const float *shares = dv_parametric_get_shares(ascent);
    DvHandles handles = {0};
    for (int k = 0; k < model->count(settings); k++) {
        const DvHandle named = model->name(scene, k);
        const DvInterval range = model->get_range(scene, k);
        if (named.label && range.up > range.down)
            handles.all[handles.count++] = (DvHandle){named.label,
                                                      named.unit,
                                                      k,
                                                      range.down * named.high,
                                                      range.up * named.high,
                                                      shares ? shares[k] * named.high : 0};
    }
    return handles;
}

void dv_parametric_pose(const DvStepArgs *step, const DvHandles *handles)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    const Pose pose = get_pose(step->ascent, step->settings);
    memcpy(pose.rows[ARRIVED], pose.rows[SHOWN], sizeof(float) * pose.count);
    for (const DvHandle *handle = handles->all; handle < handles->all + handles->count; handle++)
        pose.rows[ARRIVED][handle->parameter] = (float)(handle->value / handle->high);
    develop(pose.model, pose.scene, pose.rows[ARRIVED], move.change, NULL);
}

/* By rendering a small share of each. */
static void measure_costs(const Pose *pose, float *costs)
{
    const float share = 0.25F;
    const int size = dv_shape_size(pose->scene.shape);
    g_autofree float *shares = g_new0(float, pose->count);
    g_autofree float *picture = g_new0(float, size);
    for (int k = 0; k < pose->count; k++) {
        shares[k] = share;
        pose->model->render(pose->scene, shares, picture);
        shares[k] = 0;
        const DvDistances distances = dv_distances_measure(pose->scene.seed, picture, size);
        costs[k] =
            (float)(pose->scene.settings->norm == DV_NORM_LINF ? distances.linf : distances.l2) / share;
    }
}

/* Any parameter changes nearly every value, so whatever the norm, it is their length that is made small. Each
 * counts by how far it takes the picture. */
double dv_parametric_project(const DvStepArgs *step, DvProjection projection)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    const Pose pose = get_pose(step->ascent, step->settings);
    g_autofree double *slopes = leave(&pose, &move);
    float *costs = pose.rows[COSTS];
    if (costs[0] == 0) {
        if (pose.model->get_costs)
            pose.model->get_costs(pose.scene, costs);
        else
            measure_costs(&pose, costs);
        for (int k = 0; k < pose.count; k++)
            costs[k] = MAX(costs[k], 1e-3F);
    }

    g_auto(DvCoordinates) shares = dv_coordinates_make(pose.count, 0);
    double squares = 0;
    for (int k = 0; k < pose.count; k++) {
        shares.values[k] = shares.seen[k] = pose.rows[LEFT_FROM][k];
        shares.slopes[k] = (float)slopes[k];
        shares.down[k] = get_range(&pose, k).down;
        shares.up[k] = get_range(&pose, k).up;
        shares.costs[k] = costs[k];
        squares += pow(costs[k] * shares.up[k], 2);
    }
    shares.reach = REACH * sqrt(squares);
    projection.norm = DV_NORM_L2;
    const double rating = dv_project(&shares, projection);
    memcpy(pose.rows[ARRIVED], shares.values, sizeof(float) * pose.count);
    develop(pose.model, pose.scene, pose.rows[ARRIVED], move.change, NULL);
    return rating;
}

/* A step is a straight line in the parameters, and so none in the pixels. */
void dv_parametric_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    const Pose pose = get_pose(ascent, settings);
    g_autofree float *change = g_new0(float, dv_shape_size(pose.scene.shape));
    for (int k = 0; k < pose.count; k++)
        pose.rows[SHOWN][k] =
            CLAMP((1 - along) * pose.rows[LEFT_FROM][k] + along * pose.rows[ARRIVED][k], -1, 1);
    develop(pose.model, pose.scene, pose.rows[SHOWN], change, NULL);
    dv_pixels_set_input(ascent, settings, change, change, along, valid);
}

/* Rounding, which goes toward the seed under an L2 budget, leaves less than one grey level. */
bool dv_parametric_explains(const DvClaim *claim, const float *shares, DvRect *wrong)
{
    const DvShape shape = claim->seed.shape;
    g_autofree float *change = g_new0(float, dv_shape_size(shape));
    develop(dv_constraint_get(claim->suite, claim->settings)->image_model,
            (DvScene){claim->settings, shape, claim->seed.pixels}, shares, change, NULL);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        *wrong = (DvRect){i / shape.channels % shape.width, i / shape.channels / shape.width, 1, 1};
        if (!(fabsf(claim->input.pixels[i] - CLAMP(claim->seed.pixels[i] + change[i], 0, 255)) <=
              (claim->settings->max_l2 > 0 ? 1.01F : 0.51F)))
            return false;
    }
    return true;
}
