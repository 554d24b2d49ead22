#include "search/constraint/camera-model.h"

#include "search/constraint/sampling.h"

/* Sets `picture` or, if that is NULL, adds to the slopes of the first four parameters. */
static void warp(const DvCamera *camera, DvShape shape, const float *seed, float *picture,
                 const float *gradient, double *slopes)
{
    const double zoom = 1 + camera->values[DV_CAMERA_ZOOM];
    const double cosine = cos(camera->values[DV_CAMERA_ROTATION] * G_PI / 180) / zoom;
    const double sine = sin(camera->values[DV_CAMERA_ROTATION] * G_PI / 180) / zoom;
    const double middle_x = (shape.width - 1) / 2.0;
    const double middle_y = (shape.height - 1) / 2.0;
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const div_t place = div(p, shape.width);
        const double x = place.rem - middle_x - camera->values[DV_CAMERA_SHIFT_X];
        const double y = place.quot - middle_y - camera->values[DV_CAMERA_SHIFT_Y];
        const double u = cosine * x + sine * y;
        const double v = cosine * y - sine * x;
        const DvSampler sampler = dv_sampler_aim(shape, middle_x + u, middle_y + v);
        for (int c = 0; c < shape.channels; c++) {
            const DvReading reading = dv_sampler_read(&sampler, shape, seed, c);
            const double by_u = reading.by_x;
            const double by_v = reading.by_y;
            if (!gradient) {
                picture[p * shape.channels + c] = (float)reading.value;
                continue;
            }
            const double g = gradient[p * shape.channels + c];
            slopes[DV_CAMERA_SHIFT_X] += g * (by_v * sine - by_u * cosine);
            slopes[DV_CAMERA_SHIFT_Y] -= g * (by_u * sine + by_v * cosine);
            slopes[DV_CAMERA_ROTATION] += g * (by_u * v - by_v * u) * G_PI / 180;
            slopes[DV_CAMERA_ZOOM] -= g * (by_u * u + by_v * v) / zoom;
        }
    }
}

/* A Gaussian blur that repeats the edges, or with `backward` its transpose. Free the result. */
static float *blur(double sigma, DvShape shape, const float *picture, bool backward)
{
    const int size = dv_shape_size(shape);
    const int reach = (int)ceil(3 * sigma);
    double total = 0;
    for (int k = -reach; k <= reach; k++)
        total += exp(-0.5 * k * k / (sigma * sigma));
    float *now = g_memdup2(picture, sizeof(float) * size);
    for (int axis = 0; reach > 0 && axis < 2; axis++) {
        g_autofree float *from = now;
        const int length = axis ? shape.height : shape.width;
        const int stride = shape.channels * (axis ? shape.width : 1);
        now = g_new0(float, size);
        for (int k = -reach; k <= reach; k++) {
            const float weight = (float)(exp(-0.5 * k * k / (sigma * sigma)) / total);
            for (int start = 0, at = 0; start < size; start += stride, at = (at + 1) % length) {
                const int other = start + (CLAMP(at + k, 0, length - 1) - at) * stride;
                for (int i = 0; i < stride; i++)
                    now[(backward ? other : start) + i] += weight * from[(backward ? start : other) + i];
            }
        }
    }
    return now;
}

static double find_mean(const float *values, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += values[i];
    return sum / size;
}

static double get_gain(const DvCamera *camera, DvShape shape, int i)
{
    return shape.channels == 3 ? 1 + camera->values[DV_CAMERA_RED + i % 3] : 1;
}

void dv_camera_render(const DvCamera *camera, DvShape shape, const float *seed, float *picture)
{
    const double mean = find_mean(seed, dv_shape_size(shape));
    warp(camera, shape, seed, picture, NULL, NULL);
    g_autofree float *soft = blur(camera->sigma, shape, picture, false);
    for (int i = 0; i < dv_shape_size(shape); i++) {
        const double mixed = picture[i] + camera->values[DV_CAMERA_BLUR] * (soft[i] - picture[i]);
        picture[i] = (float)(get_gain(camera, shape, i) *
                             (mixed + camera->values[DV_CAMERA_CONTRAST] * (mixed - mean)));
    }
}

void dv_camera_get_slopes(const DvCamera *camera, DvShape shape, const float *seed, const float *gradient,
                          double *slopes)
{
    const int size = dv_shape_size(shape);
    const double mean = find_mean(seed, size);
    const double share = camera->values[DV_CAMERA_BLUR];
    const double contrast = camera->values[DV_CAMERA_CONTRAST];
    g_autofree float *sharp = g_new0(float, size);
    g_autofree float *before = g_new0(float, size); /* The gradient at each earlier stage in turn */
    memset(slopes, 0, sizeof *slopes * DV_N_CAMERA_PARAMETERS);
    warp(camera, shape, seed, sharp, NULL, NULL);
    g_autofree float *soft = blur(camera->sigma, shape, sharp, false);
    for (int i = 0; i < size; i++) {
        const double mixed = sharp[i] + share * (soft[i] - sharp[i]);
        const double g = gradient[i] * get_gain(camera, shape, i);
        if (shape.channels == 3)
            slopes[DV_CAMERA_RED + i % 3] += gradient[i] * (mixed + contrast * (mixed - mean));
        slopes[DV_CAMERA_CONTRAST] += g * (mixed - mean);
        before[i] = (float)(g * (1 + contrast));
        slopes[DV_CAMERA_BLUR] += (double)before[i] * (soft[i] - sharp[i]);
    }
    g_autofree float *spread = blur(camera->sigma, shape, before, true);
    for (int i = 0; i < size; i++)
        before[i] += (float)(share * (spread[i] - before[i]));
    warp(camera, shape, seed, NULL, before, slopes);
}
