/* Shows where the models run, and lets that be changed. */
#pragma once

#include <adwaita.h>

#include "app/model/session.h"

#define DV_TYPE_DEVICE_BUTTON (dv_device_button_get_type())
G_DECLARE_FINAL_TYPE(DvDeviceButton, dv_device_button, DV, DEVICE_BUTTON, AdwBin)

/* It also gives the window its `device` action. */
void dv_device_button_bind(DvDeviceButton *self, GActionMap *window, DvSession *session);
