<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.diverge.Diverge" path="/org/diverge/Diverge/">
    <key name="width" type="i">
      <default>0</default>
      <summary>The window's width, or 0 for one that suits the screen</summary>
    </key>
    <key name="height" type="i">
      <default>0</default>
      <summary>The window's height, or 0 for one that suits the screen</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximised</summary>
    </key>
    <key name="last" type="(ss)">
      <default>('', '')</default>
      <summary>The last suite's name or path, and the settings that were chosen for it, as JSON</summary>
    </key>
    <key name="reopen" type="b">
      <default>true</default>
      <summary>Whether to start with the last suite and its settings</summary>
    </key>
    <key name="color-scheme" type="s">
      <choices>
        <choice value="default"/>
        <choice value="prefer-light"/>
        <choice value="prefer-dark"/>
        <choice value="force-light"/>
        <choice value="force-dark"/>
      </choices>
      <default>'default'</default>
      <summary>The light or dark style</summary>
    </key>
    <key name="live-preview" type="b">
      <default>true</default>
      <summary>Whether a slider takes the whole ascent again while it moves</summary>
    </key>
    <key name="rest-seconds" type="d">
      <range min="1" max="60"/>
      <default>3</default>
      <summary>How long the automatic demonstration stays on each finding</summary>
    </key>
    <key name="runtime" type="s">
      <choices>
        <choice value="diverge"/>
        <choice value="onnxruntime"/>
        <choice value="command"/>
      </choices>
      <default>'diverge'</default>
      <summary>What gives the candidate's answers in a comparison</summary>
    </key>
    <key name="runtime-command" type="s">
      <default>''</default>
      <summary>The program that does so under the choice "command", with its arguments</summary>
    </key>
    <key name="tour-offered" type="b">
      <default>false</default>
      <summary>Whether the tour has been offered</summary>
    </key>
  </schema>
</schemalist>
