/* What a reader makes of a model's file, and the steps that the readers share. */
#pragma once

#include "base/digest.h"
#include "graph/builder.h"
#include "io/hub/config.h"

/* How a file orders the axes of its input. */
typedef enum {
    DV_LAYOUT_FLAT, /* A vector, which may have spare axes of size 1 */
    DV_LAYOUT_NCHW,
    DV_LAYOUT_NHWC,
} DvLayout;

/* A node or a layer, as the file has it. */
typedef struct {
    char *name, *op;
    bool supported;
} DvPart;

#define DV_USUAL_SIDE 224

typedef struct {
    /* Set these first, or leave them 0. */
    DvShape wanted;           /* For sizes that the file leaves open; else DV_USUAL_SIDE, and 3 channels */
    const char *architecture; /* The path of a recipe, for a file of weights alone */
    const char *output;       /* The name of the ONNX output that holds the scores */

    /* A load that fails still sets what it has come to know. */
    DvGraph *graph;
    DvShape input;
    DvLayout layout;
    bool has_two_axes; /* Beside the batch: a grey image, or a signal of several channels */
    bool has_open_size;
    bool lacks_architecture;
    GStrv outputs;       /* Those that could be the scores */
    DvHubConfig *config; /* Of a folder from Hugging Face, whose size comes before `wanted`; or NULL */
    GArray *parts;       /* DvPart */
    DvDigest *checksum;  /* SHA-256 of the file and of those that it needs */
} DvModelFile;

void dv_model_file_clear(DvModelFile *file);

/* The image that the model most likely takes, or zeros. */
DvShape dv_model_file_guess_image(const DvModelFile *file);

/* Whether it can take features, which then fill its input in row-major order. */
static inline bool dv_model_file_takes_features(const DvModelFile *file)
{
    return file->layout == DV_LAYOUT_FLAT || file->has_two_axes;
}

/* ---- For the readers ---- */

void dv_model_file_add_part(DvModelFile *file, const char *name, const char *op, bool supported);
/* Refuses, in one message, every operator that is not supported. `way_on` is a sentence on what to do. */
bool dv_model_file_check_parts(const DvModelFile *file, const char *way_on, GError **error);
/* Starts the graph. `sizes` leave out the batch, and have 0 or less where they are open. */
const DvValue *dv_model_file_begin(DvModelFile *file, DvBuilder *b, const double *sizes, int count,
                                   DvLayout layout);
bool dv_model_file_end(DvModelFile *file, DvBuilder *b, const DvValue *output, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvModelFile, dv_model_file_clear)
