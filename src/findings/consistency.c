#include "findings/consistency.h"

#include "findings/catalog.h"
#include "findings/coverage-file.h"
#include "findings/fingerprint.h"
#include "findings/marks.h"
#include "search/strategy/strategy.h"

DvConsistency dv_consistency_begin(const DvDescription *run)
{
    return (DvConsistency){run, .attempts = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                           .mistakes = dv_mistakes_new()};
}

void dv_consistency_clear(DvConsistency *consistency)
{
    g_clear_pointer(&consistency->attempts, g_hash_table_unref);
    g_clear_pointer(&consistency->mistakes, g_array_unref);
}

static gint64 name_attempt(int seed, gint64 attempt)
{
    return attempt << 32 | seed;
}

/* ---- One line ---- */

static bool check_id(const DvDescription *run, const cJSON *line, const DvAscent *read, GError **error)
{
    const char *id = dv_json_peek_string(line, "id", "");
    g_autofree char *start = g_strdup_printf("%06d-", read->seed_index);
    g_autofree char *own = dv_record_make_id(read, read->attempt);
    return (run->is_campaign ? g_str_equal(id, own)
                             : g_str_has_prefix(id, start) &&
                                   g_regex_match_simple("^\\d+(-\\d+)?$", id + strlen(start), 0, 0)) ||
           dv_refuse(error, _("Its id is not that of its seed and cycle."));
}

/* A step takes at least half a pass. */
static int count_most_steps(const DvSettings *settings)
{
    return dv_strategy_get(settings).has_plan ? 2 * settings->passes : settings->max_steps;
}

/* Only a person changes the settings during an ascent. One who lowers the most steps still gets the next. */
static bool check_steps(const DvDescription *run, const cJSON *line, int steps, GError **error)
{
    DvChoices choices;
    if (!dv_description_get_choices(run, line, steps, &choices, error))
        return false;
    const cJSON *changes =
        cJSON_GetObjectItemCaseSensitive(cJSON_GetObjectItemCaseSensitive(line, "replay"), "changes");
    if (run->is_campaign && changes->child)
        return dv_refuse(error, _("It records a change of settings, which a campaign never makes."));
    int last = 0;
    for (const cJSON *change = changes->child; change; change = change->next) {
        const int step = (int)dv_json_peek_number(change, "step", 0);
        if (step <= last || step > steps)
            return dv_refuse(
                error, _("Its change of settings at step %d is out of order, or comes after its last step."),
                step);
        last = step;
    }
    const int most =
        MAX(count_most_steps(&choices.values), last) + (dv_strategy_get(&choices.values).has_plan ? last : 0);
    return (steps >= 1 && steps <= most) ||
           dv_refuse(error, _("“%s” must be a whole number from %d to %d."), "steps", 1, most);
}

static bool check_replay(const DvDescription *run, const cJSON *line, int steps, GError **error)
{
    const cJSON *replay = cJSON_GetObjectItemCaseSensitive(line, "replay");
    const cJSON *neurons = NULL;
    int rng_seed = 0;
    if (!dv_json_get_int(replay, "rng_seed", DV_REQUIRED, 0, G_MAXINT, &rng_seed, error) ||
        !dv_json_get_array(replay, "neurons", DV_REQUIRED, &neurons, error))
        return false;
    if (run->is_campaign && rng_seed != run->choices.values.rng_seed)
        return dv_refuse(error, _("Its “%s” is not the run's."), "rng_seed");
    int last = 1;
    for (const cJSON *entry = neurons->child; entry; entry = entry->next) {
        int values[6] = {0}; /* The step and the model come first */
        if (!dv_json_to_ints(entry, cJSON_GetArraySize(entry) == 6 ? 6 : 4, values) || values[0] < last ||
            values[0] > steps || values[1] >= run->n_models)
            return dv_refuse(error, _("Its list of pushed neurons does not fit its steps and the models."));
        last = values[0];
    }
    return true;
}

static bool check_finding(const DvDescription *run, const cJSON *line, const DvAscent *read, GError **error)
{
    const int fixed = run->is_campaign ? run->choices.values.target : DV_UNSET;
    int target = 0;
    return check_id(run, line, read, error) && check_steps(run, line, read->step, error) &&
           check_replay(run, line, read->step, error) &&
           dv_json_get_int(line, "new_neurons", DV_REQUIRED, 0, G_MAXINT, &(int){0}, error) &&
           dv_json_get_int(line, "dissenter", DV_REQUIRED, 0, run->n_models - 1, &(int){0}, error) &&
           dv_json_get_int(line, "target", DV_REQUIRED, 0, run->n_models - 1, &target, error) &&
           (fixed == DV_UNSET || target == fixed ||
            dv_refuse(error, _("Its “%s” is not the run's."), "target"));
}

