#include "app/findings/finding-list.h"

struct _DvFindingList {
    GObject parent;
    DvReviewModel *model;
    const DvReview *review;
    guint count; /* As last announced */
};

static GType get_item_type(GListModel *list)
{
    return G_TYPE_OBJECT;
}

static guint get_n_items(GListModel *list)
{
    return DV_FINDING_LIST(list)->count;
}

static gpointer get_item(GListModel *list, guint position)
{
    return position < get_n_items(list) ? g_object_new(G_TYPE_OBJECT, NULL) : NULL;
}

static void init_list(GListModelInterface *interface)
{
    interface->get_item_type = get_item_type;
    interface->get_n_items = get_n_items;
    interface->get_item = get_item;
}

static gboolean is_selected(GtkSelectionModel *list, guint position)
{
    return dv_review_is_picked(DV_FINDING_LIST(list)->review, position);
}

static gboolean set_selection(GtkSelectionModel *list, GtkBitset *selected, GtkBitset *mask)
{
    const DvFindingList *self = DV_FINDING_LIST(list);
    GtkBitsetIter iter;
    guint position = 0;
    for (bool more = gtk_bitset_iter_init_first(&iter, mask, &position); more && position < self->count;
         more = gtk_bitset_iter_next(&iter, &position))
        dv_review_model_pick(self->model, position, gtk_bitset_contains(selected, position));
    dv_review_model_end_picking(
        self->model, gtk_bitset_get_size(selected) == 1 ? (int)gtk_bitset_get_minimum(selected) : -1);
    return TRUE;
}

static void init_selection(GtkSelectionModelInterface *interface)
{
    interface->is_selected = is_selected;
    interface->set_selection = set_selection;
}

G_DEFINE_FINAL_TYPE_WITH_CODE(DvFindingList, dv_finding_list, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(G_TYPE_LIST_MODEL, init_list)
                                  G_IMPLEMENT_INTERFACE(GTK_TYPE_SELECTION_MODEL, init_selection))

static void on_changed(DvFindingList *self)
{
    const guint before = self->count;
    self->count = dv_review_count(self->review);
    const guint kept = MIN(before, self->count);
    if (self->count != before)
        g_list_model_items_changed(G_LIST_MODEL(self), kept, before - kept, self->count - kept);
    if (self->count > 0)
        gtk_selection_model_selection_changed(GTK_SELECTION_MODEL(self), 0, self->count);
}

GtkSelectionModel *dv_finding_list_new(DvReviewModel *model)
{
    DvFindingList *self = g_object_new(dv_finding_list_get_type(), NULL);
    self->model = model;
    self->review = dv_review_model_get(model);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    return GTK_SELECTION_MODEL(self);
}

static void dv_finding_list_class_init(DvFindingListClass *class)
{
}

static void dv_finding_list_init(DvFindingList *self)
{
}
