<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/diverge/Diverge">
    <file>style.css</file>
    <file>ui/explore-page.ui</file>
    <file>ui/heatmap-view.ui</file>
    <file>ui/inspector.ui</file>
    <file>ui/main-window.ui</file>
    <file>ui/seed-picker.ui</file>
    <file>ui/setting-row.ui</file>
    <file>ui/shortcuts.ui</file>
    <file>ui/stage.ui</file>
    <file>ui/transport.ui</file>
    <file alias="icons/scalable/actions/explore-symbolic.svg">icons/explore-symbolic.svg</file>
    <file alias="icons/scalable/apps/org.diverge.Diverge.svg">icons/org.diverge.Diverge.svg</file>
  </gresource>
</gresources>
