#include "findings/query.h"

#include <math.h>

#include "base/shared.h"

const char *const dv_judged_names[] = {"any", "none", "dissenter-wrong", "dissenter-right", "not-fair", NULL};
const char *const dv_sort_names[] = {"order", "distance", "steps",      "new-neurons", "dissenter",
                                     "pair",  "verdict",  "group-size", "sureness",    NULL};

bool dv_query_filters(const DvQuery *query)
{
    return query->dissenter >= 0 || query->others_say >= 0 || query->dissenter_says >= 0 ||
           query->group >= 0 || query->most_distance >= 0 || query->most_steps >= 0 ||
           query->least_new_neurons >= 0 || query->judged != DV_JUDGED_ANY || query->starred;
}

DvQuery dv_query_unfiltered(const DvQuery *query)
{
    DvQuery all = DV_QUERY_ALL;
    all.grouped = query->grouped;
    all.sort = query->sort;
    all.reversed = query->reversed;
    return all;
}

static DvJudged judge(const DvFinding *finding, const DvMarks *marks)
{
    const int verdict = dv_marks_get(marks, finding->id).verdict;
    if (verdict < 0)
        return verdict == DV_NOT_FAIR ? DV_JUDGED_NOT_FAIR : DV_JUDGED_NOT;
    return verdict == finding->dissenter_says ? DV_JUDGED_DISSENTER_RIGHT : DV_JUDGED_DISSENTER_WRONG;
}

static bool allows(int filter, int value)
{
    return filter == DV_UNSET || filter == value;
}

static bool passes_but_for_pair(const DvQuery *query, const DvFinding *finding, const DvMarks *marks)
{
    return allows(query->dissenter, finding->dissenter) && allows(query->group, finding->group) &&
           (query->most_distance < 0 || finding->distances.l2 <= query->most_distance) &&
           (query->most_steps == DV_UNSET || finding->steps <= query->most_steps) &&
           finding->new_neurons >= query->least_new_neurons &&
           (query->judged == DV_JUDGED_ANY || judge(finding, marks) == query->judged) &&
           (!query->starred || dv_marks_get(marks, finding->id).star);
}

/* What stands at the head of a row or a column. */
static int get_heading(const DvFinding *finding, int answer)
{
    return finding->tags ? dv_answer_get_tag(answer) : answer;
}

static DvMatrix count_pairs(const GArray *hits, const DvDescription *run)
{
    const int n_classes = run->task.tags ? dv_tags_count(run->n_classes) : run->n_classes;
    g_autofree int *uses = g_new0(int, n_classes + 1);
    g_autofree int *places = g_new0(int, n_classes + 1); /* In the matrix, from 1 */
    DvMatrix matrix = {.of_tags = run->task.tags};
    for (guint i = 0; i < hits->len; i++) {
        const DvFinding *finding = g_array_index(hits, DvHit, i).finding;
        uses[get_heading(finding, finding->others_say)]++;
        uses[get_heading(finding, finding->dissenter_says)]++;
    }
    for (int n = 0; n < MIN(n_classes, DV_MATRIX_SIDE); n++) {
        int best = 0;
        for (int c = 0; c < n_classes; c++)
            best = uses[c] > uses[best] ? c : best;
        uses[best] = -1;
    }
    for (int c = 0; c < n_classes; c++) {
        if (uses[c] < 0) {
            matrix.classes[matrix.side++] = c;
            places[c] = matrix.side;
        }
    }

    for (guint i = 0; i < hits->len; i++) {
        const DvFinding *finding = g_array_index(hits, DvHit, i).finding;
        const int row = places[get_heading(finding, finding->others_say)] - 1;
        const int column = finding->tags ? dv_answer_gives_tag(finding->dissenter_says)
                                         : places[finding->dissenter_says] - 1;
        if (row >= 0 && column >= 0 && ++matrix.counts[row][column] > matrix.most)
            matrix.most++;
    }
    return matrix;
}

/* Applies the filters of the class pair, counts each group, and if asked leaves only its nearest finding. */
static void narrow(DvSelection *selection, const DvQuery *query)
{
    g_autofree DvHit *groups = g_new0(DvHit, selection->total + 1);
    GArray *hits = selection->hits;
    for (guint i = 0; i < hits->len; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        if (!allows(query->others_say, finding->others_say) ||
            !allows(query->dissenter_says, finding->dissenter_says))
            continue;
        DvHit *group = &groups[finding->group];
        if (group->alike++ == 0 || finding->distances.l2 < group->finding->distances.l2)
            group->finding = finding;
        g_array_index(hits, DvHit, selection->passed++).finding = finding;
    }

    guint kept = 0;
    for (int i = 0; i < selection->passed; i++) {
        const DvFinding *finding = dv_selection_get(selection, i);
        if (!query->grouped || query->group != DV_UNSET || groups[finding->group].finding == finding)
            g_array_index(hits, DvHit, kept++) = (DvHit){finding, groups[finding->group].alike};
    }
    g_array_set_size(hits, kept);
}

