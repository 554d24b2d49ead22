#include "teach/decision-map.h"

#include "base/shared.h"
#include "search/task/tags.h"
#include "search/task/task.h"

enum {
    COARSEST = 32,
    N_COARSEST = (DV_MAP_COLUMNS / COARSEST + 1) * (DV_MAP_ROWS / COARSEST + 1),
};

/* The spacing of the coarsest grid that a cell lies on. */
static int get_spacing(DvMapCell cell)
{
    const int bits = cell.column | cell.row | COARSEST;
    return bits & -bits;
}

static int get_index(DvMapCell cell)
{
    return cell.row * DV_MAP_COLUMNS + cell.column;
}

typedef enum {
    AT_FIRST_EDGES, /* Where a model gives up its answer to the seed */
    AT_ANY_EDGES,
    EVERYWHERE,
} Where;

/* The cells of one grid that lie there. */
typedef struct {
    int spacing;
    Where where;
} Stage;

/* Slow models get through only the first of these. The last find the islands that no edge has led to. */
static const Stage stages[] = {
    {COARSEST, EVERYWHERE}, {16, AT_ANY_EDGES}, {8, AT_ANY_EDGES}, {4, AT_FIRST_EDGES}, {2, AT_FIRST_EDGES},
    {4, AT_ANY_EDGES},      {16, EVERYWHERE},   {2, AT_ANY_EDGES}, {1, AT_ANY_EDGES},   {8, EVERYWHERE},
    {4, EVERYWHERE},        {2, EVERYWHERE},    {1, EVERYWHERE},
};

/* Values change everywhere, so for those only the edge of the disagreement counts. */
static bool are_alike(const DvDecisionMap *map, DvMapCell a, DvMapCell b, Where where)
{
    if (map->suite->task.regress)
        return dv_decision_map_find_dissenter(map, a) == dv_decision_map_find_dissenter(map, b);
    const float *first = dv_decision_map_get(map, (DvMapCell){DV_MAP_SEED_COLUMN, DV_MAP_SEED_ROW});
    const float *says[] = {dv_decision_map_get(map, a), dv_decision_map_get(map, b)};
    for (int k = 0; k < map->suite->n_models; k++)
        if (says[0][k] != says[1][k] &&
            (where == AT_ANY_EDGES || says[0][k] == first[k] || says[1][k] == first[k]))
            return false;
    return true;
}

/* Whether the answers differ at the corners of the next coarser squares that the cell lies in or between. */
static bool is_near_edge(const DvDecisionMap *map, DvMapCell cell, Where where)
{
    const int wide = 2 * get_spacing(cell);
    const int down = cell.row % wide ? wide / 2 : wide;
    const int across = cell.column % wide ? wide / 2 : wide;
    for (int row = cell.row - down; row <= cell.row + down; row += wide)
        for (int column = cell.column - across; column <= cell.column + across; column += wide)
            if (row >= 0 && row < DV_MAP_ROWS && column >= 0 && column < DV_MAP_COLUMNS &&
                !are_alike(map, cell, (DvMapCell){column, row}, where))
                return true;
    return false;
}

/* A stage is ordered once the answers of the last are in. */
static void extend_order(DvDecisionMap *map)
{
    while (map->n_known == map->n_ordered && map->n_stages < (int)G_N_ELEMENTS(stages)) {
        const Stage stage = stages[map->n_stages++];
        for (DvMapCell cell = {0}; cell.column < DV_MAP_COLUMNS; cell.column += stage.spacing)
            for (cell.row = 0; cell.row < DV_MAP_ROWS; cell.row += stage.spacing)
                if (get_spacing(cell) == stage.spacing && map->coarseness[get_index(cell)] > 0 &&
                    (stage.where == EVERYWHERE || is_near_edge(map, cell, stage.where)))
                    map->order[map->n_ordered++] = cell;
    }
}

DvDecisionMap *dv_decision_map_new(GPtrArray *frames)
{
    DvPlane *plane = dv_plane_new(frames);
    if (!plane)
        return NULL;
    DvDecisionMap *map = g_atomic_rc_box_new(DvDecisionMap);
    *map = (DvDecisionMap){g_ptr_array_ref(frames),
                           plane->suite,
                           plane,
                           g_new(DvMapCell, DV_MAP_CELLS),
                           .says = g_new0(float, (gsize)DV_MAP_CELLS * plane->suite->n_models),
                           .coarseness = memset(g_malloc(DV_MAP_CELLS), G_MAXUINT8, DV_MAP_CELLS)};
    extend_order(map);
    return map;
}

static void clear(DvDecisionMap *map)
{
    dv_plane_free(map->plane);
    g_ptr_array_unref(map->frames);
    g_free(map->order);
    g_free(map->says);
    g_free(map->coarseness);
}

