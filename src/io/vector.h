/* One input's features. It holds only those that are not 0, as doubles, and does not change once made. */
#pragma once

#include "io/features.h"

typedef struct {
    int index;
    double value;
} DvEntry;

typedef struct {
    int count;
    char *others;      /* The names in a list that its vocabulary lacks, each ending its line; or NULL */
    DvEntry entries[]; /* By rising index */
} DvVector;

/* `entries` holds DvEntry in any order, and is sorted. Of those with one index, the last counts. */
DvVector *dv_vector_new(GArray *entries, const char *others);
DvVector *dv_vector_ref(DvVector *vector);
void dv_vector_unref(DvVector *vector);

/* An array for dv_vector_new(), that starts with the entries of `from` unless that is NULL. */
GArray *dv_vector_begin(const DvVector *from);

double dv_vector_get(const DvVector *vector, int index);
bool dv_vector_equal(const DvVector *a, const DvVector *b);
guint64 dv_vector_digest(const DvVector *vector);

typedef struct {
    int index;
    double before, after;
    double size; /* after − before, in the feature's deviations */
} DvChange;

/* A DvChange for each feature that differs, the largest first. */
GArray *dv_vector_list_changes(const DvFeatures *features, const DvVector *before, const DvVector *after);

/* How many features of a one-hot group are on. */
int dv_vector_count_on(const DvVector *vector, const DvFeatureGroup *group);

typedef struct {
    double mean, deviation; /* The deviation of a constant counts as 1 */
    double low, high;
    bool whole;
} DvSpread;

/* One feature over an array of at least one DvVector. */
DvSpread dv_vectors_measure(const GPtrArray *vectors, int index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvVector, dv_vector_unref)
