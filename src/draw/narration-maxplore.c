#include "draw/narration-maxplore.h"

#include "search/strategy/maxplore-target.h"

static char *name_target(const DvFrame *frame)
{
    const DvMaxploreTarget *target = dv_maxplore_target_peek(frame->ascent);
    g_autofree char *map =
        dv_narrate_neuron(frame->suite, target->model, target->layer->first_neuron + target->channel);
    if (dv_shape_positions(target->layer->shape) == 1)
        return g_steal_pointer(&map);
    const div_t place = div(target->positions[0], target->layer->shape.width);
    return target->asked >= 0 ? g_strdup_printf(_("%s, at column %d, row %d"), map, place.rem, place.quot)
                              : g_strdup_printf(_("%s, its largest %d"), map, target->count);
}

/* -1 unless the frame has counted that. */
static gint64 count_later(const DvFrame *frame)
{
    const DvMaxploreTarget *target = dv_maxplore_target_peek(frame->ascent);
    const DvTally *hits = dv_tally_under(frame->ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    const DvLayers *layers = frame->suite->models[target->model].layers;
    gint64 count = 0;
    for (const DvLayer *layer = target->layer + 1; hits && layer < layers->layers + layers->n_layers; layer++)
        count += dv_tally_count_in_layer(hits, target->model, layer);
    return hits ? count : -1;
}

DvNarration dv_narrate_boundary(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    const DvMaxploreTarget *target = dv_maxplore_target_peek(ascent);
    g_autofree char *name = name_target(frame);
    g_autofree char *standing =
        target->count > 1
            ? g_strdup_printf(ngettext("%d of the %d elements is above its training range",
                                       "%d of the %d elements are above their training range", target->past),
                              target->past, target->count)
            : g_strdup_printf(target->past > 0
                                  ? _("The element is at %.3g, above its training range of %.3g to %.3g")
                                  : _("The element is at %.3g; its training range is %.3g to %.3g"),
                              target->value, target->range.low, target->range.high);
    if (ascent->step == 0)
        return (DvNarration){
            g_steal_pointer(&standing),
            g_strdup_printf(_("Press Play to push %s. A click on a feature map chooses another."), name)};

    GString *detail = g_string_new(NULL);
    g_string_printf(detail,
                    ascent->state == DV_ASCENT_FOUND ? _("A boundary case of %s.")
                    : dv_ascent_has_ended(ascent)
                        ? _("No boundary case of %s: allow more or larger steps, or another constraint.")
                        : _("Pushing %s."),
                    name);
    const int later = (int)MIN(count_later(frame), G_MAXINT);
    if (later > 0)
        g_string_append_printf(detail,
                               ngettext(" In later layers, %d element is above its own.",
                                        " In later layers, %d elements are above theirs.", later),
                               later);
    return (DvNarration){g_strdup_printf(_("Step %d: %s"), ascent->step, standing),
                         g_string_free(detail, FALSE)};
}
