/* A plain ascent on pixels gives noise. Three things keep this one to what a picture can be. It is the sum of
 * a pyramid of ever coarser levels, which all move at a like pace. Its colours lie along the axes on which
 * those of photos vary. And the model sees it shifted, turned and scaled a little otherwise in each round. */
#include "base/random.h"
#include "explain/receptive-field.h"
#include "explain/synthesis.h"

#define MOST_LEVELS 6
#define LEAST_SIDE 6 /* Of a level */

/* The rounds cost about as much as this many steps of a search, within the next two. */
#define STEPS 60
#define LEAST_ROUNDS 48
#define MOST_ROUNDS 128
#define COST_OF_ROUND 0.1 /* Beside its passes, in steps */

static float P(const char *n, double d)
{
    return (float)(g_getenv(n) ? atof(g_getenv(n)) : d);
}
#define TRAVEL P("TRAVEL", 0.9) /* The sum of all rounds' first pace, in logits of brightness */
#define MOMENTUM (float)P("MOM", 0.6)
#define SHIFT P("SHIFT", 0.04) /* The most, as a share of the side */
#define TURN P("TURN", 0.12)   /* In radians */
#define ZOOM P("ZOOM", 0.1)

/* A picture shows this many receptive fields across, and at least so many pixels. */
#define FIELDS_SHOWN 4
#define LEAST_SHOWN 48

#define SMALL_PICTURE (64 * 64)
#define SEEDS_IN_MEAN 32

/* What each axis adds to red, green and blue: brightness, orange against blue, and purple against green. */
static const float axes[3][3] = {{1, 1, 1}, {0.45F, 0, -0.45F}, {0.14F, -0.28F, 0.14F}};

typedef struct {
    DvShape shape;
    float *values, *velocity;
    float *work; /* The sum of this level and the coarser ones, and then the gradient */
} Level;

typedef struct {
    DvSynthesis base;
    DvRandom random;
    DvRect field;
    int n_levels;
    Level levels[MOST_LEVELS];
    float *picture;   /* From 0 to 1 */
    float warp[2][3]; /* From a pixel of the last trial to its place in the picture */
} Synthesis;

/* ---- Sampling ---- */

/* The four pixels around a point, which is moved inside if it lies outside. */
typedef struct {
    int offsets[4];
    float weights[4];
} Taps;

static inline Taps find_taps(DvShape shape, float x, float y)
{
    x = CLAMP(x, 0, (float)(shape.width - 1));
    y = CLAMP(y, 0, (float)(shape.height - 1));
    const int left = (int)x;
    const int top = (int)y;
    const int first = (top * shape.width + left) * shape.channels;
    const int right = left + 1 < shape.width ? shape.channels : 0;
    const int down = top + 1 < shape.height ? shape.width * shape.channels : 0;
    const float dx = x - (float)left;
    const float dy = y - (float)top;
    return (Taps){{first, first + right, first + down, first + down + right},
                  {(1 - dx) * (1 - dy), dx * (1 - dy), (1 - dx) * dy, dx * dy}};
}

/* Adds to each pixel of `to` what `from` has at its mapped place. `backward` adds the gradient of that to
 * `from` instead. */
static void resample(DvShape from_shape, float *from, DvShape to_shape, float *to, float map[2][3],
                     bool backward)
{
    for (int y = 0; y < to_shape.height; y++) {
        for (int x = 0; x < to_shape.width; x++, to += to_shape.channels) {
            const Taps taps = find_taps(from_shape, map[0][0] * (float)x + map[0][1] * (float)y + map[0][2],
                                        map[1][0] * (float)x + map[1][1] * (float)y + map[1][2]);
            for (int c = 0; c < to_shape.channels; c++) {
                for (int t = 0; backward && t < 4; t++)
                    from[taps.offsets[t] + c] += taps.weights[t] * to[c];
                for (int t = 0; !backward && t < 4; t++)
                    to[c] += taps.weights[t] * from[taps.offsets[t] + c];
            }
        }
    }
}

