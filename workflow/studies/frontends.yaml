# Nadeu and Tolos, "Recognition experiments with the SpeechDat-Car Aurora Spanish database". See docs/frontends.md.
conditions:
  wm: {car: {close_gain: 15}, distant: 0.5}
  mm: {car: {snr: 5}, distant: 1, train_as: mm_train}
  hm: {car: {snr: [10, 5]}, distant: 1, train_as: hm_train}
  mm_train: {car: {snr: [20, 10]}, distant: 1, tested: false}
  hm_train: {car: {close_gain: 15}, tested: false}
systems:
  etsi: &aurora
    frontend: {preset: etsi}
    train: {condition: wm, stage: mono, whole_words: {}, gaussians_per_state: 3}
    decode: {penalty_curve: true}
    matched: true
    tested_in: [wm, mm, hm]
  mfcc8_energy: {<<: *aurora, frontend: {preset: mfcc8, static_energy: true}}
  mfcc8: {<<: *aurora, frontend: {preset: mfcc8}}
  mfcc16: {<<: *aurora, frontend: {preset: mfcc16}}
  ff16: {<<: *aurora, frontend: {preset: ff16}}
  ff16_at_8khz: {<<: *aurora, frontend: {preset: ff16}, test_rate: 8000}
  ff16_cmvn_fmllr:
    <<: *aurora
    frontend: {preset: ff16, cmvn: true, unit_variance: true}
    decode: {penalty_curve: true, adapt: true}
  robust:
    <<: *aurora
    frontend: {low: 64, high: 7000, unit_variance: true}
    train: {condition: wm}
tables:
  - title: Word accuracy (%) at the word penalty tuned on dev
    conditions: [wm, mm, hm]
    metrics: [accuracy]
    note: &simulated Unless the config selects them from the corpus, the noise and the distance are simulated.
  - title: Errors (%) at the word penalty tuned on dev
    conditions: [wm, mm, hm]
    metrics: [del, sub, ins]
  - title: Word accuracy (%) at a word penalty of 0
    conditions: [wm, mm, hm]
    metrics: [accuracy_at_0]
  - title: Errors (%) at a word penalty of 0
    conditions: [wm, mm, hm]
    metrics: [del_at_0, sub_at_0, ins_at_0]
  - title: Word accuracy (%) against the word penalty, with high mismatch,
    conditions: [hm]
    metrics: [accuracy_at_-4, accuracy_at_-2, accuracy_at_0, accuracy_at_2, accuracy_at_4, accuracy_at_8]
  - title: Word error rate (%) with high mismatch
    systems: [mfcc8, ff16, ff16_cmvn_fmllr, robust]
    conditions: [hm]
    against: ff16
    note: *simulated
