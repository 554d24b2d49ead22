/* Max and average pooling. Going backward, each value of the input visits the windows that hold it. */
#pragma once

#include "backend/cuda/launch.cuh"

DV_DEVICE int place_tap(const DvSlide &slide, int out, int k)
{
    return out * slide.stride - slide.pad_before + k * slide.dilation;
}

/* Calls `visit` with the index of each value in a window. `first` is that of its channel in its item. */
template <typename Visit>
DV_DEVICE void visit_window(const DvNode &node, int first, int out_y, int out_x, Visit visit)
{
    const DvShape &in = node.input_shape;
    for (int ky = 0; ky < node.window.y.size; ky++) {
        const int y = place_tap(node.window.y, out_y, ky);
        for (int kx = 0; y >= 0 && y < in.height && kx < node.window.x.size; kx++) {
            const int x = place_tap(node.window.x, out_x, kx);
            if (x >= 0 && x < in.width)
                visit(first + (y * in.width + x) * in.channels);
        }
    }
}

DV_DEVICE int find_largest(const DvCudaCall &call, int first, int y, int x)
{
    int best = -1;
    float largest = 0;
    visit_window(call.node, first, y, x, [&](int i) {
        if (best < 0 || call.x[i] > largest || call.x[i] != call.x[i]) {
            best = i;
            largest = call.x[i];
        }
    });
    return best;
}

DV_DEVICE float find_share(const DvNode &node, int y, int x)
{
    const DvWindow &window = node.window;
    return 1 / (float)(dv_slide_count_averaged(window.y, y, node.input_shape.height, window.count_padding) *
                       dv_slide_count_averaged(window.x, x, node.input_shape.width, window.count_padding));
}

DV_DEVICE void pool_forward(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    int item = i;
    const int c = take(item, node.shape.channels);
    const int x = take(item, node.shape.width);
    const int y = take(item, node.shape.height);
    const int first = item * size_of(node.input_shape) + c;
    if (node.op == DV_OP_MAX_POOL) {
        call.y[i] = call.x[find_largest(call, first, y, x)];
        return;
    }
    const float share = find_share(node, y, x);
    float sum = 0;
    visit_window(node, first, y, x, [&](int at) { sum += share * call.x[at]; });
    call.y[i] = sum;
}

DV_DEVICE void pool_backward(const DvCudaCall &call, int i)
{
    const DvNode &node = call.node;
    int item = i;
    const int c = take(item, node.input_shape.channels);
    const int in_x = take(item, node.input_shape.width);
    const int in_y = take(item, node.input_shape.height);
    float sum = 0;
    for (int ky = 0; ky < node.window.y.size; ky++) {
        const int y = dv_slide_find_reader(node.window.y, in_y, ky, node.shape.height);
        for (int kx = 0; y >= 0 && kx < node.window.x.size; kx++) {
            const int x = dv_slide_find_reader(node.window.x, in_x, kx, node.shape.width);
            const float dy = x < 0 ? 0
                                   : call.dy[item * size_of(node.shape) +
                                             (y * node.shape.width + x) * node.shape.channels + c];
            if (dy != 0 && node.op == DV_OP_AVERAGE_POOL)
                sum += find_share(node, y, x) * dy;
            else if (dy != 0 && find_largest(call, item * size_of(node.input_shape) + c, y, x) == i)
                sum += dy;
        }
    }
    pass_back(call.epilogue, i, sum);
}
