#include "findings/record.h"

#include <math.h>

#include "base/text.h"
#include "config.h"
#include "findings/fingerprint.h"
#include "findings/folder.h"
#include "runtime/outside.h"
#include "search/constraint/constraint.h"
#include "search/strategy/open-goals.h"
#include "search/strategy/strategy.h"

cJSON *dv_record_describe(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                          int format)
{
    const DvSuite *suite = runner->suite;
    const DvSource *source = dv_seeds_get_source(seeds);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", format);
    cJSON_AddStringToObject(json, "version", DV_VERSION);
    cJSON_AddStringToObject(json, "suite", suite->bundled ? suite->bundled : suite->path);
    cJSON_AddStringToObject(json, "suite_name", suite->name);

    /* A bundled suite's own seeds are wherever that suite is. */
    if (!suite->bundled || !dv_source_equal(source, &suite->seeds))
        cJSON_AddItemToObject(json, "seeds", dv_source_to_json(source));
    cJSON_AddNumberToObject(json, "seed_count", dv_seeds_count(seeds));

    if (dv_suite_mark_seeds(suite, seeds))
        cJSON_AddStringToObject(json, "seeds_are", suite->seeds_are);
    if (suite->note)
        cJSON_AddStringToObject(json, "note", suite->note);
    dv_task_add_to_json(&suite->task, json);
    cJSON_AddItemToObject(json, "input", dv_input_describe_kind(suite->input, suite->features));
    cJSON *names = cJSON_AddArrayToObject(json, "class_names");
    for (int class = 0; class < suite->n_classes; class ++)
        if (!suite->task.tags || dv_answer_gives_tag(class))
            cJSON_AddItemToArray(names, cJSON_CreateString(suite->classes[class]));

    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (int k = 0; k < suite->n_models; k++) {
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", suite->models[k].name);
        cJSON_AddStringToObject(model, "sha256", suite->models[k].sha256);
        cJSON_AddItemToObject(model, DV_PREPROCESSING, dv_fingerprint_preprocessing(suite, k));
    }
    cJSON_AddStringToObject(json, "device", dv_runner_get_place(runner).backend->device);
    cJSON_AddStringToObject(json, "kernels", dv_runner_get_place(runner).backend->kernels);
    cJSON *runtime = suite->outside ? cJSON_AddObjectToObject(json, DV_RUNTIME_KEY) : NULL;
    if (runtime) {
        cJSON_AddStringToObject(runtime, "name", dv_outside_get_name(suite->outside));
        cJSON_AddStringToObject(runtime, "version", dv_outside_get_version(suite->outside));
    }
    cJSON_AddItemToObject(json, "settings", dv_settings_to_json(settings, NULL));
    cJSON_AddTrueToObject(json, DV_KEEPS_FEASIBLE_SET);
    return json;
}

static void add_outcome(cJSON *json, const DvAscent *ascent)
{
    cJSON_AddNumberToObject(json, "seed", ascent->seed_index);
    cJSON_AddNumberToObject(json, "attempt", ascent->attempt);
    if (ascent->label != DV_NO_LABEL)
        cJSON_AddNumberToObject(json, "label", ascent->label);
    if (ascent->oracle != DV_ORACLE_DISAGREEMENT)
        cJSON_AddStringToObject(json, "oracle", ascent->kind);
    dv_task_get_piece(ascent->suite)->describe(ascent, json);
    cJSON_AddNumberToObject(json, "steps", ascent->step);
    cJSON_AddNumberToObject(json, "back_steps", ascent->back_steps);
    cJSON_AddNumberToObject(json, "passes", ascent->half_passes / 2.0);
    cJSON *part = ascent->part.count > 0 ? cJSON_AddObjectToObject(json, DV_PART_KEY) : NULL;
    if (part) {
        cJSON_AddNumberToObject(part, "index", ascent->part.index);
        cJSON_AddNumberToObject(part, "count", ascent->part.count);
        cJSON_AddNumberToObject(part, "steps", ascent->part.steps);
        cJSON_AddNumberToObject(part, "passes", ascent->part.half_passes / 2.0);
    }
}

static bool read_half_passes(const cJSON *json, bool required, int *half_passes, GError **error)
{
    double passes = -1;
    const bool ok = dv_json_get_number(json, "passes", required ? DV_REQUIRED : DV_OPTIONAL, 0,
                                       G_MAXINT / 2.0 - 1, &passes, error);
    *half_passes = (int)(2 * passes);
    return ok;
}

