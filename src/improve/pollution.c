#include "improve/pollution.h"

#include <math.h>

#include "base/shared.h"
#include "improve/resemblance.h"
#include "runtime/label-check.h"
#include "runtime/scan.h"

typedef struct {
    const DvInquiry *inquiry;
    DvPollution *pollution;
    int trusted, suspect;
} Hearing;

static DvSuspect *get_suspect(const DvPollution *pollution, guint place)
{
    return &g_array_index(pollution->suspects, DvSuspect, place);
}

static bool take(DvRunner *runner, int thread, int place, void *data, GError **error)
{
    const Hearing *hearing = data;
    const DvInquiry *inquiry = hearing->inquiry;
    const DvPollution *pollution = hearing->pollution;
    const int label = dv_seeds_get_label(inquiry->data, place);
    const float *logits = dv_runner_get_logits(runner, 0, hearing->trusted);
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(runner, 0, answers);
    const int doubted = dv_answer_is_finite(answers[hearing->trusted]) ? hearing->suspect : hearing->trusted;
    if (!dv_answer_is_finite(answers[doubted]))
        return dv_refuse(error,
                         _("%s gives NaN or infinity for input %d, so it cannot judge the labels. Check its "
                           "weights and its preprocessing."),
                         runner->suite->models[doubted].name, place);
    DvSuspect *suspect = get_suspect(pollution, place);
    *suspect = (DvSuspect){place,
                           label,
                           answers[hearing->trusted].class,
                           answers[hearing->suspect].class,
                           inquiry->truth && dv_seeds_get_label(inquiry->truth, place) != label,
                           {NAN, NAN, NAN, NAN}};
    if (label == DV_NO_LABEL || label == pollution->true_class ||
        (pollution->given_class != DV_UNSET && label != pollution->given_class))
        return true;
    const int rival = pollution->true_class != DV_UNSET
                          ? pollution->true_class
                          : dv_logits_find_best(logits, runner->suite->n_classes, label);
    suspect->scores[DV_SUSPICION_MARGIN] = logits[rival] - logits[label];
    return true;
}

/* Settles the classes that were left open: those of the commonest contradiction. */
static void choose_pair(DvPollution *pollution)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const int asked = pollution->true_class;
    int most = 0;
    for (guint i = 0; i < pollution->suspects->len; i++) {
        const DvSuspect *suspect = get_suspect(pollution, i);
        const int says = asked == DV_UNSET ? suspect->trusted_says : asked;
        const gint64 pair = (gint64)says << 32 | (guint)suspect->label;
        if (!(suspect->scores[DV_SUSPICION_MARGIN] > 0))
            continue;
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, &pair)) + 1;
        g_hash_table_insert(counts, g_memdup2(&pair, sizeof pair), GINT_TO_POINTER(count));
        if (count > most) {
            most = count;
            pollution->true_class = says;
            pollution->given_class = suspect->label;
        }
    }
}

static int compare(gconstpointer a, gconstpointer b, gpointer data)
{
    const DvSuspect *first = a;
    const DvSuspect *second = b;
    const DvSuspicion score = *(const DvSuspicion *)data;
    const float mine = isnan(first->scores[score]) ? -INFINITY : first->scores[score];
    const float other = isnan(second->scores[score]) ? -INFINITY : second->scores[score];
    return mine == other ? first->index - second->index : mine < other ? 1 : -1;
}

/* Returns how many have that score. */
static int rank(DvPollution *pollution, DvSuspicion score)
{
    g_array_sort_with_data(pollution->suspects, compare, &score);
    guint count = 0;
    while (count < pollution->suspects->len && !isnan(get_suspect(pollution, count)->scores[score]))
        count++;
    return (int)count;
}

static DvDetection judge(DvPollution *pollution, DvSuspicion score)
{
    const int scored = rank(pollution, score);
    double caught = 0;
    double found = 0;
    for (int i = 0; i < scored; i++) {
        caught += i < pollution->flagged && get_suspect(pollution, i)->polluted;
        found += i < pollution->polluted && get_suspect(pollution, i)->polluted;
    }
    if (scored == 0 || pollution->polluted <= 0)
        return (DvDetection){NAN, NAN, NAN};
    return (DvDetection){caught / MAX(MIN(pollution->flagged, scored), 1), caught / pollution->polluted,
                         found / pollution->polluted};
}

static void conclude(DvPollution *pollution, const DvInquiry *inquiry)
{
    const int asked = dv_options_get(&inquiry->options, DV_POLLUTION_FLAGGED);
    pollution->polluted = inquiry->truth ? 0 : -1;
    for (guint i = 0; i < pollution->suspects->len; i++) {
        const DvSuspect *suspect = get_suspect(pollution, i);
        pollution->polluted += suspect->polluted;
        pollution->flagged +=
            suspect->scores[DV_SUSPICION_MARGIN] > 0 && !isnan(suspect->scores[pollution->score]);
    }
    pollution->flagged = asked == DV_UNSET ? pollution->flagged : asked;
    for (DvSuspicion score = 0; score < DV_N_SUSPICIONS; score++)
        pollution->detections[score] =
            inquiry->truth ? judge(pollution, score) : (DvDetection){NAN, NAN, NAN};
    g_array_set_size(pollution->suspects, rank(pollution, pollution->score));
    pollution->flagged = MIN(pollution->flagged, (int)pollution->suspects->len);
}

