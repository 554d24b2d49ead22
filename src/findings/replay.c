#include "findings/replay.h"

#include <math.h>

#include "search/strategy/open-goals.h"

DvExplorer *dv_replay_open(const DvDescription *description, const char *suite, const char *seeds,
                           DvDevice device, GCancellable *cancellable, GError **error)
{
    const char *where = suite ? suite : description->suite;
    g_auto(DvSource) source = dv_source_copy(&description->seeds);
    if (seeds) {
        g_free(source.path);
        source.path = g_strdup(seeds);
    }
    if (source.labels && !g_file_test(source.labels, G_FILE_TEST_EXISTS)) {
        g_clear_pointer(&source.labels, g_free);
        g_clear_pointer(&source.label_column, g_free);
    }
    const bool suite_gone = g_path_is_absolute(where) && !g_file_test(where, G_FILE_TEST_EXISTS);
    if (suite_gone || (source.path && !g_file_test(source.path, G_FILE_TEST_EXISTS)))
        return dv_refuse_null(
            error,
            _("%s: A replay needs %s, which is no longer there. Open it from where it is now, "
              "or name that with %s."),
            description->path, suite_gone ? where : source.path, suite_gone ? "--suite" : "--seeds");
    g_autoptr(DvExplorer) explorer = dv_explorer_open(
        where, &source, dv_description_choose_device(description, device), cancellable, error);
    return explorer && dv_description_check_models(description, dv_explorer_get_suite(explorer), error)
               ? g_steal_pointer(&explorer)
               : NULL;
}

/* Sets the neurons that the record turns to at `step`, and the pins that follow from them. `entry` moves on.
 */
static bool read_neuron_targets(const cJSON **entry, int step, const DvSuite *suite,
                                DvNeuronTarget *neuron_targets, DvStepParams *params, GError **error)
{
    for (int k = 0; k < suite->n_models; k++)
        neuron_targets[k] = (DvNeuronTarget){.neuron = DV_NO_NEURON};
    for (; *entry; *entry = (*entry)->next) {
        int values[6] = {0}; /* step, model, neuron, pinned, and perhaps spot and cell */
        if (!dv_json_to_ints(*entry, cJSON_GetArraySize(*entry) == 6 ? 6 : 4, values) ||
            values[1] >= suite->n_models || values[2] >= suite->models[values[1]].layers->n_neurons ||
            values[4] >
                dv_shape_positions(dv_layers_locate(suite->models[values[1]].layers, values[2])->shape))
            return dv_refuse(error, _("The record names a neuron that the suite does not have. Use the suite "
                                      "that it was made with."));
        if (values[0] > step)
            break;
        neuron_targets[values[1]] = (DvNeuronTarget){
            .neuron = values[2], .pinned = values[3] != 0, .spot = values[4], .cell = values[5]};
        params->pins[values[1]] = values[3] ? values[2] : DV_NO_NEURON;
    }
    return true;
}

static bool read_settings(const DvSuite *suite, const DvDescription *description, const cJSON *record,
                          int step, DvSettings *settings, GError **error)
{
    DvChoices choices;
    return dv_description_get_choices(description, record, step, &choices, error) &&
           dv_settings_resolve(suite, &choices, settings, error);
}

/* A replay keeps the label that its ascent had, whatever the seed's is today. */
static bool read_label(const DvExplorer *explorer, const DvDescription *description, const cJSON *record,
                       int seed, double *label, GError **error)
{
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    const double today = dv_seeds_get_answer(dv_explorer_get_seeds(explorer), seed);
    int class = DV_NO_LABEL;
    if (!dv_json_get_int(record, "label", DV_OPTIONAL, 0, suite->n_classes - 1, &class, error))
        return false;
    *label = class == DV_NO_LABEL ? NAN : (double)class;
    if (!dv_json_get_number(record, "truth", DV_OPTIONAL, -G_MAXFLOAT, G_MAXFLOAT,
                            suite->task.regress ? label : &(double){0}, error))
        return false;
    if (!isnan(*label) && !isnan(today) && (float)*label != (float)today)
        dv_warn(_("%s: It records other labels than its seeds have now. A replay keeps the recorded ones."),
                description->path);
    return true;
}

GPtrArray *dv_replay(DvExplorer *explorer, const DvDescription *description, const cJSON *record,
                     DvCoverage *coverage, GError **error)
{
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    const cJSON *replay = cJSON_GetObjectItemCaseSensitive(record, "replay");
    const cJSON *neurons = NULL;
    int seed = 0;
    int attempt = 0;
    int steps = 0;
    double label = NAN;
    DvStepParams params;
    dv_step_params_unpin(&params);
    if (!dv_json_get_int(record, "seed", DV_REQUIRED, 0, dv_seeds_count(dv_explorer_get_seeds(explorer)) - 1,
                         &seed, error) ||
        !dv_json_get_int(record, "attempt", DV_OPTIONAL, 0, G_MAXINT, &attempt, error) ||
        !dv_json_get_int(record, "steps", DV_REQUIRED, 0, G_MAXINT, &steps, error) ||
        !read_label(explorer, description, record, seed, &label, error) ||
        !read_settings(suite, description, record, 1, &params.settings, error) ||
        !dv_json_get_array(replay, "neurons", DV_REQUIRED, &neurons, error))
        return NULL;

    g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    const cJSON *entry = neurons->child;
    for (DvFrame *frame = dv_explorer_begin_as(explorer, seed, attempt, label, &params, coverage, error);
         frame;) {
        const int step = frame->ascent->step + 1;
        DvNeuronTarget neuron_targets[DV_MAX_MODELS];
        g_ptr_array_add(frames, frame);
        if ((step == 1 && !dv_open_goals_restore(frame->ascent, replay, error)) ||
            !read_settings(suite, description, record, step, &params.settings, error) ||
            !read_neuron_targets(&entry, step, suite, neuron_targets, &params, error))
            return NULL;
        if (step > steps || !dv_frame_can_step(frame, &params))
            return g_steal_pointer(&frames);
        frame = dv_explorer_follow(explorer, frame, &params, neuron_targets, error);
    }
    return NULL;
}

GPtrArray *dv_replay_finding(DvExplorer *explorer, const DvDescription *run, const DvFinding *finding,
                             DvCoverage *coverage, bool *exact, GError **error)
{
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    if (!dv_description_check_models(run, suite, error))
        return NULL;
    g_auto(DvInput) saved = dv_input_make(suite->input, suite->features);
    g_autoptr(cJSON) record = dv_finding_load_record(finding, run, error);
    g_autoptr(GPtrArray) frames = record ? dv_replay(explorer, run, record, coverage, error) : NULL;
    if (!frames || !dv_finding_load_input(finding->seed_file, run, &saved, error))
        return NULL;

    const DvFrame *last = frames->pdata[frames->len - 1];
    if (!dv_inputs_equal(saved, last->ascent->seed))
        return dv_refuse_null(
            error, _("%s: Seed %d is not the one that the finding was made from. Use the run's own seeds."),
            dv_seeds_get_source(dv_explorer_get_seeds(explorer))->path, finding->seed);
    if (!dv_finding_load_input(finding->file, run, &saved, error))
        return NULL;
    *exact = dv_inputs_equal(saved, last->ascent->input);
    return g_steal_pointer(&frames);
}
