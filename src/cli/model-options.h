/* The flags for what a model's file may not say. */
#pragma once

#include "cli/flags.h"
#include "io/model.h"

typedef struct {
    char *size, *architecture;
} DvModelOptions;

DvFlag dv_size_flag(char **size);
DvFlag dv_architecture_flag(char **architecture);

/* `located` gets the recipe's path, which the file borrows. Free it. */
bool dv_model_options_apply(const DvModelOptions *options, DvModelFile *file, char **located, GError **error);
