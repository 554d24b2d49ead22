#include "export/explanation.h"

#include "base/file.h"
#include "draw/why-plot.h"
#include "draw/why-words.h"
#include "export/output.h"
#include "io/npy.h"

#define WIDTH 1120
#define WORDS_HEIGHT 56

DvFigure *dv_figure_of_why(const DvWhy *why)
{
    const double body = MAX(580, dv_why_get_least_height(why->explanation->suite, DV_FIGURE_EM));
    DvBox box;
    DvCanvas canvas = dv_figure_begin(WIDTH, 2 * DV_FIGURE_MARGIN + WORDS_HEIGHT + (int)body, &box);
    g_auto(DvNarration) narration = dv_why_narrate(why);
    DvTextStyle headline = {.size = 1.6, .bold = true};
    headline.size *=
        CLAMP(0.99 * box.width / dv_canvas_measure(&canvas, headline, narration.headline), 0.65, 1);
    headline.room = box.width;
    dv_canvas_text(&canvas, box.x, box.y + 11, headline, narration.headline);
    dv_canvas_text(&canvas, box.x, box.y + 35,
                   (DvTextStyle){.size = 1.05, .strength = 0.65, .room = box.width}, narration.detail);
    dv_why_draw(why, &canvas, (DvBox){box.x, box.y + WORDS_HEIGHT, box.width, body}, (DvWhyPick){0});
    return dv_figure_end(&canvas);
}

/* ---- JSON. A number that is not finite becomes null. ---- */

static cJSON *add_entry(cJSON *array)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(array, entry);
    return entry;
}

static void add_looks(const DvExplanation *explanation, int k, cJSON *json)
{
    static const char *const keys[] = {"before", "after"};
    const DvReasons *own = &explanation->models[k];
    const DvGrid *grid = dv_explanation_get_looks_grid(explanation, k);
    cJSON *looks = own->sites.looking ? cJSON_CreateObject() : cJSON_CreateNull();
    cJSON_AddItemToObject(json, "grad_cam", looks);
    for (DvEnd end = 0; own->sites.looking && end < DV_N_ENDS; end++) {
        cJSON *rows = cJSON_AddArrayToObject(looks, keys[end]);
        for (int y = 0; y < grid->rows; y++)
            cJSON_AddItemToArray(rows,
                                 cJSON_CreateFloatArray(own->looks[end] + y * grid->columns, grid->columns));
    }
}

static void add_cause(const DvSuite *suite, const DvCause *cause, cJSON *json)
{
    cJSON *features = suite->features ? cJSON_AddArrayToObject(json, "features") : NULL;
    for (int i = 0; suite->features && i < cause->n_features; i++) {
        cJSON *feature = add_entry(features);
        cJSON_AddStringToObject(feature, "name", suite->features->all[cause->features[i].index].name);
        cJSON_AddNumberToObject(feature, "share", cause->features[i].share);
    }
    const DvRect area = cause->area;
    cJSON_AddItemToObject(
        json, "area",
        area.width > 0 ? cJSON_CreateIntArray((const int[]){area.x, area.y, area.width, area.height}, 4)
                       : cJSON_CreateNull());
}

static void add_model(const DvWhy *why, int k, cJSON *json)
{
    const DvSuite *suite = why->explanation->suite;
    const DvReasons *own = &why->explanation->models[k];
    cJSON_AddStringToObject(json, "name", suite->models[k].name);
    cJSON_AddNumberToObject(json, "margin_before", own->margins[DV_AT_SEED]);
    cJSON_AddNumberToObject(json, "margin_after", own->margins[DV_AT_INPUT]);
    cJSON_AddNumberToObject(json, "attributed", own->attributed);
    cJSON_AddNumberToObject(json, "points", own->n_points);
    add_cause(suite, &why->rows[k].cause, json);
    cJSON *layers = cJSON_AddArrayToObject(json, "layers");
    for (int i = 0; i < suite->models[k].layers->n_layers; i++) {
        cJSON *layer = add_entry(layers);
        cJSON_AddStringToObject(layer, "name", suite->models[k].layers->layers[i].name);
        cJSON_AddNumberToObject(layer, "change", own->changes[i]);
    }
    cJSON *neurons = cJSON_AddArrayToObject(json, "neurons");
    for (int i = 0; i < own->n_carriers; i++) {
        cJSON *neuron = add_entry(neurons);
        cJSON_AddStringToObject(neuron, "layer", own->sites.carrier->name);
        cJSON_AddNumberToObject(neuron, "channel", own->carriers[i].channel);
        cJSON_AddNumberToObject(neuron, "share", own->carriers[i].share);
    }
    add_looks(why->explanation, k, json);
}

cJSON *dv_why_to_json(const DvWhy *why)
{
    const DvExplanation *explanation = why->explanation;
    g_auto(DvNarration) narration = dv_why_narrate(why);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "headline", narration.headline);
    cJSON_AddNumberToObject(json, "subject", explanation->subject);
    if (!explanation->suite->task.regress) {
        cJSON_AddNumberToObject(json, "seed_class", explanation->margin.own);
        cJSON_AddNumberToObject(json, "rival_class", explanation->margin.rival);
    }
    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (int k = 0; k < explanation->suite->n_models; k++)
        add_model(why, k, add_entry(models));
    return json;
}

/* ---- The folder ---- */

typedef struct {
    const DvWhy *why;
    const cJSON *json;
} Contents;

static bool write_attributions(const DvExplanation *explanation, const char *folder, GError **error)
{
    const DvSuite *suite = explanation->suite;
    const DvShape shape = suite->input;
    g_autofree char *path = g_build_filename(folder, "attribution.npy", NULL);
    g_autoptr(DvNpy) npy =
        dv_npy_create(path, DV_NPY_FLOAT32,
                      (const int[]){suite->n_models, shape.height, shape.width, shape.channels}, 4, error);
    for (const DvReasons *own = explanation->models; npy && own < explanation->models + suite->n_models;
         own++)
        for (int i = 0; i < dv_shape_size(shape); i++)
            dv_npy_put(npy, own->attribution ? own->attribution[i] : NAN);
    return npy && dv_npy_finish(npy, error);
}

static bool fill(const char *folder, const void *data, GError **error)
{
    const Contents *contents = data;
    g_autoptr(DvFigure) figure = dv_figure_of_why(contents->why);
    return write_attributions(contents->why->explanation, folder, error) &&
           dv_file_write_in(folder, "explanation.json", dv_json_encode(contents->json), error) &&
           dv_file_write_in(folder, "why.png", dv_figure_encode(figure, DV_FIGURE_PNG), error);
}

bool dv_why_write_folder(const DvWhy *why, const cJSON *json, const char *path, GError **error)
{
    return dv_export_write_folder(path, fill, &(Contents){why, json}, error);
}
