/* `camera`: the seed as a slightly different camera would see it, and then fenced. An ascent holds each
 * parameter as a share of its limit. */
#include <math.h>

#include "search/constraint-rules.h"

/* The step size that crosses a parameter's limit at once, as it does `light`'s. */
#define FULL_STEP 128

static const char *const keys[DV_N_CAMERA_PARAMETERS] = {"shift_x",  "shift_y", "rotation", "zoom", "blur",
                                                         "contrast", "red",     "green",    "blue"};

static DvCamera get_limits(const DvSettings *settings, DvShape shape)
{
    const double colour = shape.channels == 3 ? settings->camera_colour : 0;
    return (DvCamera){{settings->camera_shift * shape.width, settings->camera_shift * shape.height,
                       settings->camera_rotation, settings->camera_zoom, settings->camera_blur > 0,
                       settings->camera_contrast, colour, colour, colour},
                      settings->camera_blur};
}

static DvCamera get_camera(const DvAscent *ascent, const DvSettings *settings, float along)
{
    DvCamera camera = get_limits(settings, ascent->suite->input);
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        camera.values[k] *= CLAMP(
            (1 - along) * ascent->placement.shares_before[k] + along * ascent->placement.shares[k], -1, 1);
    return camera;
}

/* Sets `change`. If there is a gradient, it is zeroed wherever the feasible set holds a value. */
static void develop(const DvCamera *camera, const DvSettings *settings, DvShape shape, const float *seed,
                    float *change, float *gradient)
{
    g_auto(DvFeasibleSet) fence = dv_feasible_set_make(settings, shape);
    dv_camera_render(camera, shape, seed, change);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const DvInterval room = dv_feasible_set_get_room(&fence, i, seed[i]);
        const float wanted = change[i] - seed[i];
        change[i] = CLAMP(wanted, room.down, room.up);
        if (gradient && (fabsf(change[i] - wanted) > 0.5F || room.down == room.up))
            gradient[i] = 0;
    }
    dv_feasible_set_shrink(&fence, change, dv_shape_size(shape));
}

static DvMove move(const DvStepArgs *stride)
{
    DvAscent *ascent = stride->ascent;
    DvPlacement *placement = &ascent->placement;
    const DvCamera limits = get_limits(stride->settings, stride->shape);
    const DvCamera from = get_camera(ascent, stride->settings, 1);
    double slopes[DV_N_CAMERA_PARAMETERS];
    develop(&from, stride->settings, stride->shape, ascent->seed, ascent->previous, stride->gradient);
    dv_camera_get_slopes(&from, stride->shape, ascent->seed, stride->gradient, slopes);

    bool moved = false;
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
        const double step = limits.values[k] > 0
                                ? ((slopes[k] > 0) - (slopes[k] < 0)) * stride->settings->step / FULL_STEP
                                : 0;
        placement->shares_before[k] = placement->shares[k];
        placement->shares[k] = (float)CLAMP(placement->shares[k] + step, k == DV_CAMERA_BLUR ? 0 : -1, 1);
        moved |= placement->shares[k] != placement->shares_before[k];
    }
    const DvCamera to = get_camera(ascent, stride->settings, 1);
    develop(&to, stride->settings, stride->shape, ascent->seed, ascent->change, NULL);
    return moved ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

static void trace(DvAscent *ascent, const DvSettings *settings, float along, float *change)
{
    ascent->placement.camera = get_camera(ascent, settings, along);
    develop(&ascent->placement.camera, settings, ascent->suite->input, ascent->seed, change, NULL);
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON *camera = cJSON_AddObjectToObject(record, "camera");
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        cJSON_AddNumberToObject(camera, keys[k], ascent->placement.camera.values[k] + 0.0);
}

/* Rounding, which goes toward the seed under an L2 budget, leaves less than one grey level. */
static bool check(const DvClaim *claim, GError **error)
{
    const int size = dv_shape_size(claim->shape);
    const cJSON *recorded = NULL;
    DvCamera camera = get_limits(claim->settings, claim->shape);
    if (!dv_json_get_object(claim->record, "camera", DV_REQUIRED, &recorded, error))
        return false;
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
        const double limit = camera.values[k] * (1 + 1e-12);
        if (!dv_json_get_number(recorded, keys[k], DV_REQUIRED, k == DV_CAMERA_BLUR ? 0 : -limit, limit,
                                &camera.values[k], error))
            return false;
    }
    g_autofree float *change = g_new0(float, size);
    g_auto(DvFeasibleSet) fence = dv_feasible_set_make(claim->settings, claim->shape);
    develop(&camera, claim->settings, claim->shape, claim->seed, change, NULL);
    for (int i = 0; i < size; i++)
        if (!(fabsf(claim->input[i] - CLAMP(claim->seed[i] + change[i], 0, 255)) <=
              (fence.max_l2 > 0 ? 1.01F : 0.51F)))
            return dv_refuse(error,
                             _("The pixel at (%d, %d) is not what the recorded camera makes of the seed."),
                             i / claim->shape.channels % claim->shape.width,
                             i / claim->shape.channels / claim->shape.width);
    return dv_feasible_set_check(&fence, claim->shape, claim->seed, claim->input, error);
}

const DvConstraintRules dv_camera_rules = {move, describe, check, .retries_from_seed = true, .trace = trace};
