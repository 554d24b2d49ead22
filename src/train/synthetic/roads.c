/* Drawn roads: a lane that bends evenly, seen from a car, with the steering angle that follows it. */
#include "io/image.h"
#include "seeds/seeds.h"
#include "train/synthetic/road-camera.h"
#include "train/synthetic/synthetic.h"

#include <math.h>

enum {
    SIDE = DV_ROAD_SIDE,
    SAMPLES = 2, /* Along each side of a pixel */
};

#define SIGHT 60.0 /* In metres */

typedef struct {
    double red, green, blue;
} Paint;

typedef struct {
    double angle, offset, heading, horizon, lane;
    double hills, trees, shade, light;
    bool dashed;
    Paint asphalt, verge, hill, sky;
    guint64 grain;
} Scene;

static Paint mix(Paint a, Paint b, double share)
{
    const double s = CLAMP(share, 0, 1);
    return (Paint){a.red + s * (b.red - a.red), a.green + s * (b.green - a.green),
                   a.blue + s * (b.blue - a.blue)};
}

static Paint dim(Paint paint, double factor)
{
    return (Paint){factor * paint.red, factor * paint.green, factor * paint.blue};
}

static Scene draw_scene(DvRandom *random)
{
    Scene scene = {.grain = dv_random_next(random)};
    const double bend = dv_random_between(random, -1, 1);
    scene.angle = round(1e4 * 0.6 * bend * (0.25 + 0.75 * fabs(bend))) / 1e4;
    scene.offset = dv_random_between(random, -0.3F, 0.3F);
    scene.heading = dv_random_between(random, -0.01F, 0.01F);
    scene.horizon = dv_random_between(random, 43, 53);
    scene.lane = dv_random_between(random, 1.6F, 1.95F);
    scene.hills = dv_random_between(random, 14, 52);
    scene.trees = dv_random_between(random, 0.3F, 1.3F);
    scene.shade = dv_random_between(random, 0, 0.42F);
    scene.light = dv_random_between(random, 0.7F, 1.15F);
    scene.dashed = dv_random_chance(random, 0.3);
    scene.asphalt = mix((Paint){96, 94, 100}, (Paint){138, 130, 132}, dv_random_between(random, 0, 1));
    scene.verge = mix((Paint){88, 122, 58}, (Paint){168, 142, 96}, dv_random_between(random, 0, 1));
    scene.hill = mix((Paint){92, 116, 104}, (Paint){132, 116, 98}, dv_random_between(random, 0, 1));
    scene.sky = mix((Paint){118, 168, 232}, (Paint){214, 224, 236}, dv_random_between(random, 0, 1));
    return scene;
}

static double lattice(const Scene *scene, double x, double y)
{
    DvRandom random = dv_random_stream(scene->grain, (guint64)((gint64)x * 65537 + (gint64)y));
    return dv_random_between(&random, 0, 1);
}

/* Smooth noise from 0 to 1, with features about 1 apart. */
static double noise(const Scene *scene, double x, double y)
{
    const double left = floor(x);
    const double top = floor(y);
    const double u = (x - left) * (x - left) * (3 - 2 * (x - left));
    const double v = (y - top) * (y - top) * (3 - 2 * (y - top));
    return (1 - v) * ((1 - u) * lattice(scene, left, top) + u * lattice(scene, left + 1, top)) +
           v * ((1 - u) * lattice(scene, left, top + 1) + u * lattice(scene, left + 1, top + 1));
}

/* How far to the right the lane's middle lies, that many metres ahead. */
static double find_middle(const Scene *scene, double ahead)
{
    return scene->offset + scene->heading * ahead -
           scene->angle / DV_ROAD_STEERING_LENGTH * ahead * ahead / 2;
}

