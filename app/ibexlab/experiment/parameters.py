"""Choosing a value for each parameter, and the settings that follow from the choice."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import Manifest, Settings, mistake
from ibexlab.experiment.schema import Condition
from ibexlab.experiment.upstream.manifest import refuse_faulty

Parameters = dict[str, str]
Choices = Mapping[str, str | int]

WITH_PLACEHOLDERS = ("sources", "exclude", "include_dirs", "defines", "flags")
"""The keys in whose texts {NAME} stands for a parameter's value."""


class ForbiddenError(InputError):
    """Each value is allowed, but the manifest says that together they make no sense."""


def holds(condition: Condition, parameters: Mapping[str, str]) -> bool:
    return all(parameters[name] in values for name, values in condition.items())


def describe(condition: Mapping[str, str] | Condition) -> str:
    return ", ".join(
        f"{name}={values if isinstance(values, str) else ' or '.join(values)}"
        for name, values in condition.items()
    )


def defaults(manifest: Manifest) -> Parameters:
    return {
        name: parameter.values[0] if parameter.default is None else parameter.default
        for name, parameter in manifest.parameters.items()
    }


def spell(manifest: Manifest, name: str, value: str | int) -> tuple[str, str]:
    """A parameter's name and value as the manifest writes them; letter case may differ."""

    def among(text: str, allowed: list[str], fault: str) -> str:
        alike = [known for known in allowed if known.lower() == text.lower()]
        if text not in allowed and len(alike) != 1:
            raise InputError(fault, suggest(text, allowed))
        return text if text in allowed else alike[0]

    if name in manifest.parameters and str(value) in manifest.parameters[name].values:
        return name, str(value)
    name = among(name, list(manifest.parameters), f"There is no parameter called {name!r}.")
    return name, among(str(value), manifest.parameters[name].values, f"{name} cannot be {value!r}.")


def choose(manifest: Manifest, choices: Choices) -> Parameters:
    """A value for every parameter: the chosen one, or its default."""
    default = defaults(manifest)
    parameters = default | dict(spell(manifest, name, value) for name, value in choices.items())
    for name, parameter in manifest.parameters.items():
        if parameters[name] != default[name] and not holds(parameter.only_when, parameters):
            raise ForbiddenError(
                f"{name}={parameters[name]} has no effect here.",
                f"{name} applies only with {describe(parameter.only_when)}.",
            )
    for rule in manifest.forbid:
        if holds(rule.when, parameters):
            chosen = describe({name: parameters[name] for name in rule.when})
            raise ForbiddenError(f"{chosen} is not a valid combination.", rule.reason)
    return parameters


def applicable(manifest: Manifest, wanted: Mapping[str, str]) -> Parameters:
    """The wanted values, but the default for each that is gone or has no effect beside the rest."""
    default = defaults(manifest)
    chosen = {
        name: wanted[name] if wanted.get(name) in parameter.values else default[name]
        for name, parameter in manifest.parameters.items()
    }
    while without_effect := {
        name: default[name]
        for name, parameter in manifest.parameters.items()
        if chosen[name] != default[name] and not holds(parameter.only_when, chosen)
    }:
        chosen |= without_effect
    return chosen


def settings_for(manifest: Manifest, parameters: Parameters, path: Path) -> Settings:
    """The top of the manifest with every [[case]] that holds laid over it."""
    refuse_faulty(manifest, parameters)
    merged: dict[str, Any] = Settings().model_dump()
    for layer in [manifest, *(case for case in manifest.case if holds(case.when, parameters))]:
        for key, value in layer.model_dump(include=set(merged), exclude_unset=True).items():
            if key in ("inputs", "outputs"):
                for name, changes in value.items():
                    merged[key][name] = _overlay_field(merged[key].get(name, {}), changes)
            elif key in ("vectors", "accepted"):
                merged[key] |= value
            elif isinstance(value, list) and key != "windows":
                merged[key] += value
            else:
                merged[key] = value

    for key in WITH_PLACEHOLDERS:
        merged[key] = [_substitute(text, parameters, key, path) for text in merged[key]]
    merged["defines"] += _parameter_defines(manifest, parameters)
    return Settings.model_validate(merged)


def _overlay_field(field: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A case may turn a variable-length field into a fixed one, and the other way round."""
    replaced = {"size", "min_size", "max_size"} if "size" in changes else set()
    replaced |= {"size"} if "max_size" in changes else set()
    return {key: value for key, value in field.items() if key not in replaced} | changes


def _substitute(text: str, parameters: Parameters, key: str, path: Path) -> str:
    def value(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name not in parameters:
            raise mistake(path, [key], f"{{{name}}} is no parameter", suggest(name, parameters))
        return parameters[name]

    return re.sub(r"\{([A-Za-z_]\w*)\}", value, text)


def _parameter_defines(manifest: Manifest, parameters: Parameters) -> Iterator[str]:
    for name, value in parameters.items():
        mapping = manifest.parameters[name].defines
        if mapping is not None:
            yield from mapping.get(value, [])
            continue
        yield f"{name}={value}"
        # The preprocessor cannot compare words, so a word also gets a macro of its own.
        if not re.fullmatch(r"-?\d+", value):
            yield re.sub(r"\W", "_", f"{name}_{value.upper()}", flags=re.ASCII) + "=1"


def macro_name(define: str) -> str:
    return re.split("[=(]", define)[0]


def parameter_macros(manifest: Manifest) -> Iterator[tuple[str, str, str]]:
    """Each macro that a parameter can define, with that parameter and the value that does."""
    for name, parameter in manifest.parameters.items():
        for value in parameter.values:
            for define in _parameter_defines(manifest, {name: value}):
                yield macro_name(define), name, value
