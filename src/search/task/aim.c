#include "search/task/aim.h"

#include <math.h>

DvConditions dv_aim_list_conditions(const DvStepArgs *step, DvAim aim)
{
    DvConditions conditions;
    conditions.count = dv_task_get_piece(step->ascent->suite)->list_conditions(step, aim, conditions.all);
    return conditions;
}

double dv_aim_measure(const DvStepArgs *step, DvAim aim)
{
    const DvConditions conditions = dv_aim_list_conditions(step, aim);
    double unmet = 0;
    double largest = -INFINITY;
    for (int i = 0; i < conditions.count; i++) {
        unmet += MAX(conditions.all[i].shortfall, 0);
        largest = MAX(largest, conditions.all[i].shortfall);
    }
    return largest > 0 ? unmet : largest;
}

void dv_conditions_add(const DvConditions *conditions, const double *weights, const DvStepArgs *step,
                       DvTermList *list)
{
    for (int i = 0; i < conditions->count; i++) {
        const DvCondition *condition = &conditions->all[i];
        for (gsize p = 0; p < G_N_ELEMENTS(condition->parts); p++)
            if (condition->parts[p].model == list->model && condition->parts[p].weight * weights[i] != 0)
                dv_task_get_piece(step->ascent->suite)
                    ->add_output(step, list, condition->parts[p].output,
                                 condition->parts[p].weight * weights[i]);
        list->value -= condition->parts[0].model == list->model ? weights[i] * condition->shortfall : 0;
    }
}

void dv_aim_add_unmet(const DvStepArgs *step, DvAim aim, double weight, DvTermList *list)
{
    const DvConditions conditions = dv_aim_list_conditions(step, aim);
    double weights[DV_MAX_CONDITIONS] = {0};
    for (int i = 0; i < conditions.count; i++)
        weights[i] = conditions.all[i].shortfall > 0 ? weight : 0;
    dv_conditions_add(&conditions, weights, step, list);
}

bool dv_aim_is_allowed(const DvStepArgs *step, int model, int answer)
{
    const DvSettings *settings = step->settings;
    const DvTaskPiece *task = dv_task_get_piece(step->ascent->suite);
    const int chosen = dv_ascent_get_rival(step->ascent, settings);
    return answer != task->get_right_answer(step->ascent, answer) &&
           (settings->target == DV_UNSET || model == settings->target) &&
           (chosen == DV_UNSET || chosen == task->get_right_answer(step->ascent, chosen) || answer == chosen);
}

int dv_aims_list_nearest(const DvStepArgs *step, int model, int most, DvAim *aims)
{
    const int n_answers = step->ascent->suite->n_classes;
    g_autofree float *nearness = g_new(float, n_answers);
    g_autofree int *places = g_new(int, most);
    for (int answer = 0; answer < n_answers; answer++)
        nearness[answer] = dv_aim_is_allowed(step, model, answer)
                               ? (float)-dv_aim_measure(step, (DvAim){.model = model, .answer = answer})
                               : NAN;
    const int count = dv_find_largest(nearness, n_answers, 1, most, places);
    for (int i = 0; i < count; i++)
        aims[i] = (DvAim){.model = model, .answer = places[i]};
    return count;
}

char *dv_aim_describe(const DvSuite *suite, DvAim aim)
{
    return g_strdup_printf("%s → %s", suite->models[aim.model].name, suite->classes[aim.answer]);
}
