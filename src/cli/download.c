#include "base/file.h"
#include "cli/command.h"
#include "cli/model-options.h"
#include "cli/progress.h"
#include "io/hub/folder.h"
#include "suite/hub-download.h"
#include "suite/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    DvProgress progress;
    goffset total;
} Meter;

static void show_progress(goffset bytes, void *data)
{
    Meter *meter = data;
    g_autofree char *text = dv_download_manifest_describe_progress(bytes, meter->total);
    dv_progress_update(&meter->progress, (double)bytes / (double)MAX(meter->total, bytes + 1), "%s", text);
}

/* Only a person at a terminal is asked. */
static bool agrees(void)
{
    char answer[80] = "";
    if (!isatty(STDIN_FILENO) || !isatty(STDERR_FILENO))
        return true;
    g_printerr("%s", _("Download it? [Y/n] "));
    return fgets(answer, sizeof answer, stdin) && (strchr("\nyY", *answer) || rpmatch(answer) == 1);
}

static bool fetch(const DvDownloadManifest *manifest, bool asks, GCancellable *cancellable, GError **error)
{
    g_autofree char *terms = dv_download_manifest_describe(manifest);
    const goffset missing = dv_download_manifest_count_missing(manifest);
    g_printerr("%s\n%s\n", dv_suite_translate(manifest->title), terms);
    if (asks && missing > 0 && !agrees())
        return dv_fail(error, _("Nothing was downloaded."));
    Meter meter = {dv_progress_start(), missing};
    const bool ok = dv_download_manifest_fetch(
        manifest, (DvFetchOptions){DV_FETCH_PATIENCE, show_progress, cancellable, &meter}, error);
    dv_progress_clear(&meter.progress);
    if (!ok && g_cancellable_is_cancelled(cancellable)) {
        g_clear_error(error);
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("The download was stopped. The same command resumes it."));
    }
    return ok;
}

DvSuite *dv_open_suite(const char *where, GCancellable *cancellable, GError **error)
{
    g_autoptr(DvDownloadManifest) needed = dv_download_manifest_find_needed(where);
    return !needed || fetch(needed, true, cancellable, error) ? dv_suite_load(where, error) : NULL;
}

char *dv_locate_model(const char *name, GError **error)
{
    if (!dv_hub_is_name_and_no_path(name))
        return g_strdup(name);
    g_autofree char *folder = dv_hub_dup_folder(name);
    if (dv_hub_is_folder(folder))
        return g_steal_pointer(&folder);
    g_autoptr(DvDownloadManifest) manifest = dv_hub_look_up(name, NULL, error);
    return manifest && fetch(manifest, true, NULL, error) ? g_steal_pointer(&folder) : NULL;
}

static void add_manifest(cJSON *list, const DvDownloadManifest *manifest)
{
    cJSON *json = dv_json_append_object(list);
    cJSON_AddStringToObject(json, "suite", manifest->suite);
    cJSON_AddStringToObject(json, "title", manifest->title);
    cJSON_AddStringToObject(json, "licence", manifest->licence);
    cJSON_AddStringToObject(json, "folder", manifest->folder);
    cJSON_AddNumberToObject(json, "missing_bytes", (double)dv_download_manifest_count_missing(manifest));
    if (manifest->seeds.path)
        cJSON_AddStringToObject(json, "seeds", manifest->seeds.path);
    if (manifest->seeds.labels)
        cJSON_AddStringToObject(json, "labels", manifest->seeds.labels);
    cJSON *files = cJSON_AddArrayToObject(json, "files");
    for (guint i = 0; i < manifest->files->len; i++) {
        const DvRemoteFile *file = &g_array_index(manifest->files, DvRemoteFile, i);
        cJSON *item = dv_json_append_object(files);
        cJSON_AddStringToObject(item, "url", file->url);
        cJSON_AddStringToObject(item, "path", file->path);
        cJSON_AddNumberToObject(item, "bytes", (double)file->bytes);
        cJSON_AddItemToObject(item, "sha256",
                              file->sha256 ? cJSON_CreateString(file->sha256) : cJSON_CreateNull());
    }
}

static void print_manifest(const DvDownloadManifest *manifest, bool with_files)
{
    g_autofree char *terms = dv_download_manifest_describe(manifest);
    g_print("%s: %s\n%s\n", manifest->suite, manifest->title, terms);
    for (guint i = 0; with_files && i < manifest->files->len; i++)
        g_print("  %s\n    %s\n", g_array_index(manifest->files, DvRemoteFile, i).url,
                g_array_index(manifest->files, DvRemoteFile, i).path);
    g_print("\n");
}

static void print_use(const DvDownloadManifest *manifest)
{
    const char *const words[][2] = {
        {"", manifest->suite}, {" --seeds ", manifest->seeds.path}, {" --labels ", manifest->seeds.labels}};
    g_print("%s", _("Ready. Try: diverge-cli run "));
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *quoted = words[i][1] ? dv_path_quote(words[i][1]) : NULL;
        if (quoted)
            g_print("%s%s", words[i][0], quoted);
    }
    g_print(" --out findings\n");
}

static bool run(DvInvocation *call, GError **error)
{
    bool lists = false;
    bool yes = false;
    const DvFlag flags[] = {
        {"list", N_("Only list the addresses, and where each file belongs."), .on = &lists},
        {"yes", N_("Do not ask first, even on a terminal."), .on = &yes},
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;
    g_auto(GStrv) bundled = dv_suite_list_bundled();
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(json, "downloads");
    const bool fetches = call->arguments && !lists;
    for (char **name = call->arguments ? call->arguments : bundled; *name; name++) {
        if (!call->arguments && !dv_download_manifest_exists(*name))
            continue;
        const bool is_model = dv_hub_is_name_and_no_path(*name);
        g_autoptr(DvDownloadManifest) manifest =
            is_model ? dv_hub_look_up(*name, NULL, error) : dv_download_manifest_load(*name, error);
        if (!manifest || (fetches && !fetch(manifest, !yes, NULL, error)))
            return false;
        add_manifest(list, manifest);
        if (!call->json && fetches && is_model)
            g_print(_("Ready. Try: diverge-cli suite %s --seeds PATH --out suite.json\n"), *name);
        else if (!call->json && fetches)
            print_use(manifest);
        else if (!call->json)
            print_manifest(manifest, lists);
    }
    if (call->json)
        dv_print_json(call, json);
    return true;
}

const DvCommand dv_download_command = {
    .name = "download",
    .arguments = N_("[SUITE | OWNER/MODEL]…"),
    .summary = N_("Fetch a suite's real data or pretrained weights, or list what there is."),
    .most_arguments = G_MAXINT,
    .run = run,
};
