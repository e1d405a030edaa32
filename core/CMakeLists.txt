# A folder includes only from those before it in this list; the lint reads the order from here.
sluice_add_folders(
  base policy llm net limits admission telemetry control sim storage redis gateway host)
