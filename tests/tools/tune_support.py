"""Teaches the small entailment model rule X6's kinds, and what rules a row out (X7, X8):

    python -m tests.tools.tune_support

It learns low-rank changes (LoRA) to the upper layers and writes them to rules/models/support.npz. It needs torch,
which the product does not, and about half an hour of one core. Run fit_conflicts afterwards.
"""

import time
from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import torch
from safetensors.numpy import load_file
from torch.nn import functional

from rules.base.settings import Settings
from rules.models.files import model_files
from rules.models.models import ENTAILER_FILES, SUPPORT_CHANGES
from rules.models.runtime import open_tokenizer
from rules.support.claims import claims
from rules.support.judgement import Kind
from rules.support.reading import pair_of
from rules.text.words import read
from store.base.progress import Progress
from tests.tools.fit_conflicts import SET_ASIDE, comparisons
from tests.tools.fitting import loaded_models
from tests.tools.support_cases import KINDS, framed_cases, written_cases

EPOCHS, FRAMED_PER_EPOCH, BATCH, RATE = 4, 900, 16, 1.5e-3
RANK, FIRST_TUNED, LAYERS, HEADS, WIDTH = 8, 4, 12, 6, 384
# Up to this distance between tokens, DeBERTa's positions are not put in buckets.
MOST_TOKENS, MIDDLE = 128, 256
PARTS = [f"attention.self.{each}_proj" for each in ("query", "key", "value")]
PARTS += ["attention.output.dense", "intermediate.dense", "output.dense"]


