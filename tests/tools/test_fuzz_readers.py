"""The fuzzer's harness, without Atheris: it notices a fault, and the readers give it none."""

import random

import pytest

from tools.fuzz_readers import READERS, Campaign, change_tokens, seeds


def test_the_shortest_input_of_a_finding_is_kept(tmp_path):
    campaign = Campaign(lambda text: {}[text], tmp_path, 0)
    for data in (b"longer", b"long", b"longest"):
        campaign.run(data)
    [name] = campaign.findings
    assert (tmp_path / name).read_bytes() == b"long"


@pytest.mark.parametrize("language", READERS)
def test_changed_seeds_give_a_module_or_an_error(language, tmp_path):
    campaign = Campaign(READERS[language](), tmp_path, 0)
    dice, donors = random.Random(1), list(seeds(language))
    for _ in range(300):
        campaign.run(change_tokens(dice.choice(donors), dice.choice(donors), dice))
    assert campaign.findings == {}
