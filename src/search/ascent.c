#include "search/ascent.h"
#include <math.h>

/* The arrays that are as long as the input lie in one block, which starts at `seed`. */
enum {
    N_ARRAYS = 4,
};

static gsize count_pixels(const DvSuite *suite)
{
    return suite->features ? 0 : dv_shape_size(suite->input);
}

static gsize count_drift(const DvSuite *suite)
{
    return suite->features && !suite->features->listed ? 2 * (gsize)suite->features->count : 0;
}

static void point_into(DvAscent *ascent, float *block)
{
    const gsize size = count_pixels(ascent->suite);
    if (!block)
        return;
    ascent->seed = block;
    ascent->input = block + size;
    ascent->change = block + 2 * size;
    ascent->previous = block + 3 * size;
}

DvAscent *dv_ascent_new(const DvSuite *suite)
{
    DvAscent *ascent = g_new0(DvAscent, 1);
    ascent->suite = suite;
    point_into(ascent, g_new0(float, N_ARRAYS *count_pixels(suite)));
    ascent->truth = NAN;
    ascent->drift = g_new0(double, count_drift(suite));
    ascent->added = g_array_new(false, false, sizeof(int));
    ascent->neurons = dv_neurons_new(suite);
    ascent->corpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    ascent->spots = g_array_new(false, false, sizeof(DvRect));
    ascent->neuron_log = g_array_new(false, false, sizeof(DvNeuronTargetEntry));
    ascent->settings_log = g_array_new(false, false, sizeof(DvSettingsEntry));
    return ascent;
}

DvAscent *dv_ascent_copy(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    DvAscent *copy = g_memdup2(ascent, sizeof *ascent);
    point_into(copy, g_memdup2(ascent->seed, sizeof(float) * N_ARRAYS * count_pixels(suite)));
    copy->seed_vector = ascent->seed_vector ? dv_vector_ref(ascent->seed_vector) : NULL;
    copy->vector = ascent->vector ? dv_vector_ref(ascent->vector) : NULL;
    copy->drift = g_memdup2(ascent->drift, sizeof(double) * count_drift(suite));
    copy->added = g_array_copy(ascent->added);
    copy->neurons =
        memcpy(dv_neurons_new(suite), ascent->neurons, sizeof(float) * DV_N_SCALES * suite->n_neurons);
    copy->hits = dv_tally_copy(ascent->hits);
    copy->heading = ascent->heading ? g_bytes_ref(ascent->heading) : NULL;
    copy->corpus = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < ascent->corpus->len; i++)
        g_ptr_array_add(copy->corpus, g_bytes_ref(ascent->corpus->pdata[i]));
    copy->spots = g_array_copy(ascent->spots);
    copy->neuron_log = g_array_copy(ascent->neuron_log);
    copy->settings_log = g_array_copy(ascent->settings_log);
    return copy;
}

void dv_ascent_free(DvAscent *ascent)
{
    g_free(ascent->seed);
    g_clear_pointer(&ascent->seed_vector, dv_vector_unref);
    g_clear_pointer(&ascent->vector, dv_vector_unref);
    g_free(ascent->drift);
    g_array_unref(ascent->added);
    g_free(ascent->neurons);
    g_free(ascent->hits);
    g_bytes_unref(ascent->heading);
    g_ptr_array_unref(ascent->corpus);
    g_array_unref(ascent->spots);
    g_array_unref(ascent->neuron_log);
    g_array_unref(ascent->settings_log);
    g_free(ascent);
}

gsize dv_ascent_count_bytes(const DvSuite *suite)
{
    return sizeof(DvAscent) + sizeof(DvEntry) * count_drift(suite) +
           sizeof(float) * (N_ARRAYS * count_pixels(suite) + (gsize)DV_N_SCALES * suite->n_neurons);
}

static void set_vector(DvVector **place, DvVector *vector)
{
    dv_vector_ref(vector);
    g_clear_pointer(place, dv_vector_unref);
    *place = vector;
}

