/* The part of CUDA's runtime that the plug-in uses, with its names and signatures. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define CUDART_VERSION 13000

typedef enum {
    cudaSuccess = 0,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInsufficientDriver = 35,
    cudaErrorNoDevice = 100,
    cudaErrorUnsupportedPtxVersion = 222,
    cudaErrorIllegalAddress = 700,
} cudaError_t;

enum cudaMemcpyKind {
    cudaMemcpyHostToDevice = 1,
    cudaMemcpyDeviceToHost
};
enum cudaStreamCaptureMode {
    cudaStreamCaptureModeThreadLocal = 1
};
enum {
    cudaHostAllocDefault,
    cudaStreamNonBlocking,
    cudaEventDisableTiming,
    cudaDeviceScheduleBlockingSync = 4
};

typedef struct DvStream *cudaStream_t;
typedef struct DvEvent *cudaEvent_t;
typedef GPtrArray *cudaGraph_t, *cudaGraphExec_t;

struct cudaDeviceProp {
    char name[256];
    int major, minor, multiProcessorCount;
};

cudaError_t cudaDriverGetVersion(int *version);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorName(cudaError_t status);
const char *cudaGetErrorString(cudaError_t status);

cudaError_t cudaMalloc(gpointer *result, size_t size);
cudaError_t cudaFree(gpointer start);
cudaError_t cudaHostAlloc(gpointer *result, size_t size, unsigned flags);
cudaError_t cudaFreeHost(gpointer start);
cudaError_t cudaMemGetInfo(size_t *free, size_t *total);
cudaError_t cudaMemcpyAsync(gpointer to, gconstpointer from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(gpointer to, int value, size_t size, cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph);

/* ---- What cuda_runtime.h makes kernels of ---- */

typedef struct {
    unsigned x;
} DvIndex;

typedef void (*DvTaskFunc)(gconstpointer data);

extern DvIndex threadIdx, blockIdx;

cudaError_t dv_emulation_launch(cudaStream_t stream, unsigned blocks, unsigned threads, DvTaskFunc func,
                                const char *data, size_t size);
char *dv_emulation_get_shared(size_t size);
void dv_emulation_meet(int line);
guint32 dv_emulation_shuffle(unsigned mask, guint32 bits, int distance);

G_END_DECLS
