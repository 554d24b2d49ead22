/* What is done to values before a model sees them: the usual ways, and one's own. */
#pragma once

#include "base/json.h"
#include "graph/shape.h"

/* The likelier come first. */
typedef enum {
    DV_PREPROCESSING_UNIT,
    DV_PREPROCESSING_IMAGENET,
    DV_PREPROCESSING_MNIST,
    DV_PREPROCESSING_SIGNED,
    DV_PREPROCESSING_CAFFE,
    DV_PREPROCESSING_RAW,
    DV_PREPROCESSING_NONE, /* This and the next two are for tables, and go by the seeds' own figures */
    DV_PREPROCESSING_STANDARD,
    DV_PREPROCESSING_RANGE,
    DV_PREPROCESSING_CONFIG, /* What the model's config files state */
    DV_PREPROCESSING_CUSTOM,
    DV_N_PREPROCESSINGS,
} DvPreprocessing;

/* (value − mean) / std, with both in the model's order of channels. */
typedef struct {
    double mean[3], std[3];
    bool bgr;
} DvScaling;

const char *dv_preprocessing_get_name(DvPreprocessing which);
const char *dv_preprocessing_get_label(DvPreprocessing which);
/* Whether it is one of the usual ways for such images. */
bool dv_preprocessing_suits(DvPreprocessing which, DvShape shape);

DvScaling dv_preprocessing_get_scaling(DvPreprocessing which);

/* From a name, or "MEAN/STD[/bgr]" with one number, or three between commas, in each. */
bool dv_preprocessing_parse(const char *text, DvPreprocessing *which, DvScaling *scaling, GError **error);

/* With `planar`, the result is in CHW order. */
void dv_scaling_apply(const DvScaling *scaling, DvShape shape, bool planar, const float *pixels,
                      float *values);
/* As the keys of a suite's model. */
void dv_scaling_add_to_json(const DvScaling *scaling, DvShape shape, cJSON *model);
