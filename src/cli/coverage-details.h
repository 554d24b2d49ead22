/* What `coverage` can add to its counts. Each adds a key to the JSON, and a text for people. */
#pragma once

#include "campaign/rivals.h"
#include "coverage/census.h"

typedef struct {
    DvRunner *runner;
    const DvSeeds *seeds;
    const DvCensus *census;
    DvCoverageRule rule;
    cJSON *json;
    GString *text;
} DvDetails;

void dv_details_add_layers(const DvDetails *details);
void dv_details_add_uncovered(const DvDetails *details);
void dv_details_add_thresholds(const DvDetails *details);
void dv_details_add_rivals(const DvDetails *details, const DvRivals *rivals);

/* `name` is MODEL:LAYER:CHANNEL. */
bool dv_details_add_neuron(const DvDetails *details, const char *name, const DvRunContext *context,
                           GError **error);

/* `pair` is A,B. */
bool dv_details_add_shared(const DvDetails *details, const char *pair, bool of_classes, GError **error);
