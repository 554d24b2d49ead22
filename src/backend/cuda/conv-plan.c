/* Arranges a convolution, or its gradient, as the kernels read it. */
#include "backend/cuda/network.h"
#include "base/limits.h"

/* Sums are split until one item has about this many, as long as each share keeps enough terms. Adding the
 * shares up takes a launch and a pass over memory, which only a few would not repay. */
#define ENOUGH_SUMS (1 << 20)
#define LEAST_TERMS 256
#define LEAST_SPLITS 4
#define MOST_SPLITS 16

/* One axis of a phase. */
typedef struct {
    DvSlide slide;
    bool backward;
    int origin;
} Axis;

static bool reads_through(Axis axis, int k, int *offset)
{
    const int reach = k * axis.slide.dilation - axis.slide.pad_before;
    *offset = axis.backward ? (axis.origin - reach) / axis.slide.stride : reach;
    return !axis.backward || (axis.origin - reach) % axis.slide.stride == 0;
}

static int divide_up(int count, int by)
{
    return (count + by - 1) / by;
}

/* `order` gets each tap's index in the node's weights. */
static DvPhase make_phase(const DvConvPlan *plan, Axis y, Axis x, GArray *taps, GArray *order)
{
    DvPhase phase = {(int)taps->len,
                     0,
                     {y.origin, x.origin},
                     divide_up(plan->to.height - y.origin, plan->to_step.y),
                     divide_up(plan->to.width - x.origin, plan->to_step.x)};
    DvOffset tap;
    for (int ky = 0; ky < y.slide.size; ky++) {
        for (int kx = 0; kx < x.slide.size && reads_through(y, ky, &tap.y); kx++) {
            const int index = ky * x.slide.size + kx;
            if (!reads_through(x, kx, &tap.x))
                continue;
            g_array_append_val(taps, tap);
            g_array_append_val(order, index);
            phase.n_taps++;
        }
    }
    return phase;
}

static bool upload_weights(DvOwner *owner, const DvNode *node, bool backward, const int *order,
                           DvConvPlan *plan, GError **error)
{
    const bool depthwise = plan->kind == DV_CONV_DEPTHWISE;
    const gsize depth = depthwise ? 1 : divide_up(plan->depth, 4) * 4;
    const gsize width = depthwise ? 1 : divide_up(plan->width, 4) * 4;
    const gsize count = depth * width * plan->groups * plan->n_taps;
    if (!dv_check_memory(sizeof(float) * (double)count, error))
        return false;

    const int taps = node->window.y.size * node->window.x.size;
    const int channels = node->input_shape.channels / node->groups;
    const int units = node->units / node->groups;
    g_autofree float *packed = g_new0(float, count);
    for (gsize group = 0; group < (gsize)plan->groups; group++) {
        for (int tap = 0; tap < plan->n_taps; tap++) {
            float *to = packed + (depthwise ? (gsize)tap * plan->groups + group
                                            : (group * plan->n_taps + tap) * depth * width);
            for (int unit = 0; unit < units; unit++) {
                const float *from = node->weights + ((group * units + unit) * taps + order[tap]) * channels;
                for (int c = 0; c < channels; c++)
                    to[backward ? unit * width + c : c * width + unit] = from[c];
            }
        }
    }
    plan->weights = DV_UPLOAD(owner, float, packed, count);
    return true;
}

static DvConvKind choose_kind(const DvConvPlan *plan)
{
    if (plan->depth == 1 && plan->width == 1)
        return DV_CONV_DEPTHWISE;
    return plan->depth <= 4 || plan->width <= 8 ? DV_CONV_DIRECT : DV_CONV_TILED;
}

bool dv_cuda_plan_conv(DvOwner *owner, const DvNode *node, bool backward, DvConvPlan *plan, GError **error)
{
    const DvWindow *window = &node->window;
    const DvOffset steps[] = {{window->y.stride, window->x.stride}, {1, 1}};
    const DvShape shapes[] = {node->input_shape, node->shape};
    *plan = (DvConvPlan){.from = shapes[backward],
                         .to = shapes[!backward],
                         .from_step = steps[backward],
                         .to_step = steps[!backward],
                         .groups = node->groups,
                         .depth = shapes[backward].channels / node->groups,
                         .width = shapes[!backward].channels / node->groups,
                         .splits = 1};
    plan->kind = choose_kind(plan);

    g_autoptr(GArray) phases = g_array_new(false, false, sizeof(DvPhase));
    g_autoptr(GArray) taps = g_array_new(false, false, sizeof(DvOffset));
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(int));
    int most_terms = 0;
    for (int y = 0; y < MIN(plan->to_step.y, plan->to.height); y++) {
        for (int x = 0; x < MIN(plan->to_step.x, plan->to.width); x++) {
            const DvPhase phase =
                make_phase(plan, (Axis){window->y, backward, y}, (Axis){window->x, backward, x}, taps, order);
            g_array_append_val(phases, phase);
            plan->most_places = MAX(plan->most_places, phase.height * phase.width);
            most_terms = MAX(most_terms, phase.n_taps * plan->depth);
        }
    }
    const int splits = MIN(MIN(ENOUGH_SUMS / dv_shape_size(plan->to), most_terms / LEAST_TERMS), MOST_SPLITS);
    plan->splits = plan->kind == DV_CONV_TILED && splits >= LEAST_SPLITS ? splits : 1;
    plan->n_phases = (int)phases->len;
    plan->n_taps = (int)taps->len;
    plan->phases = DV_UPLOAD(owner, DvPhase, phases->data, phases->len);
    plan->taps = DV_UPLOAD(owner, DvOffset, taps->data, taps->len);
    return upload_weights(owner, node, backward, (const int *)order->data, plan, error);
}
