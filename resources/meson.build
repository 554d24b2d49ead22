id = 'org.diverge.Diverge'
datadir = get_option('datadir')

install_data('icons' / id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')

# The window reads a compiled copy of its own, so installing needs no further step. The other is for `gsettings`.
install_data(id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
schema = custom_target(
  'schema',
  input: id + '.gschema.xml',
  output: 'gschemas.compiled',
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir', '@OUTDIR@', '@CURRENT_SOURCE_DIR@'],
  install: true,
  install_dir: data_dir,
)

facts = {
  'program': bindir in ['/usr/bin', '/usr/local/bin'] ? 'diverge' : '"@0@"'.format(bindir / 'diverge'),
  'homepage': get_option('homepage'),
  'version': meson.project_version(),
  'date': release_date,
}
foreach entry : [['desktop', 'applications'], ['metainfo.xml', 'metainfo']]
  name = id + '.' + entry[0]
  i18n.merge_file(
    input: configure_file(input: name + '.in', output: name + '.in', configuration: facts),
    output: name,
    type: entry[0].split('.')[-1],
    po_dir: '../po',
    install: true,
    install_dir: datadir / entry[1],
  )
endforeach
i18n.merge_file(
  input: id + '.mime.xml.in',
  output: id + '.xml',
  po_dir: '../po',
  data_dirs: '../po',
  install: true,
  install_dir: datadir / 'mime/packages',
)

meson.add_install_script('packaging/refresh-desktop', get_option('prefix') / datadir)
