#include "campaign/sweep.h"

#include <math.h>

#include "base/shared.h"

/* A cell's first helping of seeds. Each later one doubles what it has had, up to a round. */
#define FIRST_HELPING 4

/* A cell keeps its first few findings to choose an example from, as far as all cells' fit in so many values.
 */
#define MOST_EXAMPLES 8
#define ROOM_FOR_EXAMPLES 4e6

const char *const dv_measure_keys[] = {"found_share",  "distance", "steps", "diversity", "coverage",
                                       "milliseconds", "sureness", "kinds", "active",    NULL};
const char *const dv_measure_labels[] = {
    N_("Seeds found"), N_("Median L2"), N_("Mean steps"), N_("Diversity (L1)"), N_("Coverage"),
    N_("ms per seed"), N_("Sureness"),  N_("Kinds"),      N_("Neurons lit"),    NULL};

enum {
    NOBODY = 0,
    SEVERAL = -1,
};

/* What a cell has seen so far. */
typedef struct {
    DvCampaign *campaign;
    GArray *samples[DV_N_MEASURES]; /* double */
    int *coverers;                  /* For each neuron, the one attempt that covers it, from 1 */
    int attempts;
    DvExample *examples[MOST_EXAMPLES];
    int n_examples, most_examples;
} Tally;

struct DvSweep {
    DvSweepResult result;
    Tally *tallies;
};

static void example_clear(DvExample *example)
{
    dv_input_clear(&example->seed);
    dv_input_clear(&example->input);
}

DV_DEFINE_SHARED(DvExample, example, example_clear)

static bool add_cell(DvSweep *sweep, const DvSuite *suite, const DvSeeds *seeds, DvChoices choices,
                     GError **error)
{
    DvSweepResult *result = &sweep->result;
    const div_t place = div(result->n_cells, result->axes[0].count);
    Tally *tally = &sweep->tallies[result->n_cells];
    DvCell *cell = &result->cells[result->n_cells++];
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++) {
        tally->samples[measure] = g_array_new(false, false, sizeof(double));
        cell->measures[measure] = (DvEstimate){NAN, NAN, NAN};
    }
    tally->coverers = g_new0(int, suite->n_neurons + 1);

    dv_choices_set(&choices, result->axes[0].setting, result->axes[0].values[place.rem]);
    if (result->axes[1].setting)
        dv_choices_set(&choices, result->axes[1].setting, result->axes[1].values[place.quot]);
    if (!dv_settings_resolve(suite, &choices, &cell->settings, error))
        return false;

    /* Whatever ended a cell early would leave it with other seeds than its neighbours. */
    cell->settings.cycles = 1;
    cell->settings.max_findings = DV_UNSET;
    cell->settings.time_limit = cell->settings.coverage_goal = 0;
    tally->campaign = dv_campaign_new(suite, seeds, &cell->settings, error);
    if (tally->campaign && result->n_cells > 1) {
        GArray *chosen = sweep->tallies[0].campaign->chosen; /* A sample would follow the random seed */
        g_array_append_vals(g_array_set_size(tally->campaign->chosen, 0), chosen->data, chosen->len);
    }
    return tally->campaign != NULL;
}

DvSweep *dv_sweep_new(const DvSuite *suite, const DvSeeds *seeds, const DvChoices *choices,
                      const DvSweepAxis axes[2], GError **error)
{
    if (axes[0].setting == axes[1].setting)
        return dv_refuse_null(error, _("“%s” is on both axes. Choose two different settings."),
                              axes[0].setting->name);
    g_autoptr(DvSweep) sweep = g_new0(DvSweep, 1);
    const int count = axes[0].count * (axes[1].setting ? axes[1].count : 1);
    memcpy(sweep->result.axes, axes, sizeof sweep->result.axes);
    sweep->tallies = g_new0(Tally, count);
    for (int i = 0; i < count; i++) {
        sweep->tallies[i].most_examples =
            (int)CLAMP(ROOM_FOR_EXAMPLES / count / dv_shape_size(suite->input), 1, MOST_EXAMPLES);
        if (!add_cell(sweep, suite, seeds, *choices, error))
            return NULL;
    }
    return g_steal_pointer(&sweep);
}

