#include "assistant/probe.h"

#include <math.h>

void dv_probe_forget_answers(DvProbedModel *model)
{
    for (int which = 0; which < DV_N_PREPROCESSINGS; which++)
        g_clear_pointer(&model->answers[which], g_free);
}

void dv_probe_keep_problem(char **problem, GError *taken)
{
    if (taken && !*problem)
        *problem = g_utf8_make_valid(taken->message, -1);
    g_clear_error(&taken);
}

DvScaling dv_probed_model_get_scaling(const DvProbedModel *model, const DvDraftModel *given,
                                      DvPreprocessing which)
{
    return which == DV_PREPROCESSING_CUSTOM   ? given->custom
           : which == DV_PREPROCESSING_CONFIG ? model->configured
                                              : dv_preprocessing_get_scaling(which);
}

void dv_probe_free(DvPreprocessingProbe *probe)
{
    for (DvProbedModel *model = probe->models; model < probe->models + probe->n_models; model++) {
        dv_probe_forget_answers(model);
        g_free(model->name);
        g_free(model->architecture);
        g_strfreev(model->outputs);
        g_free(model->problem);
    }
    dv_source_clear(&probe->seeds);
    g_clear_pointer(&probe->columns, g_array_unref);
    g_clear_pointer(&probe->features, dv_features_unref);
    g_free(probe->spreads);
    g_strfreev(probe->classes);
    g_strfreev(probe->class_ids);
    g_strfreev(probe->label_choices.columns);
    g_free(probe->problem);
    g_free(probe->strays);
    g_free(probe->shown);
    g_free(probe);
}

bool dv_probe_offers(const DvPreprocessingProbe *probe, DvPreprocessing which)
{
    return probe->features ? which >= DV_PREPROCESSING_NONE && which <= DV_PREPROCESSING_RANGE
                           : dv_preprocessing_suits(which, probe->input);
}

DvSpread dv_probe_get_scaling(const DvPreprocessingProbe *probe, DvPreprocessing which, int feature)
{
    const DvSpread spread = probe->spreads[feature];
    const double range = spread.high - spread.low > 1e-20 ? spread.high - spread.low : 1;
    if (which == DV_PREPROCESSING_RANGE)
        return (DvSpread){.mean = spread.low, .deviation = range};
    return which == DV_PREPROCESSING_STANDARD ? spread : (DvSpread){.deviation = 1};
}

bool dv_probe_get_label(const DvPreprocessingProbe *probe, int seed, DvAnswer *label)
{
    *label = (DvAnswer){probe->labels[seed], .value = (float)probe->truths[seed]};
    return probe->regress ? !isnan(probe->truths[seed]) : probe->labels[seed] != DV_NO_LABEL;
}

bool dv_probe_agree(const DvPreprocessingProbe *probe, DvAnswer a, DvAnswer b)
{
    return dv_answer_is_finite(a) && dv_answer_is_finite(b) &&
           (probe->regress ? fabsf(a.value - b.value) <= probe->gap
                           : a.class == b.class && (!probe->tags || a.value == b.value));
}

char *dv_probe_name_answer(const DvPreprocessingProbe *probe, DvAnswer answer)
{
    if (probe->regress)
        return dv_task_format_bare(&(DvTask){0}, answer.value);
    if (probe->tags)
        return dv_tags_name_summary(answer, (const char *const *)probe->classes);
    return probe->classes ? g_utf8_make_valid(probe->classes[answer.class], -1)
                          : g_strdup_printf("%d", answer.class);
}
