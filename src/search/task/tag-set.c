#include "search/task/tag-set.h"

static gsize locate(const DvTagSets *sets, int model, int tag)
{
    return (gsize)(model == DV_SEED_TAGS ? sets->n_models : model) * sets->n_tags + tag;
}

static DvTagSets *tag_sets_new(int n_models, int n_tags)
{
    DvTagSets *sets = g_malloc0(sizeof *sets + ((gsize)(n_models + 1) * n_tags + 7) / 8);
    *sets = (DvTagSets){n_models, n_tags};
    return sets;
}

bool dv_tag_sets_have(const DvTagSets *sets, int model, int tag)
{
    const gsize place = locate(sets, model, tag);
    return sets->bits[place / 8] >> place % 8 & 1;
}

void dv_tag_sets_add(DvTagSets *sets, int model, int tag)
{
    const gsize place = locate(sets, model, tag);
    sets->bits[place / 8] |= 1U << place % 8;
}

bool dv_tag_sets_expect(const DvTagSets *sets, int tag, int verdict)
{
    return verdict >= 0 && dv_answer_get_tag(verdict) == tag ? dv_answer_gives_tag(verdict)
                                                             : dv_tag_sets_have(sets, DV_SEED_TAGS, tag);
}

bool dv_tag_sets_differ(const DvTagSets *sets, int tag)
{
    for (int k = 1; k < sets->n_models; k++)
        if (dv_tag_sets_have(sets, k, tag) != dv_tag_sets_have(sets, 0, tag))
            return true;
    return false;
}

DvTagSets *dv_tag_sets_from_logits(const DvSuite *suite, const float *const *logits)
{
    DvTagSets *sets = tag_sets_new(suite->n_models, dv_tags_count(suite->n_classes));
    for (int k = 0; k < sets->n_models; k++)
        for (int tag = 0; tag < sets->n_tags; tag++)
            if (logits[k][tag] > 0)
                dv_tag_sets_add(sets, k, tag);
    return sets;
}

DvTagSets *dv_tag_sets_measure(const DvRunner *runner, int item)
{
    const float *logits[DV_MAX_MODELS] = {0};
    for (int k = 0; k < runner->suite->n_models; k++)
        logits[k] = dv_runner_get_logits(runner, item, k);
    return dv_tag_sets_from_logits(runner->suite, logits);
}

cJSON *dv_tag_sets_to_json(const DvTagSets *sets, int model)
{
    cJSON *list = cJSON_CreateArray();
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (dv_tag_sets_have(sets, model, tag))
            cJSON_AddItemToArray(list, cJSON_CreateNumber(tag));
    return list;
}

static bool read_set(DvTagSets *sets, int model, const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return false;
    for (const cJSON *item = list->child; item; item = item->next) {
        const double tag = cJSON_GetNumberValue(item);
        if (!(tag >= 0 && tag < sets->n_tags && tag == floor(tag)))
            return false;
        dv_tag_sets_add(sets, model, (int)tag);
    }
    return true;
}

DvTagSets *dv_tag_sets_read(const cJSON *record, int n_models, int n_tags, GError **error)
{
    g_autofree DvTagSets *sets = tag_sets_new(n_models, n_tags);
    const cJSON *lists = cJSON_GetObjectItemCaseSensitive(record, "tags");
    bool ok = cJSON_IsArray(lists) && cJSON_GetArraySize(lists) == n_models &&
              read_set(sets, DV_SEED_TAGS, cJSON_GetObjectItemCaseSensitive(record, "seed_tags"));
    for (int k = 0; ok && k < n_models; k++)
        ok = read_set(sets, k, cJSON_GetArrayItem(lists, k));
    return ok ? g_steal_pointer(&sets)
              : dv_refuse_null(error,
                               _("“seed_tags” must list tags from 0 to %d, and “tags” must hold such a list "
                                 "for each model."),
                               n_tags - 1);
}

char *dv_tag_sets_describe(const DvTagSets *sets, int model, const char *const *answers, int most)
{
    GString *text = g_string_new(NULL);
    int count = 0;
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (dv_tag_sets_have(sets, model, tag) && count++ < most)
            g_string_append_printf(text, "%s%s", count > 1 ? ", " : "",
                                   answers[dv_tag_get_answer(tag, true)]);
    if (count > most)
        g_string_append_printf(text, " +%d", count - most);
    return g_string_free(count > 0 ? text : g_string_assign(text, _("no tag")), FALSE);
}
