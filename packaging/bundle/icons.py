"""The app's icon in each platform's form."""

import os
import shutil
from importlib import resources
from pathlib import Path

from PySide6.QtGui import QGuiApplication, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SIZES = (16, 32, 48, 64, 128, 256, 512)


def write(folder: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application = QGuiApplication.instance() or QGuiApplication([])
    folder.mkdir(parents=True, exist_ok=True)
    drawing = shutil.copyfile(
        str(resources.files("seekers_resources") / "icons" / "seekers.svg"), folder / "seekers.svg"
    )
    for name, size in {**{f"{size}.png": size for size in SIZES}, "seekers.ico": 256, "seekers.icns": 512}.items():
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(drawing)).render(painter)
        if not image.save(str(folder / name)):
            raise OSError(f"Qt could not write {name}")
