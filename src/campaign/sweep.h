/* Runs every combination of one or two settings' values on the same seeds. Each cell is a campaign of its
 * own, so it ends with what `run` would give. Every cell gets a few seeds before any gets many. */
#pragma once

#include "campaign/campaign.h"
#include "campaign/estimate.h"

#define DV_MAX_SWEEP_VALUES 12

typedef struct {
    const DvSetting *setting; /* NULL for no second axis */
    int count;
    double values[DV_MAX_SWEEP_VALUES];
} DvSweepAxis;

/* `count` values from `low` to `high`: all of a choice's, or numbers spaced as on the setting's slider. */
bool dv_sweep_axis_span(DvSweepAxis *axis, const DvSetting *setting, double low, double high, int count,
                        GError **error);

/* Values that are worth a first look, around those of `settings`. */
void dv_sweep_axis_suggest(DvSweepAxis *axis, const DvSetting *setting, const DvSuite *suite,
                           const DvSettings *settings);
/* From "step=1,4,16", "step=1:16:3" or, for a choice, just "constraint". */
bool dv_sweep_axis_parse(DvSweepAxis *axis, const char *text, GError **error);

typedef enum {
    DV_MEASURE_FOUND,     /* The share of seeds, of those on which the models first agree */
    DV_MEASURE_DISTANCE,  /* The median L2 of the findings */
    DV_MEASURE_STEPS,     /* Their mean steps */
    DV_MEASURE_DIVERSITY, /* Their mean L1, which is the paper's measure */
    DV_MEASURE_COVERAGE,  /* The share of all the models' neurons */
    DV_MEASURE_TIME,      /* One thread's milliseconds for a seed */
    DV_MEASURE_SURENESS,  /* The dissenter's median probability. Values have none */
    DV_MEASURE_KINDS,     /* How many kinds of mistake there are among the findings */
    DV_MEASURE_ACTIVE,    /* How many neurons a finding has over the threshold, on average */
    DV_N_MEASURES,
} DvMeasure;

/* For JSON, and untranslated for people. */
extern const char *const dv_measure_keys[], *const dv_measure_labels[];

/* One of a cell's findings. Threads may share it. */
typedef struct {
    int seed_index;
    DvInput seed, input;
} DvExample;

DvExample *dv_example_ref(DvExample *example);
void dv_example_unref(DvExample *example);

typedef struct {
    DvSettings settings;
    int seeds, found;
    DvEstimate measures[DV_N_MEASURES];
    bool unbeaten; /* No other cell is as good on both yield and distance, and better on one */
    DvExample
        *example; /* Of the seed that the most cells have found, if this one has. NULL before a finding */
} DvCell;

/* How a sweep stands. It is a plain value, so a copy can go to another thread. Its examples last as long as
 * the sweep. */
typedef struct {
    DvSweepAxis axes[2];
    int n_cells; /* The first axis changes fastest */
    double done;
    DvCell cells[DV_MAX_SWEEP_VALUES * DV_MAX_SWEEP_VALUES];
} DvSweepResult;

typedef struct DvSweep DvSweep;

/* The axes' values are laid over `choices`, which also choose the seeds. Those and the suite must outlive the
 * sweep. */
DvSweep *dv_sweep_new(const DvSuite *suite, const DvSeeds *seeds, const DvChoices *choices,
                      const DvSweepAxis axes[2], GError **error);
void dv_sweep_free(DvSweep *sweep);

/* As dv_settings_prepare(), for every cell. */
bool dv_sweep_prepare(const DvSweep *sweep, const DvRunner *runner, const DvRunContext *context,
                      GError **error);

/* Gives the cell that has had the fewest seeds some more. Call it until `done` is 1 or the pool is cancelled.
 */
bool dv_sweep_advance(DvSweep *sweep, DvCampaignPool *pool, GError **error);
DvLoad dv_sweep_get_load(const DvSweep *sweep, int threads);
const DvSweepResult *dv_sweep_get_result(const DvSweep *sweep);

bool dv_measure_is_share(DvMeasure measure);

/* "94%" or "1.52", and "90–97%" or "1.40–1.61". Free the results. */
char *dv_measure_format(DvMeasure measure, double value);
char *dv_measure_format_interval(DvMeasure measure, DvEstimate estimate);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSweep, dv_sweep_free)
