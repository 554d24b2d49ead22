#include "improve/retrain-split.h"

#include <math.h>

#include "backend/devices.h"
#include "campaign/rivals.h"
#include "search/step.h"
#include "search/task/values.h"

/* The findings of one in this many seeds are held out. */
#define HOLD_OUT 4

typedef enum {
    USE_FREE,
    USE_HELD_OUT,
    USE_ADDED,
} Use;

typedef struct {
    DvRetrainSplit *split;
    const DvRetraining *job;
    const DvRunContext *context;
    DvStepper *stepper;
    DvSettings fgsm;
    guint8 *uses; /* Of each test seed */
} Gathering;

static void item_free(gpointer data)
{
    DvItem *item = data;
    dv_input_clear(&item->input);
    g_free(item->features);
    g_free(item);
}

static void add_item(const DvRetrainSplit *split, GPtrArray *list, DvItem item)
{
    DvItem *kept = g_memdup2(&item, sizeof item);
    g_ptr_array_add(split->all, kept);
    g_ptr_array_add(list, kept);
}

/* NAN for one that a person has called unfair. */
static double label_finding(const DvRetraining *job, const DvFinding *finding)
{
    const bool regress = job->suite->task.regress;
    if (dv_marks_get(job->marks, finding->id).verdict == DV_NOT_FAIR)
        return NAN;
    if (dv_options_get(&job->options, DV_RETRAIN_LABELS) == DV_LABELS_MAJORITY)
        return regress ? finding->others_value : finding->others_say;
    return regress ? dv_finding_get_value(finding, job->marks) : dv_finding_get_label(finding, job->marks);
}

static bool add_fgsm(Gathering *gathering, const DvFinding *finding, DvInput seed, GError **error)
{
    const DvSuite *suite = gathering->job->suite;
    g_autoptr(DvAscent) ascent = dv_ascent_new(suite);
    dv_ascent_put(ascent, seed, seed);
    dv_ascent_begin(ascent, DV_NO_LABEL, 0, finding->seed, 0);
    if (!dv_step_until_end(gathering->stepper, ascent, &gathering->fgsm, NULL, error))
        return false;
    const bool by_label = dv_options_get(&gathering->job->options, DV_RETRAIN_LABELS) == DV_LABELS_BEST;
    const double known = suite->task.regress             ? finding->truth
                         : finding->label == DV_NO_LABEL ? NAN
                                                         : (double)finding->label;
    const double first = suite->task.regress ? dv_values_get_gap(ascent)->references[gathering->fgsm.target]
                                             : finding->seed_class;
    add_item(
        gathering->split, gathering->split->added[DV_ARM_FGSM],
        (DvItem){.input = dv_input_copy(ascent->input), .answer = by_label && !isnan(known) ? known : first});
    return true;
}

static bool add_finding(Gathering *gathering, const DvFinding *finding, double answer, Use use,
                        GError **error)
{
    const DvRetraining *job = gathering->job;
    g_auto(DvInput) seed = dv_input_make(job->suite->input, job->suite->features);
    g_auto(DvInput) input = dv_input_make(seed.shape, seed.features);
    g_auto(DvInput) tested = dv_input_make(seed.shape, seed.features);
    const bool may_be_tested = finding->seed < dv_seeds_count(job->test);
    if (!dv_finding_load_input(finding->seed_file, job->catalog->run, &seed, error) ||
        !dv_finding_load_input(finding->file, job->catalog->run, &input, error) ||
        (may_be_tested && !dv_seeds_read_input(job->test, finding->seed, &tested, error)))
        return false;
    if (may_be_tested && dv_inputs_equal(seed, tested))
        gathering->uses[finding->seed] = use;
    const DvRetrainSplit *split = gathering->split;
    add_item(split, use == USE_ADDED ? split->added[DV_ARM_FINDINGS] : split->held_out,
             (DvItem){.input = dv_input_copy(input), .answer = answer});
    return use != USE_ADDED || add_fgsm(gathering, finding, seed, error);
}

static bool add_findings(Gathering *gathering, GError **error)
{
    const DvRetraining *job = gathering->job;
    const GPtrArray *findings = job->catalog->findings;
    const DvRetrainSplit *split = gathering->split;

    /* The test set gives up their seeds and as many random ones. A third of it must be left. */
    const guint most = MIN(dv_options_get(&job->options, DV_RETRAIN_MOST), dv_seeds_count(job->test) / 3);
    const double values = job->suite->features ? 0 : dv_shape_size(job->suite->input);
    if (!dv_check_memory(sizeof(float) * values * 3 * MIN(most, findings->len), error))
        return false;
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < findings->len && split->added[DV_ARM_FINDINGS]->len < MAX(most, 2); i++) {
        const DvFinding *finding = findings->pdata[i];
        const double answer = label_finding(job, finding);
        if (isnan(answer))
            continue;
        Use use = GPOINTER_TO_INT(g_hash_table_lookup(uses, GINT_TO_POINTER(finding->seed)));
        if (use == USE_FREE)
            use = g_hash_table_size(uses) % HOLD_OUT == 0 ? USE_HELD_OUT : USE_ADDED;
        g_hash_table_insert(uses, GINT_TO_POINTER(finding->seed), GINT_TO_POINTER(use));
        if (use == USE_ADDED && split->added[DV_ARM_FINDINGS]->len >= most)
            break;
        if (!dv_run_context_report(gathering->context, _("Reading the findings"), (double)i / findings->len,
                                   error) ||
            !add_finding(gathering, finding, answer, use, error))
            return false;
    }
    return split->added[DV_ARM_FINDINGS]->len > 0 ||
           dv_refuse(error, _("Retraining needs fair findings from at least two seeds, and three labelled "
                              "inputs to test on."));
}

