translations = i18n.gettext('diverge', preset: 'glib', data_dirs: '.')[0]
