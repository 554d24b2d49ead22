adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'), include_type: 'system')
if not adwaita.found()
  subdir_done()
endif

resources = import('gnome').compile_resources(
  'resources',
  meson.project_source_root() / 'resources/diverge.gresource.xml',
  source_dir: ['../../resources', '../..'],
  c_name: 'dv',
)

app_library = static_library(
  'app',
  resources,
  files(
    'actions.c',
    'application.c',
    'chart-view.c',
    'chooser.c',
    'explore-page.c',
    'heatmap-view.c',
    'inspector.c',
    'keys.c',
    'main-window.c',
    'picture-view.c',
    'seed-picker.c',
    'session-orders.c',
    'session-timeline.c',
    'session.c',
    'setting-row.c',
    'stage.c',
    'transport.c',
    'widgets.c',
    'worker.c',
  ),
  dependencies: [draw, adwaita],
)
app = declare_dependency(link_with: app_library, dependencies: [draw, adwaita])
app_sources = files('main.c')
