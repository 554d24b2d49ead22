#include "cli/interrupt.h"

#include <signal.h>
#include <unistd.h>

static sigset_t list_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

static gpointer wait_for_signals(gpointer cancellable)
{
    const sigset_t signals = list_signals();
    int number = 0;
    sigwait(&signals, &number);
    g_cancellable_cancel(cancellable);

    /* `timeout` signals the process and then its group, which is one request and not two. */
    g_usleep(G_USEC_PER_SEC / 2);
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    sigwait(&signals, &number);
    _exit(128 + number);
}

GCancellable *dv_interrupt_catch(void)
{
    const sigset_t signals = list_signals();
    GCancellable *cancellable = g_cancellable_new();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    g_thread_unref(g_thread_new("signals", wait_for_signals, cancellable));
    return cancellable;
}
