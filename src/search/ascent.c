#include "search/ascent.h"

#include <math.h>

DvAscent *dv_ascent_new(const DvSuite *suite)
{
    DvAscent *ascent = g_new(DvAscent, 1);
    *ascent = (DvAscent){
        .suite = suite,
        .truth = NAN,
        .seed = dv_input_make(suite->input, suite->features),
        .input = dv_input_make(suite->input, suite->features),
        .neurons = dv_neurons_new(suite),
        .neuron_log = g_array_new(false, false, sizeof(DvNeuronTargetEntry)),
        .settings_log = g_array_new(false, false, sizeof(DvSettingsEntry)),
    };
    return ascent;
}

DvAscent *dv_ascent_copy(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    DvAscent *copy = g_memdup2(ascent, sizeof *ascent);
    copy->seed = dv_input_copy(ascent->seed);
    copy->input = dv_input_copy(ascent->input);
    copy->neurons =
        memcpy(dv_neurons_new(suite), ascent->neurons, sizeof(float) * DV_N_SCALES * suite->n_neurons);
    copy->hits = dv_tally_copy(ascent->hits);
    copy->neuron_log = g_array_copy(ascent->neuron_log);
    copy->settings_log = g_array_copy(ascent->settings_log);
    for (DvSlot slot = 0; slot < DV_N_SLOTS; slot++)
        copy->blocks[slot] = dv_block_copy(ascent->blocks[slot]);
    return copy;
}

static void clear_progress(DvAscent *ascent)
{
    g_free(ascent->hits);
    for (DvSlot slot = 0; slot < DV_N_SLOTS; slot++)
        dv_block_clear(&ascent->blocks[slot]);
}

void dv_ascent_free(DvAscent *ascent)
{
    clear_progress(ascent);
    dv_input_clear(&ascent->seed);
    dv_input_clear(&ascent->input);
    g_free(ascent->neurons);
    g_array_unref(ascent->neuron_log);
    g_array_unref(ascent->settings_log);
    g_free(ascent);
}

/* For each value there are the seed, the input, and the change before and after the last step. */
gsize dv_ascent_count_bytes(const DvSuite *suite)
{
    const gsize each = !suite->features ? sizeof(float) : suite->features->listed ? 0 : sizeof(double);
    return sizeof(DvAscent) + 4 * each * dv_shape_size(suite->input) +
           sizeof(float) * DV_N_SCALES * suite->n_neurons;
}

gsize dv_ascent_measure_bytes(const DvAscent *ascent)
{
    gsize bytes = (1 + ascent->is_kept) * dv_ascent_count_bytes(ascent->suite) +
                  dv_tally_count_bytes(ascent->hits) +
                  (ascent->input.vector ? ascent->input.vector->count * sizeof(DvEntry) : 0) +
                  ascent->neuron_log->len * sizeof(DvNeuronTargetEntry) +
                  ascent->settings_log->len * sizeof(DvSettingsEntry);
    for (DvSlot slot = 0; slot < DV_N_SLOTS; slot++) {
        const DvBlock *block = &ascent->blocks[slot];
        bytes += block->kind && block->kind->measure ? block->kind->measure(block->state) : 0;
        bytes += slot == DV_SLOT_CHANGE ? 0 : block->size;
    }
    return bytes;
}

static void set_input(DvInput *input, DvInput from)
{
    if (!input->features) {
        dv_input_expand(from, input->pixels);
        return;
    }
    g_clear_pointer(&input->vector, dv_vector_unref);
    input->vector = dv_vector_ref(from.vector);
}

void dv_ascent_begin(DvAscent *ascent, int label, int rng_seed, int seed_index, int attempt)
{
    /* Neurons have a stream of their own, so that a replay can be told them and leave the rest as it was. */
    const uint64_t stream = ((uint64_t)attempt << 32 | (uint64_t)seed_index) * 2;
    clear_progress(ascent);
    *ascent = (DvAscent){
        .suite = ascent->suite,
        .rng_seed = rng_seed,
        .seed_index = seed_index,
        .attempt = attempt,
        .label = label,
        .truth = ascent->truth,
        .seed = ascent->seed,
        .input = ascent->input,
        .state = DV_ASCENT_NEW,
        .random = dv_random_stream(rng_seed, stream),
        .neuron_random = dv_random_stream(rng_seed, stream + 1),
        .asked = dv_model_set_of_all(ascent->suite),
        .sought = DV_UNSET,
        .target = DV_UNSET,
        .neurons = ascent->neurons,
        .neuron_log = g_array_set_size(ascent->neuron_log, 0),
        .settings_log = g_array_set_size(ascent->settings_log, 0),
    };
    for (int k = 0; k < DV_MAX_MODELS; k++)
        ascent->neuron_targets[k].neuron = DV_NO_NEURON;
    set_input(&ascent->input, ascent->seed);
}

