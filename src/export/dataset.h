/* Findings as data to train or test on. Each is labelled by dv_finding_get_label(). */
#pragma once

#include "findings/query.h"

GBytes *dv_dataset_encode_csv(const DvSelection *selection);

/* These fill an empty folder: with files that serve as labelled seeds, or with NumPy arrays. */
bool dv_dataset_write_images(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error);
bool dv_dataset_write_arrays(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                             GError **error);
