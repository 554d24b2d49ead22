#include "teach/toy.h"

#include <math.h>

#include "backend/devices.h"

const int dv_toy_widths[DV_TOY_LAYERS] = {4, 3, 3};
const char *const dv_toy_actions[DV_TOY_ACTIONS] = {N_("brake"), N_("coast"), N_("speed up")};

const DvToyLine dv_toy_lines[DV_TOY_LINES] = {
    {N_("if distance < 40:"), 0},
    {N_("if speed > 50:"), 1},
    {N_("brake"), 2},
    {N_("else:"), 1},
    {N_("coast"), 2},
    {N_("else if speed < 30:"), 0},
    {N_("speed up"), 1},
    {N_("else:"), 0},
    {N_("coast"), 1},
};

/* Chosen, not trained. The inputs are divided by 100. */
const float dv_toy_weights[DV_TOY_LAYERS][DV_TOY_WIDEST][DV_TOY_WIDEST + 1] = {
    {{0, -4, 0, 0, 1.6F} /* near */,
     {3, 0, 0, 0, -1.5F} /* fast */,
     {0, 2, 0, 0, -0.8F} /* far */,
     {-5, 0, 0, 0, 1.5F} /* slow */},
    {{1, 1, -6, -3, -1} /* danger */,
     {-0.2F, -0.2F, 0.2F, -0.3F, 0.6F} /* calm */,
     {-3, 0, 0.3F, 1, -0.36F} /* room */},
    {{1.5F, 0, 0, 0, 0}, {-1, 1.2F, -1, 0, 0}, {0, 0, 1.5F, 0, 0}},
};

static int add_layer(DvGraph *graph, int layer)
{
    const int units = dv_toy_widths[layer];
    const int n_inputs = layer == 0 ? DV_TOY_INPUTS : dv_toy_widths[layer - 1];
    const int dense =
        dv_graph_add(graph, "dense", &(DvNode){DV_OP_DENSE, .inputs = {graph->output}, .units = units}, NULL);
    for (int unit = 0; unit < units; unit++) {
        for (int from = 0; from < n_inputs; from++)
            graph->nodes[dense].weights[unit * n_inputs + from] = dv_toy_weights[layer][unit][from];
        graph->nodes[dense].bias[unit] = dv_toy_weights[layer][unit][DV_TOY_WIDEST];
    }
    return dv_graph_add(graph, "relu", &(DvNode){DV_OP_RELU, .inputs = {dense}}, NULL);
}

DvToy *dv_toy_new(void)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    dv_backends_list(backends);
    DvToy *toy = g_new0(DvToy, 1);
    toy->graph = dv_graph_new(dv_shape_flat(DV_TOY_INPUTS), NULL);
    for (int layer = 0; layer < DV_TOY_LAYERS; layer++)
        toy->nodes[layer] = add_layer(toy->graph, layer);
    toy->network = dv_network_new(backends[0], toy->graph, NULL);
    toy->pass = dv_pass_new(toy->network, 1, NULL);
    dv_toy_try(toy, 45, 70);
    return toy;
}

void dv_toy_free(DvToy *toy)
{
    dv_pass_free(toy->pass);
    dv_network_free(toy->network);
    dv_graph_free(toy->graph);
    g_free(toy);
}

static unsigned run_program(double speed, double distance)
{
    if (distance < 40)
        return 1 << 0 | 1 << 1 | (speed > 50 ? 1 << 2 : 1 << 3 | 1 << 4);
    return 1 << 0 | 1 << 5 | (speed < 30 ? 1 << 6 : 1 << 7 | 1 << 8);
}

void dv_toy_try(DvToy *toy, double speed, double distance)
{
    toy->inputs[0] = fmin(fmax(speed, 0), 100);
    toy->inputs[1] = fmin(fmax(distance, 0), 100);
    dv_pass_forward(toy->pass, (const float[]){(float)toy->inputs[0] / 100, (float)toy->inputs[1] / 100}, 1,
                    NULL, NULL);
    for (int layer = 0, first = 0; layer < DV_TOY_LAYERS; first += dv_toy_widths[layer++])
        dv_pass_read(toy->pass, 0, toy->nodes[layer], toy->values + first, NULL);

    const float *last = toy->values + DV_TOY_NEURONS - DV_TOY_ACTIONS;
    toy->action = 0;
    toy->active = 0;
    for (int i = 0; i < DV_TOY_ACTIONS; i++)
        toy->action = last[i] > last[toy->action] ? i : toy->action;
    for (int n = 0; n < DV_TOY_NEURONS; n++)
        toy->active |= (unsigned)(toy->values[n] > DV_TOY_THRESHOLD) << n;
    toy->ran = run_program(toy->inputs[0], toy->inputs[1]);
    toy->lines_covered |= toy->ran;
    toy->neurons_covered |= toy->active;
}

void dv_toy_forget(DvToy *toy)
{
    toy->lines_covered = toy->ran;
    toy->neurons_covered = toy->active;
}
