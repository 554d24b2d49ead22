/* What run.json, or a saved exploration, says about its suite and settings. It is enough to list and export
 * the findings without the suite. It does not change once read, so threads may share it. */
#pragma once

#include "backend/devices.h"
#include "campaign/campaign.h"
#include "findings/folder.h"

typedef struct {
    char *folder, *path;
    cJSON *json; /* The strings below are borrowed from it */
    const char *suite_name;
    char *suite;    /* Its own: a bundled name, or a path */
    DvSource seeds; /* Without a path for a bundled suite's own */
    DvTask task;
    DvShape input;
    DvFeatures *features; /* NULL for images. Of a vocabulary, a run knows no names */
    int n_models, n_classes;
    const char *model_names[DV_MAX_MODELS], *checksums[DV_MAX_MODELS];
    const cJSON *preprocessing[DV_MAX_MODELS]; /* NULL if it is not recorded */
    bool is_released;                          /* The first release made it, and so none is */
    const char **classes;
    GStrv tag_answers;                     /* Its own. With tags, the classes are these */
    const char *runtime, *runtime_version; /* NULL if Diverge ran all the models */
    DvChoices recorded; /* Those that a later version added are there too, with their defaults */
    DvChoices choices;  /* The same, without those that the version which made it did not keep to */

    /* For runs only. */
    bool complete;
    bool is_campaign;     /* And so can be resumed, unlike what was exported or merged */
    const cJSON *summary; /* As `run --json` prints it; NULL in a run that was killed early */
    DvTotals totals;
    const char *seeds_checksum, *labels_checksum; /* NULL if they are not recorded */
} DvDescription;

DvDescription *dv_description_open_run(const char *folder, GError **error);
DvDescription *dv_description_open(const char *path, int newest_format, GError **error);
void dv_description_free(DvDescription *description);

/* The settings that held at one step of one of its records. */
bool dv_description_get_choices(const DvDescription *description, const cJSON *record, int step,
                                DvChoices *choices, GError **error);

/* Loads the suite from `moved`, if that is not NULL, or from where it was. It does not check the models. */
DvSuite *dv_description_load_suite(const DvDescription *description, const char *moved, GError **error);

/* Whether the suite has the same task and takes the same inputs. */
bool dv_description_fits(const DvDescription *description, const DvSuite *suite);

/* Refuses a suite whose features would now move otherwise. */
bool dv_description_check_rules(const DvDescription *description, const DvSuite *suite, GError **error);

/* Refuses a suite whose model files, or their preprocessing, are not the ones recorded. */
bool dv_description_check_models(const DvDescription *description, const DvSuite *suite, GError **error);

/* Refuses a suite whose last model another runtime answers for than the one recorded. It warns of another
 * version. */
bool dv_description_check_runtime(const DvDescription *description, const DvSuite *suite, GError **error);

/* Refuses, by name, the first model in which two runs differ. */
bool dv_description_check_alike(const DvDescription *description, const DvDescription *other, GError **error);

/* Whether some of the seeds that a run chose have no line: it has not finished, a limit ended it early, or it
 * is a selection. */
bool dv_description_is_cut_short(const DvDescription *description);

/* For `auto`, the device that it was made on, where the same steps give the same results. */
DvDevice dv_description_choose_device(const DvDescription *description, DvDevice asked);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDescription, dv_description_free)
