/* The card's memory is one stretch of addresses that the host cannot read. It starts as NaN, with a margin
 * around each block that ASan watches, and that is checked when the block is freed. */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "private.h"

#define ARENA_BYTES ((gsize)8 << 30)
#define MARGIN 4096

typedef struct {
    char *start;
    gsize size;
} Block;

static char *arena;
static gsize reach;             /* How much of it has ever been used */
static GSList *blocks, *pinned; /* The first in the order of their addresses */

static gsize round_up(gsize size)
{
    return (size + MARGIN - 1) / MARGIN * MARGIN;
}

void dv_memory_set_open(bool open)
{
    DV_INSIST(mprotect(arena, reach, open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0, "mprotect failed");
}

static Block *find(const GSList *list, const char *start, gsize size)
{
    for (; list; list = list->next) {
        Block *block = list->data;
        if (start >= block->start && start + size <= block->start + block->size)
            return block;
    }
    return NULL;
}

bool dv_memory_is_on_device(const char *start, gsize size)
{
    return find(blocks, start, size) != NULL;
}

/* In the first gap that is large enough. */
static char *place(gsize size)
{
    if (!arena)
        arena = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    DV_INSIST(arena != MAP_FAILED, "mmap failed");
    char *start = arena + MARGIN;
    GSList *next = blocks;
    for (; next && ((Block *)next->data)->start < start + round_up(size) + 2 * MARGIN; next = next->next)
        start = ((Block *)next->data)->start + round_up(((Block *)next->data)->size) + 2 * MARGIN;
    reach = MAX(reach, (gsize)(start - arena) + round_up(size) + MARGIN);
    DV_INSIST(reach <= ARENA_BYTES, "Out of addresses");
    blocks = g_slist_insert_before(blocks, next, g_memdup2(&(Block){start, size}, sizeof(Block)));
    return start;
}

/* Opens a block and its margins, or shuts them. */
static void set_exposed(const Block *block, bool exposed)
{
    char *start = block->start - MARGIN;
    const gsize size = round_up(block->size) + 2 * MARGIN;
    mprotect(start, size, exposed ? PROT_READ | PROT_WRITE : PROT_NONE);
    ASAN_UNPOISON_MEMORY_REGION(start, size);
    if (!exposed)
        ASAN_POISON_MEMORY_REGION(start, size);
}

cudaError_t cudaMalloc(gpointer *result, size_t size)
{
    DV_LOCKED;
    DvEmulation *emulation = dv_emulation_get();
    dv_streams_forbid_capture(false);
    if (emulation->has_faulted || emulation->bytes_in_use + (gint64)size > emulation->memory)
        return emulation->has_faulted ? dv_emulation_get_status() : cudaErrorMemoryAllocation;
    emulation->bytes_in_use += (gint64)size;

    const Block block = {place(size), size};
    set_exposed(&block, true);
    memset(block.start - MARGIN, 0xff, round_up(size) + 2 * MARGIN);
    set_exposed(&block, false);
    ASAN_UNPOISON_MEMORY_REGION(block.start, size);
    *result = block.start;
    return cudaSuccess;
}

static bool is_untouched(const char *start, gsize size)
{
    return start[0] == (char)0xff && memcmp(start, start + 1, size - 1) == 0;
}

cudaError_t cudaFree(gpointer start)
{
    DV_LOCKED;
    dv_streams_wait_all();
    Block *block = find(blocks, start, 1);
    DV_INSIST(block && block->start == start, "cudaFree of what is not a block");
    set_exposed(block, true);
    DV_INSIST(is_untouched(block->start - MARGIN, MARGIN) &&
                  is_untouched(block->start + block->size, round_up(block->size) - block->size + MARGIN),
              "A kernel wrote outside a block");
    set_exposed(block, false);
    dv_emulation_get()->bytes_in_use -= (gint64)block->size;
    blocks = g_slist_remove(blocks, block);
    g_free(block);
    return dv_emulation_get_status();
}

cudaError_t cudaHostAlloc(gpointer *result, size_t size, unsigned flags)
{
    DV_LOCKED;
    dv_streams_forbid_capture(false);
    if (dv_emulation_get()->has_faulted)
        return dv_emulation_get_status();
    *result = memset(g_malloc(size), 0xff, size);
    pinned = g_slist_prepend(pinned, g_memdup2(&(Block){*result, size}, sizeof(Block)));
    return cudaSuccess;
}

cudaError_t cudaFreeHost(gpointer start)
{
    DV_LOCKED;
    dv_streams_wait_all();
    Block *block = find(pinned, start, 1);
    DV_INSIST(block, "cudaFreeHost of what is not pinned");
    pinned = g_slist_remove(pinned, block);
    g_free(block->start);
    g_free(block);
    return dv_emulation_get_status();
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    DV_LOCKED;
    *total = dv_emulation_get()->memory;
    *free = MAX(dv_emulation_get()->memory - dv_emulation_get()->bytes_in_use, 0);
    return dv_emulation_get_status();
}

typedef struct {
    char *to;
    const char *from; /* NULL to set `value` */
    gsize size;
    int value;
} Copy;

static void run_copy(gconstpointer data)
{
    const Copy *copy = data;
    if (copy->from)
        memcpy(copy->to, copy->from, copy->size);
    else
        memset(copy->to, copy->value, copy->size);
}

cudaError_t cudaMemcpyAsync(gpointer to, gconstpointer from, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    DV_LOCKED;
    DvEmulation *emulation = dv_emulation_get();
    const bool up = kind == cudaMemcpyHostToDevice;
    const char *host = up ? from : to;
    DV_INSIST(find(blocks, up ? to : from, size) && !find(blocks, host, 1),
              "A copy leaves its block, or goes the other way");
    *(up ? &emulation->bytes_up : &emulation->bytes_down) += (gint64)size;
    emulation->copies++;
    emulation->unpinned_copies += !find(pinned, host, size);
    return dv_stream_push(stream, run_copy, (const char *)&(Copy){to, from, size, 0}, sizeof(Copy));
}

cudaError_t cudaMemsetAsync(gpointer to, int value, size_t size, cudaStream_t stream)
{
    DV_LOCKED;
    DV_INSIST(find(blocks, to, size), "cudaMemsetAsync leaves its block");
    return dv_stream_push(stream, run_copy, (const char *)&(Copy){to, NULL, size, value}, sizeof(Copy));
}