void dv_ascent_begin(DvAscent *ascent, int label, int rng_seed, int seed_index, int attempt)
{
    /* Neurons have a stream of their own, so that a replay can be told them and leave the rest as it was. */
    const uint64_t stream = ((uint64_t)attempt << 32 | (uint64_t)seed_index) * 2;
    const DvAscent old = *ascent;
    g_free(old.hits);
    g_bytes_unref(old.heading);
    g_ptr_array_set_size(old.corpus, 0);
    *ascent = (DvAscent){
        .suite = old.suite,
        .rng_seed = rng_seed,
        .seed_index = seed_index,
        .attempt = attempt,
        .label = label,
        .truth = old.truth,
        .seed_vector = old.seed_vector,
        .vector = old.vector,
        .drift = old.drift,
        .added = g_array_set_size(old.added, 0),
        .state = DV_ASCENT_NEW,
        .random = dv_random_stream(rng_seed, stream),
        .neuron_random = dv_random_stream(rng_seed, stream + 1),
        .target = DV_UNSET,
        .neurons = old.neurons,
        .corpus = old.corpus,
        .spots = g_array_set_size(old.spots, 0),
        .neuron_log = g_array_set_size(old.neuron_log, 0),
        .settings_log = g_array_set_size(old.settings_log, 0),
    };
    for (int k = 0; k < DV_MAX_MODELS; k++)
        ascent->neuron_targets[k].neuron = DV_NO_NEURON;

    for (gsize i = 0; i < count_drift(old.suite); i++)
        ascent->drift[i] = 0;
    if (old.suite->features) {
        set_vector(&ascent->vector, ascent->seed_vector);
        return;
    }
    const gsize bytes = sizeof(float) * count_pixels(old.suite);
    point_into(ascent, old.seed);
    memcpy(ascent->input, ascent->seed, bytes);
    memset(ascent->change, 0, bytes);
}

bool dv_ascent_begin_from(DvAscent *ascent, const DvSeeds *seeds, int rng_seed, int seed_index, int attempt,
                          GError **error)
{
    if (ascent->suite->features)
        set_vector(&ascent->seed_vector, dv_seeds_get_vector(seeds, seed_index));
    else if (!dv_seeds_read(seeds, seed_index, ascent->seed, error))
        return false;
    ascent->truth = dv_seeds_get_truth(seeds, seed_index);
    dv_ascent_begin(ascent, dv_seeds_get_label(seeds, seed_index), rng_seed, seed_index, attempt);
    return true;
}

DvInput dv_ascent_get_seed(const DvAscent *ascent)
{
    return (DvInput){ascent->suite->input, ascent->suite->features, ascent->seed, ascent->seed_vector};
}

DvInput dv_ascent_get_input(const DvAscent *ascent)
{
    return (DvInput){ascent->suite->input, ascent->suite->features, ascent->input, ascent->vector};
}

void dv_ascent_put(DvAscent *ascent, DvInput seed, DvInput input)
{
    if (ascent->suite->features) {
        set_vector(&ascent->seed_vector, seed.vector);
        set_vector(&ascent->vector, input.vector);
    } else {
        dv_input_expand(seed, ascent->seed);
        dv_input_expand(input, ascent->input);
    }
}

void dv_ascent_return_to(DvAscent *ascent, const DvAscent *earlier)
{
    const DvSuite *suite = ascent->suite;
    for (gsize i = 0; i < count_pixels(suite); i++)
        ascent->change[i] = earlier->change[i];
    for (gsize i = 0; i < count_drift(suite); i++)
        ascent->drift[i] = earlier->drift[i];
    if (earlier->vector)
        set_vector(&ascent->vector, earlier->vector);
    g_array_append_vals(g_array_set_size(ascent->added, 0), earlier->added->data, earlier->added->len);
    g_array_append_vals(g_array_set_size(ascent->spots, 0), earlier->spots->data, earlier->spots->len);
    ascent->placement = earlier->placement;
    memcpy(ascent->agreeing_margins, earlier->margins, sizeof earlier->margins);
}

bool dv_ascent_count_hits(DvAscent *ascent, DvCoverageRule rule, DvActivationReader *reader, GError **error)
{
    if (!dv_rule_is_plain(rule))
        return dv_tally_measure(&ascent->hits, rule, reader, error);
    g_clear_pointer(&ascent->hits, g_free);
    return true;
}

void dv_ascent_pin(DvAscent *ascent, int model, int neuron)
{
    g_assert(neuron >= DV_NO_NEURON && neuron < ascent->suite->models[model].layers->n_neurons);
    if (neuron != DV_NO_NEURON || ascent->neuron_targets[model].pinned)
        ascent->neuron_targets[model] = (DvNeuronTarget){.neuron = neuron, .pinned = neuron != DV_NO_NEURON};
}

