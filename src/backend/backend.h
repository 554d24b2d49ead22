/* What runs a graph. A network is a graph prepared for one back end; threads may share it. A pass holds the
 * buffers for one batch, and belongs to one thread. An input's results do not depend on its batch. */
#pragma once

#include <gio/gio.h>

#include "base/pool.h"
#include "graph/graph.h"

typedef struct DvBackend DvBackend;

/* Back ends extend these two. */
typedef struct {
    const DvBackend *backend;
    const DvGraph *graph;
} DvNetwork;

typedef struct {
    const DvNetwork *network;
    int capacity;
    guint64 noise; /* Training sets it for each example, to decide what dropouts drop. With 0 they keep all */
    int last;      /* Its owner may set it before the first pass. On the CPU passes then end at this node */
    DvPool *pool;  /* Its owner may set it. These threads then share the large layers */
} DvPass;

/* On the CPU, so many items of a batch share each fetch of a dense network's weights. */
#define DV_GROUP_OF_ITEMS 8

#define DV_WHOLE_MAP (-1)

/* One term of an objective: `weight` times a value of any node, for one item of the batch. */
typedef struct {
    int item, node, channel;
    int position; /* y * width + x, or DV_WHOLE_MAP for the channel's mean */
    float weight;
} DvTerm;

/* One model's share of the objectives of a batch. The terms of one item stand together. */
typedef struct {
    const DvTerm *terms;
    int count;
} DvTerms;

typedef struct {
    float low, high;
} DvRange;

/* Where to put the gradient to one node's values. */
typedef struct {
    int node; /* Not before the first that can be trained */
    float *gradient;
} DvTap;

/* Where a backward pass leaves its results. Each may be NULL. */
typedef struct {
    float *inputs;     /* [item][input size]. Added to, so that several models can share it */
    float *parameters; /* Each trainable node's weights and then its bias, in graph order. Added to. Not on a
                          card */
    const DvRect
        *windows;     /* For each item, the only part of its gradient that is needed, if that is not empty */
    const DvTap *tap; /* For one item, and not on a card. Only what has to do with the window is set */
} DvGradients;

/* What will be asked of a node after every forward pass. */
typedef struct {
    bool values, means;
    bool on_demand; /* Its values come down with dv_pass_fetch() */
} DvWatch;

/* How many items would fit. */
typedef struct {
    double in_memory; /* In what is free, in all passes together */
    int in_pass;
} DvRoomLeft;

struct DvBackend {
    const char *device;  /* As --device names it */
    const char *kernels; /* The instruction set */

    DvNetwork *(*network_new)(const DvBackend *backend, const DvGraph *graph, GError **error);
    void (*network_reload)(DvNetwork *network);
    void (*network_free)(DvNetwork *network);
    DvPass *(*pass_new)(const DvNetwork *network, int capacity, GError **error);
    void (*pass_free)(DvPass *pass);

    /* These two take the passes of several models, which see the same inputs. Any of them may be NULL. On a
     * card they must have been joined, and they then run side by side. */
    bool (*forward)(DvPass *const *passes, int n_passes, const float *inputs, int count,
                    GCancellable *cancellable, GError **error);
    bool (*backward)(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                     GCancellable *cancellable, GError **error);
    bool (*read)(DvPass *pass, int item, int node, float *values, GError **error);
    DvRange (*reduce)(const DvPass *pass, int item, int node, float *above_low);

    /* Only a card has these three. */
    bool (*join)(DvPass *const *passes, const DvWatch *const *watches, int n_passes, GError **error);
    bool (*fetch)(DvPass *pass, GError **error);
    DvRoomLeft (*measure_room)(const DvNetwork *network);
};

/* The graph must outlive the network, and the network its passes. */
static inline DvNetwork *dv_network_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    return backend->network_new(backend, graph, error);
}

/* Takes up the graph's weights again, after training has changed them. Not on a card. */
static inline void dv_network_reload(DvNetwork *network)
{
    network->backend->network_reload(network);
}

static inline void dv_network_free(DvNetwork *network)
{
    network->backend->network_free(network);
}

static inline DvPass *dv_pass_new(const DvNetwork *network, int capacity, GError **error)
{
    return network->backend->pass_new(network, capacity, error);
}

static inline void dv_pass_free(DvPass *pass)
{
    pass->network->backend->pass_free(pass);
}

/* Says, once and before their first forward pass, that passes of one capacity will run together. Each has a
 * watch for each node. On a card what is watched comes down with each pass, and nothing else can be reduced.
 */
static inline bool dv_passes_join(DvPass *const *passes, const DvWatch *const *watches, int n_passes,
                                  GError **error)
{
    const DvBackend *backend = passes[0]->network->backend;
    return !backend->join || backend->join(passes, watches, n_passes, error);
}

/* For a caller that will read many nodes. A card then sends all that are watched on demand at once, for the
 * whole batch and for all passes that are joined to this one. */
static inline bool dv_pass_fetch(DvPass *pass, GError **error)
{
    return !pass->network->backend->fetch || pass->network->backend->fetch(pass, error);
}

/* Runs `count` inputs, which lie one after another. Cancelling takes effect between nodes, or on a card
 * between passes. */
static inline bool dv_pass_forward(DvPass *pass, const float *inputs, int count, GCancellable *cancellable,
                                   GError **error)
{
    return pass->network->backend->forward(&pass, 1, inputs, count, cancellable, error);
}

/* The gradient of the sum of `terms` at the last forward pass. */
static inline bool dv_pass_backward(DvPass *pass, const DvTerm *terms, int n_terms, DvGradients gradients,
                                    GCancellable *cancellable, GError **error)
{
    const DvTerms own = {terms, n_terms};
    return pass->network->backend->backward(&pass, &own, 1, gradients, cancellable, error);
}

/* Copies out all of a node's values. That can fail only on a card, for a node that is not watched. */
static inline bool dv_pass_read(DvPass *pass, int item, int node, float *values, GError **error)
{
    return pass->network->backend->read(pass, item, node, values, error);
}

/* Returns the range of a node's values, and sets how far each channel's mean lies above its low end. That is
 * exactly 0 for a channel that sits at the low end, which a mean minus the low end would not be. */
static inline DvRange dv_pass_reduce(const DvPass *pass, int item, int node, float *above_low)
{
    return pass->network->backend->reduce(pass, item, node, above_low);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNetwork, dv_network_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvPass, dv_pass_free)
