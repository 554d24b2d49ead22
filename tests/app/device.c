/* The window with the emulation of CUDA on its worker's thread. */
#include <math.h>

#include "app/harness.h"
#include "support/emulated.h"
#include "support/runs.h"

static const char *get_shown(DvTestWindow on)
{
    return gtk_menu_button_get_label(GTK_MENU_BUTTON(dv_test_find(GTK_WIDGET(on.window), "device")));
}

static DvTestWindow open_on_card(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    g_assert_cmpstr(get_shown(on), ==, "CPU");
    dv_test_assert_contains(dv_test_get_text(on, "device-reason"), "the CPU is the faster");
    dv_test_act(on, "device('cuda')");
    g_assert_cmpstr(dv_test_get(on, "device"), ==, "'cuda'");
    g_assert_cmpstr(get_shown(on), ==, "GPU");
    dv_test_assert_contains(dv_test_get_text(on, "device-heading"), "the emulation of CUDA");
    return on;
}

static void test_explore(void)
{
    const DvEmulation *card = dv_test_get_emulation();
    const DvTestWindow on = open_on_card();
    const gint64 graphs = card->graph_launches;
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    const int last = dv_timeline_get_last(dv_test_timeline(on));
    g_assert_cmpint(dv_test_shown(on)->ascent->state, ==, DV_ASCENT_FOUND);
    g_assert_cmpint(card->graph_launches, >, graphs + last);

    dv_test_act(on, "position(1)");
    dv_test_act(on, "inspect((2, 3))");
    const int size = dv_shape_positions(dv_test_setup(on)->suite->models[2].layers->layers[0].shape);
    g_autofree float *map =
        g_memdup2(dv_inspector_model_get(dv_explore_model_get(dv_test_parts(on)->explore)->inspector)->map,
                  sizeof(float) * size);

    dv_test_act(on, "device('cpu')");
    g_assert_cmpstr(get_shown(on), ==, "CPU");
    g_assert_cmpint(card->bytes_in_use, ==, 0);
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, last);
    dv_test_act(on, "inspect((2, 3))");
    float sum = 0;
    for (int i = 0; i < size; i++) {
        g_assert_cmpfloat_with_epsilon(
            map[i],
            dv_inspector_model_get(dv_explore_model_get(dv_test_parts(on)->explore)->inspector)->map[i],
            1e-4);
        sum += fabsf(map[i]);
    }
    g_assert_cmpfloat(sum, >, 1);
}

static void assert_card_is_free(gpointer card)
{
    g_assert_cmpint(((const DvEmulation *)card)->bytes_in_use, ==, 0);
}

static void test_close_during_play(void)
{
    g_test_queue_destroy(assert_card_is_free, dv_test_get_emulation());
    const DvTestWindow on = open_on_card();
    dv_test_act(on, "step-size(0.01)");
    dv_test_set_speed(on, 0);
    dv_test_send(on, "play");
    DV_TEST_UNTIL(dv_test_timeline(on)->position >= 2);
    dv_test_send(on, "device('cpu')");
    dv_test_send(on, "device('cuda')");
    const int position = dv_test_timeline(on)->position;
    DV_TEST_UNTIL(dv_test_timeline(on)->position >= position + 3);
    g_assert_true(dv_test_timeline(on)->playing && dv_explorer_queue_get_place(dv_test_parts(on)->queue).gpu);
}

static void test_fault(void)
{
    DvEmulation *card = dv_test_get_emulation();
    const DvTestWindow on = dv_test_window_open("driving");
    g_assert_cmpstr(get_shown(on), ==, "GPU");
    card->fault_after = 3;
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);
    g_assert_cmpstr(get_shown(on), ==, "CPU");
    dv_test_assert_contains(dv_test_get_notice(on), "Going on with the CPU");
    dv_test_assert_contains(dv_test_get_text(on, "device-reason"), "illegal memory access");

    dv_test_act(on, "device('cuda')");
    g_assert_cmpstr(dv_test_get(on, "device"), ==, "'auto'");
    dv_test_assert_contains(dv_test_get_notice(on), "CUDA failed");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);
}

static void test_campaign(void)
{
    const DvTestWindow on = open_on_card();
    dv_test_act(on, "first(2)");
    dv_campaign_model_start(dv_test_parts(on)->campaign, dv_test_path("run"));
    dv_test_settle(on);
    g_assert_nonnull(dv_campaign_model_get(dv_test_parts(on)->campaign)->headway.place.gpu);
    g_assert_cmpint(dv_campaign_model_get(dv_test_parts(on)->campaign)->headway.totals.found, ==, 2);

    /* Left to choose, Explore replays a finding where it was made. */
    dv_test_act(on, "device('auto')");
    g_assert_cmpstr(get_shown(on), ==, "CPU");
    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("run"), NULL, NULL);
    dv_workspace_list_replay(on.list, catalog, catalog->findings->pdata[0]);
    dv_test_settle(on);
    g_assert_cmpstr(get_shown(on), ==, "GPU");
    dv_test_assert_contains(dv_test_get_notice(on), "exactly");
    dv_test_act(on, "next-seed");
    g_assert_cmpstr(get_shown(on), ==, "CPU");
}

static void test_survey(void)
{
    const DvEmulation *card = dv_test_get_emulation();
    const DvTestWindow on = dv_test_window_open(dv_test_write_trained("small", "14", 4));
    dv_test_act(on, dv_test_format("drop(['%s'])", dv_test_path("small/training-images")));
    dv_test_send(on, "survey-count('1')");
    dv_test_send(on, "max-steps(1)");
    dv_test_act(on, "page('coverage')");
    dv_test_act(on, "device('cuda')");
    const gint64 graphs = card->graph_launches;
    dv_test_act(on, "start-survey");
    g_assert_cmpint(card->graph_launches, >, graphs);
}

static void test_hidden(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    dv_test_act(on, "open-path('digits')");
    dv_test_act(on, "device('cuda')");
    g_assert_cmpint(dv_test_get_emulation()->bytes_in_use, >, 0);
    dv_test_act(on, "switch-to(1)");
    assert_card_is_free(dv_test_get_emulation());
    dv_test_act(on, "switch-to(1)");
    g_assert_cmpstr(get_shown(on), ==, "GPU");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/device/the-timeline-and-its-maps-outlast-a-switch", test_explore);
    g_test_add_func("/device/it-can-be-switched-and-closed-during-play", test_close_during_play);
    g_test_add_func("/device/after-a-fault-the-window-goes-on-and-says-why", test_fault);
    g_test_add_func("/device/a-campaign-takes-it-and-its-findings-replay-there", test_campaign);
    g_test_add_func("/device/the-coverage-page-follows-a-switch", test_survey);
    g_test_add_func("/device/a-hidden-suite-leaves-the-card-and-comes-back-to-it", test_hidden);
    return g_test_run();
}
