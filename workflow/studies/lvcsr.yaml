# Demenko et al., "Development of large vocabulary continuous speech recognition". See docs/lvcsr.md.
# It needs a `gender` for each speaker.
conditions:
  levels: {peak: [-13, 0], tested: false}
  minus6: {gain: -6}
  minus12: {gain: -12}
  minus18: {gain: -18}
systems:
  default: {}
  level_trained: {train: {condition: levels}}
  gaussians4: {tested_in: clean, train: {gaussians_per_state: 4}}
  gaussians8: {tested_in: clean, train: {gaussians_per_state: 8}}
  gaussians24: {tested_in: clean, train: {gaussians_per_state: 24}}
  lda_fbank: {tested_in: clean, frontend: {type: mfcc_fbank}}
  stress_units: {tested_in: clean, stress: {vowels: units}}
  stress_penultimate: {tested_in: clean, stress: {vowels: units, rule: penultimate}}
  stress_merged: {tested_in: clean, stress: {vowels: merged}}
  female: {tested_in: clean, train: {select: {gender: f}}}
  male: {tested_in: clean, train: {select: {gender: m}}}
  mixed_half: {tested_in: clean, train: {share: 0.5}}
  gender_chosen: {tested_in: clean, train: {split_by: gender}}
  unigram: {tested_in: clean, lm: {order: 1}}
  trigram_rescored: {tested_in: clean, lm: {order: 1}, rescore_lm: {order: 3}}
  trigram: {tested_in: clean, lm: {order: 3}}
  no_adaptation: {tested_in: clean, decode: {adapt: false}}
  mllr: {tested_in: clean, decode: {adapt: false, mllr: true}}
  fmllr: {tested_in: clean, decode: {mllr: false}}
  fmllr_mllr: {tested_in: clean, decode: {mllr: true}}
  mllr_supervised: {tested_in: clean, decode: {adapt: false, mllr: true, supervised: true}}
  fmllr_mllr_supervised: {tested_in: clean, decode: {mllr: true, supervised: true}}
tables:
  - &table
    title: Model size and features
    systems: [gaussians4, gaussians8, gaussians24, default, lda_fbank]
    conditions: [clean]
    metrics: [accuracy, correctness, sentence_accuracy, speaker_deviation, rtf]
  - {<<: *table, title: Stressed vowels, systems: [stress_merged, stress_units, stress_penultimate, default]}
  - title: Word accuracy (%) by gender
    systems: [female, male, mixed_half, default, gender_chosen]
    conditions: [clean]
    metrics: [accuracy]
    by: gender
  - title: Word accuracy (%) at lower recording levels
    systems: [default, level_trained]
    metrics: [accuracy]
    note: The levels are simulated, with rounding to 16 bits.
  - <<: *table
    title: Language models of the training transcripts
    systems: [unigram, trigram_rescored, trigram]
  - <<: *table
    title: Speaker adaptation
    systems: [no_adaptation, mllr, mllr_supervised, fmllr, default, fmllr_mllr, fmllr_mllr_supervised]
    note: With supervision, each half of a speaker's utterances is adapted with the other half's transcripts.
