/* Models of kinds that Diverge does not test. Each is told by its signs, and refused by name. */
#pragma once

#include "io/model-file.h"

typedef enum {
    DV_MODEL_USUAL,
    DV_MODEL_DETECTOR,
    DV_MODEL_SEGMENTER,
    DV_MODEL_RECURRENT,
    DV_MODEL_TEXT,
    DV_MODEL_EMBEDDING,
    DV_MODEL_TREES,
} DvModelKind;

/* By the name of an operator or a layer that cannot be run. */
DvModelKind dv_model_kind_of_parts(const GArray *parts);
/* By an output's name, which may be "", and its axes, of which those that are open are 0. */
DvModelKind dv_model_kind_of_output(const char *name, DvDims dims);
/* By how its last nodes make the output. */
DvModelKind dv_model_kind_of_graph(const DvGraph *graph);

/* Puts what the model appears to be in front of the error, or sets that as the error. True for the usual
 * kind. */
bool dv_model_kind_check(DvModelKind kind, GError **error);

/* As dv_model_file_end(), but it names the kind of a model whose output is no scores. */
bool dv_model_kind_end_file(DvModelFile *file, DvBuilder *b, const DvValue *output, GError **error);
