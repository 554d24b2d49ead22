/* `occlusion`: free change inside one rectangle. */
#include "search/constraint-rules.h"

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

bool dv_constraint_get_rect(const DvAscent *ascent, const DvSettings *settings, DvRect *rect)
{
    const DvShape shape = ascent->suite->input;
    const DvRect placed =
        ascent->placement.rect.width > 0 ? ascent->placement.rect : (DvRect){DV_UNSET, DV_UNSET, 0, 0};
    *rect = (DvRect){
        find_start(settings->rect_x, placed.x, settings->rect_placement, settings->rect_width, shape.width),
        find_start(settings->rect_y, placed.y, settings->rect_placement, settings->rect_height, shape.height),
        settings->rect_width,
        settings->rect_height,
    };
    return rect->x != DV_UNSET && rect->y != DV_UNSET;
}

DvRect dv_constraint_get_window(const DvAscent *ascent, const DvSettings *settings)
{
    DvRect rect;
    const bool is_confined = dv_settings_get_rules(settings) == DV_CONSTRAINT_OCCLUSION &&
                             settings->gradient != DV_GRADIENT_WHOLE && !ascent->suite->features;
    return is_confined && dv_constraint_get_rect(ascent, settings, &rect) ? rect : (DvRect){0};
}

/* A value promises its gradient times the distance that it can still go that way. */
static void place_by_gradient(const DvStepArgs *stride, DvRect *rect)
{
    const DvAscent *ascent = stride->ascent;
    DvStepArgs gains = *stride;
    gains.gradient = ascent->previous; /* Free until the step sets it */
    for (int i = 0; i < stride->size; i++) {
        const float value = CLAMP(ascent->seed[i] + ascent->change[i], 0, 255);
        gains.gradient[i] = stride->gradient[i] * (stride->gradient[i] > 0 ? 255 - value : -value);
    }
    dv_stride_place(&gains, rect);
}

static DvMove move(const DvStepArgs *stride)
{
    DvRect rect;
    if (!dv_constraint_get_rect(stride->ascent, stride->settings, &rect))
        place_by_gradient(stride, &rect);
    stride->ascent->placement.rect = rect;
    return dv_stride_follow(stride, rect);
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON_AddItemToObject(record, "rect", dv_rect_to_json(ascent->placement.rect));
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvSettings *settings = claim->settings;
    const DvShape shape = claim->shape;
    DvRect rect;
    if (!dv_rect_from_json(cJSON_GetObjectItemCaseSensitive(claim->record, "rect"), &rect) ||
        rect.width != settings->rect_width || rect.height != settings->rect_height ||
        rect.x != find_start(settings->rect_x, rect.x, settings->rect_placement, rect.width, shape.width) ||
        rect.y != find_start(settings->rect_y, rect.y, settings->rect_placement, rect.height, shape.height))
        return dv_refuse(error, _("Its rectangle is not one that the settings allow."));

    for (int i = 0; i < dv_shape_size(shape); i++) {
        const int x = i / shape.channels % shape.width;
        const int y = i / shape.channels / shape.width;
        if (claim->input[i] != claim->seed[i] && !dv_rect_contains(rect, x, y))
            return dv_refuse(error, _("The pixel at (%d, %d) has changed, outside the rectangle."), x, y);
    }
    return true;
}

const DvConstraintRules dv_occlusion_rules = {move, describe, check, .retries_from_seed = true};
