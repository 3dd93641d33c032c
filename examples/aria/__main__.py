"""argus-otel run --config examples/aria/argus.toml -- python -m examples.aria"""

import argparse
import os
import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack
from itertools import count, islice

import openai

from examples.aria import stand_in
from examples.aria.claims import LEAKY_CLAIM, make_claim
from examples.aria.remote import remote_specialists
from examples.aria.serving import serving
from examples.aria.specialists import Team
from examples.aria.supervisor import process


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m examples.aria", description="Process invented claims.")
    parser.add_argument("--claims", type=int, default=40, help="how many; 0 goes on until stopped")
    parser.add_argument("--pause", type=float, default=0, help="seconds between claims")
    parser.add_argument("--split", action="store_true", help="put the specialists in two other processes")
    parser.add_argument("--no-leak", action="store_true", help="leave out the note that names a patient")
    parser.add_argument("--model", help="use this model at OPENAI_BASE_URL, with OPENAI_API_KEY")
    return parser.parse_args()


def connect(model: str | None, stack: ExitStack) -> dict:
    if model:
        return {
            "base_url": os.environ.get("OPENAI_BASE_URL"),
            "api_key": os.environ.get("OPENAI_API_KEY"),
            "models": dict.fromkeys(stand_in.MODELS, model),
        }
    print("ARIA is talking to a scripted stand-in, not a model. Its claims and prices are invented.")
    url = stack.enter_context(serving(stand_in.respond))
    return {"base_url": url, "api_key": "unused", "models": stand_in.MODELS}


def main() -> None:
    options = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that the SDK exports what it holds
    if not options.no_leak and not 0 < options.claims < LEAKY_CLAIM:
        print(f"Claim {LEAKY_CLAIM} names an invented patient on purpose, which fails the safety gate.")
    outcomes: Counter[bool | None] = Counter()
    with ExitStack() as stack:
        endpoint = connect(options.model, stack)
        team = Team(**endpoint)
        consult = stack.enter_context(remote_specialists(2, endpoint)) if options.split else team.consult
        for number in islice(count(1), options.claims or None):
            try:
                paid = process(make_claim(number, leak=not options.no_leak), team, consult)
            except (openai.APIError, OSError, ValueError, LookupError, TypeError) as error:
                print(f"Claim {number} stopped, with no usable answer from the model: {error!r}")
                paid = False
            outcomes[paid] += 1
            time.sleep(options.pause)
    print(f"Claims: {outcomes[True]} paid, {outcomes[False]} not paid, {outcomes[None]} undecided.")


main()
