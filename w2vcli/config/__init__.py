"""What a run can be asked for: settings, corpus options, presets, objectives and limits."""
