sluice_library(storage PUBLIC sluice_control sluice_telemetry PRIVATE PkgConfig::sqlite)
