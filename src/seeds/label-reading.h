/* What a whole list of labels means: names, indices, numbers such as -1 and 1, or true values. One label
 * alone cannot tell, since 1 is the first class among 1 and 2, and the second among 0 and 1. */
#pragma once

#include "seeds/classes.h"

typedef enum {
    DV_LABELS_IN_TEXT,
    DV_LABELS_IN_ARRAY, /* Indices come before names, and -1 is no label */
    DV_LABELS_IN_FOLDERS,
} DvLabelPlace;

typedef struct {
    DvLabelPlace place;
    char decimal;       /* For text */
    DvLabelOrder order; /* For folders that are numbered */
} DvLabelStyle;

typedef struct {
    double *answers;        /* A class or a value for each text, or NAN */
    int n_known, n_unknown; /* Empty texts are neither */
    int first_unknown;
    bool has_names;  /* Words among the texts, or the headings over them, name classes */
    bool is_guess;   /* Words that name none were taken in alphabetical order */
    bool has_orders; /* The style's order mattered */
    GStrv names;     /* For classes that have none, or NULL */
    char *doubt;     /* A sentence on another reading, or NULL */
} DvLabelReading;

/* A NULL among the texts is an empty one. */
DvLabelReading dv_label_reading_make(const DvClasses *classes, const GPtrArray *texts, DvLabelStyle style);
void dv_label_reading_clear(DvLabelReading *reading);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvLabelReading, dv_label_reading_clear)
