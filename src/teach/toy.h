/* A branching program and a network of ten neurons that make much the same decision about a car, to show
 * what coverage is. The network runs on the engine's `plain` back end. */
#pragma once

#include "backend/backend.h"

enum {
    DV_TOY_INPUTS = 2, /* Speed and distance, from 0 to 100 */
    DV_TOY_LAYERS = 3,
    DV_TOY_WIDEST = 4,
    DV_TOY_NEURONS = 10,
    DV_TOY_LINES = 9,
    DV_TOY_ACTIONS = 3, /* The last layer's neurons */
};

/* A neuron's raw value must exceed this. */
#define DV_TOY_THRESHOLD 0.25

extern const int dv_toy_widths[DV_TOY_LAYERS];
/* For each neuron: its weights from the layer before, or from the inputs, and last its bias. */
extern const float dv_toy_weights[DV_TOY_LAYERS][DV_TOY_WIDEST][DV_TOY_WIDEST + 1];
extern const char *const dv_toy_actions[DV_TOY_ACTIONS]; /* Untranslated, as the program's lines are */

typedef struct {
    const char *text;
    int indent;
} DvToyLine;

extern const DvToyLine dv_toy_lines[DV_TOY_LINES];

typedef struct {
    double inputs[DV_TOY_INPUTS];
    float values[DV_TOY_NEURONS];
    int action; /* The network's */

    /* A bit for each line or neuron: those of these inputs, and of all so far. */
    unsigned ran, active, lines_covered, neurons_covered;

    DvGraph *graph;
    DvNetwork *network;
    DvPass *pass;
    int nodes[DV_TOY_LAYERS];
} DvToy;

DvToy *dv_toy_new(void);
void dv_toy_free(DvToy *toy);

void dv_toy_try(DvToy *toy, double speed, double distance);
/* Only the present inputs then count. */
void dv_toy_forget(DvToy *toy);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvToy, dv_toy_free)
