/* What a workspace searches with: its suite, seeds, device and settings. All of its pages share this. */
#pragma once

#include "app/model/view-model.h"
#include "campaign/explorer.h"
#include "draw/heatmap.h"
#include "findings/description.h"

typedef struct {
    DvSuite *suite; /* These two are NULL while the workspace is empty. The suite is set once */
    DvSeeds *seeds;
    DvDevice device; /* As it was asked for */
    DvChoices choices;
    DvStepParams params; /* The choices, resolved, and the pinned neurons */
    DvNeuronId chosen;   /* The neuron that is being looked at */
    bool painting;       /* A drag on the seed's picture paints the mask */
} DvSetup;

G_DECLARE_FINAL_TYPE(DvSetupModel, dv_setup_model, DV, SETUP_MODEL, DvViewModel)

/* The window starts on `confident`, unless the suite names a preset or has a twin, which is too like its
 * model for such findings. Among many classes it aims at an unlike one. `suite` may be NULL. */
DvChoices dv_choices_to_start_on(const DvSuite *suite);

DvSetupModel *dv_setup_model_new(DvDevice device);
const DvSetup *dv_setup_model_get(DvSetupModel *self);

/* Choices that were made before are dropped, with a notice, if they do not fit the suite. */
void dv_setup_model_set_suite(DvSetupModel *self, DvSuite *suite, DvSeeds *seeds);
/* For a source that has grown at its end. */
void dv_setup_model_set_seeds(DvSetupModel *self, DvSeeds *seeds);
void dv_setup_model_set_device(DvSetupModel *self, DvDevice device);
void dv_setup_model_set_painting(DvSetupModel *self, bool painting);
void dv_setup_model_choose(DvSetupModel *self, DvNeuronId neuron);
/* Only an ascent pushes one neuron, so this turns to that strategy. */
void dv_setup_model_pin(DvSetupModel *self, int model, int neuron);

/* A value that does not fit gives a notice and changes nothing. */
bool dv_setup_model_set_choices(DvSetupModel *self, const DvChoices *choices);
void dv_setup_model_set(DvSetupModel *self, const DvSetting *setting, double value);
void dv_setup_model_set_text(DvSetupModel *self, const DvSetting *setting, const char *text);
void dv_setup_model_reset(DvSetupModel *self, const DvSetting *setting);
/* Goes back to choices that have held before, with the step parameters that went with them. */
void dv_setup_model_restore(DvSetupModel *self, const DvChoices *choices, const DvStepParams *params);
/* Takes up an ascent's step parameters, and keeps the choices that concern campaigns. */
void dv_setup_model_take_params(DvSetupModel *self, const DvStepParams *params);

/* Whether a setting differs from what a reset would give. */
bool dv_setup_is_changed(const DvSetup *setup, const DvSetting *setting);
/* Whether the suite and seeds are a run's, or can stand in for those that have moved. */
bool dv_setup_fits(const DvSetup *setup, const DvDescription *run);
/* " --device NAME" for a command line, or "" for the default. */
const char *dv_setup_get_device_flag(const DvSetup *setup);

static inline DvCoverageRule dv_setup_get_rule(const DvSetup *setup)
{
    return dv_settings_get_coverage_rule(&setup->params.settings);
}
