/* The pool's promises. The counts are plain memory, so ThreadSanitizer also sees a missing hand-over. */
#include "base/pool.h"
#include "support/support.h"

#define MOST_THREADS 5

/* Longer than a thread looks out for its next job before it sleeps. */
#define NAP_MICROSECONDS 3000

typedef struct {
    int amount; /* Written by the caller between jobs */
    int sums[MOST_THREADS];
    GThread *threads[MOST_THREADS];
    int sleeper; /* The thread that is late, or -1 */
} Ledger;

static void add(int thread, void *data)
{
    Ledger *ledger = data;
    if (thread == ledger->sleeper)
        g_usleep(NAP_MICROSECONDS);
    ledger->sums[thread] += ledger->amount;
    ledger->threads[thread] = g_thread_self();
}

static DvPool *make_pool(int threads)
{
    g_autoptr(GError) error = NULL;
    DvPool *pool = dv_pool_new(threads, &error);
    g_assert_no_error(error);
    g_assert_cmpint(dv_pool_count(pool), ==, threads);
    return pool;
}

static void run_jobs(int threads, int jobs, bool with_naps)
{
    g_autoptr(DvPool) pool = make_pool(threads);
    Ledger ledger = {0};
    for (int job = 1; job <= jobs; job++) {
        ledger.amount = job;
        ledger.sleeper = with_naps ? job % threads : -1;
        dv_pool_run(pool, add, &ledger);
        for (int thread = 0; thread < MOST_THREADS; thread++)
            g_assert_cmpint(ledger.sums[thread], ==, thread < threads ? job * (job + 1) / 2 : 0);
    }
}

static void test_quick_jobs(void)
{
    for (int threads = 1; threads <= MOST_THREADS; threads++)
        run_jobs(threads, 200, false);
}

static void test_sleeping(void)
{
    run_jobs(MOST_THREADS, 4 * MOST_THREADS, true);
}

static void test_numbers(void)
{
    g_autoptr(DvPool) pool = make_pool(MOST_THREADS);
    Ledger first = {.sleeper = -1};
    Ledger second = {.sleeper = 1};
    dv_pool_run(pool, add, &first);
    dv_pool_run(pool, add, &second);
    g_assert_true(first.threads[0] == g_thread_self());
    for (int thread = 0; thread < MOST_THREADS; thread++) {
        g_assert_true(first.threads[thread] == second.threads[thread]);
        for (int other = 0; other < thread; other++)
            g_assert_true(first.threads[thread] != first.threads[other]);
    }
}

/* A thread that missed the closing would hang the test. */
static void test_closing(void)
{
    for (int round = 0; round < 20; round++) {
        DvPool *pool = make_pool(MOST_THREADS);
        g_usleep(round % 2 * (gulong)NAP_MICROSECONDS);
        dv_pool_free(pool);
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/pool/each-thread-does-each-job-once-before-the-call-returns", test_quick_jobs);
    g_test_add_func("/pool/threads-that-fell-asleep-are-woken", test_sleeping);
    g_test_add_func("/pool/the-caller-is-number-0-and-the-others-keep-their-numbers", test_numbers);
    g_test_add_func("/pool/a-pool-that-never-had-a-job-closes", test_closing);
    return g_test_run();
}
