"""Finds the model in a module that the config names."""

from importlib import import_module

from optreport.errors import InputError
from optreport.study.model import Model

_RETIRED = "optreport.study.jobs"  # it held run_model in version 0.1


def model_in(module_name: str, key: str) -> Model:
    """Returns the module's MODEL. `key` is its place in the config, for messages."""
    advice = f"config: {key} names {module_name}, which must define MODEL = Model(…) at its top level"
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if error.name == _RETIRED:
            raise InputError(f"{advice}, in place of importing and calling run_model") from None
        raise InputError(
            f"config: {key} needs the module {error.name}, which is not on Python's path"
        ) from None
    model = getattr(module, "MODEL", None)
    if not isinstance(model, Model):
        raise InputError(advice)
    return model
