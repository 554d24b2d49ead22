/* What an experiment comes to: a table in which the published figure stands beside ours, and a plot. */
#pragma once

#include "base/json.h"
#include "draw/chart.h"

#define DV_MOST_RESULT_COLUMNS 7

typedef enum {
    DV_FIGURE_COUNT,
    DV_FIGURE_NUMBER,
    DV_FIGURE_SHARE,
    DV_FIGURE_SECONDS,
} DvFigureKind;

typedef struct {
    char *key, *label;
    char *tick; /* Its name in the plot, or NULL if it is left out there */
    DvFigureKind kind;
    double values[DV_MOST_RESULT_COLUMNS]; /* NAN where there is none */
} DvRow;

/* The first column is always the published one. */
typedef struct {
    int n_columns;
    const char *keys[DV_MOST_RESULT_COLUMNS], *labels[DV_MOST_RESULT_COLUMNS];
    GPtrArray *rows;
    GString *remarks; /* The size, the settings, and what a dash means */
    DvChart *chart;
} DvResult;

DvResult *dv_result_new(void);
void dv_result_free(DvResult *result);

/* Returns its index. `label` is translated. */
int dv_result_add_column(DvResult *result, const char *key, const char *label);

/* Takes `key` and `label`. */
DvRow *dv_result_add_row(DvResult *result, DvFigureKind kind, char *key, char *label, const char *tick);
void dv_result_remark(DvResult *result, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Makes the plot: bars for the rows that have a tick. */
void dv_result_plot(DvResult *result, const char *title);

/* Free both. */
char *dv_result_format(const DvResult *result);
cJSON *dv_result_to_json(const DvResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvResult, dv_result_free)
