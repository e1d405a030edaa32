add_library(sluice_test_daemon STATIC ../support/daemon.cpp)
target_compile_options(sluice_test_daemon PRIVATE -O0)
target_link_libraries(sluice_test_daemon PUBLIC sluice_test_http sluice_host PRIVATE sluice_warnings)
add_dependencies(sluice_test_daemon sluiced)

sluice_tests(host sluice_test_daemon)

add_library(overslept MODULE support/overslept.cpp)
target_compile_options(overslept PRIVATE -fno-sanitize=all)
target_compile_definitions(host_tests PRIVATE OVERSLEPT="$<TARGET_FILE:overslept>")
add_dependencies(host_tests overslept)
