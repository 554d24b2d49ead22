#include "search/task/answers.h"

#include "settings/settings.h"

static int count_saying(const DvAnswer *answers, int n_models, int class)
{
    int count = 0;
    for (int k = 0; k < n_models; k++)
        count += answers[k].class == class;
    return count;
}

int dv_answers_find_not_finite(const DvAnswer *answers, int n_models)
{
    for (int k = 0; k < n_models; k++)
        if (!dv_answer_is_finite(answers[k]))
            return k;
    return DV_UNSET;
}

const char *dv_answer_get_name(DvAnswer answer, const DvSuite *suite)
{
    return dv_answer_is_finite(answer) ? suite->classes[answer.class] : _("not finite");
}

bool dv_answers_differ(const DvAnswer *answers, int n_models)
{
    return count_saying(answers, n_models, answers[0].class) < n_models;
}

bool dv_answers_are_clear(const DvAnswer *answers, int n_models, float margin)
{
    for (int k = 0; k < n_models; k++)
        if (!(answers[k].margin >= margin))
            return false;
    return true;
}

bool dv_answers_isolate(const DvAnswer *answers, int n_models, int model)
{
    const int others_say = answers[(model + 1) % n_models].class;
    return answers[model].class != others_say && count_saying(answers, n_models, others_say) == n_models - 1;
}

int dv_answers_find_dissenter(const DvAnswer *answers, int n_models, int seed_class, int target)
{
    int dissenter = 0;
    int least = G_MAXINT;
    for (int k = 0; k < n_models; k++) {
        const int rank = 4 * count_saying(answers, n_models, answers[k].class) +
                         2 * (answers[k].class == seed_class) + (k != target);
        if (rank < least) {
            least = rank;
            dissenter = k;
        }
    }
    return dissenter;
}
