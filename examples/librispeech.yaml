# LibriSpeech, or a part of it: read English audiobooks.
#   ./run hubbub run --configfile examples/librispeech.yaml --config root=FOLDER --directory libri-run

root: librispeech # the folder with SPEAKERS.TXT

corpora:
  librispeech:
    format: librispeech
    train: train # in the full release: train-clean-100, or a list of parts
    dev: dev # dev-clean
    test: test # test-clean
    speakers: SPEAKERS.TXT
    lexicon: lexicon.txt # librispeech-lexicon.txt
    lm: trigram.arpa.gz # 3-gram.pruned.3e-7.arpa.gz
