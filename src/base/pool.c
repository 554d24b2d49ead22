#include "base/pool.h"

/* The layers of one pass follow each other faster than a thread wakes. So it looks out for this long before
 * it sleeps. */
#define WATCH_MICROSECONDS 1000

struct DvPool {
    GPtrArray *threads;
    GMutex lock;
    GCond wake, done;
    int job; /* Counts the calls of dv_pool_run(). It and `busy` change atomically */
    int numbered, busy;
    bool closing;
    DvPoolFunc func;
    void *data;
};

/* Waits until `counter` is `wanted`. Whoever makes it so then signals `change` under the lock. */
static void wait_for(DvPool *pool, const int *counter, int wanted, GCond *change)
{
    const gint64 deadline = g_get_monotonic_time() + WATCH_MICROSECONDS;
    while (g_atomic_int_get(counter) != wanted && g_get_monotonic_time() < deadline)
        g_thread_yield();
    if (g_atomic_int_get(counter) == wanted)
        return;
    g_mutex_lock(&pool->lock);
    while (g_atomic_int_get(counter) != wanted)
        g_cond_wait(change, &pool->lock);
    g_mutex_unlock(&pool->lock);
}

static void announce(DvPool *pool, GCond *change)
{
    g_mutex_lock(&pool->lock);
    g_cond_broadcast(change);
    g_mutex_unlock(&pool->lock);
}

static gpointer serve(gpointer data)
{
    DvPool *pool = data;
    const int number = g_atomic_int_add(&pool->numbered, 1) + 1;
    for (guint job = 1;; job++) {
        wait_for(pool, &pool->job, (int)job, &pool->wake);
        if (pool->closing)
            return NULL;
        pool->func(number, pool->data);
        if (g_atomic_int_dec_and_test(&pool->busy))
            announce(pool, &pool->done);
    }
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
    pool->closing = true;
    g_atomic_int_inc(&pool->job);
    announce(pool, &pool->wake);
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
    pool->func = func;
    pool->data = data;
    g_atomic_int_set(&pool->busy, (int)pool->threads->len);
    g_atomic_int_inc(&pool->job);
    announce(pool, &pool->wake);
    func(0, data);
    wait_for(pool, &pool->busy, 0, &pool->done);
}

int dv_pool_count(const DvPool *pool)
{
    return (int)pool->threads->len + 1;
}
