#include "teach/folds.h"

#include "base/text.h"

#define MOST_BOXES 24

static int count_blocks(const DvFolds *folds, int model)
{
    return dv_suite_get_blocks(folds->suite, model)->n_blocks;
}

/* Unfolds the blocks above `depth`, and returns how many boxes that shows. */
static int unfold_to(DvFolds *folds, int model, int depth)
{
    const DvBlockTree *tree = dv_suite_get_blocks(folds->suite, model);
    int boxes = 0;
    for (int b = 0; b < tree->n_blocks; b++) {
        folds->unfolded[model][b] = tree->blocks[b].depth < depth && !dv_block_tree_is_leaf(tree, b);
        boxes += !folds->unfolded[model][b] && tree->blocks[b].depth <= depth;
    }
    folds->serial++;
    return boxes;
}

void dv_folds_reset(DvFolds *folds)
{
    for (int k = 0; k < folds->suite->n_models; k++) {
        int depth = 1;
        while (unfold_to(folds, k, depth) < dv_suite_get_blocks(folds->suite, k)->n_vertices &&
               unfold_to(folds, k, depth + 1) <= MOST_BOXES)
            depth++;
        unfold_to(folds, k, depth);
    }
}

void dv_folds_unfold_all(DvFolds *folds)
{
    for (int k = 0; k < folds->suite->n_models; k++)
        unfold_to(folds, k, G_MAXINT);
}

DvFolds *dv_folds_new(const DvSuite *suite)
{
    DvFolds *folds = g_new0(DvFolds, 1);
    folds->suite = suite;
    for (int k = 0; k < suite->n_models; k++) {
        folds->unfolded[k] = g_new0(bool, count_blocks(folds, k));
        folds->found[k] = g_new0(bool, count_blocks(folds, k));
    }
    dv_folds_reset(folds);
    return folds;
}

void dv_folds_free(DvFolds *folds)
{
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        g_free(folds->unfolded[k]);
        g_free(folds->found[k]);
    }
    g_free(folds);
}

void dv_folds_set(DvFolds *folds, DvBlockId id, bool unfolded)
{
    if (id.block == 0 || dv_suite_has_leaf(folds->suite, id) ||
        folds->unfolded[id.model][id.block] == unfolded)
        return;
    folds->unfolded[id.model][id.block] = unfolded;
    folds->serial++;
}

static DvBlockId get_parent(const DvFolds *folds, DvBlockId id)
{
    return (DvBlockId){id.model, dv_suite_get_block(folds->suite, id)->parent};
}

void dv_folds_reveal(DvFolds *folds, DvBlockId id)
{
    for (id = get_parent(folds, id); id.block > 0; id = get_parent(folds, id))
        dv_folds_set(folds, id, true);
}

DvBlockId dv_folds_get_shown(const DvFolds *folds, DvBlockId id)
{
    DvBlockId shown = id;
    for (; id.block > 0; id = get_parent(folds, id))
        shown = folds->unfolded[id.model][id.block] ? shown : id;
    return shown;
}

void dv_folds_search(DvFolds *folds, const char *text)
{
    g_autofree char *sought = g_strstrip(dv_text_fold(text));
    folds->is_searching = sought[0] != '\0';
    folds->n_found = 0;
    for (int k = 0; k < folds->suite->n_models; k++) {
        for (DvBlockId id = {k, 1}; id.block < count_blocks(folds, k); id.block++) {
            g_autofree char *name = dv_text_fold(dv_suite_get_block(folds->suite, id)->name);
            const char *kind =
                dv_vertex_get_kind(dv_suite_get_vertex(folds->suite, id), folds->suite->models[k].graph);
            folds->found[k][id.block] =
                folds->is_searching &&
                (strstr(name, sought) || (dv_suite_has_leaf(folds->suite, id) && g_str_equal(kind, sought)));
            folds->n_found += folds->found[k][id.block];
        }
    }
}

bool dv_folds_holds_found(const DvFolds *folds, DvBlockId id)
{
    return memchr(folds->found[id.model] + id.block, true,
                  dv_suite_get_block(folds->suite, id)->end - id.block) != NULL;
}

DvBlockId dv_folds_find_next(const DvFolds *folds, DvBlockId from, int direction)
{
    if (folds->n_found == 0)
        return DV_NO_BLOCK_ID;
    const int n = folds->suite->n_models;
    DvBlockId id = from.model >= 0 ? from : (DvBlockId){0, 0};
    do {
        id.block += direction;
        if (id.block < 0 || id.block >= count_blocks(folds, id.model)) {
            id.model = (id.model + direction + n) % n;
            id.block = direction > 0 ? 0 : count_blocks(folds, id.model) - 1;
        }
    } while (!folds->found[id.model][id.block]);
    return id;
}

int dv_folds_rank_found(const DvFolds *folds, DvBlockId id)
{
    if (id.model < 0 || !folds->found[id.model][id.block])
        return 0;
    int rank = 0;
    for (int k = 0; k <= id.model; k++)
        for (int b = 0; b < (k < id.model ? count_blocks(folds, k) : id.block + 1); b++)
            rank += folds->found[k][b];
    return rank;
}