void dv_sweep_free(DvSweep *sweep)
{
    for (Tally *tally = sweep->tallies; tally < sweep->tallies + sweep->result.n_cells; tally++) {
        g_clear_pointer(&tally->campaign, dv_campaign_free);
        for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++)
            g_array_unref(tally->samples[measure]);
        for (int i = 0; i < tally->n_examples; i++)
            dv_example_unref(tally->examples[i]);
        g_free(tally->coverers);
    }
    g_free(sweep->tallies);
    g_free(sweep);
}

static void sample(Tally *tally, DvMeasure measure, double value)
{
    g_array_append_val(tally->samples[measure], value);
}

static DvExample *find_example(const Tally *tally, int seed)
{
    for (int i = 0; i < tally->n_examples; i++)
        if (tally->examples[i]->seed_index == seed)
            return tally->examples[i];
    return NULL;
}

static void keep_example(Tally *tally, const DvAscent *ascent)
{
    if (tally->n_examples == tally->most_examples || find_example(tally, ascent->seed_index))
        return;
    DvExample *example = tally->examples[tally->n_examples++] = g_atomic_rc_box_new(DvExample);
    *example = (DvExample){ascent->seed_index, dv_input_copy(ascent->seed), dv_input_copy(ascent->input)};
}

/* Cells are best compared on one seed, so each takes the one that it shares with the most others. */
static void choose_examples(DvSweep *sweep)
{
    const int n_cells = sweep->result.n_cells;
    for (int cell = 0; cell < n_cells; cell++) {
        const Tally *tally = &sweep->tallies[cell];
        int most = 0;
        for (int i = 0; i < tally->n_examples; i++) {
            int sharers = 0;
            for (int other = 0; other < n_cells; other++)
                sharers += find_example(&sweep->tallies[other], tally->examples[i]->seed_index) != NULL;
            if (sharers > most)
                sweep->result.cells[cell].example = tally->examples[i];
            most = MAX(most, sharers);
        }
    }
}

static bool take(const DvAscent *ascent, void *data, GError **error)
{
    Tally *tally = data;
    const DvSettings *settings = &tally->campaign->settings;
    if (ascent->part.index == 0) {
        tally->attempts++;
        sample(tally, DV_MEASURE_TIME, 1000 * ascent->seconds * MAX(ascent->part.count, 1));
    }
    if (ascent->state == DV_ASCENT_FOUND) {
        const DvDistances distances = dv_ascent_get_distances(ascent);
        keep_example(tally, ascent);
        sample(tally, DV_MEASURE_DISTANCE, distances.l2);
        sample(tally, DV_MEASURE_DIVERSITY, distances.l1);
        sample(tally, DV_MEASURE_STEPS, ascent->step);
        sample(
            tally, DV_MEASURE_ACTIVE,
            dv_neurons_count_active(ascent->suite, ascent->neurons, dv_settings_get_coverage_rule(settings)));
        if (!ascent->suite->task.regress)
            sample(tally, DV_MEASURE_SURENESS, ascent->answers[ascent->dissenter].confidence);
    }
    for (int n = 0; dv_ascent_covers(ascent, settings) && n < ascent->suite->n_neurons; n++)
        if (dv_neuron_exceeds(ascent->suite, ascent->neurons, dv_settings_get_coverage_rule(settings), n))
            tally->coverers[n] = tally->coverers[n] == NOBODY || tally->coverers[n] == tally->attempts
                                     ? tally->attempts
                                     : SEVERAL;
    return true;
}

static DvEstimate estimate_coverage(const Tally *tally)
{
    /* Cells are too many to keep each one's coverers, so they get no interval. */
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&tally->campaign->settings);
    if (!dv_rule_is_plain(rule))
        return (DvEstimate){dv_coverage_get_share(tally->campaign->coverage, rule, DV_ALL_MODELS), NAN, NAN};

    const int n_neurons = tally->campaign->coverage->suite->n_neurons;
    g_autofree int *sole = g_new0(int, tally->attempts + 1);
    int covered = 0;
    double squares = 0;
    for (int n = 0; n < n_neurons; n++) {
        covered += tally->coverers[n] != NOBODY;
        if (tally->coverers[n] > 0)
            squares += 2 * sole[tally->coverers[n]]++ + 1;
    }
    return dv_estimate_covered(covered, n_neurons, squares);
}

