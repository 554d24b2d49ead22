/* The flags for what a model's file may not say. */
#pragma once

#include "io/model.h"

typedef struct {
    char *size, *architecture;
} DvModelOptions;

#define DV_SIZE_OPTION(size)                                                                                 \
    {                                                                                                        \
        "size", 0, 0, G_OPTION_ARG_STRING, &(size),                                                          \
            N_("The input's size, for a model that leaves it open."), N_("WIDTHxHEIGHT[xCHANNELS]")          \
    }
#define DV_MODEL_OPTIONS(options)                                                                            \
    DV_SIZE_OPTION((options).size),                                                                          \
    {                                                                                                        \
        "architecture", 0, 0, G_OPTION_ARG_FILENAME, &(options).architecture,                                \
            N_("A recipe for the layers, if the file holds weights alone."), N_("RECIPE")                    \
    }

/* Leaves `shape` alone if `text` is NULL. */
bool dv_parse_size(const char *text, DvShape *shape, GError **error);
bool dv_model_options_apply(DvModelOptions *options, DvModelFile *file, GError **error);
void dv_model_options_clear(DvModelOptions *options);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvModelOptions, dv_model_options_clear)
