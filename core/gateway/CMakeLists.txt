sluice_library(gateway
  PUBLIC sluice_net sluice_llm sluice_admission sluice_telemetry sluice_control sluice_sim
  PRIVATE Boost::url)
