#include "draw/heatmap.h"
#include "support/support.h"

static void test_layout(void)
{
    const DvSuite *suite = dv_test_open("digits").suite;
    DvRandom random = dv_random_stream(4, 0);
    for (int probe = 0; probe < 60; probe++) {
        const DvBox box = {3, 5, 60 + dv_random_below(&random, 1500), 40 + dv_random_below(&random, 400)};
        g_autoptr(DvHeatLayout) layout = dv_heat_layout_new(suite, box, 12);
        for (int k = 0; k < suite->n_models; k++) {
            for (int n = 0; n < suite->models[k].layers->n_neurons; n++) {
                const DvBox cell = dv_heat_layout_get_cell(layout, (DvNeuronId){k, n});
                const DvNeuronId found =
                    dv_heat_layout_find(layout, cell.x + cell.width / 2, cell.y + cell.height / 2);
                g_assert_true(found.model == k && found.neuron == n);
                g_assert_true(dv_box_contains(box, cell.x, cell.y));
                g_assert_true(dv_box_contains(box, cell.x + cell.width - 1e-3, cell.y + cell.height - 1e-3));
            }
        }
    }
}

static double lightness(DvColor color)
{
    return 0.2126 * color.red + 0.7152 * color.green + 0.0722 * color.blue;
}

static void test_ramp(void)
{
    for (int i = 0; i < 100; i++) {
        g_assert_cmpfloat(lightness(dv_palette_ramp(true, DV_RAMP_VALUE, i / 100.0)), <,
                          lightness(dv_palette_ramp(true, DV_RAMP_VALUE, (i + 1) / 100.0)));
        g_assert_cmpfloat(lightness(dv_palette_ramp(false, DV_RAMP_VALUE, i / 100.0)), >,
                          lightness(dv_palette_ramp(false, DV_RAMP_VALUE, (i + 1) / 100.0)));
    }
}

static uint32_t read_pixel(cairo_surface_t *image, double x, double y)
{
    uint32_t pixel = 0;
    cairo_surface_flush(image);
    memcpy(&pixel,
           cairo_image_surface_get_data(image) + (int)y * cairo_image_surface_get_stride(image) + 4 * (int)x,
           4);
    return pixel;
}

static void test_cells(void)
{
    /* Neuron 0 is covered, 1 newly covered, and 2 neither. */
    const DvSuite *suite = dv_test_open("digits").suite;
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    g_autofree float *neurons = dv_neurons_new(suite);
    coverage->highest[0] = neurons[1] = 1;
    const DvHeatmap heatmap = {
        coverage,           neurons,      neurons,         {0.5, .scale = DV_SCALE_LAYER},
        DV_HEAT_ACTIVATION, {-1, -1, -1}, DV_NO_NEURON_ID, .hovered = DV_NO_NEURON_ID};
    g_autoptr(DvHeatLayout) layout = dv_heat_layout_new(suite, (DvBox){0, 0, 2000, 700}, 12);

    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 2000, 700);
    cairo_t *cr = cairo_create(image);
    g_auto(DvCanvas) canvas = dv_canvas_begin(cr, "Sans", 12, false);
    dv_heatmap_draw(&heatmap, layout, &canvas);
    for (int n = 0; n < 3; n++) {
        const DvBox cell = dv_heat_layout_get_cell(layout, (DvNeuronId){0, n});
        const uint32_t fill = dv_color_pack(dv_palette_ramp(false, DV_RAMP_VALUE, neurons[n]));
        const double middle = (cell.width - 2) / 2;
        g_assert_cmphex(read_pixel(image, cell.x + 1, cell.y + 1), ==, fill);
        g_assert_cmpint(read_pixel(image, cell.x + middle, cell.y + middle) != fill, ==, n == 0);
        g_assert_cmpint(read_pixel(image, cell.x + middle + 1 + middle / 3, cell.y + middle) != fill, ==,
                        n == 1);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/heatmap/at-any-size-each-neuron-has-a-cell-of-its-own", test_layout);
    g_test_add_func("/heatmap/the-ramps-lightness-moves-one-way", test_ramp);
    g_test_add_func("/heatmap/a-cell-shows-its-value-and-its-dot-or-ring", test_cells);
    return g_test_run();
}
