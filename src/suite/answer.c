#include "suite/answer.h"

#include <math.h>

int dv_logits_find_best(const float *logits, int count, int except)
{
    int best = except == 0 ? 1 : 0;
    float top = best < count ? logits[best] : 0;
    for (int i = best + 1; i < count; i++) {
        if (i != except && logits[i] > top) {
            top = logits[i];
            best = i;
        }
    }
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

DvAnswer dv_logit_get_answer(float logit, int tag)
{
    return (DvAnswer){dv_tag_get_answer(tag, logit > 0), isfinite(logit) ? fabsf(logit) : NAN,
                      .confidence = (float)dv_logit_get_probability(fabsf(logit))};
}

DvAnswer dv_tags_sum_up(const float *logits, int count)
{
    DvAnswer summary = {.margin = INFINITY};
    guint32 digest = 0;
    for (int tag = count - 1; tag >= 0; tag--) {
        if (!isfinite(logits[tag]))
            return (DvAnswer){.margin = NAN};
        summary.margin = MIN(summary.margin, fabsf(logits[tag]));
        if (logits[tag] > 0) {
            summary.class = dv_tag_get_answer(tag, true);
            summary.n_tags++;
            digest = (digest ^ (guint32)(tag + 1)) * 2654435761U;
        }
    }
    summary.confidence = (float)dv_logit_get_probability(summary.margin);
    summary.value = (float)(digest >> 8); /* As many bits as a float holds */
    return summary;
}

char *dv_tags_name_summary(DvAnswer summary, const char *const *names)
{
    const int tag = dv_answer_get_tag(summary.class);
    if (summary.n_tags == 0)
        return g_strdup(_("no tag"));
    g_autofree char *name = names ? g_utf8_make_valid(names[tag], -1) : g_strdup_printf("%d", tag);
    return summary.n_tags > 1 ? g_strdup_printf("%s +%d", name, summary.n_tags - 1) : g_steal_pointer(&name);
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
