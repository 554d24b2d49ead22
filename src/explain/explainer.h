/* Works out an explanation bit by bit, coarse first and then sharper. It belongs to one thread at a time. */
#pragma once

#include "explain/explanation.h"

typedef struct {
    DvInput seed, input;
    int seed_class;
    int dissenter; /* Or DV_UNSET, to have it about the model that is nearest to giving up the seed's answer
                    */
} DvQuestion;

/* A runner that can explain, which is one on the CPU. It shares the weights of `like` if that is there too.
 * `like` may be NULL. */
DvRunner *dv_explainer_make_runner(const DvSuite *suite, const DvRunner *like, int threads, GError **error);

typedef struct DvExplainer DvExplainer;

/* It copies the inputs. */
DvExplainer *dv_explainer_new(DvSuite *suite, const DvQuestion *question);
void dv_explainer_free(DvExplainer *self);

/* Does one bit of the work, and more for up to `seconds`, and returns the explanation as it then stands. The
 * runner must be the same each time, and serve nothing else meanwhile. After a failure it cannot go on. */
DvExplanation *dv_explainer_advance(DvExplainer *self, DvRunner *runner, double seconds,
                                    GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvExplainer, dv_explainer_free)
