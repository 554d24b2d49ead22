#include "findings/restore.h"

#include "findings/catalog.h"
#include "findings/lines.h"
#include "search/task/task.h"

/* One list, with its next line read ahead. */
typedef struct {
    DvLines *lines;
    cJSON *next; /* NULL at the end, or at damage */
    goffset kept;
} Cursor;

static void cursor_clear(Cursor *cursor)
{
    g_clear_pointer(&cursor->lines, dv_lines_free);
    cJSON_Delete(cursor->next);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Cursor, cursor_clear)

static void advance(Cursor *cursor)
{
    cursor->kept = cursor->lines->offset;
    cJSON_Delete(cursor->next);
    if (dv_lines_next(cursor->lines, &cursor->next) != DV_LINE_GOOD)
        g_clear_pointer(&cursor->next, cJSON_Delete);
}

static bool is_for(const cJSON *line, const DvAscent *ascent)
{
    return dv_json_peek_number(line, "seed", -1) == ascent->seed_index &&
           dv_json_peek_number(line, "attempt", -1) == ascent->attempt;
}

/* False if the record is damaged. */
static bool read_attempt(const DvDescription *run, bool found, const cJSON *line, DvAscent *ascent)
{
    if (!dv_json_get_int(line, "steps", DV_REQUIRED, 0, G_MAXINT, &ascent->step, NULL) ||
        !dv_json_get_int(line, "back_steps", DV_REQUIRED, 0, G_MAXINT, &ascent->back_steps, NULL))
        return false;
    if (!found) {
        ascent->state = dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", ""));
        return ascent->state > DV_ASCENT_FOUND;
    }
    ascent->state = DV_ASCENT_FOUND;
    g_auto(DvInput) seed = dv_input_make(ascent->suite->input, ascent->suite->features);
    g_auto(DvInput) input = dv_input_make(seed.shape, seed.features);
    if (!dv_finding_load_input(dv_json_peek_string(line, "seed_file", ""), run, &seed, NULL) ||
        !dv_finding_load_input(dv_json_peek_string(line, "file", ""), run, &input, NULL))
        return false;
    dv_ascent_put(ascent, seed, input);
    return true;
}

static bool check_answers(const DvAscent *ascent, const cJSON *line, const DvSettings *settings,
                          GError **error)
{
    const DvSuite *suite = ascent->suite;
    int model = DV_UNSET;
    return dv_task_get_piece(suite)->compare(ascent, line, settings, &model, error) &&
           (model == DV_UNSET ||
            dv_refuse(error,
                      _("%s no longer answers finding %s as recorded. Put back its file, or the "
                        "“mean” and “std” in %s."),
                      suite->models[model].name, dv_json_peek_string(line, "id", ""), suite->path));
}

/* Sets the ascent's neurons, and checks on the way that the seeds and the models are still the run's. */
static bool evaluate_again(const DvCampaign *campaign, DvRunner *runner, const cJSON *line, DvAscent *ascent,
                           GError **error)
{
    const bool found = ascent->state == DV_ASCENT_FOUND;
    g_auto(DvInput) seed = dv_input_make(runner->suite->input, runner->suite->features);
    if (!dv_seeds_read_input(campaign->seeds, ascent->seed_index, &seed, error))
        return false;
    if (found && !dv_inputs_equal(seed, ascent->seed))
        return dv_refuse(
            error, _("%s: Seed %d has changed since the run began. Put back the ones that it began with."),
            dv_seeds_get_file(campaign->seeds, ascent->seed_index), ascent->seed_index);

    dv_input_expand(found ? ascent->input : seed, dv_runner_get_input(runner, 0));
    if (!dv_runner_forward(runner, 1, NULL, error))
        return false;
    dv_neurons_measure(runner, 0, ascent->neurons);
    dv_runner_get_answers(runner, 0, ascent->answers);
    g_auto(DvActivationReader) reader = {.runner = runner};
    return dv_ascent_count_hits(ascent, dv_settings_get_coverage_rule(&campaign->settings), &reader, error) &&
           (!found || check_answers(ascent, line, &campaign->settings, error));
}

bool dv_restore(DvCampaign *campaign, DvRunner *runner, const DvDescription *run, DvFolder *folder,
                GCancellable *cancellable, GError **error)
{
    g_auto(Cursor) findings = {.lines = dv_lines_open(run->folder, DV_LIST_FINDINGS, 0, error)};
    g_auto(Cursor) others = {.lines = findings.lines ? dv_lines_open(run->folder, DV_LIST_OTHERS, 0, error)
                                                     : NULL};
    if (!others.lines)
        return false;
    g_autoptr(DvAscent) ascent = dv_ascent_new(runner->suite);
    advance(&findings);
    advance(&others);

    while (dv_campaign_get_ending(campaign) == DV_ENDED_NOT) {
        dv_campaign_assign(campaign, campaign->totals.seeds, ascent);
        Cursor *cursor = is_for(findings.next, ascent) ? &findings : &others;
        if (!is_for(cursor->next, ascent) || !read_attempt(run, cursor == &findings, cursor->next, ascent))
            break;
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            (dv_ascent_covers(ascent, &campaign->settings) &&
             !evaluate_again(campaign, runner, cursor->next, ascent, error)))
            return false;
        dv_campaign_settle(campaign, ascent);
        advance(cursor);
    }
    return dv_folder_cut(folder, DV_LIST_FINDINGS, findings.kept, error) &&
           dv_folder_cut(folder, DV_LIST_OTHERS, others.kept, error);
}
