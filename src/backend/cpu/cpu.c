/* The back end's table. */
#include "backend/cpu/ops.h"

const DvHostBackend DV_ISA(dv_cpu_backend) = {
    .backend = DV_HOST_BACKEND(G_STRINGIFY(DV_KERNELS)),
    .reduce = DV_ISA(dv_cpu_reduce),
    .is_tuned = true,
    .ops =
        {
            [DV_OP_NORMALIZE] = &DV_ISA(dv_cpu_normalize),
            [DV_OP_RESHAPE] = &DV_ISA(dv_cpu_reshape),
            [DV_OP_CONV] = &DV_ISA(dv_cpu_conv),
            [DV_OP_DENSE] = &DV_ISA(dv_cpu_dense),
            [DV_OP_MAX_POOL] = &DV_ISA(dv_cpu_max_pool),
            [DV_OP_RELU] = &DV_ISA(dv_cpu_relu),
            [DV_OP_ADD] = &DV_ISA(dv_cpu_add),
            [DV_OP_AFFINE] = &DV_ISA(dv_cpu_affine),
            [DV_OP_CURVE] = &DV_ISA(dv_cpu_curve),
            [DV_OP_COMBINE] = &DV_ISA(dv_cpu_combine),
            [DV_OP_SIGMOID] = &DV_ISA(dv_cpu_sigmoid),
            [DV_OP_MATMUL] = &DV_ISA(dv_cpu_matmul),
            [DV_OP_SOFTMAX] = &DV_ISA(dv_cpu_rows),
            [DV_OP_LAYER_NORM] = &DV_ISA(dv_cpu_rows),
            [DV_OP_REDUCE] = &DV_ISA(dv_cpu_rows),
            [DV_OP_GATHER] = &DV_ISA(dv_cpu_gather),
            [DV_OP_CONCAT] = &DV_ISA(dv_cpu_concat),
            [DV_OP_AVERAGE_POOL] = &DV_ISA(dv_cpu_average_pool),
            [DV_OP_GLOBAL_POOL] = &DV_ISA(dv_cpu_global_pool),
        },
};
