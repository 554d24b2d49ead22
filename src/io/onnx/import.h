/* What the files of the ONNX reader share. */
#pragma once

#include "base/numbers.h"
#include "io/onnx/onnx.h"
#include "onnx.pb-c.h"

typedef struct {
    DvBuilder *b;
    const Pb__Model *model;
    gint64 opset;
    gint64 batch;         /* As the input fixes it; the graph is built for one */
    const char *folder;   /* Of external data, or NULL */
    GChecksum *checksum;  /* Takes in external data, unless it is NULL */
    GHashTable *stored;   /* name → Pb__Tensor, decoded when it is first read */
    GHashTable *values;   /* name → DvValue */
    const Pb__Node *node; /* In hand */
} DvOnnxImport;

/* ---- read.c ---- */

/* The model must have a graph, and outlive the import. */
DvOnnxImport dv_onnx_import_begin(const Pb__Model *model);
void dv_onnx_import_clear(DvOnnxImport *im);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvOnnxImport, dv_onnx_import_clear)
/* Once the input is among the values: imports every node, and returns the named value. */
const DvValue *dv_onnx_import_nodes(DvOnnxImport *im, const char *output);
const DvValue *dv_onnx_look_up(DvOnnxImport *im, const char *name);

/* ---- tensors.c ---- */

DvNumberType dv_onnx_get_type(gint64 code);
const DvValue *dv_onnx_decode_tensor(DvOnnxImport *im, const Pb__Tensor *tensor);

/* ---- node.c: the node in hand. ---- */

const Pb__Attribute *dv_onnx_find(const DvOnnxImport *im, const char *name);
/* An integer, clamped to half an int's range, or a float. */
int dv_onnx_int(const DvOnnxImport *im, const char *name, int fallback);
float dv_onnx_float(const DvOnnxImport *im, const char *name, float fallback);
bool dv_onnx_says(const DvOnnxImport *im, const char *name, const char *text);
bool dv_onnx_has_input(const DvOnnxImport *im, gsize index);
const DvValue *dv_onnx_input(DvOnnxImport *im, gsize index);
/* The same, if it does not depend on the model's input. */
const DvValue *dv_onnx_constant(DvOnnxImport *im, gsize index);
/* Whole numbers, which older opsets give as an attribute and newer ones as an input. Without either,
 * NULL. */
#define DV_NO_INPUT G_MAXSIZE
const DvValue *dv_onnx_list(DvOnnxImport *im, const char *name, gsize index);
/* Entry `i` of such a list, clamped like an attribute; `fallback` if there is no list or no such entry. */
int dv_onnx_at(const DvValue *list, int i, int fallback);
DvDims dv_onnx_to_dims(DvOnnxImport *im, const DvValue *list);
/* A bit for each axis in the list. */
unsigned dv_onnx_to_axes(DvOnnxImport *im, const DvValue *list, int rank);
/* A float that older opsets give as an attribute. */
float dv_onnx_scalar(DvOnnxImport *im, const char *name, gsize index, float fallback);
/* The name that the model's author would know its layer by. Free it. */
char *dv_onnx_name_layer(const Pb__Node *node);

/* ---- The operators: a function and a row for each, in three files. ---- */

typedef struct DvOnnxRow DvOnnxRow;

struct DvOnnxRow {
    const char *name;
    /* `x` is the first input, and is NULL only if the row says that there is none. */
    const DvValue *(*import)(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row);
    bool has_no_input;
    DvOp op; /* These are for functions that serve several rows */
    DvCombine combine;
    DvCurve curve;
};

#define ROW(name, function, ...)                                                                             \
    {                                                                                                        \
        name, .import = import_##function, __VA_ARGS__                                                       \
    }

/* Each ends with a row that has no name. */
extern const DvOnnxRow dv_onnx_layer_rows[], dv_onnx_math_rows[], dv_onnx_shape_rows[];
/* NULL if the operator is not supported. */
const DvOnnxRow *dv_onnx_find_row(const Pb__Node *node);
