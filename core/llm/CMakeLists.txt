find_package(ICU 72 REQUIRED COMPONENTS uc)

# The vocabularies become tables at build time, so a process counts its first request at once.
file(GLOB generator_sources CONFIGURE_DEPENDS bpe/generator/*.cpp)
add_executable(generate_bpe_table ${generator_sources})
target_include_directories(generate_bpe_table PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(generate_bpe_table PRIVATE
  Boost::headers ICU::uc OpenSSL::Crypto PkgConfig::xxhash ZLIB::ZLIB sluice_warnings)
target_compile_options(generate_bpe_table PRIVATE -O1 -fno-sanitize=all)
set_target_properties(generate_bpe_table PROPERTIES
  UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

sluice_library(llm PUBLIC sluice_base PRIVATE simdjson::simdjson OpenSSL::Crypto PkgConfig::xxhash)
get_target_property(sources sluice_llm SOURCES)
list(REMOVE_ITEM sources ${generator_sources})
set_target_properties(sluice_llm PROPERTIES SOURCES "${sources}")
# Tests count megabytes, in debugging builds too.
set_source_files_properties(tokenizer.cpp PROPERTIES COMPILE_OPTIONS -O2)

# Embeds as FUNCTION what the generator makes of the other arguments.
function(sluice_embed_bpe_table function kind)
  set(table ${CMAKE_CURRENT_BINARY_DIR}/${function}.bin)
  add_custom_command(OUTPUT ${table}
    COMMAND generate_bpe_table ${table} ${kind} ${ARGN} DEPENDS generate_bpe_table ${ARGN})
  sluice_embed(sluice_llm ${function} ${table})
endfunction()

set(vocabularies ${PROJECT_SOURCE_DIR}/resources/tokenizers)
sluice_embed_bpe_table(characterClasses classes)
sluice_embed_bpe_table(o200kBase vocabulary ${vocabularies}/o200k_base.tiktoken.gz)
sluice_embed_bpe_table(cl100kBase vocabulary ${vocabularies}/cl100k_base.tiktoken.gz)
