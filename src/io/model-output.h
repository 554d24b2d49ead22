/* What a model's output is: logits, a distribution, a probability for each tag, or a flattened map. */
#pragma once

#include "graph/graph.h"

/* If the output is made of probabilities, and there are no logits before it, appends the nodes that work out
 * its logits. The output stays as it is. */
bool dv_output_add_logits(DvGraph *graph, GError **error);

/* Warns if the output has a value for each position of a feature map. `path` is the model's file. */
void dv_output_warn_of_map(const DvGraph *graph, const char *path);

typedef enum {
    DV_OUTPUT_OTHER,        /* Logits, as far as can be told */
    DV_OUTPUT_DISTRIBUTION, /* One choice among several classes */
    DV_OUTPUT_TAGS,         /* Several probabilities, each by itself, that are no map */
} DvOutputKind;

DvOutputKind dv_output_get_kind(const DvGraph *graph);

/* Whether it joins a probability to a number that is none, so that the two cannot be the scores of classes.
 */
bool dv_output_has_unlike_parts(const DvGraph *graph);

/* For a model that is read as a classifier: warns if it gives tags. */
void dv_output_warn_of_tags(const DvGraph *graph, const char *path);

/* For a model that is read as one of tags: the node that has their logits, which it appends if the graph has
 * only their probabilities. Refuses, with −1, a model whose output can be neither. */
int dv_output_find_tags(DvGraph *graph, const char *path, GError **error);
