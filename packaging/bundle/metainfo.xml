<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.seekers.Seekers</id>
  <name>Seekers</name>
  <summary>Crawl the web for a corpus on your topic</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Give Seekers a few example documents and some pages to start from. It crawls the web for more like them, politely,
      and learns from the pages that you label.
    </p>
    <p>The corpus is exported with the provenance, audit and datasheet that a paper needs.</p>
  </description>
  <launchable type="desktop-id">app.seekers.Seekers.desktop</launchable>
  <provides>
    <binary>seekers</binary>
    <mediatype>application/x-seekers-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="{version}" date="{date}"/>
  </releases>
</component>
