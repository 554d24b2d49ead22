#include "app/teach/facts.h"

#include "app/model/lenses/hand-lens.h"
#include "app/model/lenses/map-lens.h"
#include "app/model/lenses/sketch-lens.h"
#include "app/model/lenses/slowly-lens.h"
#include "app/model/lenses/toy-lens.h"
#include "app/model/lenses/why-lens.h"
#include "app/shell.h"
#include "search/strategy/maxplore-target.h"
#include "search/task/answers.h"
#include "search/task/values.h"

static const char *const own_facts[] = {
    "steps",          "ended",       "found",       "seed",       "seed_class", "seed_label", "dissenter",
    "dissenter_says", "pushed",      "held",        "l2",         "changed",    "neurons",    "active",
    "new_neurons",    "maximised",   "lens",        "phase",      "map_share",  "drawn",      "drawing_says",
    "drawing_splits", "toy_lines",   "toy_neurons", "toy_active", "gained",     "sure",       "why_share",
    "why_layer",      "why_neurons", "why_carried", "blamed",     "off",        "apart",      "goal",
    "hand_splits",    "hand_apart",  NULL};
static const char *const own_controls[] = {"play",       "timeline", "seeds",      "now",          "verdicts",
                                           "cells",      "lenses",   "next-phase", "decision-map", "paper",
                                           "toy-inputs", "why",      "rival",      "handles",      NULL};
static const char *const own_actions[] = {"play",
                                          "pause",
                                          "step",
                                          "step-back",
                                          "restart",
                                          "next-seed",
                                          "previous-seed",
                                          "seed",
                                          "position",
                                          "reset-settings",
                                          "maximise",
                                          "lens",
                                          "phase",
                                          "next-phase",
                                          "previous-phase",
                                          "toy",
                                          "forget-toy",
                                          "stroke",
                                          "clear-drawing",
                                          "reset-drawing",
                                          "pin",
                                          "unpin",
                                          "handle",
                                          "reset-handles",
                                          "amplify",
                                          "enlarge",
                                          NULL};

/* The neurons over the threshold that were not so for the seed. */
static int count_gained(const DvTimeline *timeline)
{
    const DvSuite *suite = timeline->setup->suite;
    const DvCoverageRule rule = dv_setup_get_rule(timeline->setup);
    int gained = 0;
    for (int n = 0; n < suite->n_neurons; n++)
        gained += dv_neuron_exceeds(suite, dv_timeline_get_shown(timeline)->ascent->neurons, rule, n) &&
                  !dv_neuron_exceeds(suite, dv_timeline_get_frame(timeline, 0)->ascent->neurons, rule, n);
    return gained;
}

/* How far the values lie apart, with its unit. */
static void add_spread(cJSON *facts, const char *name, const DvAscent *ascent)
{
    if (!ascent->suite->task.regress)
        return;
    g_autofree char *spread =
        dv_task_format(&ascent->suite->task, dv_gap_measure(dv_values_get_gap(ascent), ascent->answers));
    cJSON_AddStringToObject(facts, name, spread);
}

static void add_blame(cJSON *facts, const DvAscent *ascent)
{
    g_autofree char *off =
        dv_task_format(&ascent->suite->task, fabs(ascent->answers[ascent->blamed].value - ascent->truth));
    cJSON_AddStringToObject(facts, "blamed", ascent->suite->models[ascent->blamed].name);
    if (ascent->suite->task.regress && !isnan(ascent->truth))
        cJSON_AddStringToObject(facts, "off", off);
}

