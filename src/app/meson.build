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

app_files = []
foreach folder, names : {
  '.': '''about application best-seeds-view charts chooser documents download-dialog export-dialog figure-dialog figures intake
    main-window option-row preferences scopes setting-row shell toasts widgets''',
  'assistant': 'assistant-actions assistant label-chooser model-card rules-table',
  'coverage': 'coverage-actions coverage-page neuron-card',
  'explore': '''changes-view chart-view explore-actions explore-page heat-bar heatmap-view inspector keys
    attempts-strip comparison-card picture-actions picture-gestures pictures-card
    feature-map-view history-actions inspector-actions
    picture-view rival-chooser seed-picker stage transport why-view''',
  'explore/network': 'graph-view layer-view network-actions network-view',
  'findings': 'campaign-bar filter-view finding-list finding-view findings-actions findings-page gallery split-seeds-view why-dialog',
  'compare': 'case-card compare-actions compare-page comparison-view',
  'improve': 'improve-actions improve-page improve-words',
  'model': '''assistant-model campaign-model compare-model download-model explore-model explorer-queue export-model
    improve-model inspector-model live-preview opening options-model outcomes-model
    playback-model review-model scenes-model setup-model survey-model survival-model sweep-model timeline-model view-model
    attempts-model viewer-model
    exciters-model history-model portrait-model
    why-model workspace-list workspace''',
  'model/lenses': 'hand-lens map-lens network-lens sketch-lens slowly-lens toy-lens why-lens',
  'teach': 'facts hand-view map-view scenes-page sketch-pad slow-view teach-actions tour-bar tour toy-view',
  'tune': 'axis-row saved-view sweep-view tune-actions tune-page',
}
  foreach name : names.split()
    app_files += files(folder / name + '.c')
  endforeach
endforeach

app_library = static_library(
  'app',
  resources,
  app_files,
  c_pch: '../pch/adwaita-pch.h',
  dependencies: [draw, adwaita],
)
app = declare_dependency(link_with: app_library, dependencies: [draw, adwaita])
app_sources = files('main.c')