class Network:
    """DeBERTa-v3, as rules/models/network.py builds it."""

    def __init__(self, path):
        self.fixed = {name.removeprefix("deberta."): torch.from_numpy(each) for name, each in load_file(path).items()}
        self.places = self.normalised(self.fixed["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        # Its classes are contradiction, entailment and neutral, and each of ours starts from the nearest.
        nearest = [1, 0, 2, 2, 2, 0, 2]
        self.learnt = {name: self.fixed[name][nearest].clone() for name in ("classifier.weight", "classifier.bias")}
        self.learnt["classifier.bias"][2:5] -= 1
        for name in ["pooler.dense", *(f"encoder.layer.{n}.{p}" for n in range(FIRST_TUNED, LAYERS) for p in PARTS)]:
            rows, columns = self.fixed[f"{name}.weight"].shape
            self.learnt[f"{name}.weight.down"] = torch.randn(RANK, columns) / columns**0.5
            self.learnt[f"{name}.weight.up"] = torch.zeros(rows, RANK)
        for each in self.learnt.values():
            each.requires_grad_()

    def normalised(self, state, name):
        return functional.layer_norm(state, (WIDTH,), self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"], 1e-7)

    def linear(self, state, name):
        plain = functional.linear(state, self.fixed[f"{name}.weight"], self.fixed[f"{name}.bias"])
        down, up = (self.learnt.get(f"{name}.weight.{each}") for each in ("down", "up"))
        return plain if down is None else plain.add_(state @ down.T @ up.T)

    def heads(self, state, name):
        return self.linear(state, name).unflatten(-1, (HEADS, -1)).transpose(-2, -3)

    def __call__(self, ids):
        length = ids.shape[1]
        state = self.normalised(self.fixed["embeddings.word_embeddings.weight"][ids], "embeddings.LayerNorm")
        padding, places = (ids == 0)[:, None, None, :] * -1e4, self.places[MIDDLE - length : MIDDLE + length]
        distance = (torch.arange(length)[:, None] - torch.arange(length) + length).expand(len(ids), HEADS, -1, -1)
        for number in range(LAYERS):
            query, key, value, output, inner, outer = (f"encoder.layer.{number}.{each}" for each in PARTS)
            queries, keys = self.heads(state, query), self.heads(state, key)
            scores = queries @ keys.mT + (queries @ self.heads(places, key).mT).gather(-1, distance)
            scores = scores + (keys @ self.heads(places, query).mT).gather(-1, distance.mT).mT
            mixed = (scores * (3 * WIDTH / HEADS) ** -0.5 + padding).softmax(-1) @ self.heads(state, value)
            mixed = mixed.transpose(1, 2).flatten(2)
            if number == LAYERS - 1:
                mixed, state = mixed[:, 0], state[:, 0]
            state = self.normalised(self.linear(mixed, output) + state, output.replace("dense", "LayerNorm"))
            state = self.linear(functional.gelu(self.linear(state, inner)), outer) + state
            state = self.normalised(state, outer.replace("dense", "LayerNorm"))
        pooled = functional.gelu(self.linear(state, "pooler.dense"))
        return functional.linear(pooled, self.learnt["classifier.weight"], self.learnt["classifier.bias"])

    def save(self):
        learnt = {name: each.detach().numpy().astype(np.float16) for name, each in self.learnt.items()}
        np.savez_compressed(SUPPORT_CHANGES, made_for=self.fixed["classifier.weight"][0].numpy(), **learnt)


def varied(cases, random):
    """Each case once, some with a true sentence more in the memory, and some with another matter in the turn."""
    by_turn = defaultdict(list)
    for case in cases:
        by_turn[case.said].append(case)
    staged = {Kind.NOT_ASSERTED, Kind.OTHER_PERSON}
    asides = [said.words for said, own in by_turn.items() if staged.isdisjoint(each.kind for each in own)]
    asides = [each for each in asides if len(each) < 70]
    for case in [*cases, *framed_cases(FRAMED_PER_EPOCH, random)]:
        memory, words = [case.memory], [case.said.words]
        true = [each.memory for each in by_turn.get(case.said, ()) if each.kind is None and each != case]
        if true and len(case.memory) < 70 and random.random() < 0.22:
            memory.insert(random.random() < 0.35, random.choice(true).splitlines()[0])
        if len(words[0]) < 110 and not case.said.before and random.random() < 0.15:
            words.insert(random.random() < 0.5, random.choice(asides))
        joined = " ".join(each + "." * each[-1].isalnum() for each in words) if words[1:] else words[0]
        said = replace(case.said, words=joined.lower() if random.random() < 0.15 else joined)
        yield case._replace(memory="\n".join(memory), said=said)


def support_lessons(cases, random):
    for memory, said, user, kind in varied(cases, random):
        if found := claims(memory, user, read(said.words), lambda _: False):
            yield pair_of(found, said), list(KINDS.values()).index(kind)


def change_lessons(compared, random):
    """The two classes after X6's. Of the many sound pairs that the grammar settles, a few are enough."""
    for each, truth, fold in compared:
        if fold != SET_ASIDE and (truth or not each.is_beside_the_point or random.random() < 0.45):
            first, second = random.sample(each.pair, 2) if each.are_states else each.pair
            first = first.lower().replace("'", "") if not each.are_states and random.random() < 0.15 else first
            yield (first, second), len(KINDS) + (not truth)


def batches(lessons, tokenizer, random):
    """Pairs of like length go together, so that little is padded."""
    encoded = [(tokenizer.encode_batch([pair])[0].ids, label) for pair, label in lessons]
    encoded = sorted(
        (each for each in encoded if len(each[0]) <= MOST_TOKENS), key=lambda each: len(each[0]) + random.random()
    )
    parts = [encoded[at : at + BATCH] for at in range(0, len(encoded), BATCH)]
    for part in random.sample(parts, len(parts)):
        longest = max(len(ids) for ids, _ in part)
        yield torch.tensor([ids + [0] * (longest - len(ids)) for ids, _ in part]), torch.tensor([n for _, n in part])


def main():
    torch.manual_seed(0)
    random, cases = Random(0), [each for each in written_cases() if not each.is_set_aside]
    _, words, weights = model_files(Settings().small_entailment_model, ENTAILER_FILES, Progress())
    network, tokenizer = Network(weights), open_tokenizer(words, 2 * MOST_TOKENS)
    compared = list(comparisons(loaded_models("small")))
    epochs = ([*support_lessons(cases, random), *change_lessons(compared, random)] for _ in range(EPOCHS))
    learn(network, [each for lessons in epochs for each in batches(lessons, tokenizer, random)])


def learn(network, steps):
    optimiser, losses = torch.optim.AdamW(network.learnt.values(), RATE, foreach=True), []
    for step, (ids, labels) in enumerate(steps, 1):
        optimiser.param_groups[0]["lr"] = RATE * min(step / 25, 1, 1.5 * (1 - step / len(steps)))
        # Each of the two questions is judged among its own classes.
        answers, is_support = network(ids), labels < len(KINDS)
        loss = sum(
            functional.cross_entropy(answers[own, at], labels[own] - at.start, reduction="sum", label_smoothing=0.03)
            for own, at in ((is_support, slice(0, len(KINDS))), (~is_support, slice(len(KINDS), None)))
        ) / len(labels)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.learnt.values(), 1)
        optimiser.step()
        losses.append(loss.item())
        if step % 20 == 0 or step == len(steps):
            print(f"{step} of {len(steps)}: loss {np.mean(losses[-20:]):.3f}, {time.process_time():.0f} s", flush=True)
            network.save()


if __name__ == "__main__":
    main()
