import random
import tomllib
from itertools import permutations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from argus_otel.cli.shown import masked
from argus_otel.runs.learn import learn_routes
from argus_otel.runs.run import Fault, Outcome, Run
from tests.cli.support import lines, run, run_id


def runs(count, path, correct=True, **more):
    return [Run(id="", workflow="", path=tuple(path), outcome=Outcome(correct), **more)] * count


def learned(*groups):
    routes = learn_routes([one for group in groups for one in group], limit=5)
    return ["".join(s if isinstance(s, str) else f"({''.join(s)})" for s in r.reference) for r in routes]


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ([runs(60, "abcde"), runs(30, "abcxe"), runs(3, "vwxyz")], ["abcde", "abcxe"]),
        ([runs(30, "abcde"), runs(70, "abccde")], ["abcde"]),
        ([runs(70, "abcbde"), runs(5, "abcde")], ["abcbde"]),
        ([runs(70, "abcde"), runs(20, "abxcde"), runs(15, "abde"), runs(15, "bacde")], ["abcde"]),
        ([runs(70, "abxcde"), runs(30, "abcde")], ["abxcde", "abcde"]),
        ([runs(60, "abcde"), runs(140, "abcde", False), runs(40, "abxde")], ["abxde"]),
        ([runs(60, "abcde", faults=(Fault("tool", "b", True),)), runs(9, "xy")], ["xy"]),
        ([runs(5, "abcde", faults=(Fault("model", "b", True),))], ["abcde"]),
        ([runs(9, "ab", escalated=True), runs(9, "a", partial="incomplete"), runs(9, "b", False)], []),
        ([runs(5, ["a", *order, "e"]) for order in permutations("bcd")], ["a(bcd)e"]),
    ],
    ids="choices rework needed-repeat slips shorter often-wrong faults rate-limit nothing parallel".split(),
)
def test_which_routes_are_learned(groups, expected):
    assert learned(*groups) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_path_is_found_when_most_runs_stray(seed):
    chance, noisy = random.Random(seed), []
    for _ in range(2000):
        path = list("abcdefghijklmn")
        while chance.random() < 0.8:
            place = chance.randrange(len(path))
            path[place : place + 1] = chance.choice(
                [[], [path[place]] * 2, [path[place], chance.choice("xyz")]]
            )
        noisy += runs(1, path, chance.random() < 0.8)
    assert learned(noisy) == ["abcdefghijklmn"]


def test_the_output_is_a_config_that_keeps_the_ignored_steps(cli):
    paths = {"dental": ["check", "read", "submit"], "surgery": ["approve", "submit", "read"], None: []}
    made = [run(path, root={"argus.run.kind": kind}) for kind, path in paths.items()]
    outcomes = cli.write("out.csv", "run_id,correct\n" + "".join(f"{run_id(one)},yes\n" for one in made))
    config = cli.write("old.toml", '[runs]\nignore = ["re*"]\n')
    printed = cli(
        "learn", cli.write("traces", lines(*made)), "--outcomes", outcomes, "--config", config
    ).stdout
    assert "# support 1; correct in 1 of the 1 that took it" in printed
    assert tomllib.loads(printed)["workflows"]["claims"]["kinds"]["dental"]["references"] == [
        ["check", "submit"]
    ]
    assert (
        cli.card(lines(*made), "--config", cli.write("new.toml", printed))["workflows"][0]["exact_runs"] == 3
    )


_NAMES = st.text(min_size=1).filter(lambda name: masked(name) == name)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(_NAMES, _NAMES, st.lists(_NAMES | st.sampled_from(['"]\n[phi]', "\\", "\x7f\U0001f600"]), max_size=3))
def test_any_names_make_a_config_that_loads_and_matches(cli, name, kind, path):
    traces = lines(run(path, True, name=name, root={"argus.run.kind": kind}))
    printed = cli("learn", cli.write("traces", traces)).stdout
    assert cli.card(traces, "--config", cli.write("new.toml", printed))["workflows"][0]["asf"] == 1


def test_identifiers_in_names_are_masked(cli):
    made = [run(["mail jo@example.org"], True, name=f"SSN 536-90-427{digit}") for digit in (1, 2)]
    printed = cli("learn", cli.write("traces", lines(*made))).stdout
    assert tomllib.loads(printed) == {"workflows": {"SSN [SSN]": {"references": [["mail [EMAIL]"]]}}}
    assert "masked" in printed


def test_inferred_outcomes_teach_nothing(cli):
    assert "none of the 1 runs is recorded as correct" in cli.refusal(
        "learn", cli.write("traces", lines(run()))
    )
