/* A step of several models: what crosses the bus, and the graphs, which have a branch for each model. */
#include "backend/cuda/pass.h"

static void free_graph(gpointer graph)
{
    if (graph)
        cudaGraphExecDestroy(graph);
}

/* Reports the first error of any stream. Each member's work has been joined to the team's by now. */
static bool wait_for(DvCudaTeam *team, GError **error)
{
    for (int k = 0; k < team->n_members; k++)
        if (!dv_owner_is_well(&team->members[k]->owner))
            return dv_owner_wait(&team->members[k]->owner, error);
    return dv_owner_wait(&team->owner, error);
}

/* What is outgrown can wait for the end of the team, since the room at least doubles. */
static void make_room_for_terms(DvCudaTeam *team, int count)
{
    gsize ranges_offset = 0;
    for (int k = 0; k < team->n_members; k++)
        ranges_offset += sizeof(int) * (team->members[k]->objective.n_slots + 1);
    team->terms_offset = ranges_offset + sizeof(DvTermRange) * team->n_members * team->capacity;
    team->room_for_terms = MAX(2 * count, 8 * team->n_members * team->capacity);
    const gsize bytes = team->terms_offset + sizeof(DvTerm) * team->room_for_terms;
    g_hash_table_remove_all(team->graphs);
    team->objectives = DV_ZEROS(&team->owner, char, bytes);
    team->pinned.objectives = DV_PINNED(&team->owner, char, bytes);
    if (!dv_owner_is_well(&team->owner))
        return;

    const int *holds = (const int *)team->objectives;
    for (int k = 0; k < team->n_members; k++) {
        DvObjective *objective = &team->members[k]->objective;
        objective->holds = holds;
        objective->ranges =
            (const DvTermRange *)(team->objectives + ranges_offset) + (gsize)k * team->capacity;
        objective->terms = (const DvTerm *)(team->objectives + team->terms_offset);
        holds += objective->n_slots + 1;
        dv_cuda_upload_fused(team->members[k], true);
    }
}

bool dv_cuda_join(DvPass *const *passes, const DvWatch *const *watches, int n_passes, GError **error)
{
    DvCudaTeam *team = g_new(DvCudaTeam, 1);
    *team = (DvCudaTeam){.n_members = n_passes,
                         .n_left = n_passes,
                         .capacity = passes[0]->capacity,
                         .input_size = dv_shape_size(passes[0]->network->graph->nodes[0].shape),
                         .graphs = g_hash_table_new_full(NULL, NULL, NULL, free_graph)};
    gsize granule = 1;
    for (int k = 0; k < n_passes; k++) {
        DvCudaPass *member = team->members[k] = (DvCudaPass *)passes[k];
        g_assert(!member->team && passes[k]->capacity == team->capacity);
        member->team = team;
        member->member = k;
        granule = MAX(granule, (gsize)member->network->steps[0].granule);
    }

    const gsize floats = team->input_size * team->capacity;
    dv_cuda_lock();
    dv_owner_init(&team->owner);
    team->inputs =
        DV_ZEROS(&team->owner, float, (team->capacity + granule - 1) / granule * granule * team->input_size);
    team->gradients = DV_ZEROS(&team->owner, float, floats);
    team->pinned.inputs = DV_PINNED(&team->owner, float, floats);
    team->pinned.gradients = DV_PINNED(&team->owner, float, floats);
    for (int k = 0; k < n_passes; k++) {
        team->members[k]->values[0] = team->inputs;
        dv_cuda_upload_fused(team->members[k], false);
    }
    dv_cuda_plan_summary(team, watches);
    make_room_for_terms(team, 0);
    dv_cuda_unlock();
    return wait_for(team, error);
}

void dv_cuda_team_free(DvCudaTeam *team)
{
    g_hash_table_unref(team->graphs);
    dv_owner_clear(&team->owner);
    g_free(team);
}

/* ---- Graphs ---- */

typedef struct {
    guint32 members; /* A bit for each that takes part */
    int count;
    bool backward;
} Job;

/* A batch shrinks as a round ends. Rounded up by at most a quarter, its sizes need few graphs. */
static int round_count(const DvCudaTeam *team)
{
    const int grain = 1 << MAX((int)g_bit_storage(team->count) - 3, 0);
    return MIN((team->count + grain - 1) / grain * grain, team->capacity);
}

static void enqueue(DvCudaTeam *team, Job job)
{
    DvAddends addends = {0};
    dv_owner_mark(&team->owner);
    for (int k = 0; k < team->n_members; k++) {
        DvCudaPass *member = team->members[k];
        if (!(job.members >> k & 1))
            continue;
        dv_owner_follow(&member->owner, &team->owner);
        dv_cuda_enqueue(member, job.count, job.backward);
        dv_owner_mark(&member->owner);
        dv_owner_follow(&team->owner, &member->owner);
        addends.gradients[addends.count] = member->gradients[0];
        addends.ranges[addends.count++] = member->objective.ranges;
    }
    if (job.backward)
        dv_cuda_sum_gradients(&team->owner.queue, &addends, team->gradients, (int)team->input_size,
                              job.count);
    else
        dv_cuda_summarise(&team->owner.queue, &team->summary, job.members, job.count);
}

static cudaGraphExec_t capture(DvCudaTeam *team, Job job)
{
    DvOwner *owner = &team->owner;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    dv_cuda_lock();
    DV_TRY(owner, cudaStreamBeginCapture(owner->queue.stream, cudaStreamCaptureModeThreadLocal));
    if (dv_owner_is_well(owner)) {
        enqueue(team, job);
        const cudaError_t ended = cudaStreamEndCapture(owner->queue.stream, &graph); /* Even after an error */
        DV_TRY(owner, ended);
    }
    DV_TRY(owner, cudaGraphInstantiateWithFlags(&ready, graph, 0));
    if (graph)
        cudaGraphDestroy(graph);
    dv_cuda_unlock();
    return dv_owner_is_well(owner) ? ready : NULL;
}