static void add_ascent(cJSON *facts, DvExploreModel *explore, const DvTimeline *timeline)
{
    const DvSuite *suite = timeline->setup->suite;
    const DvFrame *frame = dv_timeline_get_shown(timeline);
    const DvAscent *ascent = frame->ascent;
    const bool ended = dv_view_model_is_settled(DV_VIEW_MODEL(explore)) && dv_ascent_has_ended(ascent) &&
                       !dv_timeline_will_branch(timeline);
    const int active = dv_neurons_count_active(suite, dv_explore_model_get_watched(explore)->ascent->neurons,
                                               dv_setup_get_rule(timeline->setup));
    cJSON_AddNumberToObject(facts, "steps", ascent->step);
    cJSON_AddNumberToObject(facts, "ended", ended);
    cJSON_AddNumberToObject(facts, "found", ended && ascent->state == DV_ASCENT_FOUND);
    cJSON_AddNumberToObject(facts, "seed", ascent->seed_index);
    cJSON_AddStringToObject(facts, "seed_class", suite->classes[ascent->seed_class]);
    if (ascent->label != DV_NO_LABEL)
        cJSON_AddStringToObject(facts, "seed_label", suite->classes[ascent->label]);
    cJSON_AddNumberToObject(facts, "l2", frame->distances.l2);
    cJSON_AddNumberToObject(facts, "changed", frame->distances.l0);
    cJSON_AddNumberToObject(facts, "neurons", suite->n_neurons);
    cJSON_AddNumberToObject(facts, "active", active);
    cJSON_AddNumberToObject(facts, "new_neurons", ascent->new_neurons);
    cJSON_AddNumberToObject(facts, "gained", count_gained(timeline));
    if (dv_maxplore_target_peek(ascent))
        cJSON_AddNumberToObject(facts, "maximised", dv_maxplore_target_peek(ascent)->pushed);

    double held = 1;
    for (int k = 0; k < suite->n_models; k++)
        held = k == ascent->target ? held : fmin(held, ascent->seed_confidence[k]);
    cJSON_AddNumberToObject(facts, "held", round(100 * held));
    if (ascent->target != DV_UNSET)
        cJSON_AddStringToObject(facts, "pushed", suite->models[ascent->target].name);
    if (dv_ascent_get_rival(ascent, &timeline->setup->params.settings) != DV_UNSET)
        cJSON_AddStringToObject(
            facts, "goal", suite->classes[dv_ascent_get_rival(ascent, &timeline->setup->params.settings)]);
    add_spread(facts, "apart", ascent);
    if (ascent->is_finding) {
        add_blame(facts, ascent);
        const int dissenter = ascent->dissenter;
        cJSON_AddNumberToObject(facts, "sure", floorf(100 * ascent->answers[dissenter].confidence));
        cJSON_AddStringToObject(facts, "dissenter", suite->models[dissenter].name);
        cJSON_AddStringToObject(facts, "dissenter_says", suite->classes[ascent->answers[dissenter].class]);
    }
}

static void add_why(cJSON *facts, DvWhyModel *model)
{
    const DvWhy *why = dv_why_model_get(model)->why;
    const DvReasons *own = why ? &why->explanation->models[why->explanation->subject] : NULL;
    if (!own || own->n_carriers == 0 || !dv_view_model_is_settled(DV_VIEW_MODEL(model)))
        return;
    double carried = 0;
    for (int i = 0; i < own->n_carriers; i++)
        carried += own->carriers[i].share;
    cJSON_AddNumberToObject(facts, "why_share",
                            round(100 * why->rows[why->explanation->subject].cause.share));
    cJSON_AddStringToObject(facts, "why_layer", own->sites.carrier->name);
    cJSON_AddNumberToObject(facts, "why_neurons", own->sites.carrier->shape.channels);
    cJSON_AddNumberToObject(facts, "why_carried", round(100 * carried));
}

