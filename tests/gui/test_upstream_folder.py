"""An upstream folder in the window."""

from upstream.toy_schemes import AEAD, edited, inside


def test_a_collection_opens_runs_and_explains_a_broken_member(launch, make_experiment):
    broken = edited(AEAD, "NPUBBYTES 2", "NPUBBYTES two")
    user = launch(make_experiment(inside("ref", AEAD) | inside("broken", broken)))
    user.run()
    assert "match the reference" in user.shown()
    user.pick(user.window.parameters.lists["IMPL"], "broken")
    assert "CRYPTO_NPUBBYTES is two" in user.shown()
    user.pick(user.window.parameters.lists["IMPL"], "ref")
    user.pick(user.window.parameters.lists["DIRECTION"], "decrypt")
    user.run()
    assert "match the reference" in user.shown()
