/* Steering angles as a person in the car would see them: as paths on the road, and as a wheel. */
#pragma once

#include "draw/canvas.h"
#include "search/ascent.h"

typedef struct {
    int n_models;
    double angles[DV_MAX_MODELS];
    double truth; /* Or NAN */
    int blamed;   /* Or DV_UNSET */
    /* Where these two differ in a part of the picture only, the paths keep off that part. Both may be NULL.
     */
    const DvInput *seed, *input;
} DvSteering;

DvSteering dv_steering_of_ascent(const DvAscent *ascent);

/* Every model's path as a line, and the true one dashed. The blamed model's is as wide as a car. */
void dv_steering_draw(const DvCanvas *canvas, DvBox picture, const DvSteering *steering);

/* One model's path, as wide as a car, and the true one. */
void dv_steering_draw_one(const DvCanvas *canvas, DvBox picture, const DvSteering *steering, int model);

void dv_steering_draw_wheel(const DvCanvas *canvas, double x, double y, double radius, double angle,
                            int model);
