/* MaXplore's three questions, on a suite's first model. Any value of an image may change, as in that paper.
 */
#include <math.h>

#include "base/numbers.h"
#include "draw/coverage-plots.h"
#include "experiment/lab.h"
#include "search/step.h"

/* Where some ascents ended, whether or not in a finding. */
typedef struct {
    int count;
    int past;      /* Boundary cases */
    int spreading; /* Those of them with an element of a later layer above its range */
    double *sums;  /* Of each layer's SNACov for one input */
    DvTally *all;
} Reach;

static void reach_clear(Reach *reach)
{
    g_free(reach->sums);
    g_free(reach->all);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

static const DvLayers *get_layers(const DvLab *lab)
{
    return lab->suite->models[0].layers;
}

/* Those with feature maps, or all if there are none. They come first. */
static int count_layers(const DvLab *lab)
{
    const DvLayers *layers = get_layers(lab);
    int count = 0;
    while (count < layers->n_layers && dv_shape_positions(layers->layers[count].shape) > 1)
        count++;
    return count > 0 ? count : layers->n_layers;
}

static double get_share(const DvTally *tally, const DvLayer *layer)
{
    return (double)dv_tally_count_in_layer(tally, 0, layer) /
           (double)dv_rule_count_in_layer(tally->rule, layer);
}

static void count_in(Reach *reach, const DvLayers *layers, const DvAscent *ascent)
{
    bool spreads = false;
    for (int i = 0; i < layers->n_layers; i++) {
        const double share = get_share(ascent->hits, &layers->layers[i]);
        reach->sums[i] += share;
        spreads |= i > 0 && share > 0;
    }
    reach->count++;
    reach->past += ascent->state == DV_ASCENT_FOUND;
    reach->spreading += ascent->state == DV_ASCENT_FOUND && spreads;
    dv_tally_join(reach->all, ascent->hits);
}

/* Ascent i starts from seed i, or its next cycle. With no steps allowed, it measures the seeds themselves. */
static bool climb(const DvLab *lab, const DvSettings *settings, int count, int pin, Reach *reach,
                  GError **error)
{
    const int seeds = dv_seeds_count(lab->seeds);
    g_autoptr(DvStepper) stepper =
        dv_settings_prepare(settings, lab->runner, &lab->context, error)
            ? dv_stepper_new(lab->runner, 1, lab->context.threads, lab->context.cancellable, error)
            : NULL;
    g_auto(DvActivationReader) reader = {.runner = stepper ? dv_stepper_get_runner(stepper) : NULL};
    g_autoptr(DvAscent) ascent = dv_ascent_new(lab->suite);
    dv_audit_note(lab->context.audit, lab->suite, settings, 0, DV_WORK_ASCENT | DV_WORK_COVERAGE);
    reach->sums = g_new0(double, get_layers(lab)->n_layers);
    reach->all = stepper ? dv_tally_new(lab->suite, DV_RULE_SNAC_BY_ELEMENT, error) : NULL;
    for (int i = 0; reach->all && i < count; i++) {
        if (!dv_run_context_report(&lab->context, _("Searching"), (double)i / count, error) ||
            !dv_ascent_begin_from(ascent, lab->seeds, settings->rng_seed, i % seeds, i - i % seeds, error))
            return false;
        dv_ascent_pin(ascent, 0, pin);
        if ((settings->max_steps > 0 && !dv_step_until_end(stepper, ascent, settings, NULL, error)) ||
            !dv_stepper_forward(stepper, &ascent, 1, error) ||
            !dv_ascent_count_hits(ascent, dv_settings_get_coverage_rule(settings), &reader, error))
            return false;
        count_in(reach, get_layers(lab), ascent);
    }
    return reach->all != NULL;
}

static bool resolve(const DvLab *lab, DvColumn column, DvObjective objective, DvSettings *settings,
                    GError **error)
{
    if (!dv_lab_resolve(lab, column, settings, error, "objective", (double)objective, "target", 0.0,
                        "criterion", (double)DV_CRITERION_SNAC, "constraint",
                        (double)(lab->suite->features ? DV_CONSTRAINT_RULES : DV_CONSTRAINT_FREE), NULL))
        return false;
    dv_settings_set_coverage_rule(settings, DV_RULE_SNAC_BY_ELEMENT);
    return true;
}

/* Two for each layer: the mean for one input, and then its range over the filters or that of all together. */
static void add_layer_rows(DvLab *lab, bool by_filter)
{
    for (int i = 0; i < count_layers(lab); i++) {
        const char *name = get_layers(lab)->layers[i].name;
        dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf(by_filter ? "mean/%d" : "each/%d", i),
                       g_strdup_printf(_("%s: SNACov of an input"), name), NULL);
        dv_lab_add_row(
            lab, DV_FIGURE_SHARE, g_strdup_printf(by_filter ? "range/%d" : "all/%d", i),
            g_strdup_printf(by_filter ? _("%s: its range over the filters") : _("%s: of all together"), name),
            name);
    }
}

