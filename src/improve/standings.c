#include "improve/standings.h"

#include <math.h>

const char *const dv_arm_keys[] = {"nothing", "findings", "random", "fgsm", NULL};
const char *const dv_arm_labels[] = {N_("Nothing"), N_("Findings"), N_("Random"), N_("FGSM"), NULL};

DvSpan dv_standings_get(const DvStandings *standings, DvExam exam, DvArm arm, int epoch)
{
    DvSpan span = {0, NAN, NAN};
    int count = 0;
    for (; count < standings->repeats && standings->scored[arm][count] > epoch; count++) {
        const double score = standings->scores[exam][arm][count][epoch];
        span = (DvSpan){span.mean + score, fmin(span.least, score), fmax(span.most, score)};
    }
    span.mean = count > 0 ? span.mean / count : NAN;
    return span;
}

static void add_scores(cJSON *json, const DvStandings *standings, DvArm arm, int epoch, DvFreshSearch search)
{
    static const char *const exams[][2] = {{"test", "test_curves"}, {"held_out", "held_out_curves"}};
    for (DvExam exam = 0; exam < DV_N_EXAMS; exam++) {
        cJSON_AddNumberToObject(json, exams[exam][0], dv_standings_get(standings, exam, arm, epoch).mean);
        cJSON *curves = epoch > 0 ? cJSON_AddArrayToObject(json, exams[exam][1]) : NULL;
        for (int repeat = 0; curves && repeat < standings->repeats; repeat++)
            cJSON_AddItemToArray(curves, cJSON_CreateDoubleArray(standings->scores[exam][arm][repeat],
                                                                 standings->scored[arm][repeat]));
    }
    cJSON *fresh = cJSON_AddObjectToObject(json, "fresh_search");
    cJSON_AddNumberToObject(fresh, "seeds", search.seeds);
    cJSON_AddNumberToObject(fresh, "found", search.found);
    cJSON_AddNumberToObject(fresh, "median_l2", search.found > 0 ? search.distance : NAN);
}

cJSON *dv_standings_to_json(const DvStandings *standings)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "model", standings->model);
    cJSON_AddStringToObject(json, "score", standings->regress ? "rms_error" : "accuracy");
    cJSON_AddNumberToObject(json, "layers_trained", standings->layers);
    cJSON_AddNumberToObject(json, "layers", standings->all_layers);
    cJSON_AddNumberToObject(json, "per_epoch", standings->trained_on);
    cJSON_AddNumberToObject(json, "added", standings->added);
    cJSON_AddNumberToObject(json, "tested", standings->examined[DV_EXAM_TEST]);
    cJSON_AddNumberToObject(json, "held_out", standings->examined[DV_EXAM_HELD_OUT]);
    add_scores(cJSON_AddObjectToObject(json, "before"), standings, DV_ARM_NOTHING, 0, standings->before);
    cJSON *arms = cJSON_AddObjectToObject(json, "after");
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        add_scores(cJSON_AddObjectToObject(arms, dv_arm_keys[arm]), standings, arm, standings->epochs,
                   standings->after[arm]);
    return json;
}
