/* One call of a Keras layer on its way in, and what the kinds of layer share. */
#pragma once

#include "io/keras/dialect.h"
#include "io/weights.h"

typedef struct DvKerasRow DvKerasRow;

typedef struct {
    DvBuilder *b;
    DvKerasOrigin origin;
    const DvKerasRow *row;
    const cJSON *config;
    const GPtrArray *inputs;  /* DvValue, at least one */
    bool listed;              /* Whether they were given as one list */
    const GPtrArray *weights; /* DvWeight, in Keras's order */
    guint taken;              /* Of those */
} DvKerasLayer;

typedef enum {
    DV_KERAS_JOINS = 1,     /* It takes several inputs */
    DV_KERAS_OPERATION = 2, /* It is one of keras.ops, so a layer of this name is somebody's own */
    DV_KERAS_AUGMENTS = 4,  /* Up to Keras 3.15, its calls say training=True and are made without */
    DV_KERAS_DEPTHWISE = 8,
    DV_KERAS_POINTWISE = 16,   /* A convolution of 1 × 1 follows */
    DV_KERAS_UNITS_FIRST = 32, /* With the channels first, its kernel has the axes units, channels, H, W */
    DV_KERAS_LINE = 64,        /* It works along one axis, where its namesake works along two */
} DvKerasTrait;

/* A kind of layer. Tables of them end with {0}. */
struct DvKerasRow {
    const char *name;
    const DvValue *(*import)(DvKerasLayer *layer, const DvValue *x);
    /* Those that it understands, as "KEY=FORM|FORM KEY". A form is a value, or # for numbers, or ? for a
     * truth, or @ for an activation, or ~ for nulls. A key without forms acts only in training, or its
     * function checks it. */
    const char *arguments;
    const char *functions; /* Its names as an activation, between spaces */
    unsigned traits;
    DvOp op;
    DvCombine combine;
    DvCurve curve;
};

#define DV_KERAS_ROW(class_name, function, ...)                                                              \
    {                                                                                                        \
        class_name, .import = import_##function, .arguments = __VA_ARGS__                                    \
    }
#define DV_KERAS_FORMAT " data_format=channels_last|channels_first"

extern const DvKerasRow dv_keras_layers[], dv_keras_functions[], dv_keras_shapes[], dv_keras_products[];

/* The layers inside a MultiHeadAttention, in the order of their weights. */
#define DV_KERAS_ATTENTION_PARTS ((const char *const[]){"query", "key", "value", "output", NULL})

/* Entry `i` of a list, or a lone number that stands for all. */
double dv_keras_pick(const cJSON *item, int i, double fallback);
int dv_keras_pick_int(const cJSON *item, int i, int fallback);
double dv_keras_get_number(const DvKerasLayer *layer, const char *key, double fallback);
bool dv_keras_is_on(const DvKerasLayer *layer, const char *key, bool fallback);
bool dv_keras_has_value(const DvKerasLayer *layer, const char *key, const char *value);
bool dv_keras_has_channels_first(const DvKerasLayer *layer);

/* A bit for each axis under "axis", among `rank`. It fails for the batch's. The default is the last. */
unsigned dv_keras_get_axes(const DvKerasLayer *layer, int rank);
/* The same where there must be one. It gives 0 after failing. */
int dv_keras_get_axis(const DvKerasLayer *layer, int rank);

/* From a number or nested lists. `what` names it in a message. */
const DvValue *dv_keras_make_constant(DvBuilder *b, const cJSON *item, const char *what);
const DvValue *dv_keras_get_constant(const DvKerasLayer *layer, const char *key);
const DvValue *dv_keras_take_weight(DvKerasLayer *layer);
