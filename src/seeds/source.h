/* Where inputs and their labels are kept, and the choices that say how to read the labels. */
#pragma once

#include "base/json.h"

/* Which seed gets which of a list of labels that names no files. docs/labels.md has the cases. */
typedef enum {
    DV_LABEL_ORDER_AUTO,         /* The usual one, with a warning if another would differ */
    DV_LABEL_ORDER_ALPHABETICAL, /* 1, 10, 2 */
    DV_LABEL_ORDER_NUMERIC,      /* 1, 2, 10 */
    DV_LABEL_ORDER_ROWS,         /* As the rows stand, whatever their ids */
} DvLabelOrder;

extern const char *const dv_label_order_names[];

/* Any string may be NULL. */
typedef struct {
    char *path, *labels;
    char *label_column; /* Its heading, or its number from 1 */
    DvLabelOrder label_order;
    bool is_stored; /* It comes from a suite's, a recipe's or a run's file, which must go on opening */

    /* For a run of the first release, its number of seeds (-1 if unknown), which are then listed as that
     * release did. Otherwise 0. */
    int released_count;
} DvSource;

/* Reads `key` of a file in the folder `base`: a path, or an object as dv_source_to_json() gives. */
bool dv_source_from_json(DvSource *source, const cJSON *object, const char *key, DvNeed need,
                         const char *base, GError **error);
bool dv_source_read(DvSource *source, const cJSON *json, const char *base, GError **error);
/* The source must have a path. */
cJSON *dv_source_to_json(const DvSource *source);

DvSource dv_source_copy(const DvSource *source);
/* A copy of `base` with whatever `other` gives in its place, and its paths made absolute. Other seeds drop
 * the labels of `base`, and other labels drop the choices that were made for those. Either may be NULL. */
DvSource dv_source_override(const DvSource *base, const DvSource *other);
void dv_source_clear(DvSource *source);

/* Whether it names labels, or makes a choice about them. */
bool dv_source_mentions_labels(const DvSource *source);
/* The same paths and the same choices. */
bool dv_source_equal(const DvSource *source, const DvSource *other);

/* Appends " --FLAG PATH", and the flags for its labels with `prefix` (such as "test-") before their names. */
void dv_source_append_flags(const DvSource *source, const char *flag, const char *prefix, GString *command);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvSource, dv_source_clear)
