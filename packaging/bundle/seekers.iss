; The Windows installer, for Inno Setup 6. build.py defines Version and Frozen.

[Setup]
AppId=app.seekers.Seekers
AppName=Seekers
AppVersion={#Version}
DefaultDirName={autopf}\Seekers
DisableProgramGroupPage=yes
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesAllowed=x64compatible
ArchitecturesInstallIn64BitMode=x64compatible
UninstallDisplayIcon={app}\seekers-window.exe
ChangesAssociations=yes
Compression=lzma2
SolidCompression=yes
WizardStyle=modern

[InstallDelete]
; An earlier version's libraries must not be mixed with these.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "{#Frozen}\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\Seekers"; Filename: "{app}\seekers-window.exe"

[Registry]
Root: HKA; Subkey: "Software\Classes\.seekers"; ValueType: string; ValueData: "Seekers.Project"; Flags: uninsdeletevalue
Root: HKA; Subkey: "Software\Classes\Seekers.Project"; ValueType: string; ValueData: "Packed Seekers project"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\Seekers.Project\shell\open\command"; ValueType: string; ValueData: """{app}\seekers-window.exe"" gui ""%1"""

[Run]
Filename: "{app}\seekers-window.exe"; Description: "Open Seekers"; Flags: nowait postinstall skipifsilent
