#include "suite/hub-download.h"

#include "base/limits.h"
#include "base/text.h"
#include "io/downloads.h"
#include "io/hub/folder.h"
#include "io/hub/read.h"
#include "io/hub/recipes.h"
#include "io/model.h"

#define WORD "[A-Za-z0-9_][A-Za-z0-9_.-]{0,95}"

bool dv_hub_is_name(const char *text)
{
    return g_utf8_validate(text, -1, NULL) && g_regex_match_simple("^" WORD "/" WORD "\\z", text, 0, 0);
}

bool dv_hub_is_name_and_no_path(const char *text)
{
    static const char *const endings[] = {"json", "txt", "names", "csv", "tsv",  "npy",
                                          "npz",  "gz",  "png",   "jpg", "jpeg", NULL};
    g_autofree char *owner = g_path_get_dirname(text);
    return dv_hub_is_name(text) && !g_file_test(owner, G_FILE_TEST_EXISTS) &&
           !dv_model_has_known_name(text) && !dv_text_has_ending(text, endings);
}

char *dv_hub_dup_folder(const char *name)
{
    g_autofree char *downloads = dv_downloads_dup_folder();
    return g_build_filename(downloads, "hub", name, NULL);
}

typedef struct {
    const char *name;
    const char *commit; /* So that all files are of one version */
    const cJSON *siblings;
    cJSON *files; /* Of the manifest */
    GCancellable *cancellable;
} Repository;

static bool has_file(const Repository *repository, const char *file)
{
    for (const cJSON *item = repository->siblings->child; item; item = item->next)
        if (g_str_equal(dv_json_peek_string(item, "rfilename", ""), file))
            return true;
    return false;
}

static char *dup_hub_path(const Repository *repository, const char *file)
{
    return g_build_path("/", repository->name, "resolve", repository->commit, file, NULL);
}

/* A file that the hub does not have is passed over. */
static bool add_file(const Repository *repository, const char *file, GError **error)
{
    if (!has_file(repository, file))
        return true;
    g_autofree char *on_hub = dup_hub_path(repository, file);
    g_autofree char *url = dv_download_locate_on_hub(on_hub);
    g_autofree char *path = g_build_filename("hub", repository->name, file, NULL);
    goffset bytes = 0;
    if (!dv_fetch_size_from_hub(url, &bytes, repository->cancellable, error))
        return false;
    cJSON *json = dv_json_append_object(repository->files);
    cJSON_AddStringToObject(json, "path", path);
    cJSON_AddStringToObject(json, "hub", on_hub);
    cJSON_AddNumberToObject(json, "about_bytes", (double)bytes);
    return true;
}

/* It tells whether the weights are of any use, before they are fetched. */
static DvHubConfig *peek_at_config(const Repository *repository, GError **error)
{
    if (!has_file(repository, DV_HUB_CONFIG))
        return dv_refuse_null(error, _("It has no config.json, so it is no model of timm or transformers. "
                                       "Download its ONNX or Keras file by hand."));
    g_autofree char *on_hub = dup_hub_path(repository, DV_HUB_CONFIG);
    g_autofree char *url = dv_download_locate_on_hub(on_hub);
    g_autoptr(GBytes) bytes = dv_fetch_from_hub(url, DV_MAX_JSON_BYTES, repository->cancellable, error);
    return bytes ? dv_hub_config_peek(bytes, error) : NULL;
}

static bool add_weights(const Repository *repository, const DvHubConfig *config, GError **error)
{
    for (const char *const *name = dv_hub_onnx_names; *name; name++) {
        g_autofree char *data = g_strconcat(*name, ".data", NULL);
        g_autofree char *optimum_data = g_strconcat(*name, "_data", NULL);
        if (has_file(repository, *name))
            return add_file(repository, *name, error) && add_file(repository, data, error) &&
                   add_file(repository, optimum_data, error);
    }
    g_autofree char *out = g_path_get_basename(repository->name);
    return dv_hub_recipe_find(config) && has_file(repository, DV_HUB_WEIGHTS)
               ? add_file(repository, DV_HUB_WEIGHTS, error)
               : dv_hub_refuse_unexported(repository->name, out, error);
}

/* A model's card may give one licence or several. Whatever else it holds there is not shown. */
static char *dup_licence(const cJSON *card)
{
    g_auto(GStrv) several = NULL;
    const char *own = dv_json_peek_string(card, "license_name", dv_json_peek_string(card, "license", NULL));
    g_autofree char *licence = own ? g_strdup(own)
                               : dv_json_get_names(card, "license", &several, NULL) && several
                                   ? dv_text_join((const char *const *)several)
                                   : NULL;
    return licence && g_regex_match_simple("^[\\w .,+-]{1,200}\\z", licence, 0, 0)
               ? g_steal_pointer(&licence)
               : g_strdup(_("not stated; see the model's page"));
}

static DvDownloadManifest *look_up(const char *name, GCancellable *cancellable, GError **error)
{
    g_autofree char *path = g_strconcat("api/models/", name, NULL);
    g_autofree char *url = dv_download_locate_on_hub(path);
    g_autoptr(GBytes) bytes = dv_fetch_from_hub(url, DV_MAX_JSON_BYTES, cancellable, error);
    if (!bytes)
        return dv_refuse_null_at(error, "%s ",
                                 _("This is no file here, and it could not be looked up on Hugging Face."));
    g_autoptr(cJSON) answer = dv_json_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    const Repository repository = {name, dv_json_peek_string(answer, "sha", ""),
                                   cJSON_GetObjectItemCaseSensitive(answer, "siblings"),
                                   cJSON_AddArrayToObject(json, "files"), cancellable};
    if (!cJSON_IsArray(repository.siblings) ||
        !g_regex_match_simple("^[0-9a-f]{40}\\z", repository.commit, 0, 0)) {
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("The server's answer describes no model. Check HF_ENDPOINT and your proxy."));
        return NULL;
    }

    /* config.json comes last, since it makes the folder count as a model. */
    g_autoptr(DvHubConfig) config = peek_at_config(&repository, error);
    if (!config || !add_weights(&repository, config, error) ||
        !add_file(&repository, DV_HUB_PROCESSOR, error) || !add_file(&repository, DV_HUB_CONFIG, error))
        return NULL;
    g_autofree char *licence = dup_licence(cJSON_GetObjectItemCaseSensitive(answer, "cardData"));
    g_autofree char *folder = dv_hub_dup_folder(name);
    cJSON_AddStringToObject(json, "title", name);
    cJSON_AddStringToObject(json, "licence", licence);
    return dv_download_manifest_new(folder, g_steal_pointer(&json), error);
}

DvDownloadManifest *dv_hub_look_up(const char *name, GCancellable *cancellable, GError **error)
{
    if (!dv_hub_is_name(name))
        return dv_refuse_null(error, _("A model on Hugging Face has a name such as timm/resnet18.a1_in1k."));
    DvDownloadManifest *manifest = look_up(name, cancellable, error);
    return manifest ? manifest : dv_refuse_null_in(error, name);
}
