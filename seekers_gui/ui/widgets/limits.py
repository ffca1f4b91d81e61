"""When a run of the crawl stops."""

from PySide6.QtWidgets import QCheckBox, QGridLayout, QSpinBox, QWidget

from seekers_gui.core.events import RunOptions
from seekers_gui.project.preferences import Preferences
from seekers_gui.ui.widgets.basics import label

_LIMITS = {
    "max_pages": ("After visiting", "pages", 1000),
    "max_relevant": ("When the corpus has", "relevant pages", 500),
    "max_minutes": ("After", "minutes", 60),
    "min_yield": ("When the yield falls below", "relevant pages in 1,000", 20),
}


class Limits(QWidget):
    """Starts from the limits that the user chose last."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.setAccessibleName("Limits")
        self.switches: dict[str, QCheckBox] = {}
        self.amounts: dict[str, QSpinBox] = {}
        last = preferences.get("limits", {"max_pages": _LIMITS["max_pages"][2]})
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(10)
        grid.setColumnStretch(2, 1)
        for at, (name, (before, unit, usual)) in enumerate(_LIMITS.items()):
            switch = self.switches[name] = QCheckBox(before)
            amount = self.amounts[name] = QSpinBox(minimum=1, maximum=1000 if name == "min_yield" else 10**9)
            amount.setValue(last.get(name) or usual)
            amount.setAccessibleName(f"{before} so many {unit}")
            amount.setFixedWidth(100)
            amount.setEnabled(bool(last.get(name)))
            switch.setChecked(bool(last.get(name)))
            switch.toggled.connect(amount.setEnabled)
            for place, part in enumerate((switch, amount, label(unit, "muted"))):
                grid.addWidget(part, at, place)

    def settle(self) -> RunOptions:
        """Also remembers them."""
        chosen = {name: self.amounts[name].value() * switch.isChecked() for name, switch in self.switches.items()}
        self._preferences.put("limits", chosen)
        return RunOptions(chosen["max_pages"], chosen["max_relevant"], chosen["max_minutes"], chosen["min_yield"])
