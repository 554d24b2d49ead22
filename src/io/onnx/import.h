/* What the files of the ONNX reader share. */
#pragma once

#include "base/digest.h"
#include "base/numbers.h"
#include "io/onnx/onnx.h"
#include "io/onnx/types.h"
#include "onnx.pb-c.h"

#define DV_ONNX_OLDEST_OPSET 7

/* A node to import, with the version of the operators that it was written for. */
typedef struct {
    const Pb__Node *node;
    gint64 opset;
} DvOnnxStep;

typedef struct {
    DvBuilder *b;
    const Pb__Model *model;
    gint64 batch;        /* As the input fixes it; the graph is built for one */
    const char *folder;  /* Of external data, or NULL */
    DvDigest *checksum;  /* Takes in external data, unless it is NULL */
    GHashTable *stored;  /* name → Pb__Tensor, decoded when it is first read */
    GHashTable *values;  /* name → DvValue */
    GHashTable *types;   /* name → DvOnnxType */
    GPtrArray *branches; /* Pb__Graph, that have been unpacked */
    GArray *steps;       /* DvOnnxStep */

    /* The step in hand. Its output has the type of its first input, unless the operator sets another. */
    const Pb__Node *node;
    gint64 opset;
    DvOnnxType type;
    bool withholds; /* Its first output has no gradient, and is left undefined */
} DvOnnxImport;

static inline const char *dv_onnx_text(const char *optional)
{
    return optional ? optional : "";
}

/* ---- read.c ---- */

/* The model must have a graph, and outlive the import. */
DvOnnxImport dv_onnx_import_begin(const Pb__Model *model);
void dv_onnx_import_clear(DvOnnxImport *im);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvOnnxImport, dv_onnx_import_clear)
/* Imports one node, unless it is not supported. */
void dv_onnx_import_step(DvOnnxImport *im, DvOnnxStep step);
/* Once the steps are planned and the input is defined: imports every step, and returns the named value. */
const DvValue *dv_onnx_import_steps(DvOnnxImport *im, const char *output);

/* ---- functions.c ---- */

/* Sets the steps to the graph's nodes, with the body of each local function in place of its calls. */
bool dv_onnx_expand_functions(DvOnnxImport *im);

/* ---- order.c ---- */

/* Keeps only the steps that `output` needs, each after those that it reads, and otherwise in their order. */
bool dv_onnx_order_steps(DvOnnxImport *im, const char *output);

/* ---- tensors.c ---- */

/* Its size is 0 if the type cannot be read. */
DvNumberType dv_onnx_get_type(gint64 code);
bool dv_onnx_is_whole(DvOnnxType type);
/* A constant of zeros of that type. */
DvValue *dv_onnx_new_constant(DvOnnxImport *im, DvDims dims, DvOnnxType type);
/* Messages call it `name`, which must outlive the import. */
const DvValue *dv_onnx_decode_tensor(DvOnnxImport *im, const Pb__Tensor *tensor, const char *name);
void dv_onnx_define(DvOnnxImport *im, const char *name, const DvValue *value, DvOnnxType type);
const DvValue *dv_onnx_look_up(DvOnnxImport *im, const char *name);
/* Of a value that has been looked up. */
DvOnnxType dv_onnx_type_of(const DvOnnxImport *im, const char *name);

/* ---- node.c: the node in hand. ---- */

const Pb__Attribute *dv_onnx_find(const DvOnnxImport *im, const char *name);
/* An integer, clamped to half an int's range, or a finite float. */
int dv_onnx_int(const DvOnnxImport *im, const char *name, int fallback);
float dv_onnx_float(const DvOnnxImport *im, const char *name, float fallback);
/* The index of an attribute's text among `choices`, which end with NULL. The first is the default. */
int dv_onnx_choose(const DvOnnxImport *im, const char *name, const char *const *choices);
bool dv_onnx_has_input(const DvOnnxImport *im, gsize index);
const DvValue *dv_onnx_input(DvOnnxImport *im, gsize index);
/* The same, if it does not depend on the model's input. */
const DvValue *dv_onnx_constant(DvOnnxImport *im, gsize index);
/* Whole numbers, which older opsets give as an attribute and newer ones as an input. Without either,
 * NULL. */