static void enlarge(const Level *coarse, const Level *fine, bool backward)
{
    float half[2][3] = {{0.5F, 0, -0.25F}, {0, 0.5F, -0.25F}};
    resample(coarse->shape, coarse->work, fine->shape, fine->work, half, backward);
}

/* A first layer is linear, and so makes no noise. A shift would only smear the kernel of a patch. */
static void choose_warp(Synthesis *self)
{
    const DvShape shape = self->levels[0].shape;
    const float most = !dv_layer_is_first(self->base.reader->graph, self->base.reader->layer);
    const float turn = most * dv_random_between(&self->random, -TURN, TURN);
    const float zoom = 1 + most * dv_random_between(&self->random, -ZOOM, ZOOM);
    const float middle[2] = {(float)(shape.width - 1) / 2, (float)(shape.height - 1) / 2};
    const float linear[2][2] = {{zoom * cosf(turn), -zoom * sinf(turn)},
                                {zoom * sinf(turn), zoom * cosf(turn)}};
    for (int i = 0; i < 2; i++) {
        self->warp[i][0] = linear[i][0];
        self->warp[i][1] = linear[i][1];
        self->warp[i][2] = middle[i] * (1 + 2 * most * dv_random_between(&self->random, -SHIFT, SHIFT)) -
                           linear[i][0] * middle[0] - linear[i][1] * middle[1];
    }
}

/* From the axes to red, green and blue, or `backward` the gradient of that. */
static void mix_colors(DvShape shape, float *values, bool backward)
{
    for (float *pixel = values; shape.channels == 3 && pixel < values + dv_shape_size(shape); pixel += 3) {
        const float before[3] = {pixel[0], pixel[1], pixel[2]};
        for (int i = 0; i < 3; i++)
            pixel[i] = backward ? axes[i][0] * before[0] + axes[i][1] * before[1] + axes[i][2] * before[2]
                                : axes[0][i] * before[0] + axes[1][i] * before[1] + axes[2][i] * before[2];
    }
}

/* ---- A round ---- */

static void render(DvSynthesis *base, bool trial, float *values)
{
    Synthesis *self = (Synthesis *)base;
    const DvShape shape = self->levels[0].shape;
    for (int l = self->n_levels - 1; l >= 0; l--) {
        const Level *level = &self->levels[l];
        memcpy(level->work, level->values, sizeof(float) * dv_shape_size(level->shape));
        if (l + 1 < self->n_levels)
            enlarge(level + 1, level, false);
    }
    mix_colors(shape, self->levels[0].work, false);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        self->picture[i] = 1 / (1 + expf(-self->levels[0].work[i]));
        values[i] = trial ? 0 : self->picture[i];
    }
    if (trial) {
        choose_warp(self);
        resample(shape, self->picture, shape, values, self->warp, false);
    }
    for (int i = 0; i < dv_shape_size(shape); i++)
        values[i] *= 255;
}

/* Moves a level along its gradient, at a pace that does not depend on that gradient's size. */
static void move_level(const Level *level, double pace)
{
    const int size = dv_shape_size(level->shape);
    double squares = 0;
    for (int i = 0; i < size; i++)
        squares += (double)level->work[i] * level->work[i];
    const double scale = squares > 0 ? 1 / sqrt(squares / size) : 0;
    const float clip = P("CLIP", 3), mom = MOMENTUM;
    for (int i = 0; i < size; i++) {
        const float slope = (float)(scale * level->work[i]);
        level->velocity[i] = mom * level->velocity[i] + (1 - mom) * CLAMP(slope, -clip, clip);
        level->values[i] += (float)pace * level->velocity[i];
    }
}