DV_DEFINE_SHARED(DvDecisionMap, decision_map, clear)

DvPlanePoint dv_map_cell_get_point(DvMapCell cell)
{
    return (DvPlanePoint){(double)(cell.column - DV_MAP_SEED_COLUMN) / DV_MAP_UNIT,
                          (double)(DV_MAP_SEED_ROW - cell.row) / DV_MAP_UNIT};
}

/* Of all tags, it maps the one that is in question at the end. */
static float get_said(const DvDecisionMap *map, const DvExplorer *explorer, int model, DvAnswer answer)
{
    if (!dv_answer_is_finite(answer))
        return NAN;
    if (!map->suite->task.tags)
        return map->suite->task.regress ? answer.value : (float)answer.class;
    const int tag = dv_tags_get_in_question(dv_decision_map_get_end(map)->ascent);
    return (float)dv_logit_get_answer(dv_explorer_get_logits(explorer, model)[tag], tag).class;
}

GArray *dv_decision_map_ask(const DvDecisionMap *map, DvExplorer *explorer, int first, double seconds,
                            GError **error)
{
    const gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    g_autoptr(GArray) says = g_array_new(false, false, sizeof(float));
    for (int i = first; i < map->n_ordered && (i == first || g_get_monotonic_time() < deadline); i++) {
        DvAnswer answers[DV_MAX_MODELS];
        g_auto(DvInput) input = dv_plane_make_input(map->plane, dv_map_cell_get_point(map->order[i]));
        if (!dv_explorer_ask(explorer, input, answers, error))
            return NULL;
        for (int k = 0; k < map->suite->n_models; k++) {
            const float said = get_said(map, explorer, k, answers[k]);
            g_array_append_val(says, said);
        }
    }
    return g_steal_pointer(&says);
}

/* A cell stands for the square around it, out to halfway to the next of its grid, unless a finer one does. */
static void spread(DvDecisionMap *map, DvMapCell cell, const float *says)
{
    const int spacing = get_spacing(cell);
    const int n_models = map->suite->n_models;
    for (int row = MAX(cell.row - spacing / 2, 0); row < MIN(cell.row + (spacing + 1) / 2, DV_MAP_ROWS);
         row++) {
        for (int column = MAX(cell.column - spacing / 2, 0);
             column < MIN(cell.column + (spacing + 1) / 2, DV_MAP_COLUMNS); column++) {
            const int index = get_index((DvMapCell){column, row});
            if (map->coarseness[index] < spacing && (row != cell.row || column != cell.column))
                continue;
            memcpy(map->says + (gsize)index * n_models, says, sizeof(float) * n_models);
            map->coarseness[index] = (guint8)(row == cell.row && column == cell.column ? 0 : spacing);
        }
    }
}

void dv_decision_map_put(DvDecisionMap *map, const GArray *says)
{
    for (guint i = 0; i < says->len; i += map->suite->n_models)
        spread(map, map->order[map->n_known++], &g_array_index(says, float, i));
    extend_order(map);
}

bool dv_decision_map_can_be_shown(const DvDecisionMap *map)
{
    return map->n_known >= N_COARSEST;
}

DvMapCell dv_decision_map_find_known(const DvDecisionMap *map, DvMapCell cell)
{
    const int spacing = MAX(map->coarseness[get_index(cell)], 1);
    return (DvMapCell){(cell.column + spacing / 2) / spacing * spacing,
                       (cell.row + spacing / 2) / spacing * spacing};
}

int dv_decision_map_find_dissenter(const DvDecisionMap *map, DvMapCell cell)
{
    const DvAscent *end = dv_decision_map_get_end(map)->ascent;
    const int n_models = map->suite->n_models;
    const float *says = dv_decision_map_get(map, cell);
    DvAnswer answers[DV_MAX_MODELS] = {0};
    for (int k = 0; k < n_models; k++) {
        if (isnan(says[k]))
            return k; /* To give no answer is not to agree */
        answers[k] =
            map->suite->task.regress ? (DvAnswer){.value = says[k]} : (DvAnswer){.class = (int)says[k]};
    }
    return dv_task_get_piece(map->suite)->find_dissenter(end, answers);
}

double dv_decision_map_measure_splits(const DvDecisionMap *map)
{
    int count = 0;
    for (int i = 0; i < DV_MAP_CELLS; i++)
        count += dv_decision_map_find_dissenter(map, (DvMapCell){i % DV_MAP_COLUMNS, i / DV_MAP_COLUMNS}) !=
                 DV_UNSET;
    return (double)count / DV_MAP_CELLS;
}
