# CMU's AN4: 48 minutes of letters and numbers, in Sphinx layout.
#   ./run hubbub run --configfile examples/an4.yaml --config root=FOLDER --directory an4-run

root: an4 # the folder with etc/ and wav/

corpora:
  an4:
    format: sphinx
    path: .
    # A speakers.tsv in the folder, with the columns speaker, gender and split, fixes the splits.
    # Without one, AN4's own test set is used and dev speakers are held out of its training set.
    lexicon: etc/an4.dic
    lm: etc/an4.lm
