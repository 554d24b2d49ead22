/* Everything about one seed's ascent at one moment. It holds its own random streams, so a copy can be stepped
 * on from there, and it keeps the record that a replay needs. step.h moves it. */
#pragma once

#include "base/random.h"
#include "search/block.h"
#include "settings/settings.h"

typedef enum {
    DV_ASCENT_NEW, /* The models have not seen the seed yet */
    DV_ASCENT_CLIMBING,
    DV_ASCENT_WALKING_BACK, /* Looking along the last step for where they first disagree */
    DV_ASCENT_SAVING,       /* They disagree on an invalid input; next they see it as it would be saved */

    /* The ends. */
    DV_ASCENT_FOUND,
    DV_ASCENT_ALREADY_DISAGREED,
    DV_ASCENT_OUT_OF_STEPS,
    DV_ASCENT_ZERO_GRADIENT,
    DV_ASCENT_BLOCKED,
    DV_ASCENT_LOST_ON_SAVING,
    DV_ASCENT_NOT_FINITE,
    DV_ASCENT_REPEAT, /* A campaign has had this very finding, or all that its findings show, before */
    DV_ASCENT_OUT_OF_PASSES,
    DV_ASCENT_NOTHING_LEFT, /* Its strategy has no goal left to try */
    DV_N_ASCENT_STATES,
} DvAscentState;

#define DV_NO_NEURON (-1)

/* The neuron being pushed in one model. */
typedef struct {
    int neuron;  /* Among the model's own, or DV_NO_NEURON */
    int age;     /* In steps */
    bool pinned; /* Chosen by a person, so the search keeps it and always pushes it */

    /* Under a rule other than the plain one. */
    int spot; /* The element's position from 1, or 0 for the whole channel */
    int cell;
} DvNeuronTarget;

/* Entries of the record. `step` is the first that they applied to, from 1. */
typedef struct {
    int step, model;
    DvNeuronTarget target;
} DvNeuronTargetEntry;

typedef struct {
    int step;
    DvSettings settings;
} DvSettingsEntry;

/* A campaign hands over each of an attempt's several findings as an ascent of its own. */
typedef struct {
    int index, count;       /* The count is 0 in any other ascent */
    int steps, half_passes; /* Of the whole attempt */
} DvAttemptPart;

typedef struct {
    const DvSuite *suite;
    int rng_seed, seed_index, attempt, label;
    double truth; /* The seed's true value, or NAN */
    DvInput seed;
    DvInput input; /* The paper's x, as the models see it */

    DvAscentState state;
    int step, back_steps;
    int stuck_moves; /* Since the input last moved */
    DvRandom random, neuron_random;
    int half_passes;  /* One for each model's forward pass, and one for its backward pass */
    int budget_start; /* How many of those came before the strategy last began anew */

    /* Set by a strategy that does more than climb. */
    int phase;        /* It changes where the timeline is to show a mark */
    DvModelSet asked; /* The models that have to see `input`. What it holds of the others may be stale */
    bool is_mid_step; /* The step has more inputs to move */
    bool returns;     /* The next step only goes back to the seed */
    double smallest;  /* The size of the smallest finding so far, for one that seeks that. Else 0 */
    int sought;       /* The answer that it wants a finding to be about, if there is a choice. Or DV_UNSET */
    bool is_kept;     /* `input` is a finding, and the search goes on. See kept.h */

    /* Settled when the models first see the seed. */
    const char *kind; /* Of the finding that it seeks, as records name it */
    DvOracle oracle;  /* What the answers are held against */
    int seed_class;   /* The paper's c. In regression it is 0. With tags it changes: see task/tags.h */
    int unlike_class; /* For models of one class: the one that `--rival unlike` stands for */
    DvAnswer seed_answers[DV_MAX_MODELS];

    /* Of the last step. */
    int target; /* The paper's d */
    DvNeuronTarget neuron_targets[DV_MAX_MODELS];
    double objective;

    /* What the models made of `input`. */
    DvAnswer answers[DV_MAX_MODELS];
    float seed_confidence[DV_MAX_MODELS];
    float margins[DV_MAX_MODELS]; /* How far each model is from giving up the seed's answer, in logits */
    bool is_finding; /* The answers are of the kind that the oracle looks for, however narrowly */
    bool fell_short; /* At some step they were, but not by the margin */
    int dissenter, dissenter_says;
    int blamed; /* The model to point at. It is the dissenter, unless a true value shows another to be worse
                 */
    float *neurons;
    DvTally *hits; /* Under a rule other than the plain one, once they have been counted */

    /* Set by whoever takes the ascent once it has ended. */
    int new_neurons; /* That it is the first to cover */
    double seconds;
    DvAttemptPart part;

    GArray *neuron_log;   /* DvNeuronTargetEntry */
    GArray *settings_log; /* DvSettingsEntry */
    DvBlock blocks[DV_N_SLOTS];
} DvAscent;

