#include "explain/margin.h"

#define FIXED (-1)

/* Where an answer's logit is: among a node's values, and among the runner's logits. */
typedef struct {
    int node, value, logit; /* `value` is FIXED if the logit is always 0 */
} Source;

static Source locate(const DvSuite *suite, int k, int answer)
{
    const DvModel *model = &suite->models[k];
    if (suite->task.regress)
        return (Source){model->graph->output, answer == DV_SIDE_HIGHER ? suite->task.index : FIXED, 1};
    if (suite->task.tags)
        return (Source){model->logits, dv_answer_gives_tag(answer) ? dv_answer_get_tag(answer) : FIXED,
                        dv_answer_get_tag(answer)};
    return (Source){model->logits, answer < model->first_class ? FIXED : answer - model->first_class, answer};
}

static double get_logit(const DvRunner *runner, int model, int answer)
{
    const Source source = locate(runner->suite, model, answer);
    return source.value == FIXED ? 0 : dv_runner_get_logits(runner, 0, model)[source.logit];
}

static bool has_classes(const DvSuite *suite)
{
    return !suite->task.regress && !suite->task.tags;
}

DvMargin dv_margin_choose(const DvRunner *runner, int model, int seed_class)
{
    const DvSuite *suite = runner->suite;
    const int own = suite->task.regress ? DV_SIDE_HIGHER : seed_class;
    return (DvMargin){own, has_classes(suite) ? dv_logits_find_best(dv_runner_get_logits(runner, 0, model),
                                                                    suite->n_classes, own)
                                              : own ^ 1};
}

double dv_margin_measure(DvMargin margin, const DvRunner *runner, int model)
{
    return get_logit(runner, model, margin.own) - get_logit(runner, model, margin.rival);
}

int dv_margin_get_answer(DvMargin margin, const DvRunner *runner, int model)
{
    if (has_classes(runner->suite))
        return dv_logits_find_best(dv_runner_get_logits(runner, 0, model), runner->suite->n_classes, -1);
    return get_logit(runner, model, margin.own | 1) > 0 ? margin.own | 1 : margin.own & ~1;
}

static int add_term(const DvSuite *suite, int model, int answer, float weight, DvTerm *term)
{
    const Source source = locate(suite, model, answer);
    if (source.value == FIXED)
        return 0;
    const int channels = suite->models[model].graph->nodes[source.node].shape.channels;
    *term = (DvTerm){0, source.node, source.value % channels, source.value / channels, weight};
    return 1;
}

int dv_margin_list_terms(DvMargin margin, const DvSuite *suite, int model, DvTerm terms[DV_MARGIN_TERMS])
{
    const int count = add_term(suite, model, margin.own, 1, terms);
    return count + add_term(suite, model, margin.rival, -1, terms + count);
}

int dv_margin_list_support(int answer, const DvSuite *suite, int model, DvTerm terms[DV_MARGIN_TERMS])
{
    return add_term(suite, model, answer, 1, terms) ? 1 : add_term(suite, model, answer ^ 1, -1, terms);
}