static bool check(const Hearing *hearing, GError **error)
{
    const DvInquiry *inquiry = hearing->inquiry;
    const DvPollution *pollution = hearing->pollution;
    const bool compares = pollution->score != DV_SUSPICION_MARGIN;
    if (inquiry->suite->task.regress)
        return dv_refuse(error, _("These models give values, and only classes can be mislabelled."));
    if (!dv_seeds_have_labels(inquiry->data))
        return dv_refuse(error, _("%s: It has no labels to doubt. Give them too."),
                         dv_seeds_get_source(inquiry->data)->path);
    if (compares && (inquiry->suite->features || !inquiry->seeds || hearing->trusted == hearing->suspect))
        return dv_refuse(
            error,
            _("SSIM needs images, seeds, and a suspect other than the trusted model. Rank by “margin”."));
    if (pollution->true_class != DV_UNSET && pollution->true_class == pollution->given_class)
        return dv_refuse(error, _("The true class is the given one. Choose two different classes."));
    return dv_options_check_fit(&inquiry->options, inquiry->suite, error);
}

DvPollution *dv_pollution_find(const DvInquiry *inquiry, const DvRunContext *context, GError **error)
{
    const DvOptions *options = &inquiry->options;
    const int first = dv_options_get(options, DV_POLLUTION_FIRST);
    const int count = MIN(first == DV_UNSET ? G_MAXINT : first, dv_seeds_count(inquiry->data));
    g_autoptr(DvPollution) pollution = g_atomic_rc_box_new(DvPollution);
    *pollution =
        (DvPollution){dv_suite_ref(inquiry->suite),
                      dv_seeds_ref(inquiry->data),
                      dv_options_get(options, DV_POLLUTION_SCORE),
                      dv_options_get(options, DV_POLLUTION_TRUE_CLASS),
                      dv_options_get(options, DV_POLLUTION_GIVEN_CLASS),
                      count,
                      .suspects = g_array_set_size(g_array_new(false, false, sizeof(DvSuspect)), count)};
    Hearing hearing = {inquiry, pollution, dv_options_get(options, DV_POLLUTION_TRUSTED),
                       dv_options_get(options, DV_POLLUTION_SUSPECT)};
    if (hearing.suspect == DV_UNSET)
        hearing.suspect = (hearing.trusted + 1) % inquiry->suite->n_models;
    g_autoptr(DvRunner) runner = check(&hearing, error)
                                     ? dv_runner_new(inquiry->suite, inquiry->device,
                                                     (DvLoad){count / 2.0, 1, context->threads}, 1, error)
                                     : NULL;
    if (runner)
        dv_labels_check(runner, inquiry->data, context->cancellable);
    if (!runner ||
        !dv_scan(runner,
                 &(DvScan){inquiry->data, NULL, count, _("Reading the training data"), take, &hearing},
                 context, error))
        return NULL;

    choose_pair(pollution);
    const bool compares = pollution->score != DV_SUSPICION_MARGIN;
    const bool can_compare = !inquiry->suite->features && inquiry->seeds &&
                             hearing.trusted != hearing.suspect && pollution->true_class != DV_UNSET &&
                             pollution->given_class != DV_UNSET;
    const DvMixUp mix_up = {hearing.trusted, hearing.suspect, pollution->true_class, pollution->given_class};
    if ((compares || inquiry->truth) && can_compare &&
        !dv_resemblance_score(pollution->suspects, inquiry, mix_up, runner, &pollution->generated, context,
                              error))
        return NULL;
    if (compares && pollution->generated == 0)
        return dv_refuse_null(
            error,
            _("No input could be generated on which the two models differ in that way. Rank by “margin”."));
    conclude(pollution, inquiry);
    return g_steal_pointer(&pollution);
}

static void pollution_clear(DvPollution *pollution)
{
    g_array_unref(pollution->suspects);
    dv_seeds_unref(pollution->data);
    dv_suite_unref(pollution->suite);
}

DV_DEFINE_SHARED(DvPollution, pollution, pollution_clear)

cJSON *dv_pollution_to_json(const DvPollution *pollution)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "score", dv_suspicion_keys[pollution->score]);
    cJSON_AddNumberToObject(json, "examined", pollution->examined);
    cJSON_AddNumberToObject(json, "true_class",
                            pollution->true_class == DV_UNSET ? NAN : (double)pollution->true_class);
    cJSON_AddNumberToObject(json, "given_class",
                            pollution->given_class == DV_UNSET ? NAN : (double)pollution->given_class);
    cJSON_AddNumberToObject(json, "generated", pollution->generated);
    cJSON *flagged = cJSON_AddArrayToObject(json, "flagged");
    for (int i = 0; i < pollution->flagged; i++)
        cJSON_AddItemToArray(flagged, cJSON_CreateNumber(get_suspect(pollution, i)->index));
    if (pollution->polluted < 0)
        return json;
    cJSON_AddNumberToObject(json, "polluted", pollution->polluted);
    cJSON *scores = cJSON_AddObjectToObject(json, "scores");
    for (DvSuspicion score = 0; score < DV_N_SUSPICIONS; score++) {
        cJSON *entry = cJSON_AddObjectToObject(scores, dv_suspicion_keys[score]);
        cJSON_AddNumberToObject(entry, "precision", pollution->detections[score].precision);
        cJSON_AddNumberToObject(entry, "recall", pollution->detections[score].recall);
        cJSON_AddNumberToObject(entry, "found", pollution->detections[score].found);
    }
    return json;
}
