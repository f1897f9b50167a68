# speechocean762: English read by Mandarin speakers, half of them children, as Kaldi directories.
#   ./run hubbub run --configfile examples/speechocean762.yaml --config root=FOLDER --directory ocean-run

root: speechocean762 # the folder with WAVE/, train/ and test/

corpora:
  speechocean762:
    format: kaldi
    train: train # dev speakers are held out of it
    test: test
    lexicon: resource/lexicon.txt
    # No `lm`: the n-gram and its vocabulary come from the training transcripts alone.
    breakdown: [age, gender]
