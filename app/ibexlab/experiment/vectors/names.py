"""Which keys of a vector file stand for which fields of a program."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ibexlab.experiment.interface import Field, Interface
from ibexlab.experiment.vectors.file import plain_key

# Names that mean the same in the published files.
PLAINTEXT = ("plaintext", "pt", "payload", "msg", "message")
CIPHERTEXT = ("ciphertext", "ct")
DIGEST = ("md", "digest", "mac")
SIDE_INPUTS = (("key", "k"), ("iv", "nonce", "npub"), ("ad", "adata", "aad", "associateddata"))
TAG = "tag"
VERDICT = "result"
TAG_LENGTH = "tlen"
BLOCK_LENGTH = "blocklen"
EXIT_CODE = "exitcode"
_ANY_INPUT = ("input", "in")
_ANY_OUTPUT = ("output", "out", "expected", "expectedoutput", "expectedresult")
ANSWERS = (*PLAINTEXT, *CIPHERTEXT, *DIGEST, TAG, VERDICT, *_ANY_OUTPUT)
"""The keys under which a file may give an answer, whichever way the program works."""

JOINED = ""
"""In place of a field's name: all the outputs, one after the other."""


class FieldKeys:
    """For each field, the keys that may hold its value, the best first."""

    def __init__(
        self, interface: Interface, aliases: Mapping[str, Sequence[str]], direction: str
    ) -> None:
        self._aliases = aliases
        fields = interface.inputs + interface.outputs
        claimed = {key for field in fields for key in self.own(field.name)}

        def keys(field: Field, usual: Sequence[str]) -> list[str]:
            alike = next((names for names in SIDE_INPUTS if {*self.own(field.name)} & {*names}), ())
            return [*self.own(field.name), *(k for k in (*usual, *alike) if k not in claimed)]

        texts = (PLAINTEXT, CIPHERTEXT + DIGEST)
        text_in, text_out = texts if direction == "encrypt" else texts[::-1]
        self.inputs = {
            field.name: keys(field, text_in + _ANY_INPUT if field.name == interface.primary else ())
            for field in interface.inputs
        }
        # An output may have the name of an input, whose value is not what to expect.
        of_inputs = {key for keys in self.inputs.values() for key in keys}
        self.outputs = {
            field.name: [key for key in keys(field, ()) if key not in of_inputs]
            for field in interface.outputs
        }
        self.outputs[JOINED] = [key for key in text_out + _ANY_OUTPUT if key not in claimed]
        self.known = of_inputs.union(*self.outputs.values())
        self.tag = next((field for field in fields if TAG in self.own(field.name)), None)

    def own(self, name: str) -> list[str]:
        """The keys that the manifest gives a field or a parameter, then its own name."""
        return [plain_key(key) for key in (*self._aliases.get(name, ()), name)]
