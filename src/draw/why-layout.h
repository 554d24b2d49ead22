/* Where the parts of the Why view lie, and what can be picked in it. The inputs are on the left, a row for
 * each model. On the right the neurons stand over the chart of the layers. */
#pragma once

#include "draw/chart.h"
#include "draw/why.h"

#define DV_WHY_COLUMNS 3

/* In ems. */
#define DV_WHY_HEADING 1.9
#define DV_WHY_CAPTION 1.8
#define DV_WHY_GAP 0.7

typedef struct {
    DvBox inputs, neurons, chart;
    DvBox picture;     /* The first of them. Without a plane, the first model's list of features */
    double row, group; /* The heights that a model has on the left, and among the neurons */
    double em;
} DvWhyLayout;

typedef enum {
    DV_PICK_NOTHING,
    DV_PICK_CARRIER,
    DV_PICK_LAYER,
} DvPickKind;

typedef struct {
    DvPickKind kind;
    int model, index;
} DvWhyPick;

DvWhyLayout dv_why_lay_out(const DvSuite *suite, DvBox box, double em);
/* The height below which a suite's view would be cramped. */
double dv_why_get_least_height(const DvSuite *suite, double em);

DvBox dv_why_layout_get_picture(const DvWhyLayout *layout, int model, int column);
DvBox dv_why_layout_get_carrier(const DvWhyLayout *layout, const DvSuite *suite, int model, int index);
DvPoint dv_why_layout_get_layer(const DvWhyLayout *layout, const DvWhy *why, const DvChart *chart, int model,
                                int layer);

/* How far each layer has moved from the seed. Its curves leave out the layers inside a branch. */
DvChart *dv_why_make_chart(const DvWhy *why);

DvWhyPick dv_why_pick_at(const DvWhy *why, const DvWhyLayout *layout, double x, double y);
/* Left and right go along a model's neurons or layers. Up and down go through the models, first the neurons'.
 */
DvWhyPick dv_why_pick_next(const DvWhy *why, DvWhyPick from, int dx, int dy);
bool dv_why_has_pick(const DvWhy *why, DvWhyPick pick);
