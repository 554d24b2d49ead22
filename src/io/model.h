/* A model's file, in any of the formats that docs/models.md lists. What a file is goes by its contents. */
#pragma once

#include "graph/builder.h"

/* How a file step parameters the axes of its input. */
typedef enum {
    DV_LAYOUT_FLAT,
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
    DvShape
        wanted; /* For sizes that the file leaves open. Without it they are DV_USUAL_SIDE, and 3 channels */
    const char *architecture; /* The path of a recipe, for a file of weights alone */

    /* A load that fails still sets what it has come to know. */
    DvGraph *graph;
    DvShape input;
    DvLayout layout;
    bool has_open_size;
    bool lacks_architecture;
    GArray *parts;       /* DvPart */
    GChecksum *checksum; /* SHA-256 of the file and of those that it needs */
} DvModelFile;

/* Messages name the file. */
bool dv_model_file_load(DvModelFile *file, const char *path, GError **error);
/* `folder` holds any external data, and may be NULL. Takes the bytes, so that they can go early. */
bool dv_model_file_decode(DvModelFile *file, GBytes *bytes, const char *folder, GError **error);
void dv_model_file_clear(DvModelFile *file);
/* Whether its ending is that of a model's file. */
bool dv_model_has_known_name(const char *path);

/* ---- For the readers ---- */

void dv_model_file_add_part(DvModelFile *file, const char *name, const char *op, bool supported);
/* Refuses, in one message, every operator that is not supported. */
bool dv_model_file_check_parts(const DvModelFile *file, GError **error);
/* Starts the graph. `sizes` leave out the batch, and have 0 or less where they are open. */
const DvValue *dv_model_file_begin(DvModelFile *file, DvBuilder *b, const double *sizes, int count,
                                   DvLayout layout);
bool dv_model_file_end(DvModelFile *file, DvBuilder *b, const DvValue *output, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvModelFile, dv_model_file_clear)
