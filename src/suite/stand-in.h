/* What takes the place of a model's file that Diverge does not read, because an outside runtime answers for
 * it. */
#pragma once

#include "io/model-file.h"

/* Gives `file` the checksum of the file at `path`, and a graph without layers that takes `input` and gives so
 * many zeros. */
bool dv_stand_in_load(DvModelFile *file, const char *path, DvShape input, int outputs, GError **error);

/* The names of its nodes, which count as no layers. */
extern const char *const dv_stand_in_nodes[];
