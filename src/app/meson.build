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
    'assistant/assistant-actions.c',
    'assistant/assistant.c',
    'assistant/model-card.c',
    'chooser.c',
    'documents.c',
    'explore/chart-view.c',
    'explore/explore-page.c',
    'explore/heatmap-view.c',
    'explore/inspector.c',
    'explore/keys.c',
    'explore/mask-painter.c',
    'explore/picture-view.c',
    'explore/seed-picker.c',
    'explore/stage.c',
    'explore/transport.c',
    'export-dialog.c',
    'figures.c',
    'findings/campaign-bar.c',
    'findings/filter-view.c',
    'findings/finding-list.c',
    'findings/finding-view.c',
    'findings/findings-actions.c',
    'findings/findings-page.c',
    'findings/gallery.c',
    'intake.c',
    'main-window.c',
    'model/campaigner.c',
    'model/drafter.c',
    'model/exporter.c',
    'model/review-marks.c',
    'model/review.c',
    'model/session-files.c',
    'model/session-open.c',
    'model/session-orders.c',
    'model/session-saved.c',
    'model/session-timeline.c',
    'model/session.c',
    'model/tuner.c',
    'model/worker.c',
    'setting-row.c',
    'tune/axis-row.c',
    'tune/saved-view.c',
    'tune/sweep-view.c',
    'tune/tune-actions.c',
    'tune/tune-page.c',
    'widgets.c',
  ),
  dependencies: [draw, adwaita],
)
app = declare_dependency(link_with: app_library, dependencies: [draw, adwaita])
app_sources = files('main.c')
