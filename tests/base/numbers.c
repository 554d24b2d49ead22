#include <math.h>

#include "base/digest.h"
#include "base/numbers.h"
#include "base/random.h"
#include "io/cell.h"
#include "support/support.h"

static void test_halves(void)
{
    for (int bits = 0; bits < 1 << 16; bits++) {
        const guint8 bytes[] = {bits & 255, bits >> 8};
        const int exponent = bits >> 10 & 31;
        const double size =
            exponent == 31 ? INFINITY : ldexp((bits & 1023) + (exponent > 0) * 1024, MAX(exponent, 1) - 25);
        float value = 0;
        dv_numbers_read((DvNumberType){DV_NUMBER_FLOAT, .size = 2}, bytes, 1, &value);
        if (exponent == 31 && bits & 1023)
            g_assert_true(isnan(value));
        else
            g_assert_cmpfloat(value, ==, bits >> 15 ? -size : size);
    }
}

static void test_cells(void)
{
    DvRandom random = dv_random_stream(1, 0);
    for (int turn = 0; turn < 20000; turn++) {
        g_autoptr(GString) text = g_string_new(turn % 2 ? "-" : "");
        const int digits = 1 + dv_random_below(&random, 18);
        const int mark = dv_random_below(&random, digits + 1);
        for (int i = 0; i < digits; i++)
            g_string_append_printf(text, "%s%d", i == mark ? "." : "", dv_random_below(&random, 10));
        const double expected = g_ascii_strtod(text->str, NULL);
        double number = NAN;
        g_assert_true(dv_cell_to_number(text->str, '.', &number));
        g_assert_cmpfloat(number, ==, expected);
        g_assert_true(dv_cell_to_number(g_strdelimit(text->str, ".", ','), ',', &number));
        g_assert_cmpfloat(number, ==, expected);
    }
    for (const char *const *text = DV_NAMES("-", ".", "-.", "1.2.3", "1-2"); *text; text++)
        g_assert_false(dv_cell_to_number(*text, '.', &(double){0}));
}

static void test_digest(void)
{
    g_autoptr(DvDigest) digest = dv_digest_new();
    g_autofree char *expected = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "two parts", -1);
    dv_digest_add_text(digest, "two ");
    g_free(dv_digest_dup_string(digest));
    dv_digest_add_text(digest, "parts");
    g_autofree char *text = dv_digest_dup_string(digest);
    g_assert_cmpstr(text, ==, expected);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/numbers/every-float16-is-read-exactly", test_halves);
    g_test_add_func("/numbers/a-cell-is-rounded-as-the-c-library-rounds-it", test_cells);
    g_test_add_func("/numbers/a-digest-is-glib-s-sha-256", test_digest);
    return g_test_run();
}
