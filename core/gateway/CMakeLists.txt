sluice_library(gateway
  PUBLIC sluice_net sluice_llm sluice_admission sluice_sim)
