import threading
from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest

from hubbub.acoustic.gmm import Gmm
from hubbub.acoustic.scorer import log_likelihoods
from hubbub.kaldi.fst import assemble, make_arcs, write_fst
from hubbub.kaldi.lattice import Place, best_alignment, best_words, weighted, write_lattice
from hubbub.search import viterbi
from hubbub.search.trellis import Beams
from hubbub.search.viterbi import Observations, Search
from hubbub.workers import Workers

FRAMES, STATES, IDS = 4, 4, 5


def small_case(seed, views):
    """A graph with loops and with epsilon arcs that lead only onwards, and an utterance in some views."""
    random = np.random.default_rng(seed)
    sources, labels = random.integers(0, STATES, 11), random.integers(0, IDS, 11)
    targets = random.integers(0, STATES, 11)
    labels[(labels == 0) & (targets <= sources)] = 1
    arcs = make_arcs(labels, random.integers(0, 3, 11), random.uniform(0, 2, 11), targets)
    graph = assemble(sources, arcs, random.uniform(0, 1, STATES), 0)
    hmms = SimpleNamespace(pdf=np.arange(IDS, dtype=np.int32) - 1, opens_phone=np.arange(IDS) % 2 == 0)
    gmm = Gmm(np.arange(IDS), np.ones(IDS - 1), random.normal(size=(IDS - 1, 3)), np.ones((IDS - 1, 3)))
    frames, bonus = random.normal(size=(views, FRAMES, 3)), random.normal(size=(FRAMES, views))
    return graph, hmms, gmm, Observations(frames.astype(np.float32), bonus.astype(np.float32))


def walks(graph, state, frames):
    final, first, count, _, _ = graph.states[state].tolist()
    if not frames:
        yield (), final
    for label, _, weight, target in graph.arcs[first : first + count].tolist():
        if frames or not label:
            for labels, cost in walks(graph, target, frames - bool(label)):
                yield (label,) * bool(label) + labels, weight + cost


def brute_force(graph, hmms, gmm, observations, switch_cost, within_phones):
    """The cost of every pair of a path and a timeline."""
    scores = (
        np.stack([log_likelihoods(gmm, frames) for frames in observations.frames])
        + observations.bonus.T[:, :, None]
    )
    for (labels, cost), timeline in product(
        walks(graph, 0, FRAMES), product(range(len(scores)), repeat=FRAMES)
    ):
        switches = [t + 1 for t, (before, after) in enumerate(pairwise(timeline)) if before != after]
        if within_phones or all(hmms.opens_phone[labels[t]] for t in switches):
            acoustic = scores[timeline, range(FRAMES), hmms.pdf[list(labels)]].sum()
            yield cost + 0.5 * (switch_cost * len(switches) - acoustic), labels, timeline


@pytest.mark.parametrize("within_phones", [True, False])
@pytest.mark.parametrize("seed", range(24))
def test_the_joint_search_finds_the_best_of_all_paths_and_timelines(seed, within_phones):
    graph, hmms, gmm, observations = small_case(seed, views=1 + seed % 3)
    switch_cost = [0.0, 1.0, 4.0, 50.0][seed % 4]
    switching = observations._replace(
        switch_cost=switch_cost, switching="frame" if within_phones else "phone"
    )
    path = Search(graph, hmms).best_path(switching, gmm, Beams(1000.0, acoustic_scale=0.5))
    best = min(brute_force(graph, hmms, gmm, observations, switch_cost, within_phones), default=None)
    if best is None:
        assert path is None
    else:
        assert path.cost == pytest.approx(best[0], abs=1e-3)
        assert (tuple(path.alignment), tuple(path.views)) == best[1:]


@pytest.mark.parametrize("seed", [1, 2, 3, 4, 5, 6])
def test_the_lattice_holds_every_path_within_its_beam(seed):
    graph, hmms, gmm, observations = small_case(seed, views=1)
    every = sorted(brute_force(graph, hmms, gmm, observations, 0.0, within_phones=True))
    _, raw = Search(graph, hmms).lattice(
        observations, gmm, Beams(1000.0, lattice_beam=2.0, acoustic_scale=0.5)
    )
    arcs = make_arcs(raw.arcs["ilabel"], 0, raw.arcs["weight"] + raw.acoustic, raw.arcs["next"])
    held = list(walks(assemble(raw.sources, arcs, raw.finals, 0), 0, FRAMES))
    for cost, labels, _ in every:
        if cost < every[0][0] + 1.99:
            assert any(labels == held_labels and abs(cost - total) < 1e-3 for held_labels, total in held)


def test_a_given_timeline_is_followed():
    graph, hmms, gmm, observations = small_case(2, views=3)
    path = Search(graph, hmms).best_path(observations.along(np.array([2, 0, 0, 1])), gmm, Beams(1000.0))
    assert path.views.tolist() == [2, 0, 0, 1]


@pytest.fixture(scope="module")
def spoken(trained):
    model = trained.stages["sat"].model
    features = trained.test.features.project(model.projection, Workers(), np.arange(0, 56, 3))
    return model, [features[n] for n in range(len(features))]


def test_stock_kaldi_decodes_our_model_to_the_same_words_and_lattices(kaldi, trained, spoken):
    model, utterances = spoken
    write_fst(trained.graph, kaldi.folder / "HCLG.fst")
    kaldi.write("feats", utterances)
    mdl = trained.folder / "sat/final.alimdl"
    expected = kaldi.integers(
        f"gmm-latgen-faster --beam=30 --lattice-beam=6 '{mdl}' HCLG.fst ark:feats ark:theirs ark,t:-"
    )
    search = Search(trained.graph, model.hmms)
    with (kaldi.folder / "ours").open("wb") as archive:
        for number, (frames, words) in enumerate(zip(utterances, expected, strict=True)):
            path, raw = search.lattice(
                Observations.plain(frames), model.alignment_gmm, Beams(30.0, lattice_beam=6.0)
            )
            lattice = raw.determinised(model.hmms.transitions, 6.0, 0.1)
            assert path.words.tolist() == best_words(weighted(lattice, 10, 0)) == words
            assert len(best_alignment(lattice)) == len(frames)
            write_lattice(Place(number), lattice, archive)
    scale = "--acoustic-scale=0.1"
    command = (
        f"lattice-prune {scale} --beam=4 ark:{{}} ark:- | lattice-to-nbest {scale} --n=3 ark:- ark:- | "
        "nbest-to-linear ark:- ark:/dev/null ark,t:-"
    )
    assert kaldi.integers(command.format("ours")) == kaldi.integers(command.format("theirs"))


def test_sweeping_and_growing_memory_change_nothing(trained, spoken, monkeypatch):
    model, utterances = spoken
    observations, beams = Observations.plain(np.concatenate(utterances[:4])), Beams(15.0, lattice_beam=5.0)
    roomy, whole = Search(trained.graph, model.hmms).lattice(observations, model.alignment_gmm, beams)
    monkeypatch.setattr(viterbi, "_per_thread", threading.local())
    monkeypatch.setattr(viterbi, "_FIRST_CAPACITY", 2048)
    cramped, swept = Search(trained.graph, model.hmms).lattice(observations, model.alignment_gmm, beams)
    np.testing.assert_array_equal(cramped.alignment, roomy.alignment)
    np.testing.assert_array_equal(swept.arcs, whole.arcs)
