/* The operators of `cpu`, and how they find their share of a call. */
#pragma once

#include "backend/cpu/vec.h"

extern const DvHostOp DV_ISA(dv_cpu_conv), DV_ISA(dv_cpu_winograd), DV_ISA(dv_cpu_depthwise),
    DV_ISA(dv_cpu_grouped), DV_ISA(dv_cpu_dense), DV_ISA(dv_cpu_max_pool), DV_ISA(dv_cpu_global_pool),
    DV_ISA(dv_cpu_normalize), DV_ISA(dv_cpu_affine), DV_ISA(dv_cpu_reshape), DV_ISA(dv_cpu_relu),
    DV_ISA(dv_cpu_add), DV_ISA(dv_cpu_curve), DV_ISA(dv_cpu_combine), DV_ISA(dv_cpu_sigmoid),
    DV_ISA(dv_cpu_matmul), DV_ISA(dv_cpu_rows), DV_ISA(dv_cpu_gather), DV_ISA(dv_cpu_concat),
    DV_ISA(dv_cpu_average_pool);

bool DV_ISA(dv_winograd_suits)(const DvNode *node);
/* NULL unless the convolution is one that goes by columns. */
const DvHostOp *DV_ISA(dv_choose_narrow)(const DvNode *node);

/* The gradient of a convolution with few input channels, and that of any one's weights. */
void DV_ISA(dv_scatter_prepare)(const DvNode *node, DvPrepared *prepared, bool for_input);
void DV_ISA(dv_scatter_backward)(const DvCall *call);
void DV_ISA(dv_scatter_learn)(const DvCall *call);

DvRange DV_ISA(dv_cpu_reduce)(const float *values, DvShape shape, float *above_low);

typedef struct {
    int first, end;
} Span;

/* This thread's share of a span. It is cut at multiples of `grain` from its start. */
INLINE Span take_share(const DvCall *call, Span whole, int grain)
{
    const gint64 grains = count_blocks(whole.end - whole.first, grain);
    if (call->n_parts == 1)
        return whole;
    return (Span){MIN(whole.first + (int)(grains * call->part / call->n_parts) * grain, whole.end),
                  MIN(whole.first + (int)(grains * (call->part + 1) / call->n_parts) * grain, whole.end)};
}

INLINE Span rows_of(DvRect area)
{
    return (Span){area.y, area.y + area.height};
}

INLINE Span columns_of(DvRect area)
{
    return (Span){area.x, area.x + area.width};
}

/* The positions in the area's rows, of which this thread takes a share. Those beside the area do no harm. */
INLINE Span take_positions(const DvCall *call, DvShape shape)
{
    return take_share(
        call, (Span){call->area.y * shape.width, (call->area.y + call->area.height) * shape.width}, LANES);
}

INLINE int reach_of(DvSlide slide)
{
    return (slide.size - 1) * slide.dilation;
}

/* Rounds down, below 0 too. */
INLINE int divide_down(int value, int by)
{
    return by == 1 ? value : value >= 0 ? value / by : -count_blocks(-value, by);
}

/* The outputs whose windows reach into a span of the input. It may be empty. */
INLINE Span find_readers(DvSlide slide, Span in, int outputs)
{
    return (Span){
        MAX(divide_down(in.first + slide.pad_before - reach_of(slide) + slide.stride - 1, slide.stride), 0),
        MIN(divide_down(in.end - 1 + slide.pad_before, slide.stride) + 1, outputs)};
}

static inline DvRect spread_not(const DvNode *node, DvRect area)
{
    return area;
}

static inline DvRect spread_by_window(const DvNode *node, DvRect area)
{
    const Span y = find_readers(node->window.y, rows_of(area), node->shape.height);
    const Span x = find_readers(node->window.x, columns_of(area), node->shape.width);

    /* Never empty, since the gradient of the area has to be set even if nothing reads it. */
    const int top = MIN(y.first, node->shape.height - 1);
    const int left = MIN(x.first, node->shape.width - 1);
    return (DvRect){left, top, MAX(x.end - left, 1), MAX(y.end - top, 1)};
}
