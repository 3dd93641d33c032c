"""The built-in judge: a small NLI model reads each statement beside the passages that match it best."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib import import_module
from math import exp, log
from pathlib import Path
from statistics import fmean

import msgspec

from argus_otel.garvis.groundedness.check import check_groundedness
from argus_otel.garvis.groundedness.statements import statements_of
from argus_otel.garvis.groundedness.words import encode, meanings

WEIGHTS = Path(__file__).parent / "data" / "model_check.json"
MAX_STATEMENTS = 32
"""Of a longer answer, the model reads this many, evenly spaced."""

_PASSAGES = 3
_PASSAGE = re.compile(
    r"\S.{0,400}?(?:[.!?](?=\s|\\n)|,(?= ?[\"'][\w ]{1,40}[\"']:)|$)|\S.{400}", re.MULTILINE
)
_FIELD = re.compile(r"""\w["']: ?["'\d\[{tfnTFN]""")
_FEW_FIELDS = 4
_HARD_FAULT = 0.5


class NLIJudge:
    """Its score joins the model's view with the fast score, which is better at values and additions."""

    def __init__(self, model: str) -> None:
        try:
            self._torch, transformers = import_module("torch"), import_module("transformers")
        except ImportError:
            raise ImportError("install argus-otel[nli] for the model check") from None
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(model)
        self._model = transformers.AutoModelForSequenceClassification.from_pretrained(model).eval()
        labels = {name.lower(): index for index, name in self._model.config.id2label.items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise ValueError(f"{model} is no NLI model: its labels are {', '.join(labels)}")
        self._labels = labels["entailment"], labels["contradiction"]
        self._weights = msgspec.json.decode(WEIGHTS.read_bytes(), type=dict[str, float])

    def __call__(self, answer: str, sources: Sequence[str]) -> float | None:
        fast = check_groundedness(answer, sources)
        if fast is None:
            return None
        return blend(self.features(answer, sources, fast.score), self._weights, fast.score)

    def features(self, answer: str, sources: Sequence[str], fast: float) -> dict[str, float]:
        """Empty where the model adds nothing: for a bare code, and for JSON sources, which it misreads."""
        if sum(len(_FIELD.findall(source)) for source in sources) > _FEW_FIELDS:
            return {}
        said = [item.quote for item in statements_of(answer) if item.worded and len(_words(item.text)) > 1]
        if not said:
            return {}
        said = said[:: -(-len(said) // MAX_STATEMENTS)]
        passages = {text: _words(text) for source in sources for text in _PASSAGE.findall(source)}
        counts = Counter(word for words in passages.values() for word in words)
        rarity = {word: log(1 + len(passages) / count) for word, count in counts.items()}
        entailed, contradicted = zip(
            *[self._infer(_premise(statement, passages, rarity), statement) for statement in said],
            strict=True,
        )
        return {
            "bias": 1.0,
            "fast": _log_odds(min(max(fast, 0.05), 0.99)),
            "least_entailed": min(entailed),
            "contradicted": fmean(contradicted),
        }

    def _infer(self, premise: str, statement: str) -> tuple[float, float]:
        """The log-odds of entailment and of contradiction."""
        inputs = self._tokenizer(premise, statement, truncation=True, max_length=512, return_tensors="pt")
        with self._torch.inference_mode():
            chances = self._model(**inputs).logits[0].double().softmax(0).clamp(1e-6, 1 - 1e-6).tolist()
        return _log_odds(chances[self._labels[0]]), _log_odds(chances[self._labels[1]])


def blend(features: dict[str, float], weights: dict[str, float], fast: float) -> float:
    if not features:
        return fast
    score = 1 / (1 + exp(-sum(weights[name] * features[name] for name in weights)))
    # The model cannot excuse a wrong amount or code.
    return score * _HARD_FAULT if fast < _HARD_FAULT else score


def _premise(statement: str, passages: dict[str, set[str]], rarity: dict[str, float]) -> str:
    """The few passages that together hold most of the statement's rarer words, in their own order."""
    words = _words(statement)
    uncovered, chosen = set(words), set[str]()

    def gain(text: str) -> float:
        return sum(
            rarity[word] * (1.2 if word in uncovered else 0.2) for word in sorted(passages[text] & words)
        )

    for _ in range(min(_PASSAGES, len(passages))):
        best = max((text for text in passages if text not in chosen), key=gain)
        if chosen and not gain(best):
            break
        chosen.add(best)
        uncovered -= passages[best]
    return " ".join(text for text in passages if text in chosen)


def _words(text: str) -> set[str]:
    return set(meanings(encode(text)))


def _log_odds(chance: float) -> float:
    return log(chance / (1 - chance))
