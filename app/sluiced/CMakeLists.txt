add_executable(sluiced main.cpp local_commands.cpp remote_commands.cpp status_report.cpp)
target_link_libraries(sluiced PRIVATE sluice_app_common sluice_host sluice_warnings)
