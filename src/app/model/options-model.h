/* A page's table of options. */
#pragma once

#include "app/model/setup-model.h"
#include "settings/options.h"

G_DECLARE_FINAL_TYPE(DvOptionsModel, dv_options_model, DV, OPTIONS_MODEL, DvViewModel)

DvOptionsModel *dv_options_model_new(DvSetupModel *setup, DvOptions options);
const DvOptions *dv_options_model_get(DvOptionsModel *self);
/* A value that does not fit the suite gives a notice and changes nothing. */
void dv_options_model_set(DvOptionsModel *self, int index, const char *text);
