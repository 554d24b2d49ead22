/* A run's findings in memory, without their images, to be sorted through. One thread reads them in. A finding
 * never changes or moves after that, so any thread may use it for as long as the catalog lives. */
#pragma once

#include "findings/marks.h"
#include "findings/record.h"
#include "search/task/tag-set.h"

typedef struct {
    const char *id, *file, *seed_file;
    goffset offset; /* Of its line */
    int index;      /* Among the catalog's */
    int seed, attempt, label, seed_class;
    const char *seed_name; /* Of its file, or NULL */
    int steps, new_neurons;
    double
        sureness; /* The dissenter's probability, or how far off its value is. NAN if that is not on record */
    DvDistances distances;
    const char *kind; /* The oracle's name, or that of what a strategy seeks in its place */
    DvOracle oracle;  /* Unless it is a disagreement, "the others" are the label or the first answer */
    int dissenter, dissenter_says, others_say;
    int blamed; /* As an ascent's */
    int group;  /* Near-duplicates have the same: the index of the first of them */
    double truth,
        others_value;  /* In regression: the true value or NAN, and what the dissenter is held against */
    double seed_value; /* The median of what the models gave its seed, unless the oracle is the label */
    struct {
        const char *layer;
        double value, high;
    } pushed;        /* Of a boundary case, whose dissenter is the model that was pushed */
    double *values;  /* One for each model, or NULL. With them, the classes are their sides */
    DvTagSets *tags; /* Or NULL. With them, the classes are the answers to the one tag that it is about */
    int classes[];
} DvFinding;

static inline bool dv_finding_is_boundary_case(const DvFinding *finding)
{
    return !g_str_equal(finding->kind, dv_oracle_names[finding->oracle]);
}

/* Whether a verdict can be given on it. With tags, that must be an answer to its own tag. */
static inline bool dv_finding_takes_verdict(const DvFinding *finding, int verdict)
{
    return verdict < 0 || !finding->tags ||
           dv_answer_get_tag(verdict) == dv_answer_get_tag(finding->seed_class);
}

static inline DvMistake dv_finding_get_mistake(const DvFinding *finding)
{
    return (DvMistake){finding->dissenter, finding->seed_class, finding->dissenter_says};
}

/* The same from its line. False if that is damaged. */
bool dv_finding_read_mistake(const cJSON *line, const DvDescription *run, DvMistake *mistake);

/* An attempt that gave no finding. */
typedef struct {
    goffset offset;
    int seed, attempt;
    int seed_class; /* DV_UNSET if an answer to the seed was not finite */
    DvAscentState outcome;

    /* Of an input whose answer is not finite: its L2 distance and the model. The first release gave neither,
     * so they are 0 and DV_UNSET. */
    double distance;
    int dissenter;
} DvMiss;

typedef struct {
    DvDescription *run;
    GPtrArray *findings; /* DvFinding */
    GArray *misses;      /* DvMiss */
    int damaged;         /* Lines that were passed over */

    GStringChunk *texts;
    GHashTable *by_id, *leaders;
    goffset offsets[DV_N_LISTS];
} DvCatalog;

/* Reads all that the folder holds. `cancellable` may be NULL. */
DvCatalog *dv_catalog_open(const char *folder, GCancellable *cancellable, GError **error);
DvCatalog *dv_catalog_ref(DvCatalog *catalog);
void dv_catalog_unref(DvCatalog *catalog);

/* Takes in the lines that have been added since. */
bool dv_catalog_read_on(DvCatalog *catalog, GCancellable *cancellable, GError **error);

/* A sentence on what the folder lacks, or NULL. Free it. */
char *dv_catalog_describe_damage(const DvCatalog *catalog);

/* By id, or NULL. */
DvFinding *dv_catalog_find(const DvCatalog *catalog, const char *id);

/* These read from the folder, on any thread: a finding's whole line, and one of its two files. */
cJSON *dv_finding_load_record(const DvFinding *finding, const DvDescription *run, GError **error);
GBytes *dv_finding_load_file(const char *file, const DvDescription *run, GError **error);
bool dv_finding_load_input(const char *file, const DvDescription *run, DvInput *input, GError **error);

/* Adds the names in both of its lists to a vocabulary. */
bool dv_finding_gather(const DvFinding *finding, const DvDescription *run, DvFeatures *features,
                       GError **error);

/* Both of its files, without the suite. Lists get a vocabulary of their own names. Clear both in any case. */
bool dv_finding_load_pair(const DvFinding *finding, const DvDescription *run, DvInput *seed, DvInput *input,
                          GError **error);

/* The class to train on: a person's verdict, else the seed's label, else the class that the models gave the
 * seed. May be DV_NOT_FAIR. */
int dv_finding_get_label(const DvFinding *finding, const DvMarks *marks);

/* The same in regression, where a verdict names the side that is right. NAN if it is not fair. */
double dv_finding_get_value(const DvFinding *finding, const DvMarks *marks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCatalog, dv_catalog_unref)