bool dv_ascent_resume(DvAscent *ascent, const DvSettings *settings)
{
    const DvAscentState state = ascent->state;
    const bool gave_up =
        state == DV_ASCENT_OUT_OF_STEPS || state == DV_ASCENT_ZERO_GRADIENT || state == DV_ASCENT_BLOCKED;
    if (gave_up && ascent->step < settings->max_steps) {
        ascent->state = DV_ASCENT_CLIMBING;
        ascent->stuck_targets = 0;
    }
    return !dv_ascent_has_ended(ascent);
}

const DvSettings *dv_ascent_get_settings(const DvAscent *ascent)
{
    const GArray *log = ascent->settings_log;
    return log->len > 0 ? &g_array_index(log, DvSettingsEntry, log->len - 1).settings : NULL;
}

bool dv_ascent_covers(const DvAscent *ascent, const DvSettings *settings)
{
    return ascent->state == DV_ASCENT_FOUND ||
           (ascent->state == DV_ASCENT_ALREADY_DISAGREED && settings->cover_disagreed);
}

bool dv_ascent_is_finding(const DvAscent *ascent)
{
    if (ascent->oracle == DV_ORACLE_BOUNDARY)
        return false;
    if (ascent->suite->task.regress)
        return dv_gap_is_split(&ascent->gap, ascent->answers, DV_STOP_ANY, DV_UNSET, 0);
    return dv_answers_differ(ascent->answers, ascent->suite->n_models) ||
           (ascent->oracle != DV_ORACLE_DISAGREEMENT && ascent->answers[0].class != ascent->seed_class);
}

bool dv_ascent_pushes_all(const DvAscent *ascent, const DvSettings *settings)
{
    return (ascent->oracle == DV_ORACLE_LABEL || ascent->oracle == DV_ORACLE_SEED) &&
           settings->stop == DV_STOP_ALL;
}

int dv_ascent_get_dissenter(const DvAscent *ascent)
{
    if (ascent->oracle == DV_ORACLE_BOUNDARY)
        return ascent->focus.model;
    if (ascent->suite->task.regress)
        return dv_gap_find_dissenter(&ascent->gap, ascent->answers, ascent->target);
    for (int k = 0; ascent->oracle != DV_ORACLE_DISAGREEMENT && k < ascent->suite->n_models; k++) {
        const int model = (MAX(ascent->target, 0) + k) % ascent->suite->n_models;
        if (ascent->answers[model].class != ascent->seed_class)
            return model;
    }
    return dv_answers_find_dissenter(ascent->answers, ascent->suite->n_models, ascent->seed_class,
                                     ascent->target);
}

DvDistances dv_ascent_get_distances(const DvAscent *ascent)
{
    return dv_inputs_measure(dv_ascent_get_seed(ascent), dv_ascent_get_input(ascent));
}

const char *dv_ascent_state_get_name(DvAscentState state)
{
    static const char *const names[DV_N_ASCENT_STATES] = {
        [DV_ASCENT_NEW] = "new",
        [DV_ASCENT_CLIMBING] = "climbing",
        [DV_ASCENT_WALKING_BACK] = "walking_back",
        [DV_ASCENT_SAVING] = "saving",
        [DV_ASCENT_FOUND] = "found",
        [DV_ASCENT_ALREADY_DISAGREED] = "already_disagreed",
        [DV_ASCENT_OUT_OF_STEPS] = "out_of_steps",
        [DV_ASCENT_ZERO_GRADIENT] = "zero_gradient",
        [DV_ASCENT_BLOCKED] = "blocked",
        [DV_ASCENT_LOST_ON_SAVING] = "lost_on_saving",
        [DV_ASCENT_NOT_FINITE] = "not_finite",
        [DV_ASCENT_REPEAT] = "repeat",
    };
    return names[state];
}

DvAscentState dv_ascent_state_from_name(const char *name)
{
    DvAscentState state = DV_N_ASCENT_STATES - 1;
    while (state > DV_ASCENT_NEW && !g_str_equal(name, dv_ascent_state_get_name(state)))
        state--;
    return state;
}
