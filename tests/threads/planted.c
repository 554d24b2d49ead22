/* Shows that the run under ThreadSanitizer can fail. Each case hands a number between threads in one of
 * GLib's ways. That must pass, and the same with one write on the wrong side of the hand-over must be
 * reported. */
#include "base/pool.h"
#include "support/support.h"

typedef struct {
    int number;
    bool races;
    int stage; /* Relaxed, so it fixes the order of events and tells ThreadSanitizer of none */
    GMutex lock;
    GAsyncQueue *queue;
    bool done;
} Shared;

static void wait_for_stage(Shared *shared)
{
    while (!__atomic_load_n(&shared->stage, __ATOMIC_RELAXED))
        g_thread_yield();
}

/* The giver calls this just after the hand-over, and the taker waits for it. */
static void plant(Shared *shared)
{
    if (shared->races)
        shared->number++;
    __atomic_store_n(&shared->stage, 1, __ATOMIC_RELAXED);
}

static void count_in_pool(int thread, void *data)
{
    Shared *shared = data;
    if (thread == 0) {
        g_mutex_lock(&shared->lock);
        shared->number++;
        g_mutex_unlock(&shared->lock);
        plant(shared);
        return;
    }
    wait_for_stage(shared);
    g_mutex_lock(&shared->lock);
    shared->number++;
    g_mutex_unlock(&shared->lock);
}

static void through_mutex(Shared *shared)
{
    g_autoptr(DvPool) pool = dv_pool_new(2, NULL);
    dv_pool_run(pool, count_in_pool, shared);
}

static gpointer take_from_queue(gpointer data)
{
    Shared *shared = data;
    wait_for_stage(shared);
    int *number = g_async_queue_pop(shared->queue);
    ++*number;
    return NULL;
}

static void through_queue(Shared *shared)
{
    g_autoptr(GAsyncQueue) queue = shared->queue = g_async_queue_new();
    GThread *thread = g_thread_new("taker", take_from_queue, shared);
    shared->number++;
    g_async_queue_push(queue, &shared->number);
    plant(shared);
    g_thread_join(thread);
}

static void count_in_task(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    Shared *shared = data;
    wait_for_stage(shared);
    shared->number++;
    g_task_return_boolean(task, true);
}

static void finish_task(GObject *source, GAsyncResult *result, gpointer data)
{
    Shared *shared = data;
    shared->done = shared->number > 0;
}

static void through_task(Shared *shared)
{
    g_autoptr(GTask) task = g_task_new(NULL, NULL, finish_task, shared);
    g_task_set_task_data(task, shared, NULL);
    shared->number++;
    g_task_run_in_thread(task, count_in_task);
    plant(shared);
    while (!shared->done)
        g_main_context_iteration(NULL, true);
}

static gboolean count_when_idle(gpointer data)
{
    Shared *shared = data;
    shared->number++;
    shared->done = true;
    return G_SOURCE_REMOVE;
}

static gpointer post_to_main_loop(gpointer data)
{
    Shared *shared = data;
    shared->number++;
    g_idle_add(count_when_idle, shared);
    plant(shared);
    return NULL;
}

static void through_idle(Shared *shared)
{
    GThread *thread = g_thread_new("giver", post_to_main_loop, shared);
    wait_for_stage(shared);
    while (!shared->done)
        g_main_context_iteration(NULL, true);
    g_thread_join(thread);
}

static gpointer free_late(gpointer data)
{
    Shared *shared = data;
    int *block = g_async_queue_pop(shared->queue);
    wait_for_stage(shared);
    g_free(block);
    return NULL;
}

static void plant_use_before_free(void)
{
    Shared shared = {.queue = g_async_queue_new()};
    GThread *thread = g_thread_new("taker", free_late, &shared);
    int *block = g_new0(int, 1);
    g_async_queue_push(shared.queue, block);
    *block = 1;
    plant(&shared);
    g_thread_join(thread);
}

static void assert_reported(void)
{
    g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
    g_test_trap_assert_failed();
    g_test_trap_assert_stderr("*ThreadSanitizer: data race*#0 plant*");
}

static void test_free(void)
{
    if (g_test_subprocess())
        plant_use_before_free();
    else
        assert_reported();
}

typedef struct {
    const char *name;
    void (*hand_over)(Shared *shared);
} Way;

static const Way ways[] = {
    {"a-mutex", through_mutex},
    {"a-queue", through_queue},
    {"a-task", through_task},
    {"an-idle-callback", through_idle},
};

static void test_ordered(gconstpointer data)
{
    const Way *way = data;
    Shared shared = {0};
    way->hand_over(&shared);
    g_assert_cmpint(shared.number, ==, 2);
}

static void test_planted(gconstpointer data)
{
    const Way *way = data;
    if (g_test_subprocess())
        way->hand_over(&(Shared){.races = true});
    else
        assert_reported();
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (const Way *way = ways; way < ways + G_N_ELEMENTS(ways); way++) {
        g_autofree char *ordered = g_strdup_printf("/planted/%s-orders-two-threads", way->name);
        g_autofree char *planted = g_strdup_printf("/planted/a-race-beside-%s-is-reported", way->name);
        g_test_add_data_func(ordered, way, test_ordered);
        g_test_add_data_func(planted, way, test_planted);
    }
    g_test_add_func("/planted/a-race-with-freeing-is-reported", test_free);
    return g_test_run();
}
