add_library(sluice_test_http STATIC
  ../support/certificate.cpp ../support/http.cpp ../support/process.cpp)
target_include_directories(sluice_test_http PUBLIC ..)
target_compile_options(sluice_test_http PRIVATE -O0)
target_link_libraries(sluice_test_http PUBLIC sluice_net PRIVATE OpenSSL::Crypto sluice_warnings)

sluice_tests(net sluice_test_http)
