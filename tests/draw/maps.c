/* Tokens drawn as their patches, signals as curves, and photos as thumbnails. */
#include "draw/changes.h"
#include "draw/map-grid.h"
#include "draw/picture.h"
#include "support/support.h"

static const DvShape photo = {224, 224, 3};

static void test_tokens(void)
{
    int positions[196];
    for (int cell = 0; cell < 196; cell++)
        positions[cell] = cell + 1;
    g_autofree DvMapGrid *grid = dv_map_grid_new(&(DvGrid){14, 14, positions}, (DvShape){1, 197, 192});
    g_assert_cmpint(grid->shape.width, ==, 14);
    g_assert_cmpint(grid->shape.height, ==, 15);
    g_assert_cmpint(dv_map_grid_find(grid, 0, 0), ==, 0);
    g_assert_cmpint(dv_map_grid_find(grid, 1, 0), ==, -1);
    g_assert_cmpint(dv_map_grid_find(grid, 0, 1), ==, 1);
    g_assert_cmpint(dv_map_grid_find(grid, 13, 14), ==, 196);
    g_assert_cmpint(dv_map_grid_find(grid, 14, 3), ==, -1);
    for (int p = 0; p < 197; p++)
        g_assert_cmpint(
            dv_map_grid_find(grid, dv_map_grid_get_cell(grid, p).x, dv_map_grid_get_cell(grid, p).y), ==, p);
}

static void test_other_maps(void)
{
    static const DvShape maps[] = {{7, 7, 1}, {1, 224, 1}, {1, 1, 1}, {64, 49, 1}, {1, 100, 1}};
    for (gsize i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autofree DvMapGrid *grid = dv_map_grid_new(&(DvGrid){0}, maps[i]);
        g_assert_true(dv_shape_equal(grid->shape, maps[i]));
    }
}

/* The second of two channels rises at its end, so only the lower right may differ from a flat signal. */
static void test_signal(gconstpointer axes)
{
    const bool has_time_last = g_str_equal(axes, "[2, 4]");
    g_autoptr(cJSON) json = cJSON_Parse(dv_test_format(
        "{\"signal\": %s, \"features\": [\"a\", \"b\", \"c\", \"d\", \"e\", \"f\", \"g\", \"h\"]}",
        (const char *)axes));
    g_autoptr(DvFeatures) features = dv_features_from_json(json, ".", NULL);
    g_auto(DvInput) seed = dv_input_make(dv_shape_flat(8), features);
    g_auto(DvInput) input = dv_input_make(dv_shape_flat(8), features);
    const char *heading = "a,b,c,d,e,f,g,h\n";
    dv_test_write_json("seed.csv", dv_test_format("%s0,0,0,0,0,0,0,0\n", heading));
    dv_test_write_json(
        "input.csv", dv_test_format(has_time_last ? "%s0,0,0,0,0,0,1,0\n" : "%s0,0,0,0,0,1,0,0\n", heading));
    g_assert_true(dv_input_load(&seed, dv_test_path("seed.csv"), NULL));
    g_assert_true(dv_input_load(&input, dv_test_path("input.csv"), NULL));

    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, 120, 100);
    cairo_t *cr = cairo_create(image);
    g_auto(DvCanvas) canvas = dv_canvas_begin(cr, "Sans", 12, false);
    dv_changes_draw_brief(&canvas, (DvBox){0, 0, 120, 100}, seed, input);
    cairo_surface_flush(image);
    const guint8 *ink = cairo_image_surface_get_data(image);
    const int stride = cairo_image_surface_get_stride(image);
    g_assert_cmpint(ink[85 * stride + 80], >, 60);
    g_assert_cmpint(ink[85 * stride + 40], <, 20);
    g_assert_cmpint(ink[35 * stride + 80], <, 20);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

/* The red has stripes one pixel wide, which picking pixels would turn to all or nothing. */
static void test_thumbnail(void)
{
    g_autofree float *values = g_new(float, dv_shape_size(photo));
    for (int p = 0; p < dv_shape_positions(photo); p++)
        memcpy(values + 3 * p, (float[]){p % 2 ? 200 : 0, p % 224 < 112 ? 40 : 90, p / 224 < 112 ? 10 : 250},
               3 * sizeof(float));
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 32, 32);
    cairo_t *cr = cairo_create(image);
    g_auto(DvCanvas) canvas = dv_canvas_begin(cr, "Sans", 12, false);
    dv_picture_draw(&canvas, (DvBox){0, 0, 32, 32}, photo, values);
    cairo_surface_flush(image);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    g_assert_cmphex(pixels[8 * 32 + 8] & 0xffffff, ==, 100 << 16 | 40 << 8 | 10);
    g_assert_cmphex(pixels[24 * 32 + 24] & 0xffffff, ==, 100 << 16 | 90 << 8 | 250);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/maps/tokens-lie-where-their-patches-do", test_tokens);
    g_test_add_func("/maps/other-maps-keep-their-shape", test_other_maps);
    g_test_add_data_func("/maps/a-signal-is-drawn-as-curves", "[2, 4]", test_signal);
    g_test_add_data_func("/maps/also-with-its-channels-last", "[4, 2]", test_signal);
    g_test_add_func("/maps/a-thumbnail-has-the-means-of-its-pixels", test_thumbnail);
    return g_test_run();
}
