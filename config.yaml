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

# The rest is optional. Delete it, and one system, `default`, is tested on the untouched audio.

sounds: # folders of clips
  events: {breath: demo/sounds/breath, cough: demo/sounds/cough}
  backgrounds: {music: demo/sounds/music, applause: demo/sounds/applause}

conditions:
  noisy: {events: {}, backgrounds: {}} # events between the words, and bursts of background under them

systems:
  default: {}
  robust:
    train: {condition: noisy} # with a model for each class of event
    backgrounds: {switch_cost: 20, per_speaker: false} # follow the background as it changes
    assess: true # score the pronunciation of each phone
