"""The declarations of the settings, corpus options, presets, objectives and limits."""
