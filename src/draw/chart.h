/* A line chart with a title, axes, a legend and a read-out. Fill in the struct, add series, and draw it. */
#pragma once

#include "draw/canvas.h"

typedef struct {
    const char *label; /* What it measures, with the unit */
    double low, high;
    bool whole;               /* Ticks and read-outs are whole numbers */
    const char *const *names; /* Of the ticks at 0, 1 and so on, in place of numbers; or NULL */
    bool percent;             /* Values are shares, shown as percentages */
} DvAxis;

typedef struct {
    double x, y;
    double low, high;   /* Its interval, or NAN */
    double least, most; /* The whiskers, if that is a box */
} DvPoint;

typedef struct {
    char *name;
    int color;      /* A model's index, which also gives the marker */
    GArray *points; /* DvPoint, by rising x */
    bool is_faint;  /* It is one of many: a thin line that only the read-out names */
} DvSeries;

/* Strings other than the title are borrowed. A position that is NAN is not drawn. */
typedef struct DvChart {
    char *title;
    DvAxis x, y;
    GPtrArray *series;
    double cursor; /* An x at which the series get their markers; beyond it they fade */
    double level;  /* A y to compare with */
    double floor;  /* With the level, it bounds a shaded band */
    const char *level_label;
    bool unfaded;          /* Beyond the cursor */
    bool banded;           /* Intervals make a band along the line */
    GStrv names;           /* If x has categories. The series then stand side by side, as bars or boxes */
    bool lined;            /* They are lines all the same */
    bool dotted;           /* Every point gets its marker */
    const char *note;      /* Stands in the middle, to say why there is little to see; or NULL */
    struct DvChart *ghost; /* A pinned ascent's, whose series lie dashed behind these; or NULL */
} DvChart;

DvChart *dv_chart_new(const char *title, DvAxis x, DvAxis y);
/* One whose x is these categories. It takes them. */
DvChart *dv_chart_new_over(const char *title, const char *label, GStrv names);
void dv_chart_free(DvChart *chart);

/* The chart owns the series. */
DvSeries *dv_chart_add_series(DvChart *chart, const char *name, int color);
void dv_series_add(DvSeries *series, double x, double y);
void dv_series_add_point(DvSeries *series, DvPoint point);

/* Takes a chart of the same measure, and widens the axes to hold it. Its title becomes the ghost's key. */
void dv_chart_set_ghost(DvChart *chart, DvChart *ghost, const char *key);

/* Gives y round ends that hold all its points and its level. */
void dv_chart_fit(DvChart *chart, bool from_zero);

/* `pointer` is the x in pixels to give a read-out for, or NAN. */
void dv_chart_draw(const DvChart *chart, const DvCanvas *canvas, DvBox box, double pointer);

/* Its title, and each series at its ends and at the cursor. Free the result. */
char *dv_chart_describe(const DvChart *chart);

/* The value on the x axis at a pixel. */
double dv_chart_locate(const DvChart *chart, DvBox box, double em, double pixel);

/* Where a point lies, in pixels. */
DvPoint dv_chart_place(const DvChart *chart, DvBox box, double em, double x, double y);

/* An axis of whole numbers from 0. It grows in leaps, so that it mostly holds still during play. */
DvAxis dv_axis_count_up_to(const char *label, int count, int least);

/* The next of 1, 2, 5, 10, 20 and so on that is at least `value`. */
double dv_chart_round_up(double value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvChart, dv_chart_free)