static void fill_layer_rows(const DvLab *lab, int column, const Reach *reach)
{
    for (int i = 0; i < count_layers(lab); i++) {
        ((DvRow *)lab->result->rows->pdata[2L * i])->values[column] = reach->sums[i] / reach->count;
        ((DvRow *)lab->result->rows->pdata[2L * i + 1])->values[column] =
            get_share(reach->all, &get_layers(lab)->layers[i]);
    }
}

bool dv_run_one(DvLab *lab, GError **error)
{
    DvSettings settings;
    if (!resolve(lab, DV_COLUMN_PAPER, DV_OBJECTIVE_ONE, &settings, error))
        return false;
    const int elements = dv_shape_size(get_layers(lab)->layers[0].shape);
    const int count = lab->size > 0 ? lab->size : dv_lab_pick(lab, MIN(elements, 200), elements);
    dv_lab_add_presets(lab);
    const int untouched = dv_result_add_column(lab->result, "seeds", _("The seeds"));
    add_layer_rows(lab, false);
    DvRow *past = dv_lab_add_row(lab, DV_FIGURE_COUNT, g_strdup("past"),
                                 g_strdup(_("Elements pushed past their range")), NULL);
    DvRow *spread = dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup("spreading"),
                                   g_strdup(_("Of those, a later layer followed")), NULL);
    for (int column = untouched; column >= DV_COLUMN_PAPER; column--) {
        g_auto(Reach) reach = {0};
        if (!resolve(lab, MIN(column, DV_COLUMN_GUIDED), DV_OBJECTIVE_ONE, &settings, error))
            return false;
        settings.max_steps = column == untouched ? 0 : settings.max_steps;
        if (!climb(lab, &settings, count, DV_NO_NEURON, &reach, error))
            return false;
        fill_layer_rows(lab, column, &reach);
        past->values[column] = column == untouched ? NAN : (double)reach.past;
        spread->values[column] = reach.past > 0 ? (double)reach.spreading / reach.past : NAN;
    }
    dv_result_remark(lab->result, _("Elements tried: %d of the %d in %s, each from a seed of its own."),
                     count, elements, get_layers(lab)->layers[0].name);
    dv_lab_remark_search(lab, &settings, MIN(count, dv_seeds_count(lab->seeds)));
    dv_result_plot(lab->result, _("Layer-SNACov of all inputs"));
    return true;
}

bool dv_run_top_k(DvLab *lab, GError **error)
{
    static const char *const names[][2] = {{"one/paper", "One, paper"},
                                           {"top-k/paper", "Top-k, paper"},
                                           {"one/guided", "One, guided"},
                                           {"top-k/guided", "Top-k, guided"}};
    DvSettings settings;
    if (!resolve(lab, DV_COLUMN_PAPER, DV_OBJECTIVE_ONE, &settings, error))
        return false;
    const int count =
        lab->size > 0 ? lab->size : dv_lab_pick(lab, 40, dv_shape_size(get_layers(lab)->layers[0].shape));
    add_layer_rows(lab, false);
    for (int i = 0; i < 4; i++) {
        g_auto(Reach) reach = {0};
        if (!resolve(lab, DV_COLUMN_PAPER + i / 2, DV_OBJECTIVE_ONE + i % 2, &settings, error) ||
            !climb(lab, &settings, count, DV_NO_NEURON, &reach, error))
            return false;
        fill_layer_rows(lab, dv_result_add_column(lab->result, names[i][0], names[i][1]), &reach);
    }
    dv_result_remark(lab->result, "%s", _("The paper gives only a plot, in which Top-k leads."));
    dv_lab_remark_search(lab, &settings, count);
    dv_result_plot(lab->result, _("Layer-SNACov of all inputs"));
    return true;
}

