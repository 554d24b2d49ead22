/* `camera`: the seed as a slightly different camera would see it, and then kept inside the feasible set. */
#include <math.h>

#include "search/constraint/camera-model.h"
#include "search/constraint/pixels.h"

/* The step size that crosses a parameter's limit at once, as it does `light`'s. */
#define FULL_STEP 128

static const char *const keys[DV_N_CAMERA_PARAMETERS] = {"shift_x",  "shift_y", "rotation", "zoom", "blur",
                                                         "contrast", "red",     "green",    "blue"};

typedef struct {
    float shares[DV_N_CAMERA_PARAMETERS], shares_before[DV_N_CAMERA_PARAMETERS]; /* Of each one's limit */
    DvCamera camera;                                                             /* That made the input */
} Pose;

static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

static DvCamera get_limits(const DvSettings *settings, DvShape shape)
{
    const double colour = shape.channels == 3 ? settings->camera_colour : 0;
    return (DvCamera){{settings->camera_shift * shape.width, settings->camera_shift * shape.height,
                       settings->camera_rotation, settings->camera_zoom, settings->camera_blur > 0,
                       settings->camera_contrast, colour, colour, colour},
                      settings->camera_blur};
}

static DvCamera get_camera(const Pose *pose, const DvSettings *settings, DvShape shape, float along)
{
    DvCamera camera = get_limits(settings, shape);
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        camera.values[k] *= CLAMP((1 - along) * pose->shares_before[k] + along * pose->shares[k], -1, 1);
    return camera;
}

/* Sets `change`. If there is a gradient, it is zeroed wherever the feasible set holds a value. */
static void develop(const DvCamera *camera, const DvSettings *settings, DvShape shape, const float *seed,
                    float *change, float *gradient)
{
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(settings, shape);
    dv_camera_render(camera, shape, seed, change);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const DvInterval allowed = dv_feasible_set_get(&set, i, seed[i]);
        const float wanted = change[i] - seed[i];
        change[i] = CLAMP(wanted, allowed.down, allowed.up);
        if (gradient && (fabsf(change[i] - wanted) > 0.5F || allowed.down == allowed.up))
            gradient[i] = 0;
    }
    dv_feasible_set_shrink(&set, change, dv_shape_size(shape));
}

static DvMove take_step(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    const DvSettings *settings = step->settings;
    Pose *pose = dv_blocks_get(step->ascent->blocks, &kind, sizeof *pose);
    const DvCamera limits = get_limits(settings, move.shape);
    const DvCamera from = get_camera(pose, settings, move.shape, 1);
    double slopes[DV_N_CAMERA_PARAMETERS];
    develop(&from, settings, move.shape, move.seed, move.previous, move.gradient);
    dv_camera_get_slopes(&from, move.shape, move.seed, move.gradient, slopes);

    bool moved = false;
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
        const double turn =
            limits.values[k] > 0 ? ((slopes[k] > 0) - (slopes[k] < 0)) * settings->step / FULL_STEP : 0;
        pose->shares_before[k] = pose->shares[k];
        pose->shares[k] = (float)CLAMP(pose->shares[k] + turn, k == DV_CAMERA_BLUR ? 0 : -1, 1);
        moved |= pose->shares[k] != pose->shares_before[k];
    }
    const DvCamera to = get_camera(pose, settings, move.shape, 1);
    develop(&to, settings, move.shape, move.seed, move.change, NULL);
    return moved ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

/* A step is a straight line in the parameters, and so none in the pixels. */
static void make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    const DvShape shape = ascent->suite->input;
    Pose *pose = dv_blocks_get(ascent->blocks, &kind, sizeof *pose);
    g_autofree float *change = g_new0(float, dv_shape_size(shape));
    pose->camera = get_camera(pose, settings, shape, along);
    develop(&pose->camera, settings, shape, ascent->seed.pixels, change, NULL);
    dv_pixels_set_input(ascent, settings, change, change, along, valid);
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    const Pose *pose = dv_blocks_peek(ascent->blocks, &kind);
    cJSON *camera = cJSON_AddObjectToObject(record, "camera");
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        cJSON_AddNumberToObject(camera, keys[k], pose->camera.values[k] + 0.0);
}

/* Rounding, which goes toward the seed under an L2 budget, leaves less than one grey level. */
static bool check(const DvClaim *claim, GError **error)
{
    const int size = dv_shape_size(claim->seed.shape);
    const cJSON *recorded = NULL;
    DvCamera camera = get_limits(claim->settings, claim->seed.shape);
    if (!dv_json_get_object(claim->record, "camera", DV_REQUIRED, &recorded, error))
        return false;
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
        const double limit = camera.values[k] * (1 + 1e-12);
        if (!dv_json_get_number(recorded, keys[k], DV_REQUIRED, k == DV_CAMERA_BLUR ? 0 : -limit, limit,
                                &camera.values[k], error))
            return false;
    }
    g_autofree float *change = g_new0(float, size);
    develop(&camera, claim->settings, claim->seed.shape, claim->seed.pixels, change, NULL);
    for (int i = 0; i < size; i++)
        if (!(fabsf(claim->input.pixels[i] - CLAMP(claim->seed.pixels[i] + change[i], 0, 255)) <=
              (claim->settings->max_l2 > 0 ? 1.01F : 0.51F)))
            return dv_refuse(error,
                             _("The pixel at (%d, %d) is not what the recorded camera makes of the seed."),
                             i / claim->seed.shape.channels % claim->seed.shape.width,
                             i / claim->seed.shape.channels / claim->seed.shape.width);
    return true;
}

static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->camera_contrast = 0.4;
    defaults->camera_colour = 0.15;
    defaults->camera_blur = MIN(1 + MIN(suite->input.width, suite->input.height) / 100, 32);
    defaults->camera_shift = 0.1;
    defaults->camera_rotation = 15;
    defaults->camera_zoom = 0.15;
}

static void fit(DvSettings *settings, const DvSuite *suite)
{
    settings->camera_colour = get_limits(settings, suite->input).values[DV_CAMERA_RED];
}

const DvConstraintPiece dv_camera_constraint = {
    .piece = {.reads = DV_NAMES("camera-contrast", "camera-colour", "camera-blur", "camera-shift",
                                "camera-rotation", "camera-zoom"),
              .ignores = DV_NAMES("gradient"),
              .set_defaults = set_defaults,
              .fit = fit},
    .sentence = N_("Only what a camera could do is left: contrast, blur, a shift and the like."),
    .move = take_step,
    .make_input = make_input,
    DV_PIXEL_CONSTRAINT,
    .starts_from_seed = true,
    .retries_from_seed = true,
    .check = check,
    .describe = describe,
};
