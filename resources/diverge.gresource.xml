<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/diverge/Diverge">
    <file>style.css</file>
    <file>ui/assistant.ui</file>
    <file>ui/attempts-strip.ui</file>
    <file>ui/axis-row.ui</file>
    <file>ui/campaign-bar.ui</file>
    <file>ui/comparison-card.ui</file>
    <file>ui/coverage-page.ui</file>
    <file>ui/download-dialog.ui</file>
    <file>ui/explore-page.ui</file>
    <file>ui/export-dialog.ui</file>
    <file>ui/filter-view.ui</file>
    <file>ui/finding-view.ui</file>
    <file>ui/findings-page.ui</file>
    <file>ui/hand-view.ui</file>
    <file>ui/rival-chooser.ui</file>
    <file>ui/scene-card.ui</file>
    <file>ui/scenes-page.ui</file>
    <file>ui/figure-dialog.ui</file>
    <file>ui/heat-bar.ui</file>
    <file>ui/heatmap-view.ui</file>
    <file>ui/improve-page.ui</file>
    <file>ui/compare-page.ui</file>
    <file>ui/comparison-view.ui</file>
    <file>ui/split-seeds-view.ui</file>
    <file>ui/inspector.ui</file>
    <file>ui/label-chooser.ui</file>
    <file>ui/layer-view.ui</file>
    <file>ui/main-window.ui</file>
    <file>ui/model-card.ui</file>
    <file>ui/network-view.ui</file>
    <file>ui/neuron-card.ui</file>
    <file>ui/pictures-card.ui</file>
    <file>ui/preferences.ui</file>
    <file>ui/rules-table.ui</file>
    <file>ui/saved-view.ui</file>
    <file>ui/seed-picker.ui</file>
    <file>ui/setting-row.ui</file>
    <file>ui/shortcuts.ui</file>
    <file>ui/sketch-pad.ui</file>
    <file>ui/slow-view.ui</file>
    <file>ui/stage.ui</file>
    <file>ui/tour-bar.ui</file>
    <file>ui/toy-view.ui</file>
    <file>ui/transport.ui</file>
    <file>ui/tune-page.ui</file>
    <file>ui/unsaved-dialog.ui</file>
    <file>ui/why-dialog.ui</file>
    <file>ui/why-view.ui</file>
    <file alias="icons/scalable/actions/coverage-symbolic.svg">icons/coverage-symbolic.svg</file>
    <file alias="icons/scalable/actions/improve-symbolic.svg">icons/improve-symbolic.svg</file>
    <file alias="icons/scalable/actions/compare-symbolic.svg">icons/compare-symbolic.svg</file>
    <file alias="icons/scalable/actions/explore-symbolic.svg">icons/explore-symbolic.svg</file>
    <file alias="icons/scalable/actions/findings-symbolic.svg">icons/findings-symbolic.svg</file>
    <file alias="icons/scalable/apps/org.diverge.Diverge.svg">icons/org.diverge.Diverge.svg</file>
    <file alias="icons/scalable/actions/scenes-symbolic.svg">icons/scenes-symbolic.svg</file>
    <file alias="icons/scalable/actions/tune-symbolic.svg">icons/tune-symbolic.svg</file>
    <file alias="icons/scalable/actions/wipe-symbolic.svg">icons/wipe-symbolic.svg</file>
  </gresource>
</gresources>
