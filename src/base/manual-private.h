/* What the files of DvManual share. */
#pragma once

#include "base/manual.h"

void dv_manual_write_man(GString *text, const DvManual *manual);
void dv_manual_write_bash(GString *text, const DvManual *manual);
void dv_manual_write_zsh(GString *text, const DvManual *manual);
void dv_manual_write_fish(GString *text, const DvManual *manual);

static inline const DvManualOption *dv_manual_get_option(const DvManual *manual, guint index)
{
    return &g_array_index(manual->options, DvManualOption, index);
}
