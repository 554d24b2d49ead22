/* Kinds of mistake, and sets of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The model that dissents, the seed's class, and the class that this model gives. With values, `from` is 0
 * and `to` is the side on which the model lies. */
typedef struct {
    int model, from, to;
} DvMistake;

/* A set is an array of them, in order. */
GArray *dv_mistakes_new(void);
void dv_mistakes_add(GArray *mistakes, DvMistake mistake);
bool dv_mistakes_have(const GArray *mistakes, DvMistake mistake);
