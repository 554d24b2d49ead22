#include "findings/run.h"

#include "findings/fingerprint.h"
#include "findings/record.h"

static DvRun *run_new(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                      const char *origin)
{
    DvRun *run = g_new(DvRun, 1);
    *run = (DvRun){.description = dv_record_describe(runner, seeds, settings, DV_RUN_FORMAT),
                   .settings = *settings};
    cJSON_AddStringToObject(run->description, "origin", origin);
    cJSON_AddFalseToObject(run->description, "complete");
    return run;
}

static void add_checksums(DvRun *run, const char *seeds, const char *labels)
{
    cJSON_AddStringToObject(run->description, DV_SEEDS_CHECKSUM, seeds);
    cJSON_AddStringToObject(run->description, DV_LABELS_CHECKSUM, labels);
}

DvRun *dv_run_create(const char *folder, const DvRunner *runner, const DvSeeds *seeds,
                     const DvSettings *settings, const char *origin, GError **error)
{
    g_autoptr(DvRun) run = run_new(runner, seeds, settings, origin);
    if (g_str_equal(origin, "campaign")) {
        g_autofree char *of_seeds = dv_fingerprint_seeds(runner->suite, seeds);
        g_autofree char *of_labels = dv_fingerprint_labels(seeds);
        add_checksums(run, of_seeds, of_labels);
    }
    run->folder = dv_folder_create(folder, run->description, error);
    return run->folder ? g_steal_pointer(&run) : NULL;
}

DvRun *dv_run_continue(DvFolder *folder, const DvRunner *runner, const DvSeeds *seeds,
                       const DvSettings *settings, const DvDescription *began, DvTotals totals)
{
    DvRun *run = run_new(runner, seeds, settings, "campaign");
    /* A run of the first release goes on as it began, and so goes on saying what it was given. */
    if (began->is_released || !began->seeds_checksum || !began->labels_checksum)
        dv_fingerprints_remove(run->description);
    else
        add_checksums(run, began->seeds_checksum, began->labels_checksum);
    if (!cJSON_HasObjectItem(began->json, DV_KEEPS_FEASIBLE_SET)) {
        cJSON_DeleteItemFromObjectCaseSensitive(run->description, DV_KEEPS_FEASIBLE_SET);
        dv_json_set(run->description, "settings",
                    cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(began->json, "settings"), true));
    }
    run->folder = folder;
    run->totals = totals;
    return run;
}

void dv_run_free(DvRun *run)
{
    g_clear_pointer(&run->folder, dv_folder_free);
    cJSON_Delete(run->description);
    g_free(run);
}

static bool put_input(DvRun *run, const cJSON *line, const char *key, DvInput input, GError **error)
{
    g_autoptr(GBytes) bytes = dv_input_encode(input);
    return dv_folder_put_image(
        run->folder, dv_json_peek_string(line, key, NULL) + strlen(DV_IMAGES_FOLDER "/"), bytes, error);
}

bool dv_run_add(DvRun *run, const DvSeeds *seeds, const DvAscent *ascent, int number, GError **error)
{
    g_assert(dv_ascent_has_ended(ascent));
    const bool found = ascent->state == DV_ASCENT_FOUND;

    g_autofree char *id = dv_record_make_id(ascent, number);
    g_autoptr(cJSON) line = found ? dv_record_finding(ascent, &run->settings, id) : dv_record_other(ascent);
    g_autofree char *name = found ? dv_seeds_dup_name(seeds, ascent->seed_index) : NULL;
    if (name)
        cJSON_AddStringToObject(line, "seed_name", name);
    if (found && ((ascent->part.index == 0 && !put_input(run, line, "seed_file", ascent->seed, error)) ||
                  !put_input(run, line, "file", ascent->input, error)))
        return false;
    if (ascent->state == DV_ASCENT_NOT_FINITE) {
        g_autofree char *file =
            g_strdup_printf(DV_IMAGES_FOLDER "/%06d-not-finite-%" G_GINT64_FORMAT ".%s", ascent->seed_index,
                            run->totals.not_finite, dv_input_get_ending(ascent->suite->features));
        cJSON_AddStringToObject(line, "file", file);
        if (!put_input(run, line, "file", ascent->input, error))
            return false;
    }
    if (!dv_folder_append(run->folder, found ? DV_LIST_FINDINGS : DV_LIST_OTHERS, line, error))
        return false;
    dv_totals_add(&run->totals, ascent);
    return true;
}

bool dv_run_save(DvRun *run, const DvCoverage *coverage, double seconds, DvEnding ending, GError **error)
{
    cJSON *summary = cJSON_CreateObject();
    dv_totals_add_to_json(&run->totals, summary);
    cJSON_AddNumberToObject(summary, "kinds", coverage->mistakes->len);
    cJSON *budget = run->settings.passes != DV_UNSET ? cJSON_AddObjectToObject(summary, "budget") : NULL;
    if (budget) {
        cJSON_AddNumberToObject(budget, "passes", run->settings.passes);
        cJSON_AddNumberToObject(budget, "max_l2", run->settings.max_l2);
        cJSON_AddNumberToObject(budget, "max_linf", run->settings.max_linf);
    }
    cJSON_AddNumberToObject(summary, "seconds", seconds);
    cJSON_AddStringToObject(summary, "ended", dv_ending_get_name(ending));
    cJSON_AddBoolToObject(summary, DV_CUT_SHORT, run->totals.seeds < run->chosen);
    dv_coverage_add_to_json(coverage, dv_settings_get_coverage_rule(&run->settings), summary);
    if (run->settings.coverage_goal > 0)
        cJSON_AddBoolToObject(summary, "goal_reached", dv_settings_goal_is_reached(&run->settings, coverage));
    dv_json_set(run->description, "complete", cJSON_CreateBool(ending != DV_ENDED_NOT));
    dv_json_set(run->description, "totals", summary);

    if (ending == DV_ENDED_NOT)
        return dv_folder_save_progress(run->folder, run->description, error);
    g_autoptr(cJSON) highest = dv_record_coverage(coverage, dv_settings_get_coverage_rule(&run->settings));
    return dv_folder_save(run->folder, DV_COVERAGE_FILE, highest, error) &&
           dv_folder_save(run->folder, DV_RUN_FILE, run->description, error);
}

const cJSON *dv_run_get_summary(const DvRun *run)
{
    return cJSON_GetObjectItemCaseSensitive(run->description, "totals");
}
