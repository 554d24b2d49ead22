/* The scores of pollution that go by a sample's likeness to generated inputs. */
#pragma once

#include "improve/pollution.h"

/* Generates inputs that the trusted model puts in the true class and the suspect in the given one, and scores
 * the suspects of the given class against them. */
bool dv_resemblance_score(DvPollution *pollution, const DvInquiry *inquiry, const DvRunner *runner,
                          int trusted, int suspect, const DvRunContext *context, GError **error);
