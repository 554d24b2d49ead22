/* Which blocks of a suite's models are unfolded, and which of them a search by name has found. */
#pragma once

#include "suite/suite.h"

/* A block of a suite. `model` is -1 for none. */
typedef struct {
    int model, block;
} DvBlockId;

#define DV_NO_BLOCK_ID ((DvBlockId){-1, -1})

typedef struct {
    const DvSuite *suite;
    bool *unfolded[DV_MAX_MODELS]; /* For each block. A leaf never is, and the whole model always */
    bool *found[DV_MAX_MODELS];
    int n_found;
    bool is_searching;
    guint serial; /* Rises whenever a block folds or unfolds */
} DvFolds;

/* Each model is unfolded as far as leaves it about two dozen boxes. The suite must outlive the result. */
DvFolds *dv_folds_new(const DvSuite *suite);
void dv_folds_free(DvFolds *folds);
void dv_folds_reset(DvFolds *folds);
void dv_folds_unfold_all(DvFolds *folds);

/* Does nothing to a leaf, or to a whole model. */
void dv_folds_set(DvFolds *folds, DvBlockId id, bool unfolded);
/* Unfolds all that holds a block. */
void dv_folds_reveal(DvFolds *folds, DvBlockId id);
/* The outermost folded block that holds this one, or else itself. */
DvBlockId dv_folds_get_shown(const DvFolds *folds, DvBlockId id);

/* Finds the blocks whose name holds `text`, in any letter case, and the leaves of that kind. */
void dv_folds_search(DvFolds *folds, const char *text);
/* Whether a block has been found, or any in it. */
bool dv_folds_holds_found(const DvFolds *folds, DvBlockId id);
/* The found block after (+1) or before (-1) `from`, going round; or none. */
DvBlockId dv_folds_find_next(const DvFolds *folds, DvBlockId from, int direction);
/* Which of those found a block is, from 1 on, or 0. */
int dv_folds_rank_found(const DvFolds *folds, DvBlockId id);

static inline bool dv_block_ids_equal(DvBlockId a, DvBlockId b)
{
    return a.model == b.model && a.block == b.block;
}

static inline const DvLayerBlock *dv_suite_get_block(const DvSuite *suite, DvBlockId id)
{
    return &dv_suite_get_blocks(suite, id.model)->blocks[id.block];
}

/* The vertex that gives a block's output. */
static inline const DvVertex *dv_suite_get_vertex(const DvSuite *suite, DvBlockId id)
{
    return dv_block_tree_get_last(dv_suite_get_blocks(suite, id.model), id.block);
}

static inline bool dv_suite_has_leaf(const DvSuite *suite, DvBlockId id)
{
    return dv_block_tree_is_leaf(dv_suite_get_blocks(suite, id.model), id.block);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFolds, dv_folds_free)
