/* Every limit on what a file may ask for. docs/limits.md repeats them. */
#pragma once

#include "base/error.h"

#define DV_MAX_PIXELS 100000000             /* in one image */
#define DV_MAX_ELEMENTS (1 << 28)           /* in one tensor */
#define DV_MAX_NODES 100000                 /* in one graph */
#define DV_MAX_CLASSES 1000000              /* in a model's output */
#define DV_MAX_WORK 2e11                    /* multiplications in one pass of a model */
#define DV_MAX_FOLDED 2e9                   /* values moved or computed while one is imported */
#define DV_MAX_CALL_DEPTH 64                /* functions of a model that call each other */
#define DV_MAX_EXPANDED_BYTES (256u << 20)  /* in all calls of those functions */
#define DV_MAX_WINDOW 1024                  /* a kernel's side, stride, dilation or padding */
#define DV_MAX_MODELS 16                    /* in one suite */
#define DV_MAX_JSON_DEPTH 64                /* nested arrays and objects */
#define DV_MAX_JSON_BYTES (64u << 20)       /* in one JSON file */
#define DV_MAX_TEXT_BYTES (256u << 20)      /* in a CSV file or a list, once unpacked */
#define DV_MAX_COLUMNS 100000               /* features in a table */
#define DV_MAX_VOCABULARY 10000000          /* features that lists can name */
#define DV_MAX_FILE_BYTES ((gsize)G_MAXINT) /* in any other file, once unpacked */
#define DV_MAX_KEPT_BYTES (1u << 26)        /* in the findings that one seed's search keeps */
#define DV_MAX_TIMELINE_BYTES (1u << 30)    /* in the window's steps of one ascent */
#define DV_MAX_THREADS 1024
#define DV_MAX_BATCH 65536
#define DV_MAX_SYNTHETIC 1000000
#define DV_MAX_EPOCHS 10000

/* The bytes that the machine, and the process's own limit, can spare. */
double dv_count_memory(void);

/* Refuses a need for more. */
bool dv_check_memory(double bytes, GError **error);
