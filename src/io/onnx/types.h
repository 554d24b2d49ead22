/* The types of tensors that the reader and the writer tell apart, by ONNX's numbers. */
#pragma once

typedef enum {
    DV_ONNX_FLOAT = 1,
    DV_ONNX_UINT8 = 2,
    DV_ONNX_INT64 = 7,
    DV_ONNX_STRING = 8,
    DV_ONNX_BOOL = 9,
    DV_ONNX_FLOAT16 = 10,
} DvOnnxType;
