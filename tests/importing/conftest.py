"""Small systems that Kaldi's programs train on the demo corpus, laid out as its recipes leave them."""

import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

from hubbub.cli.__main__ import main
from hubbub.formats.ark import write_alignments, write_matrices
from hubbub.formats.kaldi_table import write_table
from hubbub.frontend.features import Features
from hubbub.importing.reading import read_symbols
from hubbub.kaldi.transitions import Transitions

UTTERANCES = 84
POSITIONS = ("_B", "_E", "_I", "_S")
NOISES = {"!SIL": "SIL", "<UNK>": "SPN", "[LAUGHTER]": "LAU"}
SPEECH_HMM = [(0, 1), (1, 2), (2, 3)]
SILENCE_HMM = [(0, 1, 2, 3), *[(1, 2, 3, 4)] * 3, (4, 5)]
"""Where each state may lead."""

INITIALISING = """
fstcompile --{isymbols=lang/phones,osymbols=lang/words}.txt L.txt | fstarcsort --sort_type=olabel >lang/L.fst
compute-cmvn-stats --spk2utt=ark:spk2utt ark:mfcc ark:cmvn
apply-cmvn --utt2spk=ark:utt2spk ark:cmvn ark:mfcc ark:centred
add-deltas ark:centred ark:mono/feats
gmm-init-mono --shared-phones=sets --train-feats=ark:mono/feats lang/topo 39 mono/final.mdl mono/tree
"""
TRAINING = """
gmm-acc-stats-ali mono/final.mdl ark:mono/feats 'ark:gunzip -c start.gz|' stats
gmm-est --update-flags=mvw mono/final.mdl stats mono/final.mdl
estimate() {
    gmm-acc-stats-ali $1/final.mdl ark:$1/feats ark:$1/ali stats
    gmm-est --mix-up=$2 $1/final.mdl stats $1/final.mdl
}
compile-train-graphs mono/tree mono/final.mdl lang/L.fst ark:text ark:graphs
gmm-align-compiled --acoustic-scale=0.1 --beam=30 mono/final.mdl ark:{graphs,mono/feats,mono/ali}
cp mono/feats tri/feats
splice-feats $(cat sat/splice_opts) ark:centred ark:spliced
ali-to-post ark:mono/ali ark:- | acc-lda mono/final.mdl ark:spliced ark:- lda
est-lda --dim=24 sat/final.mat lda
transform-feats sat/final.mat ark:spliced ark:sat/feats
compile-questions lang/topo questions compiled
for x in tri sat; do
    acc-tree-stats --ci-phones=$(seq -s: 15) mono/final.mdl ark:$x/feats ark:mono/ali stats
    build-tree --max-leaves=250 stats roots compiled lang/topo $x/tree
    gmm-init-model $x/tree stats lang/topo $x/final.mdl
    convert-ali mono/final.mdl $x/final.mdl $x/tree ark:mono/ali ark:$x/ali
done
for x in mono tri sat; do
    estimate $x 500
    estimate $x 0
done
gmm-copy --binary=false sat/final.mdl sat/final.alimdl
arpa2fst --disambig-symbol=#0 --read-symbol-table=lang/words.txt arpa lang/G.fst
"""


def topology(hmms):
    lines = ["<Topology>"]
    for phones, hmm in hmms:
        lines += ["<TopologyEntry> <ForPhones>", *map(str, phones), "</ForPhones>"]
        for state, targets in enumerate(hmm):
            arcs = "".join(f"<Transition> {target} {1 / len(targets)} " for target in targets)
            lines.append(f"<State> {state} <PdfClass> {state} {arcs}</State>")
        lines.append(f"<State> {len(hmm)} </State> </TopologyEntry>")
    return "\n".join([*lines, "</Topology>\n"])


def placed(names):
    ends = ["_S"] if len(names) == 1 else ["_B", *["_I"] * (len(names) - 2), "_E"]
    return [name + end for name, end in zip(names, ends, strict=True)]


def lexicon_arcs(entries):
    """State 0 is before a word, and 1 before a silence. A word's last arc pays for the choice."""
    yield 0, 0, "SIL", "<eps>"
    yield 1, 0, "SIL", "<eps>"
    fresh = 2
    for word, cost, phones in entries:
        state = 0
        for phone in phones[:-1]:
            yield state, fresh, phone, word, cost
            state, word, cost = fresh, "<eps>", 0
            fresh += 1
        yield state, 0, phones[-1], word, cost - np.log(0.7)
        yield state, 1, phones[-1], word, cost - np.log(0.3)
    yield (0,)


