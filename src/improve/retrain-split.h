/* The examples of a retraining. Whatever any arm trains on, its seed is kept out of the test set, and the
 * findings that are held out come from other seeds than those that are added. */
#pragma once

#include "improve/retrain-options.h"

typedef struct {
    const DvSeeds *seeds; /* NULL if it has an input of its own */
    int index;
    DvInput input;
    double answer;
    float *features; /* What the frozen layers make of it, once that is known */
} DvItem;

/* Each holds DvItem. */
typedef struct {
    GPtrArray *all; /* Owns them */
    GPtrArray *training, *test, *held_out, *added[DV_N_ARMS];
} DvRetrainSplit;

/* Of the training data and of the test set it takes at most `most` each. Clear it even after a failure. */
bool dv_retrain_split_gather(DvRetrainSplit *split, const DvRetraining *job, const DvRunner *runner,
                             int model, int most, const DvRunContext *context, GError **error);
void dv_retrain_split_clear(DvRetrainSplit *split);

/* Runs `body`, the frozen layers, on every item. */
bool dv_retrain_split_freeze(DvRetrainSplit *split, const DvGraph *body, const DvRunContext *context,
                             GError **error);

/* Sets `size` values: its features if it has them, and else its input. */
bool dv_item_read(const DvItem *item, float *values, gsize size, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvRetrainSplit, dv_retrain_split_clear)