bool dv_record_read_effort(const cJSON *record, DvAscent *ascent, GError **error)
{
    const cJSON *json = NULL;
    DvAttemptPart *part = &ascent->part;
    *part = (DvAttemptPart){0};
    return dv_json_get_int(record, "steps", DV_REQUIRED, 0, G_MAXINT, &ascent->step, error) &&
           dv_json_get_int(record, "back_steps", DV_REQUIRED, 0, G_MAXINT, &ascent->back_steps, error) &&
           read_half_passes(record, false, &ascent->half_passes, error) &&
           dv_json_get_object(record, DV_PART_KEY, DV_OPTIONAL, &json, error) &&
           (!json ||
            (dv_json_get_int(json, "count", DV_REQUIRED, 1, G_MAXINT, &part->count, error) &&
             dv_json_get_int(json, "index", DV_REQUIRED, 0, part->count - 1, &part->index, error) &&
             dv_json_get_int(json, "steps", DV_REQUIRED, ascent->step, G_MAXINT, &part->steps, error) &&
             read_half_passes(json, true, &part->half_passes, error)));
}

static void add_distances(cJSON *json, const DvAscent *ascent)
{
    const DvDistances distances = dv_ascent_get_distances(ascent);
    cJSON *object = cJSON_AddObjectToObject(json, "distances");
    cJSON_AddNumberToObject(object, "l0", distances.l0);
    cJSON_AddNumberToObject(object, "l1", distances.l1);
    cJSON_AddNumberToObject(object, "l2", distances.l2);
    cJSON_AddNumberToObject(object, "linf", distances.linf);
}

cJSON *dv_record_other(const DvAscent *ascent)
{
    cJSON *json = cJSON_CreateObject();
    add_outcome(json, ascent);
    cJSON_AddStringToObject(json, "outcome", dv_ascent_state_get_name(ascent->state));
    if (ascent->state == DV_ASCENT_NOT_FINITE) {
        cJSON_AddNumberToObject(json, "dissenter",
                                dv_answers_find_not_finite(ascent->answers, ascent->suite->n_models));
        add_distances(json, ascent);
    }
    return json;
}

/* With the description's settings and the seed, this repeats the ascent whatever the coverage is by then. */
static void add_replay(cJSON *json, const DvAscent *ascent, const DvSettings *before)
{
    cJSON *replay = cJSON_AddObjectToObject(json, "replay");
    cJSON_AddNumberToObject(replay, "rng_seed", ascent->rng_seed);

    cJSON *neurons = cJSON_AddArrayToObject(replay, "neurons");
    for (guint i = 0; i < ascent->neuron_log->len; i++) {
        const DvNeuronTargetEntry *entry = &g_array_index(ascent->neuron_log, DvNeuronTargetEntry, i);
        const DvNeuronTarget target = entry->target;
        const int values[] = {entry->step,   entry->model, target.neuron,
                              target.pinned, target.spot,  target.cell};
        cJSON_AddItemToArray(neurons,
                             cJSON_CreateIntArray(values, target.spot > 0 || target.cell > 0 ? 6 : 4));
    }

    dv_open_goals_describe(ascent, replay);

    cJSON *changes = cJSON_AddArrayToObject(replay, "changes");
    for (guint i = 0; i < ascent->settings_log->len; i++) {
        const DvSettingsEntry *entry = &g_array_index(ascent->settings_log, DvSettingsEntry, i);
        if (dv_settings_equal(&entry->settings, before))
            continue;
        cJSON *change = dv_json_append_object(changes);
        cJSON_AddNumberToObject(change, "step", entry->step);
        cJSON_AddItemToObject(change, "settings", dv_settings_to_json(&entry->settings, before));
        before = &entry->settings;
    }
}

char *dv_record_checksum(DvInput input)
{
    g_autoptr(GBytes) stored = input.vector ? dv_input_encode(input) : NULL;
    if (stored)
        return g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, stored);
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)input.pixels,
                                       sizeof(float) * dv_shape_size(input.shape));
}

cJSON *dv_record_path(const DvAscent *ascent, const DvSettings *settings)
{
    g_autofree char *checksum = dv_record_checksum(ascent->input);
    cJSON *json = dv_record_other(ascent);
    cJSON_AddStringToObject(json, "input_sha256", checksum);
    add_replay(json, ascent, settings);
    return json;
}

/* Each feature has a direction of its own among the cells, drawn at random. That keeps the angles between
 * changes on average. */
static void sum_features(DvInput seed, DvInput input, double *sums)
{
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    for (guint i = 0; i < changes->len; i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        DvRandom random = dv_random_stream(0, change->index);
        const double share = change->size / fabs(g_array_index(changes, DvChange, 0).size);
        for (int cell = 0; cell < DV_SIGNATURE_LENGTH; cell++)
            sums[cell] += dv_random_between(&random, -255, 255) * share;
    }
}

static void sum_pixels(DvInput seed, DvInput input, double *sums)
{
    const DvShape shape = seed.shape;
    const int row = shape.width * shape.channels;

    for (int y = 0; y < shape.height; y++)
        for (int x = 0; x < row; x++)
            if (input.pixels[y * row + x] != seed.pixels[y * row + x])
                sums[y * DV_SIGNATURE_SIDE / shape.height * DV_SIGNATURE_SIDE +
                     x * DV_SIGNATURE_SIDE / row] += input.pixels[y * row + x] - seed.pixels[y * row + x];
}

