# Saz, "Asynchronous factorisation of speaker and background in speech recognition". See docs/backgrounds.md.

conditions:
  music: {backgrounds: {first: 1}}
  mixed: {backgrounds: {}}

systems:
  # These five share one model, trained on clean speech.
  unadapted:
    decode: {adapt: false}
  cmllr:
    # All that adapt do so in the same passes, on the same audio.
    decode: &cmllr {mllr: false, adapt_seconds: [120, 120, 360]}
  factorised:
    matched: true
    decode: *cmllr
    backgrounds: {condition: mixed, switching: utterance, per_speaker: false}
  async_paper:
    matched: true
    decode: *cmllr
    backgrounds: {condition: mixed, per_speaker: false}
  async:
    matched: true
    decode: *cmllr
    backgrounds: {condition: mixed}

  multi_cmllr:
    matched: true
    decode: *cmllr
    train: {condition: mixed}
  multi_async:
    matched: true
    decode: *cmllr
    train: {condition: mixed}
    backgrounds: {adaptive: true}

tables:
  - title: Word error rate (%) with a model trained on clean speech
    systems: [unadapted, cmllr, factorised, async_paper, async]
    against: cmllr
    note: The backgrounds are simulated.
  - title: Word error rate (%) with models trained on disturbed speech
    systems: [multi_cmllr, multi_async]
    against: multi_cmllr
    note: The backgrounds are simulated. For clean speech, the models are those trained on mixed.
  - title: Frames given the right background (%)
    metrics: [background_accuracy]
    conditions: [music, mixed]
    note: The mean over the true backgrounds, clean among them.