def write_language(home, lexicon):
    """With the phones in another order than hubbub's. Returns the number of each."""
    groups = [[name + end for end in ("", *POSITIONS)] for name in NOISES.values()]
    groups += [[name + end for end in POSITIONS] for name in reversed(lexicon.phones)]
    number = {symbol: n for n, symbol in enumerate(["<eps>", *(s for group in groups for s in group)])}
    sets = [[number[symbol] for symbol in group] for group in groups]
    silence, speech = range(1, 16), range(16, len(number))
    entries = [(word, 0.0, placed([phone])) for word, phone in NOISES.items()]
    entries += [(word.upper(), 0.0, placed(each[0].phones)) for word, each in lexicon.entries.items()]
    entries.append(("GOATS", np.log(4), placed(lexicon.entries["goats"][0].phones[:1])))
    words = ["<eps>", *sorted({word for word, *_ in entries}), "#0", "<s>", "</s>"]
    tables = {
        "lang/phones.txt": number.items(),
        "lang/words.txt": [(word, n) for n, word in enumerate(words)],
        "lang/oov.int": [[words.index("<UNK>")]],
        "lang/phones/optional_silence.int": [[1]],
        "lang/phones/silence.int": zip(silence),
        "lang/phones/nonsilence.int": zip(speech),
        "lang/phones/align_lexicon.int": [
            (*[words.index(word)] * 2, *map(number.get, phones)) for word, _, phones in entries
        ],
        "L.txt": lexicon_arcs(entries),
        "sets": sets,
        "roots": [("shared split", *each) for each in sets],
        "questions": [*sets, *(speech[n::4] for n in range(4))],
    }
    for name, rows in tables.items():
        write_table(home / name, rows)
    (home / "lang/topo").write_text(topology([(speech, SPEECH_HMM), (silence, SILENCE_HMM)]))
    return number


def first_states(stage, number, mdl):
    """hubbub's alignment in Kaldi's states, which spares a flat start. `convert-ali` would be random."""
    hmms = stage.model.hmms
    symbols = [symbol.replace("<sil>", "SIL").replace("<spn>", "SPN") for symbol in hmms.phones.symbols]
    phones = np.array([number[symbol] for symbol in symbols])[hmms.phone[stage.alignment]]
    states = hmms.state[stage.alignment]
    inner = 1 + np.arange(len(states)) // 5 % 3
    states = np.where(phones == 1, np.choose(states, [0, inner, 4]), states)
    transitions = Transitions.decode(mdl.read_bytes())
    ids = np.zeros((len(number), len(SILENCE_HMM)), int)
    ids[transitions.phones(), transitions.hmm_states()] = np.arange(len(transitions.phones()))
    return ids[phones, states]


def run(script, home):
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=home, capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.fixture(scope="session")
def recipe(trained, tmp_path_factory):
    """`mono` and `tri` have derivatives. `sat` has LDA over seven frames, and an alignment model."""
    home = tmp_path_factory.mktemp("recipe")
    number = write_language(home, trained.data.lexicon)
    raw = Features.load(trained.folder / "train")
    keys = [f"u{n:03}" for n in range(UTTERANCES)]
    write_matrices(home / "mfcc", ((key, raw[n]) for n, key in enumerate(keys)))
    write_table(home / "utt2spk", zip(keys, raw.speakers, strict=False))
    words = {word.lower(): n for n, word in read_symbols(home / "lang/words.txt").items()}
    said = zip(keys, trained.data.utterances, strict=False)
    write_table(home / "text", ((key, *map(words.get, utterance.words)) for key, utterance in said))
    speakers = [each for each in raw.by_speaker if each.start < UTTERANCES]
    write_table(home / "spk2utt", ((n, *keys[each.start : each.stop]) for n, each in enumerate(speakers)))
    lines = (trained.folder / "arpa").read_text().splitlines()
    capitals = (line.upper().replace("S>", "s>") if "\t" in line else line for line in lines)
    write_table(home / "arpa", zip(capitals))
    write_table(home / "conf/mfcc.conf", [["--use-energy=false  # as usual"]])
    write_table(home / "sat/splice_opts", [["--left-context=3", "--right-context=3"]])
    for stage in ("mono", "tri"):
        write_table(home / stage / "cmvn_opts", [[]])
    run(INITIALISING, home)
    start = first_states(trained.stages["tri"], number, home / "mono/final.mdl")
    write_alignments(home / "start.gz", ((key, start[raw.span(n)]) for n, key in enumerate(keys)))
    run(TRAINING, home)
    return home


@pytest.fixture(scope="session", params=["mono", "tri", "sat"])
def imported(request, recipe):
    folder = recipe / f"{request.param}-imported"
    experiment = recipe / request.param
    assert main(["import", "kaldi", str(experiment), f"--lang={recipe}/lang", f"--output={folder}"]) == 0
    return SimpleNamespace(folder=folder, experiment=experiment)