static void climb(DvSynthesis *base)
{
    Synthesis *self = (Synthesis *)base;
    const DvShape shape = self->levels[0].shape;
    for (const Level *level = self->levels; level < self->levels + self->n_levels; level++)
        memset(level->work, 0, sizeof(float) * dv_shape_size(level->shape));
    float *gradient = self->levels[0].work;
    resample(shape, gradient, shape, base->reader->gradient, self->warp, true);
    for (int i = 0; i < dv_shape_size(shape); i++)
        gradient[i] *= self->picture[i] * (1 - self->picture[i]);
    mix_colors(shape, gradient, true);

    const double done = (double)base->round / base->n_rounds;
    for (int l = 0; l < self->n_levels; l++) {
        if (l > 0)
            enlarge(&self->levels[l], &self->levels[l - 1], true);
        const double fine = l == 0 ? P("F0", 0.25) : l == 1 ? P("F1", 0.75) : pow(P("FC", 0.9), l - 2);
        move_level(&self->levels[l], TRAVEL / sqrt(base->n_rounds) * fine * (1 - P("DECAY", 0.8) * done));
    }
}

static void describe(DvSynthesis *base, DvPattern *pattern)
{
    const Synthesis *self = (Synthesis *)base;
    pattern->area = dv_rect_surround(self->field, FIELDS_SHOWN, LEAST_SHOWN, pattern->shape);
    pattern->reach = 255;
}

static void free_synthesis(DvSynthesis *base)
{
    g_autofree Synthesis *self = (Synthesis *)base;
    for (Level *level = self->levels; level < self->levels + self->n_levels; level++) {
        g_free(level->values);
        g_free(level->velocity);
        g_free(level->work);
    }
    g_free(self->picture);
}

/* Small pictures, such as digits, tend to share a background. The model has never seen another, so the
 * synthesis starts from their mean. A seed that cannot be read is left out. */
static void start_from_mean(const Level *level, const DvSeeds *seeds)
{
    const int size = dv_shape_size(level->shape);
    g_autofree float *sums = g_new0(float, size);
    int count = 0;
    for (gint64 i = 0; i < SEEDS_IN_MEAN; i++) {
        const bool is_read =
            dv_seeds_read(seeds, (int)(i * dv_seeds_count(seeds) / SEEDS_IN_MEAN), level->work, NULL);
        count += is_read;
        for (int v = 0; is_read && v < size; v++)
            sums[v] += level->work[v];
    }
    for (int v = 0; count > 0 && v < size; v++) {
        const float share = CLAMP(sums[v] / (float)count / 255, 0.03F, 0.97F);
        level->values[v] += logf(share / (1 - share));
    }
}

DvSynthesis *dv_picture_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds)
{
    DvShape shape = reader->suite->input;
    const double rounds = P("ROUNDS", STEPS / (dv_neuron_reader_get_cost(reader) + COST_OF_ROUND));
    Synthesis *self = g_new(Synthesis, 1);
    *self = (Synthesis){
        {reader, 0, (int)CLAMP(rounds, LEAST_ROUNDS, MOST_ROUNDS), render, climb, describe, free_synthesis},
        dv_random_stream(0, (guint64)reader->layer->first_neuron + reader->channel),
        dv_receptive_field_bound_middle(reader),
        .picture = g_new(float, dv_shape_size(shape)),
    };
    /* A level whose pixels are as large as all that the neuron sees would only add blotches. */
    const int seen = MAX(self->field.width, self->field.height);
    do {
        const int size = dv_shape_size(shape);
        Level *level = &self->levels[self->n_levels++];
        *level = (Level){shape, g_new(float, size), g_new0(float, size), g_new(float, size)};
        for (int i = 0; i < size; i++)
            level->values[i] = dv_random_between(&self->random, -0.04F, 0.04F);
        shape = (DvShape){(shape.height + 1) / 2, (shape.width + 1) / 2, shape.channels};
    } while (self->n_levels < MOST_LEVELS && MAX(shape.height, shape.width) >= LEAST_SIDE &&
             1 << self->n_levels < seen);
    if (shape.channels == 1 && dv_shape_size(self->levels[0].shape) <= SMALL_PICTURE &&
        dv_seeds_count(seeds) >= SEEDS_IN_MEAN)
        start_from_mean(&self->levels[0], seeds);
    return &self->base;
}
