/* The scores of pollution that go by a sample's likeness to generated inputs. */
#pragma once

#include "improve/inquiry.h"

/* Two models, and the two classes that the suspect is thought to mix up. */
typedef struct {
    int trusted, suspect;
    int true_class, given_class;
} DvMixUp;

/* Generates inputs that the trusted model puts in the true class and the suspect in the given one, and scores
 * the DvSuspects of the given class against them. Sets `generated` to how many inputs there were. */
bool dv_resemblance_score(GArray *suspects, const DvInquiry *inquiry, DvMixUp mix_up, const DvRunner *runner,
                          int *generated, const DvRunContext *context, GError **error);
