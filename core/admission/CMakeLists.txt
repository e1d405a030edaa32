sluice_library(admission PUBLIC sluice_limits)
