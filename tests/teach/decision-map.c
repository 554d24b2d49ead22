#include "base/random.h"
#include "draw/map-regions.h"
#include "support/runs.h"

#define ZOOM 6

/* Of the suite's first seed, with `count` of its cells known. */
static DvDecisionMap *make_map(const char *name, const char *words, int count)
{
    g_autoptr(DvExplorer) explorer = dv_explorer_open(name, &(DvSource){0}, DV_DEVICE_CPU, NULL, NULL);
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    DvStepParams params = {.settings = dv_test_settings(suite, words)};
    dv_step_params_unpin(&params);
    g_ptr_array_add(frames, dv_explorer_begin(explorer, suite->first_seed, 0, &params, coverage, NULL));
    g_assert_null(dv_decision_map_new(frames));
    while (dv_frame_can_step(frames->pdata[frames->len - 1], &params))
        g_ptr_array_add(frames, dv_explorer_step(explorer, frames->pdata[frames->len - 1], &params, NULL));

    DvDecisionMap *map = dv_decision_map_new(frames);
    g_test_queue_destroy((GDestroyNotify)dv_decision_map_unref, map);
    while (map->n_known < count) {
        g_autoptr(GArray) says = dv_decision_map_ask(map, explorer, map->n_known, 0, NULL);
        dv_decision_map_put(map, says);
    }
    return map;
}

/* What the command line says about the inputs of `count` cells, once they have been saved as files. */
static const cJSON *predict(const DvDecisionMap *map, const DvMapCell *cells, int count)
{
    g_autoptr(GString) files = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        g_auto(DvInput) input = dv_plane_make_input(map->plane, dv_map_cell_get_point(cells[i]));
        g_autoptr(GBytes) bytes = dv_input_encode(input);
        const char *name = dv_test_format("%d.%s", i, dv_input_get_ending(input.features));
        dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
        g_string_append_printf(files, " %s", name);
    }
    return dv_test_json("predict %s%s", map->suite->bundled, files->str);
}

static cairo_surface_t *render(const DvDecisionMap *map, int model)
{
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, ZOOM * DV_MAP_COLUMNS, ZOOM * DV_MAP_ROWS);
    cairo_t *cr = cairo_create(image);
    g_auto(DvCanvas) canvas = dv_canvas_begin(cr, "Sans", 0.1, false); /* Names too small to be in the way */
    dv_map_draw_regions(&canvas, (DvBox){0, 0, ZOOM * DV_MAP_COLUMNS, ZOOM * DV_MAP_ROWS}, map, model);
    cairo_destroy(cr);
    g_test_queue_destroy((GDestroyNotify)cairo_surface_destroy, image);
    return image;
}

/* Borders and hatching cross a cell, so it is its commonest colour that counts. */
static uint32_t read_color(cairo_surface_t *image, DvMapCell cell)
{
    uint32_t pixels[ZOOM * ZOOM];
    for (int i = 0; i < ZOOM * ZOOM; i++)
        memcpy(&pixels[i],
               cairo_image_surface_get_data(image) +
                   (gsize)(cell.row * ZOOM + i / ZOOM) * cairo_image_surface_get_stride(image) +
                   sizeof(uint32_t) * (cell.column * ZOOM + i % ZOOM),
               sizeof(uint32_t));
    int best = 0;
    int most = 0;
    for (int i = 0; i < ZOOM * ZOOM; i++) {
        int count = 0;
        for (int j = 0; j < ZOOM * ZOOM; j++)
            count += pixels[j] == pixels[i];
        best = count > most ? i : best;
        most = MAX(most, count);
    }
    return pixels[best];
}

static void test_colors(void)
{
    enum {
        N_SAMPLES = 120
    };
    const DvDecisionMap *map = make_map("digits", "", DV_MAP_CELLS);
    DvRandom random = dv_random_stream(1, 0);
    DvMapCell cells[N_SAMPLES];
    for (int i = 0; i < N_SAMPLES; i++) {
        cells[i].column = 1 + dv_random_below(&random, DV_MAP_COLUMNS - 2);
        cells[i].row = 1 + dv_random_below(&random, DV_MAP_ROWS - 2);
    }
    const cJSON *predicted = predict(map, cells, N_SAMPLES);
    cairo_surface_t *all = render(map, DV_ALL_MODELS);
    cairo_surface_t *own[] = {render(map, 0), render(map, 1), render(map, 2)};

    int splits = 0;
    for (int i = 0; i < N_SAMPLES; i++) {
        int says[3];
        for (int k = 0; k < 3; k++) {
            says[k] = (int)dv_test_number(predicted, dv_test_format("results.%d.models.%d.class", i, k));
            g_assert_cmphex(read_color(own[k], cells[i]), ==,
                            dv_color_pack(dv_palette_class(false, says[k], 5)));
        }
        const int odd = says[0] == says[1] ? 2 : says[0] == says[2] ? 1 : 0;
        const bool agree = says[0] == says[1] && says[0] == says[2];
        splits += !agree;
        if (agree)
            g_assert_cmphex(read_color(all, cells[i]), ==, read_color(own[0], cells[i]));
        else if (says[(odd + 1) % 3] == says[(odd + 2) % 3])
            g_assert_cmphex(read_color(all, cells[i]), ==, dv_color_pack(dv_map_get_split_color(false, odd)));
        else
            g_assert_cmpint(dv_decision_map_find_dissenter(map, cells[i]), !=, DV_UNSET);
    }
    g_assert_cmpint(splits, >, 10);
    g_assert_cmpint(splits, <, N_SAMPLES - 10);
}