bool dv_ascent_begin_from(DvAscent *ascent, const DvSeeds *seeds, int rng_seed, int seed_index, int attempt,
                          GError **error)
{
    if (!dv_seeds_read_input(seeds, seed_index, &ascent->seed, error))
        return false;
    ascent->truth = dv_seeds_get_truth(seeds, seed_index);
    dv_ascent_begin(ascent, dv_seeds_get_label(seeds, seed_index), rng_seed, seed_index, attempt);
    return true;
}

void dv_ascent_put(DvAscent *ascent, DvInput seed, DvInput input)
{
    set_input(&ascent->seed, seed);
    set_input(&ascent->input, input);
}

void dv_ascent_return_to(DvAscent *ascent, const DvAscent *earlier)
{
    set_input(&ascent->input, earlier->input);
    for (DvSlot slot = DV_SLOT_CONSTRAINT; slot <= DV_SLOT_CHANGE; slot++) {
        dv_block_clear(&ascent->blocks[slot]);
        ascent->blocks[slot] = dv_block_copy(earlier->blocks[slot]);
    }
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

int dv_ascent_count_left(const DvAscent *ascent, const DvSettings *settings)
{
    return settings->passes == DV_UNSET ? G_MAXINT
                                        : 2 * settings->passes - (ascent->half_passes - ascent->budget_start);
}

const DvSettings *dv_ascent_get_settings(const DvAscent *ascent)
{
    const GArray *log = ascent->settings_log;
    return log->len > 0 ? &g_array_index(log, DvSettingsEntry, log->len - 1).settings : NULL;
}

static bool gives_one_class(const DvAscent *ascent)
{
    return !ascent->suite->task.regress && !ascent->suite->task.tags;
}

int dv_ascent_get_rival(const DvAscent *ascent, const DvSettings *settings)
{
    return settings->to_class == DV_UNSET && settings->rival == DV_TOWARD_UNLIKE && gives_one_class(ascent)
               ? ascent->unlike_class
               : settings->to_class;
}

bool dv_ascent_insists(const DvAscent *ascent, const DvSettings *settings)
{
    return settings->only_to_class && gives_one_class(ascent) && dv_settings_use_oracle(settings) &&
           dv_ascent_get_rival(ascent, settings) != DV_UNSET;
}

bool dv_ascent_covers(const DvAscent *ascent, const DvSettings *settings)
{
    return ascent->state == DV_ASCENT_FOUND ||
           (ascent->state == DV_ASCENT_ALREADY_DISAGREED && settings->cover_disagreed);
}

void dv_ascent_cover(const DvAscent *ascent, DvCoverage *coverage)
{
    dv_coverage_add(coverage, ascent->neurons, ascent->hits, ascent->seed_index);
    if (ascent->state == DV_ASCENT_FOUND)
        dv_mistakes_add(coverage->mistakes, dv_ascent_get_mistake(ascent));
}

bool dv_ascent_pushes_all(const DvAscent *ascent, const DvSettings *settings)
{
    return ascent->oracle != DV_ORACLE_DISAGREEMENT && settings->stop == DV_STOP_ALL &&
           dv_settings_use_oracle(settings);
}

bool dv_ascent_is_blank(const DvAscent *ascent)
{
    const float *pixels = ascent->input.pixels;
    for (int i = 1; pixels && i < dv_shape_size(ascent->input.shape); i++)
        if (pixels[i] != pixels[0])
            return false;
    return pixels != NULL;
}

DvDistances dv_ascent_get_distances(const DvAscent *ascent)
{
    return dv_inputs_measure(ascent->seed, ascent->input);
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
        [DV_ASCENT_OUT_OF_PASSES] = "out_of_passes",
        [DV_ASCENT_NOTHING_LEFT] = "nothing_left",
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
