#include "app/figure-dialog.h"

#include "app/chooser.h"
#include "app/scopes.h"
#include "app/widgets.h"

/* Each is in step with a list in figure-dialog.ui. */
static const DvSubject subjects[] = {DV_SUBJECT_GRID, DV_SUBJECT_STRIP, DV_SUBJECT_WHY};
static const DvExportFormat formats[] = {DV_EXPORT_PNG, DV_EXPORT_SVG, DV_EXPORT_PDF};

struct _DvFigureDialog {
    AdwWindow parent;
    GtkDropDown *subject, *scope, *format;
    GtkSpinButton *place;
    GtkEntry *width;
    GtkSwitch *caption;
    GtkPicture *picture;
    GtkLabel *message, *size;
    GtkWidget *place_row, *spinner, *exits;
    DvExportModel *model;
    DvScope scopes[DV_N_SCOPES];
    DvFigureRequest request;
    GError *error; /* Of the width */
};

static void show_preview(DvFigureDialog *self)
{
    const DvPreview *preview = dv_export_model_get_preview(self->model);
    const char *failure = self->error ? self->error->message : preview->failure;
    gtk_picture_set_paintable(self->picture, failure ? NULL : GDK_PAINTABLE(preview->texture));
    gtk_widget_set_opacity(GTK_WIDGET(self->picture), preview->is_stale ? 0.4 : 1);
    gtk_widget_set_visible(self->spinner, preview->is_stale);
    gtk_widget_set_sensitive(self->exits, !failure);
    dv_label_show(self->message, failure);
}

static void on_chosen(DvFigureDialog *self)
{
    if (!self->model)
        return;
    DvFigureRequest *request = &self->request;
    request->scope = self->scopes[gtk_drop_down_get_selected(self->scope)];
    gtk_spin_button_set_range(self->place, 1, dv_export_model_count(self->model, request->scope));
    request->place = gtk_spin_button_get_value_as_int(self->place) - 1;
    request->export = (DvExport){.format = DV_EXPORT_PNG,
                                 .subject = subjects[gtk_drop_down_get_selected(self->subject)],
                                 .omits_caption = !gtk_switch_get_active(self->caption)};
    gtk_widget_set_visible(self->place_row, request->export.subject != DV_SUBJECT_GRID);
    g_clear_error(&self->error);
    g_autofree char *text = dv_entry_dup_number(self->width);
    const DvWidth *width = &request->export.width;
    const bool fits = dv_width_parse(text, &request->export.width, &self->error);
    if (fits)
        dv_label_print(self->size, _("%d pixels, or %.0f mm"), width->pixels, width->points * 25.4 / 72);
    else
        gtk_label_set_text(self->size, "");
    dv_export_model_preview(self->model, fits ? request : NULL);
    show_preview(self);
}

static void on_copy(DvFigureDialog *self)
{
    dv_export_model_write_request(self->model, self->request);
    gtk_window_close(GTK_WINDOW(self));
}

/* The name's ending counts, if it is that of a figure. */
static void save_to(GtkWindow *dialog, const char *path, const char *detail)
{
    DvFigureDialog *self = DV_FIGURE_DIALOG(dialog);
    const int format = dv_export_guess_format(path);
    g_autofree char *advice = g_strdup_printf(_("%s: End the name with .png, .svg or .pdf."), path);
    if (format < DV_EXPORT_PNG || format > DV_EXPORT_PDF) {
        g_autofree char *valid = g_utf8_make_valid(advice, -1);
        dv_label_show(self->message, valid);
        return;
    }
    DvFigureRequest request = self->request;
    request.export.format = format;
    request.export.path = path;
    dv_export_model_write_request(self->model, request);
    gtk_window_close(dialog);
}

static void on_save(DvFigureDialog *self)
{
    g_autofree char *name =
        g_strconcat(dv_subject_names[self->request.export.subject], ".",
                    dv_export_format_names[formats[gtk_drop_down_get_selected(self->format)]], NULL);
    dv_chooser_show(GTK_WINDOW(self),
                    (DvChooser){_("Save the Figure"), _("_Save"), GTK_FILE_CHOOSER_ACTION_SAVE, .name = name},
                    save_to);
}

void dv_figure_dialog_show(GtkWindow *window)
{
    DvFigureDialog *self = g_object_new(dv_figure_dialog_get_type(), "transient-for", window, NULL);
    if (!dv_scopes_list(window, self->scope, self->scopes)) {
        gtk_window_destroy(GTK_WINDOW(self));
        return;
    }
    self->model = dv_shell_get_parts(window)->exports;
    dv_widget_ignore_wheel(GTK_WIDGET(self->place));
    dv_view_model_watch(DV_VIEW_MODEL(self->model), G_CALLBACK(show_preview), self);
    on_chosen(self);
    gtk_window_present(GTK_WINDOW(self));
}

static void clear(DvFigureDialog *self)
{
    if (self->model) {
        g_signal_handlers_disconnect_by_data(self->model, self);
        dv_export_model_preview(g_steal_pointer(&self->model), NULL);
    }
    g_clear_error(&self->error);
}

DV_DEFINE_VIEW(DvFigureDialog, dv_figure_dialog, ADW_TYPE_WINDOW, "figure-dialog", clear,
               (subject, scope, format, place, width, caption, picture, message, size, place_row, spinner,
                exits),
               (on_chosen, on_copy, on_save), ())
