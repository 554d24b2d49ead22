#include "app/model/options-model.h"

struct _DvOptionsModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvOptions options;
};

DvOptionsModel *dv_options_model_new(DvSetupModel *setup, DvOptions options)
{
    DvOptionsModel *self = g_object_new(dv_options_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->options = options;
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    return self;
}

const DvOptions *dv_options_model_get(DvOptionsModel *self)
{
    return &self->options;
}

void dv_options_model_set(DvOptionsModel *self, int index, const char *text)
{
    const DvSetting *option = &self->options.table[index];
    g_autoptr(GError) error = NULL;
    DvOptions changed = self->options;
    if (dv_setting_parse(option, _(option->label), text, &changed.values[index], &error) &&
        (!self->setup->suite || dv_options_check_fit(&changed, self->setup->suite, &error)))
        self->options = changed;
    dv_view_model_check(&self->parent, error);
    dv_view_model_changed(&self->parent);
}

/* A model or a class that was named before the suite had opened may not be there. */
static void update(DvOptionsModel *self)
{
    if (self->setup->suite && !dv_options_check_fit(&self->options, self->setup->suite, NULL))
        self->options = dv_options_make(self->options.table, self->options.count);
}

DV_DEFINE_VIEW_MODEL(DvOptionsModel, dv_options_model, update, NULL, NULL)
