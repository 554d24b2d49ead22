/* Where this copy of the program keeps its bundled files. Found from the executable, so any prefix works. */
#pragma once

/* The folder that holds `models/`. DIVERGE_DATA_DIR overrides it. Free the result. */
char *dv_install_dup_data_dir(void);

/* Where a plug-in of this file name is, or would be. Free the result. */
char *dv_install_dup_plugin(const char *name);

/* Takes the user's locale and binds the translations. Call it first in main(). */
void dv_install_init_locale(void);

/* The folder of the window's compiled GSettings schema. Free the result. */
char *dv_install_dup_schema_dir(void);
