/* A seeded driver presses the window's actions at random. Warnings are fatal, and the window must be freed
 * whole. DIVERGE_RANDOM_SECONDS makes it go on for that long, and report the memory in use after each round.
 */
#include <malloc.h>

#include "app/harness.h"
#include "base/random.h"
#include "base/text.h"
#include "teach/anatomy.h"

#ifdef __SANITIZE_ADDRESS__
#include <dlfcn.h>
#endif

#define PRESSES_PER_ROUND 400

/* These fetch from the network, or open a file chooser, which leaks inside GTK. */
static const char *const left_out[] = {"download",
                                       "download-for",
                                       "start-download",
                                       "open",
                                       "open-run",
                                       "open-seeds",
                                       "open-mask",
                                       "save",
                                       "save-figure",
                                       "choose-for-suite",
                                       "save-suite",
                                       "save-twin",
                                       "start-campaign",
                                       "export",
                                       "choose-training",
                                       "save-improvement",
                                       NULL};

static const char *pick(DvRandom *random, const char *const *words)
{
    return words[dv_random_below(random, (int)g_strv_length((GStrv)words))];
}

static char *make_word(DvRandom *random, const char *action)
{
    static const char *const words[] = {"explored", "all",       "shown",     "current", "run",   "csv",
                                        "png",      "step",      "heatmap",   "matrix",  "seeds", "fgsm",
                                        "retrain",  "pollution", "classes",   "cpu",     "auto",  "3",
                                        "0.5",      "000053-0",  "step=4,16", "",        "λ<&>",  NULL};
    static const char *const lenses[] = {"overview", "slowly", "map", "draw", "toy", NULL};
    const DvSetting *setting = dv_setting_find(action);
    if (setting && setting->choices)
        return g_strdup(pick(random, setting->choices));
    if (g_str_equal(action, "open-path"))
        return g_strdup(pick(random, (const char *const[]){"digits", "digits", "fashion", "driving", "pdf",
                                                           "android", "gone", NULL}));
    if (g_str_equal(action, "page"))
        return g_strdup(pick(random, (const char *const[]){"explore", "explore", "explore", "tune",
                                                           "findings", "coverage", "improve", NULL}));
    if (g_str_equal(action, "lens") || g_str_equal(action, "phase"))
        return g_strdup(pick(random, *action == 'l' ? lenses : dv_phase_names));
    return g_strdup(pick(random, words));
}

static GVariant *make_value(DvRandom *random, const char *action, const GVariantType *type)
{
    static const double numbers[] = {-1, 0, 0.05, 0.3, 0.5, 0.9, 1, 2, 5, 20, 1e9};
    const double number = numbers[dv_random_below(random, G_N_ELEMENTS(numbers))];
    if (g_variant_type_is_container(type)) {
        GVariantBuilder builder;
        g_variant_builder_init(&builder, type);
        for (int i = 0; g_variant_type_is_array(type) && i < 2; i++)
            g_variant_builder_add_value(&builder, make_value(random, action, g_variant_type_element(type)));
        for (const GVariantType *part = g_variant_type_is_tuple(type) ? g_variant_type_first(type) : NULL;
             part; part = g_variant_type_next(part))
            g_variant_builder_add_value(&builder, make_value(random, action, part));
        return g_variant_builder_end(&builder);
    }
    switch (*g_variant_type_peek_string(type)) {
    case 's':
        return g_variant_new_take_string(make_word(random, action));
    case 'd':
        return g_variant_new_double(number);
    case 'i':
        return g_variant_new_int32((int)number);
    default:
        return g_variant_new_boolean(number > 0.5);
    }
}

/* It does not mind losing its findings. */
static void answer_dialogs(DvTestWindow on, DvRandom *random)
{
    GListModel *windows = gtk_window_get_toplevels();
    g_autoptr(GtkWindow) last = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
    if (g_str_equal(gtk_widget_get_name(GTK_WIDGET(last)), "unsaved-dialog"))
        dv_test_answer("unsaved-dialog", dv_random_below(random, 4) ? "_Discard" : "_Cancel");
    else if (last != on.window && dv_random_below(random, 20) == 0)
        gtk_window_close(last);
}