static bool check_other(const DvDescription *run, const cJSON *line, const DvAscent *read, GError **error)
{
    if (read->state <= DV_ASCENT_FOUND)
        return dv_refuse(error, _("Its “outcome” is not one that a seed without a finding can have."));
    const int most = read->state == DV_ASCENT_ALREADY_DISAGREED ? 0
                     : run->is_campaign                         ? count_most_steps(&run->choices.values)
                                                                : G_MAXINT;
    const int least = read->state == DV_ASCENT_OUT_OF_STEPS && run->is_campaign ? most : 0;
    const bool lacks_class = run->task.regress || read->state == DV_ASCENT_NOT_FINITE;
    return dv_json_get_int(line, "steps", DV_REQUIRED, least, most, &(int){0}, error) &&
           dv_json_get_int(line, "seed_class", lacks_class ? DV_OPTIONAL : DV_REQUIRED, 0, run->n_classes - 1,
                           &(int){0}, error);
}

/* The findings of one attempt follow each other, and say the same of it. */
static bool check_part(DvConsistency *consistency, const DvAscent *read, GError **error)
{
    const DvAttemptPart part = read->part;
    const DvAttemptPart before = consistency->part;
    const gint64 attempt = name_attempt(read->seed_index, read->attempt);
    const bool follows = part.index == before.index + 1 && attempt == consistency->attempt &&
                         part.count == before.count && part.steps == before.steps &&
                         part.half_passes == before.half_passes;
    consistency->part = part;
    consistency->attempt = attempt;
    if (part.index > 0)
        return follows || dv_refuse(error, _("It does not follow the finding before it from seed %d."),
                                    read->seed_index);
    if (consistency->run->is_campaign &&
        !g_hash_table_add(consistency->attempts, g_memdup2(&attempt, sizeof attempt)))
        return dv_refuse(error, _("Seed %d has another line for the same cycle."), read->seed_index);
    const int budget = consistency->run->choices.values.passes;
    return !consistency->run->is_campaign || budget == DV_UNSET ||
           MAX(part.half_passes, read->half_passes) <= MAX(2 * budget, consistency->run->n_models) ||
           dv_refuse(error, _("It took more passes than the budget of %d."), budget);
}

