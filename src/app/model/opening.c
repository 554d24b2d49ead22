#include "app/model/opening.h"

#include "app/model/setup-model.h"
#include "findings/replay.h"
#include "teach/drawings.h"

/* The suite's choice among its own seeds, or the latest of a person's drawings. */
static int choose_first(const DvSuite *suite, const DvSeeds *seeds)
{
    const char *path = dv_seeds_get_source(seeds)->path;
    g_autofree char *drawings = dv_drawings_dup_folder(suite->input);
    if (g_strcmp0(path, drawings) == 0)
        return dv_seeds_count(seeds) - 1;
    return g_strcmp0(path, suite->seeds.path) == 0 && suite->first_seed < dv_seeds_count(seeds)
               ? suite->first_seed
               : 0;
}

static bool begin(DvOpening *opening, GError **error)
{
    DvExplorer *explorer = opening->explorer;
    DvExploration *made = &opening->made;
    const DvSuite *suite = dv_explorer_get_suite(explorer);
    const DvSeeds *seeds = dv_explorer_get_seeds(explorer);
    const int seed = opening->has_seed && opening->seed < dv_seeds_count(seeds) ? opening->seed
                                                                                : choose_first(suite, seeds);
    dv_step_params_unpin(&made->params);
    const DvChoices choices = dv_choices_to_start_on(suite);
    if (!dv_settings_resolve(suite, &choices, &made->params.settings, error))
        return false;
    DvFrame *first = dv_explorer_begin(explorer, seed, 0, &made->params, made->outcomes->coverage, error);
    made->frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    if (first)
        g_ptr_array_add(made->frames, first);
    return first != NULL;
}

static bool replay(DvOpening *opening, DvExplorer *explorer, DvCoverage *coverage, GError **error)
{
    DvExploration *made = &opening->made;
    bool exact = false;
    made->frames =
        dv_replay_finding(explorer, opening->catalog->run, opening->finding, coverage, &exact, error);
    if (!made->frames)
        return false;
    made->position = (int)made->frames->len - 1;
    made->params = ((const DvFrame *)made->frames->pdata[made->position])->params;
    made->strays = !exact;
    return true;
}

/* `made` is what the suite is opened for, or NULL. */
static bool attach_runtime(const DvOpening *opening, const DvDescription *made, GError **error)
{
    DvSuite *suite = dv_explorer_get_suite(opening->explorer);
    const bool is_needed = (made && made->runtime) || suite->models[suite->n_models - 1].is_runtime_only;
    if (made && made->runtime && opening->runtime.kind == DV_RUNTIME_OWN)
        dv_warn(_("“%s” gave the last model's answers in this run. To have it do so again, choose it on the "
                  "Compare page."),
                made->runtime);
    return dv_outside_attach(suite, is_needed ? &opening->runtime : NULL, opening->cancellable, error);
}

static bool load_exploration(DvOpening *opening, GError **error)
{
    g_autoptr(DvDescription) file = dv_description_open(opening->exploration, DV_EXPLORATION_FORMAT, error);
    if (!file)
        return false;
    const bool fits = opening->stand_in && dv_description_check_models(file, opening->stand_in, NULL);
    const bool seeds_moved = fits && file->seeds.path && !g_file_test(file->seeds.path, G_FILE_TEST_EXISTS);
    opening->explorer = dv_replay_open(file, fits ? dv_suite_get_address(opening->stand_in) : NULL,
                                       seeds_moved ? opening->seeds.path : NULL, opening->device,
                                       opening->cancellable, error);
    return opening->explorer && attach_runtime(opening, file, error) &&
           dv_exploration_load(&opening->made, opening->explorer, file, error);
}

static bool open_explorer(DvOpening *opening, GError **error)
{
    g_autoptr(DvDescription) run = opening->suite ? NULL : dv_description_open_run(opening->run, error);
    if (opening->suite)
        opening->explorer =
            dv_explorer_open(opening->suite, &opening->seeds, opening->device, opening->cancellable, error);
    else if (run)
        opening->explorer = dv_replay_open(run, NULL, NULL, opening->device, opening->cancellable, error);
    return opening->explorer && attach_runtime(opening, run, error);
}

bool dv_opening_perform(DvOpening *opening, DvExplorer *explorer, GError **error)
{
    if (explorer)
        return replay(opening, explorer, opening->coverage, error);
    if (opening->exploration)
        return load_exploration(opening, error);
    if (!open_explorer(opening, error))
        return false;
    opening->made.outcomes = dv_outcomes_new(dv_explorer_get_suite(opening->explorer));
    opening->made.marks = dv_marks_new();
    return opening->finding ? replay(opening, opening->explorer, opening->made.outcomes->coverage, error)
                            : begin(opening, error);
}

char *dv_opening_dup_remark(const DvOpening *opening, const DvSeeds *seeds)
{
    if (opening->made.strays > 0)
        return g_strdup(_("The replay ends elsewhere than it did when it was saved. That can happen on "
                          "another device or kind of processor, or with other seeds."));
    if (opening->finding)
        return g_strdup_printf(
            _("This is finding %s, exactly. Play it, or step through it with the arrow keys."),
            opening->finding->id);
    return opening->suite ? dv_seeds_describe_strays(seeds) : NULL;
}

void dv_opening_clear(DvOpening *opening)
{
    dv_exploration_clear(&opening->made);
    g_clear_pointer(&opening->explorer, dv_explorer_free);
    g_clear_pointer(&opening->coverage, dv_coverage_unref);
    g_clear_pointer(&opening->stand_in, dv_suite_unref);
    g_clear_pointer(&opening->catalog, dv_catalog_unref);
    g_clear_object(&opening->cancellable);
    dv_source_clear(&opening->seeds);
    g_free(opening->suite);
    g_free(opening->exploration);
    g_free(opening->run);
    g_free(opening->runtime.command);
}
