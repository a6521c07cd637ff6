"""From the options --config and --configfile to the config of a request."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from optreport.config import merged, read_config
from optreport.errors import InputError

# Snakemake would turn the student number 0417 into 417.
_TEXT_KEYS = ("title", "author", "variant")


def config_from(
    files: Sequence[Path], entries: Sequence[str], base: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Merges the files, and then the `key=value` entries, into `base`.

    We read the files ourselves, since Snakemake takes `010` for 8 and drops a block that is given twice.
    """
    config = _plain(base or {})
    for file in files:
        config = merged(config, read_config(file))
    if entries:
        from optreport.engine.snakemake.internals import parse_config

        try:
            parsed = _plain(parse_config(entries))
        except ValueError as error:
            raise InputError(f"--config: {error}") from None
        for key, _, text in (entry.partition("=") for entry in entries):
            if key in _TEXT_KEYS and text and not isinstance(parsed[key], Mapping):
                parsed[key] = text
        config = merged(config, parsed)
    return config


def _plain(value: Any) -> Any:
    """Snakemake's config has ordered dicts and lists of its own."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
