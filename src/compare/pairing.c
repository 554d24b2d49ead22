#include "compare/pairing.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "assistant/advice.h"
#include "assistant/probe-run.h"
#include "base/file.h"
#include "io/hub/folder.h"
#include "runtime/outside.h"
#include "suite/derive.h"

static DvPreprocessingProbe *try_out(const DvDraft *draft, const DvRunContext *context, GError **error)
{
    const DvBackend *backend = dv_backend_get_cpu(error);
    return backend ? dv_probe_run(draft, backend, context->threads, context->cancellable, error) : NULL;
}

static cJSON *encode(const DvPreprocessingProbe *probe, const DvDraft *draft, const char *path,
                     GError **error)
{
    if (!dv_probe_check(probe, draft, error))
        return NULL;
    if (probe->strays)
        dv_warn("%s", probe->strays);
    g_autoptr(GBytes) bytes = dv_probe_encode(probe, draft, path);
    return dv_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* The reference's suite, and a second entry like its own for a file that only the runtime reads. */
static cJSON *add_unread(cJSON *json, const DvDraft *draft, const DvPreprocessingProbe *probe)
{
    const DvDraftModel *given = &draft->models[1];
    g_autofree char *name = dv_draft_dup_model_name(draft, 1);
    dv_suite_json_pair(json, 0);
    dv_suite_json_replace(json, 1, name, given->path);
    cJSON *entry = cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, "models"), 1);
    cJSON_AddTrueToObject(entry, "runtime_only");
    if (given->output)
        cJSON_AddStringToObject(entry, "output_name", given->output);
    dv_probe_set_scaling(probe, &probe->models[0], given, given->preprocessing, entry);
    return json;
}

/* Chosen by how well the two agree, a preprocessing could hide what the candidate gets wrong. */
static void share_preprocessing(DvDraft *draft, const DvProbedModel *reference)
{
    DvDraftModel *first = &draft->models[0];
    first->is_chosen = true;
    first->preprocessing = reference->chosen;
    DvDraftModel *second = &draft->models[1];
    if (draft->n_models == 1 || second->is_chosen ||
        (reference->has_config && dv_hub_is_folder(second->path)))
        return;
    second->is_chosen = true;
    second->preprocessing =
        reference->chosen == DV_PREPROCESSING_CONFIG ? DV_PREPROCESSING_CUSTOM : reference->chosen;
    second->has_custom = second->preprocessing == DV_PREPROCESSING_CUSTOM;
    second->custom = reference->chosen == DV_PREPROCESSING_CONFIG ? reference->configured : first->custom;
}

static cJSON *make_suite(const DvDraft *given, const char *path, const DvRunContext *context, GError **error)
{
    g_autoptr(DvDraft) alone = dv_draft_copy(given);
    g_autoptr(DvDraft) both = dv_draft_copy(given);
    if (alone->n_models > 1)
        dv_draft_remove_model(alone, 1);
    dv_draft_set_rival(alone, "seed", NULL);
    g_autoptr(DvPreprocessingProbe) first = try_out(alone, context, error);
    if (!first || !dv_probe_check(first, alone, error))
        return NULL;
    dv_advice_give_warnings(first);

    share_preprocessing(both, first->models);
    g_autoptr(DvPreprocessingProbe) second = try_out(both, context, error);
    if (!second)
        return NULL;
    const char *problem = both->n_models > 1 ? second->models[1].problem : NULL;
    const bool is_unread = problem && second->models[1].n_classes == 0;
    if (!is_unread || !context->runtime || context->runtime->kind == DV_RUNTIME_OWN)
        return encode(second, both, path, error);
    if (!dv_file_check_regular(both->models[1].path, error))
        return NULL;
    dv_warn(_("Diverge cannot read %s, so only the runtime answers for it, and the search follows the "
              "reference's gradient alone."),
            second->models[1].name);
    cJSON *json = encode(first, alone, path, error);
    return json ? add_unread(json, both, first) : NULL;
}

bool dv_pairing_check_settings(const DvSettings *settings, GError **error)
{
    if (settings->strategy != DV_STRATEGY_DEEPEST)
        return dv_refuse(error, _("A comparison needs the strategy “deepest”. For any other, use “run”."));
    return settings->cycles == 1 ||
           dv_refuse(error, _("A comparison takes each seed once. Leave out --cycles."));
}

static DvRecorder *start(cJSON *json, const char *folder, const DvChoices *choices, DvRunContext context,
                         GError **error)
{
    cJSON *own = cJSON_CreateObject();
    cJSON_AddStringToObject(own, "preset", "guided");
    cJSON_AddStringToObject(own, "strategy", "deepest");
    dv_json_set(json, "settings", own);
    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_suite_save_and_load(json, folder, error);
    if (!suite || !dv_settings_resolve(suite, choices, &settings, error) ||
        !dv_pairing_check_settings(&settings, error))
        return NULL;
    g_autoptr(DvSeeds) seeds = dv_suite_open_seeds(suite, NULL, error);
    return seeds && dv_outside_attach(suite, context.runtime, context.cancellable, error)
               ? dv_recorder_start(folder, suite, seeds, &settings, context, error)
               : NULL;
}

DvRecorder *dv_pairing_start(const DvDraft *draft, const char *folder, const DvChoices *choices,
                             DvRunContext context, GError **error)
{
    g_autofree char *path = g_build_filename(folder, DV_OWN_SUITE_FILE, NULL);
    if (draft->n_models + (dv_draft_get_twin(draft) != NULL) != 2)
        return dv_refuse_null(error, _("Give two models: the reference, and then the candidate."));
    if (!draft->seeds.path && !draft->seeds.labels)
        return dv_refuse_null(error, _("Say which inputs to compare them on, with --seeds PATH."));
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (!*folder || (listing ? g_dir_read_name(listing) != NULL : g_file_test(folder, G_FILE_TEST_EXISTS)))
        return dv_refuse_null(error,
                              _("%s: A comparison needs a new or empty folder. Choose another, or go on in "
                                "this one with --resume."),
                              folder);
    g_autoptr(cJSON) json = make_suite(draft, path, &context, error);
    if (!json)
        return NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return dv_refuse_null(error, _("%s: The folder cannot be made (%s). Choose another."), folder,
                              g_strerror(errno));
    DvRecorder *recorder = start(json, folder, choices, context, error);
    if (!recorder)
        g_unlink(path);
    if (!recorder && !listing)
        g_rmdir(folder);
    return recorder;
}
