#include "suite/adaptation.h"

#include "base/limits.h"
#include "io/resize.h"

bool dv_adaptation_read(const cJSON *json, DvAdaptation *adaptation, GError **error)
{
    int interpolation = -1;
    int background = -1;
    double share = 0;
    if (!dv_json_get_choice(json, "interpolation", DV_OPTIONAL, dv_interpolation_names, &interpolation,
                            error) ||
        !dv_json_get_number(json, "crop_share", DV_OPTIONAL, DV_LEAST_CROP_SHARE, 1, &share, error) ||
        !dv_json_get_int(json, "background_class", DV_OPTIONAL, 0, DV_MAX_CLASSES, &background, error))
        return false;
    *adaptation = (DvAdaptation){interpolation >= 0 || share > 0, (DvInterpolation)MAX(interpolation, 0),
                                 share > 0 ? share : 1, background >= 0, MAX(background, 0)};
    return true;
}

void dv_adaptation_add_to_json(const DvAdaptation *adaptation, cJSON *json)
{
    if (adaptation->resizes)
        cJSON_AddStringToObject(json, "interpolation", dv_interpolation_names[adaptation->interpolation]);
    if (adaptation->resizes && adaptation->share < 1)
        cJSON_AddNumberToObject(json, "crop_share", adaptation->share);
    if (adaptation->has_background)
        cJSON_AddNumberToObject(json, "background_class", adaptation->background);
}

DvGraph *dv_adaptation_apply(const DvAdaptation *adaptation, DvGraph *taken, DvShape input, GError **error)
{
    g_autoptr(DvGraph) graph = taken;
    const int n_classes = dv_shape_size(graph->nodes[dv_graph_get_logits(graph)].shape);
    if (adaptation->has_background && (adaptation->background >= n_classes || n_classes < 3))
        return dv_refuse_null(error,
                              _("The model gives %d scores. “background_class” must be the index of one of "
                                "them, and leave at least two."),
                              n_classes);
    if (adaptation->has_background && !dv_graph_drop_class(graph, adaptation->background, error))
        return NULL;
    return adaptation->resizes ? dv_graph_with_resize(g_steal_pointer(&graph), input, adaptation->share,
                                                      adaptation->interpolation, error)
                               : g_steal_pointer(&graph);
}
