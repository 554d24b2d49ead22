/* "The others say, the dissenter says", as a grid of counts. For tags it is a row of two counts for each. */
#pragma once

#include "draw/canvas.h"
#include "findings/query.h"

/* A class pair. Either half may be DV_UNSET, for a whole row or column. */
typedef struct {
    int others_say, dissenter_says;
} DvPair;

void dv_matrix_draw(const DvMatrix *matrix, const char *const *class_names, DvPair chosen,
                    const DvCanvas *canvas, DvBox box);

/* The pair at a point: a cell, or by its label a row or a column. */
DvPair dv_matrix_find(const DvMatrix *matrix, const char *const *class_names, DvBox box, double em, double x,
                      double y);

/* How many findings a pair has. */
int dv_matrix_count(const DvMatrix *matrix, DvPair pair);

/* The pair of a cell. */
DvPair dv_matrix_get_pair(const DvMatrix *matrix, int row, int column);

/* The pair that is some rows and columns on from another. Before the first stands "any". */
DvPair dv_matrix_step(const DvMatrix *matrix, DvPair pair, int down, int right);

const char *dv_matrix_name_row(const DvMatrix *matrix, const char *const *class_names, int row);
const char *dv_matrix_name_column(const DvMatrix *matrix, const char *const *class_names, int column);
