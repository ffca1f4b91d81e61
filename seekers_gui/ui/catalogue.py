"""The views, and the dialogs of an open project. Each is imported when it is first wanted."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    """For `Session.show`. It also names the icon, where the entry is in the sidebar."""
    title: str
    place: str
    """Module and class. A view is made with the session, and a dialog with the session and the window."""
    menu: str = ""
    keys: str = ""

    def load(self) -> Any:
        module, _, name = self.place.partition(":")
        return getattr(import_module(f"seekers_gui.ui.{module}"), name)


VIEWS: tuple[Entry, ...] = (
    Entry("overview", "Overview", "views.overview:OverviewView"),
    Entry("review", "Review", "views.review:ReviewView"),
    Entry("pages", "Pages", "views.pages:PagesView"),
    Entry("frontier", "Frontier", "views.frontier:FrontierView"),
    Entry("hosts", "Hosts", "views.hosts:HostsView"),
    Entry("traps", "Traps", "views.traps:TrapsView"),
    Entry("graph", "Graph", "graph.view:GraphView"),
)

DIALOGS: tuple[Entry, ...] = (
    Entry("topic", "&Examples and terms…", "dialogs.topic:TopicDialog", "Topic", "Ctrl+T"),
    Entry("start", "&Start…", "dialogs.start:StartDialog", "Crawl", "Ctrl+R"),
    Entry("add-seeds", "&Add seeds…", "dialogs.seeds:AddSeedsDialog", "Crawl", "Ctrl+L"),
    Entry("find-seeds", "&Find seeds…", "dialogs.find_seeds:FindSeedsDialog", "Crawl", "Ctrl+Shift+F"),
    Entry("why", "&What became of a URL…", "dialogs.why:WhyDialog", "Crawl"),
    Entry("outlook", "When to st&op…", "dialogs.outlook:OutlookDialog", "Crawl"),
    Entry("compare", "&Compare strategies…", "dialogs.compare:CompareDialog", "Crawl"),
    Entry("settings", "Se&ttings…", "dialogs.settings:SettingsDialog", "Crawl", "Ctrl+,"),
    Entry("export", "&Export…", "dialogs.export:ExportDialog", "Corpus", "Ctrl+E"),
    Entry("refresh", "Re&fresh…", "dialogs.refresh:RefreshDialog", "Corpus", "F5"),
    Entry("changes", "&Changes…", "dialogs.changes:ChangesDialog", "Corpus", "Ctrl+Shift+C"),
    Entry("subscriptions", "&Watched…", "dialogs.subscriptions:SubscriptionsDialog", "Corpus"),
    Entry("pack", "&Pack for a colleague…", "dialogs.packing:PackDialog", "Corpus"),
    Entry("consent", "Consent", "dialogs.packing:ConsentDialog"),
    Entry("versions", "Versions", "dialogs.changes:VersionsDialog"),
    Entry("audit", "&Audit…", "dialogs.audit:AuditDialog", "Corpus"),
    Entry("snapshots", "&Snapshots…", "dialogs.snapshots:SnapshotsDialog", "Corpus"),
    Entry("datasheet", "&Datasheet…", "dialogs.datasheet:DatasheetDialog", "Corpus"),
    Entry("erase", "E&rase a page or a site…", "dialogs.erase:EraseDialog", "Corpus"),
)
