/* The seeds that a person has drawn. Each is a PNG in their data folder, in one folder for each size of
 * image, so that its findings can name it and be replayed. */
#pragma once

#include "io/input.h"

/* Free the result. */
char *dv_drawings_dup_folder(DvShape shape);

/* Adds a file that comes last in the folder's name order. */
bool dv_drawings_add(DvInput image, GError **error);
