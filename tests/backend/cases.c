#include "backend/cases.h"

#define SQUARE(size, stride, pad)                                                                            \
    {                                                                                                        \
        {size, stride, 1, pad, pad}, {size, stride, 1, pad, pad}, false                                      \
    }
#define CONV(n, ...)                                                                                         \
    {                                                                                                        \
        .op = DV_OP_CONV, .units = (n), .window = __VA_ARGS__                                                \
    }
#define UNEVEN                                                                                               \
    {                                                                                                        \
        {3, 2, 1, 0, 1}, {2, 1, 2, 2, 0}, false                                                              \
    }

#define GROUPED(n, in_groups, ...)                                                                           \
    {                                                                                                        \
        .op = DV_OP_CONV, .units = (n), .groups = (in_groups), .window = __VA_ARGS__                         \
    }
#define CURVE(name, ...)                                                                                     \
    {                                                                                                        \
        "curve-" #name, {2, 3, 5},                                                                           \
        {                                                                                                    \
            .op = DV_OP_CURVE, .curve = { DV_FUNCTION_##name, __VA_ARGS__ }                                  \
        }                                                                                                    \
    }
#define COMBINING(name, operator, how)                                                                       \
    {                                                                                                        \
        name "-" #how, {3, 2, 9},                                                                            \
        {                                                                                                    \
            .op = DV_OP_##operator, .combine = DV_COMBINE_##how                                              \
        }                                                                                                    \
    }

/* Sizes lie below, at and above the vector widths (4 and 8) and the tiles built from them. */
const Case dv_small_cases[] = {
    {"conv-1-to-4", {9, 9, 1}, CONV(4, SQUARE(5, 1, 2))},
    {"conv-of-a-grey-row", {4, 14, 1}, CONV(6, {{2, 1, 2, 0, 1}, {5, 1, 1, 3, 1}, false})},
    {"conv-3-to-7", {6, 7, 3}, CONV(7, SQUARE(3, 1, 0))},
    {"conv-7-to-8", {5, 6, 7}, CONV(8, SQUARE(3, 1, 1))},
    {"conv-8-to-9", {4, 13, 8}, CONV(9, SQUARE(3, 1, 1))},
    {"conv-9-to-16", {5, 5, 9}, CONV(16, SQUARE(5, 1, 2))},
    {"conv-17-to-33", {3, 4, 17}, CONV(33, SQUARE(1, 1, 0))},
    {"conv-to-one-position", {3, 3, 16}, CONV(17, SQUARE(3, 1, 0))},
    {"conv-strided", {9, 8, 9}, CONV(5, SQUARE(3, 2, 1))},
    {"conv-uneven-and-dilated", {7, 6, 2}, CONV(3, UNEVEN)},
    {"conv-dilated-and-wide", {7, 7, 8}, CONV(3, {{2, 1, 3, 1, 0}, {3, 1, 2, 0, 3}, false})},
    {"conv-padded-past-its-kernel", {3, 3, 8}, CONV(2, SQUARE(2, 1, 3))},
    {"dense-1-to-1", {1, 1, 1}, {.op = DV_OP_DENSE, .units = 1}},
    {"dense-7-to-9", {1, 1, 7}, {.op = DV_OP_DENSE, .units = 9}},
    {"dense-64-to-64", {1, 1, 64}, {.op = DV_OP_DENSE, .units = 64}},
    {"dense-99-to-130", {1, 1, 99}, {.op = DV_OP_DENSE, .units = 130}},
    {"dense-long-enough-to-read-in-place", {1, 1, 16384 + 11}, {.op = DV_OP_DENSE, .units = 3}},
    {"dropout-outside-training", {2, 3, 5}, {.op = DV_OP_DROPOUT, .dropped = 0.5F}},
    {"max-pool", {6, 6, 4}, {.op = DV_OP_MAX_POOL, .window = SQUARE(2, 2, 0)}},
    {"max-pool-with-a-remainder", {5, 7, 9}, {.op = DV_OP_MAX_POOL, .window = SQUARE(2, 2, 0)}},
    {"max-pool-overlapping", {5, 5, 17}, {.op = DV_OP_MAX_POOL, .window = SQUARE(3, 2, 1)}},
    {"average-pool", {5, 5, 3}, {.op = DV_OP_AVERAGE_POOL, .window = SQUARE(3, 2, 1)}},
    {"average-pool-counting-padding",
     {4, 4, 2},
     {.op = DV_OP_AVERAGE_POOL, .window = {{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}, true}}},
    {"normalize", {2, 3, 3}, {.op = DV_OP_NORMALIZE}},
    {"normalize-reversed", {2, 3, 3}, {.op = DV_OP_NORMALIZE, .reversed = true}},
    {"reshape", {2, 3, 4}, {.op = DV_OP_RESHAPE, .shape = {4, 3, 2}}},
    {"to-planes", {2, 3, 4}, {.op = DV_OP_TO_PLANES}},
    {"relu", {3, 3, 5}, {.op = DV_OP_RELU}},
    {"tanh", {3, 3, 5}, {.op = DV_OP_TANH}},
    {"sigmoid", {3, 3, 5}, {.op = DV_OP_SIGMOID}},
    {"add", {3, 3, 5}, {.op = DV_OP_ADD}},
    {"softmax", {1, 1, 11}, {.op = DV_OP_SOFTMAX}},
    {"softmax-of-each-position", {2, 3, 5}, {.op = DV_OP_SOFTMAX}},
    {"log-softmax", {1, 2, 7}, {.op = DV_OP_LOG_SOFTMAX}},
    {"layer-norm", {2, 2, 19}, {.op = DV_OP_LAYER_NORM, .norm = {.epsilon = 1e-3F}}},
    {"lrn", {2, 2, 9}, {.op = DV_OP_LRN, .norm = {1, 3, 0.75F, 4}}},
    {"conv-in-two-groups", {5, 4, 6}, GROUPED(10, 2, SQUARE(3, 1, 1))},
    {"conv-in-wide-groups", {4, 5, 18}, GROUPED(34, 2, UNEVEN)},
    {"conv-depthwise", {5, 6, 17}, GROUPED(17, 17, SQUARE(3, 2, 1))},
    {"conv-depthwise-and-narrow", {7, 6, 3}, GROUPED(3, 3, UNEVEN)},
    {"conv-depthwise-doubling", {4, 4, 5}, GROUPED(10, 5, SQUARE(3, 1, 1))},
    {"max-pool-rounding-up", {6, 6, 9}, {.op = DV_OP_MAX_POOL, .window = SQUARE(3, 2, 0), .rounds_up = true}},
    {"max-pool-dilated", {7, 6, 9}, {.op = DV_OP_MAX_POOL, .window = UNEVEN}},
    {"average-pool-rounding-up",
     {6, 6, 9},
     {.op = DV_OP_AVERAGE_POOL, .window = {{3, 2, 1, 1, 1}, {3, 2, 1, 1, 1}, true}, .rounds_up = true}},
    {"constant", {1, 1, 2}, {.op = DV_OP_CONSTANT, .shape = {2, 1, 3}}},
    {"affine", {2, 3, 9}, {.op = DV_OP_AFFINE}},
    {"prelu", {2, 3, 9}, {.op = DV_OP_PRELU}},
    {"concat", {2, 3, 5}, {.op = DV_OP_CONCAT}},
    {"gather",
     {2, 2, 2},
     {.op = DV_OP_GATHER,
      .shape = {1, 2, 3},
      .fill = 2,
      .n_indices = 6,
      .indices = (int[]){7, -1, 0, 0, 3, 5}}},
    {"gather-channels",
     {2, 2, 3},
     {.op = DV_OP_GATHER, .shape = {2, 2, 4}, .n_indices = 4, .indices = (int[]){2, 2, -1, 0}}},
    COMBINING("global-pool", GLOBAL_POOL, MEAN),
    COMBINING("global-pool", GLOBAL_POOL, ADD),
    COMBINING("global-pool", GLOBAL_POOL, MAX),
    COMBINING("reduce", REDUCE, MEAN),
    COMBINING("reduce", REDUCE, MIN),
    COMBINING("combine", COMBINE, MULTIPLY),
    CURVE(LEAKY_RELU, .gain = 1, .a = 0.2F),
    CURVE(ELU, .gain = 1.1F, .a = 1.6F, .b = 2),
    CURVE(CLIP, .gain = 1, .a = -0.125F, .b = 0.125F),
    CURVE(HARD_SIGMOID, .gain = 1, .a = 4, .b = 0.5F),
    CURVE(GELU, .gain = 1),
    CURVE(GELU_TANH, .gain = 2),
    CURVE(SWISH, .gain = 0.5F),
    CURVE(POWER, .gain = 1, .a = 2),
    {"matmul", {2, 3, 5}, {.op = DV_OP_MATMUL, .gain = 0.5F, .other_shape = {2, 5, 4}}},
    {"matmul-transposed",
     {2, 3, 4},
     {.op = DV_OP_MATMUL, .gain = 2, .reversed = true, .other_shape = {2, 9, 4}}},
    {"matmul-of-a-row-and-a-column", {1, 1, 7}, {.op = DV_OP_MATMUL, .gain = 1, .other_shape = {1, 7, 1}}},
    {"matmul-by-itself", {2, 5, 3}, {.op = DV_OP_MATMUL, .gain = 1, .reversed = true}},
    {"add-to-each-row", {3, 2, 9}, {.op = DV_OP_COMBINE, .other_shape = {1, 2, 9}}},
    {"subtract-from-each-channel",
     {2, 2, 17},
     {.op = DV_OP_COMBINE, .combine = DV_COMBINE_SUBTRACT, .other_shape = {2, 2, 1}}},
    {"multiply-a-column-by-a-row",
     {1, 5, 1},
     {.op = DV_OP_COMBINE, .combine = DV_COMBINE_MULTIPLY, .other_shape = {2, 1, 6}}},
    {"concat-of-two-widths", {2, 3, 5}, {.op = DV_OP_CONCAT, .other_shape = {2, 3, 18}}},
    {"gather-in-runs",
     {1, 2, 9},
     {.op = DV_OP_GATHER,
      .shape = {1, 1, 17},
      .fill = -1,
      .n_indices = 17,
      .indices = (int[]){1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -1, 4, 2, 0, -1, 3, 3}}},
    {0},
};

/* Around the card's tiles of 32, 64 and 128, its stretches of 16, its warps, its blocks of 256 and its shares
 * of 1,024. */
const Case dv_large_cases[] = {
    {"conv-filling-narrow-tiles", {8, 16, 16}, CONV(32, SQUARE(1, 1, 0))},
    {"conv-past-narrow-tiles", {3, 43, 5}, CONV(31, SQUARE(3, 1, 1))},
    {"conv-filling-square-tiles", {8, 8, 12}, CONV(64, SQUARE(2, 1, 0))},
    {"conv-past-square-tiles", {5, 13, 33}, CONV(65, SQUARE(1, 1, 0))},
    {"conv-filling-wide-tiles", {16, 16, 8}, CONV(128, SQUARE(1, 1, 0))},
    {"conv-past-wide-tiles", {10, 13, 6}, CONV(129, SQUARE(2, 1, 1))},
    {"conv-with-split-sums", {4, 5, 114}, CONV(117, SQUARE(3, 1, 1))},
    {"conv-strided-in-tiles", {11, 10, 20}, CONV(24, SQUARE(3, 2, 1))},
    {"conv-striding-past-its-kernel", {9, 9, 12}, CONV(12, SQUARE(1, 2, 0))},
    {"conv-with-a-large-stride", {17, 15, 3}, CONV(20, SQUARE(7, 4, 2))},
    {"conv-of-patches", {18, 25, 3}, CONV(24, SQUARE(8, 8, 0))},
    {"conv-of-padded-patches-with-gaps", {13, 14, 5}, CONV(21, SQUARE(4, 5, 1))},
    {"conv-depthwise-over-blocks", {9, 9, 37}, GROUPED(37, 37, SQUARE(5, 1, 2))},
    {"conv-of-few-units-together", {5, 12, 2}, CONV(3, {{2, 1, 1, 0, 0}, {3, 2, 1, 1, 0}, false})},
    {"dense-sparse-in-shares", {1, 1, 2 * 1024 + 1}, {.op = DV_OP_DENSE, .units = 257}},
    {"max-pool-over-blocks", {13, 12, 11}, {.op = DV_OP_MAX_POOL, .window = SQUARE(3, 2, 1)}},
    {"relu-over-slices", {33, 32, 3}, {.op = DV_OP_RELU}},
    {"layer-norm-past-a-warp", {3, 3, 70}, {.op = DV_OP_LAYER_NORM, .norm = {.epsilon = 1e-3F}}},
    {"softmax-past-a-block", {1, 1, 300}, {.op = DV_OP_SOFTMAX}},
    {"softmax-of-long-rows", {2, 3, 49}, {.op = DV_OP_SOFTMAX}},
    {"gelu-far-out", {5, 5, 41}, {.op = DV_OP_CURVE, .curve = {DV_FUNCTION_GELU, .gain = 1}}},
    {"sigmoid-far-out", {5, 5, 41}, {.op = DV_OP_SIGMOID}},
    {"multiply-by-each-position",
     {2, 3, 33},
     {.op = DV_OP_COMBINE, .combine = DV_COMBINE_MULTIPLY, .other_shape = {2, 3, 1}}},
    {"matmul-filling-tiles", {2, 16, 32}, {.op = DV_OP_MATMUL, .gain = 0.1F, .other_shape = {2, 32, 64}}},
    {"matmul-past-tiles", {3, 17, 33}, {.op = DV_OP_MATMUL, .gain = 0.1F, .other_shape = {3, 33, 65}}},
    {"matmul-transposed-past-tiles",
     {2, 13, 68},
     {.op = DV_OP_MATMUL, .gain = 0.1F, .reversed = true, .other_shape = {2, 15, 68}}},
    {"global-pool-past-a-warp", {7, 7, 33}, {.op = DV_OP_GLOBAL_POOL, .combine = DV_COMBINE_MAX}},
    {0},
};

const Case dv_cpu_cases[] = {
    {"conv-of-a-grey-image", {17, 13, 1}, CONV(6, SQUARE(5, 1, 2))},
    {"conv-of-a-grey-image-unpadded", {30, 9, 1}, CONV(7, SQUARE(3, 1, 0))},
    {"conv-of-a-grey-image-padded-past-its-kernel",
     {4, 5, 1},
     CONV(8, {{3, 1, 1, 4, 0}, {3, 1, 1, 1, 3}, false})},
    {"conv-of-few-channels-in-columns", {23, 6, 6}, CONV(17, SQUARE(5, 1, 2))},
    {"conv-of-few-channels-strided", {37, 12, 3}, CONV(24, {{5, 2, 1, 0, 1}, {5, 2, 1, 6, 2}, false})},
    {"conv-depthwise-in-columns", {23, 5, 24}, GROUPED(24, 24, SQUARE(3, 1, 1))},
    {"conv-depthwise-in-columns-of-two-channels", {15, 11, 2}, GROUPED(2, 2, SQUARE(5, 1, 1))},
    {"conv-depthwise-strided-in-columns", {31, 8, 40}, GROUPED(40, 40, SQUARE(5, 2, 2))},
    {"conv-depthwise-strided-and-uneven",
     {18, 9, 19},
     GROUPED(19, 19, {{3, 2, 1, 0, 1}, {3, 2, 1, 3, 0}, false})},
    {"conv-scattering-many-channels", {9, 11, 24}, CONV(36, SQUARE(5, 2, 1))},
    {"conv-gathering-its-gradient", {9, 11, 64}, CONV(20, SQUARE(3, 2, 1))},
    {"conv-by-winograd", {19, 23, 64}, CONV(80, {{3, 1, 1, 2, 1}, {3, 1, 1, 0, 1}, false})},
    {0},
};
