sluice_library(control PUBLIC sluice_policy)
