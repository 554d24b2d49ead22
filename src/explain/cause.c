#include "explain/cause.h"

#include "settings/settings.h"

/* A kind of change is named if it has this much of all that works toward the flip. */
#define CLEAR_SHARE 0.75

DvShape dv_plane_of(const DvSuite *suite)
{
    const int *axes = suite->features ? suite->features->signal : NULL;
    return axes ? (DvShape){1, MAX(axes[0], axes[1]), MIN(axes[0], axes[1])} : suite->input;
}

float *dv_plane_dup_sums(const DvSuite *suite, const float *values)
{
    const DvShape plane = dv_plane_of(suite);
    const bool has_time_last = suite->features && suite->features->signal[1] >= suite->features->signal[0];
    float *sums = g_new0(float, dv_shape_positions(plane));
    for (int p = 0; p < dv_shape_positions(plane); p++)
        for (int c = 0; c < plane.channels; c++)
            sums[p] += values[has_time_last ? c * plane.width + p : p * plane.channels + c];
    return sums;
}

/* ---- Areas ---- */

/* Of the shares above and to the left of a corner: their sum, and that of those above 0. */
typedef struct {
    double net, toward;
} Total;

static Total *add_up(const float *sums, DvShape plane, double change)
{
    const int row = plane.width + 1;
    Total *totals = g_new0(Total, (gsize)row * (plane.height + 1));
    for (int y = 0; y < plane.height; y++) {
        Total along = {0};
        for (int x = 0; x < plane.width; x++) {
            const double share = sums[y * plane.width + x] / change;
            const Total above = totals[y * row + x + 1];
            along = (Total){along.net + share, along.toward + MAX(share, 0)};
            totals[(y + 1) * row + x + 1] = (Total){above.net + along.net, above.toward + along.toward};
        }
    }
    return totals;
}

static Total get_total(const Total *totals, DvShape plane, DvRect area)
{
    const Total *top = totals + area.y * (plane.width + 1) + area.x;
    const Total *bottom = top + area.height * (plane.width + 1);
    return (Total){bottom[area.width].net - bottom->net - top[area.width].net + top->net,
                   bottom[area.width].toward - bottom->toward - top[area.width].toward + top->toward};
}

/* Tries windows of a few shapes, by rising size. One must hold most of the change, and most of what works
 * toward it: where much cancels out, many a small window holds the first by chance. */
static DvRect find_area(const Total *totals, DvShape plane)
{
    static const double sides[][2] = {{0.04, 0.04}, {0.08, 0.08}, {0.14, 0.14}, {0.2, 0.2},   {0.3, 0.15},
                                      {0.15, 0.3},  {0.28, 0.28}, {0.45, 0.22}, {0.22, 0.45}, {0.38, 0.38},
                                      {0.5, 0.5},   {1, 0.25},    {0.25, 1}};
    const double all = get_total(totals, plane, dv_shape_area(plane)).toward;
    for (gsize s = 0; s < G_N_ELEMENTS(sides); s++) {
        DvRect area = {0, 0, (int)ceil(sides[s][0] * plane.width), (int)ceil(sides[s][1] * plane.height)};
        DvRect best = {0};
        double most = 0.5 * all;
        for (area.y = 0; area.y + area.height <= plane.height; area.y++) {
            for (area.x = 0; area.x + area.width <= plane.width; area.x++) {
                const Total total = get_total(totals, plane, area);
                best = total.toward > most && total.net > 0.5 ? area : best;
                most = total.net > 0.5 ? MAX(total.toward, most) : most;
            }
        }
        if (best.width > 0 && best.width * best.height < dv_shape_positions(plane) / 2)
            return best;
    }
    return (DvRect){0};
}

static void find_kind(const DvExplanation *explanation, const DvReasons *own, DvCause *cause)
{
    const DvShape shape = explanation->suite->input;
    const DvRect area = cause->area.width > 0 ? cause->area : dv_shape_area(shape);
    Total totals[DV_CAUSE_BLUE + 1] = {{0}};
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const int pixel = i / shape.channels;
        if (own->attribution[i] == 0 || !dv_rect_contains(area, pixel % shape.width, pixel / shape.width))
            continue;
        const double share = own->attribution[i] / dv_reasons_get_change(own);
        const bool is_lighter =
            explanation->inputs[DV_AT_INPUT].pixels[i] > explanation->inputs[DV_AT_SEED].pixels[i];
        const DvCauseKind kinds[] = {DV_CAUSE_ANY_CHANGE, is_lighter ? DV_CAUSE_LIGHTER : DV_CAUSE_DARKER,
                                     DV_CAUSE_RED + i % shape.channels};
        for (int j = 0; j < (shape.channels == 3 ? 3 : 2); j++)
            totals[kinds[j]] = (Total){totals[kinds[j]].net + share, totals[kinds[j]].toward + MAX(share, 0)};
    }
    for (DvCauseKind kind = DV_CAUSE_LIGHTER; kind <= DV_CAUSE_BLUE; kind++)
        if (totals[kind].toward >= CLEAR_SHARE * totals[DV_CAUSE_ANY_CHANGE].toward && totals[kind].net > 0.5)
            cause->kind = kind;
    cause->share = totals[cause->kind].net;
}

/* ---- Features ---- */

static void rank_features(const DvSuite *suite, const DvReasons *own, DvCause *cause)
{
    for (int i = 0; i < dv_shape_size(suite->input); i++) {
        const DvFeatureShare entry = {i, own->attribution[i] / dv_reasons_get_change(own)};
        int place = cause->n_features;
        for (; place > 0 && fabs(cause->features[place - 1].share) < fabs(entry.share); place--)
            if (place < DV_N_LEADING_FEATURES)
                cause->features[place] = cause->features[place - 1];
        if (entry.share != 0 && place < DV_N_LEADING_FEATURES) {
            cause->features[place] = entry;
            cause->n_features = MIN(cause->n_features + 1, DV_N_LEADING_FEATURES);
        }
        if (entry.share > cause->share) {
            cause->share = entry.share;
            cause->feature = i;
        }
    }
}

DvCause dv_cause_find(const DvExplanation *explanation, int model)
{
    const DvSuite *suite = explanation->suite;
    const DvReasons *own = &explanation->models[model];
    const DvShape plane = dv_plane_of(suite);
    DvCause cause = {.exists = own->attribution && own->attributed * dv_reasons_get_change(own) > 0};
    if (cause.exists && suite->features)
        rank_features(suite, own, &cause);
    if (!cause.exists || plane.width == 0)
        return cause;
    g_autofree float *sums = dv_plane_dup_sums(suite, own->attribution);
    g_autofree Total *totals = add_up(sums, plane, dv_reasons_get_change(own));
    cause.area = find_area(totals, plane);
    cause.share = get_total(totals, plane, cause.area.width > 0 ? cause.area : dv_shape_area(plane)).net;
    if (!suite->features)
        find_kind(explanation, own, &cause);
    return cause;
}

int dv_cause_find_mover(const DvExplanation *explanation, const DvCarrier *carrier)
{
    int mover = DV_UNSET;
    double most = 0;
    for (int i = 0; carrier->picture && i < dv_shape_size(explanation->suite->input); i++) {
        mover = carrier->picture[i] * carrier->rise > most ? i : mover;
        most = MAX(carrier->picture[i] * carrier->rise, most);
    }
    return mover;
}
