/* The flags for what a model's file may not say. */
#pragma once

#include "cli/flags.h"
#include "io/model.h"

typedef struct {
    char *size, *architecture, *output;
} DvModelOptions;

DvFlag dv_size_flag(char **size);
DvFlag dv_architecture_flag(char **architecture);
DvFlag dv_output_name_flag(char **output);

/* The path of a model that is given on the command line. One with a name from Hugging Face is downloaded
 * first, if need be. Free the result. It is in download.c. */
char *dv_locate_model(const char *name, GError **error);

/* `located` gets the recipe's path, which the file borrows. Free it. */
bool dv_model_options_apply(const DvModelOptions *options, DvModelFile *file, char **located, GError **error);
