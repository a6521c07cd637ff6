"""Where the workflow, the templates and the default config are, in a checkout or in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE / "assets" if (PACKAGE / "assets").is_dir() else PACKAGE.parents[1]
TEMPLATES = ROOT / "templates"
CONFIG = ROOT / "config"

# Relative to the build's working directory. Losing it costs time only.
CACHE = Path("results/.cache")