/* ---- RQ3 ---- */

static double get_quantile(const GArray *sorted, double share)
{
    const double place = share * (sorted->len - 1);
    const double low = g_array_index(sorted, double, (guint)floor(place));
    return low + (place - floor(place)) * (g_array_index(sorted, double, (guint)ceil(place)) - low);
}

/* Adds to `shares` each layer's mean SNACov for each filter. DeepXplore gets the same settings, and pushes
 * that filter's mean. */
static bool try_filters(const DvLab *lab, DvSettings settings, bool is_deepxplore, int seeds, GArray *shares,
                        GError **error)
{
    const DvLayers *layers = get_layers(lab);
    const DvOp op = layers->layers[0].op;
    settings.objective = is_deepxplore ? DV_OBJECTIVE_DEEPXPLORE : settings.objective;
    for (int i = 0, taken = 0; i < layers->n_layers && taken < 2; i++) {
        const DvLayer *layer = &layers->layers[i];
        taken += layer->op == op;
        settings.layer = g_quark_from_string(layer->name);
        for (int c = 0; layer->op == op && c < MIN(layer->shape.channels, dv_lab_pick(lab, 2, 16)); c++) {
            g_auto(Reach) reach = {0};
            settings.channel = c;
            if (!climb(lab, &settings, seeds, is_deepxplore ? layer->first_neuron + c : DV_NO_NEURON, &reach,
                       error))
                return false;
            for (int n = 0; n < count_layers(lab); n++)
                g_array_append_val(shares, (double){reach.sums[n] / reach.count});
        }
    }
    return true;
}

static void add_box(const DvLab *lab, DvSeries *series, int column, int layer, const GArray *shares)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(double));
    double sum = 0;
    for (guint i = layer; i < shares->len; i += count_layers(lab)) {
        g_array_append_val(sorted, g_array_index(shares, double, i));
        sum += g_array_index(shares, double, i);
    }
    g_array_sort(sorted, dv_number_compare);
    const DvPoint box = {layer,
                         get_quantile(sorted, 0.5),
                         get_quantile(sorted, 0.25),
                         get_quantile(sorted, 0.75),
                         get_quantile(sorted, 0),
                         get_quantile(sorted, 1)};
    dv_series_add_point(series, box);
    ((DvRow *)lab->result->rows->pdata[2L * layer])->values[column] = sum / sorted->len;
    ((DvRow *)lab->result->rows->pdata[2L * layer + 1])->values[column] = box.most - box.least;
}

bool dv_run_multi_top_k(DvLab *lab, GError **error)
{
    static const char *const names[][2] = {{"multi-top-k/paper", "Multi-Top-k, paper"},
                                           {"deepxplore/paper", "DeepXplore, paper"},
                                           {"multi-top-k/guided", "Multi-Top-k, guided"},
                                           {"deepxplore/guided", "DeepXplore, guided"}};
    const int seeds = dv_lab_get_size(lab, 4, 200);
    DvSettings settings;
    if (!resolve(lab, DV_COLUMN_PAPER, DV_OBJECTIVE_MULTI_TOP_K, &settings, error))
        return false;
    add_layer_rows(lab, true);
    DvChart *chart = lab->result->chart =
        dv_plot_over_layers(_("Layer-SNACov"), &lab->suite->models[0], count_layers(lab));
    guint filters = 0;
    for (int i = 0; i < 4; i++) {
        g_autoptr(GArray) shares = g_array_new(false, false, sizeof(double));
        if (!resolve(lab, DV_COLUMN_PAPER + i / 2, DV_OBJECTIVE_MULTI_TOP_K, &settings, error) ||
            !try_filters(lab, settings, i % 2, seeds, shares, error))
            return false;
        const int column = dv_result_add_column(lab->result, names[i][0], names[i][1]);
        DvSeries *series = dv_chart_add_series(chart, names[i][1], i);
        for (int layer = 0; layer < count_layers(lab); layer++)
            add_box(lab, series, column, layer, shares);
        filters = shares->len / count_layers(lab);
    }
    dv_chart_fit(chart, true);
    dv_result_remark(lab->result,
                     _("Filters: %u. The paper gives only box plots, in which Multi-Top-k has the higher "
                       "mean and the wider spread."),
                     filters);
    dv_lab_remark_search(lab, &settings, seeds);
    return true;
}
