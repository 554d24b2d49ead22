#include "graph/twin.h"
#include "cli/command.h"
#include "cli/model-options.h"
#include "export/export.h"
#include "io/model.h"
#include "io/onnx/onnx.h"

static bool run(DvInvocation *call, GError **error)
{
    char *kind = NULL;
    char *path = NULL;
    bool replace = false;
    DvModelOptions given = {0};
    g_autofree char *recipe = NULL;
    const DvFlag flags[] = {
        {"kind", N_("How to compress the weights; int8 by default."),
         "int8|int8-per-channel|float16|pruned:SHARE|none", .text = &kind},
        {"out", N_("The ONNX file to write."), N_("FILE"), .path = &path,
         .if_missing = N_("Say where it should go, with --out PATH.")},
        DV_REPLACE_FLAG(replace),
        dv_size_flag(&given.size),
        dv_architecture_flag(&given.architecture),
        dv_output_name_flag(&given.output),
        DV_NO_MORE_FLAGS,
    };
    g_auto(DvModelFile) file = {0};
    DvTwin twin = {0};
    if (!dv_invocation_parse(call, flags, error) || !dv_model_options_apply(&given, &file, &recipe, error) ||
        (g_strcmp0(kind, "none") != 0 && !dv_twin_parse(kind ? kind : "int8", &twin, error)))
        return false;
    g_autofree char *model = dv_locate_model(call->arguments[0], error);
    if (!model || !dv_model_file_load(&file, model, error))
        return false;
    dv_twin_apply(twin, file.graph);
    g_autoptr(GBytes) bytes = dv_onnx_encode(file.graph, "twin", NULL, false);
    if (!dv_export_write_file(path, bytes, replace, error))
        return false;

    g_autoptr(cJSON) json = cJSON_CreateObject();
    g_autofree char *name = g_filename_display_name(path);
    cJSON_AddStringToObject(json, "file", name);
    if (call->json)
        dv_print_json(call, json);
    else
        g_print(_("Wrote %s. It takes its input as NCHW, with the original's preprocessing.\n"), name);
    return true;
}

const DvCommand dv_twin_command = {
    .name = "twin",
    .arguments = N_("MODEL --out FILE"),
    .summary = N_("Save a model as ONNX, with its weights rounded or pruned."),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
