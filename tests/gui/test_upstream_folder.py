"""An upstream folder in the window."""

import pytest

from upstream.toy_schemes import AEAD, KEM, KEM_FOLDER, edited, inside


@pytest.mark.slow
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


def test_the_editor_opens_the_chosen_scheme_and_not_its_kat_generator(launch, make_experiment):
    files = AEAD | {"a_helper.c": "int helper;\n"}
    user = launch(make_experiment(inside("opt", files) | inside("ref", files)))
    assert "crypto_aead_decrypt" in user.editor.toPlainText()
    assert [each.path.parent.name for each in user.window.workbench.documents] == ["ref"]


def test_an_empty_input_is_no_fault_while_the_generator_fills_it(launch, make_experiment):
    user = launch(make_experiment(KEM) / KEM_FOLDER)
    user.pick(user.window.parameters.lists["OPERATION"], "decapsulate")
    assert "Takes" not in user.shown()
    assert "Generated" in user.field("ct").placeholderText()
    user.fill(user.field("sk"), "00" * 20)
    assert "Takes 5 bytes, but has 0 bytes" in user.shown()
    user.click(user.page.inputs.examples)
    assert "Takes" not in user.shown()
