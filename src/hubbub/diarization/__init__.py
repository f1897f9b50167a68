"""Who spoke when: clustering a recording's words by voice, with no model but the recording's own."""
