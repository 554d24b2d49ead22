/* The window's models, with no widget and no display. */
#include "app/model/lenses/map-lens.h"
#include "app/model/workspace-list.h"
#include "support/runs.h"

#define UNTIL(condition)                                                                                     \
    while (!(condition))                                                                                     \
    g_main_context_iteration(NULL, TRUE)

static void settle(DvWorkspaceList *list)
{
    UNTIL(dv_view_model_is_idle(DV_VIEW_MODEL(list)));
}

static const DvWorkspaceParts *get_parts(DvWorkspaceList *list)
{
    return dv_workspace_get_parts(dv_workspace_list_get_shown(list));
}

static const DvWorkspaceParts *open_suite(DvWorkspaceList *list, const char *where)
{
    dv_workspace_list_open_suite(list, where, &(DvSource){0});
    settle(list);
    return get_parts(list);
}

static DvWorkspaceList *open_digits(void)
{
    DvWorkspaceList *list = dv_workspace_list_new();
    DV_PLAYBACK_MODEL_SET(dv_workspace_list_get(list)->playback, speed, 0);
    open_suite(list, "digits");
    return list;
}

static void set(const DvWorkspaceParts *parts, const char *name, const char *text)
{
    dv_setup_model_set_text(parts->setup, dv_setting_find(name), text);
}

/* Every model holds its setup, and every job its model, so the setup goes last. */
static void free_and_wait(DvWorkspaceList *list)
{
    gpointer setup = get_parts(list)->setup;
    g_object_add_weak_pointer(setup, &setup);
    g_object_unref(list);
    UNTIL(!setup);
}

static void test_explore(void)
{
    DvWorkspaceList *list = open_digits();
    const DvWorkspaceParts *parts = get_parts(list);
    const DvTimeline *timeline = dv_timeline_model_get(parts->timeline);
    dv_timeline_model_begin(parts->timeline, 0);
    dv_timeline_model_play(parts->timeline);
    settle(list);
    dv_test_json("run digits --preset confident --first 1 --out line");
    g_assert_cmpfloat(timeline->position, ==,
                      dv_test_number(dv_test_read_lines("line/findings.jsonl"), "0.steps"));
    g_assert_cmpuint(dv_review_count(dv_review_model_get(parts->review)), ==, 1);
    free_and_wait(list);
}

static void test_no_job_from_a_signal(void)
{
    DvWorkspaceList *list = open_digits();
    const DvWorkspaceParts *parts = get_parts(list);
    DvViewModel *sweep = DV_VIEW_MODEL(parts->sweep);
    dv_sweep_model_set_seeds(parts->sweep, 1);
    dv_view_model_set_active(sweep, true);
    set(parts, "max-steps", "1");
    g_assert_false(dv_view_model_is_busy(sweep));
    UNTIL(dv_view_model_is_busy(sweep));
    settle(list);
    g_assert_cmpfloat(dv_view_model_get_progress(sweep), ==, 1);
    g_assert_cmpint(dv_sweep_model_get(parts->sweep)->plot.result->cells[0].settings.max_steps, ==, 1);
    free_and_wait(list);
}

static void test_cancelling(void)
{
    DvWorkspaceList *list = open_digits();
    const DvWorkspaceParts *parts = get_parts(list);
    const DvCampaignStatus *campaign = dv_campaign_model_get(parts->campaign);
    const DvReview *review = dv_review_model_get(parts->review);
    dv_sweep_model_start(parts->sweep);
    UNTIL(dv_sweep_model_get(parts->sweep)->plot.result);
    dv_view_model_stop(DV_VIEW_MODEL(parts->sweep));
    dv_workspace_list_open_suite(list, "pdf", &(DvSource){0});
    dv_workspace_list_cancel(list);

    g_assert_true(dv_campaign_model_start(parts->campaign, dv_test_path("run")));
    UNTIL(campaign->headway.totals.found > 0);
    dv_campaign_model_pause(parts->campaign);
    dv_campaign_model_resume(parts->campaign, NULL);
    dv_campaign_model_cancel(parts->campaign);
    settle(list);
    g_assert_true(get_parts(list) == parts);
    g_assert_cmpfloat(dv_sweep_model_get(parts->sweep)->plot.result->done, <, 1);
    g_assert_cmpint(campaign->phase, ==, DV_CAMPAIGN_NONE);
    g_assert_true(dv_review_can_resume(review));
    g_assert_cmpint(dv_review_count(review), ==, campaign->headway.totals.found);
    free_and_wait(list);
}

