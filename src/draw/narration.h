/* What is happening, and why nothing is, in plain words. */
#pragma once

#include "campaign/explorer.h"

typedef struct {
    char *headline, *detail;
} DvNarration;

void dv_narration_clear(DvNarration *narration);

/* `before` is the frame of the step before, or NULL at step 0. */
DvNarration dv_narrate(const DvFrame *frame, const DvFrame *before);
/* The same without the step's number. */
DvNarration dv_narrate_step(const DvFrame *frame, const DvFrame *before);
/* Only what the models say, as a headline. Free the result. */
char *dv_narrate_answers(const DvAscent *ascent);
/* For a frame of dv_explorer_evaluate(). */
DvNarration dv_narrate_drawing(const DvFrame *frame);

/* "LeNet-1, conv2, channel 3". Free the result. */
char *dv_narrate_neuron(const DvSuite *suite, int model, int neuron);

/* "DAVE-orig steers 12.0° to the left of the others". Free the result. */
char *dv_narrate_offset(const DvTask *task, const char *model, double offset, const char *other);

/* "ViT denies the tag cat; the others give it". `classes` are the models' answers to that tag, and `answers`
 * the names of all such. Free the result. */
char *dv_narrate_tag(const char *const *answers, const int *classes, int n_models, const char *name,
                     int dissenter, DvOracle oracle);

/* What a value is held against: "the others", for one. */
const char *dv_narrate_reference(const DvTask *task, DvOracle oracle);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvNarration, dv_narration_clear)
