#include "explain/integral.h"

#include <math.h>

enum {
    EVEN_SPANS = 32,  /* A smooth model is sharp after these */
    USUAL_SPANS = 64, /* One with kinks gets these, and more only while its sum is off */
    MOST_SPANS = 256,
};

/* Shares of the margin's change: for what the spans miss in all, and for what their sum does. */
#define SMOOTH_ERROR 0.01
#define SUM_ERROR 0.02

#define MOST_BYTES 256e6

typedef struct {
    DvSample sample;
    double rate; /* The margin's slope along the line */
} Point;

struct DvIntegral {
    const float *changes;
    int count;
    DvShape layer;
    GArray *points; /* Point, along the line */
    double *attributions, *conductances;
};

void dv_sample_clear(DvSample *sample)
{
    g_free(sample->slopes);
    g_free(sample->values);
    g_free(sample->layer_slopes);
}

static const Point *get_point(const DvIntegral *self, guint index)
{
    return &g_array_index(self->points, Point, index);
}

static Point make_point(const DvIntegral *self, DvSample sample)
{
    Point point = {sample, 0};
    for (int i = 0; i < self->count; i++)
        point.rate += (double)sample.slopes[i] * self->changes[i];
    return point;
}

/* Adds the span's share to the sums, or with a `sign` of −1 takes it back. Where a value does not change, its
 * gradient may never have been worked out. */
static void count_span(DvIntegral *self, const DvSample *a, const DvSample *b, double sign)
{
    const double weight = sign * (b->at - a->at) / 2;
    for (int i = 0; i < self->count; i++)
        self->attributions[i] += weight * ((double)a->slopes[i] + b->slopes[i]) * self->changes[i];
    const int channels = self->layer.channels;
    for (int first = 0; a->values && first < dv_shape_size(self->layer); first += channels) {
        for (int c = 0, i = first; c < channels; c++, i++) {
            const float change = b->values[i] - a->values[i];
            self->conductances[c] +=
                change == 0 ? 0 : sign / 2 * change * (a->layer_slopes[i] + b->layer_slopes[i]);
        }
    }
}

DvIntegral *dv_integral_new(const float *changes, int count, DvShape layer, DvSample seed, DvSample input)
{
    DvIntegral *self = g_new(DvIntegral, 1);
    *self = (DvIntegral){changes,
                         count,
                         layer,
                         g_array_new(false, false, sizeof(Point)),
                         g_new0(double, count),
                         g_new0(double, layer.channels)};
    const Point ends[] = {make_point(self, seed), make_point(self, input)};
    g_array_append_vals(self->points, ends, 2);
    count_span(self, &seed, &input, 1);
    return self;
}

void dv_integral_free(DvIntegral *integral)
{
    for (guint i = 0; i < integral->points->len; i++)
        dv_sample_clear(&g_array_index(integral->points, Point, i).sample);
    g_array_unref(integral->points);
    g_free(integral->attributions);
    g_free(integral->conductances);
    g_free(integral);
}

static int count_most_spans(const DvIntegral *self)
{
    const double bytes = sizeof(float) * (self->count + 2.0 * dv_shape_size(self->layer));
    return (int)CLAMP(MOST_BYTES / MAX(bytes, 1), 2, MOST_SPANS);
}

double dv_integral_ask(const DvIntegral *integral)
{
    const int spans = (int)integral->points->len - 1;
    const double change =
        fabs(get_point(integral, spans)->sample.margin - get_point(integral, 0)->sample.margin);
    double missed = 0;
    double missed_in_all = 0;
    double most_need = -1;
    double next = NAN;
    for (int i = 0; i < spans; i++) {
        const Point *a = get_point(integral, i);
        const double width = a[1].sample.at - a->sample.at;
        const double error = a[1].sample.margin - a->sample.margin - width * (a->rate + a[1].rate) / 2;
        /* A span can miss nothing by chance, so one whose slope changes counts too. */
        const double need = spans < EVEN_SPANS ? width : fabs(error) + width * fabs(a[1].rate - a->rate) / 4;
        missed += error;
        missed_in_all += fabs(error);
        if (need > most_need && width > FLT_EPSILON) {
            most_need = need;
            next = a->sample.at + width / 2;
        }
    }
    const bool is_sharp = (spans >= EVEN_SPANS && missed_in_all <= SMOOTH_ERROR * change) ||
                          (spans >= USUAL_SPANS && fabs(missed) <= SUM_ERROR * change);
    return is_sharp || integral->count == 0 || !isfinite(missed) || spans >= count_most_spans(integral)
               ? NAN
               : next;
}

void dv_integral_add(DvIntegral *integral, DvSample sample)
{
    guint after = 1;
    while (get_point(integral, after)->sample.at < sample.at)
        after++;
    const Point point = make_point(integral, sample);
    const DvSample *a = &get_point(integral, after - 1)->sample;
    const DvSample *b = &get_point(integral, after)->sample;
    count_span(integral, a, b, -1);
    count_span(integral, a, &sample, 1);
    count_span(integral, &sample, b, 1);
    g_array_insert_val(integral->points, after, point);
}

int dv_integral_count_points(const DvIntegral *integral)
{
    return (int)integral->points->len;
}

double dv_integral_get_progress(const DvIntegral *integral)
{
    return MIN(integral->points->len, USUAL_SPANS) / (USUAL_SPANS + 1.0);
}

const double *dv_integral_get_attributions(const DvIntegral *integral)
{
    return integral->attributions;
}

const double *dv_integral_get_conductances(const DvIntegral *integral)
{
    return integral->conductances;
}

const float *dv_integral_get_values(const DvIntegral *integral, bool at_input)
{
    return get_point(integral, at_input ? integral->points->len - 1 : 0)->sample.values;
}
