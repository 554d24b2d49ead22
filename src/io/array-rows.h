/* Inputs of features as the entries of a .npy file: the rows of a table, or signals. */
#pragma once

#include "graph/shape.h"
#include "io/array.h"
#include "io/vector.h"

bool dv_array_rows_has_name(const char *path);

/* An entry's axes, less those of size 1, as a height and a width. Zeros if the file holds no such entries. */
DvShape dv_array_rows_measure(const char *path);

/* What the value at `index` of such an entry is called: "x5", or with two axes "x1_5". Free the result. */
char *dv_array_rows_name_feature(DvShape entry, int index);

/* Adds a DvVector for each entry. Entries with two axes need features with those names, which show that the
 * axes are in the models' order. */
bool dv_array_rows_load(const char *path, const DvFeatures *features, GPtrArray *vectors, GError **error);
