# yaml-language-server: $schema=workflow/config.schema.json
#
# The demo: a small corpus of synthetic speech. Put your own corpus in its place, or let
# `./run hubbub init FOLDER` write a config for it. docs/config.md lists every key.

corpora:
  synthetic:
    format: folder # each audio file has a .txt beside it, and its first subfolder names the speaker
    train: demo/corpus/train
    dev: demo/corpus/dev
    test: demo/corpus/test
    lexicon: demo/lexicon.txt # or `graphemes`, or `espeak` with `language: cs`

# Without `systems` there is one, `default`. A list of values makes a system for each.
# systems:
#   compared:
#     train: {stage: [mono, tri, sat]}
