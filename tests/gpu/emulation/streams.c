/* Streams, launches and graphs. Work is put off for as long as CUDA allows, so a missing wait gives a wrong
 * result. */
#include "private.h"

typedef struct {
    DvTaskFunc func;
    unsigned blocks, threads; /* 0 unless it is a kernel */
    max_align_t data[];
} Task;

struct DvStream {
    GPtrArray *tasks;
    guint64 n_done;     /* Of all that it has had, which were before these */
    GPtrArray *capture; /* NULL unless one is under way. Streams that it has spread to share it */
    const GThread *capturer;
    bool is_branch; /* It has spread to this one */
    guint64 n_captured,
        n_joined; /* The tasks of a branch, and those of them that its origin has waited for */
};

/* A place in a stream. */
struct DvEvent {
    cudaStream_t stream;
    guint64 end;
    bool is_captured;
};

static GSList *streams;

static GPtrArray *tasks_new(void)
{
    return g_ptr_array_new_with_free_func(g_rc_box_release);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    DV_LOCKED;
    if (dv_emulation_get()->has_faulted)
        return dv_emulation_get_status();
    *stream = g_new0(struct DvStream, 1);
    (*stream)->tasks = tasks_new();
    streams = g_slist_prepend(streams, *stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    DV_LOCKED;
    const cudaError_t status = cudaStreamSynchronize(stream);
    streams = g_slist_remove(streams, stream);
    g_ptr_array_unref(stream->tasks);
    g_free(stream);
    return status;
}

static cudaError_t push(cudaStream_t stream, const Task *head, const char *data, gsize size)
{
    DV_INSIST(g_slist_find(streams, stream), "There is no such stream");
    if (dv_emulation_get()->has_faulted)
        return dv_emulation_get_status();
    Task *task = g_rc_box_alloc(sizeof(Task) + size);
    *task = *head;
    memcpy(task->data, data, size);
    stream->n_captured += stream->capture != NULL;
    g_ptr_array_add(stream->capture ? stream->capture : stream->tasks, task);
    return cudaSuccess;
}

cudaError_t dv_stream_push(cudaStream_t stream, DvTaskFunc func, const char *data, gsize size)
{
    return push(stream, &(Task){.func = func}, data, size);
}

cudaError_t dv_emulation_launch(cudaStream_t stream, unsigned blocks, unsigned threads, DvTaskFunc func,
                                const char *data, size_t size)
{
    DV_LOCKED;
    DV_INSIST(blocks >= 1 && blocks <= G_MAXINT && threads >= 1 && threads <= 1024,
              "A launch is out of limits");
    if (dv_emulation_get()->old_compiler)
        return cudaErrorUnsupportedPtxVersion;
    dv_emulation_get()->launches += !stream->capture;
    return push(stream, &(Task){func, blocks, threads}, data, size);
}

static void run(const Task *task)
{
    DvEmulation *emulation = dv_emulation_get();
    if (task->blocks > 0 && emulation->fault_after > 0 && --emulation->fault_after == 0)
        emulation->has_faulted = true;
    if (emulation->has_faulted)
        return;
    emulation->kernels += task->blocks > 0;
    if (task->blocks == 0)
        task->func(task->data);
    for (unsigned i = 0; i < task->blocks && !emulation->skips_kernels; i++) {
        blockIdx.x = emulation->reversed ? task->blocks - 1 - i : i;
        dv_fibers_run_block(task->func, task->data, task->threads, emulation->reversed);
    }
}

static void run_until(cudaStream_t stream, guint64 end)
{
    for (; stream->n_done < end; stream->n_done++) {
        Task *task = g_ptr_array_steal_index(stream->tasks, 0);
        run(task);
        g_rc_box_release(task);
    }
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    DV_LOCKED;
    DV_INSIST(!stream->capture, "A stream is waited for during its capture");
    dv_emulation_get()->waits++;
    if (stream->tasks->len > 0) {
        dv_memory_set_open(true);
        run_until(stream, stream->n_done + stream->tasks->len);
        dv_memory_set_open(false);
    }
    return dv_emulation_get_status();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    *event = g_new0(struct DvEvent, 1);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    g_free(event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    DV_LOCKED;
    *event =
        (struct DvEvent){stream, stream->capture ? stream->n_captured : stream->n_done + stream->tasks->len,
                         stream->capture != NULL};
    return dv_emulation_get_status();
}

static void await(gconstpointer data)
{
    const struct DvEvent *event = data;
    if (g_slist_find(streams, event->stream))
        run_until(event->stream, event->end);
}

/* In a capture, tasks keep the order in which they came, and the end checks that each branch was joined. */
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    DV_LOCKED;
    if (dv_emulation_get()->has_faulted)
        return dv_emulation_get_status();
    DV_INSIST(event->stream && event->is_captured == (event->stream->capture != NULL) &&
                  (event->is_captured || !stream->capture),
              "An event is waited for across the edge of a capture");
    if (!event->is_captured)
        return dv_stream_push(stream, await, (const char *)event, sizeof *event);
    if (!stream->capture) {
        stream->capture = event->stream->capture;
        stream->capturer = event->stream->capturer;
        stream->is_branch = true;
    }
    DV_INSIST(stream->capture == event->stream->capture, "Two captures meet");
    if (!stream->is_branch)
        event->stream->n_joined = event->end;
    return cudaSuccess;
}

void dv_streams_forbid_capture(bool on_any_thread)
{
    for (const GSList *link = streams; link; link = link->next) {
        const struct DvStream *stream = link->data;
        DV_INSIST(!stream->capture || (!on_any_thread && stream->capturer != g_thread_self()),
                  "This call is not allowed during a capture");
    }
}

void dv_streams_wait_all(void)
{
    dv_streams_forbid_capture(true);
    for (const GSList *link = streams; link; link = link->next)
        cudaStreamSynchronize(link->data);
}

bool dv_stream_is_capturing(cudaStream_t stream)
{
    return stream->capture != NULL;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    DV_LOCKED;
    DV_INSIST(!stream->capture, "A capture is begun twice");
    stream->capture = dv_emulation_get()->has_faulted ? NULL : tasks_new();
    stream->capturer = g_thread_self();
    return dv_emulation_get_status();
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    DV_LOCKED;
    DV_INSIST(stream->capture && stream->capturer == g_thread_self(),
              "A capture is ended that this thread did not begin");
    for (const GSList *link = streams; link; link = link->next) {
        struct DvStream *branch = link->data;
        if (!branch->is_branch || branch->capture != stream->capture)
            continue;
        DV_INSIST(branch->n_joined == branch->n_captured || dv_emulation_get()->has_faulted,
                  "A capture ends with a branch that is not joined");
        branch->capture = NULL;
        branch->is_branch = false;
    }
    *graph = g_steal_pointer(&stream->capture);
    if (dv_emulation_get()->has_faulted)
        g_clear_pointer(graph, g_ptr_array_unref);
    return dv_emulation_get_status();
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *ready, cudaGraph_t graph, unsigned long long flags)
{
    DV_LOCKED;
    if (!dv_emulation_get()->has_faulted)
        *ready = g_ptr_array_ref(graph);
    return dv_emulation_get_status();
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graph, cudaStream_t stream)
{
    DV_LOCKED;
    dv_emulation_get()->graph_launches++;
    for (guint i = 0; i < graph->len; i++)
        g_ptr_array_add(stream->tasks, g_rc_box_acquire(graph->pdata[i]));
    return dv_emulation_get_status();
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    DV_LOCKED;
    g_ptr_array_unref(graph);
    return dv_emulation_get_status();
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graph)
{
    return cudaGraphDestroy(graph);
}
