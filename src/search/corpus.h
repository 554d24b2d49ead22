/* `--baseline fuzz`, after TensorFuzz: an ascent keeps each input whose logits lie far from those of all that
 * it has kept, and every step mutates one of them. */
#pragma once

#include "search/ascent.h"

/* Judges the ascent's input, which is the runner's `item`, and then puts it back to a kept one. */
void dv_corpus_turn(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item);
