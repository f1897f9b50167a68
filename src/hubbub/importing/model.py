"""From a Kaldi experiment and its `lang` folder to a stored model."""

import logging
from pathlib import Path

from hubbub.acoustic.hmm import Hmms
from hubbub.acoustic.model import AcousticModel
from hubbub.card import Card
from hubbub.errors import InputError
from hubbub.files import new_folder
from hubbub.fillers.graphs import decoding_graph
from hubbub.importing.acoustic import read_acoustic_model
from hubbub.importing.features import find_mfcc_config, read_frontend, read_projection
from hubbub.importing.grammar import read_grammar
from hubbub.importing.lang import Lang
from hubbub.importing.weights import choose_decoding
from hubbub.kaldi.fst import write_fst
from hubbub.lang.lexicon import write_lexicon
from hubbub.lang.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_SIGNS_OF_OTHER_MODELS = {
    "frame_subsampling_factor": "this is a chain model, and only GMMs can be imported",
    "final.ie.id": "this model takes i-vectors, and only GMMs can be imported",
    "final.nnet": "this is a neural network, and only GMMs can be imported",
    "final.fmpe": "hubbub has no fMPE or fMMI features",
    "raw_trans.1": "hubbub applies fMLLR after LDA, and not to the raw cepstra",
    "final.lvtln": "hubbub has no vocal tract length normalisation",
}
_SIGNS_OF_OTHER_LANGS = {
    "phones/nonterm_phones_offset.int": "hubbub has no grammars with nonterminals",
    "subword_separator.txt": "hubbub marks subwords in another way. Name a lang folder of whole words",
}
_SHOWN_WORDS = 10


def import_kaldi(
    experiment: Path,
    lang_folder: Path,
    output: Path,
    mfcc_config: Path | None = None,
    lm_weight: float | None = None,
    word_penalty: float | None = None,
) -> None:
    _refuse_signs(experiment, _SIGNS_OF_OTHER_MODELS)
    _refuse_signs(lang_folder, _SIGNS_OF_OTHER_LANGS)
    with new_folder(output) as draft:
        lang = Lang.read(lang_folder)
        hmms, (gmm, alignment_gmm) = read_acoustic_model(experiment, lang.phone_map)
        mfcc_config = mfcc_config or find_mfcc_config(experiment)
        frontend = read_frontend(experiment, mfcc_config)
        model = AcousticModel(hmms, gmm, read_projection(experiment, frontend, gmm.dim), alignment_gmm)
        log.info("Features: the MFCCs of %s.", mfcc_config)
        _describe(model, lang)
        decoding = choose_decoding(experiment, lm_weight, word_penalty)
        model.save(draft)
        write_lexicon(lang.lexicon, draft / "lexicon.txt")
        Vocabulary.of(lang.lexicon).write(draft / "words.txt")
        _write_graphs(draft, lang, hmms, decoding.event_cost)
        Card(frontend, decoding, None, lang.text).write(draft)


def _refuse_signs(folder: Path, signs: dict[str, str]) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder}: there is no such folder.")
    for name, cause in signs.items():
        if (folder / name).exists():
            raise InputError(f"{folder / name}: {cause}.")


def _describe(model: AcousticModel, lang: Lang) -> None:
    log.info(
        "Model: %d pdfs, %d Gaussians and %d words, %s speaker-adaptive training.",
        model.hmms.pdf_count,
        len(model.gmm.weights),
        len(lang.lexicon.entries),
        "with" if model.alignment_gmm else "without",
    )
    if events := model.hmms.phones.events:
        log.info("Events: %s.", ", ".join(events))
    if lang.left_out:
        shown = " ".join(lang.written[word] for word in lang.left_out[:_SHOWN_WORDS])
        more = len(lang.left_out[_SHOWN_WORDS:])
        log.info("Left out, as they are no spoken words: %s%s.", shown, f" and {more} more" if more else "")


def _write_graphs(folder: Path, lang: Lang, hmms: Hmms, event_cost: float) -> None:
    if not (lang.folder / "G.fst").exists():
        log.warning(
            "%s has no G.fst, so the model can align, spot and assess, but not transcribe.", lang.folder
        )
        return
    grammar = read_grammar(lang)
    write_fst(grammar, folder / "G.fst")
    write_fst(decoding_graph(grammar, lang.lexicon, hmms, event_cost), folder / "HCLG.fst")
