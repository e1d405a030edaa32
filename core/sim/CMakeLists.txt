sluice_library(sim PUBLIC sluice_telemetry PRIVATE fmt::fmt Iconv::Iconv)

file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/scenarios/*.toml)
foreach(file IN LISTS scenarios)
  get_filename_component(name ${file} NAME_WE)
  string(MAKE_C_IDENTIFIER ${name} name)
  sluice_embed(sluice_sim scenario_${name} ${file})
endforeach()
