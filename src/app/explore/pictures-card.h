/* The card of Explore's pictures, or of its table of features, with the pinned ascent's beside them and the
 * buttons that say how they are looked at. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvPicturesCard, dv_pictures_card, DV, PICTURES_CARD, GtkBox)

void dv_pictures_card_bind(DvPicturesCard *self, const DvExplore *explore);

/* For pictures: the zoom, in screen pixels for each of theirs, at which the card has this width or height,
 * whichever is less; and the card's size at a zoom. */
double dv_pictures_card_find_zoom(DvPicturesCard *self, double width, double height);
GtkRequisition dv_pictures_card_get_size(DvPicturesCard *self, double zoom);
