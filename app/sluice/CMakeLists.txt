add_executable(sluice main.cpp)
target_compile_definitions(sluice PRIVATE SLUICE_VERSION="${PROJECT_VERSION}")
target_link_libraries(sluice PRIVATE sluice_ui sluice_app_common sluice_warnings)
