/* One Keras layer on its way in. */
#pragma once

#include "base/json.h"
#include "io/weights.h"

typedef struct {
    DvBuilder *b;
    const cJSON *config;
    const GPtrArray *inputs;  /* DvValue, at least one */
    const GPtrArray *weights; /* DvWeight, in Keras's order */
    guint taken;              /* Of those */
} DvKerasLayer;

/* The name of the layer's class or activation that cannot be run, or NULL. */
const char *dv_keras_find_missing(const char *class_name, const cJSON *config);
/* For a layer with nothing missing. */
const DvValue *dv_keras_import(const char *class_name, DvKerasLayer *layer);
