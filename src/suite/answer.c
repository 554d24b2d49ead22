#include "suite/answer.h"

#include <math.h>

int dv_logits_find_best(const float *logits, int count, int except)
{
    int best = except == 0 ? 1 : 0;
    for (int i = best + 1; i < count; i++)
        if (i != except && logits[i] > logits[best])
            best = i;
    return best;
}

double dv_logits_log_total(const float *logits, int count)
{
    const double top = logits[dv_logits_find_best(logits, count, -1)];
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += exp(logits[i] - top);
    return top + log(sum);
}

DvAnswer dv_logits_get_answer(const float *logits, int count)
{
    const int best = dv_logits_find_best(logits, count, -1);
    for (int i = 0; i < count; i++)
        if (!isfinite(logits[i]))
            return (DvAnswer){best, .margin = NAN};
    return (DvAnswer){best, logits[best] - logits[dv_logits_find_best(logits, count, best)],
                      .confidence = (float)exp(logits[best] - dv_logits_log_total(logits, count))};
}

DvSide dv_values_get_side(const double *values, int count, int model)
{
    double low = values[0];
    double high = values[0];
    for (int k = 1; k < count; k++) {
        low = fmin(low, values[k]);
        high = fmax(high, values[k]);
    }
    return values[model] > (low + high) / 2 ? DV_SIDE_HIGHER : DV_SIDE_LOWER;
}

int dv_logits_rank(const float *logits, int count, DvRank ranks[DV_N_RANKS])
{
    const double log_total = dv_logits_log_total(logits, count);
    int kept = 0;
    for (int class = 0; class < count; class ++) {
        int place = kept;
        for (; place > 0 && logits[class] > logits[ranks[place - 1].class]; place--)
            if (place < DV_N_RANKS)
                ranks[place] = ranks[place - 1];
        if (place < DV_N_RANKS)
            ranks[place] = (DvRank){class, (float)exp(logits[class] - log_total)};
        kept = MIN(kept + 1, DV_N_RANKS);
    }
    return kept;
}
