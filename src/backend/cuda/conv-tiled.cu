/* Convolution as an implicit matrix product: a row for each place, a column for each unit, and sums along
 * taps and channels. A block keeps two stretches of both matrices in shared memory, and fetches one while it
 * multiplies the other. Each thread holds its part of the result in registers. */
#include "backend/cuda/conv.cuh"

namespace
{

constexpr int STRETCH = 16; /* Terms of each sum that are in shared memory at once */
constexpr int QUADS = STRETCH / 4;

/* A block's tile is ROWS × COLUMNS, and a thread's is SIDE × SIDE. */
template <int ROWS, int COLUMNS, int SIDE> struct Tile {
    static constexpr int ACROSS = COLUMNS / SIDE;
    static constexpr int DOWN = ROWS / SIDE;
    static constexpr int SOURCE_LOADS = ROWS * QUADS / DV_CUDA_BLOCK;
    static constexpr int WEIGHT_QUADS = STRETCH * COLUMNS / 4;
    static constexpr int WEIGHT_LOADS = (WEIGHT_QUADS + DV_CUDA_BLOCK - 1) / DV_CUDA_BLOCK;
    static_assert(ACROSS * DOWN == DV_CUDA_BLOCK && SIDE % 4 == 0, "The threads must cover the tile");

    /* The four spare rows spread the transposing stores over the banks. */
    struct alignas(16) Shared {
        float sources[2][STRETCH][ROWS + 4];
        float4 weights[2][STRETCH][COLUMNS / 4];
    };

    const DvConvPlan &plan;
    const int thread = (int)threadIdx.x;
    DvPhase phase = {};
    int first_row = 0, first_column = 0, group = 0, split = 0;
    float4 next_sources[SOURCE_LOADS] = {}, next_weights[WEIGHT_LOADS] = {};
    float sums[SIDE][SIDE] = {};

    __device__ __forceinline__ Tile(const DvConvPlan &of, int count) : plan(of)
    {
        int block = (int)blockIdx.x;
        first_column = take(block, divide_up(plan.width, COLUMNS)) * COLUMNS;
        first_row = take(block, divide_up(count * plan.most_places, ROWS)) * ROWS;
        split = take(block, plan.splits);
        group = take(block, plan.groups);
        phase = plan.phases[block];
    }

    /* A thread's fours lie apart, so that neighbours read neighbouring fours. */
    __device__ __forceinline__ int row_of(int i) const
    {
        return (i / 4 * DOWN + thread / ACROSS) * 4 + i % 4;
    }

    __device__ __forceinline__ int column_of(int j) const
    {
        return (j / 4 * ACROSS + thread % ACROSS) * 4 + j % 4;
    }

    /* From global memory to registers. `start` and `end` count fours of terms. */
    __device__ __forceinline__ void fetch(const float *from, const Place (&places)[SOURCE_LOADS], int start,
                                          int end)
    {
        int tap = start + thread % QUADS;
        const bool is_term = tap < end;
        const int channel = take(tap, divide_up(plan.depth, 4)) * 4;
        const DvOffset offset = is_term ? plan.taps[phase.first_tap + tap] : DvOffset{};
#pragma unroll
        for (int i = 0; i < SOURCE_LOADS; i++) {
            const int source = is_term ? find_source(plan, places[i], offset) : -1;
            next_sources[i] =
                source < 0 ? float4{} : load_quad(plan, from + source + group * plan.depth, channel);
        }

        const float4 *weights = find_weights(plan, phase, group);
        const int width = divide_up(plan.width, 4);
#pragma unroll
        for (int i = 0; i < WEIGHT_LOADS; i++) {
            int term = i * DV_CUDA_BLOCK + thread;
            const int quad = first_column / 4 + take(term, COLUMNS / 4);
            const bool inside = term < STRETCH && start * 4 + term < end * 4 && quad < width;
            next_weights[i] = inside ? weights[(size_t)(start * 4 + term) * width + quad] : float4{};
        }
    }

    __device__ __forceinline__ void put(Shared &shared, int side) const
    {
#pragma unroll
        for (int i = 0; i < SOURCE_LOADS; i++) {
            const int row = (i * DV_CUDA_BLOCK + thread) / QUADS;
            const int term = thread % QUADS * 4;
            shared.sources[side][term][row] = next_sources[i].x;
            shared.sources[side][term + 1][row] = next_sources[i].y;
            shared.sources[side][term + 2][row] = next_sources[i].z;
            shared.sources[side][term + 3][row] = next_sources[i].w;
        }
#pragma unroll
        for (int i = 0; i < WEIGHT_LOADS; i++) {
            const int quad = i * DV_CUDA_BLOCK + thread;
            if (quad < WEIGHT_QUADS)
                shared.weights[side][quad / (COLUMNS / 4)][quad % (COLUMNS / 4)] = next_weights[i];
        }
    }

    DV_DEVICE void spread(float4 quad, float *values)
    {
        values[0] = quad.x;
        values[1] = quad.y;
        values[2] = quad.z;
        values[3] = quad.w;
    }

    __device__ __forceinline__ void multiply(const Shared &shared, int side)
    {
#pragma unroll
        for (int term = 0; term < STRETCH; term++) {
            float sources[SIDE], weights[SIDE];
#pragma unroll
            for (int i = 0; i < SIDE; i += 4) {
                spread(*reinterpret_cast<const float4 *>(&shared.sources[side][term][row_of(i)]),
                       sources + i);
                spread(shared.weights[side][term][column_of(i) / 4], weights + i);
            }
#pragma unroll
            for (int i = 0; i < SIDE; i++)
#pragma unroll
                for (int j = 0; j < SIDE; j++)
                    sums[i][j] += sources[i] * weights[j];
        }
    }

    __device__ __forceinline__ void store(const DvEpilogue &epilogue, int count) const
    {
        const int share = split * count * size_of(plan.to);
        const bool rectifies = epilogue.activated && epilogue.activation == DV_OP_RELU;
#pragma unroll
        for (int i = 0; i < SIDE; i++) {
            const Place place = find_place(plan, phase, first_row + row_of(i), count);
#pragma unroll
            for (int j = 0; j < SIDE; j++) {
                const int channel = group * plan.width + first_column + column_of(j);
                if (!place.exists || first_column + column_of(j) >= plan.width)
                    continue;
                const float sum = store_sum(epilogue, share + place.to + channel, channel, sums[i][j]);
                if (rectifies)
                    epilogue.activated[place.to + channel] = relu(sum);
            }
        }

        /* Any other activation is too long to repeat for each register, and reads the sums back. */
#pragma unroll 1
        for (int i = 0; epilogue.activated && !rectifies && i < SIDE * SIDE; i++) {
            const Place place = find_place(plan, phase, first_row + row_of(i / SIDE), count);
            const int column = first_column + column_of(i % SIDE);
            const int index = place.to + group * plan.width + column;
            if (place.exists && column < plan.width)
                epilogue.activated[index] = activate(epilogue.activation, epilogue.curve,
                                                     (epilogue.added ? epilogue.added : epilogue.out)[index]);
        }
    }
};

template <int ROWS, int COLUMNS, int SIDE>
__global__ void __launch_bounds__(DV_CUDA_BLOCK, SIDE == 4 ? 2 : 1)
    convolve_tiled(const DvConvPlan plan, const float *__restrict__ from, int count,
                   const DvEpilogue epilogue)
{
    using Own = Tile<ROWS, COLUMNS, SIDE>;
    DV_SHARED(typename Own::Shared, shared);
    Own tile(plan, count);
    Place places[Own::SOURCE_LOADS];
#pragma unroll
    for (int i = 0; i < Own::SOURCE_LOADS; i++)
        places[i] =
            find_place(plan, tile.phase, tile.first_row + (i * DV_CUDA_BLOCK + tile.thread) / QUADS, count);

    const int quads = tile.phase.n_taps * divide_up(plan.depth, 4);
    const int share = divide_up(quads, plan.splits * QUADS) * QUADS;
    const int end = MIN((tile.split + 1) * share, quads);

    /* One barrier a stretch will do: a side is written again only after the next one. */
    tile.fetch(from, places, tile.split * share, end);
    for (int start = tile.split * share, side = 0; start < end; start += QUADS, side = !side) {
        tile.put(shared, side);
        __syncthreads();
        tile.fetch(from, places, start + QUADS, end);
        tile.multiply(shared, side);
    }
    tile.store(epilogue, count);
}

int count_blocks(const DvConvPlan &plan, int count, int rows, int columns)
{
    return divide_up(plan.width, columns) * divide_up(count * plan.most_places, rows) * plan.splits *
           plan.groups * plan.n_phases;
}

} // namespace

/* The tile may follow the batch, since it does not change the order of any sum. Large ones are taken where
 * they leave no multiprocessor idle. */
void dv_cuda_convolve_tiled(DvQueue *queue, const DvConvPlan *plan, const float *from, int count,
                            float *shares, DvEpilogue epilogue)
{
    DvEpilogue first = {};
    first.out = shares;
    if (plan->splits == 1)
        first = epilogue;

    const int large = count_blocks(*plan, count, 128, 128);
    if (plan->width <= 32)
        launch(queue, convolve_tiled<128, 32, 4>, count_blocks(*plan, count, 128, 32))(*plan, from, count,
                                                                                       first);
    else if (plan->width > 64 && large >= plan->multiprocessors)
        launch(queue, convolve_tiled<128, 128, 8>, large)(*plan, from, count, first);
    else
        launch(queue, convolve_tiled<64, 64, 4>, count_blocks(*plan, count, 64, 64))(*plan, from, count,
                                                                                     first);

    if (plan->splits > 1)
        dv_cuda_sum_shares(queue, shares, plan->splits, count * size_of(plan->to), plan->to.channels,
                           epilogue);
}
