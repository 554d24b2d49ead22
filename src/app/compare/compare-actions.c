/* The window's actions for the Compare page. */
#include "app/actions.h"
#include "app/chooser.h"
#include "app/model/lenses/why-lens.h"
#include "export/comparison-report.h"

/* In the order of DvCompareSlot. */
static const char *const slots[] = {"reference", "candidate", "seeds", "labels", "classes", NULL};

static DvCompareModel *get_model(GtkWindow *window)
{
    return dv_workspace_list_get(dv_shell_get_workspaces(window))->compare;
}

static const DvSource *get_usual_seeds(GtkWindow *window)
{
    const DvSeeds *seeds = dv_shell_get_setup(window)->seeds;
    return seeds ? dv_seeds_get_source(seeds) : NULL;
}

/* `name` begins with the slot's. */
static void take_file(GtkWindow *window, const char *path, const char *name)
{
    for (DvCompareSlot slot = 0; slots[slot]; slot++)
        if (g_str_has_prefix(name, slots[slot]))
            dv_compare_model_set(get_model(window), slot, path);
}

static void on_file(GSimpleAction *action, GVariant *path, gpointer window)
{
    take_file(window, g_variant_get_string(path, NULL),
              g_action_get_name(G_ACTION(action)) + strlen("compare-"));
}

/* A slot's name, or "seeds-folder". */
static void on_choose(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *name = g_variant_get_string(parameter, NULL);
    const GtkFileChooserAction way = g_str_has_suffix(name, "folder") ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                                      : GTK_FILE_CHOOSER_ACTION_OPEN;
    dv_chooser_show(window, (DvChooser){_("Compare"), _("_Open"), way, .detail = name}, take_file);
}

static void on_swap(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_compare_model_swap(get_model(window));
}

static void on_preprocessing(GSimpleAction *action, GVariant *text, gpointer window)
{
    dv_compare_model_set_preprocessing(get_model(window), g_variant_get_string(text, NULL));
    g_simple_action_set_state(action,
                              g_variant_new_string(dv_compare_model_get(get_model(window))->preprocessing));
}

static void on_count(GSimpleAction *action, GVariant *count, gpointer window)
{
    dv_compare_model_set_count(get_model(window), g_variant_get_int32(count));
}

static void on_start(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_compare_model_start(get_model(window), get_usual_seeds(window), dv_shell_get_setup(window)->device);
}

static void on_cancel(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_view_model_stop(DV_VIEW_MODEL(get_model(window)));
}

static void on_case(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    DvCatalog *catalog = dv_compare_model_get(get_model(window))->catalog;
    const int seed = g_variant_get_int32(parameter);
    if (!catalog || seed < 0 || seed >= dv_json_peek_number(catalog->run->json, "seed_count", 0)) {
        dv_shell_notify(window, _("The comparison has no seed %d."), seed);
        return;
    }
    const DvFinding *found = NULL;
    for (guint i = 0; i < catalog->findings->len; i++) {
        const DvFinding *finding = catalog->findings->pdata[i];
        found = finding->seed == seed ? finding : found;
    }
    const bool asks_why = g_str_equal(g_action_get_name(G_ACTION(action)), "explain-case");
    dv_workspace_list_open_case(dv_shell_get_workspaces(window), catalog, found, seed,
                                asks_why ? &dv_why_lens_kind : &dv_overview_lens_kind);
}

static void on_findings(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvComparison *result = dv_compare_model_get(get_model(window))->result;
    if (!result)
        return;
    dv_workspace_list_open_run(dv_shell_get_workspaces(window), result->run->folder);
    dv_shell_turn(window, "findings");
}

static void on_report(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvComparison *result = dv_compare_model_get(get_model(window))->result;
    g_autofree char *path = result ? g_build_filename(result->run->folder, DV_COMPARISON_REPORT, NULL) : NULL;
    if (path)
        dv_shell_launch(window, path);
}

static void on_copy(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autofree char *command = dv_compare_model_dup_command(get_model(window), get_usual_seeds(window));
    dv_shell_copy_command(window, command);
}

void dv_compare_actions_add(GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "compare-reference", .activate = on_file, .parameter_type = "s"},
        {.name = "compare-candidate", .activate = on_file, .parameter_type = "s"},
        {.name = "compare-seeds", .activate = on_file, .parameter_type = "s"},
        {.name = "compare-labels", .activate = on_file, .parameter_type = "s"},
        {.name = "compare-classes", .activate = on_file, .parameter_type = "s"},
        {.name = "choose-to-compare", .activate = on_choose, .parameter_type = "s"},
        {.name = "swap-compared", .activate = on_swap},
        {.name = "compare-preprocessing",
         .parameter_type = "s",
         .state = "'auto'",
         .change_state = on_preprocessing},
        {.name = "compare-count", .activate = on_count, .parameter_type = "i"},
        {.name = "start-compare", .activate = on_start},
        {.name = "cancel-compare", .activate = on_cancel},
        {.name = "explore-case", .activate = on_case, .parameter_type = "i"},
        {.name = "explain-case", .activate = on_case, .parameter_type = "i"},
        {.name = "review-comparison", .activate = on_findings},
        {.name = "open-comparison-report", .activate = on_report},
        {.name = "copy-compare-command", .activate = on_copy},
    };
    dv_shell_add_actions(window, entries);
}