static void add_signature(cJSON *json, DvInput seed, DvInput input)
{
    double sums[DV_SIGNATURE_LENGTH] = {0};
    (input.vector ? sum_features : sum_pixels)(seed, input, sums);
    double largest = 1;
    char letters[DV_SIGNATURE_LENGTH + 1] = {0};
    for (int i = 0; i < DV_SIGNATURE_LENGTH; i++)
        largest = fmax(largest, fabs(sums[i]));
    for (int i = 0; i < DV_SIGNATURE_LENGTH; i++)
        letters[i] = (char)(DV_SIGNATURE_ZERO + lround((DV_SIGNATURE_ZERO - 'a') * sums[i] / largest));
    cJSON_AddStringToObject(json, "signature", letters);
}

/* Enough to tell findings apart without opening their files. */
static void add_largest_changes(cJSON *json, DvInput seed, DvInput input)
{
    const DvFeatures *features = seed.features;
    g_autoptr(GArray) changes = dv_vector_list_changes(features, seed.vector, input.vector);
    cJSON *list = cJSON_AddArrayToObject(json, "largest_changes");
    for (guint i = 0; i < MIN(changes->len, DV_RECORDED_CHANGES); i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        cJSON *item = dv_json_append_object(list);
        cJSON_AddStringToObject(item, "feature", features->all[change->index].name);
        cJSON_AddNumberToObject(item, "before", change->before);
        cJSON_AddNumberToObject(item, "after", change->after);
    }
}

void dv_record_add_summary(cJSON *json, DvInput seed, DvInput input)
{
    add_signature(json, seed, input);
    if (input.vector)
        add_largest_changes(json, seed, input);
}

char *dv_record_make_id(const DvAscent *ascent, int number)
{
    return ascent->part.count > 0
               ? g_strdup_printf("%06d-%d-%d", ascent->seed_index, number, ascent->part.index)
               : g_strdup_printf("%06d-%d", ascent->seed_index, number);
}

cJSON *dv_record_finding(const DvAscent *ascent, const DvSettings *settings, const char *id)
{
    const char *ending = dv_input_get_ending(ascent->suite->features);
    g_autofree char *file = g_strdup_printf(DV_IMAGES_FOLDER "/%s.%s", id, ending);
    g_autofree char *seed_file =
        g_strdup_printf(DV_IMAGES_FOLDER "/%06d-seed.%s", ascent->seed_index, ending);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", id);
    add_outcome(json, ascent);
    if (dv_task_get_piece(ascent->suite)->describe_finding)
        dv_task_get_piece(ascent->suite)->describe_finding(ascent, json);
    cJSON_AddStringToObject(json, "file", file);
    cJSON_AddStringToObject(json, "seed_file", seed_file);
    cJSON_AddNumberToObject(json, "dissenter", ascent->dissenter);
    cJSON_AddNumberToObject(json, "target", ascent->target);
    cJSON_AddNumberToObject(json, "new_neurons", ascent->new_neurons);
    add_distances(json, ascent);
    const DvStrategy strategy = dv_strategy_get(dv_ascent_get_settings(ascent));
    if (strategy.describe)
        strategy.describe(ascent, json);
    dv_record_add_summary(json, ascent->seed, ascent->input);
    dv_constraint_describe(ascent, json);
    add_replay(json, ascent, settings);
    return json;
}

cJSON *dv_record_coverage(const DvCoverage *coverage, DvCoverageRule rule)
{
    const DvSuite *suite = coverage->suite;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_RUN_FORMAT);
    cJSON *models = cJSON_AddArrayToObject(json, "highest");
    for (int k = 0; k < suite->n_models; k++) {
        const float *highest =
            dv_neurons_at(suite, coverage->highest, rule.scale) + suite->models[k].first_neuron;
        cJSON *values = cJSON_CreateArray();
        cJSON_AddItemToArray(models, values);
        for (int n = 0; n < suite->models[k].layers->n_neurons; n++)
            dv_json_append_float(values, highest[n]);
    }

    cJSON *cells = dv_rule_is_plain(rule) ? NULL : cJSON_AddArrayToObject(json, "cells");
    const DvTally *tally = dv_tally_under(coverage->tally, rule);
    for (int k = 0; cells && k < suite->n_models; k++) {
        g_autofree char *bits = tally ? dv_tally_encode(tally, k) : g_strdup("");
        cJSON_AddItemToArray(cells, cJSON_CreateString(bits));
    }
    return json;
}

const char *dv_record_get_kind(const cJSON *record)
{
    return dv_json_peek_string(record, "oracle", dv_oracle_names[DV_ORACLE_DISAGREEMENT]);
}

DvOracle dv_record_get_oracle(const cJSON *record)
{
    const int oracle = dv_text_index(dv_oracle_names, dv_record_get_kind(record));
    return oracle < 0 ? DV_ORACLE_SEED : (DvOracle)oracle;
}
