#include "search/constraint/occlusion.h"

#include "search/constraint/pixels.h"

/* While `nearest` shrinks its change by this share or more, the rectangle may go elsewhere. */
#define ROAMING_SHRINK 0.25

/* The DvRect of the last step. */
static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

/* Where the rectangle starts along one axis, or DV_UNSET if the gradient has yet to say. It is kept inside.
 */
static int find_start(int chosen, int placed, DvRectPlacement placement, int length, int room)
{
    if (chosen != DV_UNSET)
        return MIN(chosen, room - length);
    if (placement == DV_RECT_BY_GRADIENT)
        return MIN(placed, room - length);
    return placement == DV_RECT_CENTRE ? (room - length) / 2 : 0;
}

bool dv_occlusion_get_rect(const DvAscent *ascent, const DvSettings *settings, DvRect *rect)
{
    const DvShape shape = ascent->suite->input;
    const DvRect *last = dv_blocks_peek(ascent->blocks, &kind);
    const DvRect placed = last ? *last : (DvRect){DV_UNSET, DV_UNSET, 0, 0};
    *rect = (DvRect){
        find_start(settings->rect_x, placed.x, settings->rect_placement, settings->rect_width, shape.width),
        find_start(settings->rect_y, placed.y, settings->rect_placement, settings->rect_height, shape.height),
        settings->rect_width,
        settings->rect_height,
    };
    return rect->x != DV_UNSET && rect->y != DV_UNSET;
}

static bool get_window(const DvAscent *ascent, const DvSettings *settings, DvRect *window)
{
    return settings->gradient != DV_GRADIENT_WHOLE && dv_occlusion_get_rect(ascent, settings, window);
}

/* A value promises its gradient times the distance that it can still go that way. */
static void place_by_gradient(const DvPixelMove *move, DvRect *rect)
{
    float *gains = move->previous; /* Free until the step sets it */
    for (int i = 0; i < move->size; i++) {
        const DvInterval allowed = dv_feasible_set_get(&move->set, i, move->seed[i]);
        const float low = MAX(move->seed[i] + allowed.down, 0);
        const float high = MIN(move->seed[i] + allowed.up, 255);
        const float value = CLAMP(move->seed[i] + move->change[i], low, high);
        gains[i] = move->gradient[i] * ((move->gradient[i] > 0 ? high : low) - value);
    }
    dv_pixel_move_place(move, gains, rect);
}

static DvMove take_step(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    DvRect rect;
    if (!dv_occlusion_get_rect(step->ascent, step->settings, &rect))
        place_by_gradient(&move, &rect);
    *(DvRect *)dv_blocks_get(step->ascent->blocks, &kind, sizeof rect) = rect;
    return dv_pixel_move_follow(&move, rect);
}

static double project(const DvStepArgs *step, DvProjection projection)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    g_auto(DvCoordinates) pixels = dv_pixel_move_get_coordinates(&move);
    if (projection.shrink >= ROAMING_SHRINK)
        dv_block_clear(&step->ascent->blocks[kind.slot]);
    DvRect rect;
    if (!dv_occlusion_get_rect(step->ascent, step->settings, &rect)) {
        dv_projection_weigh(&pixels, projection, move.previous);
        dv_pixel_move_place(&move, move.previous, &rect);
    }
    *(DvRect *)dv_blocks_get(step->ascent->blocks, &kind, sizeof rect) = rect;

    const DvShape shape = move.shape;
    for (int y = 0, i = 0; y < shape.height; y++)
        for (int x = 0; x < shape.width; x++, i += shape.channels)
            for (int c = 0; c < shape.channels && !dv_rect_contains(rect, x, y); c++)
                pixels.values[i + c] = pixels.down[i + c] = pixels.up[i + c] = 0;
    const double rating = dv_project(&pixels, projection);
    dv_pixel_move_take(&move, &pixels);
    return rating;
}

static void adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now)
{
    const bool released = (now->rect_x == DV_UNSET && before->rect_x != DV_UNSET) ||
                          (now->rect_y == DV_UNSET && before->rect_y != DV_UNSET);
    if (released || before->rect_placement != now->rect_placement)
        dv_block_clear(&ascent->blocks[kind.slot]);
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    const DvRect *rect = dv_blocks_peek(ascent->blocks, &kind);
    cJSON_AddItemToObject(record, "rect", dv_rect_to_json(rect ? *rect : (DvRect){0}));
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvSettings *settings = claim->settings;
    const DvShape shape = claim->seed.shape;
    DvRect rect;
    if (!dv_rect_from_json(cJSON_GetObjectItemCaseSensitive(claim->record, "rect"), &rect) ||
        rect.width != settings->rect_width || rect.height != settings->rect_height ||
        rect.x != find_start(settings->rect_x, rect.x, settings->rect_placement, rect.width, shape.width) ||
        rect.y != find_start(settings->rect_y, rect.y, settings->rect_placement, rect.height, shape.height))
        return dv_refuse(error, _("Its rectangle is not one that the settings allow."));

    for (int i = 0; i < dv_shape_size(shape); i++) {
        const int x = i / shape.channels % shape.width;
        const int y = i / shape.channels / shape.width;
        if (claim->input.pixels[i] != claim->seed.pixels[i] && !dv_rect_contains(rect, x, y))
            return dv_refuse(error, _("The pixel at (%d, %d) has changed, outside the rectangle."), x, y);
    }
    return true;
}

static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->rect_width = defaults->rect_height = dv_pixels_get_patch_side(suite->input);
}

static void fit(DvSettings *settings, const DvSuite *suite)
{
    settings->rect_x = MIN(settings->rect_x, suite->input.width - settings->rect_width);
    settings->rect_y = MIN(settings->rect_y, suite->input.height - settings->rect_height);
}

const DvConstraintPiece dv_occlusion_constraint = {
    .piece = {.reads = DV_NAMES("rect-width", "rect-height", "rect-x", "rect-y",
                                "rect-placement if rect-x=auto", "rect-placement if rect-y=auto"),
              .set_own_defaults = set_defaults,
              .fit = fit},
    .sentence = N_("Occlusion keeps only what lies inside the rectangle, and can still move."),
    .move = take_step,
    .project = project,
    .is_unbounded = true,
    DV_STRAIGHT_PIXEL_CONSTRAINT,
    .retries_from_seed = true,
    .check = check,
    .describe = describe,
    .adapt = adapt,
    .get_window = get_window,
};
