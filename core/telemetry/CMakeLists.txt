sluice_library(telemetry PUBLIC sluice_admission  sluice_policy)
