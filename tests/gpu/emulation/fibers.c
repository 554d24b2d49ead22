/* Runs a block's threads one after another, each as far as it can go: to a barrier, a shuffle or its end.
 * That is the order most likely to show a missing barrier. A thread gets a stack of its own only if it has to
 * wait. */
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>

#include "private.h"

#ifdef __SANITIZE_ADDRESS__
#define UNDER_ASAN(call) call
#else
#define UNDER_ASAN(call) ((void)0)
#endif

enum {
    WARP = 32,
    MOST_THREADS = 1024,
    STACK_BYTES = 64 << 10,
};

typedef enum {
    NEW,
    READY,
    AT_BARRIER,
    AT_SHUFFLE,
    DONE
} State;

typedef struct {
    char *pointer; /* Its stack pointer, while it does not run */
    gconstpointer bottom;
    size_t size;
} Fiber;

typedef struct {
    State state;
    Fiber *fiber;
    int line; /* Of its barrier */
    guint32 offered, shown;
} Thread;

DvIndex threadIdx, blockIdx;

static struct {
    DvTaskFunc func;
    gconstpointer data;
    unsigned n_threads, n_started, n_fibers;
    bool reversed;
    char *shared;
    Fiber scheduler, *running, fibers[MOST_THREADS];
    Thread threads[MOST_THREADS];
} block;

/* Saves the registers that a call must keep, and returns on the other stack. */
void dv_switch_stacks(char **from, char *to);
__asm__(".pushsection .text\n.hidden dv_switch_stacks\ndv_switch_stacks:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n.popsection");

/* A fiber is only ever entered from the scheduler, and so learns where that one's stack is. */
static void arrive(gpointer fake_stack)
{
    UNDER_ASAN(__sanitizer_finish_switch_fiber(
        fake_stack, block.running == &block.scheduler ? NULL : &block.scheduler.bottom,
        block.running == &block.scheduler ? NULL : &block.scheduler.size));
}

static void switch_to(Fiber *to)
{
    Fiber *from = block.running;
    gpointer fake_stack = NULL;
    block.running = to;
    UNDER_ASAN(__sanitizer_start_switch_fiber(&fake_stack, to->bottom, to->size));
    dv_switch_stacks(&from->pointer, to->pointer);
    arrive(fake_stack);
}

static unsigned in_order(unsigned place)
{
    return block.reversed ? block.n_threads - 1 - place : place;
}

/* Fibers never end. Between blocks they all wait at the foot of this loop. */
static void serve(void)
{
    arrive(NULL);
    for (;;) {
        while (block.n_started < block.n_threads) {
            Thread *thread = &block.threads[threadIdx.x = in_order(block.n_started++)];
            thread->fiber = block.running;
            block.func(block.data);
            thread->state = DONE;
        }
        switch_to(&block.scheduler);
    }
}

static Fiber *take_fiber(void)
{
    Fiber *fiber = &block.fibers[block.n_fibers++];
    if (!fiber->pointer) {
        char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        DV_INSIST(stack != MAP_FAILED, "mmap failed");

        /* Six registers lie below the return address. The tops are staggered, or all would share a set of the
         * cache. */
        void (**top)(void) = (void (**)(void))(stack + STACK_BYTES - 64 * (block.n_fibers % 64)) - 2;
        *top = serve;
        *fiber = (Fiber){(char *)(top - 6), stack, STACK_BYTES};
    }
    return fiber;
}

static void pause_thread(State state)
{
    block.threads[threadIdx.x].state = state;
    switch_to(&block.scheduler);
}

void dv_emulation_meet(int line)
{
    block.threads[threadIdx.x].line = line;
    pause_thread(AT_BARRIER);
}

guint32 dv_emulation_shuffle(unsigned mask, guint32 bits, int distance)
{
    DV_INSIST(mask == G_MAXUINT32 && distance > 0 && distance < WARP, "A bad shuffle");
    block.threads[threadIdx.x].offered = bits;
    pause_thread(AT_SHUFFLE);
    return block.threads[threadIdx.x ^ (unsigned)distance].shown;
}

char *dv_emulation_get_shared(size_t size)
{
    if (!block.shared)
        block.shared = memset(g_malloc(size), 0xff, size);
    return block.shared;
}

/* Lets the warps at a shuffle go on, or else the block at its barrier. False once all are done. */
static bool release(void)
{
    Thread *const first = block.threads;
    Thread *const end = first + block.n_threads;
    bool shuffles = false;
    for (const Thread *thread = first; thread < end; thread++) {
        const bool warp_shuffles = first[(thread - first) / WARP * WARP].state == AT_SHUFFLE;
        DV_INSIST((thread->state == AT_SHUFFLE) == warp_shuffles, "Part of a warp misses a shuffle");
        shuffles |= warp_shuffles;
    }
    for (const Thread *thread = first; !shuffles && thread < end; thread++)
        DV_INSIST(thread->state == first->state && thread->line == first->line,
                  "Part of a block misses a barrier");
    if (!shuffles && first->state == DONE)
        return false;
    for (Thread *thread = first; thread < end; thread++) {
        thread->shown = thread->offered;
        thread->state = !shuffles || thread->state == AT_SHUFFLE ? READY : thread->state;
    }
    return true;
}

void dv_fibers_run_block(DvTaskFunc func, gconstpointer data, unsigned threads, bool reversed)
{
    block.func = func;
    block.data = data;
    block.n_threads = threads;
    block.reversed = reversed;
    block.n_started = block.n_fibers = 0;
    block.running = &block.scheduler;
    memset(block.threads, 0, sizeof(Thread) * threads);

    while (block.n_started < threads)
        switch_to(take_fiber());
    while (release()) {
        for (unsigned place = 0; place < threads; place++) {
            threadIdx.x = in_order(place);
            if (block.threads[threadIdx.x].state == READY)
                switch_to(block.threads[threadIdx.x].fiber);
        }
    }
    g_clear_pointer(&block.shared, g_free);
}
