#include "base/random.h"

#include <glib.h>
#include <math.h>

uint64_t dv_random_next(DvRandom *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    uint64_t z = random->state;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

DvRandom dv_random_stream(uint64_t seed, uint64_t stream)
{
    DvRandom random = {seed};
    random.state = dv_random_next(&random) ^ stream;
    random.state = dv_random_next(&random);
    return random;
}

int dv_random_below(DvRandom *random, int count)
{
    return (int)(((dv_random_next(random) >> 32) * (uint64_t)count) >> 32);
}

float dv_random_between(DvRandom *random, float low, float high)
{
    return low + (high - low) * (float)(dv_random_next(random) >> 40) * 0x1p-24F;
}

double dv_random_normal(DvRandom *random)
{
    const double radius = sqrt(-2 * log(1.0 - dv_random_between(random, 0, 1)));
    return radius * cos(2 * M_PI * dv_random_between(random, 0, 1));
}

void dv_random_shuffle(DvRandom *random, int *values, int count)
{
    for (int i = 0; i < count; i++) {
        const int other = i + dv_random_below(random, count - i);
        const int value = values[other];
        values[other] = values[i];
        values[i] = value;
    }
}

int *dv_random_dup_order(DvRandom *random, int count)
{
    int *order = g_new0(int, count + 1);
    for (int i = 0; i < count; i++)
        order[i] = i;
    dv_random_shuffle(random, order, count);
    return order;
}
