i18n.gettext('diverge', preset: 'glib')
