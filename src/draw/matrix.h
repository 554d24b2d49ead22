/* "The others say, the dissenter says", as a grid of counts. */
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
