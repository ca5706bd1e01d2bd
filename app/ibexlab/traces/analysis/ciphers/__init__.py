"""The bundled attacks. Each is a function of the same kind as a user's."""

from ibexlab.traces.analysis.attack import Attack
from ibexlab.traces.analysis.ciphers import aes, ascon, present

BUNDLED: dict[str, Attack] = {
    each.name: each for each in aes.ATTACKS + present.ATTACKS + ascon.ATTACKS
}