bool dv_consistency_take(DvConsistency *consistency, DvList list, const cJSON *line, GError **error)
{
    const DvDescription *run = consistency->run;
    const int last_seed = (int)CLAMP(dv_json_peek_number(run->json, "seed_count", G_MAXINT), 1, G_MAXINT) - 1;
    DvAscent read = {.state = list == DV_LIST_FINDINGS
                                  ? DV_ASCENT_FOUND
                                  : dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", ""))};
    const bool ok = dv_record_read_effort(line, &read, error) &&
                    dv_json_get_int(line, "seed", DV_REQUIRED, 0, last_seed, &read.seed_index, error) &&
                    dv_json_get_int(line, "attempt", DV_REQUIRED, 0, G_MAXINT, &read.attempt, error) &&
                    dv_json_get_int(line, "label", DV_OPTIONAL, 0, run->n_classes - 1, &read.label, error);
    dv_totals_add(&consistency->counted, &read);
    DvMistake mistake;
    if (list == DV_LIST_FINDINGS && dv_finding_read_mistake(line, run, &mistake))
        dv_mistakes_add(consistency->mistakes, mistake);
    return ok && check_part(consistency, &read, error) &&
           (list == DV_LIST_FINDINGS ? check_finding : check_other)(run, line, &read, error);
}

/* ---- The whole folder ---- */

/* The totals of a run that has not finished may lag behind its lines. A selection has no "back_steps", the
 * oldest runs have no "not_finite", and those of the first release no "passes" or "kinds". */
static bool check_totals(const DvConsistency *consistency, GError **error)
{
    const DvDescription *run = consistency->run;
    g_autoptr(cJSON) counted = cJSON_CreateObject();
    dv_totals_add_to_json(&consistency->counted, counted);
    cJSON_AddNumberToObject(counted, "kinds", consistency->mistakes->len);
    for (const cJSON *total = counted->child; run->summary && total; total = total->next) {
        const bool may_lack = g_strv_contains(DV_NAMES("back_steps", "passes", "kinds"), total->string) &&
                              !cJSON_HasObjectItem(run->summary, total->string);
        const double recorded =
            dv_json_peek_number(run->summary, total->string, may_lack ? total->valuedouble : 0);
        if (run->complete ? recorded != total->valuedouble : recorded > total->valuedouble)
            return dv_refuse(error, _("%s: Its total “%s” is %.0f, and the lists add up to %.0f."), run->path,
                             total->string, recorded, total->valuedouble);
    }
    const char *ended = dv_json_peek_string(run->summary, "ended", NULL);
    return !ended || run->complete != g_str_equal(ended, dv_ending_get_name(DV_ENDED_NOT)) ||
           dv_refuse(error, _("%s: Its “complete” and its “ended” contradict each other."), run->path);
}

static bool check_coverage(const DvConsistency *consistency, GError **error)
{
    const DvDescription *run = consistency->run;
    const cJSON *counts = cJSON_GetObjectItemCaseSensitive(run->summary, "coverage");
    if (!run->complete || (!counts && !run->is_campaign))
        return true;
    g_autoptr(cJSON) file = dv_coverage_file_load(run, error);
    g_autoptr(cJSON) counted = file ? dv_coverage_file_count(file, run) : NULL;
    for (int k = 0; file && k < run->n_models; k++)
        for (const char *const *key = DV_NAMES("covered", "total"); *key; key++)
            if (dv_json_peek_number(cJSON_GetArrayItem(counts, k), *key, -1) !=
                dv_json_peek_number(cJSON_GetArrayItem(counted, k), *key, 0))
                return dv_refuse(error, _("%s: The coverage that it gives for %s is not that in %s."),
                                 run->path, run->model_names[k], DV_COVERAGE_FILE);
    return file != NULL;
}

static bool check_marks(const DvConsistency *consistency, GError **error)
{
    g_autoptr(DvMarks) marks = dv_marks_load(consistency->run, error);
    return marks != NULL;
}

static bool check_fingerprints(const DvConsistency *consistency, GError **error)
{
    const DvDescription *run = consistency->run;
    int recorded = (run->seeds_checksum != NULL) + (run->labels_checksum != NULL);
    for (int k = 0; k < run->n_models; k++)
        recorded += run->preprocessing[k] != NULL;
    return !run->is_campaign || recorded == 0 || recorded == 2 + run->n_models ||
           dv_refuse(error, _("%s: A checksum, or a model's “%s”, is missing from it."), run->path,
                     DV_PREPROCESSING);
}

void dv_consistency_check_files(const DvConsistency *consistency, GPtrArray *problems)
{
    static bool (*const checks[])(const DvConsistency *, GError **) = {check_totals, check_coverage,
                                                                       check_marks, check_fingerprints};
    for (gsize i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autoptr(GError) problem = NULL;
        if (!checks[i](consistency, &problem))
            g_ptr_array_add(problems, g_strdup(problem->message));
    }
}

bool dv_consistency_check_choice(const DvConsistency *consistency, const DvSuite *suite, const DvSeeds *seeds,
                                 GError **error)
{
    const DvDescription *run = consistency->run;
    if (!run->is_campaign || !run->complete)
        return true;
    DvSettings settings;
    g_autoptr(DvCampaign) campaign = dv_settings_resolve(suite, &run->choices, &settings, error)
                                         ? dv_campaign_new(suite, seeds, &settings, error)
                                         : NULL;
    if (!campaign)
        return dv_error_name_file(error, run->path);

    const GArray *chosen = campaign->chosen;
    bool fits = true;
    for (gint64 place = 0; fits && place < consistency->counted.seeds; place++)
        fits = chosen->len > 0 &&
               g_hash_table_contains(consistency->attempts,
                                     &(gint64){name_attempt(g_array_index(chosen, int, place % chosen->len),
                                                            place / chosen->len)});

    /* The other endings go by the time and the coverage, which the lines do not give. */
    campaign->totals = consistency->counted;
    const char *ended = dv_json_peek_string(run->summary, "ended", "");
    if (g_str_equal(ended, dv_ending_get_name(DV_ENDED_SEEDS)) ||
        g_str_equal(ended, dv_ending_get_name(DV_ENDED_MAX_FINDINGS)))
        fits &= g_str_equal(ended, dv_ending_get_name(dv_campaign_get_ending(campaign)));
    return fits || dv_refuse(error, _("%s: The seeds in the lists are not those that its settings choose."),
                             run->path);
}
