/* WordNet's ids, such as n01440764, by which ImageNet names its classes. */
#pragma once

#include <stdbool.h>

#define DV_IMAGENET_CLASSES 1000

/* The number of the id that a text starts with, or -1. */
int dv_wordnet_parse(const char *text);

/* Its index among ImageNet's classes, or -1. */
int dv_wordnet_find_in_imagenet(int id);
