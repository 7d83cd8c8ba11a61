"""Serve MathJax and the typeface from the site itself, so that a browser calls no one else."""

import shutil
from pathlib import Path

from sphinx.application import Sphinx

# folder in _static -> (npm package, the files of it that are served)
PACKAGES = {
    "mathjax": ("mathjax", ["es5/tex-chtml-full.js", "es5/output/chtml/fonts/woff-v2/*"]),
    "inter": ("@fontsource-variable/inter", ["wght*.css", "files/*-wght-*"]),
}


def copy(app: Sphinx) -> None:
    for folder, (package, patterns) in PACKAGES.items():
        installed = Path(app.srcdir, "node_modules", package)
        shutil.copy(installed / "LICENSE", _made(Path(app.outdir, "_static", folder)))
        for file in (file for pattern in patterns for file in installed.glob(pattern)):
            inside = file.parent.relative_to(installed)
            shutil.copy(file, _made(Path(app.outdir, "_static", folder, inside)))


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def empty_icon_script(app: Sphinx, _error: Exception | None) -> None:
    """The theme loads its icons twice, as a font and as a 540 kB script. Keep the font."""
    for script in Path(app.outdir).glob("_static/scripts/fontawesome.js"):
        script.write_text("")


def always_write_a_page(app: Sphinx, _env: object) -> list[str]:
    """Sphinx copies changed styles and scripts only if it has a page to write."""
    return [app.config.root_doc]


def setup(app: Sphinx) -> None:
    app.connect("env-updated", always_write_a_page)
    app.connect("build-finished", empty_icon_script)
    app.connect("builder-inited", copy)
