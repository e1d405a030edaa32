sluice_library(limits PUBLIC sluice_policy)
