#include "draw/why-layout.h"

/* In ems. */
#define LEAST_RIGHT 25.5
#define GUTTER 1.7
#define KEY 1.9
#define REACH 1.6 /* Of the pointer, in the chart */

static bool has_plane(const DvSuite *suite)
{
    return dv_plane_of(suite).width > 0;
}

/* A small picture gets a whole number of the screen's pixels for each of its own. */
static DvBox fit_picture(const DvSuite *suite, DvBox room, double gap)
{
    const DvShape shape = suite->input;
    const double width = floor((room.width - (DV_WHY_COLUMNS - 1) * gap) / DV_WHY_COLUMNS);
    if (suite->features)
        return (DvBox){room.x, room.y, has_plane(suite) ? width : room.width, room.height};
    const double most = MAX(MIN(width / shape.width, room.height / shape.height), 0);
    const double zoom = most >= 4 ? floor(most + 0.1) : most;
    return (DvBox){room.x, room.y, round(zoom * shape.width), round(zoom * shape.height)};
}

DvWhyLayout dv_why_lay_out(const DvSuite *suite, DvBox box, double em)
{
    const double gap = round(DV_WHY_GAP * em);
    const double top = round((DV_WHY_HEADING + DV_WHY_CAPTION) * em);
    const double widest =
        has_plane(suite) ? box.width - MAX((LEAST_RIGHT + GUTTER) * em, 0.31 * box.width) : 0.56 * box.width;
    DvWhyLayout layout = {.row = floor((box.height - (DV_WHY_HEADING + KEY) * em) / suite->n_models),
                          .em = em};
    layout.picture = fit_picture(
        suite, (DvBox){box.x, box.y + top, widest, layout.row - round(DV_WHY_CAPTION * em) - gap / 2}, gap);
    layout.row = MIN(layout.row, layout.picture.height + round((DV_WHY_CAPTION + 1.5) * em));
    const double used = has_plane(suite) ? DV_WHY_COLUMNS * (layout.picture.width + gap) - gap : widest;
    layout.inputs = (DvBox){box.x, box.y, MAX(used, MIN(widest, LEAST_RIGHT * em)),
                            (DV_WHY_HEADING + KEY) * em + suite->n_models * layout.row};

    const double left = round(box.x + layout.inputs.width + GUTTER * em);
    const double width = box.x + box.width - left;
    const double room = MAX(0.62 * box.height, box.height - 24 * em) - DV_WHY_HEADING * em;
    layout.group = floor(MIN(room / suite->n_models, MIN(width / DV_N_CARRIERS + 3.6 * em, 13 * em)));
    layout.neurons = (DvBox){left, box.y, width, DV_WHY_HEADING * em + suite->n_models * layout.group};
    layout.chart = (DvBox){left, box.y + layout.neurons.height + gap, width - 0.6 * em,
                           box.height - layout.neurons.height - gap};
    return layout;
}

double dv_why_get_least_height(const DvSuite *suite, double em)
{
    return MAX(suite->n_models * 8.4, 16) * em + 8 * em;
}

DvBox dv_why_layout_get_picture(const DvWhyLayout *layout, int model, int column)
{
    DvBox box = layout->picture;
    box.x += column * (box.width + round(DV_WHY_GAP * layout->em));
    box.y += model * layout->row;
    return box;
}

/* With pictures they stand side by side, and without as lines. */
DvBox dv_why_layout_get_carrier(const DvWhyLayout *layout, const DvSuite *suite, int model, int index)
{
    const double top =
        layout->neurons.y + (DV_WHY_HEADING + DV_WHY_CAPTION) * layout->em + model * layout->group;
    const double height = layout->group - (DV_WHY_CAPTION + DV_WHY_GAP / 2) * layout->em;
    const double width = layout->neurons.width / DV_N_CARRIERS;
    const double line = MIN(height / DV_N_CARRIERS, 1.8 * layout->em);
    return has_plane(suite)
               ? (DvBox){round(layout->neurons.x + index * width), round(top), floor(width), floor(height)}
               : (DvBox){layout->neurons.x, top + index * line, layout->neurons.width, line};
}

static double get_depth(const DvWhy *why, int model, int layer)
{
    return (layer + 1.0) / why->explanation->suite->models[model].layers->n_layers;
}

