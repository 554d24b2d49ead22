#include "findings/exploration.h"

#include "findings/replay.h"

bool dv_exploration_save(const DvExploration *exploration, const DvExplorer *explorer, const char *path,
                         GError **error)
{
    const DvSettings *settings = &exploration->params.settings;
    const DvFrame *last = exploration->frames->pdata[exploration->frames->len - 1];
    g_autoptr(cJSON) json = dv_record_describe(
        dv_explorer_get_runner(explorer), dv_explorer_get_seeds(explorer), settings, DV_EXPLORATION_FORMAT);
    cJSON_AddItemToObject(json, "pins",
                          cJSON_CreateIntArray(exploration->params.pins, last->suite->n_models));
    cJSON_AddNumberToObject(json, "position", exploration->position);
    cJSON_AddItemToObject(json, "timeline", dv_record_path(last->ascent, settings));

    cJSON *outcomes = cJSON_AddArrayToObject(json, "outcomes");
    const GPtrArray *ended = exploration->outcomes->frames;
    for (guint i = 0; i < ended->len; i++)
        cJSON_AddItemToArray(outcomes, dv_record_path(dv_frames_get_ascent(ended, i), settings));
    dv_marks_add_to_json(exploration->marks, json);
    return dv_json_save(json, path, error);
}

/* `base` is the coverage as it stood when `*seed` was chosen, and both move on with a new seed. */
static GPtrArray *replay(DvExplorer *explorer, const DvExploration *exploration, const DvDescription *file,
                         const cJSON *record, double *seed, DvCoverage **base, GError **error)
{
    if (!*base || dv_json_peek_number(record, "seed", -1) != *seed) {
        g_clear_pointer(base, dv_coverage_unref);
        *base = dv_coverage_ref(exploration->outcomes->coverage);
        *seed = dv_json_peek_number(record, "seed", -1);
    }
    return dv_replay(explorer, file, record, *base, error);
}

/* Whether one record is a later step of the other's ascent, as are the findings that it has kept. One replay
 * then serves for both. */
static bool goes_on_from(const cJSON *later, const cJSON *earlier)
{
    bool same = dv_json_peek_number(later, "steps", 0) > dv_json_peek_number(earlier, "steps", G_MAXINT);
    for (const char *const *key = DV_NAMES("seed", "attempt", "replay"); *key; key++)
        same &= cJSON_Compare(cJSON_GetObjectItemCaseSensitive(later, *key),
                              cJSON_GetObjectItemCaseSensitive(earlier, *key), true) != 0;
    return same;
}

/* The frame at which a record ends. It counts as a stray unless it is the recorded input. */
static DvFrame *find_frame(DvExploration *exploration, const GPtrArray *frames, const cJSON *record)
{
    DvFrame *frame = frames->pdata[(guint)CLAMP(dv_json_peek_number(record, "steps", 0), 0, frames->len - 1)];
    g_autofree char *checksum = dv_record_checksum(frame->ascent->input);
    exploration->strays += !g_str_equal(checksum, dv_json_peek_string(record, "input_sha256", ""));
    return frame;
}

static bool read_ascents(DvExploration *exploration, DvExplorer *explorer, const DvDescription *file,
                         GError **error)
{
    const cJSON *outcomes = NULL;
    const cJSON *timeline = NULL;
    if (!dv_json_get_array(file->json, "outcomes", DV_REQUIRED, &outcomes, error) ||
        !dv_json_get_object(file->json, "timeline", DV_REQUIRED, &timeline, error))
        return false;

    g_autoptr(DvCoverage) base = NULL;
    double seed = -1;
    for (const cJSON *record = outcomes->child; record;) {
        const cJSON *last = record;
        while (last->next && goes_on_from(last->next, last))
            last = last->next;
        g_autoptr(GPtrArray) frames = replay(explorer, exploration, file, last, &seed, &base, error);
        if (!frames)
            return false;
        for (; record != last->next; record = record->next)
            dv_outcomes_add(exploration->outcomes, find_frame(exploration, frames, record));
    }
    exploration->frames = replay(explorer, exploration, file, timeline, &seed, &base, error);
    if (exploration->frames)
        find_frame(exploration, exploration->frames, timeline);
    return exploration->frames != NULL;
}

bool dv_exploration_load(DvExploration *exploration, DvExplorer *explorer, const DvDescription *file,
                         GError **error)
{
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    *exploration = (DvExploration){.outcomes = dv_outcomes_new(suite), .marks = dv_marks_new()};
    if (!dv_description_check_models(file, suite, error))
        return false;
    if (!dv_settings_resolve(suite, &file->recorded, &exploration->params.settings, error) ||
        !dv_json_get_int(file->json, "position", DV_OPTIONAL, 0, G_MAXINT, &exploration->position, error) ||
        !dv_marks_read_json(exploration->marks, file->json, suite->n_classes, error) ||
        !read_ascents(exploration, explorer, file, error))
        return dv_error_name_file(error, file->path);

    exploration->position = MIN(exploration->position, (int)exploration->frames->len - 1);
    dv_step_params_unpin(&exploration->params);
    for (int k = 0; k < suite->n_models; k++) {
        const double pin =
            cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(file->json, "pins"), k));
        if (pin >= 0 && pin < suite->models[k].layers->n_neurons)
            exploration->params.pins[k] = (int)pin;
    }
    return true;
}

void dv_exploration_clear(DvExploration *exploration)
{
    g_clear_pointer(&exploration->outcomes, dv_outcomes_free);
    g_clear_pointer(&exploration->marks, dv_marks_unref);
    g_clear_pointer(&exploration->frames, g_ptr_array_unref);
}
