/* cuBLAS as plain loops, by columns as its manual defines them. */
#include "private.h"

struct DvBlas {
    cudaStream_t stream;
    bool has_workspace;
    cublasMath_t mode;
};

typedef struct {
    bool transposed;
    int m, n, k, lda, ldb, ldc;
    float alpha, beta;
    const float *a, *b;
    float *c;
} Product;

static cublasStatus_t get_status(void)
{
    return dv_emulation_get()->has_faulted ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    DV_LOCKED;
    dv_streams_forbid_capture(false);
    if (get_status() == CUBLAS_STATUS_SUCCESS)
        *handle = g_new0(struct DvBlas, 1);
    return get_status();
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    DV_LOCKED;
    dv_streams_wait_all();
    g_free(handle);
    return get_status();
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    handle->has_workspace = false;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, gpointer workspace, size_t size)
{
    DV_LOCKED;
    DV_INSIST(dv_memory_is_on_device(workspace, size) && (guintptr)workspace % 256 == 0, "A bad workspace");
    handle->has_workspace = true;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode)
{
    return CUBLAS_STATUS_SUCCESS;
}

static float keep_ten_bits(float value)
{
    union {
        float value;
        guint32 bits;
    } both = {value};
    both.bits &= ~0x1fffU;
    return both.value;
}

/* C = α·op(A)·B + β·C, where C is not read if β is 0. */
static void multiply(gconstpointer data)
{
    const Product *p = data;
    const bool coarse = dv_emulation_get()->coarse;
    g_autofree double *sums = g_new(double, p->m);
    dv_emulation_get()->kernels++;
    for (gsize column = 0; column < (gsize)p->n && !dv_emulation_get()->skips_kernels; column++) {
        memset(sums, 0, sizeof(double) * p->m);
        for (gsize term = 0; term < (gsize)p->k; term++) {
            const float b = p->b[term + column * p->ldb];
            for (gsize row = 0; b != 0 && row < (gsize)p->m; row++)
                sums[row] += (double)p->a[p->transposed ? term + row * p->lda : row + term * p->lda] *
                             (coarse ? keep_ten_bits(b) : b);
        }
        for (float *c = p->c + column * p->ldc, *first = c; c < first + p->m; c++)
            *c = p->alpha * (float)sums[c - first] + (p->beta == 0 ? 0 : p->beta * *c);
    }
}

static bool is_matrix(const float *values, int rows, int columns, int leading)
{
    return leading >= rows &&
           dv_memory_is_on_device((const char *)values, sizeof(float) * ((columns - 1L) * leading + rows));
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m,
                           int n, int k, const float *alpha, const float *a, int lda, const float *b, int ldb,
                           const float *beta, float *c, int ldc)
{
    DV_LOCKED;
    const Product product = {transa == CUBLAS_OP_T, m, n, k, lda, ldb, ldc, *alpha, *beta, a, b, c};
    DV_INSIST(transb == CUBLAS_OP_N && handle->mode == CUBLAS_PEDANTIC_MATH,
              "Only plain float32 is emulated");
    DV_INSIST(handle->has_workspace || !dv_stream_is_capturing(handle->stream),
              "cuBLAS would allocate during a capture");
    DV_INSIST(is_matrix(a, product.transposed ? k : m, product.transposed ? m : k, lda) &&
                  is_matrix(b, k, n, ldb) && is_matrix(c, m, n, ldc),
              "A matrix leaves its block");
    dv_stream_push(handle->stream, multiply, (const char *)&product, sizeof product);
    return get_status();
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return "CUBLAS_STATUS_EXECUTION_FAILED";
}

const char *cublasGetStatusString(cublasStatus_t status)
{
    return "the function failed to launch on the GPU";
}
