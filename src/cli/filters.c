#include "cli/filters.h"

static const struct {
    const char *flag, *help, *value;
} table[DV_N_FILTERS] = {
    {"--dissenter", N_("Only findings on which this model, from 0, dissents."), "N"},
    {"--others-say", N_("Only those that the other models put in this class, from 0."), "N"},
    {"--dissenter-says", N_("Only those that the dissenter puts in this class."), "N"},
    {"--within", N_("Only those within this L2 distance."), "X"},
    {"--most-steps", N_("Only those that took at most this many steps."), "N"},
    {"--least-new-neurons", N_("Only those that newly covered at least this many neurons."), "N"},
    {"--limit", N_("Only this many, from the start of the order."), "N"},
    {"--verdict", N_("Only those with such a verdict."), "none|dissenter-wrong|dissenter-right|not-fair"},
    {"--sort", N_("The order."), "order|distance|steps|new-neurons|dissenter|pair|verdict|group-size"},
};

void dv_filters_add_options(DvFilters *filters, GArray *options)
{
    const GOptionEntry others[] = {
        {"id", 0, 0, G_OPTION_ARG_STRING_ARRAY, &filters->ids,
         N_("Only this finding. Give it once for each."), "ID"},
        {"starred", 0, 0, G_OPTION_ARG_NONE, &filters->starred, N_("Only the starred findings."), NULL},
        {"grouped", 0, 0, G_OPTION_ARG_NONE, &filters->grouped,
         N_("Only the nearest of each group of near-duplicates."), NULL},
    };
    g_array_append_vals(options, others, G_N_ELEMENTS(others));
    for (DvFilter i = 0; i < DV_N_FILTERS; i++) {
        const GOptionEntry entry = {table[i].flag + strlen("--"),
                                    0,
                                    0,
                                    G_OPTION_ARG_STRING,
                                    &filters->texts[i],
                                    table[i].help,
                                    table[i].value};
        g_array_append_val(options, entry);
    }
}

void dv_filters_clear(DvFilters *filters)
{
    for (DvFilter i = 0; i < DV_N_FILTERS; i++)
        g_free(filters->texts[i]);
    g_strfreev(filters->ids);
}

static bool parse(const DvFilters *filters, const DvDescription *run, DvQuery *query, int *limit,
                  GError **error)
{
    const double most[DV_FILTER_VERDICT] = {
        run->n_models - 1, run->n_classes - 1, run->n_classes - 1, 1e9, G_MAXINT, G_MAXINT, G_MAXINT};
    double values[DV_FILTER_VERDICT];
    int judged = DV_JUDGED_ANY;
    int sort = (int)query->sort;
    for (DvFilter i = 0; i < DV_FILTER_VERDICT; i++) {
        values[i] = DV_UNSET;
        if (!dv_parse_number(table[i].flag, filters->texts[i],
                             i == DV_FILTER_WITHIN ? DV_KIND_NUMBER : DV_KIND_WHOLE, most[i], &values[i],
                             error))
            return false;
    }
    if (!dv_parse_choice("--verdict", filters->texts[DV_FILTER_VERDICT], dv_judged_names, &judged, error) ||
        !dv_parse_choice("--sort", filters->texts[DV_FILTER_SORT], dv_sort_names, &sort, error))
        return false;

    *limit = (int)values[DV_FILTER_LIMIT];
    *query = (DvQuery){
        .dissenter = (int)values[DV_FILTER_DISSENTER],
        .others_say = (int)values[DV_FILTER_OTHERS_SAY],
        .dissenter_says = (int)values[DV_FILTER_DISSENTER_SAYS],
        .group = DV_UNSET,
        .most_distance = values[DV_FILTER_WITHIN],
        .most_steps = (int)values[DV_FILTER_MOST_STEPS],
        .least_new_neurons = (int)values[DV_FILTER_LEAST_NEW],
        .judged = (DvJudged)judged,
        .starred = filters->starred,
        .grouped = filters->grouped,
        .sort = (DvSort)sort,
    };
    return true;
}

DvSelection *dv_filters_apply(const DvFilters *filters, DvCatalog *catalog, DvSort sort, GError **error)
{
    for (int i = 0; filters->ids && filters->ids[i]; i++) {
        if (!dv_catalog_find(catalog, filters->ids[i])) {
            dv_set_input_error(error, _("%s: There is no finding “%s”. %s lists their ids."),
                               catalog->run->folder, filters->ids[i], dv_list_get_file(DV_LIST_FINDINGS));
            return NULL;
        }
    }
    DvQuery query = {.sort = sort};
    int limit = DV_UNSET;
    g_autoptr(DvMarks) marks =
        parse(filters, catalog->run, &query, &limit, error) ? dv_marks_load(catalog->run, error) : NULL;
    if (!marks)
        return NULL;

    g_autoptr(DvSelection) all = dv_query_run(&query, catalog, marks);
    g_autofree guint *places = g_new(guint, all->hits->len + 1);
    int count = 0;
    for (guint i = 0; i < all->hits->len && count != limit; i++)
        if (!filters->ids || g_strv_contains((const char *const *)filters->ids, dv_selection_get(all, i)->id))
            places[count++] = i;
    return dv_selection_pick(all, places, count);
}
