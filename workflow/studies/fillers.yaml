# Indrayanti et al., "Improve segmental evaluation using syllabic fillers". See docs/fillers.md.
# It needs a corpus of native speech, and one with `native: false`.
conditions:
  isolated: {words: {}}
  disfluent: {words: {}, disfluencies: {}}
systems:
  native: &system
    train: {speech: native}
    stress: {rule: monosyllables} # Lexicons disagree on these.
    fillers: {continuous: false}
    spot: {}
    assess: true
  non_native: {<<: *system, train: {speech: non_native}}
  pooled: {<<: *system, train: &pooled {speech: all, split_by: corpus}}
  pooled_no_filler: &variant
    <<: *system
    train: *pooled
    fillers: {continuous: false, kind: none}
    assess: false
  pooled_silence: {<<: *variant, fillers: {continuous: false, kind: silence}, spot: {filler: silence}}
  pooled_syllables: {<<: *variant, fillers: {continuous: false, kind: syllables}, spot: {filler: syllables}}
  pooled_phone_loop: {<<: *variant, fillers: {continuous: false, kind: phones}}
tables:
  - title: Word error rate (%) of native, non-native and pooled models
    systems: [native, non_native, pooled]
    note: Isolated words are cut out of continuous speech, and the disfluencies are simulated.
  - title: Word error rate (%) on isolated words with each filler
    systems: [pooled_no_filler, pooled_silence, pooled_syllables, pooled_phone_loop]
    conditions: [isolated, disfluent]
    against: pooled_no_filler
    note: The disfluencies are simulated.
  - title: Keyword spotting
    systems: [native, non_native, pooled, pooled_silence, pooled_syllables]
    conditions: [clean]
    metrics: [fom, hit_rate, false_alarms, fom_network, fom_lattice, spot_rtf, rtf]
    note: Hit rate (%) and false alarms (per keyword and hour) are at a threshold set on dev.
  - title: Pronunciation assessment
    systems: [native, non_native, pooled]
    conditions: [clean]
    metrics: [per_vowels, per_consonants, gop_pcc, phone_pcc, phone_pcc_rounded, word_agreement, assess_rtf]
