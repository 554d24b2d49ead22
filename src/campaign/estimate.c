#include "campaign/estimate.h"

#include <math.h>

#include "base/numbers.h"

#define Z 1.959964

static const DvEstimate unknown = {NAN, NAN, NAN};

DvEstimate dv_estimate_share(int hits, int trials)
{
    if (trials == 0)
        return unknown;
    const double centre = (hits + Z * Z / 2) / (trials + Z * Z);
    const double reach = Z * sqrt((double)hits * (trials - hits) / trials + Z * Z / 4) / (trials + Z * Z);
    return (DvEstimate){(double)hits / trials, hits > 0 ? centre - reach : 0,
                        hits < trials ? centre + reach : 1};
}

double dv_estimate_sign_test(int heads, int tosses)
{
    double chance = 0;
    double log_term = -tosses * G_LN2;
    for (int count = tosses; count >= heads; count--) {
        chance += exp(log_term);
        log_term += count > 0 ? log(count / (tosses - count + 1.0)) : 0;
    }
    return MIN(chance, 1);
}

/* The 97.5% point of Student's t: a table, and then its expansion in 1 / freedom. */
static double find_t(guint freedom)
{
    static const double table[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571};
    return freedom < G_N_ELEMENTS(table) ? table[freedom] : Z + 2.372 / freedom + 2.823 / freedom / freedom;
}

DvEstimate dv_estimate_mean(const GArray *values)
{
    const guint count = values->len;
    double mean = 0;
    double squares = 0;
    for (guint i = 0; i < count; i++)
        mean += g_array_index(values, double, i) / count;
    for (guint i = 0; i < count; i++)
        squares += pow(g_array_index(values, double, i) - mean, 2);
    if (count < 2)
        return count == 0 ? unknown : (DvEstimate){mean, NAN, NAN};
    const double reach = find_t(count - 1) * sqrt(squares / (count - 1) / count);
    return (DvEstimate){mean, MAX(mean - reach, 0), mean + reach};
}

DvEstimate dv_estimate_median(GArray *values)
{
    const int count = (int)values->len;
    if (count == 0)
        return unknown;
    g_array_sort(values, dv_number_compare);
    const double *sorted = &g_array_index(values, double, 0);
    const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    const int rank = (int)floor((count + 1 - Z * sqrt(count)) / 2); /* From 1, counted from either end */
    return rank < 1 ? (DvEstimate){median, NAN, NAN}
                    : (DvEstimate){median, sorted[rank - 1], sorted[count - rank]};
}

DvEstimate dv_estimate_covered(int covered, int total, double sole_squares)
{
    if (total == 0)
        return unknown;
    const double reach = Z * sqrt(sole_squares);
    return (DvEstimate){(double)covered / total, MAX(covered - reach, 0) / total,
                        MIN(covered + reach, total) / total};
}
