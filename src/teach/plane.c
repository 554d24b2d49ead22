#include "teach/plane.h"

/* A path that strays by less than this share of its length is straight, but for rounding. */
#define LEAST_BEND 0.08

/* Distances count pixels in 0..1, and features in their deviations. */
static double get_unit(const DvSuite *suite, int i)
{
    return !suite->features                        ? 255
           : suite->features->all[i].deviation > 0 ? suite->features->all[i].deviation
                                                   : 1;
}

static double multiply(const DvPlane *plane, const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < plane->size; i++) {
        const double unit = get_unit(plane->suite, i);
        sum += a[i] * b[i] / (unit * unit);
    }
    return sum;
}

/* Sets `offset` to an input minus the origin. */
static void subtract(const DvPlane *plane, DvInput input, double *offset)
{
    for (int i = 0; i < plane->size; i++)
        offset[i] = (input.pixels ? input.pixels[i] : 0) - plane->origin[i];
    for (int e = 0; input.vector && e < input.vector->count; e++)
        offset[input.vector->entries[e].index] += input.vector->entries[e].value;
}

/* Takes the first axis out of `offset`. Returns the length that is left, as a share of the plane's. */
static double straighten(const DvPlane *plane, double *offset)
{
    const double along = multiply(plane, offset, plane->along) / (plane->length * plane->length);
    for (int i = 0; i < plane->size; i++)
        offset[i] -= along * plane->along[i];
    return sqrt(multiply(plane, offset, offset)) / plane->length;
}

static void choose_across(DvPlane *plane, const GPtrArray *frames, double *offset)
{
    double bend = 0;
    for (guint step = 1; step + 1 < frames->len; step++) {
        subtract(plane, dv_frames_get_ascent(frames, step)->input, offset);
        const double length = straighten(plane, offset);
        if (length > MAX(bend, LEAST_BEND)) {
            bend = length;
            memcpy(plane->across, offset, sizeof(double) * plane->size);
        }
    }
    if (bend == 0) {
        plane->kind = DV_ACROSS_CONTRAST;
        memcpy(plane->across, plane->origin, sizeof(double) * plane->size);
        bend = straighten(plane, plane->across);
    }

    /* A blank seed, or one of a single value, has no second direction. */
    for (int i = 0; i < plane->size; i++)
        plane->across[i] = bend > 1e-6 ? plane->across[i] / bend : 0;
}

DvPlanePoint *dv_plane_project(const DvPlane *plane, const GPtrArray *frames)
{
    const double square = multiply(plane, plane->along, plane->along);
    g_autofree double *offset = g_new(double, plane->size);
    DvPlanePoint *points = g_new(DvPlanePoint, frames->len);
    for (guint step = 0; step < frames->len; step++) {
        subtract(plane, dv_frames_get_ascent(frames, step)->input, offset);
        points[step] = (DvPlanePoint){multiply(plane, offset, plane->along) / square,
                                      multiply(plane, offset, plane->across) / square};
    }
    return points;
}

DvPlane *dv_plane_new(const GPtrArray *frames)
{
    const DvFrame *end = frames->pdata[frames->len - 1];
    if (!(end->distances.l2 > 0) || !isfinite(end->distances.l2))
        return NULL;
    const int size = dv_shape_size(end->suite->input);
    g_autofree double *offset = g_new(double, size);
    DvPlane *plane = g_new(DvPlane, 1);
    *plane = (DvPlane){end->suite,           size,
                       g_new0(double, size), g_new(double, size),
                       g_new(double, size),  .n_steps = (int)frames->len};
    subtract(plane, end->ascent->seed, offset);
    memcpy(plane->origin, offset, sizeof(double) * size);
    subtract(plane, end->ascent->input, plane->along);
    plane->length = sqrt(multiply(plane, plane->along, plane->along));
    choose_across(plane, frames, offset);
    plane->steps = dv_plane_project(plane, frames);
    return plane;
}

void dv_plane_free(DvPlane *plane)
{
    g_free(plane->origin);
    g_free(plane->along);
    g_free(plane->across);
    g_free(plane->steps);
    g_free(plane);
}

/* It keeps to the feature's type and range. Which way the feature may move is for the search alone. */
static double fit_feature(DvFeature feature, double seed, double value)
{
    feature.may = DV_MAY_CHANGE;
    return value == seed
               ? seed
               : CLAMP(feature.type == DV_FEATURE_REAL ? value : rint(value),
                       dv_feature_get_floor(&feature, seed), dv_feature_get_ceiling(&feature, seed));
}

DvInput dv_plane_make_input(const DvPlane *plane, DvPlanePoint point)
{
    const DvSuite *suite = plane->suite;
    DvInput input = dv_input_make(suite->input, suite->features);
    g_autoptr(GArray) entries = suite->features ? dv_vector_begin(NULL) : NULL;
    for (int i = 0; i < plane->size; i++) {
        const double value =
            plane->origin[i] + point.along * plane->along[i] + point.across * plane->across[i];
        if (!entries) {
            input.pixels[i] = (float)(int)(CLAMP(value, 0, 255) + 0.5);
            continue;
        }
        const DvEntry entry = {i, fit_feature(suite->features->all[i], plane->origin[i], value)};
        if (entry.value != 0)
            g_array_append_val(entries, entry);
    }
    if (entries) {
        g_clear_pointer(&input.vector, dv_vector_unref);
        input.vector = dv_vector_new(entries, NULL);
    }
    return input;
}
