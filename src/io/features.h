/* The features that a suite's models take, with the rules on how each may change. They are the columns of a
 * table, or a vocabulary of which each input lists a few. They do not change once made, so threads may share
 * them. docs/features.md describes them. */
#pragma once

#include <math.h>

#include "base/json.h"

typedef enum {
    DV_FEATURE_REAL,
    DV_FEATURE_INTEGER,
    DV_FEATURE_BINARY,
} DvFeatureType;

typedef enum {
    DV_MAY_CHANGE,
    DV_MAY_INCREASE,
    DV_MAY_DECREASE,
    DV_MAY_STAY,
} DvMay;

/* As files write them. */
extern const char *const dv_feature_type_names[], *const dv_may_names[];

typedef struct {
    const char *name;
    DvFeatureType type;
    DvMay may;
    double low, high;  /* May be infinite */
    double deviation;  /* The unit of steps and distances. 0 until it is known */
    const char *group; /* Its one-hot group's name, or NULL */
} DvFeature;

/* Binary features that stand for the categories of one thing, so that at most one of them is on. */
typedef struct {
    const char *name;
    GArray *members; /* Their indices */
} DvFeatureGroup;

typedef struct {
    bool listed; /* A vocabulary: all are binary, and an input names those that are on */
    int count;
    DvFeature *all;
    char *label;    /* A table's column of labels, "" for none, or NULL for one of the usual names */
    int signal[2];  /* For a signal, its two axes in row-major order, of which the longer is time; else zeros
                     */
    GArray *groups; /* DvFeatureGroup */
    int capacity;
    GStringChunk *names;
    GHashTable *places;
} DvFeatures;

DvFeatures *dv_features_new(bool listed);
DvFeatures *dv_features_ref(DvFeatures *features);
void dv_features_unref(DvFeatures *features);

/* Copies the names. Only for features that nobody shares yet. */
bool dv_features_add(DvFeatures *features, DvFeature feature, GError **error);
bool dv_features_add_word(DvFeatures *features, const char *name, DvMay may, GError **error);

/* A feature's index, or -1. In a table, letter case does not count. */
int dv_features_find(const DvFeatures *features, const char *name);

/* Whether both have the same names in the same order. */
bool dv_features_match(const DvFeatures *a, const DvFeatures *b);

/* From the "input" object of a file in the folder `base`. */
DvFeatures *dv_features_from_json(const cJSON *input, const char *base, GError **error);

/* As such an object. Of a vocabulary it holds only a checksum, and reads back as an empty one. */
cJSON *dv_features_to_json(const DvFeatures *features);

/* The names, one on each line. */
GBytes *dv_features_encode_vocabulary(const DvFeatures *features);

/* The lowest and the highest value that the rules allow. A seed that lies beyond a bound may stay there. */
static inline double dv_feature_get_floor(const DvFeature *feature, double seed)
{
    if (feature->may == DV_MAY_INCREASE || feature->may == DV_MAY_STAY)
        return seed;
    const double low = MAX(feature->low, feature->type == DV_FEATURE_BINARY ? 0 : -G_MAXFLOAT);
    return MIN(feature->type == DV_FEATURE_REAL ? low : ceil(low), seed);
}

static inline double dv_feature_get_ceiling(const DvFeature *feature, double seed)
{
    if (feature->may == DV_MAY_DECREASE || feature->may == DV_MAY_STAY)
        return seed;
    const double high = MIN(feature->high, feature->type == DV_FEATURE_BINARY ? 1 : G_MAXFLOAT);
    return MAX(feature->type == DV_FEATURE_REAL ? high : floor(high), seed);
}

/* Whether a value is of the feature's type. */
bool dv_feature_can_hold(const DvFeature *feature, double value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFeatures, dv_features_unref)
