#include "app/chooser.h"

#include <glib/gi18n.h>

/* The window holds its one question under this key, so that the dialog cannot outlive it. */
#define KEY "dv-chooser"

typedef struct {
    GtkFileChooserNative *dialog;
    GtkWindow *window;
    DvChosenFunc chosen;
    char *detail;
} Question;

static void question_free(gpointer data)
{
    Question *question = data;
    gtk_native_dialog_destroy(GTK_NATIVE_DIALOG(question->dialog));
    g_object_unref(question->dialog);
    g_free(question->detail);
    g_free(question);
}

static void on_response(GtkFileChooser *dialog, int response, const Question *question)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(dialog) : NULL;

    /* A place with no local path goes on as its address, so that the error can name it. */
    g_autofree char *path = !file                    ? NULL
                            : g_file_peek_path(file) ? g_file_get_path(file)
                                                     : g_file_get_uri(file);
    g_autofree char *detail = g_strdup(question->detail); /* Another question would free it */
    if (path)
        question->chosen(question->window, path, detail);
}

void dv_chooser_show(GtkWindow *window, DvChooser chooser, DvChosenFunc chosen)
{
    Question *question = g_new(Question, 1);
    *question = (Question){
        gtk_file_chooser_native_new(chooser.title, window, chooser.action, chooser.button, _("_Cancel")),
        window, chosen, g_strdup(chooser.detail)};
    g_object_set_data_full(G_OBJECT(window), KEY, question, question_free);

    g_autoptr(GFile) folder = chooser.folder ? g_file_new_for_path(chooser.folder) : NULL;
    if (folder)
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(question->dialog), folder, NULL);
    if (chooser.name)
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(question->dialog), chooser.name);
    if (chooser.suffixes) {
        g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
        for (int i = 0; chooser.suffixes[i]; i++)
            gtk_file_filter_add_suffix(filter, chooser.suffixes[i]);
        gtk_file_chooser_set_filter(GTK_FILE_CHOOSER(question->dialog), filter);
    }
    g_signal_connect(question->dialog, "response", G_CALLBACK(on_response), question);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(question->dialog), TRUE);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(question->dialog));
}