static void add_lenses(cJSON *facts, DvExploreModel *explore, const DvTimeline *timeline)
{
    const DvToy *toy = dv_toy_lens_get(dv_explore_model_get_lens(explore, &dv_toy_lens_kind));
    const DvSlowStep *slowly = dv_slowly_lens_get(dv_explore_model_get_lens(explore, &dv_slowly_lens_kind));
    const DvDecisionMap *map = dv_map_lens_get(dv_explore_model_get_lens(explore, &dv_map_lens_kind))->map;
    const DvFrame *drawn =
        dv_sketch_lens_get(dv_explore_model_get_lens(explore, &dv_sketch_lens_kind))->frame;
    cJSON_AddStringToObject(facts, "lens", dv_explore_model_get(explore)->lens->name);
    cJSON_AddNumberToObject(facts, "toy_lines", __builtin_popcount(toy->lines_covered));
    cJSON_AddNumberToObject(facts, "toy_neurons", __builtin_popcount(toy->neurons_covered));
    cJSON_AddNumberToObject(facts, "toy_active", __builtin_popcount(toy->active));
    add_why(facts, dv_why_lens_get_model(dv_explore_model_get_lens(explore, &dv_why_lens_kind)));
    if (slowly->anatomy)
        cJSON_AddStringToObject(facts, "phase", dv_phase_names[slowly->phase]);
    if (map)
        cJSON_AddNumberToObject(facts, "map_share", round(100 * dv_decision_map_measure_splits(map)));
    if (dv_explore_model_get(explore)->lens == &dv_hand_lens_kind) {
        cJSON_AddNumberToObject(facts, "hand_splits",
                                dv_explore_model_get_watched(explore)->ascent->is_finding);
        add_spread(facts, "hand_apart", dv_explore_model_get_watched(explore)->ascent);
    }
    if (drawn) {
        const DvAscent *drawing = drawn->ascent;
        cJSON_AddNumberToObject(
            facts, "drawn",
            dv_inputs_measure(dv_timeline_get_shown(timeline)->ascent->seed, drawing->input).l0);
        cJSON_AddStringToObject(facts, "drawing_says",
                                dv_answer_get_name(drawing->answers[0], timeline->setup->suite));
        cJSON_AddNumberToObject(facts, "drawing_splits", drawing->is_finding);
    }
}

cJSON *dv_facts_gather(DvExploreModel *explore)
{
    const DvTimeline *timeline = dv_timeline_model_get(dv_explore_model_get(explore)->timeline);
    cJSON *facts = cJSON_CreateObject();
    if (!timeline->setup->suite)
        return facts;
    add_ascent(facts, explore, timeline);
    add_lenses(facts, explore, timeline);
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        const double value = dv_setting_get(setting, &timeline->setup->params.settings);
        const bool is_word = setting->kind == DV_KIND_CHOICE || setting->kind == DV_KIND_TEXT;
        g_autofree char *word = is_word ? dv_setting_format(setting, value) : NULL;
        cJSON_AddItemToObject(facts, dv_setting_get_action(setting),
                              word ? cJSON_CreateString(word) : cJSON_CreateNumber(value));
    }
    return facts;
}

/* With the names of the settings that concern an ascent: of their actions, or of their rows. */
static const char *const *list(const char *const *own, bool rows)
{
    GPtrArray *names = g_ptr_array_new();
    for (; *own; own++)
        g_ptr_array_add(names, g_strdup(*own));
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (rows ? setting->place == DV_SHOWN_FIRST : !dv_setting_is_for_campaigns(setting))
            g_ptr_array_add(names, g_strdup(rows ? setting->name : dv_setting_get_action(setting)));
    g_ptr_array_add(names, NULL);
    return (const char *const *)g_ptr_array_free(names, FALSE);
}

DvVocabulary dv_vocabulary_make(GActionGroup *window)
{
    const char *const *actions = list(own_actions, false);
    GStrv types = g_new0(char *, g_strv_length((GStrv)actions) + 1);
    for (int i = 0; actions[i]; i++) {
        const GVariantType *type = g_action_group_get_action_parameter_type(window, actions[i]);
        types[i] = type ? g_variant_type_dup_string(type) : g_strdup("");
    }
    return (DvVocabulary){list(own_facts, false), list(own_controls, true), actions,
                          (const char *const *)types};
}
