"""From a Kaldi experiment and its `lang` folder to a stored model."""

import logging
from pathlib import Path

from hubbub.acoustic.model import AcousticModel
from hubbub.card import Card
from hubbub.errors import InputError
from hubbub.files import new_folder
from hubbub.fillers.graphs import decoding_graph
from hubbub.importing.acoustic import read_acoustic_model
from hubbub.importing.features import find_mfcc_config, read_frontend, read_projection
from hubbub.importing.lang import Lang
from hubbub.inference.settings import Decoding
from hubbub.kaldi.fst import write_fst
from hubbub.lang.lexicon import write_lexicon
from hubbub.lang.vocabulary import Vocabulary

log = logging.getLogger(__name__)

_SIGNS_OF_OTHER_MODELS = {
    "final.fmpe": "hubbub has no fMPE or fMMI features",
    "raw_trans.1": "hubbub applies fMLLR after LDA, and not to the raw cepstra",
    "final.lvtln": "hubbub has no vocal tract length normalisation",
}
_SIGNS_OF_OTHER_LANGS = {
    "phones/nonterm_phones_offset.int": "hubbub has no grammars with nonterminals",
    "subword_separator.txt": "Kaldi's subword lexicons cannot be imported. Name a lang folder of whole words",
}


def import_kaldi(
    experiment: Path, lang_folder: Path, output: Path, mfcc_config: Path | None, decoding: Decoding
) -> None:
    for folder, signs in ((experiment, _SIGNS_OF_OTHER_MODELS), (lang_folder, _SIGNS_OF_OTHER_LANGS)):
        for name, cause in signs.items():
            if (folder / name).exists():
                raise InputError(f"{folder / name}: {cause}.")
    with new_folder(output) as draft:
        lang = Lang.read(lang_folder)
        hmms, (gmm, alignment_gmm) = read_acoustic_model(experiment, lang)
        mfcc_config = mfcc_config or find_mfcc_config(experiment)
        frontend = read_frontend(experiment, mfcc_config)
        AcousticModel(hmms, gmm, read_projection(experiment, frontend, gmm.dim), alignment_gmm).save(draft)
        write_lexicon(lang.lexicon, draft / "lexicon.txt")
        Vocabulary.of(lang.lexicon).write(draft / "words.txt")
        log.info("Features: the MFCCs of %s.", mfcc_config)
        log.info(
            "Model: %d pdfs, %d Gaussians and %d words, %s speaker-adaptive training.",
            hmms.pdf_count,
            len(gmm.weights),
            len(lang.lexicon.entries),
            "with" if alignment_gmm else "without",
        )
        if hmms.phones.events:
            log.info("Events: %s.", ", ".join(hmms.phones.events))
        if (lang_folder / "G.fst").exists():
            grammar = lang.grammar()
            write_fst(grammar, draft / "G.fst")
            write_fst(decoding_graph(grammar, lang.lexicon, hmms, decoding.event_cost), draft / "HCLG.fst")
        else:
            log.warning(
                "%s has no G.fst, so the model can align, spot and assess, but not transcribe.", lang_folder
            )
        Card(frontend, decoding, None, lang.text).write(draft)