static Paint paint_ground(const Scene *scene, double x, double ahead)
{
    const double across = (x - SIDE / 2.0) * ahead / DV_ROAD_FOCAL_X - find_middle(scene, ahead);
    const double from_centre = fabs(across + scene->lane);
    Paint paint = dim(scene->asphalt, 0.93 + 0.14 * noise(scene, across * 1.3, ahead * 0.08));
    if (from_centre > 2 * scene->lane + 0.7)
        paint = dim(scene->verge, 0.7 + 0.5 * noise(scene, across * 1.5, ahead * 0.6));
    else if (fabs(from_centre - 2 * scene->lane) < 0.07)
        paint = (Paint){232, 230, 226};
    else if (scene->dashed ? from_centre < 0.07 && fmod(ahead, 9) < 5.5 : fabs(from_centre - 0.1) < 0.055)
        paint = (Paint){226, 180, 78};
    const double shadow = (scene->shade - noise(scene, across * 0.35 + ahead * 0.1 + 40, ahead * 0.4)) * 12;
    return mix(paint, (Paint){0.3 * paint.red, 0.33 * paint.green, 0.42 * paint.blue}, shadow);
}

static Paint paint_backdrop(const Scene *scene, double x, double height)
{
    const double from_road = fabs(x - SIDE / 2.0 - find_middle(scene, SIGHT) * DV_ROAD_FOCAL_X / SIGHT);
    const double treetop = scene->trees * (3 + 0.75 * from_road * noise(scene, x / 22 + 9, 3)) *
                           (0.6 + 0.8 * noise(scene, x / 4, 7));
    if (height < treetop)
        return mix((Paint){16, 26, 18}, dim(scene->verge, 0.75),
                   noise(scene, x / 2.5, height / 3) * 1.2 - 0.25);
    if (height < scene->hills * (0.55 + 0.6 * noise(scene, x / 38, 21)))
        return dim(scene->hill, 0.8 + 0.35 * noise(scene, x / 7, height / 4 + 50));
    return mix((Paint){232, 236, 240}, scene->sky, height / 45);
}

static void render(const Scene *scene, float *pixels)
{
    const double far = scene->horizon + DV_ROAD_CAMERA_HEIGHT * DV_ROAD_FOCAL_Y / SIGHT;
    for (int p = 0; p < SIDE * SIDE; p++) {
        Paint mean = {0};
        for (int s = 0; s < SAMPLES * SAMPLES; s++) {
            const div_t pixel = div(p, SIDE);
            const div_t sample = div(s, SAMPLES);
            const double x = pixel.rem + (sample.rem + 0.5) / SAMPLES;
            const double y = pixel.quot + (sample.quot + 0.5) / SAMPLES;
            mean = mix(mean,
                       y > far ? paint_ground(scene, x,
                                              DV_ROAD_CAMERA_HEIGHT * DV_ROAD_FOCAL_Y / (y - scene->horizon))
                               : paint_backdrop(scene, x, far - y),
                       1.0 / (s + 1));
        }
        const double values[] = {mean.red, mean.green, mean.blue};
        for (int c = 0; c < 3; c++)
            *pixels++ = (float)round(MIN(values[c] * scene->light, 255));
    }
}

bool dv_synthesize_roads(const DvSynthesis *synthesis, const char *folder, GError **error)
{
    const DvShape shape = {SIDE, SIDE, 3};
    g_autofree float *pixels = g_new(float, dv_shape_size(shape));
    g_autoptr(GString) labels = g_string_new("file,steering_angle\n");
    for (int i = 0; i < synthesis->count; i++) {
        DvRandom random = dv_random_stream(synthesis->rng_seed, i);
        const Scene scene = draw_scene(&random);
        g_autofree char *name = g_strdup_printf("drawn-%06d.png", i);
        char angle[G_ASCII_DTOSTR_BUF_SIZE];
        render(&scene, pixels);
        g_string_append_printf(labels, "%s,%s\n", name,
                               g_ascii_formatd(angle, sizeof angle, "%.4f", scene.angle));
        if (!dv_synthetic_write(folder, name, dv_image_encode_png(shape, pixels), error))
            return false;
    }
    return dv_synthetic_write(folder, DV_LABELS_FILE, g_bytes_new(labels->str, labels->len), error);
}
