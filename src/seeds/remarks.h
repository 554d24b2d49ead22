/* What the user should hear about single seeds, which only reading them can show. */
#pragma once

#include "graph/shape.h"

/* A sentence if an image shows nothing, or next to nothing; else NULL. It need not be freed. */
const char *dv_remark_on_pixels(const float *pixels, DvShape shape);

/* Those that have been made. Threads may share it. */
typedef struct DvRemarks DvRemarks;

DvRemarks *dv_remarks_new(void);
void dv_remarks_free(DvRemarks *remarks);

/* Warns, but once for a seed however often it is read, and for only a few seeds with the same sentence. */
void dv_remarks_make(DvRemarks *remarks, const char *sentence, const char *file, int seed);
