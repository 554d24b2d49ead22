#include "cli/filters.h"

void dv_filters_add_flags(DvFilters *filters, DvFlags *flags)
{
    DvQuery *query = &filters->query;
    const DvFlag list[] = {
        {"id", N_("Only this finding. Give it once for each."), "ID", .list = &filters->ids},
        {"starred", N_("Only the starred findings."), .on = &query->starred},
        {"grouped", N_("Only the nearest of each group of near-duplicates."), .on = &query->grouped},
        {"dissenter", N_("Only findings on which this model, from 0, dissents."), .whole = &query->dissenter,
         .high = G_MAXINT},
        {"others-say", N_("Only those that the other models put in this class, from 0."),
         .whole = &query->others_say, .high = G_MAXINT},
        {"dissenter-says", N_("Only those that the dissenter puts in this class."),
         .whole = &query->dissenter_says, .high = G_MAXINT},
        {"tag", N_("Only those that are about this tag."), N_("NAME"), .text = &filters->tag},
        {"within", N_("Only those within this L2 distance."), .number = &query->most_distance, .high = 1e9},
        {"most-steps", N_("Only those that took at most this many steps."), .whole = &query->most_steps,
         .high = G_MAXINT},
        {"least-new-neurons", N_("Only those that newly covered at least this many neurons."),
         .whole = &query->least_new_neurons, .high = G_MAXINT},
        {"limit", N_("Only this many, from the start of the order."), .whole = &filters->limit,
         .high = G_MAXINT},
        {"verdict", N_("Only those with such a verdict."), "none|dissenter-wrong|dissenter-right|not-fair",
         .whole = &filters->judged, .choices = dv_judged_names},
        {"sort", N_("The order."), .whole = &filters->sort, .choices = dv_sort_names},
        DV_NO_MORE_FLAGS,
    };
    *filters = (DvFilters){DV_QUERY_ALL, DV_JUDGED_ANY, DV_UNSET, .limit = DV_UNSET};
    dv_flags_add_list(flags, list);
}

/* How many models and classes there are is known only once the run is open. */
static bool check_index(const char *flag, int index, int count, GError **error)
{
    return index < count || dv_refuse(error, _("“%s” can be at most %d in this suite."), flag, count - 1);
}

static bool is_called(const DvDescription *run, int tag, const char *name)
{
    return g_str_equal(run->classes[dv_tag_get_answer(tag, true)], name);
}

static bool check_tag(const char *name, const DvDescription *run, GError **error)
{
    bool known = !name;
    for (int tag = 0; !known && run->task.tags && tag < dv_tags_count(run->n_classes); tag++)
        known = is_called(run, tag, name);
    return known || dv_refuse(error, _("%s: Its models have no tag “%s”."), run->folder, name);
}

static bool is_named(const DvFilters *filters, const DvFinding *finding, const DvDescription *run)
{
    return (!filters->ids || g_strv_contains((const char *const *)filters->ids, finding->id)) &&
           (!filters->tag || is_called(run, dv_answer_get_tag(finding->seed_class), filters->tag));
}

DvSelection *dv_filters_apply(const DvFilters *filters, DvCatalog *catalog, DvSort sort, GError **error)
{
    const DvDescription *run = catalog->run;
    for (int i = 0; filters->ids && filters->ids[i]; i++)
        if (!dv_catalog_find(catalog, filters->ids[i]))
            return dv_refuse_null(error, _("%s: There is no finding “%s”. %s lists their ids."), run->folder,
                                  filters->ids[i], dv_list_get_file(DV_LIST_FINDINGS));
    DvQuery query = filters->query;
    query.judged = (DvJudged)filters->judged;
    query.sort = filters->sort == DV_UNSET ? sort : (DvSort)filters->sort;
    const bool fits = check_tag(filters->tag, run, error) &&
                      check_index("--dissenter", query.dissenter, run->n_models, error) &&
                      check_index("--others-say", query.others_say, run->n_classes, error) &&
                      check_index("--dissenter-says", query.dissenter_says, run->n_classes, error);
    g_autoptr(DvMarks) marks = fits ? dv_marks_load(run, error) : NULL;
    if (!marks)
        return NULL;

    g_autoptr(DvSelection) all = dv_query_run(&query, catalog, marks);
    g_autofree guint *places = g_new(guint, all->hits->len + 1);
    int count = 0;
    for (guint i = 0; i < all->hits->len && count != filters->limit; i++)
        if (is_named(filters, dv_selection_get(all, i), run))
            places[count++] = i;
    return dv_selection_pick(all, places, count);
}
