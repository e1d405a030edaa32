# The script `run` beside this file configures a build with these targets.
if(NOT SLUICE_FUZZ)
  return()
endif()
add_custom_target(fuzzers)

# NAME_fuzz, from its own source and those named under core/. Whole libraries take minutes to
# instrument, so the linker drops what these few files need only for work that is not fuzzed.
function(sluice_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/core/)
  add_executable(${name}_fuzz ${name}_fuzz.cpp ${arg_SOURCES})
  target_include_directories(${name}_fuzz PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_fuzz PRIVATE sluice_base ${arg_LIBRARIES})
  target_compile_options(${name}_fuzz PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer LINKER:--gc-sections,-z,start-stop-gc)
  set_target_properties(${name}_fuzz PROPERTIES UNITY_BUILD OFF)
  add_dependencies(fuzzers ${name}_fuzz)
endfunction()

sluice_fuzzer(request LIBRARIES sluice_llm)
sluice_fuzzer(stream LIBRARIES sluice_llm)
sluice_fuzzer(tokenizer LIBRARIES sluice_llm PkgConfig::xxhash)
sluice_fuzzer(quantity SOURCES policy/quantity.cpp)
sluice_fuzzer(filter SOURCES
  telemetry/filter.cpp telemetry/record.cpp policy/quantity.cpp)
sluice_fuzzer(trace SOURCES sim/trace/trace.cpp sim/trace/sheet.cpp sim/trace/stamp.cpp
  LIBRARIES sluice_json)
