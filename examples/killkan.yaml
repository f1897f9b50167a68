# Killkan (Taguchi et al.; github.com/ctaguchi/killkan): Kichwa radio drama, as ELAN files with MP4 clips.
#   ./run hubbub run --configfile examples/killkan.yaml --config root=FOLDER --directory killkan-run

root: killkan # the checkout, with data/

corpora:
  killkan:
    format: elan
    path: data # It names no speakers, so each subfolder, a chapter, stands for one.
    tiers: [default]
    split: {dev: [Chapter17, Chapter18], test: [Chapter19, Chapter20]}
    lexicon: graphemes
