install_data('icons/org.diverge.Diverge.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
i18n.merge_file(
  input: 'org.diverge.Diverge.desktop.in',
  output: 'org.diverge.Diverge.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)