DvPoint dv_why_layout_get_layer(const DvWhyLayout *layout, const DvWhy *why, const DvChart *chart, int model,
                                int layer)
{
    const double change = why->explanation->models[model].changes[layer];
    return dv_chart_place(chart, layout->chart, layout->em, get_depth(why, model, layer),
                          isnan(change) ? chart->y.high : change);
}

DvChart *dv_why_make_chart(const DvWhy *why)
{
    const DvExplanation *explanation = why->explanation;
    DvChart *chart = dv_chart_new(_("How far each layer has moved"),
                                  (DvAxis){_("Depth, from input to output"), 0, 1, .percent = true},
                                  (DvAxis){.high = 1, .percent = true});
    chart->dotted = true;
    for (int k = 0; k < explanation->suite->n_models; k++) {
        const DvModel *model = &explanation->suite->models[k];
        const double *changes = explanation->models[k].changes;
        DvSeries *series = dv_chart_add_series(chart, model->name, k);
        dv_series_add(series, 0, changes ? explanation->input_change : NAN);
        for (int i = 0; changes && i < model->layers->n_layers; i++) {
            chart->level = fmax(chart->level, changes[i] / 1.15);
            if (why->rows[k].necks[model->layers->layers[i].node])
                dv_series_add(series, get_depth(why, k, i), changes[i]);
        }
        chart->dotted &= series->points->len <= 16;
    }
    if (explanation->input_change != 0)
        dv_chart_fit(chart, true);
    chart->level = NAN; /* It only served to make room for the layers in branches */
    return chart;
}

/* ---- Picking ---- */

static int count_picks(const DvWhy *why, DvPickKind kind, int model)
{
    const DvReasons *own = &why->explanation->models[model];
    return kind == DV_PICK_CARRIER                 ? own->n_carriers
           : kind == DV_PICK_LAYER && own->changes ? why->explanation->suite->models[model].layers->n_layers
                                                   : 0;
}

bool dv_why_has_pick(const DvWhy *why, DvWhyPick pick)
{
    return pick.model < why->explanation->suite->n_models &&
           pick.index < count_picks(why, pick.kind, pick.model);
}

DvWhyPick dv_why_pick_at(const DvWhy *why, const DvWhyLayout *layout, double x, double y)
{
    const DvSuite *suite = why->explanation->suite;
    g_autoptr(DvChart) chart = dv_why_make_chart(why);
    DvWhyPick nearest = {0};
    double least = REACH * layout->em;
    for (int k = 0; k < suite->n_models; k++) {
        for (int i = 0; i < count_picks(why, DV_PICK_CARRIER, k); i++)
            if (dv_box_contains(dv_why_layout_get_carrier(layout, suite, k, i), x, y))
                return (DvWhyPick){DV_PICK_CARRIER, k, i};
        for (int i = 0; i < count_picks(why, DV_PICK_LAYER, k); i++) {
            const DvPoint point = dv_why_layout_get_layer(layout, why, chart, k, i);
            const double distance = hypot(point.x - x, point.y - y);
            nearest = distance < least ? (DvWhyPick){DV_PICK_LAYER, k, i} : nearest;
            least = MIN(distance, least);
        }
    }
    return nearest;
}

DvWhyPick dv_why_pick_next(const DvWhy *why, DvWhyPick from, int dx, int dy)
{
    const int n_models = why->explanation->suite->n_models;
    const bool begins = !dv_why_has_pick(why, from);
    if (!begins && dy == 0)
        return (DvWhyPick){from.kind, from.model,
                           CLAMP(from.index + dx, 0, count_picks(why, from.kind, from.model) - 1)};
    const int step = begins ? 1 : dy;
    for (int line = begins ? 0 : (from.kind == DV_PICK_LAYER) * n_models + from.model + dy;
         line >= 0 && line < 2 * n_models; line += step) {
        const DvWhyPick pick = {line < n_models ? DV_PICK_CARRIER : DV_PICK_LAYER, .model = line % n_models};
        const int count = count_picks(why, pick.kind, pick.model);
        if (count > 0)
            return (DvWhyPick){pick.kind, pick.model,
                               !begins && pick.kind == from.kind ? MIN(from.index, count - 1) : 0};
    }
    return from;
}
