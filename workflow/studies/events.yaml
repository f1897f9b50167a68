# Rajnoha, "Speaker non-speech event recognition with standard speech datasets". See docs/events.md.

conditions:
  events: {events: {}}
  # The same audio, with the tags of a hasty annotator.
  events_coarse:
    events: {coarse: [breath, smack], false_marks: 0.2}
    tested: false

systems:
  clean_trained: {}
  tags_ignored:
    train: {condition: events, events: {models: none}}
  one_class:
    train: {condition: events, events: {models: one_class}}
  events:
    train: {condition: events}
  events_from_phone:
    train: {condition: events, events: {start: phone}}
  events_realigned:
    train: {condition: events_coarse, events: {start: phone, repair: true}}

tables:
  - title: Word error and insertion rates (%)
    metrics: [wer, ins]
    against: clean_trained
    note: The events are simulated, and filled pauses are synthesised unless clips of them were given.
  - title: Detection of events (%)
    metrics: [event_precision, event_recall, event_f1, event_f1_any_class, event_class_accuracy]
    conditions: [events]
  - title: Training labels after realignment (%)
    systems: [events_realigned]
    metrics: [label_accuracy, false_marks_dropped, labels_changed]
    conditions: [events]
    note: Labels changed are those of the last round.
