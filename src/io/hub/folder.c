#include "io/hub/folder.h"

#include "base/file.h"
#include "io/hub/recipes.h"

const char *const dv_hub_onnx_names[] = {"model.onnx", "onnx/model.onnx", NULL};

/* The path of the first of the names that is there, or NULL. */
static char *find_file(const char *folder, const char *const *names)
{
    for (const char *const *name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Optimum's quantiser and optimiser give their results names of their own. */
static char *find_onnx(const char *folder)
{
    char *path = find_file(folder, dv_hub_onnx_names);
    return path ? path
                : find_file(folder,
                            (const char *const[]){"model_quantized.onnx", "model_optimized.onnx", NULL});
}

bool dv_hub_is_folder(const char *path)
{
    g_autofree char *config = find_file(path, (const char *const[]){DV_HUB_CONFIG, NULL});
    g_autofree char *onnx = config ? find_onnx(path) : NULL;
    g_autofree char *weights =
        config ? find_file(path,
                           (const char *const[]){DV_HUB_WEIGHTS, "model.safetensors.index.json",
                                                 "pytorch_model.bin", "pytorch_model.bin.index.json", NULL})
               : NULL;
    return onnx || weights;
}

static bool refuse_with(const char *command, const char *packages, GError **error)
{
    return dv_refuse(error,
                     _("The model has no ONNX file, and no bundled recipe fits its weights. Export it with "
                       "this command, which needs %s for Python:\n%s"),
                     packages, command);
}

bool dv_hub_refuse_unexported(const char *model, const char *out, GError **error)
{
    g_autofree char *from = dv_path_quote(model);
    g_autofree char *to = dv_path_quote(out);
    g_autofree char *command =
        g_strdup_printf("optimum-cli export onnx --task image-classification --model %s %s", from, to);
    return refuse_with(command, "optimum-onnx", error);
}

/* Optimum reads timm's models only from the hub, and not from a folder. */
static bool refuse_unexported_timm(const char *folder, GError **error)
{
    g_autofree char *quoted = dv_path_quote(folder);
    g_autofree char *command =
        g_strconcat("python3 -c \"import sys, timm, torch; "
                    "m = timm.create_model('local-dir:' + sys.argv[1], pretrained=True).eval(); "
                    "torch.onnx.export(m, (torch.zeros(1, *m.pretrained_cfg['input_size']),), sys.argv[1] + "
                    "'/model.onnx')\" ",
                    quoted, NULL);
    return refuse_with(command, "timm, onnxscript", error);
}

char *dv_hub_find_model_file(const char *folder, const DvHubConfig *config, bool has_recipe, GError **error)
{
    char *path = find_onnx(folder);
    if (!path && (has_recipe || dv_hub_recipe_find(config)))
        path = find_file(folder, (const char *const[]){DV_HUB_WEIGHTS, NULL});
    if (path)
        return path;
    g_autofree char *whole = dv_path_resolve(NULL, folder);
    g_autofree char *out = g_build_filename(whole, "onnx", NULL);
    if (config->is_timm)
        refuse_unexported_timm(whole, error);
    else
        dv_hub_refuse_unexported(whole, out, error);
    return dv_refuse_null_in(error, folder);
}
