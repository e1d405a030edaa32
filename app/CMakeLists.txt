add_library(sluice_app_common STATIC common/host_options.cpp)
target_include_directories(sluice_app_common PUBLIC . ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(sluice_app_common PUBLIC CLI11::CLI11 PRIVATE sluice_warnings)

sluice_add_folders(sluiced)
if(SLUICE_CONSOLE)
  sluice_add_folders(sluice)
endif()