static void test_other_suites(gconstpointer name)
{
    const DvDecisionMap *map = make_map(name, "", 30);
    const cJSON *predicted = predict(map, map->order, 30);
    for (int i = 0; i < 30; i++)
        for (int k = 0; k < map->suite->n_models; k++)
            g_assert_cmpfloat_with_epsilon(
                dv_decision_map_get(map, map->order[i])[k],
                dv_test_number(predicted, dv_test_format("results.%d.models.%d.%s", i, k,
                                                         map->suite->task.regress ? "output.0" : "class")),
                1e-5);
    g_assert_cmpint(dv_decision_map_find_dissenter(map, (DvMapCell){DV_MAP_SEED_COLUMN, DV_MAP_SEED_ROW}), ==,
                    DV_UNSET);
    g_assert_cmpint(
        dv_decision_map_find_dissenter(map, (DvMapCell){DV_MAP_SEED_COLUMN + DV_MAP_UNIT, DV_MAP_SEED_ROW}),
        ==, dv_decision_map_get_end(map)->ascent->dissenter);
}

static void test_plane(void)
{
    const DvDecisionMap *map = make_map("digits", "", 0);
    const DvPlane *plane = map->plane;
    const DvFrame *end = dv_decision_map_get_end(map);
    g_auto(DvInput) seed = dv_plane_make_input(plane, (DvPlanePoint){0, 0});
    g_auto(DvInput) finding = dv_plane_make_input(plane, (DvPlanePoint){1, 0});
    g_assert_true(dv_inputs_equal(seed, end->ascent->seed));
    g_assert_true(dv_inputs_equal(finding, end->ascent->input));

    /* A shadow is no farther from the seed than its step, and the step that gave the second axis lies in the
     * plane. */
    double least_gap = INFINITY;
    for (int step = 1; step < plane->n_steps - 1; step++) {
        const double gap = ((const DvFrame *)map->frames->pdata[step])->distances.l2 -
                           plane->length * hypot(plane->steps[step].along, plane->steps[step].across);
        least_gap = MIN(least_gap, gap);
    }
    g_assert_cmpfloat_with_epsilon(least_gap, 0, 1e-5);
    g_assert_cmpint(make_map("digits", "constraint=free step=200", 0)->plane->kind, ==, DV_ACROSS_CONTRAST);
}

static void test_sharpening(void)
{
    for (int count = 30; count < 1000; count = 3 * count + 7) {
        const DvDecisionMap *map = make_map("pdf", "", count);
        g_autofree bool *asked = g_new0(bool, DV_MAP_CELLS);
        for (int i = 0; i < count; i++)
            asked[map->order[i].row * DV_MAP_COLUMNS + map->order[i].column] = true;
        g_assert_true(dv_decision_map_can_be_shown(map));
        for (int i = 0; i < DV_MAP_CELLS; i++) {
            const DvMapCell cell = {i % DV_MAP_COLUMNS, i / DV_MAP_COLUMNS};
            const DvMapCell known = dv_decision_map_find_known(map, cell);
            g_assert_true(asked[known.row * DV_MAP_COLUMNS + known.column]);
            g_assert_cmpmem(dv_decision_map_get(map, known), 3 * sizeof(float),
                            dv_decision_map_get(map, cell), 3 * sizeof(float));
        }
    }
}

static bool say_the_same(const DvDecisionMap *a, DvMapCell in_a, const DvDecisionMap *b, DvMapCell in_b)
{
    bool same = true;
    for (int k = 0; k < a->suite->n_models; k++)
        same &= dv_decision_map_get(a, in_a)[k] == dv_decision_map_get(b, in_b)[k];
    return same;
}

/* As many cells as every fourth in each direction. */
static void test_edges_first(void)
{
    const DvDecisionMap *whole = make_map("pdf", "", DV_MAP_CELLS);
    const DvDecisionMap *early = make_map("pdf", "", (DV_MAP_COLUMNS / 4 + 1) * (DV_MAP_ROWS / 4 + 1));
    int wrong = 0;
    int wrong_on_grid = 0;
    for (int i = 0; i < DV_MAP_CELLS; i++) {
        const DvMapCell cell = {i % DV_MAP_COLUMNS, i / DV_MAP_COLUMNS};
        wrong += !say_the_same(whole, cell, early, cell);
        wrong_on_grid +=
            !say_the_same(whole, cell, whole, (DvMapCell){(cell.column + 2) / 4 * 4, (cell.row + 2) / 4 * 4});
    }
    g_test_message("Wrong cells: %d, and %d on an even grid", wrong, wrong_on_grid);
    g_assert_cmpint(2 * wrong, <, wrong_on_grid);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/decision-map/its-colours-match-predict-at-sampled-points", test_colors);
    g_test_add_data_func("/decision-map/matches-predict-for-values", "driving", test_other_suites);
    g_test_add_data_func("/decision-map/matches-predict-for-a-table", "pdf", test_other_suites);
    g_test_add_data_func("/decision-map/matches-predict-for-lists", "android", test_other_suites);
    g_test_add_func("/decision-map/the-plane-holds-the-seed-the-finding-and-the-farthest-step", test_plane);
    g_test_add_func("/decision-map/while-it-sharpens-each-cell-shows-one-that-was-asked", test_sharpening);
    g_test_add_func("/decision-map/edges-first-leaves-under-half-the-wrong-cells-of-an-even-grid",
                    test_edges_first);
    return g_test_run();
}