static void update_cell(DvCell *cell, Tally *tally)
{
    const DvTotals *totals = &tally->campaign->totals;
    cell->seeds = (int)totals->seeds;
    cell->found = (int)totals->found;
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++)
        cell->measures[measure] = dv_estimate_mean(tally->samples[measure]);
    cell->measures[DV_MEASURE_FOUND] = dv_estimate_share((int)dv_totals_count_fruitful(totals),
                                                         (int)(totals->seeds - totals->already_disagreed));
    cell->measures[DV_MEASURE_DISTANCE] = dv_estimate_median(tally->samples[DV_MEASURE_DISTANCE]);
    cell->measures[DV_MEASURE_SURENESS] = dv_estimate_median(tally->samples[DV_MEASURE_SURENESS]);
    cell->measures[DV_MEASURE_KINDS] = (DvEstimate){tally->campaign->coverage->mistakes->len, NAN, NAN};
    cell->measures[DV_MEASURE_COVERAGE] = estimate_coverage(tally);
}

static bool beats(const DvCell *a, const DvCell *b)
{
    const double more = a->measures[DV_MEASURE_FOUND].value - b->measures[DV_MEASURE_FOUND].value;
    const double nearer = b->measures[DV_MEASURE_DISTANCE].value - a->measures[DV_MEASURE_DISTANCE].value;
    return more >= 0 && nearer >= 0 && more + nearer > 0;
}

bool dv_sweep_advance(DvSweep *sweep, DvCampaignPool *pool, GError **error)
{
    DvSweepResult *result = &sweep->result;
    int next = 0;
    for (int i = 0; i < result->n_cells; i++)
        next = result->cells[i].seeds < result->cells[next].seeds ? i : next;

    Tally *tally = &sweep->tallies[next];
    const int n_examples = tally->n_examples;
    const int had = result->cells[next].seeds;
    const int helping = CLAMP(had, FIRST_HELPING, MAX(FIRST_HELPING, tally->campaign->settings.round_size));
    if (!dv_campaign_run(tally->campaign, pool, (gint64)had + helping, take, tally, error))
        return false;
    update_cell(&result->cells[next], tally);
    if (tally->n_examples > n_examples)
        choose_examples(sweep);

    double tried = 0;
    for (DvCell *cell = result->cells; cell < result->cells + result->n_cells; cell++) {
        tried += cell->seeds;
        cell->unbeaten = cell->found > 0;
        for (int i = 0; i < result->n_cells; i++)
            cell->unbeaten &= !beats(&result->cells[i], cell);
    }
    const double all = (double)result->n_cells * tally->campaign->chosen->len;
    result->done = tried < all ? tried / all : 1;
    return true;
}

bool dv_sweep_prepare(const DvSweep *sweep, const DvRunner *runner, const DvRunContext *context,
                      GError **error)
{
    for (int i = 0; i < sweep->result.n_cells; i++)
        if (!dv_settings_prepare(&sweep->result.cells[i].settings, runner, context, error))
            return false;
    return true;
}

DvLoad dv_sweep_get_load(const DvSweep *sweep, int threads)
{
    DvLoad load = dv_campaign_get_load(sweep->tallies[0].campaign, threads);
    load.steps *= sweep->result.n_cells;
    return load;
}

const DvSweepResult *dv_sweep_get_result(const DvSweep *sweep)
{
    return &sweep->result;
}

bool dv_measure_is_share(DvMeasure measure)
{
    return measure == DV_MEASURE_FOUND || measure == DV_MEASURE_COVERAGE || measure == DV_MEASURE_SURENESS;
}

char *dv_measure_format(DvMeasure measure, double value)
{
    if (isnan(value))
        return g_strdup("–");
    if (dv_measure_is_share(measure))
        return g_strdup_printf("%.*f%%", value > 0.99 && value < 1, 100 * value);
    if (measure == DV_MEASURE_KINDS)
        return g_strdup_printf("%.0f", value);
    return g_strdup_printf("%.*f", value < 10 && measure != DV_MEASURE_STEPS ? 2 : value < 100, value);
}

char *dv_measure_format_interval(DvMeasure measure, DvEstimate estimate)
{
    if (isnan(estimate.low))
        return g_strdup("");
    g_autofree char *low = dv_measure_format(measure, estimate.low);
    g_autofree char *high = dv_measure_format(measure, estimate.high);
    return g_strdup_printf("%.*s–%s", (int)strlen(low) - dv_measure_is_share(measure), low, high);
}
