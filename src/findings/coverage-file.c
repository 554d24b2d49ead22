#include "findings/coverage-file.h"

cJSON *dv_coverage_file_load(const DvDescription *run, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, DV_COVERAGE_FILE, NULL);
    return dv_json_load(path, DV_RUN_FORMAT, error);
}

static cJSON *get_for_model(const cJSON *json, const char *key, int model)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, key), model);
}

/* Both are in Base64, and empty before any input. */
static cJSON *join_cells(const cJSON *ours, const cJSON *theirs)
{
    gsize sizes[2] = {0};
    g_autofree guchar *first = g_base64_decode(cJSON_IsString(ours) ? ours->valuestring : "", &sizes[0]);
    g_autofree guchar *second = g_base64_decode(cJSON_IsString(theirs) ? theirs->valuestring : "", &sizes[1]);
    guchar *longer = sizes[0] > sizes[1] ? first : second;
    for (gsize i = 0; i < MIN(sizes[0], sizes[1]); i++)
        longer[i] = first[i] | second[i];
    g_autofree char *text = g_base64_encode(longer, MAX(sizes[0], sizes[1]));
    return cJSON_CreateString(text);
}

static double count_cells(const cJSON *cells)
{
    gsize size = 0;
    g_autofree guchar *bits = g_base64_decode(cJSON_IsString(cells) ? cells->valuestring : "", &size);
    double count = 0;
    for (gsize i = 0; i < size; i++)
        count += __builtin_popcount(bits[i]);
    return count;
}

/* Keeps the higher of each two values. A neuron that no input has reached is null. */
bool dv_coverage_file_join(cJSON **joined, const DvDescription *run, GError **error)
{
    g_autoptr(cJSON) loaded = dv_coverage_file_load(run, error);
    if (!loaded)
        return false;
    if (!*joined)
        *joined = cJSON_Duplicate(loaded, true);

    for (int k = 0; k < run->n_models; k++) {
        cJSON *model = get_for_model(*joined, "highest", k);
        const cJSON *other = get_for_model(loaded, "highest", k);
        if (!cJSON_IsArray(model) || !cJSON_IsArray(other) ||
            cJSON_GetArraySize(model) != cJSON_GetArraySize(other))
            return dv_refuse(error, _("%s: Its %s does not fit the models. “run --resume” writes it again."),
                             run->folder, DV_COVERAGE_FILE);
        const cJSON *cells = get_for_model(*joined, "cells", k);
        if (cells)
            cJSON_ReplaceItemInArray(cJSON_GetObjectItemCaseSensitive(*joined, "cells"), k,
                                     join_cells(cells, get_for_model(loaded, "cells", k)));
        const cJSON *value = other->child;
        for (cJSON *kept = model->child, *next = NULL; kept; kept = next, value = value->next) {
            next = kept->next;
            if (cJSON_IsNumber(value) && !(cJSON_GetNumberValue(kept) >= value->valuedouble))
                cJSON_ReplaceItemViaPointer(model, kept, cJSON_CreateNumber(value->valuedouble));
        }
    }
    return true;
}

cJSON *dv_coverage_file_count(const cJSON *file, const DvDescription *run)
{
    cJSON *models = cJSON_CreateArray();
    for (int k = 0; k < run->n_models; k++) {
        const cJSON *values = get_for_model(file, "highest", k);
        int covered = 0;
        for (const cJSON *value = values ? values->child : NULL; value; value = value->next)
            covered += (float)cJSON_GetNumberValue(value) > run->choices.values.threshold;
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", run->model_names[k]);
        const cJSON *cells = get_for_model(file, "cells", k);
        const cJSON *counted = get_for_model(run->summary, "coverage", k);
        cJSON_AddNumberToObject(model, "covered", cells ? count_cells(cells) : covered);
        cJSON_AddNumberToObject(
            model, "total", cells ? dv_json_peek_number(counted, "total", 0) : cJSON_GetArraySize(values));
    }
    return models;
}
