#include "app/about.h"

#include "app/widgets.h"
#include "config.h"

/* As in data/README.md and the suites' cards. */
static const struct {
    const char *what, *credit;
} sources[] = {
    {N_("MNIST digits"), "Yann LeCun, Corinna Cortes, Christopher J. C. Burges. CC BY-SA 3.0"},
    {"Fashion-MNIST", "Han Xiao, Kashif Rasul, Roland Vollgraf; Zalando SE. MIT"},
    {N_("Driving frames"), "Udacity. MIT"},
    {N_("Features of PDF files"), "Nedim Šrndić, Pavel Laskov; Mimicus. GPL-3.0-or-later"},
    {N_("Photos"), "Stefan van der Walt, Rachel Michetti: CC0. Trevor “Freespace”, Aitzol Berasategi: CC BY "
                   "4.0. SpaceX: public domain"},
    {N_("ImageNet's class names, and the photo models"),
     "torchvision: BSD-3-Clause. Ross Wightman, timm: Apache-2.0"},
};

void dv_about_show(GtkWindow *parent)
{
    AdwAboutWindow *about =
        g_object_new(ADW_TYPE_ABOUT_WINDOW, "transient-for", parent, "destroy-with-parent", TRUE,
                     "application-name", "Diverge", "application-icon", DV_APPLICATION_ID, "version",
                     DV_VERSION, "license-type", GTK_LICENSE_MIT_X11, "comments",
                     _("Changes an input, step by step, until neural networks that should agree on it no "
                       "longer do. The method is "
                       "DeepXplore's (Pei, Cao, Yang and Jana, 2017)."),
                     /* Translators: say who translated, or that a machine did. */
                     "translator-credits", _("translator-credits"), NULL);
    adw_about_window_add_credit_section(
        about, "DeepXplore: Automated Whitebox Testing of Deep Learning Systems (SOSP 2017)",
        (const char *[]){"Kexin Pei", "Yinzhi Cao", "Junfeng Yang", "Suman Jana", NULL});
    adw_about_window_add_credit_section(
        about, "MaXplore: Deep Learning Testing Inputs Generation Based on DeepXplore",
        (const char *[]){"Te Wei Lee", NULL});
    for (gsize i = 0; i < G_N_ELEMENTS(sources); i++)
        adw_about_window_add_legal_section(about, _(sources[i].what), NULL, GTK_LICENSE_CUSTOM,
                                           sources[i].credit);
    gtk_window_present(GTK_WINDOW(about));
}
