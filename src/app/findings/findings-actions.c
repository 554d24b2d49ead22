/* The window's actions for campaigns and for sorting through findings. */
#include "app/actions.h"
#include "app/findings/why-dialog.h"
#include "base/text.h"

/* Each field of a query is an action with state. */
typedef struct {
    const char *name, *type;
    glong offset;
    const char *const *choices;
} Field;

#define FIELD(member) G_STRUCT_OFFSET(DvQuery, member)

static const Field fields[] = {
    {"filter-dissenter", "i", FIELD(dissenter), NULL},
    {"filter-others-say", "i", FIELD(others_say), NULL},
    {"filter-dissenter-says", "i", FIELD(dissenter_says), NULL},
    {"filter-distance", "d", FIELD(most_distance), NULL},
    {"filter-steps", "i", FIELD(most_steps), NULL},
    {"filter-new-neurons", "i", FIELD(least_new_neurons), NULL},
    {"filter-verdict", "s", FIELD(judged), dv_judged_names},
    {"filter-starred", "b", FIELD(starred), NULL},
    {"grouped", "b", FIELD(grouped), NULL},
    {"sort", "s", FIELD(sort), dv_sort_names},
    {"reversed", "b", FIELD(reversed), NULL},
};

static const DvReview *get_review(GtkWindow *window)
{
    return dv_review_model_get(dv_shell_get_parts(window)->review);
}

static GVariant *get_state(const Field *field, const DvQuery *query)
{
    if (*field->type == 'b')
        return g_variant_new_boolean(G_STRUCT_MEMBER(const bool, query, field->offset));
    if (*field->type == 'd')
        return g_variant_new_double(G_STRUCT_MEMBER(const double, query, field->offset));
    const int value = G_STRUCT_MEMBER(const int, query, field->offset);
    return field->choices ? g_variant_new_string(field->choices[value]) : g_variant_new_int32(value);
}

static void on_field(GSimpleAction *action, GVariant *value, gpointer window)
{
    const Field *field = fields;
    while (!g_str_equal(field->name, g_action_get_name(G_ACTION(action))))
        field++;
    DvQuery query = get_review(window)->query;
    if (*field->type == 'b')
        G_STRUCT_MEMBER(bool, &query, field->offset) = g_variant_get_boolean(value);
    else if (*field->type == 'd')
        G_STRUCT_MEMBER(double, &query, field->offset) =
            g_variant_get_double(value) >= 0 ? g_variant_get_double(value) : DV_UNSET;
    else if (field->choices)
        G_STRUCT_MEMBER(int, &query, field->offset) =
            MAX(dv_text_index(field->choices, g_variant_get_string(value, NULL)), 0);
    else
        G_STRUCT_MEMBER(int, &query, field->offset) = MAX(g_variant_get_int32(value), DV_UNSET);
    dv_review_model_set_query(dv_shell_get_parts(window)->review, &query);
}

static void clear_filters(DvReviewModel *model)
{
    const DvQuery query = dv_query_unfiltered(&dv_review_model_get(model)->query);
    dv_review_model_set_query(model, &query);
}

static void review_explored(DvReviewModel *model)
{
    dv_review_model_open(model, NULL);
}

static void go_to(DvReviewModel *model, const char *id)
{
    const DvReview *review = dv_review_model_get(model);
    guint place = 0;
    while (place < dv_review_count(review) &&
           !g_str_equal(dv_selection_get(review->selection, place)->id, id))
        place++;
    if (place == dv_review_count(review))
        dv_view_model_notify(DV_VIEW_MODEL(model), _("Finding “%s” is not among those shown."), id);
    dv_review_model_go_to(model, place);
}

static void on_start(GSimpleAction *action, GVariant *folder, gpointer window)
{
    if (dv_campaign_model_start(dv_shell_get_parts(window)->campaign,
                                folder ? g_variant_get_string(folder, NULL) : NULL))
        dv_shell_turn(window, "findings");
}

static void on_resume(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvReview *review = get_review(window);
    dv_campaign_model_resume(dv_shell_get_parts(window)->campaign,
                             dv_review_can_resume(review) ? dv_review_get_run(review) : NULL);
}

static void on_explore_seed(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvSelection *selection = dv_review_model_get(dv_shell_get_parts(window)->review)->selection;
    const int seed = g_variant_get_int32(parameter);
    if (selection && seed >= 0 && seed < dv_json_peek_number(selection->catalog->run->json, "seed_count", 0))
        dv_workspace_list_open_case(dv_shell_get_workspaces(window), selection->catalog, NULL, seed, NULL);
}

static void on_explain(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_why_dialog_show(window);
}

static void on_changed(GtkWindow *window, DvViewModel *model)
{
    const DvReview *review = get_review(window);
    const DvFinding *finding = dv_review_get_current(review);
    if (!DV_IS_REVIEW_MODEL(model) && !DV_IS_WORKSPACE_LIST(model))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        dv_shell_set_state(window, fields[i].name, get_state(&fields[i], &review->query));
    dv_shell_set_state(window, "finding", g_variant_new_string(finding ? finding->id : ""));
    dv_shell_set_state(window, "star",
                       g_variant_new_boolean(finding && dv_marks_get(review->marks, finding->id).star));
}

void dv_findings_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"pause-campaign", DV_PART(campaign), .call = G_CALLBACK(dv_campaign_model_pause)},
        {"cancel-campaign", DV_PART(campaign), .call = G_CALLBACK(dv_campaign_model_cancel)},
        {"review-explored", DV_PART(review), .call = G_CALLBACK(review_explored)},
        {"clear-filters", DV_PART(review), .call = G_CALLBACK(clear_filters)},
        {"finding", DV_PART(review), G_CALLBACK(go_to), "s", .state = "''"},
        {"star", DV_PART(review), G_CALLBACK(dv_review_model_set_star), .state = "false"},
        {"verdict", DV_PART(review), G_CALLBACK(dv_review_model_set_verdict), .type = "i"},
        {"note", DV_PART(review), G_CALLBACK(dv_review_model_set_note), .type = "s"},
    };
    static const GActionEntry entries[] = {
        {.name = "start-campaign", .activate = on_start},
        {.name = "start-campaign-in", .activate = on_start, .parameter_type = "s"},
        {.name = "resume-campaign", .activate = on_resume},
        {.name = "explain", .activate = on_explain},
        {.name = "explore-seed", .activate = on_explore_seed, .parameter_type = "i"},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            field->name, *field->type == 'b' ? NULL : G_VARIANT_TYPE(field->type),
            get_state(field, &get_review(window)->query));
        g_signal_connect(action, "change-state", G_CALLBACK(on_field), window);
        g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
    }
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
