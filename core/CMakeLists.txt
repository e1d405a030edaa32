# A folder includes only from those before it in this list; the lint reads the order from here.
sluice_add_folders(
  base json policy llm net limits admission telemetry control sim storage redis gateway admin host)
