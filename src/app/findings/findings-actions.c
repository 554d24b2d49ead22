/* The window's actions for campaigns and for sorting through findings. */
#include "app/actions.h"
#include "app/model/campaigner.h"
#include "app/model/review.h"
#include "base/text.h"

/* Each field of a query is an action with state. */
typedef struct {
    const char *name, *type;
    glong offset;
    const char *const *choices;
} Field;

#define FIELD(name, type, member, choices)                                                                   \
    {                                                                                                        \
        name, type, G_STRUCT_OFFSET(DvQuery, member), choices                                                \
    }

static const Field fields[] = {
    FIELD("filter-dissenter", "i", dissenter, NULL),
    FIELD("filter-others-say", "i", others_say, NULL),
    FIELD("filter-dissenter-says", "i", dissenter_says, NULL),
    FIELD("filter-distance", "d", most_distance, NULL),
    FIELD("filter-steps", "i", most_steps, NULL),
    FIELD("filter-new-neurons", "i", least_new_neurons, NULL),
    FIELD("filter-verdict", "s", judged, dv_judged_names),
    FIELD("filter-starred", "b", starred, NULL),
    FIELD("grouped", "b", grouped, NULL),
    FIELD("sort", "s", sort, dv_sort_names),
    FIELD("reversed", "b", reversed, NULL),
};

static DvReview *get_review(DvSession *session)
{
    return dv_session_get_state(session)->review;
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

static void on_field(GSimpleAction *action, GVariant *value, gpointer session)
{
    const Field *field = fields;
    while (!g_str_equal(field->name, g_action_get_name(G_ACTION(action))))
        field++;
    DvQuery query = get_review(session)->query;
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
    dv_review_set_query(get_review(session), &query);
}

static void on_clear(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    const DvQuery query = dv_query_unfiltered(&get_review(session)->query);
    dv_review_set_query(get_review(session), &query);
}

static void on_explored(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_review_open(get_review(session), NULL);
}

static void on_finding(GSimpleAction *action, GVariant *id, gpointer session)
{
    DvReview *review = get_review(session);
    guint place = 0;
    while (place < dv_review_count(review) &&
           !g_str_equal(dv_selection_get(review->selection, place)->id, g_variant_get_string(id, NULL)))
        place++;
    if (place == dv_review_count(review))
        dv_session_notify(session, _("Finding “%s” is not among those shown."),
                          g_variant_get_string(id, NULL));
    dv_review_go_to(review, place);
}

static void on_star(GSimpleAction *action, GVariant *star, gpointer session)
{
    dv_review_set_star(get_review(session), g_variant_get_boolean(star));
}

static void on_verdict(GSimpleAction *action, GVariant *class, gpointer session)
{
    dv_review_set_verdict(get_review(session), g_variant_get_int32(class));
}

static void on_note(GSimpleAction *action, GVariant *text, gpointer session)
{
    dv_review_set_note(get_review(session), g_variant_get_string(text, NULL));
}

static void on_start(GSimpleAction *action, GVariant *folder, gpointer session)
{
    dv_campaigner_start(dv_session_get_state(session)->campaigner,
                        folder ? g_variant_get_string(folder, NULL) : NULL);
}

static void on_pause(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_campaigner_pause(dv_session_get_state(session)->campaigner);
}

static void on_resume(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_campaigner_resume(dv_session_get_state(session)->campaigner);
}

static void on_cancel(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_campaigner_cancel(dv_session_get_state(session)->campaigner);
}

static void on_changed(GActionMap *map, DvChanges changes, DvSession *session)
{
    const DvReview *review = get_review(session);
    const DvFinding *finding = dv_review_get_current(review);
    for (gsize i = 0; (changes & DV_CHANGED_REVIEW) && i < G_N_ELEMENTS(fields); i++)
        dv_actions_set_state(map, fields[i].name, get_state(&fields[i], &review->query));
    if (changes & DV_CHANGED_PICKS) {
        dv_actions_set_state(map, "finding", g_variant_new_string(finding ? finding->id : ""));
        dv_actions_set_state(map, "star",
                             g_variant_new_boolean(finding && dv_marks_get(review->marks, finding->id).star));
    }
}

void dv_actions_add_findings(GActionMap *map, DvSession *session)
{
    static const GActionEntry entries[] = {
        {.name = "start-campaign", .activate = on_start},
        {.name = "start-campaign-in", .activate = on_start, .parameter_type = "s"},
        {.name = "pause-campaign", .activate = on_pause},
        {.name = "resume-campaign", .activate = on_resume},
        {.name = "cancel-campaign", .activate = on_cancel},
        {.name = "review-explored", .activate = on_explored},
        {.name = "clear-filters", .activate = on_clear},
        {.name = "finding", .parameter_type = "s", .state = "''", .change_state = on_finding},
        {.name = "star", .state = "false", .change_state = on_star},
        {.name = "verdict", .activate = on_verdict, .parameter_type = "i"},
        {.name = "note", .activate = on_note, .parameter_type = "s"},
    };
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), session);
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
            field->name, *field->type == 'b' ? NULL : G_VARIANT_TYPE(field->type),
            get_state(field, &get_review(session)->query));
        g_signal_connect(action, "change-state", G_CALLBACK(on_field), session);
        g_action_map_add_action(map, G_ACTION(action));
    }
    g_signal_connect_object(session, "changed", G_CALLBACK(on_changed), map, G_CONNECT_SWAPPED);
}
