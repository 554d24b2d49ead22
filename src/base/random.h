/* Random streams (SplitMix64). Unlike GRand, a stream is a small value, so an ascent can be copied at any
 * step, and its numbers are the same with every version of GLib. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} DvRandom;

/* Stream number `stream` of `seed`. Different streams of one seed are independent. */
DvRandom dv_random_stream(uint64_t seed, uint64_t stream);

uint64_t dv_random_next(DvRandom *random);

/* A whole number in 0 .. count - 1. */
int dv_random_below(DvRandom *random, int count);

/* A number in [low, high). */
float dv_random_between(DvRandom *random, float low, float high);

/* From the normal distribution with a mean of 0 and a deviation of 1. */
double dv_random_normal(DvRandom *random);

void dv_random_shuffle(DvRandom *random, int *values, int count);

/* 0 .. count - 1, shuffled. Free the result. */
int *dv_random_dup_order(DvRandom *random, int count);