/* GTK does this at the next frame. If more around the focus is hidden before that, 4.8 leaks a reference. */
static void let_hidden_focus_go(DvTestWindow on)
{
    GtkWidget *focus = gtk_window_get_focus(on.window);
    if (focus && !gtk_widget_get_mapped(focus))
        gtk_window_set_focus(on.window, NULL);
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void drive(DvTestWindow on, int round)
{
    static const char *const usual[] = {"play",       "step",           "next-seed",  "lens",
                                        "lens",       "page",           "next-phase", "stroke",
                                        "open-path",  "reset-settings", "tour-next",  "tour-show",
                                        "constraint", "position",       NULL};
    DvRandom random = dv_random_stream(9, round);
    GActionGroup *group = G_ACTION_GROUP(on.window);
    g_auto(GStrv) actions = g_action_group_list_actions(group);
    qsort(actions, g_strv_length(actions), sizeof *actions, compare);
    dv_test_set_speed(on, 0);
    for (int press = 0; press < PRESSES_PER_ROUND; press++) {
        const char *action =
            pick(&random, dv_random_below(&random, 3) == 0 ? usual : (const char *const *)actions);
        const GVariantType *type = g_action_group_get_action_parameter_type(group, action);
        g_autoptr(GVariant) value = type ? g_variant_ref_sink(make_value(&random, action, type)) : NULL;
        if (dv_text_index(left_out, action) >= 0)
            continue;
        g_autofree char *text = g_action_print_detailed_name(action, value);
        g_debug("%d: %s", press, text);
        g_action_group_activate_action(group, action, value);
        let_hidden_focus_go(on);
        for (int turn = dv_random_below(&random, 30); turn > 0; turn--) {
            dv_test_turn();
            let_hidden_focus_go(on);
        }
        answer_dialogs(on, &random);
    }
    g_assert_nonnull(dv_test_setup(on)->suite);
}

/* The same suite with nothing found, so that rounds can be compared. */
static void start_afresh(DvTestWindow on)
{
    dv_test_send(on, "end-tour");
    dv_test_send(on, "page('explore')");
    dv_test_send(on, "lens('overview')");
    dv_test_send(on, "pause");
    for (int round = 0; round < 2; round++) { /* The second time it is the shown one, and is replaced */
        dv_workspace_list_open_suite(on.list, "digits", &(DvSource){0});
        DV_TEST_UNTIL(!dv_test_is_opening(on));
    }
    dv_test_draw(on);
}

/* In use, without what the allocator or the sanitizer holds back. */
static double count_megabytes(void)
{
#ifdef __SANITIZE_ADDRESS__
    return (double)((gsize(*)(void))dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes"))() / 1e6;
#else
    return (double)(mallinfo2().uordblks + mallinfo2().hblkhd) / 1e6;
#endif
}

static void test_random(void)
{
    double seconds = 0;
    g_autofree char *before = g_get_current_dir();
    g_autofree char *folder = g_path_get_dirname(dv_test_path("any"));
    g_assert_cmpint(chdir(folder), ==, 0); /* Its words are paths too */
    const bool is_long =
        g_getenv("DIVERGE_RANDOM_SECONDS") && dv_text_to_number(g_getenv("DIVERGE_RANDOM_SECONDS"), &seconds);
    const DvTestWindow on = dv_test_window_open("digits");
    for (const char *const *action = left_out; *action; action++)
        g_assert_true(g_action_group_has_action(G_ACTION_GROUP(on.window), *action));
    g_autoptr(GTimer) timer = g_timer_new();
    drive(on, 0);
    for (int round = 1; is_long && g_timer_elapsed(timer, NULL) < seconds; round++) {
        start_afresh(on);
        g_test_message("%.0f s, %d rounds: %.2f MB in use", g_timer_elapsed(timer, NULL), round,
                       count_megabytes());
        drive(on, round);
    }
    dv_test_window_close(on);
    g_assert_cmpint(chdir(before), ==, 0);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/random/any-actions-in-any-order-give-no-warning-and-leave-nothing-behind", test_random);
    return g_test_run();
}