/* Adds up to `most` labelled seeds in a random order, of those whose use is at most `busiest`. */
static void add_seeds(const DvRetrainSplit *split, GPtrArray *items, const DvSeeds *seeds, const guint8 *uses,
                      Use busiest, guint most, DvRandom *random)
{
    const int count = dv_seeds_count(seeds);
    g_autofree int *order = dv_random_dup_order(random, count);
    for (int i = 0; i < count && items->len < most; i++) {
        const DvItem item = {seeds, order[i], .answer = dv_seeds_get_answer(seeds, order[i])};
        if (!isnan(item.answer) && (!uses || uses[item.index] <= busiest))
            add_item(split, items, item);
    }
}

bool dv_retrain_split_gather(DvRetrainSplit *split, const DvRetraining *job, const DvRunner *runner,
                             int model, int most, const DvRunContext *context, GError **error)
{
    *split = (DvRetrainSplit){g_ptr_array_new_with_free_func(item_free), g_ptr_array_new(), g_ptr_array_new(),
                              .held_out = g_ptr_array_new()};
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        split->added[arm] = g_ptr_array_new();
    DvRandom random = dv_random_stream(dv_options_get(&job->options, DV_RETRAIN_RNG_SEED), 0);
    add_seeds(split, split->training, job->training, NULL, USE_FREE, most, &random);
    if (split->training->len == 0)
        return dv_refuse(error, _("%s: It has no labels, and training needs them."),
                         dv_seeds_get_source(job->training)->path);

    g_autofree guint8 *uses = g_new0(guint8, dv_seeds_count(job->test));
    g_autoptr(DvStepper) stepper = dv_stepper_new(runner, 1, context->threads, context->cancellable, error);
    Gathering gathering = {split, job, context, stepper, .uses = uses};
    if (!stepper || !dv_settings_for_fgsm(job->suite, model, &gathering.fgsm, error))
        return false;
    dv_settings_set_coverage_rule(&gathering.fgsm, (DvCoverageRule){0});
    if (!add_findings(&gathering, error))
        return false;

    GPtrArray *drawn = split->added[DV_ARM_RANDOM];
    add_seeds(split, drawn, job->test, uses, USE_FREE, split->added[DV_ARM_FINDINGS]->len, &random);
    for (guint i = 0; i < drawn->len; i++)
        uses[((const DvItem *)drawn->pdata[i])->index] = USE_ADDED;
    add_seeds(split, split->test, job->test, uses, USE_HELD_OUT, most, &random);
    return split->test->len > 0 ||
           dv_refuse(error, _("%s: Too few of these have labels to test on. Give --seeds and --labels."),
                     dv_seeds_get_source(job->test)->path);
}

void dv_retrain_split_clear(DvRetrainSplit *split)
{
    g_clear_pointer(&split->all, g_ptr_array_unref);
    g_clear_pointer(&split->training, g_ptr_array_unref);
    g_clear_pointer(&split->test, g_ptr_array_unref);
    g_clear_pointer(&split->held_out, g_ptr_array_unref);
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        g_clear_pointer(&split->added[arm], g_ptr_array_unref);
}

bool dv_item_read(const DvItem *item, float *values, gsize size, GError **error)
{
    if (item->features)
        memcpy(values, item->features, sizeof(float) * size);
    else if (item->seeds)
        return dv_seeds_read(item->seeds, item->index, values, error);
    else
        dv_input_expand(item->input, values);
    return true;
}

bool dv_retrain_split_freeze(DvRetrainSplit *split, const DvGraph *body, const DvRunContext *context,
                             GError **error)
{
    const GPtrArray *items = split->all;
    const int size = dv_shape_size(body->nodes[body->output].shape);
    const DvBackend *backend =
        dv_check_memory(sizeof(float) * (double)size * items->len, error) ? dv_backend_get_cpu(error) : NULL;
    g_autoptr(DvPool) pool = backend ? dv_pool_new(context->threads, error) : NULL;
    g_autoptr(DvNetwork) network = pool ? dv_network_new(backend, body, error) : NULL;
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    g_autofree float *input = g_new(float, dv_shape_size(body->nodes[0].shape));
    for (guint i = 0; pass && i < items->len; i++) {
        DvItem *item = items->pdata[i];
        pass->pool = pool;
        if (!dv_run_context_report(context, _("Running the frozen layers"), (double)i / items->len, error) ||
            !dv_item_read(item, input, 0, error) ||
            !dv_pass_forward(pass, input, 1, context->cancellable, error))
            return false;
        item->features = g_new(float, size);
        dv_pass_read(pass, 0, body->output, item->features, NULL);
    }
    return pass != NULL;
}
