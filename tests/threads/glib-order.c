/* Tells ThreadSanitizer of the order that GLib puts between threads. A system's GLib is not instrumented, and
 * its locks are bare futexes, so correct code would look like a race. The tests preload this library. Each
 * function here stands in for GLib's, calls it, and reports the hand-over that GLib documents.
 *
 * A hand-over that is missing here causes a false report, and hides nothing. */
#include <dlfcn.h>
#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

/* The shells and tools that the tests start have no ThreadSanitizer. */
#pragma weak __tsan_acquire
#pragma weak __tsan_release

/* GLib's own function. */
#define REAL(name)                                                                                           \
    ({                                                                                                       \
        static void *_Atomic found;                                                                          \
        if (!found)                                                                                          \
            found = dlsym(RTLD_NEXT, #name);                                                                 \
        (__typeof__(&(name)))found;                                                                          \
    })

/* What a thread did before it released an address happens before what another does after acquiring it. */
static void release(gconstpointer address)
{
    if (__tsan_release && address)
        __tsan_release((void *)address);
}

static gpointer acquire(gconstpointer address)
{
    if (__tsan_acquire && address)
        __tsan_acquire((void *)address);
    return (gpointer)address;
}

/* Freeing counts as writing, unless GLib makes the call: see glib.supp. */
void(g_free)(gpointer block)
{
    free(block);
}

/* ---- Locks ---- */

#define LOCK_PAIR(lock, unlock, Pointer)                                                                     \
    void lock(Pointer address)                                                                               \
    {                                                                                                        \
        REAL(lock)(address);                                                                                 \
        acquire(address);                                                                                    \
    }                                                                                                        \
    void unlock(Pointer address)                                                                             \
    {                                                                                                        \
        release(address);                                                                                    \
        REAL(unlock)(address);                                                                               \
    }

LOCK_PAIR(g_mutex_lock, g_mutex_unlock, GMutex *)
LOCK_PAIR(g_rec_mutex_lock, g_rec_mutex_unlock, GRecMutex *)
LOCK_PAIR(g_rw_lock_reader_lock, g_rw_lock_reader_unlock, GRWLock *)
LOCK_PAIR(g_rw_lock_writer_lock, g_rw_lock_writer_unlock, GRWLock *)

gboolean g_mutex_trylock(GMutex *mutex)
{
    return REAL(g_mutex_trylock)(mutex) && acquire(mutex);
}

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    release(mutex);
    const gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    acquire(mutex);
    return signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    const gboolean is_first = REAL(g_once_init_enter)(location);
    acquire((gconstpointer)location);
    return is_first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    release((gconstpointer)location);
    REAL(g_once_init_leave)(location, result);
}

/* ---- Queues and pools. The order goes with each item. GTask's threads are such a pool. ---- */

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    release(data);
    REAL(g_async_queue_push)(queue, data);
}

gpointer g_async_queue_pop(GAsyncQueue *queue)
{
    return acquire(REAL(g_async_queue_pop)(queue));
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue)
{
    return acquire(REAL(g_async_queue_try_pop)(queue));
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    return acquire(REAL(g_async_queue_timeout_pop)(queue, timeout));
}

typedef struct {
    GFunc func;
    gpointer user_data;
} PoolWork;

static void work(gpointer item, gpointer data)
{
    const PoolWork *own = data;
    own->func(acquire(item), own->user_data);
}

GThreadPool *g_thread_pool_new(GFunc func, gpointer user_data, gint max_threads, gboolean exclusive,
                               GError **error)
{
    PoolWork *own = malloc(sizeof *own); /* Kept until the program ends */
    *own = (PoolWork){func, user_data};
    return REAL(g_thread_pool_new)(work, own, max_threads, exclusive, error);
}

gboolean g_thread_pool_push(GThreadPool *pool, gpointer data, GError **error)
{
    release(data);
    return REAL(g_thread_pool_push)(pool, data, error);
}

/* ---- Idle callbacks, by which a GTask or any thread hands work to the main loop ---- */

static gboolean (*real_dispatch)(GSource *source, GSourceFunc callback, gpointer data);

static gboolean dispatch_idle(GSource *source, GSourceFunc callback, gpointer data)
{
    acquire(source);
    return real_dispatch(source, callback, data);
}

__attribute__((constructor)) static void watch_idle_sources(void)
{
    real_dispatch = g_idle_funcs.dispatch;
    g_idle_funcs.dispatch = dispatch_idle;
}

guint g_source_attach(GSource *source, GMainContext *context)
{
    release(source);
    return REAL(g_source_attach)(source, context);
}

/* GLib's own calls g_source_attach() directly, and not the one above. */
static guint add_idle(GMainContext *context, gint priority, GSourceFunc function, gpointer data,
                      GDestroyNotify notify)
{
    g_autoptr(GSource) source = g_idle_source_new();
    g_source_set_priority(source, priority);
    g_source_set_callback(source, function, data, notify);
    return g_source_attach(source, context);
}

guint g_idle_add_full(gint priority, GSourceFunc function, gpointer data, GDestroyNotify notify)
{
    return add_idle(NULL, priority, function, data, notify);
}

guint g_idle_add(GSourceFunc function, gpointer data)
{
    return add_idle(NULL, G_PRIORITY_DEFAULT_IDLE, function, data, NULL);
}

void g_main_context_invoke_full(GMainContext *context, gint priority, GSourceFunc function, gpointer data,
                                GDestroyNotify notify)
{
    if (g_main_context_is_owner(context))
        REAL(g_main_context_invoke_full)(context, priority, function, data, notify);
    else
        add_idle(context, priority, function, data, notify);
}

/* ---- Cancelling ---- */

void g_cancellable_cancel(GCancellable *cancellable)
{
    release(cancellable);
    REAL(g_cancellable_cancel)(cancellable);
}

gboolean g_cancellable_is_cancelled(GCancellable *cancellable)
{
    return REAL(g_cancellable_is_cancelled)(cancellable) && acquire(cancellable);
}

/* ---- Counted references. Whoever drops the last one comes after all who dropped theirs. ---- */

#define DROPS_REFERENCE(name, Pointer)                                                                       \
    void name(Pointer object)                                                                                \
    {                                                                                                        \
        release(object);                                                                                     \
        REAL(name)(acquire(object));                                                                         \
    }

DROPS_REFERENCE(g_object_unref, gpointer)
DROPS_REFERENCE(g_bytes_unref, GBytes *)
DROPS_REFERENCE(g_array_unref, GArray *)
DROPS_REFERENCE(g_ptr_array_unref, GPtrArray *)
DROPS_REFERENCE(g_hash_table_unref, GHashTable *)
DROPS_REFERENCE(g_atomic_rc_box_release, gpointer)

void g_atomic_rc_box_release_full(gpointer box, GDestroyNotify clear)
{
    release(box);
    REAL(g_atomic_rc_box_release_full)(acquire(box), clear);
}
