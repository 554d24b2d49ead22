/* Filters, sorts and groups a catalog's findings. */
#pragma once

#include "findings/catalog.h"

typedef enum {
    DV_JUDGED_ANY,
    DV_JUDGED_NOT,
    DV_JUDGED_DISSENTER_WRONG,
    DV_JUDGED_DISSENTER_RIGHT,
    DV_JUDGED_NOT_FAIR,
} DvJudged;

typedef enum {
    DV_SORT_ORDER,
    DV_SORT_DISTANCE,
    DV_SORT_STEPS,
    DV_SORT_NEW_NEURONS,
    DV_SORT_DISSENTER,
    DV_SORT_PAIR,
    DV_SORT_VERDICT,
    DV_SORT_GROUP_SIZE,
    DV_SORT_SURENESS,
} DvSort;

/* The names of both, for flags and actions. */
extern const char *const dv_judged_names[], *const dv_sort_names[];

/* A filter that is DV_UNSET lets everything through. */
typedef struct {
    int dissenter, others_say, dissenter_says, group;
    double most_distance; /* L2 */
    int most_steps, least_new_neurons;
    DvJudged judged;
    bool starred;

    bool grouped; /* Only the nearest finding of each group stands for it, unless one group is asked for */
    DvSort sort;
    bool reversed;
} DvQuery;

#define DV_QUERY_ALL                                                                                         \
    ((DvQuery){DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET, DV_UNSET, .least_new_neurons = DV_UNSET})

bool dv_query_filters(const DvQuery *query);
/* The same order and grouping, with no filter. */
DvQuery dv_query_unfiltered(const DvQuery *query);

typedef struct {
    const DvFinding *finding;
    int alike; /* How many of its group passed the filters, itself included */
} DvHit;

/* How often the others say one class and the dissenter another. */
#define DV_MATRIX_SIDE 12

typedef struct {
    bool of_tags; /* Then a row is a tag, and the two columns are the dissenter's answers to it */
    int side;     /* With many classes or tags, only those that occur most */
    int classes[DV_MATRIX_SIDE];
    int counts[DV_MATRIX_SIDE][DV_MATRIX_SIDE]; /* [the others'][the dissenter's] */
    int most;
} DvMatrix;

static inline int dv_matrix_count_columns(const DvMatrix *matrix)
{
    return matrix->of_tags ? 2 : matrix->side;
}

/* It never changes, so threads may share it. */
typedef struct {
    DvCatalog *catalog;
    DvMarks *marks;
    GArray *hits;        /* DvHit */
    GArray *split_seeds; /* The ints of the seeds on which the models disagree unchanged, whatever the query.
                            Only dv_query_run() lists them */
    int passed, total;   /* Findings, before any grouping */
    DvMatrix matrix;     /* Under every filter but those of the class pair */
} DvSelection;

DvSelection *dv_query_run(const DvQuery *query, DvCatalog *catalog, DvMarks *marks);

/* Of a selection, only the hits at these places. */
DvSelection *dv_selection_pick(const DvSelection *selection, const guint *places, guint count);
/* The same findings in a newer catalog of their folder. */
DvSelection *dv_selection_move(const DvSelection *selection, DvCatalog *catalog, DvMarks *marks,
                               GError **error);
DvSelection *dv_selection_ref(DvSelection *selection);
void dv_selection_unref(DvSelection *selection);

static inline const DvFinding *dv_selection_get(const DvSelection *selection, guint place)
{
    return g_array_index(selection->hits, DvHit, place).finding;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSelection, dv_selection_unref)