/* The suite must outlive the ascent. */
DvAscent *dv_ascent_new(const DvSuite *suite);
DvAscent *dv_ascent_copy(const DvAscent *ascent);
void dv_ascent_free(DvAscent *ascent);

/* About how much memory an ascent takes once it has begun to move, and how much this one does. */
gsize dv_ascent_count_bytes(const DvSuite *suite);
gsize dv_ascent_measure_bytes(const DvAscent *ascent);

/* Starts afresh from `seed`, with its label and `truth`. The random streams follow from the last three
 * arguments. */
void dv_ascent_begin(DvAscent *ascent, int label, int rng_seed, int seed_index, int attempt);
bool dv_ascent_begin_from(DvAscent *ascent, const DvSeeds *seeds, int rng_seed, int seed_index, int attempt,
                          GError **error);

/* Gives it a seed and an input that were read back. */
void dv_ascent_put(DvAscent *ascent, DvInput seed, DvInput input);

/* Takes up the change of an earlier moment, for the next move to leave from. */
void dv_ascent_return_to(DvAscent *ascent, const DvAscent *earlier);

/* Sets `hits` from the reader, which holds its input. */
bool dv_ascent_count_hits(DvAscent *ascent, DvCoverageRule rule, DvActivationReader *reader, GError **error);

/* Keeps a model on one neuron, or with DV_NO_NEURON leaves the choice to the search again. */
void dv_ascent_pin(DvAscent *ascent, int model, int neuron);

/* How many half passes the budget still allows. */
int dv_ascent_count_left(const DvAscent *ascent, const DvSettings *settings);

/* The settings of the last step, or NULL before the first. */
const DvSettings *dv_ascent_get_settings(const DvAscent *ascent);

/* Whether an ascent that has ended counts toward coverage. */
bool dv_ascent_covers(const DvAscent *ascent, const DvSettings *settings);
/* Adds its neurons, and its kind of mistake if it is a finding. */
void dv_ascent_cover(const DvAscent *ascent, DvCoverage *coverage);

/* The answer that the settings push toward, or DV_UNSET for whichever is nearest. */
int dv_ascent_get_rival(const DvAscent *ascent, const DvSettings *settings);

/* Whether no other answer makes a finding. */
bool dv_ascent_insists(const DvAscent *ascent, const DvSettings *settings);

/* Whether only all the models together make a finding, so that all are pushed. */
bool dv_ascent_pushes_all(const DvAscent *ascent, const DvSettings *settings);

static inline bool dv_ascent_pushes(const DvAscent *ascent, const DvSettings *settings, int model)
{
    return model == ascent->target || dv_ascent_pushes_all(ascent, settings);
}

/* Whether the input is an image of one shade, which is no finding whatever the models say. */
bool dv_ascent_is_blank(const DvAscent *ascent);
DvDistances dv_ascent_get_distances(const DvAscent *ascent);

/* A state's name in files, and back. An unknown name gives DV_ASCENT_NEW. */
DvAscentState dv_ascent_state_from_name(const char *name);
const char *dv_ascent_state_get_name(DvAscentState state);

static inline const float *dv_ascent_get_neurons(const DvAscent *ascent, DvScale scale, int model)
{
    return dv_neurons_at(ascent->suite, ascent->neurons, scale) + ascent->suite->models[model].first_neuron;
}

static inline DvMistake dv_ascent_get_mistake(const DvAscent *ascent)
{
    return (DvMistake){ascent->dissenter, ascent->seed_class, ascent->dissenter_says};
}

static inline bool dv_ascent_has_ended(const DvAscent *ascent)
{
    return ascent->state >= DV_ASCENT_FOUND;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvAscent, dv_ascent_free)