static void test_freeing_in_mid_work(void)
{
    DvWorkspaceList *list = open_digits();
    const DvWorkspaceParts *parts = get_parts(list);
    const DvReview *review = dv_review_model_get(parts->review);
    dv_timeline_model_play(parts->timeline);
    settle(list);
    const char *temporary = dv_test_format("%s", dv_outcomes_model_get(parts->outcomes)->folder);
    dv_campaign_model_start(parts->campaign, dv_test_path("run"));
    UNTIL(review->folder && dv_review_count(review) > 0);

    dv_sweep_model_start(parts->sweep);
    dv_survey_model_start(parts->survey);
    dv_explore_model_set_lens(parts->explore, &dv_map_lens_kind);
    dv_timeline_model_next_seed(parts->timeline, 1);
    dv_timeline_model_play(parts->timeline);
    UNTIL(dv_timeline_model_get(parts->timeline)->position > 0);
    dv_outcomes_model_export(parts->outcomes, dv_test_path("explored"));
    const char *id = dv_test_format("%s", dv_review_get_current(review)->id);
    for (int i = 0; i < 10; i++)
        dv_review_model_set_note(parts->review, dv_test_format("%d", i));
    free_and_wait(list);

    g_assert_false(g_file_test(temporary, G_FILE_TEST_EXISTS));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify explored"), "confirmed"), >=, 1);
    g_assert_cmpstr(
        dv_test_at(dv_test_read_json("run/marks.json"), dv_test_format("marks.%s.note", id))->valuestring, ==,
        "9");
}

static void test_hiding(void)
{
    DvWorkspaceList *list = open_digits();
    const DvWorkspaceParts *digits = get_parts(list);
    set(digits, "lambda2", "2");
    dv_timeline_model_step(digits->timeline, 1);
    settle(list);
    g_assert_nonnull(dv_explorer_queue_get_place(digits->queue).backend);

    open_suite(list, "pdf");
    g_assert_null(dv_explorer_queue_get_place(digits->queue).backend);
    g_assert_true(open_suite(list, "digits") == digits);
    dv_timeline_model_step(digits->timeline, 1);
    settle(list);
    g_assert_cmpint(dv_timeline_model_get(digits->timeline)->position, ==, 2);
    free_and_wait(list);
}

static void test_closing_the_oldest(void)
{
    DvWorkspaceList *list = open_digits();
    const GPtrArray *all = dv_workspace_list_get(list)->all;
    const DvWorkspaceParts *digits = get_parts(list);
    dv_timeline_model_play(digits->timeline);
    settle(list);
    const char *first = dv_test_write_suite("first", "14", "");
    set(open_suite(list, first), "lambda2", "2");
    for (int i = 0; i <= DV_MOST_HIDDEN_WORKSPACES; i++)
        open_suite(list, dv_test_write_suite(dv_test_format("suite-%d", i), "14", ""));

    /* The digits stay for their unsaved finding. */
    g_assert_cmpuint(all->len, ==, DV_MOST_HIDDEN_WORKSPACES + 2);
    g_assert_true(dv_workspace_get_parts(all->pdata[all->len - 1]) == digits);
    g_assert_cmpfloat(dv_setup_model_get(open_suite(list, first)->setup)->params.settings.lambda2, ==, 2);
    free_and_wait(list);
}

static void test_edited_suite(void)
{
    DvWorkspaceList *list = open_digits();
    open_suite(list, dv_test_write_suite("own", "14", ""));
    open_suite(list, "digits");
    g_assert_cmpint(
        dv_setup_model_get(open_suite(list, dv_test_write_suite("own", "145", ""))->setup)->suite->n_models,
        ==, 3);
    free_and_wait(list);
}

int main(int argc, char **argv)
{
    g_setenv("XDG_CONFIG_HOME", DV_TEST_NOWHERE, true); /* Or it would add to the person's recent suites */
    dv_test_init(&argc, &argv);
    g_test_add_func("/model/explore-plays-to-the-command-line-s-finding", test_explore);
    g_test_add_func("/model/a-change-starts-its-job-from-the-main-loop", test_no_job_from_a_signal);
    g_test_add_func("/model/a-sweep-an-opening-and-a-campaign-can-be-cancelled", test_cancelling);
    g_test_add_func("/model/freeing-in-mid-work-stops-the-search-and-finishes-the-writing",
                    test_freeing_in_mid_work);
    g_test_add_func("/model/a-hidden-workspace-unloads-its-models-and-goes-on-later", test_hiding);
    g_test_add_func("/model/the-oldest-workspace-is-closed-unless-it-has-unsaved-findings",
                    test_closing_the_oldest);
    g_test_add_func("/model/a-suite-whose-file-has-changed-is-opened-afresh", test_edited_suite);
    return g_test_run();
}
