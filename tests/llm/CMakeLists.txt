sluice_tests(llm sluice_llm Boost::json PkgConfig::xxhash)
