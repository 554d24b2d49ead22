/* A list of inputs: an array, a table, one file, or a folder of files in name order. Images are read as they
 * are needed, from any thread. docs/data.md and docs/labels.md have the rules. */
#pragma once

#include "io/input.h"
#include "io/resize.h"
#include "seeds/source.h"

#define DV_NO_LABEL (-1)
#define DV_LABELS_FILE "labels.csv"

typedef struct DvSeeds DvSeeds;

typedef struct {
    DvShape shape;
    DvFraming framing;
    int n_classes;                /* With 0, labels are not read */
    const char *const *classes;   /* Their names, or NULL */
    DvFeatures *features;         /* NULL for images */
    bool regress;                 /* Labels are values */
    const char *const *class_ids; /* Another name for each class, such as its WordNet id; or NULL */
} DvSeedRules;

DvSeeds *dv_seeds_open(const DvSource *source, DvSeedRules rules, GError **error);
/* For seeds that were opened without, and are not yet shared: reads the source's file of labels, a CIFAR
 * batch's own, or the names of sub-folders. If that fails they still have none. */
bool dv_seeds_read_labels(DvSeeds *seeds, const DvSeedRules *rules, GError **error);
/* Adds the names in a source of lists to a vocabulary that nobody shares yet. */
bool dv_seeds_gather_vocabulary(const DvSource *source, DvFeatures *features, GError **error);

DvSeeds *dv_seeds_ref(DvSeeds *seeds);
void dv_seeds_unref(DvSeeds *seeds);

const DvSource *dv_seeds_get_source(const DvSeeds *seeds);
int dv_seeds_count(const DvSeeds *seeds);
/* A sentence on the files of a folder that are no seeds, or NULL. Free it. */
char *dv_seeds_describe_strays(const DvSeeds *seeds);
/* The different texts in a table's column of labels, in order. */
GStrv dv_seeds_list_label_texts(const DvSeeds *seeds);

/* Whether its name is that of a CSV file. */
bool dv_seeds_is_table(const char *path);

/* What there is to choose about the labels, as far as reading them has shown, even if that failed. */
typedef struct {
    GStrv columns;   /* Those of a table that could hold the labels, if there are several; or NULL */
    bool has_orders; /* Another DvLabelOrder would give other labels */
} DvLabelChoices;

const DvLabelChoices *dv_seeds_get_label_choices(const DvSeeds *seeds);
/* The names that the labels give to classes that had none, or NULL. */
GStrv dv_seeds_dup_class_names(const DvSeeds *seeds);
/* Whether the labels are of a kind that the first release read in the same way: an array of indices. */
bool dv_seeds_labels_are_as_released(const DvSeeds *seeds);

bool dv_seeds_have_labels(const DvSeeds *seeds);
int dv_seeds_get_label(const DvSeeds *seeds, int index);

/* The true value for regression, or NAN. */
double dv_seeds_get_truth(const DvSeeds *seeds, int index);
/* Its class or its true value, whichever the labels are; or NAN. */
double dv_seeds_get_answer(const DvSeeds *seeds, int index);

/* NULL for an image. */
DvVector *dv_seeds_get_vector(const DvSeeds *seeds, int index);

/* The file that holds an input. */
const char *dv_seeds_get_file(const DvSeeds *seeds, int index);
/* The same for people, from the seeds' folder on. NULL unless each input has a file of its own. Free it. */
char *dv_seeds_dup_name(const DvSeeds *seeds, int index);

/* Sets `values` to an input, with pixels in 0..255. Pictures are decoded here, so this is where a bad one
 * fails. */
bool dv_seeds_read(const DvSeeds *seeds, int index, float *values, GError **error);

/* The same into the room that dv_input_make() gave. */
bool dv_seeds_read_input(const DvSeeds *seeds, int index, DvInput *input, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSeeds, dv_seeds_unref)