#define DV_NO_INPUT G_MAXSIZE
const DvValue *dv_onnx_list(DvOnnxImport *im, const char *name, gsize index);
/* The same for a list that must have `count` entries if it is there. */
const DvValue *dv_onnx_list_of(DvOnnxImport *im, const char *name, gsize index, int count);
/* Entry `i` of such a list, clamped like an attribute; `fallback` if there is no list or no such entry. */
int dv_onnx_at(const DvValue *list, int i, int fallback);
DvDims dv_onnx_to_dims(DvOnnxImport *im, const DvValue *list);
/* A bit for each axis in the list. */
unsigned dv_onnx_to_axes(DvOnnxImport *im, const DvValue *list, int rank);
/* A float that older opsets give as an attribute. It may be infinite. */
float dv_onnx_scalar(DvOnnxImport *im, const char *name, gsize index, float fallback);
/* Fails for arithmetic that whole numbers do otherwise than floats. */
const DvValue *dv_onnx_refuse_whole(DvOnnxImport *im);
/* The node's own name, or else its output's. */
const char *dv_onnx_name_node(const Pb__Node *node);
/* Puts the node in front of the builder's error. */
void dv_onnx_blame(DvOnnxImport *im, const Pb__Node *node);
/* The name that the model's author would know its layer by. Free it. */
char *dv_onnx_name_layer(const Pb__Node *node);

/* ---- The operators: a function and a row for each, in the files ops-*.c. ---- */

typedef struct DvOnnxRow DvOnnxRow;

struct DvOnnxRow {
    const char *name;
    /* `x` is the first input, and is NULL only if the operator takes none. */
    const DvValue *(*import)(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row);
    gsize most_inputs;
    /* All that the function reads, or that cannot change the result. Each has a letter for its type: "i"
     * for an integer, "f" for a float, "s" for a string, "t" for a tensor, "g" for a graph, and a capital for
     * a list. */
    const char *attributes;
    DvOp op; /* These are for functions that serve several rows */
    DvCombine combine;
    DvCurve curve;
    double (*function)(double x);
    bool swaps;
};

#define MANY G_MAXSIZE
#define ROW(name, function, inputs, ...)                                                                     \
    {                                                                                                        \
        name, .import = import_##function, .most_inputs = (inputs), .attributes = __VA_ARGS__                \
    }

/* Each ends with a row that has no name. */
extern const DvOnnxRow dv_onnx_constant_rows[], dv_onnx_layer_rows[], dv_onnx_logic_rows[],
    dv_onnx_math_rows[], dv_onnx_shape_rows[], dv_onnx_product_rows[], dv_onnx_resize_rows[],
    dv_onnx_classical_rows[];

/* ---- ops-layers.c: what others share with it. `n` is how many axes a window slides along. ---- */

#define DV_ONNX_WINDOW "auto_pad:s dilations:I kernel_shape:I pads:I strides:I "

typedef enum {
    DV_ONNX_AS_LISTED,
    DV_ONNX_VALID,
    DV_ONNX_SAME_UPPER,
    DV_ONNX_SAME_LOWER,
} DvOnnxPadding;

/* With one axis beside the channels, it is a map of one row. */
const DvValue *dv_onnx_to_map(DvOnnxImport *im, const DvValue *x);
DvOnnxPadding dv_onnx_get_padding(const DvOnnxImport *im);
/* With only the padding that is listed. `weights` are a map, or NULL. */
DvWindow dv_onnx_read_window(DvOnnxImport *im, int n, const DvValue *weights);
/* Adds the bias, and undoes dv_onnx_to_map(). */
const DvValue *dv_onnx_finish_window(DvOnnxImport *im, const DvValue *y, int n);
/* x over its L1 or L2 length along an axis. */
const DvValue *dv_onnx_normalise(DvOnnxImport *im, const DvValue *x, int axis, int power);

/* ---- branches.c ---- */

/* Gives each If among the steps, as further inputs, all that its branches read. */
bool dv_onnx_note_branches(DvOnnxImport *im);
const DvValue *dv_onnx_import_choice(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row);

/* ---- support.c ---- */

/* Whether it is ONNX's own domain. */
bool dv_onnx_is_standard(const char *domain);
/* The version of that domain in a list of opsets, or `fallback`. */
gint64 dv_onnx_find_opset(Pb__Opset *const *opsets, gsize count, gint64 fallback);
/* NULL if the operator is not supported. */
const DvOnnxRow *dv_onnx_find_row(const Pb__Node *node);
/* The first attribute that is unknown, has another type or comes twice; or NULL. */
const char *dv_onnx_find_stray_attribute(const DvOnnxRow *row, const Pb__Node *node);
/* Adds each step to the file's parts, and refuses all operators and attributes that are not understood. */
bool dv_onnx_check_support(const DvOnnxImport *im, DvModelFile *file, GError **error);
