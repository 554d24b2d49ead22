/* `camera`: the seed as a slightly different camera would see it, and then kept inside the feasible set. */
#include "search/constraint/camera-model.h"
#include "search/constraint/parametric.h"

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

static DvCamera get_camera(const DvSettings *settings, DvShape shape, const float *shares)
{
    DvCamera camera = get_limits(settings, shape);
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        camera.values[k] *= shares[k];
    return camera;
}

static int count(const DvSettings *settings)
{
    return DV_N_CAMERA_PARAMETERS;
}

static DvInterval get_range(DvScene scene, int parameter)
{
    return get_limits(scene.settings, scene.shape).values[parameter] > 0
               ? (DvInterval){parameter == DV_CAMERA_BLUR ? 0 : -1, 1}
               : (DvInterval){0, 0};
}

static void render(DvScene scene, const float *shares, float *picture)
{
    const DvCamera camera = get_camera(scene.settings, scene.shape, shares);
    dv_camera_render(&camera, scene.shape, scene.seed, picture);
}

static void get_slopes(DvScene scene, const float *shares, const float *gradient, double *slopes)
{
    const DvCamera camera = get_camera(scene.settings, scene.shape, shares);
    const DvCamera limits = get_limits(scene.settings, scene.shape);
    dv_camera_get_slopes(&camera, scene.shape, scene.seed, gradient, slopes);
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        slopes[k] *= limits.values[k];
}

static DvHandle name(DvScene scene, int parameter)
{
    static const char *const labels[DV_N_CAMERA_PARAMETERS] = {
        N_("Shift right"), N_("Shift down"), N_("Rotation"), N_("Zoom"), N_("Blur"),
        N_("Contrast"),    N_("Red"),        N_("Green"),    N_("Blue")};
    const double limit = get_limits(scene.settings, scene.shape).values[parameter];
    if (parameter > DV_CAMERA_ROTATION)
        return (DvHandle){labels[parameter], "%", .high = 100 * limit};
    return (DvHandle){labels[parameter], parameter == DV_CAMERA_ROTATION ? "°" : " px", .high = limit};
}

static const DvImageModel model = {.count = count,
                                   .get_range = get_range,
                                   .render = render,
                                   .get_slopes = get_slopes,
                                   .name = name,
                                   .by_sign = true};

static void describe(const DvAscent *ascent, cJSON *record)
{
    const DvCamera camera =
        get_camera(dv_ascent_get_settings(ascent), ascent->suite->input, dv_parametric_get_shares(ascent));
    cJSON *object = cJSON_AddObjectToObject(record, "camera");
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++)
        cJSON_AddNumberToObject(object, keys[k], camera.values[k] + 0.0);
}

static bool check(const DvClaim *claim, GError **error)
{
    const cJSON *recorded = NULL;
    const DvCamera limits = get_limits(claim->settings, claim->seed.shape);
    float shares[DV_N_CAMERA_PARAMETERS];
    if (!dv_json_get_object(claim->record, "camera", DV_REQUIRED, &recorded, error))
        return false;
    for (int k = 0; k < DV_N_CAMERA_PARAMETERS; k++) {
        const double limit = limits.values[k] * (1 + 1e-12);
        double value = 0;
        if (!dv_json_get_number(recorded, keys[k], DV_REQUIRED, k == DV_CAMERA_BLUR ? 0 : -limit, limit,
                                &value, error))
            return false;
        shares[k] = limit > 0 ? (float)(value / limits.values[k]) : 0;
    }
    DvRect wrong;
    return dv_parametric_explains(claim, shares, &wrong) ||
           dv_refuse(error, _("The pixel at (%d, %d) is not what the recorded camera makes of the seed."),
                     wrong.x, wrong.y);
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
    .image_model = &model,
    .is_rough = true,
    DV_PARAMETRIC_CONSTRAINT,
    DV_PARAMETRIC_HANDLES,
    .retries_from_seed = true,
    .check = check,
    .describe = describe,
};
