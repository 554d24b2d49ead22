/* Prints what one core can do at most, in GFLOP/s, with the widest vectors that it has. */
#include <glib.h>

enum {
    CHAINS = 12,
    TURNS = 4000000,
};

#define DEFINE_SPIN(name, lanes, attributes)                                                                 \
    attributes static double name(float factor)                                                              \
    {                                                                                                        \
        typedef float Vec __attribute__((vector_size(4 * (lanes))));                                         \
        Vec sums[CHAINS];                                                                                    \
        for (int k = 0; k < CHAINS; k++)                                                                     \
            sums[k] = (float)k + (Vec){0};                                                                   \
        const gint64 start = g_get_monotonic_time();                                                         \
        for (int turn = 0; turn < TURNS; turn++) {                                                           \
            _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; k++) sums[k] = sums[k] * factor + factor;   \
        }                                                                                                    \
        const double microseconds = (double)(g_get_monotonic_time() - start);                                \
        for (int k = 1; k < CHAINS; k++)                                                                     \
            sums[0] += sums[k];                                                                              \
        float all = 0;                                                                                       \
        for (int lane = 0; lane < (lanes); lane++)                                                           \
            all += sums[0][lane];                                                                            \
        return all > 0 ? 2e-3 * (lanes)*CHAINS * TURNS / microseconds : 0;                                   \
    }

DEFINE_SPIN(spin_narrow, 4, )
#ifdef __x86_64__
DEFINE_SPIN(spin_avx2, 8, __attribute__((target("avx2,fma"))))
DEFINE_SPIN(spin_avx512, 16, __attribute__((target("avx512f"))))
#endif

int main(int argc, char **argv)
{
    double (*spin)(float factor) = spin_narrow;
#ifdef __x86_64__
    spin = __builtin_cpu_supports("avx512f") ? spin_avx512 : __builtin_cpu_supports("fma") ? spin_avx2 : spin;
#endif
    double best = 0;
    for (int i = 0; i < 20; i++) {
        const double rate = spin(0.5F / (float)argc);
        best = MAX(best, rate);
    }
    g_print("%.1f\n", best);
    return 0;
}
