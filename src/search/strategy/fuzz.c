/* `--baseline fuzz`, after TensorFuzz: an ascent keeps each input whose outputs lie far from those of all
 * that it has kept, and every step mutates one of them at random. */
#include <math.h>

#include "search/strategy/baseline.h"
#include "search/strategy/walk-back.h"

/* TensorFuzz draws from the latest few inputs and one of any age. */
#define RECENT 5

/* Beyond these the oldest are forgotten. */
#define MOST_BYTES (64 << 20)
#define MOST_KEPT 1000

/* These never change, so the copies of an ascent share them. */
typedef struct {
    DvAscent *ascent;
    GArray *outputs; /* Floats */
} Kept;

typedef struct {
    int count;
    Kept *all[];
} Corpus;

static void kept_clear(gpointer data)
{
    const Kept *kept = data;
    dv_ascent_free(kept->ascent);
    g_array_unref(kept->outputs);
}

static void retain(void *state)
{
    Corpus *corpus = state;
    for (int i = 0; i < corpus->count; i++)
        corpus->all[i] = g_atomic_rc_box_acquire(corpus->all[i]);
}

static void release(void *state)
{
    const Corpus *corpus = state;
    for (int i = 0; i < corpus->count; i++)
        g_atomic_rc_box_release_full(corpus->all[i], kept_clear);
}

static gsize measure(const void *state)
{
    const Corpus *corpus = state;
    return corpus->count > 0 ? dv_ascent_count_bytes(corpus->all[0]->ascent->suite) : 0;
}

static const DvBlockKind kind = {DV_SLOT_BASELINE, retain, release, measure};

/* What is forgotten decides what is found. So this reckoning of an input's memory must stay as it is,
 * whatever becomes of the structs. */
static int count_most_kept(const DvSuite *suite)
{
    const gsize each = !suite->features ? 16 : suite->features->listed ? 0 : 32;
    const gsize bytes = 1736 + each * dv_shape_size(suite->input) + 8 * (gsize)suite->n_neurons;
    return (int)CLAMP(MOST_BYTES / bytes, 2 * RECENT, MOST_KEPT);
}

static bool is_novel(const Corpus *corpus, const GArray *outputs, double least)
{
    for (int i = 0; i < corpus->count; i++) {
        double squares = 0;
        for (guint c = 0; c < outputs->len; c++)
            squares +=
                pow(g_array_index(corpus->all[i]->outputs, float, c) - g_array_index(outputs, float, c), 2);
        if (squares <= least * least)
            return false;
    }
    return true;
}

/* Keeps the ascent's input if it is novel. */
static const Corpus *consider(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    Corpus *corpus = dv_blocks_get(ascent->blocks, &kind, sizeof *corpus);
    g_autoptr(GArray) outputs = g_array_new(false, false, sizeof(float));
    for (int k = 0; k < ascent->suite->n_models; k++)
        dv_task_get_piece(ascent->suite)->list_outputs(step, k, outputs);
    if (!is_novel(corpus, outputs, step->settings->fuzz_distance))
        return corpus;

    Kept *kept = g_atomic_rc_box_new(Kept);
    *kept = (Kept){dv_ascent_copy(ascent), g_steal_pointer(&outputs)};
    dv_block_clear(&kept->ascent->blocks[kind.slot]);
    if (corpus->count >= count_most_kept(ascent->suite)) {
        g_atomic_rc_box_release_full(corpus->all[0], kept_clear);
        memmove(corpus->all, corpus->all + 1, sizeof(Kept *) * --corpus->count);
    }
    corpus = dv_blocks_get(ascent->blocks, &kind, sizeof *corpus + sizeof(Kept *) * (corpus->count + 1));
    corpus->all[corpus->count++] = kept;
    return corpus;
}

static void mutate(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const Corpus *corpus = consider(step);
    const int recent = MIN(corpus->count, RECENT);
    const int back = dv_random_below(&ascent->random, recent + 1);
    const int parent =
        back < recent ? corpus->count - 1 - back : dv_random_below(&ascent->random, corpus->count);
    dv_ascent_return_to(ascent, corpus->all[parent]->ascent);
    dv_walk_leave_from(ascent, corpus->all[parent]->ascent);
    dv_baseline_roll_dice(step);
}

static char *narrate(const DvAscent *ascent)
{
    const Corpus *corpus = dv_blocks_peek(ascent->blocks, &kind);
    const int kept = corpus ? corpus->count : 0;
    return g_strdup_printf(ngettext("Fuzzing: a random mutation of the %d input kept so far.",
                                    "Fuzzing: a random mutation of one of the %d inputs kept so far.", kept),
                           kept);
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_baseline_wrap(strategy);
    strategy->redirect = mutate;
    strategy->narrate = narrate;
}

/* A sweep would try one mutation for ever. */
static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->light_rule = DV_LIGHT_SIGN;
}

const DvStrategyWrapper dv_fuzz_baseline = {
    .piece = {.reads = DV_NAMES("fuzz-distance", "gap"), .set_defaults = set_defaults},
    .wrap = wrap,
};
