"""LightGBM, without the scikit-learn that it would load where that is installed, in half a second."""

import sys

_blocked = "sklearn" not in sys.modules
if _blocked:
    sys.modules["sklearn"] = None  # type: ignore[assignment]
try:
    import lightgbm as lightgbm
finally:
    if _blocked:
        del sys.modules["sklearn"]