typedef struct {
    const DvQuery *query;
    const DvSelection *selection;
} Order;

/* What matters most comes first: the nearest, the quickest, the most new neurons, the largest group, the
 * surest. */
static double get_key(const DvHit *hit, const Order *order)
{
    const DvFinding *finding = hit->finding;
    switch (order->query->sort) {
    case DV_SORT_DISTANCE:
        return finding->distances.l2;
    case DV_SORT_STEPS:
        return finding->steps;
    case DV_SORT_NEW_NEURONS:
        return -finding->new_neurons;
    case DV_SORT_DISSENTER:
        return finding->dissenter;
    case DV_SORT_PAIR:
        return (double)finding->others_say * order->selection->catalog->run->n_classes +
               finding->dissenter_says;
    case DV_SORT_VERDICT:
        return -(double)judge(finding, order->selection->marks);
    case DV_SORT_GROUP_SIZE:
        return finding->group / (order->selection->total + 1.0) - hit->alike;
    case DV_SORT_SURENESS:
        return isnan(finding->sureness) ? 0 : -finding->sureness;
    default:
        return finding->index;
    }
}

static int compare(gconstpointer a, gconstpointer b, gpointer data)
{
    const Order *order = data;
    const double difference = get_key(a, order) - get_key(b, order);
    return ((difference > 0) - (difference < 0)) * (order->query->reversed ? -1 : 1);
}

static DvSelection *selection_new(DvCatalog *catalog, DvMarks *marks, int total)
{
    DvSelection *selection = g_atomic_rc_box_new(DvSelection);
    *selection =
        (DvSelection){dv_catalog_ref(catalog), dv_marks_ref(marks), g_array_new(false, false, sizeof(DvHit)),
                      .split_seeds = g_array_new(false, false, sizeof(int)), .total = total};
    return selection;
}

DvSelection *dv_query_run(const DvQuery *query, DvCatalog *catalog, DvMarks *marks)
{
    DvSelection *selection = selection_new(catalog, marks, (int)catalog->findings->len);
    for (int i = 0; i < selection->total; i++) {
        const DvHit hit = {catalog->findings->pdata[i], 1};
        if (passes_but_for_pair(query, hit.finding, marks))
            g_array_append_val(selection->hits, hit);
    }
    for (guint i = 0; i < catalog->misses->len; i++) {
        const DvMiss *miss = &g_array_index(catalog->misses, DvMiss, i);
        if (miss->outcome == DV_ASCENT_ALREADY_DISAGREED && miss->attempt == 0 &&
            catalog->run->choices.values.oracle == DV_ORACLE_DISAGREEMENT)
            g_array_append_val(selection->split_seeds, miss->seed);
    }
    selection->matrix = count_pairs(selection->hits, catalog->run);
    narrow(selection, query);
    g_array_sort_with_data(selection->hits, compare, &(Order){query, selection});
    return selection;
}

DvSelection *dv_selection_pick(const DvSelection *selection, const guint *places, guint count)
{
    DvSelection *picked = selection_new(selection->catalog, selection->marks, selection->total);
    for (guint i = 0; i < count; i++)
        g_array_append_val(picked->hits, g_array_index(selection->hits, DvHit, places[i]));
    const bool whole = count == selection->hits->len;
    picked->passed = whole ? selection->passed : (int)count;
    picked->matrix = whole ? selection->matrix : count_pairs(picked->hits, selection->catalog->run);
    return picked;
}

DvSelection *dv_selection_move(const DvSelection *selection, DvCatalog *catalog, DvMarks *marks,
                               GError **error)
{
    g_autoptr(DvSelection) moved = selection_new(catalog, marks, (int)catalog->findings->len);
    const bool alike = dv_description_check_alike(selection->catalog->run, catalog->run, NULL);
    moved->passed = selection->passed;
    moved->matrix = selection->matrix;
    for (guint i = 0; i < selection->hits->len; i++) {
        DvHit hit = g_array_index(selection->hits, DvHit, i);
        hit.finding = dv_catalog_find(catalog, hit.finding->id);
        if (!hit.finding || !alike)
            return dv_refuse_null(
                error, _("%s: The folder has changed or moved since it was opened. Open it again."),
                catalog->run->folder);
        g_array_append_val(moved->hits, hit);
    }
    return g_steal_pointer(&moved);
}

static void selection_clear(DvSelection *selection)
{
    g_array_unref(selection->hits);
    g_array_unref(selection->split_seeds);
    dv_marks_unref(selection->marks);
    dv_catalog_unref(selection->catalog);
}

DV_DEFINE_SHARED(DvSelection, selection, selection_clear)
