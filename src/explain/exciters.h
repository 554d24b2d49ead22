/* The seeds that excite each of one model's neurons most, found a few seeds at a time. */
#pragma once

#include "coverage/census.h"
#include "explain/neuron-reader.h"

/* One block, which g_free() frees. */
typedef struct {
    int n_neurons;
    int count;                     /* It is of this many seeds, from the first on */
    DvExciter of[][DV_N_EXCITERS]; /* As in a census, for the neurons of the one model */
} DvRanking;

DvRanking *dv_ranking_new(const DvModel *model);

static inline gsize dv_ranking_count_bytes(const DvRanking *ranking)
{
    return sizeof *ranking + sizeof *ranking->of * ranking->n_neurons;
}

/* How many of the seeds are worth ranking unasked: all, unless that would keep a core busy for minutes. */
int dv_ranking_get_goal(const DvModel *model, const DvSeeds *seeds);

/* Takes in the next seed. The reader must be of the model's last neuron, so that its pass has all layers. A
 * seed that cannot be read is passed over. */
bool dv_ranking_advance(DvRanking *ranking, DvNeuronReader *reader, const DvSeeds *seeds, GError **error);
