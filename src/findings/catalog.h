/* A run's findings in memory, without their images, to be sorted through. One thread reads them in. A finding
 * never changes or moves after that, so any thread may use it for as long as the catalog lives. */
#pragma once

#include "findings/marks.h"
#include "findings/record.h"

typedef struct {
    const char *id, *file, *seed_file;
    goffset offset; /* Of its line */
    int index;      /* Among the catalog's */
    int seed, attempt, label, seed_class;
    int steps, new_neurons;
    DvDistances distances;
    DvOracle oracle; /* Unless it is a disagreement, "the others" are the label or the first answer */
    int dissenter, dissenter_says, others_say;
    int group; /* Near-duplicates have the same: the index of the first of them */
    int classes[];
} DvFinding;

/* An attempt that gave no finding. */
typedef struct {
    goffset offset;
    int seed, attempt, seed_class;
    bool already_disagreed;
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
bool dv_finding_load_image(const char *file, const DvDescription *run, float *values, GError **error);

/* The class to train on: a person's verdict, else the seed's label, else what the others say. May be
 * DV_NOT_FAIR. */
int dv_finding_get_label(const DvFinding *finding, const DvMarks *marks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCatalog, dv_catalog_unref)