/* The first run of a job goes launch by launch, so that kernels are loaded and cuBLAS is set up outside a
 * capture. */
static void run(DvCudaTeam *team, Job job)
{
    gpointer key = GSIZE_TO_POINTER(((gsize)job.count << DV_MAX_MODELS | job.members) << 1 | job.backward);
    if (!g_hash_table_contains(team->graphs, key)) {
        g_hash_table_insert(team->graphs, key, NULL);
        dv_cuda_lock(); /* To load a kernel may wait for the whole device */
        enqueue(team, job);
        dv_cuda_unlock();
        return;
    }
    cudaGraphExec_t graph = g_hash_table_lookup(team->graphs, key);
    if (!graph) {
        graph = capture(team, job);
        g_hash_table_insert(team->graphs, key, graph);
    }
    DV_TRY(&team->owner, cudaGraphLaunch(graph, team->owner.queue.stream));
}

/* ---- Steps ---- */

#define COPY(team, to, from, count, way)                                                                     \
    DV_TRY(&(team)->owner, cudaMemcpyAsync(to, from, sizeof *(to) * (count), way, (team)->owner.queue.stream))

bool dv_cuda_forward(DvPass *const *passes, int n_passes, const float *inputs, int count,
                     GCancellable *cancellable, GError **error)
{
    /* A pass that was joined to none is a team by itself. */
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        (n_passes == 1 && passes[0] && !((DvCudaPass *)passes[0])->team &&
         !dv_cuda_join(passes, NULL, 1, error)))
        return false;
    DvCudaTeam *team = NULL;
    guint32 members = 0;
    for (int k = 0; k < n_passes; k++) {
        const DvCudaPass *member = (const DvCudaPass *)passes[k];
        team = member ? member->team : team;
        members |= member ? 1U << member->member : 0;
    }
    if (!team)
        return true;

    g_assert(count <= team->capacity);
    team->count = count;
    team->has_fetched = false;
    memcpy(team->pinned.inputs, inputs, sizeof(float) * team->input_size * count);
    COPY(team, team->inputs, team->pinned.inputs, team->input_size * count, cudaMemcpyHostToDevice);
    run(team, (Job){members, round_count(team), false});
    if (team->summary.size > 0)
        COPY(team, team->pinned.summary, team->summary.results, (gsize)team->summary.size * count,
             cudaMemcpyDeviceToHost);
    return wait_for(team, error);
}

/* The host's copy of a part of the objectives. */
#define MIRROR(team, type, on_card)                                                                          \
    ((type *)((team)->pinned.objectives + ((const char *)(on_card) - (team)->objectives)))

/* Its terms go after the `first` of others. */
static void write_objective(const DvCudaPass *member, DvTerms terms, int first)
{
    const DvCudaTeam *team = member->team;
    int *holds = MIRROR(team, int, member->objective.holds);
    DvTermRange *ranges = MIRROR(team, DvTermRange, member->objective.ranges);
    for (int node = 0; node < member->objective.n_slots; node++)
        holds[node] = member->network->steps[node].is_cleared;
    holds[member->objective.n_slots] = true;
    memset(ranges, 0, sizeof(DvTermRange) * round_count(team));
    memcpy(MIRROR(team, DvTerm, member->objective.terms) + first, terms.terms, sizeof(DvTerm) * terms.count);
    for (int i = 0; i < terms.count; i++) {
        DvTermRange *range = &ranges[terms.terms[i].item];
        *range = (DvTermRange){range->end > 0 ? range->first : first + i, first + i + 1};
        holds[terms.terms[i].node] = true;
    }
}

bool dv_cuda_backward(DvPass *const *passes, const DvTerms *terms, int n_passes, DvGradients gradients,
                      GCancellable *cancellable, GError **error)
{
    g_assert(!gradients.parameters);
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    DvCudaTeam *team = NULL;
    int n_terms = 0;
    for (int k = 0; k < n_passes; k++) {
        team = passes[k] ? ((DvCudaPass *)passes[k])->team : team;
        n_terms += passes[k] ? terms[k].count : 0;
    }
    if (!team || n_terms == 0)
        return true;
    if (n_terms > team->room_for_terms) {
        dv_cuda_lock();
        make_room_for_terms(team, n_terms);
        dv_cuda_unlock();
    }
    if (!dv_owner_is_well(&team->owner))
        return wait_for(team, error);

    guint32 members = 0;
    for (int k = 0, first = 0; k < n_passes; k++) {
        const DvCudaPass *member = (const DvCudaPass *)passes[k];
        if (!member || terms[k].count == 0)
            continue;
        write_objective(member, terms[k], first);
        first += terms[k].count;
        members |= 1U << member->member;
    }
    const gsize floats = team->input_size * team->count;
    COPY(team, team->objectives, team->pinned.objectives, team->terms_offset + sizeof(DvTerm) * n_terms,
         cudaMemcpyHostToDevice);
    run(team, (Job){members, round_count(team), true});
    COPY(team, team->pinned.gradients, team->gradients, floats, cudaMemcpyDeviceToHost);
    if (!wait_for(team, error))
        return false;
    for (gsize i = 0; gradients.inputs && i < floats; i++)
        gradients.inputs[i] += team->pinned.gradients[i];
    return true;
}
