/* What the constraints share that make the picture from a few parameters. Each parameter is a share of its
 * limit, from −1 or 0 to 1. The picture is then kept inside the feasible set. */
#pragma once

#include "search/constraint/pixels.h"

typedef struct {
    const DvSettings *settings;
    DvShape shape;
    const float *seed;
} DvScene;

struct DvImageModel {
    int (*count)(const DvSettings *settings);
    /* Optional: which shares a parameter can have, if not all. */
    DvInterval (*get_range)(DvScene scene, int parameter);
    /* Neither clipped nor rounded. */
    void (*render)(DvScene scene, const float *shares, float *picture);
    /* The slope of Σ gradient · picture with respect to each share. */
    void (*get_slopes)(DvScene scene, const float *shares, const float *gradient, double *slopes);
    /* Optional: about how far a whole share of each takes the picture in L2, if it knows without rendering.
     */
    void (*get_costs)(DvScene scene, float *costs);
    /* Optional: a parameter's label, its unit and as `high` its limit. One with no label is no handle. */
    DvHandle (*name)(DvScene scene, int parameter);
    bool by_sign; /* Its parameters are unlike each other, so each takes the same step */
    bool sets_in; /* The first parameter is a strength, which every step raises whatever its slope */
};

/* The members of a piece that has an `image_model`. */
DvMove dv_parametric_move(const DvStepArgs *step);
double dv_parametric_project(const DvStepArgs *step, DvProjection projection);
void dv_parametric_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid);
#define DV_PARAMETRIC_CONSTRAINT                                                                             \
    .move = dv_parametric_move, .project = dv_parametric_project, .make_input = dv_parametric_make_input,    \
    DV_PIXEL_CONSTRAINT, .starts_from_seed = true

/* Those of one whose `image_model` names its parameters. */
DvHandles dv_parametric_get_handles(const DvAscent *ascent, const DvSettings *settings);
void dv_parametric_pose(const DvStepArgs *step, const DvHandles *handles);
#define DV_PARAMETRIC_HANDLES .get_handles = dv_parametric_get_handles, .pose = dv_parametric_pose

/* Those that made the ascent's input. */
const float *dv_parametric_get_shares(const DvAscent *ascent);

/* Whether a finding is what those shares make of its seed. If not, `wrong` is a pixel that differs. */
bool dv_parametric_explains(const DvClaim *claim, const float *shares, DvRect *wrong);
