#include "teach/toy.h"
#include "support/support.h"

/* The program's decision is the last line that it ran. */
static void test_decisions(void)
{
    static const struct {
        double speed, distance;
        const char *action;
    } cases[] = {{90, 10, "brake"}, {30, 25, "coast"}, {5, 90, "speed up"}, {70, 80, "coast"}};
    g_autoptr(DvToy) toy = dv_toy_new();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        dv_toy_try(toy, cases[i].speed, cases[i].distance);
        g_assert_cmpstr(dv_toy_actions[toy->action], ==, cases[i].action);
        g_assert_cmpstr(dv_toy_lines[g_bit_nth_msf(toy->ran, -1)].text, ==, cases[i].action);
    }
    g_assert_cmphex(toy->lines_covered, ==, (1 << DV_TOY_LINES) - 1);
    g_assert_cmphex(toy->neurons_covered, ==, (1 << DV_TOY_NEURONS) - 1);
    dv_toy_forget(toy);
    g_assert_cmpint(__builtin_popcount(toy->lines_covered), ==, 4);
}

/* As the first lesson claims. */
static void test_no_single_input(void)
{
    g_autoptr(DvToy) toy = dv_toy_new();
    for (int speed = 0; speed <= 100; speed++) {
        for (int distance = 0; distance <= 100; distance++) {
            dv_toy_try(toy, speed, distance);
            g_assert_cmpint(__builtin_popcount(toy->active), <, DV_TOY_NEURONS);
            g_assert_cmpint(__builtin_popcount(toy->ran), <, DV_TOY_LINES);
        }
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/toy/the-network-decides-as-the-program-does-in-clear-cases", test_decisions);
    g_test_add_func("/toy/no-single-input-covers-everything", test_no_single_input);
    return g_test_run();
}
