#include "base/pool.h"

struct DvPool {
    GPtrArray *threads;
    GMutex lock;
    GCond wake, done;
    guint64 job; /* Counts the calls of dv_pool_run(). */
    int numbered, busy;
    bool closing;
    DvPoolFunc func;
    void *data;
};

static gpointer serve(gpointer data)
{
    DvPool *pool = data;
    guint64 last_job = 0;

    g_mutex_lock(&pool->lock);
    const int number = ++pool->numbered;
    while (!pool->closing) {
        if (pool->job == last_job) {
            g_cond_wait(&pool->wake, &pool->lock);
            continue;
        }
        last_job = pool->job;
        g_mutex_unlock(&pool->lock);
        pool->func(number, pool->data);
        g_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            g_cond_signal(&pool->done);
    }
    g_mutex_unlock(&pool->lock);
    return NULL;
}

DvPool *dv_pool_new(int threads, GError **error)
{
    g_autoptr(DvPool) pool = g_new0(DvPool, 1);
    pool->threads = g_ptr_array_new();
    g_mutex_init(&pool->lock);
    g_cond_init(&pool->wake);
    g_cond_init(&pool->done);

    for (int i = 1; i < threads; i++) {
        GThread *thread = g_thread_try_new("dv-pool", serve, pool, error);
        if (!thread)
            return NULL;
        g_ptr_array_add(pool->threads, thread);
    }
    return g_steal_pointer(&pool);
}

void dv_pool_free(DvPool *pool)
{
    g_mutex_lock(&pool->lock);
    pool->closing = true;
    g_cond_broadcast(&pool->wake);
    g_mutex_unlock(&pool->lock);

    for (guint i = 0; i < pool->threads->len; i++)
        g_thread_join(pool->threads->pdata[i]);
    g_ptr_array_unref(pool->threads);
    g_cond_clear(&pool->done);
    g_cond_clear(&pool->wake);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

void dv_pool_run(DvPool *pool, DvPoolFunc func, void *data)
{
    g_mutex_lock(&pool->lock);
    pool->func = func;
    pool->data = data;
    pool->busy = (int)pool->threads->len;
    pool->job++;
    g_cond_broadcast(&pool->wake);
    g_mutex_unlock(&pool->lock);

    func(0, data);

    g_mutex_lock(&pool->lock);
    while (pool->busy > 0)
        g_cond_wait(&pool->done, &pool->lock);
    g_mutex_unlock(&pool->lock);
}
