#include "search/corpus.h"

#include <math.h>

/* TensorFuzz draws from the latest few inputs and one of any age. */
#define RECENT 5

/* Beyond this the oldest are forgotten. */
#define MOST_BYTES (64 << 20)
#define MOST_KEPT 1000

/* These never change, so copies of an ascent share them. Each is a GBytes. */
typedef struct {
    DvAscent *ascent;
    float logits[];
} Kept;

static void kept_free(gpointer data)
{
    dv_ascent_free(((Kept *)data)->ascent);
    g_free(data);
}

static const Kept *get_kept(const DvAscent *ascent, int index)
{
    return g_bytes_get_data(ascent->corpus->pdata[index], NULL);
}

static bool is_novel(const DvAscent *ascent, const float *logits, int count, double least)
{
    for (int i = 0; i < (int)ascent->corpus->len; i++) {
        double squares = 0;
        for (int c = 0; c < count; c++)
            squares += pow(get_kept(ascent, i)->logits[c] - logits[c], 2);
        if (squares <= least * least)
            return false;
    }
    return true;
}

static void consider(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item)
{
    const DvSuite *suite = ascent->suite;
    const int each = suite->task.regress ? 1 : suite->n_classes;
    const gsize size = sizeof(Kept) + sizeof(float) * each * suite->n_models;
    g_autofree Kept *kept = g_malloc0(size);
    for (int k = 0; k < suite->n_models; k++)
        for (int c = 0; c < each; c++)
            kept->logits[k * each + c] =
                suite->task.regress ? (float)(ascent->answers[k].value * DV_GAP_MARGIN / settings->gap)
                                    : dv_runner_get_logits(runner, item, k)[c];
    if (!is_novel(ascent, kept->logits, each * suite->n_models, settings->fuzz_distance))
        return;

    kept->ascent = dv_ascent_copy(ascent);
    g_ptr_array_set_size(kept->ascent->corpus, 0);
    if (ascent->corpus->len >= CLAMP(MOST_BYTES / dv_ascent_count_bytes(suite), 2 * RECENT, MOST_KEPT))
        g_ptr_array_remove_index(ascent->corpus, 0);
    Kept *taken = g_steal_pointer(&kept);
    g_ptr_array_add(ascent->corpus, g_bytes_new_with_free_func(taken, size, kept_free, taken));
}

void dv_corpus_turn(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item)
{
    consider(ascent, settings, runner, item);
    const int count = (int)ascent->corpus->len;
    const int back = dv_random_below(&ascent->random, MIN(count, RECENT) + 1);
    const int parent = back < MIN(count, RECENT) ? count - 1 - back : dv_random_below(&ascent->random, count);
    dv_ascent_return_to(ascent, get_kept(ascent, parent)->ascent);
}
