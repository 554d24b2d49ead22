#include "search/task/gap.h"

#include <math.h>

/* Beyond this, float32 itself is too coarse for a fixed margin. */
#define LARGE_VALUE 100

DvGap dv_gap_begin(int n_models, DvOracle oracle, const DvAnswer *first, double truth)
{
    DvGap gap = {n_models, .oracle = oracle};
    for (int k = 0; k < n_models; k++)
        gap.references[k] = oracle == DV_ORACLE_LABEL ? truth : first[k].value;
    return gap;
}

void dv_gap_take_settings(DvGap *gap, const DvSettings *settings)
{
    gap->gap = settings->gap;
    gap->opposite_signs = settings->opposite_signs;
}

int dv_gap_find_farthest(const DvGap *gap, const DvAnswer *answers, int model)
{
    int farthest = (model + 1) % gap->n_models;
    for (int k = 0; k < gap->n_models; k++)
        if (fabsf(answers[k].value - answers[model].value) >
            fabsf(answers[farthest].value - answers[model].value))
            farthest = k;
    return farthest;
}

double dv_gap_get_offset(const DvGap *gap, const DvAnswer *answers, int model)
{
    return answers[model].value - (gap->oracle == DV_ORACLE_DISAGREEMENT
                                       ? answers[dv_gap_find_farthest(gap, answers, model)].value
                                       : gap->references[model]);
}

double dv_gap_measure(const DvGap *gap, const DvAnswer *answers)
{
    double largest = 0;
    for (int k = 0; k < gap->n_models; k++)
        largest = fmax(largest, fabs(dv_gap_get_offset(gap, answers, k)));
    return largest;
}

double dv_gap_get_spare(const DvGap *gap, const DvAnswer *answers, double margin)
{
    double largest = LARGE_VALUE;
    for (int k = 0; k < gap->n_models; k++)
        largest = fmax(largest, fabsf(answers[k].value));
    return margin * largest / LARGE_VALUE;
}

bool dv_gap_is_exceeded(const DvGap *gap, const DvAnswer *answers, int model, double margin)
{
    const double spare = dv_gap_get_spare(gap, answers, margin);
    bool any_below = false;
    bool any_above = false;
    for (int k = 0; k < gap->n_models; k++) {
        any_below |= answers[k].value < -spare;
        any_above |= answers[k].value > spare;
    }
    return fabs(dv_gap_get_offset(gap, answers, model)) > gap->gap * (1 + gap->margin) + spare &&
           (!gap->opposite_signs || gap->oracle != DV_ORACLE_DISAGREEMENT || (any_below && any_above));
}

static bool others_agree(const DvGap *gap, const DvAnswer *answers, int model)
{
    for (int k = 0; k < gap->n_models; k++)
        for (int j = 0; j < k; j++)
            if (k != model && j != model && fabsf(answers[k].value - answers[j].value) > gap->gap)
                return false;
    return true;
}

bool dv_gap_is_split(const DvGap *gap, const DvAnswer *answers, DvStop stop, int target, double margin)
{
    const bool by_oracle = gap->oracle != DV_ORACLE_DISAGREEMENT;
    if (stop == DV_STOP_TARGET)
        return dv_gap_is_exceeded(gap, answers, target, margin) &&
               (by_oracle || (others_agree(gap, answers, target) &&
                              dv_gap_find_dissenter(gap, answers, target) == target));
    int off = 0;
    for (int k = 0; k < gap->n_models; k++)
        off += dv_gap_is_exceeded(gap, answers, k, margin);
    return by_oracle && stop == DV_STOP_ALL ? off == gap->n_models : off > 0;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double dv_values_get_median(const double *values, int count, int except)
{
    double sorted[DV_MAX_MODELS] = {0};
    int kept = 0;
    for (int k = 0; k < count; k++)
        if (k != except || count == 1)
            sorted[kept++] = values[k];
    qsort(sorted, kept, sizeof *sorted, compare);
    return (sorted[(kept - 1) / 2] + sorted[kept / 2]) / 2;
}

int dv_values_blame(const double *values, int count, double truth, int dissenter)
{
    int blamed = dissenter;
    for (int k = 0; k < count; k++)
        blamed = fabs(values[k] - truth) > fabs(values[blamed] - truth) ? k : blamed;
    return blamed;
}

int dv_gap_find_dissenter(const DvGap *gap, const DvAnswer *answers, int target)
{
    double values[DV_MAX_MODELS] = {0};
    double offsets[DV_MAX_MODELS] = {0};
    for (int k = 0; k < gap->n_models; k++)
        values[k] = answers[k].value;
    const double median = dv_values_get_median(values, gap->n_models, DV_UNSET);
    for (int k = 0; k < gap->n_models; k++)
        offsets[k] = fabs(values[k] - (gap->oracle == DV_ORACLE_DISAGREEMENT ? median : gap->references[k]));
    int dissenter = MAX(target, 0);
    for (int k = 0; k < gap->n_models; k++)
        dissenter = offsets[k] > offsets[dissenter] ? k : dissenter;
    return dissenter;
}

DvSide dv_gap_get_side(const DvGap *gap, const DvAnswer *answers, int model)
{
    double values[DV_MAX_MODELS] = {0};
    for (int k = 0; k < gap->n_models; k++)
        values[k] = answers[k].value;
    const double against = gap->oracle == DV_ORACLE_DISAGREEMENT
                               ? dv_values_get_median(values, gap->n_models, model)
                               : gap->references[model];
    return values[model] > against ? DV_SIDE_HIGHER : DV_SIDE_LOWER;
}

float dv_gap_get_margin(const DvGap *gap, const DvAnswer *answers, int model, double margin)
{
    const double needed = gap->gap + dv_gap_get_spare(gap, answers, margin);
    return (float)(DV_GAP_MARGIN * (1 - fabs(dv_gap_get_offset(gap, answers, model)) / needed));
}
