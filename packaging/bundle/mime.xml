<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-seekers-project">
    <comment>Packed Seekers project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="app.seekers.Seekers"/>
    <glob pattern="*.seekers"/>
  </mime-type>
</mime-info>
