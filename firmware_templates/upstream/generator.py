"""Valid inputs for an operation of a harness, made by the operations that come before it."""

from ibexlab import InputError, Session

EXAMPLE_BYTES = 16
SEED_BYTES = 48

# This file is loaded anew for each configuration.
_SESSIONS = {}
_KEYS = {}


def generator(rng, parameters, draft, length, configuration):
    def run(choice, **inputs):
        if (outputs := _outputs(configuration, choice, inputs)) is None:
            raise InputError(f"The implementation fails with {choice}, which makes the inputs.")
        return outputs

    def text_within(field, overhead):
        """As much of the draft as comes to its length with the overhead."""
        drafted = draft[field.name]
        # The draft of the typical input is as long as can be, since the field has no example.
        if length is None and len(drafted) == field.max_size:
            return drafted[:EXAMPLE_BYTES]
        return drafted[overhead:] if len(drafted) >= overhead else drafted

    primary = configuration.interface.input(configuration.interface.primary)
    if "DIRECTION" in parameters:
        plain = draft | {"data": text_within(primary, primary.min_size)}
        return {"data": run("DIRECTION=encrypt", **plain)["result"]}

    # One key pair for all inputs: an attack needs that, and the time may depend on the public key.
    if not _KEYS:
        _KEYS.update(run("OPERATION=keypair", seed=bytes(range(SEED_BYTES))))
    pk, sk, coins = _KEYS["pk"], _KEYS["sk"], rng.randbytes(SEED_BYTES)
    if parameters["OPERATION"] in ("encapsulate", "sign"):
        return {name: key for name, key in _KEYS.items() if name in draft}
    if parameters["OPERATION"] == "decapsulate":
        ct = run("OPERATION=encapsulate", pk=pk, coins=coins)["ct"]
        mixed = parameters["CIPHERTEXTS"] == "mixed" and rng.random() < 0.5
        return {"sk": sk, "ct": _flipped(ct, rng) if mixed else ct}

    overhead = primary.max_size - configuration.interface.outputs[0].max_size
    sm = run("OPERATION=sign", sk=sk, coins=coins, msg=text_within(primary, overhead))["sm"]
    # The reference is the same C, and would agree with a program that accepts anything.
    if _outputs(configuration, "OPERATION=open", {"pk": pk, "sm": _flipped(sm, rng)}):
        raise InputError("crypto_sign_open accepts a signed message with a flipped bit.")
    return {"pk": pk, "sm": sm}


def _flipped(value, rng):
    bit = rng.randrange(8 * len(value))
    return (int.from_bytes(value, "little") ^ 1 << bit).to_bytes(len(value), "little")


def _outputs(configuration, choice, inputs):
    """The output fields under another choice: the reference's or the simulator's; or None."""
    name, value = choice.split("=")
    parameters = configuration.parameters | {name: value}
    parameters.pop("CIPHERTEXTS", None)
    if choice not in _SESSIONS:
        _SESSIONS[choice] = Session(
            configuration.experiment,
            parameters=parameters,
            flags=configuration.extra_flags,
            core=configuration.core,
            keep_history=False,
        )
    session = _SESSIONS[choice]
    if session.reference:
        joined = session.reference(inputs, 0)
    else:
        with session.on("sim") as simulated:
            result = simulated.run(fields=inputs)
        joined = result.output if result.status == "ok" else None
    return None if joined is None else _split(joined, session.configuration.interface.outputs)


def _split(joined, fields):
    """Only the last output of a harness varies in length."""
    found = {}
    for field in fields:
        found[field.name], joined = joined[: field.max_size], joined[field.max_size :]
    return found
