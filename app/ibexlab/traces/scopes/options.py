"""A driver's options are a dataclass, declared as all others are. Their values arrive as text."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import ChoiceOption, Option, QuantityOption, SwitchOption, options_of

_Declared = TypeVar("_Declared")

_OFF_ON = "off", "on"

GAIN = "gain"
"""An option of this name, in dB, is one that a preview can set."""

TriggerWait = Annotated[
    float,
    QuantityOption(
        "How long after a run's end the trigger counts as missed.", least=0.001, most=3600, unit="s"
    ),
]
TriggerLevel = Annotated[
    float,
    QuantityOption(
        "The trigger level. The pin swings from 0 to 3.3 V.",
        label="Trigger level",
        least=-10,
        most=10,
        step=0.1,
        unit="V",
    ),
]


def parsed(declaration: Callable[..., _Declared], given: Mapping[str, str]) -> _Declared:
    """Refuses a name that is not declared, since a misspelt option would silently do nothing."""
    declared = options_of(declaration)
    for name in given:
        if name not in declared:
            cause = f"This scope has no option called {name!r}."
            raise InputError(cause, suggest(name, list(declared)))
    return declaration(**{name: _value(declared[name], text) for name, text in given.items()})


def allowed(option: Option) -> str:
    """The values that an option takes, in words, or nothing if it does not say."""
    if isinstance(option, QuantityOption):
        return option.range
    if isinstance(option, SwitchOption):
        return ", ".join(_OFF_ON)
    return ", ".join(option.choices) if isinstance(option, ChoiceOption) else ""


def _value(option: Option, text: str) -> Any:
    if isinstance(option, SwitchOption):
        return _value(ChoiceOption("", name=option.name, choices=_OFF_ON), text) == "on"
    word = text.strip()
    if isinstance(option, ChoiceOption):
        word = next((each for each in option.choices if each.lower() == word.lower()), word)
    try:
        return option.check(option.parse([word]))
    except InputError as error:
        remedy = f"Allowed: {values}." if (values := allowed(option)) else error.remedy
        raise InputError(f"The scope's {option.name} cannot be {text!r:.40}.", remedy) from None
