/* A node's range, and each channel's mean above its low end. */
#include "backend/cpu/ops.h"

enum {
    CHAINS = 4, /* So that each comparison or addition need not wait for the last */
    MOST_PERIOD = LANES * LANES,
};

static DvRange find_range(const float *values, int size)
{
    DvRange range = {values[0], values[0]};
    if (size < LANES) {
        for (int i = 1; i < size; i++)
            range = (DvRange){MIN(values[i], range.low), MAX(values[i], range.high)};
        return range;
    }

    Vec lows[CHAINS];
    Vec highs[CHAINS];
    UNROLLED
    for (int k = 0; k < CHAINS; k++)
        lows[k] = highs[k] = splat(values[0]);
    for (int i = 0; i < size; i += CHAINS * LANES) {
        UNROLLED
        for (int k = 0; k < CHAINS; k++) {
            __builtin_prefetch(values + i + k * LANES + AHEAD);
            const Vec value = load(values + MIN(i + k * LANES, size - LANES));
            lows[k] = smaller(value, lows[k]);
            highs[k] = larger(value, highs[k]);
        }
    }
    const Vec low = smaller(smaller(lows[0], lows[1]), smaller(lows[2], lows[3]));
    const Vec high = larger(larger(highs[0], highs[1]), larger(highs[2], highs[3]));
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        range = (DvRange){MIN(low[lane], range.low), MAX(high[lane], range.high)};
    return range;
}

/* sums[i] = Σ (values[row][i] − low) */
static void sum_rows(const float *values, int rows, int length, float low, float *sums)
{
    for (int i = 0; i < length; i += LANES) {
        Vec chains[CHAINS] = {{0}};
        int row = 0;
        for (; row + CHAINS <= rows; row += CHAINS) {
            UNROLLED
            for (int k = 0; k < CHAINS; k++)
                chains[k] += load(values + (row + k) * length + i) - low;
        }
        for (; row < rows; row++)
            chains[0] += load(values + row * length + i) - low;
        store_part(sums + i, (chains[0] + chains[1]) + (chains[2] + chains[3]), length - i);
    }
}

DvRange DV_ISA(dv_cpu_reduce)(const float *values, DvShape shape, float *above_low)
{
    const int positions = dv_shape_positions(shape);
    const int channels = shape.channels;
    const DvRange range = find_range(values, dv_shape_size(shape));

    /* Where the channels do not fill whole vectors, several positions together do. */
    const int together = LANES / MIN(channels & -channels, LANES);
    if (positions == 1) {
        for (int c = 0; c < channels; c++)
            above_low[c] = values[c] - range.low;
    } else if (together == 1 || together * channels > MOST_PERIOD || positions < 4 * together) {
        sum_rows(values, positions, channels, range.low, above_low);
    } else {
        float sums[MOST_PERIOD] = {0};
        const int whole = positions / together * together;
        sum_rows(values, positions / together, together * channels, range.low, sums);
        for (int c = 0; c < channels; c++) {
            above_low[c] = 0;
            for (int p = 0; p < together; p++)
                above_low[c] += sums[p * channels + c];
            for (int p = whole; p < positions; p++)
                above_low[c] += values[p * channels + c] - range.low;
        }
    }
    for (int c = 0; positions > 1 && c < channels; c++)
        above_low[c] /= (float)positions;
    return range;
}
